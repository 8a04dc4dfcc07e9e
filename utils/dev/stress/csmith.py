"""Gives generated programs a random layout and compares them with their baselines.

A seed picks the program, its compiler flags and its layout, so a failure is
repeated by `--first-seed SEED --count 1`.
"""

import argparse
import itertools
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from dev.harness.commands import Command, Failure, output_of
from dev.harness.toolchain import CHECKOUT, llvm_tool

from .unwind_rules import compare_unwinding

CSMITH_HEADERS = "/usr/include/csmith"
# These limit processor time, so a busy machine cannot make a program fail.
BASELINE_SECONDS = 1
SHUFFLED_SECONDS = 20
MAX_UNUSABLE_IN_A_ROW = 20
LEVELS = ["-O2", "-O1", "-O2", "-O3", "-Os"]
# Without inlining, far less of a program is folded away.
STYLES: list[list[str]] = [
    ["-fno-inline"],
    ["-fno-inline", "-fno-omit-frame-pointer"],
    [],
]


@dataclass(frozen=True)
class Target:
    flags: list[str]
    emulator: list[str]


TARGETS = {
    "x86_64": Target([], []),
    "aarch64": Target(["--target=aarch64-linux-gnu", "-static"], ["qemu-aarch64"]),
}


def run_program(target: Target, program: Path, seconds: int) -> tuple[int, bytes]:
    # With the argument "1", a csmith program prints a checksum after each variable.
    command = ["prlimit", f"--cpu={seconds}", *target.emulator, str(program), "1"]
    done = subprocess.run(command, capture_output=True, check=False)
    return done.returncode, done.stdout


def compile_flags(hotweave: Path, folder: Path, options: Command) -> str:
    request: Command = ["flags", "--compile", "--response-file", folder / "flags"]
    return output_of([hotweave, *request, *options]).strip()


def count(hotweave: Path, target: Target, link: Command, folder: Path) -> bytes:
    """Links and records a counting build, into `counts.hwp`. Returns its output."""
    counting = folder / "counting"
    output_of([*link, "-mllvm", "-verify-machineinstrs", "-o", counting])
    record: Command = [hotweave, "record", "--mode=exact", "--binary", counting]
    command: Command = [*target.emulator, counting, "1"]
    return output_of([*record, "-o", folder / "counts.hwp", "--", *command]).encode()


def check(seed: int, options: argparse.Namespace, folder: Path) -> int | None:
    """Returns how many functions were split, or None if the baseline fails."""
    target, hotweave = TARGETS[options.target], options.hotweave
    source, bitcode = folder / "program.c", folder / "program.bc"
    baseline, shuffled = folder / "baseline", folder / "shuffled"
    # csmith leaves a file in its working folder.
    output_of(["env", "-C", folder, "csmith", "--seed", str(seed), "-o", source])
    choices = [LEVELS[seed % len(LEVELS)]] + STYLES[seed % len(STYLES)]
    clang = [str(llvm_tool("clang")), "-w"] + target.flags + choices
    to_bitcode = [*clang, "-I", CSMITH_HEADERS, "-c", "-emit-llvm"]
    output_of([*to_bitcode, source, "-o", bitcode])

    link = [*clang, "-fuse-ld=lld", "-Xclang", "-disable-llvm-passes", str(bitcode)]
    output_of([*link, "-fbasic-block-address-map", "-o", baseline])
    expected = run_program(target, baseline, BASELINE_SECONDS)
    # Some programs never end, or crash once their endless loop is optimised out.
    if expected[0] != 0 or b"checksum = " not in expected[1]:
        return None

    request: Command = [f"--random-seed={seed}"]
    if options.guided:
        link = [*clang, "-fuse-ld=lld", "-I", CSMITH_HEADERS, str(source)]
        # The seed makes the counters take the rare ways too.
        flags = compile_flags(hotweave, folder, [*request, "--probes", "--count"])
        if count(hotweave, target, [*link, flags], folder) != expected[1]:
            raise Failure(f"the counting build does not behave as {baseline} does")
        guide: Command = ["--guide", folder / "counts.hwp"]
        request = [*request, *guide]
        # Unwind tables can be compared only between builds of the same code.
        output_of([*link, compile_flags(hotweave, folder, guide), "-o", baseline])
    flags = compile_flags(hotweave, folder, request)
    output_of([*link, flags, "-mllvm", "-verify-machineinstrs", "-o", shuffled])
    if run_program(target, shuffled, SHUFFLED_SECONDS) != expected:
        raise Failure(f"{shuffled} does not behave as {baseline} does")
    compare_unwinding(baseline, shuffled)
    return output_of([llvm_tool("llvm-nm"), shuffled]).count(".cold\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--count", type=int, default=500, help="of programs (default: %(default)s)")
    add("--first-seed", type=int, default=1)
    add("--target", choices=TARGETS, default="x86_64")
    add("--guided", action="store_true", help="also guide each by its own recording")
    add("--hotweave", type=Path, default=CHECKOUT / "build/bin/hotweave")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")

    folder = Path(tempfile.mkdtemp(prefix="stress-csmith-"))
    passed = unusable = split = 0
    last_usable = options.first_seed
    for seed in itertools.count(options.first_seed):
        try:
            parts = check(seed, options, folder)
        except Failure as error:
            raise Failure(f"seed {seed}, kept in {folder}: {error}") from error
        if parts is None:
            unusable += 1
            if seed - last_usable >= MAX_UNUSABLE_IN_A_ROW:
                raise Failure(f"no baseline runs; the last is in {folder}")
            continue
        last_usable = seed
        passed += 1
        split += parts
        if passed == options.count:
            break
    shutil.rmtree(folder)
    print(
        f"seeds {options.first_seed} to {seed}: {passed} programs match their "
        f"baselines, with {split} functions split; {unusable} baselines "
        "crashed or were too slow"
    )
