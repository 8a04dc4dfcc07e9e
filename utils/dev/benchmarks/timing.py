"""Times several builds of one program in shuffled, interleaved rounds."""

import contextlib
import json
import random
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dev.harness.commands import Failure, progress
from dev.harness.workspace import file_digest, write_json

from .paired_statistics import MIN_ROUNDS
from .turns import take_turns
from .workload import TIMING, Program

# For each build, its seconds in each round.
Times = dict[str, list[float]]

# Long enough that warming the core's caches again costs little.
TURN_MILLISECONDS = 25


@dataclass(frozen=True)
class Schedule:
    rounds: int
    max_seconds: float = float("inf")
    # Keep the rounds that an earlier call ran on the very same binaries.
    resume: bool = False
    # Zero runs each binary to its end in one go, and takes the wall clock.
    turn_milliseconds: int = TURN_MILLISECONDS


def time_builds(
    workload: Program, binaries: Mapping[str, Path], schedule: Schedule
) -> Times:
    """Checks every run's output against that of the first binary, the baseline."""
    digests = {name: file_digest(path) for name, path in binaries.items()}
    inputs = [digests, workload.job_key(TIMING), schedule.turn_milliseconds]
    folder = workload.workspace.step(f"{workload.name}-times", inputs, lambda _: None)
    saved = folder / "seconds.json"
    times: Times = {name: [] for name in binaries}
    if schedule.resume and saved.exists():
        times = json.loads(saved.read_text())

    baseline = next(iter(binaries))
    deadline = time.monotonic() + schedule.max_seconds
    # This untimed run also warms the caches.
    expected = workload.execute(binaries[baseline].resolve(), TIMING).result
    while (done := len(times[baseline])) < schedule.rounds:
        if time.monotonic() > deadline:
            progress(f"out of time after {done} rounds; --resume adds the rest")
            break
        progress(f"timing round {done + 1} of {schedule.rounds}")
        names = random.Random(done).sample(list(binaries), len(binaries))
        order = [binaries[name] for name in names]
        seconds = _time_round(workload, order, expected, schedule.turn_milliseconds)
        for name, time_taken in zip(names, seconds):
            times[name].append(time_taken)
        write_json(saved, times)
    if len(times[baseline]) < MIN_ROUNDS:
        raise Failure(f"an interval needs at least {MIN_ROUNDS} rounds")
    return times


def _time_round(
    workload: Program, binaries: Sequence[Path], expected: str, turn_milliseconds: int
) -> list[float]:
    with contextlib.ExitStack() as folders:
        runs = []
        for binary in binaries:
            # Where a file's pages lie in memory, and the length of its path, both
            # move the clock. With a new copy for each run they favour no build.
            scratch = folders.enter_context(workload.workspace.scratch())
            copy = Path(shutil.copy(binary, scratch / workload.name))
            runs.append(workload.plan(copy, TIMING, scratch))
        if turn_milliseconds:
            seconds = take_turns(runs, turn_milliseconds / 1000)
        else:
            seconds = [run.complete().seconds for run in runs]
        for binary, run in zip(binaries, runs):
            if workload.result_of(run) != expected:
                raise Failure(f"{binary}: {run.stdout} differs from the baseline's")
    return seconds
