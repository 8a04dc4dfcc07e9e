"""SQLite's own speedtest1, on a database in memory."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from dev.harness.commands import Failure, run
from dev.harness.toolchain import compiler_release, llvm_tool

from .debian_source import fetch_source, unpack
from .workload import BIND_NOW, FreshlyCompiled, Job, Launch, LinkCommand, SourceEdit

SOURCES = ["sqlite3.c", "speedtest1.c"]
COMPILE_FLAGS = [
    "-O2",
    "-flto=thin",
    "-DSQLITE_THREADSAFE=0",
    "-DSQLITE_OMIT_LOAD_EXTENSION",
    # Later releases of SQLite avoid long double too. On Zen 3, the x87 code in its
    # printf varies in speed by a factor of two from build to build, which would hide
    # what is measured.
    "-DLONGDOUBLE_TYPE=double",
]
SIZE = 45
# The training tests and the timing tests share no query.
TRAINING_TESTS = ["main"]
TIMING_TESTS = ["cte", "orm", "fp"]


class Sqlite(FreshlyCompiled):
    name = "sqlite"

    def _compile(
        self, more_flags: Sequence[str], edit: SourceEdit, edit_key: object
    ) -> LinkCommand:
        flags = [*COMPILE_FLAGS, *more_flags]
        amalgamation = self.amalgamation()
        clang = str(llvm_tool("clang"))

        def compile_sources(folder: Path) -> None:
            for name in [*SOURCES, "sqlite3.h"]:
                shutil.copy(amalgamation / name, folder)
            edit(folder)
            run([clang, *flags, "-c", *SOURCES], folder / "log", cwd=folder)

        inputs = [amalgamation.name, compiler_release(), flags, edit_key]
        folder = self.workspace.step("sqlite-objects", inputs, compile_sources)
        objects = [name.removesuffix(".c") + ".o" for name in SOURCES]
        link_flags = ["-O2", "-flto=thin", "-fuse-ld=lld", BIND_NOW, *more_flags]
        return LinkCommand(folder, [clang, *link_flags, *objects, "-lm"])

    def amalgamation(self) -> Path:
        archive = fetch_source(self.workspace, "sqlite3")

        def amalgamate(folder: Path) -> None:
            tree, log = folder / "tree", folder / "log"
            unpack(archive, tree, log)
            compiler = f"CC={llvm_tool('clang')}"
            run(["./configure", "--disable-tcl", compiler], log, cwd=tree)
            run(["make", "sqlite3.c"], log, cwd=tree)
            for name in ["sqlite3.c", "sqlite3.h", "test/speedtest1.c"]:
                shutil.copy(tree / name, folder)
            shutil.rmtree(tree)

        return self.workspace.step("sqlite-amalgamation", archive.name, amalgamate)

    def job_key(self, job: Job) -> list[str]:
        tests = ",".join((TRAINING_TESTS if job.training else TIMING_TESTS) * job.units)
        return ["--memdb", "--verify", "--size", str(SIZE), "--testset", tests]

    def prepare(self, job: Job, scratch: Path) -> Launch:
        return Launch(self.job_key(job))

    def result(self, output: Path) -> str:
        # The other lines hold timings; this one covers every query's rows.
        found = re.search(r"^Verification Hash: .+$", output.read_text(), re.MULTILINE)
        if not found:
            raise Failure("speedtest1 printed no verification hash")
        return found.group()
