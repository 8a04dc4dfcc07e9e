"""Projects that are built, trained and tested by their own commands."""

import gzip
import lzma
import os
import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from dev.harness.commands import JOBS, Command, Run
from dev.harness.workspace import Workspace

from . import ripgrep_workload as ripgrep
from .debian_source import fetch_source, unpack

MEGABYTE = 1_000_000


class Project(ABC):
    """Commands run in the tree, and find their inputs in its parent folder."""

    package: str
    # The words before Hotweave's options, and those after `--`.
    tool: Command = ["hotweave", "build"]
    build: Command
    train: str
    measure: str
    metric: Command = []

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.archive = fetch_source(workspace, self.package)

    @abstractmethod
    def add_inputs(self, tree: Path, log: Path) -> None: ...

    def before_measuring(self, tree: Path) -> None:
        """Most projects need nothing."""

    @abstractmethod
    def test(self, tree: Path, log: Path, env: dict[str, str]) -> None: ...


class Xz(Project):
    package = "xz-utils"
    build = ["sh", "-c", f"./configure && make -j{JOBS}"]
    train = "src/xz/xz -T1 < ../training | src/xz/xz -d | cmp - ../training"
    measure = "src/xz/xz -T1 < ../timing | src/xz/xz -d | cmp - ../timing"

    def add_inputs(self, tree: Path, log: Path) -> None:
        own = lzma.decompress(self.archive.read_bytes())
        other = gzip.decompress(fetch_source(self.workspace, "redis").read_bytes())
        (tree.parent / "training").write_bytes(own)
        (tree.parent / "timing").write_bytes(other[: 3 * MEGABYTE])

    def test(self, tree: Path, log: Path, env: dict[str, str]) -> None:
        Run(["make", f"-j{JOBS}", "check"], log, tree, env=env).complete()


# Usage: sh load.sh CLIENT OPTION...; prints the rate over all of its tests.
REDIS_LOAD = """\
set -e
client=$1 && shift
folder=$(mktemp -d)
src/redis-server --port 0 --unixsocket "$folder/socket" --dir "$folder" --save '' >&2 &
server=$!
trap 'kill $server; wait $server; rm -r "$folder"' EXIT
until [ -S "$folder/socket" ]; do kill -0 $server; sleep 0.02; done
"$client" -s "$folder/socket" --csv "$@" > "$folder/rates"
awk -F '"' 'NR > 1 { time += 1 / $4 } END { print (NR - 1) / time, "requests a second" }' \\
  "$folder/rates"
"""


class Redis(Project):
    package = "redis"
    build = ["make", f"-j{JOBS}"]
    train = "sh ../load.sh src/redis-benchmark -n 150000 -P 8 -r 5000 -d 16 -t " + (
        "ping,set,get,incr,lpush,rpop,sadd,hset,zadd,zpopmin,lrange_100,mset"
    )
    measure = "sh ../load.sh ../client -n 200000 -P 32 -r 1000 -t " + (
        "set,get,rpush,lpop,hset,zadd"
    )
    metric = ["--metric", "([0-9.e+]+) requests a second"]

    def add_inputs(self, tree: Path, log: Path) -> None:
        (tree.parent / "load.sh").write_text(REDIS_LOAD)

    def before_measuring(self, tree: Path) -> None:
        # Both servers meet one client, though that is optimised too.
        shutil.copy(tree / "src/redis-benchmark", tree.parent / "client")

    def test(self, tree: Path, log: Path, env: dict[str, str]) -> None:
        # Some tests listen on every address, so they get a network of their own.
        unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c"]
        # Its bounds on latency fail on a busy machine.
        script = "ip link set lo up && ./runtest --clients 6 --no-latency"
        Run([*unshare, script], log, tree, env=env).complete()


RG = "target/release/rg"


class Ripgrep(Project):
    package = ripgrep.PACKAGE
    tool = ["cargo", "hotweave"]
    build = []
    train = ripgrep.search_script(RG, ripgrep.TRAINING_SEARCHES, "../training", 8)
    measure = ripgrep.search_script(RG, ripgrep.TIMING_SEARCHES, "../timing/", 1)

    def add_inputs(self, tree: Path, log: Path) -> None:
        registry = ripgrep.crate_registry(self.workspace)
        ripgrep.use_registry(tree, registry)
        (tree.parent / "timing").symlink_to(registry)
        unpack(fetch_source(self.workspace, "redis"), tree.parent / "training", log)

    def test(self, tree: Path, log: Path, env: dict[str, str]) -> None:
        # The suite runs the rg beside it, which Cargo would build anew.
        target = tree.parent / "suite"
        compile_suite: Command = ["cargo", "test", "--no-run", "--test=integration"]
        Run([*compile_suite, "--target-dir", target], log, tree, env=env).complete()
        (target / "debug/rg").unlink()
        shutil.copy(tree / RG, target / "debug/rg")
        suites = target.glob("debug/deps/integration-*")
        suite = next(path for path in suites if not path.suffix)
        Run([suite], log, tree, env=env).complete()


PROJECTS: dict[str, type[Project]] = {"xz": Xz, "redis": Redis, "ripgrep": Ripgrep}
