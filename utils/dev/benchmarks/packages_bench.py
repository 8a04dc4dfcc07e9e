"""Does a package come out of `hotweave build --guided` as it does from plain clang?

Each package is built, tested and installed both ways. Each build is kept, so a run
that was stopped goes on where it was.
"""

import argparse
import json
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dev.harness.commands import Command, Failure, Run, progress
from dev.harness.snapshot import snapshot_hotweave
from dev.harness.toolchain import compiler_release, llvm_tool
from dev.harness.workspace import Workspace, write_json

from . import installed_tree
from .debian_source import CRATE_REGISTRY, fetch_crates, fetch_source, unpack
from .experiment import save_results
from .options import add_report_arguments
from .packages import PACKAGES, Package
from .tables import print_table

CARGO_CONFIG = """\
source.crates-io.replace-with = "debian"
source.debian.directory = "{registry}"
net.offline = true
"""


@dataclass(frozen=True)
class Built:
    """What one build of a package gave. The times are processor seconds."""

    build_seconds: float
    test_seconds: float
    table: list[str]
    # By aspect, the lines that two builds must agree on.
    findings: dict[str, list[str]]


@dataclass(frozen=True)
class Comparison:
    package: str
    source: str
    system: str
    plain_build_seconds: float
    plain_training_seconds: float
    hotweave_seconds: float
    table: list[str]
    compared: dict[str, int]
    differences: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="PACKAGE", help="(default: all twenty)")
    add_report_arguments(parser)


class Trial:
    def __init__(self, workspace: Workspace, package: Package) -> None:
        if re.search(r"\s", str(workspace.folder)):
            raise Failure("the packages cannot install under a path with a space")
        self.workspace = workspace
        self.package = package
        self.archive = fetch_source(workspace, package.name)
        inputs = [self.archive, package.prepare, package.crates]
        self.source = workspace.step(f"{package.name}-tree", inputs, self._prepare)

    def _prepare(self, folder: Path) -> None:
        tree, log = folder / "tree", folder / "log"
        unpack(self.archive, tree, log)
        Run(["sh", "-c", self.package.prepare], log, tree).complete()
        if self.package.crates:
            fetch_crates(self.package.crates, folder)
            (tree / ".cargo").mkdir()
            config = CARGO_CONFIG.format(registry=folder / CRATE_REGISTRY)
            (tree / ".cargo/config.toml").write_text(config)

    def _build_command(self, hotweave: Path | None) -> Command:
        package = self.package
        if not hotweave:
            return ["sh", "-c", package.build or "cargo build --release"]
        # A test that fails with plain clang too must not stop the training.
        loop = f"for _ in $(seq {package.repeats}); do {package.test}; done; true"
        options = ["--guided", "--train", loop]
        if package.system == "Cargo":
            return [hotweave / "bin/hotweave", "cargo", *options]
        if package.rebuild:
            options += ["--rebuild", package.rebuild]
        command: Command = [hotweave / "bin/hotweave", "build", *options]
        return [*command, "--", "sh", "-c", package.build]

    def _build_in(self, folder: Path, hotweave: Path | None) -> None:
        tree, log, root = folder / "tree", folder / "log", folder / "installed"
        shutil.copytree(self.source / "tree", tree, symlinks=True)
        compilers = [llvm_tool("clang"), llvm_tool("clang++")]
        if hotweave:
            compilers = [hotweave / "bin/hotweave-cc", hotweave / "bin/hotweave-c++"]
        env = {**os.environ, "CC": str(compilers[0]), "CXX": str(compilers[1])}
        # Cargo's build scripts keep the system's compiler, as they do for a user.
        used: Mapping[str, str] = os.environ if self.package.crates else env

        def shell(line: str, output: Path | None = None) -> Run:
            return Run(["sh", "-c", line], log, tree, None, output, used)

        built, tested = folder / "build.out", folder / "test.out"
        build = Run(self._build_command(hotweave), log, tree, None, built, used).complete()
        status = 'echo "OUTPUT: exit status $?"'
        test = shell(f"({self.package.test}) 2>&1; {status}", tested).complete()
        # Some Makefiles set DESTDIR themselves, and would then install into the
        # system. MAKEFLAGS overrides that, as make's command line would.
        # zlib would also rewrite the system's cache of libraries.
        variables = f"DESTDIR={root} LDCONFIG=true"
        staging = {"DESTDIR": str(root), "MAKEFLAGS": variables}
        install = ["sh", "-c", self.package.install]
        Run(install, log, tree, env={**used, **staging}).complete()
        if not root.is_dir():
            raise Failure(f"nothing was installed in {root}; see {log}")

        printed = built.read_text(errors="replace")
        table = re.findall(r"^\S+ +[\d.]+% +\S+ +\S+  [a-z].*", printed, re.M)
        findings = {
            "tests": installed_tree.test_results(tested.read_text(errors="replace")),
            "files": installed_tree.installed_files(root),
            "exports": installed_tree.exported_symbols(root),
            "archives": installed_tree.static_libraries(root),
        }
        result = Built(build.processor_seconds, test.processor_seconds, table, findings)
        write_json(folder / "result.json", result)

    def build(self, hotweave: Path | None) -> Built:
        """With plain clang if `hotweave` is None."""
        name = f"{self.package.name}-{'hotweave' if hotweave else 'plain'}"
        inputs = [self.source, compiler_release(), repr(self.package), hotweave]
        folder = self.workspace.step(
            name, inputs, lambda folder: self._build_in(folder, hotweave)
        )
        return Built(**json.loads((folder / "result.json").read_text()))

    def compare(self, hotweave: Path) -> Comparison:
        plain, ours = self.build(None), self.build(hotweave)
        differences = [
            f"{aspect}: only {side} has {line}"
            for aspect in plain.findings
            for side, one, other in [("clang", plain, ours), ("Hotweave", ours, plain)]
            for line in sorted(set(one.findings[aspect]) - set(other.findings[aspect]))
        ]
        return Comparison(
            self.package.name,
            self.archive.name,
            self.package.system,
            round(plain.build_seconds, 2),
            round(2 * self.package.repeats * plain.test_seconds, 2),
            round(ours.build_seconds, 2),
            ours.table,
            {aspect: len(lines) for aspect, lines in plain.findings.items()},
            differences,
        )


def _row(each: Comparison) -> list[str]:
    building = each.hotweave_seconds - each.plain_training_seconds
    return [
        each.package,
        each.system,
        str(sum("optimised, with a guide" in line for line in each.table)),
        *(str(count) for count in each.compared.values()),
        str(len(each.differences)),
        f"{each.plain_build_seconds:.1f} s",
        f"{each.hotweave_seconds / each.plain_build_seconds:.1f}",
        f"{building / each.plain_build_seconds:.1f}",
    ]


def run(options: argparse.Namespace) -> None:
    if unknown := set(options.names) - {each.name for each in PACKAGES}:
        raise Failure(f"no such package: {', '.join(sorted(unknown))}")
    workspace = Workspace(options.work)
    hotweave = snapshot_hotweave(workspace, options.hotweave)
    chosen = [each for each in PACKAGES if each.name in options.names] or PACKAGES
    results = [Trial(workspace, each).compare(hotweave) for each in chosen]

    headings = ["Package", "Build", "Optimised", "Tests", "Files", "Exports"]
    headings += ["In archives", "Differences", "Plain build", "Time", "Less the tests"]
    print_table(headings, [_row(each) for each in results])
    save_results(options, "packages", {"packages": results})
    for each in results:
        for difference in each.differences:
            progress(f"{each.package}: {difference}")
    if any(each.differences for each in results):
        raise Failure("the two builds differ")
