"""kill_recorder.py KILLS PROGRAM...: kills recorders of a program, and prints its output.

Each kill comes at a random moment while the program is traced, or stopped.
"""

import os
import random
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def status(pid: int, field: str) -> str:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(field + ":"))


def until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.0002)


def kill_one_recorder(pid: int, turn: int) -> None:
    words = ["hotweave", "record", "--mode=trace", "--overhead=1000", "-o", "killed"]
    recorder = subprocess.Popen([*words, f"--pid={pid}"], stdout=subprocess.PIPE)
    until(lambda: status(pid, "TracerPid") != "0")
    parent = recorder.pid
    worker = int(Path(f"/proc/{parent}/task/{parent}/children").read_text())
    time.sleep(random.Random(turn).uniform(0, 0.01))
    if turn % 2:
        until(lambda: status(pid, "State") == "t")
    for victim in [[worker], [worker, parent], [parent]][turn % 3]:
        os.kill(victim, signal.SIGKILL)
    # Both processes hold the pipe.
    recorder.communicate()
    until(lambda: status(pid, "TracerPid") == "0")


with subprocess.Popen(
    sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
) as program:
    assert program.stdout and program.stdout.readline() == "ready\n"
    for number in range(int(sys.argv[1])):
        kill_one_recorder(program.pid, number)
    print(program.communicate()[0], end="")
sys.exit(program.returncode)
