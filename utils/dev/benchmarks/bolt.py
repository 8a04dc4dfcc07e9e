"""Runs the peer, BOLT, and gets exact counts from its own instrumentation."""

from collections.abc import Sequence
from pathlib import Path

from dev.harness.commands import Command, Cost, give_to_unprivileged, run
from dev.harness.toolchain import llvm_tool

BOLT_FLAGS = [
    "-reorder-blocks=ext-tsp",
    "-reorder-functions=cdsort",
    "-split-functions",
    "-split-all-cold",
    "-split-eh",
    "-icf=all",
]


def rewrite(binary: Path, fdata: Path, flags: Sequence[str], output: Path) -> Cost:
    command: Command = [llvm_tool("llvm-bolt"), binary, "-data", fdata, "-o", output]
    return run([*command, *flags], output.with_name("log"))


def _counts_folder(instrumented: Path) -> Path:
    return instrumented.with_name("counts")


def instrument(binary: Path, instrumented: Path, log: Path) -> Cost:
    """Each process of the result writes its counts to a file of its own."""
    counts = _counts_folder(instrumented)
    counts.mkdir()
    give_to_unprivileged(counts)
    flags = ["-instrument", "-instrumentation-file-append-pid"]
    flags += [f"-instrumentation-file={counts}/run.fdata"]
    return run([llvm_tool("llvm-bolt"), binary, *flags, "-o", instrumented], log)


def forget_counts(instrumented: Path) -> None:
    for each in _counts_folder(instrumented).iterdir():
        each.unlink()


def sum_counts(instrumented: Path, fdata: Path, log: Path) -> None:
    files = sorted(_counts_folder(instrumented).iterdir())
    run([llvm_tool("merge-fdata"), *files, "-o", fdata], log)
