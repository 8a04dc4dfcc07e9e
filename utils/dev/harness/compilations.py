"""Real C++ for training and checking: the tree's own files, with their flags."""

import json
import random
import shlex
from dataclasses import dataclass
from pathlib import Path

from .commands import Command, Failure

# These flags either suit only the compiler that built the tree, or make clang skip code
# generation.
DROPPED_PREFIXES = ("-flto", "-fprofile-", "-W", "-pedantic", "-fcolor-diagnostics")
# Smaller files are mostly headers, and larger ones take minutes.
SOURCE_BYTES = range(10_000, 120_000)


@dataclass(frozen=True)
class Compilation:
    folder: str
    source: str
    flags: list[str]

    def arguments(self, output: str | Path) -> list[str]:
        # A file that prints the time would differ between two correct compilers.
        fixed_time = [f'-D__{name}__=""' for name in ["DATE", "TIME", "TIMESTAMP"]]
        place = f"-working-directory={self.folder}"
        common = ["--driver-mode=g++", place, "-w", *fixed_time]
        return [*common, *self.flags, "-c", self.source, "-o", str(output)]

    def command(self, clang: Path, output: str | Path) -> Command:
        return [clang, *self.arguments(output)]


def _flags_of(command: str, source: str) -> list[str]:
    flags = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word == "-o":
            next(words)
        elif word not in ["-c", source] and not word.startswith(DROPPED_PREFIXES):
            flags.append(word)
    return flags


def choose_compilations(build: Path, count: int) -> list[Compilation]:
    """Picks the same distinct files on every run. It considers only files that have
    been compiled, since others may lack their generated headers."""
    database = build / "compile_commands.json"
    usable = {}
    for entry in json.loads(database.read_text()):
        source, words = entry["file"], shlex.split(entry["command"])
        built = Path(entry["directory"], words[words.index("-o") + 1]).exists()
        if built and source.endswith(".cpp"):
            if Path(source).stat().st_size in SOURCE_BYTES:
                flags = _flags_of(entry["command"], source)
                usable[source] = Compilation(entry["directory"], source, flags)
    if len(usable) < count:
        raise Failure(f"{database} has {len(usable)} usable C++ files, not {count}")
    sources = sorted(usable)
    random.Random(0).shuffle(sources)
    return [usable[source] for source in sources[:count]]
