"""The clangs that one source tree gives, and the files that they compile."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from dev.harness.commands import Command, Run, run
from dev.harness.compilations import Compilation, choose_compilations
from dev.harness.snapshot import snapshot_hotweave
from dev.harness.toolchain import compiler_release, llvm_tool
from dev.harness.workspace import Workspace

from .build_tree import CLANG, BuildTree, source_state

Item = TypeVar("Item")
Result = TypeVar("Result")

WITHOUT_HOTWEAVE = "-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES="


@dataclass(frozen=True)
class Setting:
    """A result keeps this, so that a benchmark can build a peer in the same way."""

    source: str
    cmake_options: list[str]
    training_files: int
    checked_files: int
    jobs: int


class Clangs:
    def __init__(self, setting: Setting, work: Path, hotweave_build: Path) -> None:
        self.setting = setting
        state = source_state(Path(setting.source), work.resolve())
        self.workspace = Workspace(work)
        self.inputs = [state, compiler_release(), setting.cmake_options]
        self.hotweave = snapshot_hotweave(self.workspace, hotweave_build)

    def tree(self, name: str) -> BuildTree:
        setting, folder = self.setting, self.workspace.folder / name
        source = Path(setting.source)
        return BuildTree(source, folder, self.hotweave, setting.jobs, setting.cmake_options)

    def build(self, name: str, tree: BuildTree, options: Sequence[str]) -> Path:
        return self.workspace.step(
            name,
            [self.inputs, options],
            lambda folder: tree.build_clang(options, folder),
        )

    def files(self, tree: BuildTree) -> tuple[list[Compilation], list[Compilation]]:
        """Those to train on, and those to check with."""
        checked = self.setting.checked_files
        files = choose_compilations(tree.folder, checked + self.setting.training_files)
        return files[checked:], files[:checked]

    def in_parallel(
        self, action: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        with ThreadPoolExecutor(self.setting.jobs) as pool:
            return list(pool.map(action, items))

    def train(
        self,
        clang: Path,
        files: Sequence[Compilation],
        log: Path,
        env: Mapping[str, str] | None = None,
    ) -> None:
        runs = [Run(each.command(clang, os.devnull), log, env=env) for each in files]
        self.in_parallel(Run.complete, runs)

    def pgo_profile(self) -> Path:
        tree = self.tree("build-instrumented")
        options = [
            "-DLLVM_BUILD_INSTRUMENTED=IR",
            "-DLLVM_BUILD_RUNTIME=OFF",
            "-DLLVM_ENABLE_LTO=OFF",
            WITHOUT_HOTWEAVE,
        ]
        clang = self.build("instrumented", tree, options) / CLANG
        training, _ = self.files(tree)

        def count(folder: Path) -> None:
            env = {**os.environ, "LLVM_PROFILE_FILE": str(folder / "%4m.profraw")}
            self.train(clang, training, folder / "log", env)
            raw = sorted(folder.glob("*.profraw"))
            merge: Command = [llvm_tool("llvm-profdata"), "merge", *raw]
            run([*merge, "-o", folder / "clang.profdata"], folder / "log")

        inputs = [clang, [asdict(each) for each in training]]
        return self.workspace.step("pgo", inputs, count) / "clang.profdata"
