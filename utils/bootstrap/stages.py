"""The stages from source to an installed clang. Each is done once for its inputs."""

import argparse
import json
import os
import shlex
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from dev.harness.commands import Command, Failure, Run, output_of, progress, run
from dev.harness.compilations import Compilation, choose_compilations
from dev.harness.snapshot import COMMAND, snapshot_hotweave
from dev.harness.toolchain import compiler_release, llvm_tool
from dev.harness.workspace import Workspace, file_digest, write_json

from .build_tree import CLANG, BuildTree, source_state

Item = TypeVar("Item")
Result = TypeVar("Result")

PROFILE, GUIDE = "clang.hwp", "clang.guide.hwp"


def _hotweave_options(**given: object) -> list[str]:
    """Sets every variable, since CMake's cache would keep an earlier stage's."""
    names = ["train", "mode", "guided", "guide", "profile"]
    return [f"-DHOTWEAVE_{name.upper()}={given.get(name, '')}" for name in names]


class Bootstrap:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        source, work = options.source.resolve(), options.work.resolve()
        state = source_state(source, work)
        self.workspace = Workspace(work)
        self.inputs = [state, compiler_release(), options.cmake_options]
        self.hotweave = snapshot_hotweave(self.workspace, options.hotweave)
        self.instrumented_tree, self.tree = (
            BuildTree(source, folder, self.hotweave, options.jobs, options.cmake_options)
            for folder in [work / "build-instrumented", work / "build"]
        )

    def _in_parallel(
        self, action: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        with ThreadPoolExecutor(self.options.jobs) as pool:
            return list(pool.map(action, items))

    def _files(self, tree: BuildTree) -> tuple[list[Compilation], list[Compilation]]:
        """Those to train on, and those to check with."""
        checked = self.options.checked_files
        files = choose_compilations(tree.folder, checked + self.options.training_files)
        return files[checked:], files[:checked]

    def _clang(self, name: str, tree: BuildTree, options: Sequence[str]) -> Path:
        return self.workspace.step(
            name,
            [self.inputs, options],
            lambda folder: tree.build_clang(options, folder),
        )

    def pgo_profile(self) -> Path:
        tree = self.instrumented_tree
        options = [
            "-DLLVM_BUILD_INSTRUMENTED=IR",
            "-DLLVM_BUILD_RUNTIME=OFF",
            "-DLLVM_ENABLE_LTO=OFF",
            "-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=",
        ]
        clang = self._clang("instrumented", tree, options) / CLANG
        training, _ = self._files(tree)

        def train(folder: Path) -> None:
            env = {**os.environ, "LLVM_PROFILE_FILE": str(folder / "%4m.profraw")}
            commands = [each.command(clang, os.devnull) for each in training]
            runs = [Run(command, folder / "log", env=env) for command in commands]
            self._in_parallel(Run.complete, runs)
            raw = sorted(folder.glob("*.profraw"))
            merge: Command = [llvm_tool("llvm-profdata"), "merge", *raw]
            run([*merge, "-o", folder / "clang.profdata"], folder / "log")

        inputs = [clang, [asdict(each) for each in training]]
        return self.workspace.step("pgo", inputs, train) / "clang.profdata"

    def _training_command(self, files: Sequence[Compilation]) -> str:
        """Gives a CMake list. Hotweave names the clang to run in a variable."""
        commands = "".join(
            f'"$HOTWEAVE_BINARY" {shlex.join(each.arguments(os.devnull))}\0'
            for each in files
        )
        folder = self.workspace.step(
            "training", commands, lambda made: (made / "commands").write_text(commands)
        )
        return f"xargs;-0;-n1;-P{self.options.jobs};-a;{folder / 'commands'};sh;-c"

    def _optimised(self, pgo: Sequence[str], training: Sequence[Compilation]) -> Path:
        """Leaves the links, the training and the verifying to `hotweave optimize`."""
        mode, guided = self.options.mode, self.options.guided
        train = self._training_command(training)

        def optimise(folder: Path) -> None:
            options = _hotweave_options(train=train, mode=mode, guided=guided)
            self.tree.build_clang([*pgo, *options], folder)
            for message in self.tree.last_messages():
                progress(message)
            shutil.copy(self.tree.beside_clang(".hwp"), folder / PROFILE)
            if guided:
                shutil.copy(self.tree.beside_clang(".guide.hwp"), folder / GUIDE)

        files = [asdict(each) for each in training]
        inputs = [self.inputs, self.hotweave, pgo, files, mode, guided]
        return self.workspace.step("optimised", inputs, optimise)

    def _objects(self, clang: Path, files: Sequence[Compilation]) -> list[str]:
        """The digests of what `clang` makes of the files."""

        def compile_all(folder: Path) -> None:
            def digest_of(number: int) -> str:
                output = folder / f"{number}.o"
                run(files[number].command(clang, output), folder / "log")
                return file_digest(output)

            digests = self._in_parallel(digest_of, range(len(files)))
            write_json(folder / "digests.json", digests)

        inputs = [clang, [asdict(each) for each in files]]
        folder = self.workspace.step("objects", inputs, compile_all)
        return list(json.loads((folder / "digests.json").read_text()))

    def _check(self, baseline: Path, relinked: Path, files: list[Compilation]) -> None:
        before, after = self._objects(baseline, files), self._objects(relinked, files)
        for each, expected, got in zip(files, before, after, strict=True):
            if got != expected:
                raise Failure(f"{relinked} compiles {each.source} unlike {baseline}")
        print(f"{len(files)} files outside the training compile to identical objects.")

    def complete(self) -> None:
        pgo = [f"-DLLVM_PROFDATA_FILE={self.pgo_profile() if self.options.pgo else ''}"]
        baseline = self._clang("baseline", self.tree, [*pgo, *_hotweave_options()])
        training, checked = self._files(self.tree)
        optimised = self._optimised(pgo, training)
        profile = optimised / PROFILE
        guide = optimised / GUIDE if self.options.guided else None

        verify: Command = [self.hotweave / COMMAND, "verify", "--profile", profile]
        totals = output_of([*verify, optimised / CLANG]).splitlines()[:3]
        print(*totals, sep="\n")
        self._check(baseline / CLANG, optimised / CLANG, checked)
        result = {
            "baseline": str(baseline),
            "relinked": str(optimised),
            "checked": checked,
            "mode": self.options.mode,
            "guided": self.options.guided,
        }
        name = f"result-{self.options.mode}{'-guided' if guide else ''}.json"
        write_json(self.workspace.folder / name, result)
        if guide:
            print(f"Guide: {guide}")
        print(f"Profile: {profile}\nOptimised: {optimised / CLANG}")
        if prefix := self.options.prefix:
            # Training again would install another clang than the one that was checked.
            kept = _hotweave_options(guide=guide or "", profile=profile)
            self.tree.install([*pgo, *kept, f"-DCMAKE_INSTALL_PREFIX={prefix.resolve()}"])
            print(f"Installed: {prefix / CLANG}")
