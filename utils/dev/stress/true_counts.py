"""Compares a profile's counts with what Valgrind or QEMU saw a binary execute."""

import argparse
import itertools
import re
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from dev.harness.commands import Command, Failure, output_of, run_script
from dev.harness.toolchain import llvm_tool

CALLGRIND = [
    "valgrind",
    "--tool=callgrind",
    "--quiet",
    "--vgdb=no",
    "--collect-jumps=yes",
    "--dump-instr=yes",
    "--dump-line=no",
    "--compress-pos=no",
    "--compress-strings=no",
    "--skip-plt=no",
]
# Stands for any address in another file.
OUTSIDE = 0

# A record of fdata: the source's function and offset, then the target's.
Edge = tuple[str, str, str, str]


@dataclass
class Observed:
    """By address: how often each instruction ran, and each jump or call was taken."""

    executed: Counter[int] = field(default_factory=Counter)
    taken: Counter[tuple[int, int]] = field(default_factory=Counter)


@dataclass(frozen=True)
class Code:
    """By address: what follows each instruction, and which have a special kind."""

    following: dict[int, int]
    # A PLT stub counts as a return, since what runs after it in this file is one.
    returns: set[int]
    always_jump: set[int]


def disassemble(binary: Path) -> Code:
    text = output_of([llvm_tool("llvm-objdump"), "-d", "--no-show-raw-insn", binary])
    names = {}
    for section in text.split("Disassembly of section "):
        for address, name in re.findall(r"^ *([0-9a-f]+): +\t(\S+)", section, re.M):
            names[int(address, 16)] = "ret" if section.startswith(".plt") else name
    return Code(
        dict(itertools.pairwise(names)),
        {at for at, name in names.items() if name.startswith("ret")},
        {at for at, name in names.items() if re.fullmatch("jmpq?|br?|notrack", name)},
    )


def read_callgrind(path: Path, binary: Path) -> Observed:
    """Reads the output of CALLGRIND."""
    seen = Observed()
    is_ours, callee_is_ours = False, None
    lines = iter(path.read_text(errors="replace").splitlines())
    for line in lines:
        key, _, value = line.partition("=")
        if key == "ob":
            is_ours = Path(value) == binary.resolve()
        elif key == "cob":
            callee_is_ours = Path(value) == binary.resolve()
        elif key in ("jump", "jcnd", "calls"):
            count, target = value.split()[:2]
            source = int(next(lines).split()[0], 16)
            stays = is_ours if callee_is_ours is None else callee_is_ours
            ends = source if is_ours else OUTSIDE, int(target, 16) if stays else OUTSIDE
            seen.taken[ends] += int(count.split("/")[0])
            callee_is_ours = None
        elif is_ours and line.startswith("0x"):
            address, count = line.split()
            seen.executed[int(address, 16)] += int(count)
    return seen


def read_qemu(path: Path, code: Code) -> Observed:
    """Reads `-singlestep -d exec,nochain` of a binary at its link-time addresses."""
    with path.open() as log:
        steps = [int(line.split("/")[1], 16) for line in log if line.startswith("Trace")]
    seen = Observed(Counter(steps))
    for source, target in itertools.pairwise(steps):
        jumps = source in code.always_jump or target != code.following.get(source)
        if jumps and source not in code.returns:
            seen.taken[source if source in code.following else OUTSIDE, target] += 1
    return seen


def pre_aggregated(seen: Observed, code: Code) -> Iterable[str]:
    """What no jump or call brought to an instruction came from the one before it."""
    arrivals: Counter[int] = Counter()
    for (source, target), count in seen.taken.items():
        arrivals[target] += count
        if source != target:
            yield f"B {source:x} {target:x} {count} 0\n"
    for before, address in code.following.items():
        if seen.executed[before] and seen.executed[address] > arrivals[address]:
            record = f"{before:x} {address:x} {seen.executed[address] - arrivals[address]}"
            # Valgrind does not list a jump to the very next instruction.
            yield f"B {record} 0\n" if before in code.always_jump else f"F {record}\n"


def edges_of(hotweave: Path, binary: Path, profile: Path) -> Counter[Edge]:
    """The counts of any kind of profile, bound to the compiler's blocks and written
    back in one spelling. Only those within and between the binary's own functions
    with a block map are kept."""
    with tempfile.TemporaryDirectory() as folder:
        bound, raw = Path(folder, "bound.hwp"), Path(folder, "raw.fdata")
        merge: Command = [hotweave, "merge", "--binary", binary]
        if profile.suffix != ".hwp":
            output_of([*merge, profile, "-o", bound])
            profile = bound
        output_of([*merge, profile, "-o", raw])
        records = [line.split() for line in raw.read_text().splitlines()]
    listing = output_of([llvm_tool("llvm-readobj"), "--bb-addr-map", binary])
    mapped = set(re.findall(r"^    Name: (\S+)", listing, re.MULTILINE))
    edges: Counter[Edge] = Counter()
    for _, source, start, _, target, end, _, count in records:
        if {source.split("/")[0], target.split("/")[0]} <= mapped:
            edges[source, start, target, end] += int(count)
    return edges


def observed_edges(hotweave: Path, binary: Path, log: Path) -> Counter[Edge]:
    code = disassemble(binary)
    with log.open("rb") as file:
        is_callgrind = file.readline().startswith(b"# callgrind")
    seen = read_callgrind(log, binary) if is_callgrind else read_qemu(log, code)
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as text:
        text.writelines(pre_aggregated(seen, code))
        text.flush()
        return edges_of(hotweave, binary, Path(text.name))


def differences(ours: Counter[Edge], theirs: Counter[Edge]) -> list[Edge]:
    return sorted(edge for edge in {*ours, *theirs} if ours[edge] != theirs[edge])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("log", type=Path, help="callgrind's output, or QEMU's log")
    parser.add_argument("--but", default="$^", help="passes over edges whose 'FROM TO' match")
    options = parser.parse_args()
    hotweave = Path("hotweave")
    ours = edges_of(hotweave, options.binary, options.profile)
    theirs = observed_edges(hotweave, options.binary, options.log)
    wrong = [
        f"\n  {' '.join(edge)}: {ours[edge]}, and not {theirs[edge]}"
        for edge in differences(ours, theirs)
        if not re.match(options.but, f"{edge[0]} {edge[2]}")
    ]
    if wrong:
        raise Failure("counts differ:" + "".join(wrong))
    print(f"{len(theirs)} edges are equal")


if __name__ == "__main__":
    run_script(main)
