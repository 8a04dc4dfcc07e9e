"""The counting build beside BOLT's instrumentation, Valgrind and -fprofile-generate."""

import argparse
import json
import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from dev.harness.commands import Command, give_to_unprivileged
from dev.harness.workspace import file_digest, write_json
from dev.stress import true_counts
from dev.stress.true_counts import Edge

from .experiment import WORKLOADS, Experiment
from .guided import build_guided
from .options import add_experiment_arguments
from .paired_statistics import speedup
from .pipeline import BOLT_COUNTS, Build, Training, load_cost
from .racing_threads import measure_races
from .routes import link_plainly
from .tables import format_ratio, print_table
from .timing import Times
from .workload import Job, LinkCommand

PARTS = ["counts", "speed", "guided", "threads"]
BASELINE, COUNTING = "baseline", "counting build"
BOLT, PGO = "llvm-bolt -instrument", "-fprofile-generate"
FROM_TRACES, FROM_COUNTS = "guided by traces", "guided by counts"
SHORT_TRAINING = Job(training=True, units=1)


@dataclass(frozen=True)
class Agreement:
    edges: int
    equal_edges: int
    # The sum of the differences, as a share of the peer's counts.
    difference: float
    # The functions with the most edges that differ, and how many.
    differing: dict[str, int]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workload", nargs="?", choices=WORKLOADS, default="sqlite")
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=PARTS,
        default=PARTS,
        help="what to measure (default: all)",
    )
    add_experiment_arguments(parser)


def _agreement(ours: Counter[Edge], theirs: Counter[Edge]) -> Agreement:
    """Only in the functions that the peer has counts of."""
    seen = {edge[0] for edge in theirs}
    ours = Counter({edge: count for edge, count in ours.items() if edge[0] in seen})
    wrong = true_counts.differences(ours, theirs)
    edges = len({*ours, *theirs})
    distance = sum(abs(ours[edge] - theirs[edge]) for edge in wrong)
    differing = dict(Counter(edge[0] for edge in wrong).most_common(10))
    return Agreement(edges, edges - len(wrong), distance / theirs.total(), differing)


def _beside_valgrind(experiment: Experiment, counting: Path) -> Agreement:
    """Both count one and the same run."""
    workload, hotweave = experiment.workload, experiment.pipeline.hotweave

    def compare(folder: Path) -> None:
        profile, seen = folder / "counted.hwp", folder / "valgrind/out"
        seen.parent.mkdir()
        give_to_unprivileged(seen.parent)
        valgrind = [*true_counts.CALLGRIND, f"--callgrind-out-file={seen}"]
        record: Command = [hotweave, "record", "--binary", counting, "-o", profile]
        with workload.workspace.scratch() as scratch:
            plan = workload.plan(counting, SHORT_TRAINING, scratch, valgrind)
            replace(plan, command=[*record, "--", *plan.command]).complete()
        ours = true_counts.edges_of(hotweave, counting, profile)
        theirs = true_counts.observed_edges(hotweave, counting, seen)
        write_json(folder / "result.json", _agreement(ours, theirs))

    inputs = [file_digest(counting), workload.job_key(SHORT_TRAINING)]
    folder = workload.workspace.step(f"{workload.name}-valgrind", inputs, compare)
    return Agreement(**json.loads((folder / "result.json").read_text()))


def _compare_counts(experiment: Experiment, baseline: Path) -> dict[str, Agreement]:
    pipeline = experiment.pipeline

    def edges(mode: str, take: int = 1) -> Counter[Edge]:
        fdata = pipeline.record(baseline, Training(mode, 1, take=take)).fdata
        return true_counts.edges_of(pipeline.hotweave, baseline, fdata)

    ours = edges("exact")
    counting = pipeline.counting_twin(baseline).binary
    return {
        "Valgrind, in the same run": _beside_valgrind(experiment, counting),
        "BOLT, in a run of the baseline": _agreement(ours, edges(BOLT_COUNTS)),
        "another run of the counting build": _agreement(ours, edges("exact", take=2)),
    }


def _link_with_pgo_counters(experiment: Experiment) -> Build:
    objects = experiment.workload.compile_with([PGO])
    return experiment.pipeline.link("profile-generate", objects)


def _link_costs(
    experiment: Experiment, objects: LinkCommand, counting: Build
) -> dict[str, object]:
    plain = load_cost(link_plainly(experiment.workload, objects).parent).peak_bytes
    ratio = counting.cost.peak_bytes / plain
    print(f"The counting link takes {ratio:.3f} of the plain link's memory.\n")
    return {"plain": plain, "counting": counting.cost.peak_bytes, "ratio": ratio}


def _time(experiment: Experiment, builds: dict[str, Build]) -> Times | None:
    """The builds that count write their counts, as they would in a training."""
    with experiment.workload.workspace.scratch() as folder:
        give_to_unprivileged(folder)
        os.environ["HOTWEAVE_COUNTS"] = str(folder)
        os.environ["LLVM_PROFILE_FILE"] = f"{folder}/%m.profraw"
        return experiment.time(builds)


def run(options: argparse.Namespace) -> None:
    experiment = Experiment("count", options.workload, options)
    pipeline, objects = experiment.pipeline, experiment.workload.compile()
    baseline = experiment.baseline(objects)
    builds = {BASELINE: baseline}
    results: dict[str, object] = {}
    if "counts" in options.parts:
        peers = results["agreement"] = _compare_counts(experiment, baseline.binary)
        rows = [
            [name, str(each.edges), str(each.equal_edges), f"{each.difference:.4%}"]
            for name, each in peers.items()
        ]
        print_table(["Beside", "Edges", "Equal", "Counts that differ"], rows)
    if "speed" in options.parts:
        builds[COUNTING] = pipeline.counting_twin(baseline.binary)
        builds[BOLT] = pipeline.instrument_with_bolt(baseline.binary)
        builds[PGO] = _link_with_pgo_counters(experiment)
        results["link_peak_bytes"] = _link_costs(experiment, objects, builds[COUNTING])
    if "guided" in options.parts:
        builds[FROM_TRACES] = build_guided(experiment, objects, "trace").final
        builds[FROM_COUNTS] = build_guided(experiment, objects, "exact").final
    if "threads" in options.parts:
        results["threads"] = measure_races(pipeline.hotweave, pipeline.workspace)
    if len(builds) == 1:
        print(f"\nDetails: {experiment.write_details(results, {BASELINE: []})}")
        return

    times = _time(experiment, builds)
    if times is None:
        return
    pairs = [(name, BASELINE) for name in builds if name != BASELINE]
    pairs += [(COUNTING, PGO), (FROM_COUNTS, FROM_TRACES)]
    ratios = {
        f"{one} over {other}": speedup(times[one], times[other])
        for one, other in pairs
        if one in times
    }
    results["time_ratios"] = ratios
    print_table(["Time of", "Ratio"], [[n, format_ratio(r)] for n, r in ratios.items()])
    experiment.save(results, times)
