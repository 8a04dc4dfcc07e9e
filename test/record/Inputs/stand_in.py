"""Checks the reader against perf2bolt on a real recording whose binary is lost.

The stand-in has the recording's blocks, filled with one-byte NOPs, and a branch
wherever the hardware saw one. Edges are compared by block, since a block's last
instruction may start elsewhere than in the original.
"""

import csv
import subprocess
import sys
from collections import Counter

RECORDING = sys.argv[1]
LOAD_BIAS = 0x5629EC741000
TEXT = 0x1740


def output(*words):
    return subprocess.run(words, check=True, text=True, stdout=subprocess.PIPE).stdout


blocks = list(csv.DictReader(open(RECORDING + ".blocks.tsv"), delimiter="\t"))
functions = {block["function"]: int(block["address"], 16) for block in blocks}
for block in blocks:
    block["start"] = functions[block["function"]] + int(block["offset"], 16)
    block["end"] = block["start"] + int(block["size"])


def block_at(address):
    return next((block for block in blocks if block["start"] <= address < block["end"]), None)


def assembly():
    stacks = output("perf", "script", "-f", "-F", "brstack", "-i", RECORDING + ".perf.data")
    taken = {}
    for entry in set(stacks.split()):
        source, target = (int(part, 16) - LOAD_BIAS for part in entry.split("/")[:2])
        if block_at(source):
            taken[source] = target
    yield ".text"
    for block in blocks:
        name, end = block["function"], block["end"]
        yield f".org {block['start'] - TEXT}, 0x90"
        if block["block"] == "0":
            size = max(each["end"] for each in blocks if each["function"] == name) - block["start"]
            yield f".globl {name}; .type {name}, @function; .size {name}, {size}; {name}:"
        is_closed = False
        for source in sorted(each for each in taken if block_at(each) is block):
            target = taken[source]
            yield f".org {source - TEXT}, 0x90"
            if target in functions.values():
                yield f".byte 0xe8; .long {target - source - 5}"
                continue
            is_closed = True
            if block_at(target)["function"] != name:
                yield "ret"
            else:
                opcode = {5: "0xe9", 6: "0x0f, 0x84"}[end - source]
                yield f".byte {opcode}; .long {target - end}"
        if not is_closed:
            yield f".org {end - 2 - TEXT}, 0x90"
            yield ".byte 0x74, 0" if block["falls_through"] == "1" else "nop; ret"
    yield f".org {blocks[-1]['end'] - TEXT}, 0x90"


def edges(text):
    counts = Counter()
    for line in text.splitlines():
        _, source, offset, _, target, landing, missed, count = line.split()
        block = block_at(functions[source] + int(offset, 16))
        counts[f"{source}:{block['block']} {target}+{landing} missed {missed}"] += int(count)
    return counts


with open("stand_in.s", "w") as source:
    source.write("\n".join(assembly()) + "\n")
output(
    *"clang -nostdlib -shared -fuse-ld=lld stand_in.s -o stand_in".split(),
    f"-Wl,--build-id=0x572ac72487ae1966,--section-start=.text={TEXT:#x},--image-base=0",
)
output("hotweave", "merge", "--binary", "stand_in", RECORDING + ".perf.data", "-o", "ours.fdata")
ours, theirs = edges(open("ours.fdata").read()), edges(open(RECORDING + ".expected.fdata").read())
for edge in sorted(ours.keys() | theirs.keys()):
    if ours[edge] != theirs[edge]:
        print(f"{edge}: {ours[edge]}, not {theirs[edge]}")
print(f"{sum(ours[edge] == theirs[edge] for edge in theirs)} of {len(theirs)} edges are equal")
