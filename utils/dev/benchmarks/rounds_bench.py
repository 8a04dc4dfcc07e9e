"""Does speed hold when each build is made from a recording of the last one?"""

import argparse

from dev.harness.arguments import MODES, at_least

from .experiment import WORKLOADS, Experiment
from .guided import build_guided, following
from .options import add_experiment_arguments
from .paired_statistics import speedup
from .tables import format_ratio, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("workload", nargs="?", choices=WORKLOADS, default="sqlite")
    add("--mode", choices=MODES, default="trace", help="(default: %(default)s)")
    add(
        "--generations",
        type=at_least(1),
        default=5,
        metavar="N",
        help="recordings from optimised binaries (default: %(default)s)",
    )
    add(
        "--guided",
        action="store_true",
        help="one recording is both the guide and the profile of the next build",
    )
    add_experiment_arguments(parser)


def run(options: argparse.Namespace) -> None:
    experiment = Experiment("rounds", options.workload, options)
    objects = experiment.workload.compile()
    latest = experiment.baseline(objects)
    builds = {"baseline": latest}
    # Generation 0 is the ordinary optimised build, from fresh recordings.
    names = [f"generation {number}" for number in range(options.generations + 1)]
    for name in names:
        if options.guided and name == names[0]:
            latest = build_guided(experiment, objects, options.mode).final
        else:
            profile = experiment.pipeline.bind(experiment.record(latest, options.mode))
            guide = following(profile) if options.guided else []
            latest = experiment.relink(objects, profile, guide)
        builds[name] = latest

    times = experiment.time(builds)
    if times is None:
        return
    over_baseline = {name: speedup(times["baseline"], times[name]) for name in names}
    over_first = {name: speedup(times[names[0]], times[name]) for name in names[1:]}
    rows = [
        [name, format_ratio(over_baseline[name]), format_ratio(over_first.get(name))]
        for name in names
    ]
    print_table(["Build", "Speed", f"Over {names[0]}"], rows)
    results = {
        "mode": options.mode,
        "guided": options.guided,
        "speedup": over_baseline,
        "over_first": over_first,
    }
    experiment.save(results, times)
