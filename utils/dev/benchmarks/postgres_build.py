"""Compiles PostgreSQL to bitcode once, with the helpers that running it needs."""

import shlex
from pathlib import Path

from dev.harness.commands import JOBS, Failure, run
from dev.harness.toolchain import compiler_release, llvm_tool
from dev.harness.workspace import Workspace

from .debian_source import fetch_source, unpack

PACKAGE = "postgresql-15"
CONFIGURE_OPTIONS = ["--without-readline", "--without-zlib", "CFLAGS=-O2"]
# What make links is only used to set up the database and is never timed, so it is
# linked without optimisation.
UNOPTIMIZED_LINK = ["-Wl,--lto-O0", "-Wl,--lto-CGO0"]
MAKE_VARIABLES = [
    "COPT=-flto=thin",
    f"LDFLAGS_EX={' '.join(UNOPTIMIZED_LINK)}",
    f"LDFLAGS_SL={' '.join(UNOPTIMIZED_LINK)}",
]
INSTALLED_PARTS = [
    "src/backend",
    "src/backend/snowball",
    "src/timezone",
    "src/pl/plpgsql",
    "src/bin/initdb",
]


def make(tree: Path, part: str, goals: list[str], log: Path) -> None:
    run(["make", f"-j{JOBS}", "-C", tree / part, *MAKE_VARIABLES, *goals], log)


def build(workspace: Workspace) -> Path:
    """Returns a folder with the built `tree` and its `install`ation."""
    archive = fetch_source(workspace, PACKAGE)

    def compile_and_install(folder: Path) -> None:
        tree, log = folder / "tree", folder / "log"
        unpack(archive, tree, log)
        # With this prefix built in, a server finds its files from any folder.
        places = [
            f"--prefix={folder / 'install'}",
            f"CC={llvm_tool('clang')}",
            f"AR={llvm_tool('llvm-ar')}",
            "LDFLAGS=-fuse-ld=lld",
        ]
        run(["./configure", *places, *CONFIGURE_OPTIONS], log, cwd=tree)
        # A parallel make of the backend alone does not wait for these.
        make(tree, "src/backend", ["generated-headers"], log)
        for part in INSTALLED_PARTS:
            make(tree, part, ["install"], log)

    inputs = [
        workspace.folder,
        archive.name,
        compiler_release(),
        CONFIGURE_OPTIONS,
        MAKE_VARIABLES,
        INSTALLED_PARTS,
    ]
    return workspace.step("postgres-objects", inputs, compile_and_install)


def server_link_command(log: Path) -> list[str]:
    """The server's link command from make's log, without -o and UNOPTIMIZED_LINK."""
    ending = " -o postgres"
    for line in log.read_text(errors="replace").splitlines():
        if line.endswith(ending):
            words = shlex.split(line.removesuffix(ending))
            return [word for word in words if word not in UNOPTIMIZED_LINK]
    raise Failure(f"{log} does not show how the server was linked")
