"""How long does `optimize --guided` take, beside the route of PGO and BOLT?"""

import argparse
import os
import shlex
import time
from pathlib import Path

from dev.harness.commands import JOBS, Command, Failure
from dev.harness.commands import run as run_command
from dev.harness.workspace import Workspace, write_json

from .comparison import BOLT_FLAGS, PGO_AND_BOLT
from .experiment import WORKLOADS, open_workload, processor
from .options import TRAINING_UNITS, add_folder_arguments
from .pgo import compile_with_pgo
from .pipeline import BOLT_COUNTS, Pipeline, Training
from .tables import print_table
from .workload import TIMING, Job, LinkCommand, Workload

GUIDED = "optimize --guided"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workload", nargs="?", choices=WORKLOADS, default="sqlite")
    add_folder_arguments(parser)


def _training_command(workload: Workload, binary: Path) -> str:
    """A shell command that trains, each time from a fresh copy of the same files."""
    scratch, clean = binary.parent / "training", binary.parent / "clean"
    scratch.mkdir()
    plan = workload.plan(binary, Job(training=True, units=TRAINING_UNITS), scratch)
    scratch.rename(clean)
    commands: list[Command] = [
        ["rm", "-rf", scratch],
        ["cp", "-a", clean, scratch],
        ["cd", scratch],
        plan.command,
    ]
    line = " && ".join(shlex.join(map(str, words)) for words in commands)
    return f"{line} <{shlex.quote(str(plan.stdin or os.devnull))} >output"


def _by_guide(
    workload: Workload, pipeline: Pipeline, objects: LinkCommand
) -> tuple[Path, float]:
    binary = workload.workspace.folder / workload.name
    training = _training_command(workload, binary)
    options = ["--guided", "--mode=trace", "--train", training]
    command: Command = [pipeline.hotweave, "optimize", *options, "--", *objects.words]
    log = binary.with_suffix(".log")
    return binary, run_command([*command, "-o", binary], log, objects.folder).seconds


def _by_pgo_and_bolt(workload: Workload, pipeline: Pipeline) -> tuple[Path, float]:
    start = time.perf_counter()
    build = pipeline.link("baseline", compile_with_pgo(workload, TRAINING_UNITS))
    recording = pipeline.record(build.binary, Training(BOLT_COUNTS, TRAINING_UNITS))
    rewritten = pipeline.bolt(build.binary, recording.fdata, BOLT_FLAGS)
    # The benchmark also ran the program unrecorded, as a check. A user would not, so
    # that time is taken off.
    return rewritten.binary, time.perf_counter() - start - recording.plain_seconds


def run(options: argparse.Namespace) -> None:
    workspace = Workspace(options.work)
    # Use a new work folder, since a step kept from an earlier run would take no time.
    with workspace.scratch() as folder:
        workload = open_workload(options.workload, folder)
        pipeline = Pipeline(workload, options.hotweave)
        objects = workload.compile()
        guided, ours = _by_guide(workload, pipeline, objects)
        rewritten, theirs = _by_pgo_and_bolt(workload, pipeline)
        one, other = (workload.execute(each, TIMING) for each in [guided, rewritten])
        if one.result != other.result:
            raise Failure(f"{guided} and {rewritten} give different output")

    seconds = {GUIDED: ours, PGO_AND_BOLT: theirs}
    rows = [[route, f"{taken:.0f} s"] for route, taken in seconds.items()]
    print_table(["Route", "Time"], rows)
    details = workspace.folder / f"{workload.title}-cost.json"
    write_json(details, {"processor": processor(), "cores": JOBS, "seconds": seconds})
    print(f"\nDetails: {details}")
