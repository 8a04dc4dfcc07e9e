"""Counts the branches that a run takes, under Valgrind. The count works alike for
any tool's binary, and does not depend on the machine's load."""

import json
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dev.harness.commands import JOBS, Failure, give_to_unprivileged
from dev.harness.workspace import file_digest, write_json

from .workload import TIMING, Program

# For a conditional jump, the first number is how often it was taken.
TRANSFER = re.compile(r"(?:jump|jcnd|calls)=(\d+)")


def count_transfers(lines: Iterable[str]) -> int:
    return sum(int(found[1]) for line in lines if (found := TRANSFER.match(line)))


def taken_branches(programs: Sequence[Program], binaries: Sequence[Path]) -> list[int]:
    """Each binary's jumps and calls, in its libraries and child processes too."""

    def total(binary: Path) -> int:
        return sum(_count_in_run(program, binary) for program in programs)

    with ThreadPoolExecutor(JOBS) as pool:
        return list(pool.map(total, binaries))


def _count_in_run(program: Program, binary: Path) -> int:
    def count(folder: Path) -> None:
        with program.workspace.scratch() as scratch:
            counts = scratch / "counts"
            counts.mkdir()
            give_to_unprivileged(counts)
            valgrind = [
                "valgrind",
                "--tool=callgrind",
                "--vgdb=no",
                "--collect-jumps=yes",
                "--dump-instr=yes",
                "--skip-plt=no",
                f"--callgrind-out-file={str(counts).replace('%', '%%')}/%p",
            ]
            program.plan(binary, TIMING, scratch, valgrind).complete()
            total = sum(
                count_transfers(path.read_text(errors="replace").splitlines())
                for path in counts.iterdir()
            )
        if not total:
            raise Failure(f"Valgrind counted no branch in {binary}")
        write_json(folder / "taken.json", total)

    inputs = [file_digest(binary), program.job_key(TIMING)]
    folder = program.workspace.step(f"{program.name}-branches", inputs, count)
    return int(json.loads((folder / "taken.json").read_text()))
