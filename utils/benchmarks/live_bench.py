"""What does `record --pid` cost a busy server, and how good is its profile?

Two servers take turns under the same load, so that both meet the same changes in
the machine's speed. One is recorded for half of the time, and then the other.
"""

import argparse
import contextlib
import json
import math
import signal
import statistics
from dataclasses import dataclass
from pathlib import Path

from harness.arguments import at_least
from harness.commands import progress
from harness.workspace import file_digest, write_json

from .experiment import Experiment
from .live_server import Transaction, live_server, read_transactions, running
from .options import add_experiment_arguments
from .paired_statistics import MIN_ROUNDS, Estimate, share_of_gain, speedup
from .pgbench_workload import Pgbench
from .pipeline import Recording, Training
from .tables import format_ratio, format_share, print_table

TURN_SECONDS = 1

# Each turn's latencies, in seconds.
Turns = list[list[float]]


@dataclass(frozen=True)
class Burden:
    # Recorded over unrecorded.
    throughput: Estimate
    unrecorded_per_second: float
    unrecorded_p99_milliseconds: float
    recorded_p99_milliseconds: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--seconds",
        type=at_least(2 * MIN_ROUNDS * TURN_SECONDS),
        default=60,
        metavar="N",
        help="of recording under load (default: %(default)s)",
    )
    add("--clients", type=at_least(1), default=4, help="(default: %(default)s)")
    add_experiment_arguments(parser)


def latencies_within(done: list[Transaction], start: float, end: float) -> list[float]:
    return [each.end - each.start for each in done if start <= each.start < each.end <= end]


def judge(recorded: Turns, unrecorded: Turns) -> Burden:
    def rates(turns: Turns) -> list[float]:
        # A round has a turn of either server, so that their difference cancels.
        half = len(turns) // 2
        pairs = zip(turns[:half], turns[half:], strict=True)
        return [math.sqrt(len(one) * len(other)) / TURN_SECONDS for one, other in pairs]

    def p99(turns: Turns) -> float:
        latencies = [latency for turn in turns for latency in turn]
        return 1000 * statistics.quantiles(latencies, n=100)[-1]

    return Burden(
        throughput=speedup(rates(recorded), rates(unrecorded)),
        unrecorded_per_second=statistics.median(rates(unrecorded)),
        unrecorded_p99_milliseconds=p99(unrecorded),
        recorded_p99_milliseconds=p99(recorded),
    )


class LiveExperiment(Experiment):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__("live", "pgbench", options)
        assert isinstance(self.workload, Pgbench)
        self.pgbench = self.workload
        self.objects = self.workload.compile()
        self.base = self.baseline(self.objects)
        self.words: list[str] = options.record_options or []

    def _inputs(self) -> object:
        settings = [self.options.seconds, self.options.clients, self.options.take]
        binary = file_digest(self.base.binary)
        return [self.pipeline.snapshot.name, binary, self.words, settings]

    def record_live(self) -> Recording:
        workspace, clients = self.workload.workspace, self.options.clients

        def record(folder: Path) -> None:
            output = folder / "profile.fdata"
            with (
                workspace.scratch() as scratch,
                live_server(self.pgbench, self.base.binary, clients, scratch) as live,
            ):
                recorder = live.recorder(self.pipeline.hotweave, self.words, output)
                with running(recorder, signal.SIGINT):
                    live.serve_for(self.options.seconds)

        folder = workspace.step("postgres-live-recording", self._inputs(), record)
        progress((folder / "profile.log").read_text())
        fdata = folder / "profile.fdata"
        return Recording(self.base.binary, fdata, self.options.seconds, 0)

    def _take_turns(self, folder: Path) -> None:
        workspace, clients = self.workload.workspace, self.options.clients
        with workspace.scratch() as first, workspace.scratch() as second:
            with contextlib.ExitStack() as servers:
                one, other = [
                    servers.enter_context(
                        live_server(self.pgbench, self.base.binary, clients, place)
                    )
                    for place in (first, second)
                ]
                spans: dict[str, list[tuple[Path, float, float]]] = {
                    "recorded": [],
                    "unrecorded": [],
                }
                for recorded, unrecorded in [(one, other), (other, one)]:
                    output = folder / "discarded.fdata"
                    run = recorded.recorder(self.pipeline.hotweave, self.words, output)
                    with running(run, signal.SIGINT):
                        for _ in range(self.options.seconds // 2 // TURN_SECONDS):
                            for name, live in zip(spans, (recorded, unrecorded)):
                                span = live.serve_for(TURN_SECONDS)
                                spans[name].append((live.folder, *span))
            logs = {place: read_transactions(place) for place in (first, second)}
        turns = {
            name: [latencies_within(logs[place], *span) for place, *span in own]
            for name, own in spans.items()
        }
        write_json(folder / "latencies.json", turns)

    def measure_burden(self) -> Burden:
        workspace = self.workload.workspace
        folder = workspace.step("postgres-live-cost", self._inputs(), self._take_turns)
        return judge(**json.loads((folder / "latencies.json").read_text()))


def run(options: argparse.Namespace) -> None:
    experiment = LiveExperiment(options)
    burden = experiment.measure_burden()
    cost_row = [
        format_ratio(burden.throughput),
        f"{burden.unrecorded_p99_milliseconds:.2f} ms",
        f"{burden.recorded_p99_milliseconds:.2f} ms",
    ]
    print_table(["Throughput", "99th percentile alone", "Recorded"], [cost_row])

    recordings = {
        "exact": experiment.pipeline.record(
            experiment.base.binary, Training("exact", options.training_units)
        ),
        "live": experiment.record_live(),
    }
    builds = {
        name: experiment.relink(experiment.objects, experiment.pipeline.bind(recording))
        for name, recording in recordings.items()
    }
    times = experiment.time({"baseline": experiment.base, **builds})
    if times is None:
        return
    speedups = {name: speedup(times["baseline"], times[name]) for name in builds}
    kept = share_of_gain(times["baseline"], times["exact"], times["live"])
    rows = [
        ["exact", format_ratio(speedups["exact"]), ""],
        ["live", format_ratio(speedups["live"]), format_share(kept) or "no gain"],
    ]
    print()
    print_table(["Profile", "Speed", "Of exact's gain"], rows)
    results = {
        "recorded_seconds": options.seconds,
        "clients": options.clients,
        "record_options": experiment.words,
        "cost": burden,
        "speedup": speedups,
        "share_of_exact_gain": kept,
    }
    experiment.save(results, times)
