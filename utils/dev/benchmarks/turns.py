"""Runs programs on one core in short turns, and gives each one's CPU time.

On a shared machine the processor's speed changes from one second to the next.
Programs that take turns many times a second all meet the same changes.
"""

import contextlib
import os
import select
import signal
import subprocess
from collections import deque
from collections.abc import Sequence

from dev.harness.commands import Run


def take_turns(runs: Sequence[Run], turn_seconds: float) -> list[float]:
    """A run's time includes that of the children which it waits for."""
    seconds = [0.0] * len(runs)
    processes: dict[int, subprocess.Popen[bytes]] = {}
    with contextlib.ExitStack() as cleanup:
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {max(cores)})
        cleanup.callback(os.sched_setaffinity, 0, cores)
        waiting = deque(range(len(runs)))
        while waiting:
            index = waiting.popleft()
            if index not in processes:
                processes[index] = runs[index].start(own_group=True)
                cleanup.callback(_end, processes[index])
            used = _give_turn(processes[index], turn_seconds)
            if used is None:
                waiting.append(index)
            else:
                runs[index].check(processes[index].returncode)
                seconds[index] = used
    return seconds


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _give_turn(process: subprocess.Popen[bytes], seconds: float) -> float | None:
    """Returns the process's whole CPU time once it has ended."""
    ending = os.pidfd_open(process.pid)
    try:
        os.killpg(process.pid, signal.SIGCONT)
        select.select([ending], [], [], seconds)
        os.killpg(process.pid, signal.SIGSTOP)
    finally:
        os.close(ending)
    # A process inside vfork cannot stop while its child is stopped, so waiting for
    # the stop could take for ever.
    if not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        return None
    # Children that outlive the process would stay stopped for ever. Until it is
    # reaped, no other group can get its id.
    os.killpg(process.pid, signal.SIGKILL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return float(usage.ru_utime + usage.ru_stime)
