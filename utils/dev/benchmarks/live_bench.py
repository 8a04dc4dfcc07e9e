"""What does `record --pid` cost a busy server, and how good is its profile?

Two servers take short turns in random order under the same load, so that both meet
the same changes in the machine's speed. One is recorded for half of the time, and
then the other; the profile is the sum of those two recordings.

The recorder paces itself by the wall clock, and a draw waits until its thread runs.
So the recorded server gets up to twice the bursts that a second of load usually does.
The first recording alone has about those of a steady load of the whole length.
"""

import argparse
import functools
import itertools
import json
import math
import random
import signal
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dev.harness.arguments import at_least
from dev.harness.commands import output_of, progress
from dev.harness.workspace import file_digest, write_json

from .experiment import Experiment
from .live_server import LiveServer, Turn, latencies_in, live_server, running
from .options import add_experiment_arguments
from .paired_statistics import MIN_ROUNDS, Estimate, share_of_gain, speedup
from .pgbench_workload import Pgbench
from .pipeline import Recording, Training
from .tables import format_ratio, format_share, print_table

TURNS_IN_SECOND = 10

# For each second of a server's load, its transactions' latencies in seconds.
Latencies = list[list[float]]


@dataclass(frozen=True)
class Burden:
    # Recorded over unrecorded.
    throughput: Estimate
    p99: Estimate
    unrecorded_per_second: float
    unrecorded_p99_milliseconds: float
    recorded_p99_milliseconds: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--seconds",
        type=at_least(2 * MIN_ROUNDS),
        default=60,
        metavar="N",
        help="of recording under load (default: %(default)s)",
    )
    add("--clients", type=at_least(1), default=4, help="(default: %(default)s)")
    add_experiment_arguments(parser)


def _by_second(turns: list[list[float]]) -> Latencies:
    return [
        list(itertools.chain(*turns[first : first + TURNS_IN_SECOND]))
        for first in range(0, len(turns), TURNS_IN_SECOND)
    ]


def judge(recorded: Latencies, unrecorded: Latencies) -> Burden:
    def by_round(
        seconds: Latencies, figure: Callable[[list[float]], float]
    ) -> list[float]:
        # A round has a second of either server, so that their difference cancels.
        half = len(seconds) // 2
        pairs = zip(seconds[:half], seconds[half:], strict=True)
        return [math.sqrt(figure(one) * figure(other)) for one, other in pairs]

    def ratio(figure: Callable[[list[float]], float]) -> Estimate:
        return speedup(by_round(recorded, figure), by_round(unrecorded, figure))

    def p99(latencies: list[float]) -> float:
        return 1000 * statistics.quantiles(latencies, n=100)[-1]

    return Burden(
        throughput=ratio(len),
        p99=ratio(p99),
        unrecorded_per_second=statistics.median(by_round(unrecorded, len)),
        unrecorded_p99_milliseconds=p99(list(itertools.chain(*unrecorded))),
        recorded_p99_milliseconds=p99(list(itertools.chain(*recorded))),
    )


class LiveExperiment(Experiment):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__("live", "pgbench", options)
        assert isinstance(self.workload, Pgbench)
        self.pgbench = self.workload
        self.objects = self.workload.compile()
        self.base = self.baseline(self.objects)
        self.words: list[str] = options.record_options or []

    def _alternate(
        self, recorded: LiveServer, unrecorded: LiveServer, output: Path
    ) -> Iterator[tuple[Turn, Turn]]:
        recorder = recorded.recorder(self.pipeline.hotweave, self.words, output)
        dice = random.Random(0)
        with running(recorder, signal.SIGINT):
            for _ in range(self.options.seconds // 2 * TURNS_IN_SECOND):
                turns = {
                    server.folder: server.serve(1 / TURNS_IN_SECOND)
                    for server in dice.sample([recorded, unrecorded], 2)
                }
                yield turns[recorded.folder], turns[unrecorded.folder]
        progress(recorder.log.read_text())

    def _serve_and_record(self, folder: Path) -> None:
        workspace = self.workload.workspace
        start = functools.partial(
            live_server, self.pgbench, self.base.binary, self.options.clients
        )
        halves = [folder / "first.fdata", folder / "second.fdata"]
        with workspace.scratch() as first, workspace.scratch() as second:
            with start(first) as one, start(second) as other:
                pairs = [
                    *self._alternate(one, other, halves[0]),
                    *self._alternate(other, one, halves[1]),
                ]
            recorded = _by_second(latencies_in([pair[0] for pair in pairs]))
            unrecorded = _by_second(latencies_in([pair[1] for pair in pairs]))
        write_json(folder / "latencies.json", [recorded, unrecorded])
        output_of([self.pipeline.hotweave, "merge", *halves, "-o", folder / "sum.fdata"])

    def record_live(self) -> tuple[Recording, Burden]:
        options = self.options
        inputs = [
            self.pipeline.snapshot.name,
            file_digest(self.base.binary),
            self.words,
            [options.seconds, options.clients, options.take, TURNS_IN_SECOND],
        ]
        folder = self.workload.workspace.step(
            "postgres-live-recording", inputs, self._serve_and_record
        )
        recording = Recording(self.base.binary, folder / "sum.fdata", options.seconds, 0)
        return recording, judge(*json.loads((folder / "latencies.json").read_text()))


def run(options: argparse.Namespace) -> None:
    experiment = LiveExperiment(options)
    live, burden = experiment.record_live()
    cost_row = [
        format_ratio(burden.throughput),
        format_ratio(burden.p99),
        f"{burden.unrecorded_p99_milliseconds:.2f} ms",
        f"{burden.recorded_p99_milliseconds:.2f} ms",
    ]
    headings = ["Throughput", "99th percentile", "Of all turns, alone", "Recorded"]
    print_table(headings, [cost_row])

    recordings = {
        "exact": experiment.pipeline.record(
            experiment.base.binary, Training("exact", options.training_units)
        ),
        "live": live,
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
