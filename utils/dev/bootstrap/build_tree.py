"""A Ninja build of llvm-project from the cache file."""

import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dev.harness.commands import Command, Cost, Failure, progress, run
from dev.harness.toolchain import CHECKOUT, llvm_tool
from dev.harness.workspace import write_json

CACHE_FILE = CHECKOUT / "utils/bootstrap/Hotweave.cmake"
CLANG = "bin/clang"
INSTALL_TARGETS = ["install-clang", "install-clang-resource-headers"]


def source_state(source: Path, work: Path) -> str:
    """Changes when any file does. Builds and hidden folders do not count."""
    if not (source / "llvm/CMakeLists.txt").is_file():
        raise Failure(f"{source} is no llvm-project tree: it lacks llvm/CMakeLists.txt")
    digest = hashlib.sha256()
    for folder, subfolders, files in os.walk(source):
        if Path(folder) == work or "CMakeCache.txt" in files:
            subfolders.clear()
            continue
        subfolders[:] = sorted(
            name for name in subfolders if name[0] != "." and name != "__pycache__"
        )
        for name in sorted(files):
            path = os.path.join(folder, name)
            status = os.lstat(path)
            digest.update(ascii((path, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


@dataclass(frozen=True)
class BuildTree:
    """It outlives every step, so an interrupted build goes on where it stopped."""

    source: Path
    folder: Path
    hotweave: Path
    jobs: int
    options: Sequence[str]

    @property
    def log(self) -> Path:
        return self.folder / "log"

    def configure(self, options: Sequence[str]) -> None:
        self.folder.mkdir(exist_ok=True)
        self._forget_other_options()
        command: Command = [
            "cmake",
            "-GNinja",
            "-S",
            self.source / "llvm",
            "-B",
            self.folder,
            "-C",
            CACHE_FILE,
            f"-DCMAKE_C_COMPILER={llvm_tool('clang')}",
            f"-DCMAKE_CXX_COMPILER={llvm_tool('clang++')}",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
            f"-DHotweave_DIR={self.hotweave / 'lib/cmake/Hotweave'}",
            *self.options,
            *options,
        ]
        run(command, self.log)

    def _forget_other_options(self) -> None:
        """CMake's cache would keep an option that is no longer given."""
        last = self.folder / "options.json"
        wanted = [str(self.source), *self.options]
        if last.exists() and json.loads(last.read_text()) != wanted:
            (self.folder / "CMakeCache.txt").unlink(missing_ok=True)
        write_json(last, wanted)

    def build(self, targets: Sequence[str]) -> Cost:
        progress(f"building {' '.join(targets)}; follow it in {self.log}")
        return run(["ninja", "-C", self.folder, f"-j{self.jobs}", *targets], self.log)

    def build_clang(self, options: Sequence[str], copy: Path) -> None:
        """Leaves a usable `bin/clang` under `copy`, and the build's `cost.json`."""
        self.configure(options)
        write_json(copy / "cost.json", self.build(["clang"]))
        (copy / "bin").mkdir()
        shutil.copy(self.folder / CLANG, copy / CLANG)
        shutil.copytree(self.folder / "lib/clang", copy / "lib/clang")

    def beside_clang(self, suffix: str) -> Path:
        """A file that `hotweave optimize` names after the link's output."""
        return Path(f"{(self.folder / CLANG).resolve()}{suffix}")

    def last_messages(self) -> list[str]:
        """What Hotweave said during the latest build."""
        latest = self.log.read_text(errors="replace").rpartition("$ ninja ")[2]
        return [line for line in latest.splitlines() if line.startswith("hotweave: ")]

    def install(self, options: Sequence[str]) -> None:
        self.configure(options)
        self.build(INSTALL_TARGETS)
