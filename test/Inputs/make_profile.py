"""Prints an fdata profile of a binary with a block map, without running it.

A PLACE is a block ID, or a name: the first block that calls that function or
holds that label. Counts add up. The rules are:

  f=N              N walks through f by the shortest way
  f:PLACE,...=N    N walks from f's entry through these places, and out
  f:PLACE-PLACE=N  one edge, and nothing else
  f:PLACE+=N       N samples in one block (with --samples)

A walk counts its edges and direct calls, or with --samples gives N samples to
each instruction. It needs the graph that the plugin notes in the binary. Name
a place twice to go round a loop. f may be a pattern, such as '*'; namesakes are
f/1, f/2 and so on in address order.
"""

import argparse
import bisect
import collections
import fnmatch
import io
import json
import re
import subprocess
import sys

Block = collections.namedtuple("Block", "id begin end returns")
Instruction = collections.namedtuple("Instruction", "address is_call target")
Symbol = collections.namedtuple("Symbol", "name address size")


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def read_graphs(notes):
    """Maps each function's address to the successors of each block ID."""
    stream = io.BytesIO(notes)

    def number(shift=0):
        byte = stream.read(1)[0]
        return (byte & 127) << shift | (number(shift + 7) if byte & 128 else 0)

    graphs = {}
    while address := stream.read(8):
        graph = graphs[int.from_bytes(address, "little")] = {}
        version, _outcome = stream.read(2)
        stream.read(number())  # source
        number(), number(), number()  # hashes
        for _ in range(number()):
            block, _fingerprint, _flags = number(), stream.read(8), number()
            graph[block] = [(number(), number())[0] for _ in range(number())]
        if version >= 2:
            number(), stream.read(number())  # the guide's hash, and probes
        if version >= 3:
            stream.read(number())  # the probes' origins
    return graphs


class Binary:
    def __init__(self, path):
        parts = ["--sections", "--symbols", "--bb-addr-map"]
        [dump] = json.loads(
            output_of("llvm-readobj", "--elf-output-style=JSON", *parts, path)
        )
        self.read_symbols([each["Symbol"] for each in dump["Symbols"]])
        self.blocks = {
            each["Function"]["At"]: [
                Block(
                    entry["ID"],
                    begin := part["Base Address"] + entry["Offset"],
                    begin + entry["Size"],
                    entry["HasReturn"],
                )
                for part in each["Function"]["BB Ranges"]
                for entry in part["BB Entries"]
            ]
            for each in dump.get("BBAddrMap", [])
        }
        self.graphs = {}
        for section in (each["Section"] for each in dump["Sections"]):
            if section["Name"]["Name"] in (".hotweave", ".debug.hotweave"):
                with open(path, "rb") as file:
                    file.seek(section["Offset"])
                    self.graphs = read_graphs(file.read(section["Size"]))
        self.disassemble(path)

    def read_symbols(self, symbols):
        self.functions, self.labels, seen = [], [], collections.Counter()
        for symbol in sorted(symbols, key=lambda each: each["Value"]):
            name, address = symbol["Name"]["Name"], symbol["Value"]
            self.labels.append((name, address))
            is_code = symbol["Type"]["Name"] == "Function" or name.endswith(".cold")
            if is_code and address:
                if symbol["Binding"]["Name"] == "Local":
                    seen[name] += 1
                    name += f"/{seen[name]}"
                self.functions.append(Symbol(name, address, symbol["Size"]))

    def disassemble(self, path):
        self.code = []
        text = output_of("llvm-objdump", "-d", "--no-show-raw-insn", path).decode()
        for address, mnemonic, operands in re.findall(
            r"^ *([0-9a-f]+):\s+(\S+)(.*)", text, re.M
        ):
            target = re.fullmatch(r"[^#]*(?:#\S+, )?0x([0-9a-f]+) <(.*)>", operands)
            if target and target[2].endswith("@plt"):
                self.labels.append((target[2][:-4], int(target[1], 16)))
            is_call = mnemonic in ("callq", "bl", "blr")
            target = int(target[1], 16) if target else None
            self.code.append(Instruction(int(address, 16), is_call, target))
        self.code.sort(key=lambda each: each.address)

    def code_in(self, block):
        begin, end = (bisect.bisect(self.code, (at,)) for at in block[1:3])
        return self.code[begin:end]

    def location(self, address):
        symbol = [each for each in self.functions if each.address <= address][-1]
        name = re.sub(r"([ \\])", r"\\\1", symbol.name)
        return f"1 {name} {address - symbol.address:x}"

    def find(self, pattern):
        found = {
            symbol.address: symbol
            for symbol in self.functions
            for name in (symbol.name, re.sub(r"(\.llvm\.\d+)?(/\d+)?$", "", symbol.name))
            if name == pattern
            or (fnmatch.fnmatchcase(name, pattern) and symbol.address in self.blocks)
        }
        return found.values() or sys.exit(f"no function {pattern}")


class Function:
    def __init__(self, binary, symbol):
        self.binary, self.name, self.address = binary, symbol.name, symbol.address
        whole = Block(0, symbol.address, symbol.address + symbol.size, True)
        blocks = binary.blocks.get(symbol.address, [whole])
        self.entry = blocks[0].id
        self.blocks = {block.id: block for block in blocks}
        self.graph = binary.graphs.get(symbol.address, {self.entry: []})

    def place(self, name):
        if name.isdigit() and int(name) in self.blocks:
            return int(name)
        named = {
            address
            for label, address in self.binary.labels
            if label.split(".llvm.")[0] == name
        }
        for block in self.blocks.values():
            for each in self.binary.code_in(block):
                if named & {each.address, each.target}:
                    return block.id
        sys.exit(f"no place {name} in {self.name}")

    def size(self, block):
        return self.blocks[block].end - self.blocks[block].begin

    def route(self, start, is_goal):
        """The blocks after `start` on the shortest way to a goal, or None."""
        routes, seen = [[start]], set()
        for route in routes:
            for block in sorted(self.graph.get(route[-1], []), key=self.size):
                if is_goal(block):
                    return route[1:] + [block]
                if block not in seen:
                    seen.add(block)
                    routes.append(route + [block])

    def walk(self, places):
        path = [self.entry]
        for index, goal in enumerate(places):
            if index or goal != self.entry:
                path += self.route(path[-1], goal.__eq__) or sys.exit(
                    f"no way from block {path[-1]} to {goal} in {self.name}"
                )
        if not self.blocks[path[-1]].returns:
            path += self.route(path[-1], lambda at: self.blocks[at].returns) or []
        return [self.blocks[each] for each in path]

    def edge(self, source, target):
        code = self.binary.code_in(source)
        jumps = [each for each in code if each.target == target.begin]
        return (jumps or code)[-1].address, target.begin


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--samples", action="store_true", help="write no_lbr")
    parser.add_argument("binary")
    parser.add_argument("rules", nargs="+")
    options = parser.parse_args()
    binary = Binary(options.binary)
    starts = {symbol.address for symbol in binary.functions}
    branches, samples, entries = (collections.Counter() for _ in range(3))

    def add_walk(function, places, count):
        path = function.walk([function.place(each) for each in places if each])
        path = [block for block in path if block.begin < block.end]
        entries[function.address] += count
        for source, target in zip(path, path[1:]):
            branches[function.edge(source, target)] += count
        inside = {block.begin for block in function.blocks.values()}
        for each in (each for block in path for each in binary.code_in(block)):
            samples[each.address] += count
            if each.target in starts and (each.is_call or each.target not in inside):
                branches[each.address, each.target] += count
                entries[each.target] -= count

    for rule in options.rules:
        what, count = rule.rsplit("=", 1)
        pattern, _, places = what.partition(":")
        for function in (Function(binary, each) for each in binary.find(pattern)):
            if places.endswith("+"):
                samples[function.blocks[function.place(places[:-1])].begin] += int(count)
            elif "-" in places:
                ends = (function.blocks[function.place(at)] for at in places.split("-"))
                branches[function.edge(*ends)] += int(count)
            else:
                add_walk(function, places.split(","), int(count))

    if options.samples:
        print("no_lbr cycles:u:")
        for address, count in samples.items():
            print(binary.location(address), count)
        return
    for (source, target), count in branches.items():
        print(binary.location(source), binary.location(target), 0, count)
    # What no counted call explains came from outside.
    for address, count in (+entries).items():
        print("0 [unknown] 0", binary.location(address), 0, count)


main()
