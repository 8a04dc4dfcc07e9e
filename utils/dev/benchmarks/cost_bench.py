"""Speed, size and build time of `optimize --guided`, beside those of PGO and BOLT."""

import argparse
from dataclasses import dataclass

from dev.harness.snapshot import COMMAND, snapshot_hotweave

from .comparison import PGO_AND_BOLT
from .experiment import WORKLOADS
from .options import schedule_of
from .paired_statistics import Estimate, speedup
from .pipeline import stripped_bytes
from .routes import by_guide, by_pgo_and_bolt, link_plainly
from .survey import add_survey_arguments, column_means, survey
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
    add_survey_arguments(parser, WORKLOADS)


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


def run(options: argparse.Namespace) -> None:
    results = survey(options, _measure)
    rows = []
    for each in results:
        cells = [f"{ratio:.2f}" for ratio in each.ratios()]
        cells[2] = format_ratio(each.guided_over[PGO_AND_BOLT])
        rows.append([each.workload, *cells])
    rows.append(["Geometric mean", *column_means([each.ratios() for each in results])])
    speeds = ["Speed over plain", "Over PGO", "Over PGO + BOLT"]
    print_table(["Program", *speeds, "Size", "PGO's size", "Build time"], rows)
