"""The stages from source to an installed clang. Each is done once for its inputs."""

import argparse
import json
import os
import shlex
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from dev.harness.commands import Command, Failure, Run, output_of, run
from dev.harness.compilations import Compilation, choose_compilations
from dev.harness.snapshot import COMMAND, snapshot_hotweave
from dev.harness.toolchain import compiler_release, llvm_tool
from dev.harness.workspace import Workspace, file_digest, write_json

from .build_tree import BuildTree, source_state

Item = TypeVar("Item")
Result = TypeVar("Result")

CLANG = "bin/clang"


def _hotweave_options(
    probes: bool = False, guide: Path | None = None, profile: Path | None = None
) -> list[str]:
    """Sets all three, since CMake's cache would keep an earlier stage's."""
    return [
        f"-DHOTWEAVE_PROBES={'ON' if probes else ''}",
        f"-DHOTWEAVE_GUIDE={guide or ''}",
        f"-DHOTWEAVE_PROFILE={profile or ''}",
    ]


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

    def _record(self, clang: Path, batch: Sequence[Compilation]) -> Path:
        commands = [map(str, each.command(clang, os.devnull)) for each in batch]
        script = "".join(f"{shlex.join(command)}\0" for command in commands)

        def record(folder: Path) -> None:
            (folder / "commands").write_text(script)
            recorder: Command = [self.hotweave / COMMAND, "record", "--binary", clang]
            output: Command = ["-o", folder / "profile.fdata"]
            each = ["xargs", "-0", "-n1", f"-P{self.options.jobs}"]
            training: Command = ["--", *each, "-a", folder / "commands", "sh", "-c"]
            mode = f"--mode={self.options.mode}"
            run([*recorder, mode, *output, *training], folder / "log")

        name = f"{self.options.mode}-recording"
        return self.workspace.step(name, script, record) / "profile.fdata"

    def _profile(self, clang: Path, training: Sequence[Compilation]) -> Path:
        # Each exact recording instruments clang, in minutes and over 10 GB.
        is_exact = self.options.mode == "exact"
        batches = [training] if is_exact else [[each] for each in training]
        parts = self._in_parallel(lambda batch: self._record(clang, batch), batches)

        def merge(folder: Path) -> None:
            merger: Command = [self.hotweave / COMMAND, "merge", "--strict"]
            fdata, log = folder / "clang.fdata", folder / "log"
            run([*merger, *parts, "-o", fdata], log)
            run([*merger, "--binary", clang, fdata, "-o", folder / "clang.hwp"], log)

        return self.workspace.step("profile", [self.hotweave, parts], merge)

    def _guide(self, training: Sequence[Compilation]) -> Path:
        options = ["-DLLVM_PROFDATA_FILE=", *_hotweave_options(probes=True)]
        probed = self._clang("probed", self.tree, options)
        return self._profile(probed / CLANG, training) / "clang.hwp"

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
        guide = self._guide(training) if self.options.guided else None
        options = [*pgo, *_hotweave_options(guide=guide)]
        recorded = self._clang("guided", self.tree, options) if guide else baseline
        profile = self._profile(recorded / CLANG, training)
        hwp = profile / "clang.hwp"
        options = [*pgo, *_hotweave_options(guide=guide, profile=hwp)]
        relinked = self._clang("relinked", self.tree, options)

        verify: Command = [self.hotweave / COMMAND, "verify", "--profile", hwp]
        totals = output_of([*verify, relinked / CLANG]).splitlines()[:3]
        print(*totals, sep="\n")
        self._check(baseline / CLANG, relinked / CLANG, checked)
        result = {
            "baseline": str(baseline),
            "relinked": str(relinked),
            "fdata": str(profile / "clang.fdata"),
            "checked": checked,
            "mode": self.options.mode,
            "guided": str(recorded) if guide else None,
        }
        name = f"result-{self.options.mode}{'-guided' if guide else ''}.json"
        write_json(self.workspace.folder / name, result)
        if guide:
            print(f"Guide: {guide}")
        print(f"Profile: {hwp}\nOptimised: {relinked / CLANG}")
        if prefix := self.options.prefix:
            self.tree.install([*options, f"-DCMAKE_INSTALL_PREFIX={prefix.resolve()}"])
            print(f"Installed: {prefix / CLANG}")
