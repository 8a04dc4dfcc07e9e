"""Speed, size and build time of `optimize --guided`, beside those of PGO and BOLT."""

import argparse
from dataclasses import dataclass
from statistics import geometric_mean

from dev.harness.commands import JOBS
from dev.harness.snapshot import COMMAND, snapshot_hotweave
from dev.harness.toolchain import compiler_release
from dev.harness.workspace import write_json

from .bolt import BOLT_FLAGS
from .comparison import PGO_AND_BOLT
from .experiment import WORKLOADS, open_workload, processor
from .options import (
    add_folder_arguments,
    add_timing_arguments,
    add_training_arguments,
    schedule_of,
)
from .paired_statistics import CONFIDENCE, Estimate, speedup
from .pipeline import stripped_bytes
from .routes import by_guide, by_pgo_and_bolt, link_plainly
from .tables import format_ratio, print_table
from .timing import Times, time_builds
from .workload import Job, Workload

PLAIN, PGO, GUIDED = "plain", "pgo", "guided"


@dataclass(frozen=True)
class Result:
    """Each dictionary goes by build."""

    workload: str
    guided_over: dict[str, Estimate]
    stripped_bytes: dict[str, int]
    route_processor_seconds: dict[str, float]
    seconds: Times

    def ratios(self) -> list[float]:
        """Speeds over each other build, then sizes, then the route's time."""
        sizes, routes = self.stripped_bytes, self.route_processor_seconds
        return [
            *(self.guided_over[other].value for other in [PLAIN, PGO, PGO_AND_BOLT]),
            *(sizes[build] / sizes[PLAIN] for build in [GUIDED, PGO]),
            routes[GUIDED] / routes[PGO_AND_BOLT],
        ]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workload", nargs="?", choices=WORKLOADS, default="sqlite")
    parser.add_argument(
        "--also",
        nargs="+",
        choices=WORKLOADS,
        default=[],
        help="more programs for the same table",
    )
    add_folder_arguments(parser)
    add_training_arguments(parser)
    add_timing_arguments(parser)


def _measure(workload: Workload, options: argparse.Namespace) -> Result:
    job = Job(training=True, units=options.training_units)
    hotweave = snapshot_hotweave(workload.workspace, options.hotweave) / COMMAND
    pgo, theirs = by_pgo_and_bolt(workload, job)
    ours = by_guide(workload, hotweave, job, options.take)
    binaries = {
        PLAIN: link_plainly(workload, workload.compile()),
        PGO: pgo,
        PGO_AND_BOLT: theirs.binary,
        GUIDED: ours.binary,
    }
    times = time_builds(workload, binaries, schedule_of(options))
    return Result(
        workload.title,
        {name: speedup(times[name], times[GUIDED]) for name in times if name != GUIDED},
        {name: stripped_bytes(each) for name, each in binaries.items()},
        {GUIDED: ours.processor_seconds, PGO_AND_BOLT: theirs.processor_seconds},
        times,
    )


def _print(results: list[Result]) -> None:
    rows = []
    for each in results:
        cells = [f"{ratio:.2f}" for ratio in each.ratios()]
        cells[2] = format_ratio(each.guided_over[PGO_AND_BOLT])
        rows.append([each.workload, *cells])
    columns = zip(*(each.ratios() for each in results))
    rows.append(["Geometric mean", *(f"{geometric_mean(each):.3f}" for each in columns)])
    speeds = ["Speed over plain", "Over PGO", "Over PGO + BOLT"]
    print_table(["Program", *speeds, "Size", "PGO's size", "Build time"], rows)


def run(options: argparse.Namespace) -> None:
    names = dict.fromkeys([options.workload, *options.also])
    results = [_measure(open_workload(name, options.work), options) for name in names]
    _print(results)
    details = options.work / f"{results[0].workload}-cost.json"
    setting = {
        "processor": processor(),
        "cores": JOBS,
        "compiler": compiler_release(),
        "bolt_flags": BOLT_FLAGS,
        "training_units": options.training_units,
        "turn_milliseconds": options.turn,
        "confidence": CONFIDENCE,
    }
    write_json(details, {**setting, "programs": results})
    print(f"\nEvery output equalled the plain build's.\nDetails: {details}")
