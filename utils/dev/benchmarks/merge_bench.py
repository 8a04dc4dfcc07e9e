"""Hotweave's merge beside BOLT's merge-fdata: time, memory and the same sums."""

import argparse
import json
import os
import random
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from dev.harness.arguments import at_least
from dev.harness.commands import Command, Cost, Failure, Run, progress
from dev.harness.toolchain import CHECKOUT, llvm_tool
from dev.harness.workspace import Workspace, file_digest

from .experiment import save_results
from .options import add_report_arguments
from .paired_statistics import MIN_ROUNDS, speedup
from .tables import format_ratio, print_table

MANY_FILES = 100_000
OPEN_FILES = 256

# A function that returns what is wrong with an output, or an empty string.
Judge = Callable[[Path], str]


@dataclass(frozen=True)
class Case:
    title: str
    inputs: Sequence[Path]
    judge: Judge
    with_peer: bool = True


@dataclass(frozen=True)
class Outcome:
    """Of one case, with an entry for each tool."""

    title: str
    costs: dict[str, list[Cost]]
    faults: dict[str, str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_report_arguments(parser)
    parser.add_argument(
        "--shared",
        type=Path,
        default=CHECKOUT.parent / "shared",
        metavar="DIR",
        help="holds tools/gen_fdata.py and data/profiles (default: ../shared)",
    )
    parser.add_argument("--rounds", type=at_least(MIN_ROUNDS), default=9, metavar="N")
    parser.add_argument(
        "--only", action="append", choices=CASES, help="run this case; may be repeated"
    )


def compare(found: object, expected: object) -> str:
    return "" if found == expected else f"{found} instead of {expected}"


def fdata_totals(path: Path) -> list[int]:
    """Records, mispredictions and counts."""
    rows = [line.split()[-2:] for line in path.read_text().splitlines()]
    return [len(rows), *(sum(map(int, column)) for column in zip(*rows))]


def yaml_total(path: Path) -> int:
    return sum(map(int, re.findall(r"\bcnt:\s+(\d+)", path.read_text())))


def generated_set(workspace: Workspace, shared: Path, times: int) -> Case:
    generator = shared / "tools/gen_fdata.py"
    folder = workspace.step(
        "merge-fdata-set",
        file_digest(generator),
        lambda to: Run([sys.executable, generator, to / "set"], to / "log").complete(),
    )
    sums = json.loads((folder / "set.expect.json").read_text())
    expected = [sums["keys"], sums["mispreds"] * times, sums["count"] * times]
    files = len(os.listdir(folder / "set")) * times
    return Case(
        f"fdata, {files:,} files, {sums['bytes'] * times / 1e9:.1f} GB",
        [folder / "set"] * times,
        lambda output: compare(fdata_totals(output), expected),
        with_peer=times == 1,
    )


def clang_yaml(workspace: Workspace, shared: Path) -> Case:
    packed = shared / "data/profiles/clang.fdata.zst"
    folder = workspace.step(
        "merge-yaml",
        file_digest(packed),
        lambda to: Run(["zstd", "-dc", packed], to / "log", stdout=to / "p").complete(),
    )
    expected = 2 * yaml_total(folder / "p")
    return Case(
        "clang's YAML, twice",
        [folder / "p"] * 2,
        lambda output: compare(yaml_total(output), expected),
    )


def small_files(workspace: Workspace, _: Path) -> Case:
    keys = 1000

    def write(folder: Path) -> None:
        (folder / "set").mkdir()
        for number in range(MANY_FILES):
            record = f"1 f {number % keys:x} 1 g 0 1 2\n"
            (folder / f"set/{number}.fdata").write_text(record)

    folder = workspace.step("merge-small-files", [MANY_FILES, keys], write)
    return Case(
        f"fdata, {MANY_FILES:,} files of one line",
        [folder / "set"],
        lambda out: compare(fdata_totals(out), [keys, MANY_FILES, 2 * MANY_FILES]),
    )


CASES: dict[str, Callable[[Workspace, Path], Case]] = {
    "fdata": lambda workspace, shared: generated_set(workspace, shared, 1),
    "tenfold": lambda workspace, shared: generated_set(workspace, shared, 10),
    "yaml": clang_yaml,
    "files": small_files,
}


def measure(command: Command, folder: Path) -> Cost:
    # GNU time measures the memory. For a direct child, the kernel would count this
    # interpreter's memory from before the exec too.
    peak = folder / "peak"
    wrapper = ["prlimit", f"--nofile={OPEN_FILES}", "time", "-f%M", f"-o{peak}"]
    seconds = Run([*wrapper, *command], folder / "log").complete().seconds
    return Cost(seconds, int(peak.read_text()) * 1024)


def run_case(case: Case, hotweave: Path, rounds: int, folder: Path) -> Outcome:
    tools: dict[str, Command] = {}
    if case.with_peer:
        tools["merge-fdata"] = [llvm_tool("merge-fdata")]
    tools["hotweave"] = [hotweave, "merge"]

    def run_tool(name: str) -> Cost:
        (folder / name).unlink(missing_ok=True)
        return measure([*tools[name], "-o", folder / name, *case.inputs], folder)

    # These untimed runs also warm the page cache.
    faults = {}
    for name in tools:
        run_tool(name)
        faults[name] = case.judge(folder / name)
    if faults["hotweave"]:
        raise Failure(f"{case.title}: hotweave's sums are {faults['hotweave']}")

    costs: dict[str, list[Cost]] = {name: [] for name in tools}
    for number in range(rounds):
        progress(f"{case.title}: round {number + 1} of {rounds}")
        for name in random.Random(number).sample(list(tools), len(tools)):
            costs[name].append(run_tool(name))
    return Outcome(case.title, costs, faults)


def rows_of(outcome: Outcome) -> list[Sequence[str]]:
    costs = outcome.costs
    times = {name: [cost.seconds for cost in own] for name, own in costs.items()}
    ratio = speedup(*times.values()) if len(times) > 1 else None
    return [
        [
            outcome.title,
            name,
            f"{median(times[name]):.2f}",
            format_ratio(ratio if name == "hotweave" else None),
            f"{median(cost.peak_bytes for cost in costs[name]) / 2**20:.0f}",
            outcome.faults[name] or "right",
        ]
        for name in costs
    ]


def run(options: argparse.Namespace) -> None:
    workspace = Workspace(options.work)
    outcomes = []
    for name in options.only or CASES:
        case = CASES[name](workspace, options.shared)
        with workspace.scratch() as folder:
            hotweave = options.hotweave / "bin/hotweave"
            outcomes.append(run_case(case, hotweave, options.rounds, folder))
    rows = [row for each in outcomes for row in rows_of(each)]
    speed = f"Speed, from {options.rounds} rounds"
    print_table(["Input", "Tool", "Seconds", speed, "Peak MiB", "Sums"], rows)
    save_results(options, "merge", {"cases": outcomes})
