"""What does one `hotweave build` give a project that was never prepared for it?

Each stage is kept, so a run that was stopped goes on where it was.
"""

import argparse
import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path

from dev.harness.arguments import at_least
from dev.harness.commands import Command, Failure, Run, run_attached
from dev.harness.snapshot import snapshot_hotweave
from dev.harness.toolchain import CHECKOUT
from dev.harness.workspace import Workspace

from .debian_source import unpack
from .experiment import save_results
from .options import add_report_arguments
from .paired_statistics import MIN_ROUNDS
from .projects import PROJECTS

STAGES = ["unpack", "optimize", "measure", "test"]
SPEED = re.compile(r"([\d.]+)x the baseline's speed \(95% interval (\S+) to (\S+),")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("project", choices=PROJECTS)
    add("--guided", action="store_true", help="train for a guide too")
    add("--rounds", type=at_least(MIN_ROUNDS), default=21, metavar="N")
    add("--until", choices=STAGES, default=STAGES[-1], help="stop after this stage")
    add_report_arguments(parser)


class Trial:
    """One tree of a project. Each stage returns the folder of its logs."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.workspace = Workspace(options.work)
        self.project = PROJECTS[options.project](self.workspace)
        self.hotweave = snapshot_hotweave(self.workspace, options.hotweave)
        self.env = {**os.environ, "PATH": f"{self.hotweave}/bin:{os.environ['PATH']}"}
        self.tree = Path()

    def _stage(self, name: str, inputs: object, make: Callable[[Path], object]) -> Path:
        key = [self.hotweave, self.options.guided, inputs]
        return self.workspace.step(f"{self.options.project}-{name}", key, make)

    def _hotweave(self, folder: Path, options: Command) -> None:
        command = [*self.project.tool, *options, "--", *self.project.build]
        (folder / "command").write_text(shlex.join(map(str, command)))
        step = Run(command, folder / "log", self.tree, None, folder / "out", self.env)
        (folder / "seconds").write_text(f"{step.complete().seconds:.0f}")

    def unpack(self) -> Path:
        def make(folder: Path) -> None:
            unpack(self.project.archive, folder / "tree", folder / "log")
            self.project.add_inputs(folder / "tree", folder / "log")

        folder = self._stage("tree", self.project.archive, make)
        self.tree = folder / "tree"
        return folder

    def optimize(self) -> Path:
        options = ["--train", self.project.train] + ["--guided"] * self.options.guided
        return self._stage(
            "optimized", options, lambda folder: self._hotweave(folder, options)
        )

    def measure(self) -> Path:
        rounds = f"--rounds={self.options.rounds}"
        options = ["--measure", self.project.measure, *self.project.metric, rounds]

        def make(folder: Path) -> None:
            self.project.before_measuring(self.tree)
            self._hotweave(folder, options)

        return self._stage("measured", [self.project.train, options], make)

    def test(self) -> Path:
        return self._stage(
            "tested",
            self.project.train,
            lambda folder: self.project.test(self.tree, folder / "log", self.env),
        )


def _summary(output: str) -> list[str]:
    """Hotweave's table, which lies between the build's output and a last line."""
    lines = output.splitlines()
    start = max(at for at, line in enumerate(lines) if re.match("program +rec", line))
    return lines[start:-1]


def run(options: argparse.Namespace) -> None:
    run_attached([CHECKOUT / "utils/install-packages", "workloads"])
    trial = Trial(options)
    stages = [trial.unpack, trial.optimize, trial.measure, trial.test]
    folders = {
        name: stage()
        for name, stage in zip(STAGES[: STAGES.index(options.until) + 1], stages)
    }
    if "optimize" not in folders:
        return
    table = _summary((folders["optimize"] / "out").read_text(errors="replace"))
    print(*table, sep="\n")
    if "measure" not in folders:
        return
    found = SPEED.search((folders["measure"] / "out").read_text(errors="replace"))
    if not found:
        raise Failure(f"{folders['measure']}/out gives no speed")
    print(found.group(0).rstrip(",") + ")")

    name = options.project + "-guided" * options.guided
    details = {
        "source": trial.project.archive.name,
        "command": (folders["optimize"] / "command").read_text(),
        "command_seconds": int((folders["optimize"] / "seconds").read_text()),
        "table": table,
        "measuring_command": (folders["measure"] / "command").read_text(),
        "rounds": options.rounds,
        "speed": dict(zip(["value", "low", "high"], map(float, found.groups()))),
        "own_tests": "passed" if "test" in folders else "not run",
    }
    print(f"Its own tests: {details['own_tests']}.")
    save_results(options, f"{name}-project", details)
