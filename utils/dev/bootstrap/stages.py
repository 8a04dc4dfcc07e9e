"""The stages from source to an installed clang. Each is done once for its inputs."""

import argparse
import json
import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from dev.harness.commands import Command, Failure, output_of, progress, run
from dev.harness.compilations import Compilation
from dev.harness.snapshot import COMMAND
from dev.harness.workspace import file_digest, write_json

from .build_tree import CLANG
from .clangs import Clangs, Setting

PROFILE, GUIDE = "clang.hwp", "clang.guide.hwp"


def _hotweave_options(**given: object) -> list[str]:
    """Sets every variable, since CMake's cache would keep an earlier stage's."""
    names = ["train", "mode", "guided", "guide", "profile"]
    return [f"-DHOTWEAVE_{name.upper()}={given.get(name, '')}" for name in names]


class Bootstrap:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        setting = Setting(
            str(options.source.resolve()),
            options.cmake_options,
            options.training_files,
            options.checked_files,
            options.jobs,
        )
        self.clangs = Clangs(setting, options.work, options.hotweave)
        self.workspace = self.clangs.workspace
        self.tree = self.clangs.tree("build")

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
        inputs = [self.clangs.inputs, self.clangs.hotweave, pgo, files, mode, guided]
        return self.workspace.step("optimised", inputs, optimise)

    def _objects(self, clang: Path, files: Sequence[Compilation]) -> list[str]:
        """The digests of what `clang` makes of the files."""

        def compile_all(folder: Path) -> None:
            def digest_of(number: int) -> str:
                output = folder / f"{number}.o"
                run(files[number].command(clang, output), folder / "log")
                return file_digest(output)

            digests = self.clangs.in_parallel(digest_of, range(len(files)))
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
        clangs = self.clangs
        pgo = [f"-DLLVM_PROFDATA_FILE={clangs.pgo_profile() if self.options.pgo else ''}"]
        baseline = clangs.build("baseline", self.tree, [*pgo, *_hotweave_options()])
        training, checked = clangs.files(self.tree)
        optimised = self._optimised(pgo, training)
        profile = optimised / PROFILE
        guide = optimised / GUIDE if self.options.guided else None

        verify: Command = [clangs.hotweave / COMMAND, "verify", "--profile", profile]
        totals = output_of([*verify, optimised / CLANG]).splitlines()[:3]
        print(*totals, sep="\n")
        self._check(baseline / CLANG, optimised / CLANG, checked)
        result = {
            "setting": clangs.setting,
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
