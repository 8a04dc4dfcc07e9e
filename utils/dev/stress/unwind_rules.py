"""Checks that a relinked binary unwinds as its baseline does.

Running a program tries only the few places that throw. This compares the
unwind rules at every call and block start, paired through the two block maps.
"""

import argparse
import bisect
import json
import re
from pathlib import Path

from dev.harness.commands import Failure, output_of
from dev.harness.toolchain import llvm_tool

# A function's name, a block ID, and 0 for the block's start or N for its Nth call.
Place = tuple[str, int, int]
DIFFERENCES_SHOWN = 10


def read_places(binary: Path, calls_only: bool) -> dict[Place, int]:
    """Maps places to addresses. Functions that share a name are left out."""
    style = ["--elf-output-style=JSON", "--bb-addr-map"]
    [dump] = json.loads(output_of([llvm_tool("llvm-readobj"), *style, binary]))
    places: dict[Place, int] = {}
    addresses: dict[str, set[int]] = {}
    for function in (each["Function"] for each in dump.get("BBAddrMap", [])):
        name = function["Name"]
        addresses.setdefault(name, set()).add(function["At"])
        for part in function["BB Ranges"]:
            for block in (each for each in part["BB Entries"] if each["Size"]):
                begin = part["Base Address"] + block["Offset"]
                calls = [end - 1 for end in block.get("Callsite End Offsets", [])]
                offsets = list(enumerate([0, *calls]))
                if calls_only:
                    offsets = offsets[1 : -1 if block["HasTailCall"] else None]
                for index, offset in offsets:
                    places[name, block["ID"], index] = begin + offset
    return {key: at for key, at in places.items() if len(addresses[key[0]]) == 1}


def read_rules(binary: Path, calls_only: bool) -> dict[Place, str]:
    text = output_of([llvm_tool("llvm-dwarfdump"), "--eh-frame", binary])
    # Each unwind entry is followed by a gap with no rules. The gaps go in first, so
    # that an entry which starts right at the end of another replaces the gap.
    rows = {int(end, 16): "none" for end in re.findall(r" pc=\w+\.\.\.(\w+)", text)}
    for address, rule in re.findall(r"^  0x(\w+): (CFA=.*)", text, re.M):
        # A rule of "same value" or of zero says no more than a missing rule does.
        terms = re.split(r"[:,] ", rule)
        stated = [term for term in terms if not re.search(r"=(same|0)$", term)]
        rows[int(address, 16)] = ", ".join(stated)
    rows[0] = "none"
    starts = sorted(rows)
    return {
        place: rows[starts[bisect.bisect(starts, address) - 1]]
        for place, address in read_places(binary, calls_only).items()
    }


def compare_unwinding(baseline: Path, relinked: Path, calls_only: bool = False) -> int:
    """Fails if any rule differs. Returns how many places were compared."""
    before, after = read_rules(baseline, calls_only), read_rules(relinked, calls_only)
    common = sorted(before.keys() & after.keys())
    if 2 * len(common) <= len(before):
        raise Failure(f"{relinked} has too few blocks in common with the baseline")
    differences = [
        f"\n  {place}:\n    was {before[place]}\n    is  {after[place]}"
        for place in common
        if before[place] != after[place]
    ]
    if differences:
        raise Failure(
            f"{relinked} unwinds differently at {len(differences)} places "
            "(function, block, call):" + "".join(differences[:DIFFERENCES_SHOWN])
        )
    return len(common)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("relinked", type=Path, nargs="+")
    parser.add_argument(
        "--calls-only",
        action="store_true",
        help="for tables that are not asynchronous, and so hold only at calls",
    )
    options = parser.parse_args()
    for binary in options.relinked:
        places = compare_unwinding(options.baseline, binary, options.calls_only)
        print(f"{binary}: unwinds alike at {places} places")
