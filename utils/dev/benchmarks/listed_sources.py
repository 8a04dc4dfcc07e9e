"""A workload whose executable is just a list of source files from one Debian package."""

import functools
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dev.harness.commands import JOBS, run
from dev.harness.toolchain import compiler_release, llvm_tool
from dev.harness.workspace import file_digest

from .debian_source import fetch_source, unpack
from .workload import BIND_NOW, FreshlyCompiled, LinkCommand, SourceEdit


class ListedSources(FreshlyCompiled):
    package: str
    # A shell command that writes the generated headers.
    configure = "true"
    compiler = "clang"
    # Glob patterns, from the top of the tree.
    sources: Sequence[str]
    excluded: Sequence[str] = ()
    flags: Sequence[str] = ()
    libraries: Sequence[str] = ()

    @functools.cached_property
    def tree(self) -> Path:
        archive = fetch_source(self.workspace, self.package)

        def configure(folder: Path) -> None:
            unpack(archive, folder / "tree", folder / "log")
            run(["sh", "-ec", self.configure], folder / "log", folder / "tree")

        inputs = [archive.name, self.configure]
        return self.workspace.step(f"{self.name}-tree", inputs, configure) / "tree"

    def _compile(
        self, more_flags: Sequence[str], edit: SourceEdit, edit_key: object
    ) -> LinkCommand:
        clang = [str(llvm_tool(self.compiler)), "-O2", "-flto=thin", *more_flags]
        sources = sorted(
            path.relative_to(self.tree)
            for pattern in self.sources
            for path in self.tree.glob(pattern)
            if not any(map(path.match, self.excluded))
        )
        objects = [str(source.with_suffix(".o")) for source in sources]

        def compile_sources(folder: Path) -> None:
            tree = shutil.copytree(self.tree, folder / "tree", symlinks=True)
            edit(tree)

            def compile_one(source: Path, output: str) -> None:
                words = [*clang, "-w", *self.flags, "-c", str(source), "-o", output]
                run(words, folder / "log", tree)

            with ThreadPoolExecutor(JOBS) as pool:
                list(pool.map(compile_one, sources, objects))

        inputs = [self.tree, compiler_release(), clang, self.flags, sources, edit_key]
        folder = self.workspace.step(f"{self.name}-objects", inputs, compile_sources)
        link = [*clang, "-fuse-ld=lld", BIND_NOW, *objects, *self.libraries]
        return LinkCommand(folder / "tree", link)

    def result(self, output: Path) -> str:
        return file_digest(output)
