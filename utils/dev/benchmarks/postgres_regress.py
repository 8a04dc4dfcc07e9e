"""Runs PostgreSQL's regression suite on a server whose layout is random."""

import argparse
import os
import shutil
from pathlib import Path

from dev.harness.commands import Run, give_to_unprivileged, unprivileged
from dev.harness.workspace import Workspace

from . import postgres_build
from .experiment import open_workload
from .options import TRAINING_UNITS, add_folder_arguments
from .pipeline import Pipeline, Training

SUITE = "src/test/regress"
EXTRA_PARTS = [
    "src/interfaces/libpq",
    "src/bin/psql",
    "src/bin/pg_ctl",
    "src/backend/utils/mb/conversion_procs",
    "src/backend/replication/libpqwalreceiver",
]


def _build_suite(workspace: Workspace) -> Path:
    """Returns a folder with a fuller `install`ation and the built `suite`."""
    build = postgres_build.build(workspace)

    def make(folder: Path) -> None:
        tree, install, log = folder / "tree", folder / "install", folder / "log"
        shutil.copytree(build / "tree", tree, symlinks=True)
        shutil.copytree(build / "install", install, symlinks=True)
        staging = folder / "staging"
        for part in EXTRA_PARTS:
            postgres_build.make(tree, part, ["install", f"DESTDIR={staging}"], log)
        staged = staging / (build / "install").relative_to("/")
        shutil.copytree(staged, install, symlinks=True, dirs_exist_ok=True)
        postgres_build.make(tree, SUITE, ["all"], log)
        shutil.copytree(tree / SUITE, folder / "suite")
        shutil.rmtree(tree)
        shutil.rmtree(staging)

    return workspace.step("postgres-suite", [build.name, EXTRA_PARTS], make)


def run_suite(workspace: Workspace, server: Path) -> str:
    """Returns pg_regress's verdict, or fails, leaving its differences behind."""
    built = _build_suite(workspace)
    suite = built / "suite"
    with workspace.scratch() as scratch:
        install, results = scratch / "install", scratch / "results"
        shutil.copytree(built / "install", install, symlinks=True)
        shutil.copy(server, install / "bin/postgres")
        results.mkdir()
        give_to_unprivileged(results)
        # Given no host, a temporary instance listens only on a private socket.
        command = [
            str(suite / "pg_regress"),
            f"--temp-instance={results / 'instance'}",
            f"--bindir={install / 'bin'}",
            f"--inputdir={suite}",
            f"--dlpath={suite}",
            f"--outputdir={results}",
            f"--schedule={suite / 'parallel_schedule'}",
            "--no-locale",
        ]
        env = {"PATH": os.defpath, "LD_LIBRARY_PATH": str(install / "lib")}
        log = scratch / "log"
        Run([*unprivileged(), *command], log, results, env=env).complete()
        lines = log.read_text().splitlines()
        return [line.strip() for line in lines if "passed" in line][-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1, help="of the layout (default: %(default)s)")
    source = parser.add_mutually_exclusive_group().add_argument
    source(
        "--server",
        type=Path,
        metavar="FILE",
        help="test this server, from utils/bench, and link none",
    )
    source("--guided", action="store_true", help="record a guide, and link with it")
    add("--build-only", action="store_true", help="link, but run no test")
    add_folder_arguments(parser)
    options = parser.parse_args()

    workload = open_workload("postgres", options.work)
    objects = workload.compile()
    server = options.server
    if not server:
        pipeline = Pipeline(workload, options.hotweave)
        words = ["--random-seed", str(options.seed)]
        if options.guided:
            probed = pipeline.link("probed", objects, options=["--probes"])
            guide = pipeline.record(probed.binary, Training("exact", TRAINING_UNITS))
            words += ["--guide", str(pipeline.bind(guide).hwp)]
        build = pipeline.link(
            "random",
            objects,
            options=words,
            link_flags=["-Wl,-mllvm,-verify-machineinstrs"],
        )
        server = build.binary
    if options.build_only:
        _build_suite(workload.workspace)
        print(server)
    else:
        print(f"{server}: {run_suite(workload.workspace, server)}")
