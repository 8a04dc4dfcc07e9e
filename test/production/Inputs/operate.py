"""Runs a release of the server under load, and prints a digest of its answers.

Usage: operate.py SERVER [RECORDING]

With a RECORDING, the running server is recorded into RECORDING.N.unbound until both it
and its library have been seen often enough, however busy this machine is.
"""

import hashlib
import json
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

ENOUGH_BURSTS = 100
MOST_RECORDINGS = 60
SOCKET = Path("socket")


def make_requests() -> bytes:
    draws = random.Random(1)
    lines = [f"add user:{draws.randrange(999)}:visits {n}" for n in range(600)]
    lines += [f"del user:{draws.randrange(999)}:visits" for _ in range(50)]
    lines += [f"sum user:*{draws.randrange(10)}*:vi?its" for _ in range(300)]
    return "".join(line + "\n" for line in lines).encode()


def ask(requests: bytes) -> bytes:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(SOCKET))
        connection.sendall(requests)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read()


def first_answers(server: subprocess.Popen[bytes], requests: bytes) -> bytes:
    while server.poll() is None:
        try:
            return ask(requests)
        except (FileNotFoundError, ConnectionRefusedError):
            time.sleep(0.01)
    sys.exit("the server ended")


def record(server: subprocess.Popen[bytes], requests: bytes, stem: str) -> None:
    bursts: Counter[str] = Counter()
    for number in range(MOST_RECORDINGS):
        output = f"{stem}.{number}.unbound"
        words = ["hotweave-record", "-o", output, "--pid", str(server.pid)]
        with subprocess.Popen([*words, "--duration=1", "--overhead=30"]) as recorder:
            while recorder.poll() is None:
                ask(requests)
        listing = subprocess.check_output(["hotweave", "show", "--json", output])
        for file in json.loads(listing)["files"]:
            bursts[Path(file["path"]).name] += file["bursts"]
        if min(bursts["server"], bursts["libstore.so.1"]) >= ENOUGH_BURSTS:
            return
    sys.exit(f"too little was recorded: {bursts}")


def main() -> None:
    requests = make_requests()
    SOCKET.unlink(missing_ok=True)
    with subprocess.Popen([sys.argv[1], SOCKET]) as server:
        try:
            print(hashlib.sha256(first_answers(server, requests)).hexdigest())
            if len(sys.argv) > 2:
                record(server, requests, sys.argv[2])
        finally:
            server.terminate()


main()
