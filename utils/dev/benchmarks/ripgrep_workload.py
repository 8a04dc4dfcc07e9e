"""ripgrep, compiled to bitcode by Cargo and linked by clang."""

import functools
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from dev.harness.commands import Failure, Run, output_of
from dev.harness.toolchain import llvm_tool
from dev.harness.workspace import Workspace, file_digest

from .debian_source import CRATE_REGISTRY, fetch_crates, fetch_source, unpack
from .workload import Job, Launch, LinkCommand, SourceEdit, Workload

PACKAGE = "rust-ripgrep"
CRATES = """bstr clap-2 grep ignore lazy-static log num-cpus regex serde
serde-derive serde-json termcolor walkdir""".split()

# Debian lacks jemallocator, which only a build for musl would compile.
CARGO_CONFIG = """\
source.crates-io.replace-with = "debian"
source.debian.directory = "{registry}"
patch.crates-io.jemallocator.path = "jemallocator"
net.offline = true
"""
# It keeps the link's arguments, and leaves an empty output for Cargo to find.
NOTING_LINKER = """\
#!/bin/sh
while [ $# -gt 0 ]; do
  case $1 in
    -o) touch "$2" && shift ;;
    *) printf '%s\\n' "$1" ;;
  esac
  shift
done >"$0.arguments"
"""

# Training searches the source of Redis, and timing that of ripgrep's crates.
TRAINING_SEARCHES = [
    "-n malloc",
    "-i 'error|warning|failed'",
    "-w -C2 '[a-z]+Command'",
    r"-o '\w+_\w+\('",
    "-c -v '^$'",
    "-l -t c TODO",
]
TIMING_SEARCHES = [
    "-n unsafe",
    "-i 'panic|unreachable'",
    "-w -A1 '[A-Z][a-z]+Error'",
    r"-o 'fn \w+'",
]


def search_script(rg: str, searches: Sequence[str], folder: str, times: int) -> str:
    command = f"{rg} -j1 --no-ignore-parent"
    once = " && ".join(f"{command} {search} {folder} | cksum" for search in searches)
    return f"for _ in $(seq {times}); do {once}; done"


def crate_registry(workspace: Workspace) -> Path:
    def download(folder: Path) -> None:
        registry = fetch_crates(CRATES, folder)
        # Debian took out this unused feature, but ripgrep's manifest names it.
        manifest = next(registry.glob("grep-0*/Cargo.toml"))
        features = "[features]\n"
        manifest.write_text(
            manifest.read_text().replace(features, features + "simd-accel = []\n")
        )

    return workspace.step("crates", CRATES, download) / CRATE_REGISTRY


def use_registry(tree: Path, registry: Path) -> None:
    """Also writes to the folder above `tree`."""
    above = tree.parent
    for name in [".cargo", "jemallocator/src"]:
        (above / name).mkdir(parents=True)
    (above / ".cargo/config.toml").write_text(CARGO_CONFIG.format(registry=registry))
    (above / "jemallocator/src/lib.rs").touch()
    (above / "jemallocator/Cargo.toml").write_text(
        '[package]\nname = "jemallocator"\nversion = "0.3.2"\n'
    )
    # It pins other versions than Debian's.
    (tree / "Cargo.lock").unlink()


def _for_rustc(clang_flag: str) -> str:
    if clang_flag.startswith("-fprofile-"):
        return "-C" + clang_flag.removeprefix("-f")
    return f"-Clink-arg={clang_flag}"


class Ripgrep(Workload):
    name = "ripgrep"

    def compile(self) -> LinkCommand:
        return self.compile_with([])

    def compile_with(self, flags: Sequence[str]) -> LinkCommand:
        archive = fetch_source(self.workspace, PACKAGE)
        registry = crate_registry(self.workspace)
        rust_flags = ["-Clinker-plugin-lto", "-Csave-temps", *map(_for_rustc, flags)]

        def compile_crates(folder: Path) -> None:
            tree, linker, log = folder / "tree", folder / "linker", folder / "log"
            unpack(archive, tree, log)
            use_registry(tree, registry)
            linker.write_text(NOTING_LINKER)
            linker.chmod(0o755)
            words = [*rust_flags, f"-Clinker={linker}"]
            env = os.environ | {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join(words)}
            # With a target named, build scripts and macros get none of those flags.
            cargo = ["cargo", "build", "--release", "--target=host-tuple"]
            Run([*cargo, "--config=profile.release.debug=0"], log, tree, env=env).complete()

        inputs = [archive.name, output_of(["rustc", "--version"]), rust_flags]
        folder = self.workspace.step("ripgrep-objects", inputs, compile_crates)
        noted = (folder / "linker.arguments").read_text().splitlines()
        # Rust's own lld cannot load a plugin.
        words = [word for word in noted if not word.startswith("-B")]
        return LinkCommand(folder, [str(llvm_tool("clang")), "-fuse-ld=lld", *words])

    def compile_edited(self, edit: SourceEdit, edit_key: object) -> LinkCommand:
        raise Failure("only programs in C can be edited")

    @functools.cached_property
    def _training_files(self) -> Path:
        archive = fetch_source(self.workspace, "redis")

        def extract(folder: Path) -> None:
            unpack(archive, folder / "files", folder / "log")

        return self.workspace.step("ripgrep-input", archive.name, extract) / "files"

    def job_key(self, job: Job) -> str:
        searches = TRAINING_SEARCHES if job.training else TIMING_SEARCHES
        files = self._training_files if job.training else crate_registry(self.workspace)
        return search_script('"$0"', searches, shlex.quote(str(files)), 2 * job.units)

    def prepare(self, job: Job, scratch: Path) -> Launch:
        return Launch([], ["sh", "-c", self.job_key(job)])

    def result(self, output: Path) -> str:
        return file_digest(output)
