"""Cppcheck, a C++ program with many virtual calls, checking its own source."""

import functools
import shutil
from collections.abc import Sequence
from pathlib import Path

from dev.harness.commands import JOBS, run
from dev.harness.toolchain import compiler_release, llvm_tool
from dev.harness.workspace import file_digest

from .debian_source import fetch_source, unpack
from .workload import BIND_NOW, FreshlyCompiled, Job, Launch, LinkCommand, SourceEdit

COMPILE_FLAGS = ["-std=c++11", "-O2", "-flto=thin", "-DNDEBUG", "-w"]
SOURCE_FOLDERS = ["lib", "cli", "externals/simplecpp", "externals/tinyxml2"]
# One file is about a unit of work. Headers are not searched for, so that
# training and timing share no text.
TRAINING_FILES = [
    "lib/checkio.cpp",
    "lib/mathlib.cpp",
    "lib/library.cpp",
    "lib/checkleakautovar.cpp",
    "lib/importproject.cpp",
    "lib/programmemory.cpp",
    "lib/checkuninitvar.cpp",
    "lib/preprocessor.cpp",
    "lib/checkcondition.cpp",
    "lib/token.cpp",
]
TIMING_FILES = ["lib/checkstl.cpp", "lib/tokenlist.cpp"]


class Cppcheck(FreshlyCompiled):
    name = "cppcheck"

    @functools.cached_property
    def _tree(self) -> Path:
        archive = fetch_source(self.workspace, "cppcheck")

        def extract(folder: Path) -> None:
            unpack(archive, folder / "tree", folder / "log")

        return self.workspace.step("cppcheck-tree", archive.name, extract) / "tree"

    def _compile(
        self, more_flags: Sequence[str], edit: SourceEdit, edit_key: object
    ) -> LinkCommand:
        flags = [*COMPILE_FLAGS, *more_flags]
        clang = str(llvm_tool("clang++"))
        objects = [
            str(source.relative_to(self._tree).with_suffix(".o"))
            for folder in SOURCE_FOLDERS
            for source in sorted((self._tree / folder).glob("*.cpp"))
        ]

        def compile_sources(folder: Path) -> None:
            for name in ["lib", "cli", "externals"]:
                shutil.copytree(self._tree / name, folder / name)
            shutil.copy(self._tree / "Makefile", folder)
            edit(folder)
            (folder / "flags.rsp").write_text("\n".join(f'"{each}"' for each in flags))
            variables = [f"CXX={clang}", "CXXFLAGS=@flags.rsp", f"FILESDIR={self._tree}"]
            run(["make", f"-j{JOBS}", *variables, *objects], folder / "log", cwd=folder)

        inputs = [self._tree, compiler_release(), flags, edit_key]
        folder = self.workspace.step("cppcheck-objects", inputs, compile_sources)
        link_flags = ["-O2", "-flto=thin", "-fuse-ld=lld", BIND_NOW, *more_flags]
        return LinkCommand(folder, [clang, *link_flags, *objects])

    def job_key(self, job: Job) -> list[str]:
        if not job.training:
            return TIMING_FILES
        return [TRAINING_FILES[unit % len(TRAINING_FILES)] for unit in range(job.units)]

    def prepare(self, job: Job, scratch: Path) -> Launch:
        names = []
        for number, source in enumerate(self.job_key(job)):
            names.append(f"{number}-{Path(source).name}")
            shutil.copy(self._tree / source, scratch / names[-1])
        checks = ["--enable=all", "--inconclusive", "--max-configs=1"]
        return Launch([*checks, "--quiet", "--output-file=/dev/stdout", *names])

    def result(self, output: Path) -> str:
        return file_digest(output)
