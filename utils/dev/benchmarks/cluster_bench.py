"""What does a guided link cost through Slurm, and how far would it scale?"""

import argparse
import heapq
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from dev.harness.commands import JOBS, Failure, run_attached
from dev.harness.toolchain import CHECKOUT
from dev.harness.workspace import file_digest

from .cluster_links import ClusterLinks, JobsReport
from .experiment import WORKLOADS, Experiment
from .options import add_experiment_arguments
from .tables import print_table

IN_PROCESS, SLURM = "in process", "through Slurm"
PROJECTED_CORES = [64, 1000]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("workload", nargs="?", choices=WORKLOADS, default="postgres")
    add(
        "--guide",
        type=Path,
        metavar="FILE",
        help="the guide and profile to follow (default: a new recording)",
    )
    # This benchmark reports medians with no interval, so one round is allowed.
    add_experiment_arguments(parser, min_rounds=1)
    parser.set_defaults(rounds=3)


def makespan(seconds: Sequence[float], cores: int) -> float:
    """When the last job ends, if each goes in turn to the first core that is free."""
    free_at = [0.0] * cores
    for job in seconds:
        heapq.heappush(free_at, heapq.heappop(free_at) + job)
    return max(free_at)


def project(jobs: JobsReport, cores: int) -> float:
    """The machine that links stays the same, and still runs every launcher."""
    launching = jobs.launcher_seconds / JOBS
    parallel = max(makespan(jobs.job_seconds, cores), launching)
    return jobs.seconds_before + parallel + jobs.seconds_after


def measure(
    links: ClusterLinks, rounds: int
) -> tuple[dict[str, object], dict[str, list[float]]]:
    """With no rounds, it makes only the links whose elapsed time does not count."""
    plain, thin_link = links.plain(), links.thin_link()
    killed = links.through_slurm(0, kill=True)
    pairs = [(links.in_process(n), links.through_slurm(n)) for n in range(rounds)]
    if not pairs:
        return {}, {}
    outputs = [killed.output, *(link.output for pair in pairs for link in pair)]
    if len(set(map(file_digest, outputs))) != 1:
        raise Failure(f"the outputs differ: {' '.join(map(str, outputs))}")
    if not killed.jobs().retries:
        raise Failure("the node was killed, but no job was lost")

    times = {
        IN_PROCESS: [local.cost.seconds for local, _ in pairs],
        SLURM: [remote.cost.seconds for _, remote in pairs],
    }
    pairs.sort(key=lambda pair: pair[1].cost.seconds)
    local, remote = pairs[len(pairs) // 2]
    jobs = remote.jobs()
    own = jobs.flags_seconds + jobs.linker_seconds + jobs.distributor_seconds
    own -= thin_link
    return {
        "ratio": median(b.cost.seconds / a.cost.seconds for a, b in pairs),
        "plain_processor_seconds": plain.cost.processor_seconds,
        "in_process_processor_seconds": local.cost.processor_seconds,
        "plain_thin_link_processor_seconds": thin_link,
        "own_serial_processor_seconds": own,
        "own_serial_share": own / plain.cost.processor_seconds,
        "serial_seconds": jobs.seconds_before + jobs.seconds_after,
        "longest_job_seconds": max(jobs.job_seconds),
        "projected_seconds": {n: project(jobs, n) for n in PROJECTED_CORES},
        "retries_with_a_node_killed": killed.jobs().retries,
        "jobs": jobs,
    }, times


def run(options: argparse.Namespace) -> None:
    run_attached([CHECKOUT / "utils/install-packages", "cluster"])
    experiment = Experiment("cluster", options.workload, options)
    pipeline, objects = experiment.pipeline, experiment.workload.compile()
    guide = options.guide
    if not guide:
        probed = pipeline.link("probed", objects, options=["--probes"])
        guide = pipeline.bind(experiment.record(probed, "trace")).hwp
    guide = guide.resolve()
    links = ClusterLinks(pipeline.workspace, pipeline.hotweave, objects, guide)
    results, times = measure(links, 0 if options.build_only else options.rounds)
    if not times:
        return
    rows = [[name, f"{median(times[name]):.1f} s"] for name in times]
    print_table(["Link", "Median"], rows)
    print("\nEvery output was the same, also with a node killed half way.")
    for name, value in results.items():
        if name != "jobs":
            print(f"{name}: {value}")
    print(f"\nDetails: {experiment.write_details(results, times)}")
