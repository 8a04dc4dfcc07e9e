"""Describes what a package has installed, so that two builds can be compared."""

import os
import re
import stat
import subprocess
from pathlib import Path

from dev.harness.commands import output_of
from dev.harness.toolchain import llvm_tool

# Each linker adds these for itself.
LINKER_MARKS = {"_end", "_edata", "__bss_start"}
# The outcome of one test, as Automake, CTest, Meson and our own loops print it.
TEST_RESULTS = [
    r"^((?:X?PASS|X?FAIL|SKIP|ERROR|OUTPUT): .*)",
    r"Test +#\d+: (\S+) \.+ *\**(\w+)",
    r"^ *\d+/\d+ (.+?) +(OK|FAIL|SKIP|EXPECTEDFAIL|ERROR|TIMEOUT)\b",
]


def test_results(output: str) -> list[str]:
    matches = (re.finditer(pattern, output, re.M) for pattern in TEST_RESULTS)
    return sorted(" ".join(each.groups()) for found in matches for each in found)


def _regular_files(root: Path, magic: bytes) -> list[Path]:
    files = [path for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
    return sorted(path for path in files if path.read_bytes().startswith(magic))


def installed_files(root: Path) -> list[str]:
    """Each path with its kind and mode, its owner, and a link's target."""
    lines = []
    for path in sorted(root.rglob("*")):
        status = path.lstat()
        line = f"{path.relative_to(root)} {stat.filemode(status.st_mode)}"
        line += f" {status.st_uid}:{status.st_gid}"
        if path.is_symlink():
            line += " -> " + os.readlink(path).removeprefix(str(root))
        lines.append(line)
    return lines


def exported_symbols(root: Path) -> list[str]:
    """Those of each shared library, with their kinds and versions."""
    lines = []
    for path in _regular_files(root, b"\x7fELF"):
        if ".so" not in path.suffixes:
            continue
        for line in output_of([llvm_tool("llvm-nm"), "-D", "-U", path]).splitlines():
            _, kind, name = line.split()
            # GNU ld adds an absolute symbol for each version's name.
            if kind != "A" and name.partition("@")[0] not in LINKER_MARKS:
                lines.append(f"{path.name} {kind} {name}")
    return sorted(lines)


def static_libraries(root: Path) -> list[str]:
    """The global symbols that GCC and GNU ld, with no plugin, get from each."""
    lines = []
    joined = root.with_name("joined.o")
    for path in _regular_files(root, b"!<arch>"):
        link = ["gcc", "-fno-use-linker-plugin", "-r", "-Wl,--whole-archive"]
        if subprocess.run([*link, str(path), "-o", str(joined)], check=False).returncode:
            lines.append(f"{path.name} does not link")
            continue
        listing = [llvm_tool("llvm-nm"), "--no-llvm-bc", "-g", "-U", "-j", joined]
        names = output_of([str(word) for word in listing]).split()
        lines += [f"{path.name} {name}" for name in names]
    return sorted(lines)
