"""How much of a fresh profile's gain does one from before many edits keep?"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dev.harness.arguments import MODES

from .experiment import WORKLOADS, Experiment
from .guided import build_guided, following
from .options import add_experiment_arguments
from .paired_statistics import share_of_gain, speedup
from .source_edits import SourceEdits
from .tables import format_ratio, format_share, print_table

# The hot functions are the fewest that make up this much of the profile.
HOT_WEIGHT = 0.99


@dataclass(frozen=True)
class Change:
    hot_functions: int
    hot_functions_changed: int
    weight_changed: float
    weight_matched: float


def _fraction(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError("must be above 0 and at most 1")
    return float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("workload", nargs="?", choices=WORKLOADS, default="postgres")
    add("--mode", choices=MODES, default="exact", help="(default: %(default)s)")
    add(
        "--edited",
        type=_fraction,
        default=0.4,
        metavar="SHARE",
        help="of the functions that ran (default: %(default)s)",
    )
    add("--seed", type=int, default=1, help="of the edits (default: %(default)s)")
    add(
        "--guided",
        action="store_true",
        help="the old recording is of a guided build, and is guide and profile",
    )
    add_experiment_arguments(parser)


def functions_in(fdata: Path) -> set[str]:
    """Source names, without BOLT's `/1` or a compiler's `.llvm.N`."""
    records = map(str.split, fdata.read_text().splitlines())
    symbols = (fields[1] for fields in records if fields[0] == "1")
    return {symbol.split("/")[0].split(".")[0] for symbol in symbols}


def measure_change(stale: Any, fresh: Any) -> Change:
    """Reads two reports of `hotweave verify`, which lists the hottest first."""
    # What is skipped even with a fresh profile says nothing about the edits.
    unmovable = {
        each["name"] for each in fresh["functions"] if each["status"] == "skipped"
    }
    hot = hot_changed = 0
    weight = weight_changed = 0.0
    for function in stale["functions"]:
        changed = function["status"] != "applied" and function["name"] not in unmovable
        if weight < HOT_WEIGHT:
            hot += 1
            hot_changed += changed
        weight += function["share"]
        weight_changed += function["share"] * changed
    return Change(hot, hot_changed, weight_changed, stale["stale"]["share"])


def run(options: argparse.Namespace) -> None:
    experiment = Experiment("stale", options.workload, options)
    workload, pipeline = experiment.workload, experiment.pipeline
    if options.guided:
        shipped = build_guided(experiment, workload.compile(), options.mode).final
    else:
        shipped = experiment.baseline(workload.compile())
    old = experiment.record(shipped, options.mode)
    # Inlining hides functions that ran, so the plain build says what to edit.
    plain = experiment.record(experiment.baseline(workload.compile()), options.mode)
    edits = SourceEdits(functions_in(plain.fdata), options.edited, options.seed)
    objects = workload.compile_edited(edits.edit_folder, edits.key())
    baseline = experiment.baseline(objects)

    stale = pipeline.bind(old)
    if options.guided:
        anew = build_guided(experiment, objects, options.mode)
        fresh = pipeline.bind(anew.recordings[1])
        outdated = experiment.relink(objects, stale, following(stale))
        builds = {"fresh": anew.final, "stale": outdated}
    else:
        fresh = pipeline.bind(experiment.record(baseline, options.mode))
        builds = {
            "fresh": experiment.relink(objects, fresh),
            "stale": experiment.relink(objects, stale),
        }
    profiles = {"fresh": fresh, "stale": stale}
    reports = {age: pipeline.verify(profiles[age], builds[age]) for age in profiles}
    change = measure_change(**reports)
    print(
        f"The edits changed {change.hot_functions_changed} of {change.hot_functions} hot "
        f"functions ({change.hot_functions_changed / change.hot_functions:.0%}) and "
        f"{change.weight_changed:.0%} of the profile's weight; "
        f"{change.weight_matched:.0%} of the weight was matched again.\n"
    )

    times = experiment.time({"baseline": baseline, **builds})
    if times is None:
        return
    speedups = {age: speedup(times["baseline"], times[age]) for age in builds}
    kept = share_of_gain(times["baseline"], times["fresh"], times["stale"])
    rows = [
        ["fresh", format_ratio(speedups["fresh"]), ""],
        ["stale", format_ratio(speedups["stale"]), format_share(kept) or "no gain"],
    ]
    print_table(["Profile", "Speed", "Of fresh's gain"], rows)
    results = {
        "mode": options.mode,
        "guided": options.guided,
        "edited": options.edited,
        "seed": options.seed,
        "change": change,
        "speedup": speedups,
        "share_of_fresh_gain": kept,
    }
    experiment.save(results, times)
