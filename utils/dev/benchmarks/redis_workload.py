"""A Redis server under one client, on a local socket. Only the server's time counts.

Run as a module, this is the client.
"""

import functools
import os
import pickle
import shlex
import socket
import sys
import time
from pathlib import Path

from dev.harness.toolchain import CHECKOUT

from .listed_sources import ListedSources
from .redis_service import COMMANDS, SCRIPT, SERVER_OPTIONS, Service, make_batches
from .workload import Job, Launch

DISTINCT_BATCHES = 1000
PASSES_PER_UNIT = 4


@functools.cache
def _batches(training: bool) -> bytes:
    return pickle.dumps(make_batches(1 if training else 2, DISTINCT_BATCHES))


class Redis(ListedSources):
    """Training and timing have their own keys, values and mix of commands."""

    name, package = "redis", "redis"
    configure = "cd src && sh mkreleasehdr.sh"
    sources = ["src/*.c", "deps/lua/src/*.c", "deps/hdr_histogram/*.c"] + [
        f"deps/hiredis/{part}.c"
        for part in ["alloc", "async", "hiredis", "net", "read", "sds"]
    ]
    # These are other programs, or are included by other files.
    excluded = ["redis-cli.c", "redis-benchmark.c", "cli_common.c", "redisassert.c"] + [
        "ae_*.c",
        "lua.c",
        "luac.c",
    ]
    flags = ["-DREDIS_STATIC=", "-DLUA_ANSI", "-DENABLE_CJSON_GLOBAL"] + [
        '-DHDR_MALLOC_INCLUDE="hdr_redis_malloc.h"',
        *(f"-Ideps/{part}" for part in ["hiredis", "lua/src", "hdr_histogram"]),
    ]
    libraries = ["-lm", "-ldl", "-lpthread"]

    def job_key(self, job: Job) -> object:
        return [COMMANDS, SCRIPT, job.training, job.units * PASSES_PER_UNIT]

    def prepare(self, job: Job, scratch: Path) -> Launch:
        (scratch / "batches").write_bytes(_batches(job.training))
        client = ["env", f"PYTHONPATH={CHECKOUT / 'utils'}", sys.executable, "-m"]
        client += [__name__, str(job.units * PASSES_PER_UNIT)]
        # The server never waits for the client, and so is not charged with its time.
        script = f'{shlex.join(client)} & exec "$@" >&2'
        return Launch(SERVER_OPTIONS, ["sh", "-c", script, "sh"])


def _load_parent(passes: int) -> None:
    """Prints a digest of the replies, and ends the server."""
    server, batches = os.getppid(), pickle.loads(Path("batches").read_bytes())
    with socket.socket(socket.AF_UNIX) as connection:
        while connection.connect_ex("socket"):
            if os.getppid() != server or server == 1:
                sys.exit("the server ended before it listened")
            time.sleep(0.01)
        try:
            service = Service(server, connection)
            for batch in batches * passes:
                service.ask(batch)
            print(service.replies.hexdigest(), flush=True)
        finally:
            connection.sendall(b"shutdown\r\n")


if __name__ == "__main__":
    _load_parent(int(sys.argv[1]))
