"""kill_recorder.py KILLS PROGRAM...: kills recorders of a program, and prints its output.

Each kill comes at a random moment while the program is traced.
"""

import os
import random
import signal
import subprocess
import sys
import time

from watchers import tracing_child


def kill_one_recorder(pid: int, turn: int) -> None:
    words = ["hotweave", "record", "--mode=trace", "--overhead=1000", "-o", "killed"]
    recorder = subprocess.Popen([*words, f"--pid={pid}"], stdout=subprocess.PIPE)
    worker = tracing_child(recorder.pid)
    time.sleep(random.Random(turn).uniform(0, 0.05))
    for victim in [[worker], [recorder.pid, worker], [recorder.pid]][turn % 3]:
        try:
            os.kill(victim, signal.SIGKILL)
        except ProcessLookupError:
            pass
    # Both processes hold the pipe.
    recorder.communicate()


with subprocess.Popen(
    sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
) as program:
    assert program.stdout and program.stdout.readline() == "ready\n"
    for number in range(int(sys.argv[1])):
        kill_one_recorder(program.pid, number)
    print(program.communicate()[0], end="")
sys.exit(program.returncode)
