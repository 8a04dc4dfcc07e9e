"""What do objects with both machine code and bitcode add to compiling?

It compiles bzip2's library with each compiler in turn, and compares processor time.
"""

import argparse

from dev.harness.arguments import at_least
from dev.harness.commands import run as run_logged
from dev.harness.snapshot import snapshot_hotweave
from dev.harness.toolchain import llvm_tool
from dev.harness.workspace import Workspace

from .debian_source import fetch_source, unpack
from .experiment import save_results
from .options import add_report_arguments
from .paired_statistics import MIN_ROUNDS, speedup
from .tables import format_ratio, print_table

LIBRARY = "libbz2.a"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=at_least(MIN_ROUNDS), default=7, metavar="N")
    add_report_arguments(parser)


def run(options: argparse.Namespace) -> None:
    workspace = Workspace(options.work)
    hotweave = snapshot_hotweave(workspace, options.hotweave)
    compilers = {
        "clang": str(llvm_tool("clang")),
        "clang -flto=thin": f"{llvm_tool('clang')} -flto=thin",
        "hotweave-cc": str(hotweave / "bin/hotweave-cc"),
    }
    seconds: dict[str, list[float]] = {name: [] for name in compilers}
    sizes = {}
    with workspace.scratch() as folder:
        tree, log = folder / "tree", folder / "log"
        unpack(fetch_source(workspace, "bzip2"), tree, log)
        for _ in range(options.rounds):
            for name, compiler in compilers.items():
                tools = [f"CC={compiler}", f"AR={llvm_tool('llvm-ar')}", "RANLIB=true"]
                cost = run_logged(["make", "-B", *tools, LIBRARY], log, tree)
                seconds[name].append(cost.processor_seconds)
                sizes[name] = (tree / LIBRARY).stat().st_size

    rows = [
        [
            name,
            format_ratio(speedup(seconds[name], seconds["clang"])),
            f"{sizes[name] / sizes['clang']:.2f}",
        ]
        for name in list(compilers)[1:]
    ]
    print_table(["Compiler", "Time over clang's", "Size over clang's"], rows)
    save_results(options, "objects", {"seconds": seconds, "bytes": sizes})
