"""How deep a guided program can recurse, beside its baseline and clang's PGO."""

import argparse
import bisect
import subprocess
from pathlib import Path

from dev.harness.commands import Failure
from dev.harness.workspace import Workspace

from .experiment import save_results
from .options import add_report_arguments
from .pgo import compile_with_pgo
from .pipeline import Pipeline, Training
from .recursing_programs import LuaScripts, PostgresScripts, Recursing, SqliteScripts
from .tables import print_table
from .workload import TIMING

PROGRAMS: dict[str, type[Recursing]] = {
    "lua": LuaScripts,
    "sqlite": SqliteScripts,
    "postgres": PostgresScripts,
}
STACK_BYTES = 1 << 20
# Steps of 1%, up to a depth that no recursion reaches in that stack.
DEPTHS = sorted({round(1.01**power) for power in range(1100)})
TRAINING_UNITS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program", choices=PROGRAMS)
    parser.add_argument("--pgo", action="store_true", help="also build with clang's PGO")
    add_report_arguments(parser)


def deepest(program: Recursing, binary: Path, recursion: str) -> int:
    def overflows(depth: int) -> bool:
        with program.workspace.scratch() as scratch:
            launch, script = program.launch(TIMING, scratch)
            limits = ["prlimit", f"--stack={STACK_BYTES}", "--core=0"]
            script.write_text(program.recursions[recursion](depth))
            done = subprocess.run(
                [*limits, *launch.launcher, str(binary), *launch.arguments],
                input=script.read_bytes(),
                capture_output=True,
                cwd=scratch,
                check=False,
            )
            return done.returncode != 0

    fitting = bisect.bisect_left(DEPTHS, True, key=overflows)
    if fitting in (0, len(DEPTHS)):
        raise Failure(f"{binary}: the stack is not what bounds '{recursion}'")
    return int(DEPTHS[fitting - 1])


def run(options: argparse.Namespace) -> None:
    program = PROGRAMS[options.program](Workspace(options.work))
    pipeline, objects = Pipeline(program, options.hotweave), program.compile()
    probed = pipeline.link("probed", objects, options=["--probes"])
    recording = pipeline.record(probed.binary, Training("trace", TRAINING_UNITS))
    guide = ["--guide", str(pipeline.bind(recording).hwp)]
    builds = {
        "baseline": pipeline.link("baseline", objects),
        "guided": pipeline.link("guided", objects, options=guide),
    }
    if options.pgo:
        builds["pgo"] = pipeline.link("pgo", compile_with_pgo(program, TRAINING_UNITS))

    depths = {
        recursion: {
            name: deepest(program, build.binary, recursion)
            for name, build in builds.items()
        }
        for recursion in program.recursions
    }
    rows = [
        [recursion, *(f"{each} ({each / row['baseline']:.0%})" for each in row.values())]
        for recursion, row in depths.items()
    ]
    print_table(["Recursion", *builds], rows)
    results = {"stack_bytes": STACK_BYTES, "depths": depths}
    save_results(options, f"{options.program}-stack", results)
