"""Runs Hotweave's benchmarks; docs/reference/benchmarks.md describes the method."""

import argparse
import sys

from dev.harness.commands import run_attached
from dev.harness.toolchain import CHECKOUT

from . import (
    chart,
    clang_bench,
    cluster_bench,
    compare_bench,
    cost_bench,
    count_bench,
    live_bench,
    memory_bench,
    merge_bench,
    objects_bench,
    packages_bench,
    project_bench,
    releases_bench,
    relink_bench,
    rounds_bench,
    stack_bench,
    stale_bench,
    time_bench,
    tune_bench,
)
from .experiment import WORKLOADS

DEFAULT_COMMAND = "sqlite"
BENCHMARKS = {
    **dict.fromkeys(WORKLOADS, compare_bench),
    "clang": clang_bench,
    "time": time_bench,
    "stale": stale_bench,
    "stack": stack_bench,
    "tune": tune_bench,
    "rounds": rounds_bench,
    "live": live_bench,
    "relink": relink_bench,
    "cluster": cluster_bench,
    "cost": cost_bench,
    "count": count_bench,
    "memory": memory_bench,
    "project": project_bench,
    "releases": releases_bench,
    "packages": packages_bench,
    "objects": objects_bench,
    "merge": merge_bench,
    "chart": chart,
}
# Programs in the build folder, which read their own options.
NATIVE_BENCHMARKS = {
    "layout": "Our ExtTSP beside LLVM's, on the graphs of a BOLT YAML profile.",
    "order": "Our function order beside LLVM's, and how its time grows.",
    "hwp": "What opening a large .hwp file costs.",
}


def main() -> None:
    words = sys.argv[1:]
    if words and words[0] in NATIVE_BENCHMARKS:
        run_attached([CHECKOUT / f"build/bin/hotweave-{words[0]}-bench", *words[1:]])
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
    for name, summary in NATIVE_BENCHMARKS.items():
        commands.add_parser(name, help=summary)
    options = parser.parse_args(words)
    BENCHMARKS[options.command].run(options)
