"""A PostgreSQL server whose load can be switched on and off, and recorded."""

import bisect
import contextlib
import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dev.harness.commands import Command, Run, unprivileged

from .pgbench_workload import SERVER_SETTINGS, Pgbench
from .workload import Job

# pgbench wants a length, but is ended by its own alarm signal long before.
FOREVER_SECONDS = 1_000_000
WARM_UP_SECONDS = 2


@dataclass(frozen=True)
class Turn:
    """A time during which the client in `folder` ran, by time.time()."""

    folder: Path
    start: float
    end: float


@contextlib.contextmanager
def running(run: Run, ending: signal.Signals) -> Iterator[subprocess.Popen[bytes]]:
    """Ends the process with that signal, and fails if it did."""
    with run.start() as process:
        try:
            yield process
        finally:
            process.send_signal(ending)
            process.send_signal(signal.SIGCONT)
    run.check(process.returncode)


@dataclass(frozen=True)
class LiveServer:
    folder: Path
    server: subprocess.Popen[bytes]
    client: subprocess.Popen[bytes]

    def serve(self, seconds: float) -> Turn:
        self.client.send_signal(signal.SIGCONT)
        start = time.time()
        time.sleep(seconds)
        end = time.time()
        self.client.send_signal(signal.SIGSTOP)
        return Turn(self.folder, start, end)

    def recorder(self, hotweave: Path, options: Command, output: Path) -> Run:
        words: Command = [hotweave, "record", "--mode=trace", *options, "-o", output]
        return Run([*words, f"--pid={self.server.pid}"], output.with_suffix(".log"))


def _read_transactions(folder: Path) -> list[tuple[float, float]]:
    """When each began and ended."""
    (log,) = folder.glob("pgbench_log.*")
    transactions = []
    for line in log.read_text().splitlines():
        _, _, latency, _, seconds, microseconds = map(int, line.split())
        end = seconds + microseconds / 1e6
        transactions.append((end - latency / 1e6, end))
    return transactions


def latencies_in(turns: list[Turn]) -> list[list[float]]:
    """Of the transactions that lie wholly in each. The clients must have ended."""
    folders = {turn.folder for turn in turns}
    logs = {folder: sorted(_read_transactions(folder)) for folder in folders}

    def latencies(turn: Turn) -> list[float]:
        log = logs[turn.folder]
        first, last = (bisect.bisect(log, (moment,)) for moment in [turn.start, turn.end])
        return [end - start for start, end in log[first:last] if end <= turn.end]

    return [latencies(turn) for turn in turns]


@contextlib.contextmanager
def live_server(
    workload: Pgbench, binary: Path, clients: int, folder: Path
) -> Iterator[LiveServer]:
    """The clients run the training's transaction, and are stopped at first."""
    workload.prepare(Job(training=True), folder)
    data, log = folder / "data", folder / "log"
    words: Command = [*unprivileged(), binary, "-D", data, "-k", data, *SERVER_SETTINGS]
    server_run = Run(words, log, folder)
    client_words: Command = [
        workload.client / "pgbench",
        *["-n", "-h", str(data), "-U", "bench", "-f", "transaction.sql", "--log"],
        *[f"--client={clients}", f"--time={FOREVER_SECONDS}", "postgres"],
    ]
    libraries = {"LD_LIBRARY_PATH": str(workload.client)}
    with running(server_run, signal.SIGINT) as server:
        state = data / "postmaster.pid"
        while not (state.exists() and "\nready" in state.read_text()):
            server_run.check(server.poll() or 0)
            time.sleep(0.02)
        client_run = Run(client_words, log, folder, env=libraries)
        with running(client_run, signal.SIGALRM) as client:
            live = LiveServer(folder, server, client)
            live.serve(WARM_UP_SECONDS)
            yield live
