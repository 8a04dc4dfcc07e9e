"""Runs Hotweave's benchmarks; docs/benchmarks.md describes the method."""

import argparse
import sys

from . import compare_bench, rounds_bench, time_bench
from .commands import run_attached
from .experiment import WORKLOADS
from .toolchain import CHECKOUT

DEFAULT_COMMAND = "sqlite"
BENCHMARKS = {
    **dict.fromkeys(WORKLOADS, compare_bench),
    "time": time_bench,
    "rounds": rounds_bench,
}


def main() -> None:
    words = sys.argv[1:]
    if words[:1] == ["layout"]:
        # This one reads its own options.
        run_attached([CHECKOUT / "build/bin/hotweave-layout-bench", *words[1:]])
        return
    if not words or words[0].startswith("-") and words[0] not in ["-h", "--help"]:
        words.insert(0, DEFAULT_COMMAND)

    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in BENCHMARKS.items():
        summary = str(module.__doc__).splitlines()[0]
        module.add_arguments(
            commands.add_parser(name, help=summary, description=summary)
        )
    commands.add_parser("layout", help="Our ExtTSP against LLVM's, on real graphs.")
    options = parser.parse_args(words)
    BENCHMARKS[options.command].run(options)
