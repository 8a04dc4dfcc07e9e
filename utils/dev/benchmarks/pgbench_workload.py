"""A PostgreSQL server under pgbench, on a local socket."""

import functools
import re
import shutil
from pathlib import Path

from dev.harness.commands import give_to_unprivileged, unprivileged

from . import postgres_build
from .postgres_queries import KEY_RANGES, TRANSACTIONS_PER_UNIT, transaction_of
from .postgres_workload import SETTINGS, Postgres
from .workload import Job, Launch

SERVER_SETTINGS = [*SETTINGS, "--listen_addresses=", "--autovacuum=off"]
# The script's arguments are the client's folder, the number of transactions and the
# seed, followed by the server's command. It waits for the server to end, so that the
# server's processor time is counted as the script's.
SESSION = """\
set -e
client=$1 transactions=$2 seed=$3
shift 3
"$@" -D data -k "$PWD/data" >&2 &
server=$!
trap 'kill -INT $server; wait $server' EXIT
until grep -qs ^ready data/postmaster.pid; do
  kill -0 $server
  sleep 0.02
done
run() {
  LD_LIBRARY_PATH=$client "$client/pgbench" -n -h "$PWD/data" -U bench "$@" postgres
}
run -f transaction.sql -t "$transactions" --random-seed="$seed" >&2
run -f totals.sql -t 1 | grep ^totals
"""
TOTALS = """\
SELECT (SELECT sum(stock::bigint * id) FROM products) AS stock,
  (SELECT sum(amount::bigint * customer) FROM payments) AS paid \\gset
\\shell echo totals :stock :paid
"""


def _transaction(job: Job) -> str:
    keys = [f"\\set {key} random(1, {last})\n" for key, last in KEY_RANGES.items()]
    statements = [re.sub(r"{(\w+)}", r":\1", line) for line in transaction_of(job)]
    return "".join([*keys, *(f"{line};\n" for line in statements)])


class Pgbench(Postgres):
    @property
    def title(self) -> str:
        return "pgbench"

    @functools.cached_property
    def client(self) -> Path:
        """A folder with pgbench and its library."""

        def make(folder: Path) -> None:
            tree = folder / "tree"
            shutil.copytree(self._build / "tree", tree, symlinks=True)
            postgres_build.make(tree, "src/bin/pgbench", ["all"], folder / "log")
            for part in ["bin/pgbench/pgbench", "interfaces/libpq/libpq.so.5"]:
                shutil.copy(tree / "src" / part, folder)
            shutil.rmtree(tree)

        return self.workspace.step("postgres-client", self._build.name, make)

    def job_key(self, job: Job) -> object:
        texts = [SESSION, TOTALS, _transaction(job), *SERVER_SETTINGS]
        return [self._database.parent.name, texts, job.units]

    def prepare(self, job: Job, scratch: Path) -> Launch:
        shutil.copytree(self._database, scratch / "data")
        give_to_unprivileged(scratch / "data")
        (scratch / "session.sh").write_text(SESSION)
        (scratch / "transaction.sql").write_text(_transaction(job))
        (scratch / "totals.sql").write_text(TOTALS)
        transactions, seed = job.units * TRANSACTIONS_PER_UNIT, 1 if job.training else 2
        session = ["sh", "session.sh", str(self.client), str(transactions), str(seed)]
        return Launch(SERVER_SETTINGS, [*unprivileged(), *session])
