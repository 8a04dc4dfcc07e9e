"""Two ways from a program's source to a fast build, as a user would take them."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from dev.harness.commands import Command, run

from . import bolt
from .bolt import BOLT_FLAGS
from .pgo import compile_with_pgo
from .pipeline import save_cost
from .workload import Job, LinkCommand, Workload


@dataclass(frozen=True)
class Route:
    binary: Path
    processor_seconds: float


def link_plainly(workload: Workload, objects: LinkCommand, *flags: str) -> Path:
    def link(folder: Path) -> None:
        command: Command = [*objects.words, *flags, "-o", folder / workload.name]
        save_cost(folder, [run(command, folder / "log", objects.folder)])

    inputs = [asdict(objects), flags]
    return workload.workspace.step(f"{workload.name}-plain", inputs, link) / workload.name


def _training_command(workload: Workload, binary: Path, job: Job) -> str:
    """A shell command that trains, each time from a fresh copy of the same files."""
    scratch, clean = binary.parent / "training", binary.parent / "clean"
    scratch.mkdir()
    plan = workload.plan(binary, job, scratch)
    scratch.rename(clean)
    commands: list[Command] = [
        ["rm", "-rf", scratch],
        ["cp", "-a", clean, scratch],
        ["cd", scratch],
        plan.command,
    ]
    line = " && ".join(shlex.join(map(str, words)) for words in commands)
    return f"{line} <{shlex.quote(str(plan.stdin or os.devnull))} >output"


def by_guide(workload: Workload, hotweave: Path, job: Job, take: int) -> Route:
    """One compilation, and `optimize --guided` with its three links."""
    # Like the peer's compilations, this leaves out configuring and the other programs.
    workspace, objects = workload.workspace, workload.compile_with([])

    def optimize(folder: Path) -> None:
        binary = folder / workload.name
        options = ["--guided", "--train", _training_command(workload, binary, job)]
        command: Command = [hotweave, "optimize", *options, "--", *objects.words]
        run([*command, "-o", binary], folder / "log", objects.folder)

    inputs = [hotweave, asdict(objects), workload.job_key(job), take]
    folder = workspace.step(f"{workload.name}-optimized", inputs, optimize)
    steps = [workspace.step_holding(objects.folder), folder]
    return Route(folder / workload.name, workspace.processor_seconds(steps))


def by_pgo_and_bolt(
    workload: Workload,
    job: Job,
    link_flags: Sequence[str] = (),
    more_bolt_flags: Sequence[str] = (),
) -> tuple[Path, Route]:
    """Returns the PGO build too. Each tool trains on an instrumented build of its own."""
    workspace, bolt_flags = workload.workspace, [*BOLT_FLAGS, *more_bolt_flags]
    # Fetching and configuring are needed by any route, and count for none.
    with workspace.noting_steps() as common:
        workload.compile()
        workload.job_key(job)

    def rewrite(folder: Path) -> None:
        log, counting = folder / "log", folder / "counting"
        bolt.instrument(pgo, counting, log)
        workload.execute(counting, job)
        bolt.sum_counts(counting, folder / "fdata", log)
        bolt.rewrite(pgo, folder / "fdata", bolt_flags, folder / workload.name)

    with workspace.noting_steps() as steps:
        objects = compile_with_pgo(workload, job.units)
        pgo = link_plainly(workload, objects, "-Wl,--emit-relocs", *link_flags)
        inputs = [pgo, workload.job_key(job), bolt_flags]
        folder = workspace.step(f"{workload.name}-rewritten", inputs, rewrite)
    return pgo, Route(folder / workload.name, workspace.processor_seconds(steps - common))
