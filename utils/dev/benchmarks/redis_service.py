"""A Redis whose Lua is a shared library, and seeded clients for it."""

import contextlib
import hashlib
import random
import shutil
import signal
import socket
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dev.harness.commands import JOBS, Failure, Run

from .live_server import running

PROGRAMS = ["server", "liblua.so"]
# Redis's own Makefile has the rest. It would link Lua statically.
EXTRA_RULES = """\
LUA = $(filter-out %/lua.c %/luac.c %/print.c,$(wildcard ../deps/lua/src/*.c))
%.pic.o: %.c
\t$(CC) -O2 -w -fPIC -DLUA_ANSI -DENABLE_CJSON_GLOBAL -DREDIS_STATIC= -c $< -o $@
liblua.so: $(LUA:.c=.pic.o)
\t$(CC) -shared -Wl,-Bsymbolic-functions $^ -lm -o $@
server: $(REDIS_SERVER_OBJ) liblua.so
\t$(REDIS_LD) $^ ../deps/hiredis/libhiredis.a ../deps/hdr_histogram/libhdrhistogram.a \\
\t  $(FINAL_LIBS) -Wl,-rpath,'$$ORIGIN' -o $@
"""
BUILD = [
    *["make", f"-j{JOBS}", "-C", "src", "-f", "Makefile", "-f", "extra.mk", "server"],
    *["MALLOC=libc", "USE_SYSTEMD=no", "DEBUG="],
    "DEPENDENCY_TARGETS=hiredis hdr_histogram",
]
SERVER_OPTIONS = ["--port", "0", "--unixsocket", "socket", "--save", ""]

# A rate limiter over a sliding window, as applications write them.
SCRIPT = """\
local state = cjson.decode(redis.call('get', KEYS[1]) or '[]')
local kept, now = {}, tonumber(ARGV[1])
for _, time in ipairs(state) do
  if math.abs(now - time) < 400 and #kept < 12 then kept[#kept + 1] = time end
end
table.insert(kept, now)
redis.call('set', KEYS[1], cjson.encode(kept))
return string.format('%s has %d', KEYS[1], #kept)
"""
# The same commands give the same replies in every run.
COMMANDS = [
    "set s:{key} value-{number}",
    "get s:{key}",
    "incrby n:{key} {number}",
    "hset h:{key} field-{small} {number}",
    "hget h:{key} field-{small}",
    "lpush l:{key} {number}",
    "rpop l:{key}",
    "lrange l:{key} 0 9",
    "sadd m:{key} {small}",
    "zadd z:{key} {number} member-{small}",
    "zrange z:{key} 0 4 withscores",
    f"evalsha {hashlib.sha1(SCRIPT.encode()).hexdigest()} 1 r:{{key}} {{number}}",
]
COMMANDS_PER_BATCH = 50
END_OF_BATCH = "end-of-batch"


def _encode(words: Sequence[str]) -> bytes:
    parts = [f"${len(word)}\r\n{word}\r\n" for word in words]
    return f"*{len(words)}\r\n{''.join(parts)}".encode()


def make_batches(seed: int, count: int) -> list[bytes]:
    """Each seed has its own keys and values, and its own mix of the commands."""
    draws = random.Random(seed)
    weights = [draws.uniform(1, 3) for _ in COMMANDS]

    def command() -> bytes:
        (form,) = draws.choices(COMMANDS, weights)
        key, number, small = (draws.randrange(limit) for limit in [500, 1000, 30])
        return _encode(form.format(key=key, number=number, small=small).split())

    ending = _encode(["echo", END_OF_BATCH])
    return [
        b"".join(command() for _ in range(COMMANDS_PER_BATCH)) + ending
        for _ in range(count)
    ]


@dataclass
class Service:
    pid: int
    connection: socket.socket
    replies: "hashlib._Hash" = field(default_factory=hashlib.sha256)

    def __post_init__(self) -> None:
        self.ask(_encode(["script", "load", SCRIPT]) + _encode(["echo", END_OF_BATCH]))

    def ask(self, batch: bytes) -> None:
        self.connection.sendall(batch)
        reply = b""
        while not reply.endswith(f"{END_OF_BATCH}\r\n".encode()):
            if not (more := self.connection.recv(1 << 16)):
                raise Failure("the server closed the connection")
            reply += more
        if b"\r\n-ERR" in reply or b"\r\n-NOSCRIPT" in reply:
            raise Failure(f"the server refused a command: {reply!r}")
        self.replies.update(reply)

    def processor_seconds(self) -> float:
        """Of its main thread so far, in user and kernel mode."""
        return int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0]) / 1e9


@contextlib.contextmanager
def serving(release: Path, folder: Path) -> Iterator[Service]:
    """Runs a new copy of the programs in `release`, on a local socket."""
    for name in PROGRAMS:
        shutil.copy(release / name, folder)
    run = Run([folder / "server", *SERVER_OPTIONS], folder / "log", folder)
    with running(run, signal.SIGTERM) as server:
        with socket.socket(socket.AF_UNIX) as connection:
            while connection.connect_ex(str(folder / "socket")):
                run.check(server.poll() or 0)
                time.sleep(0.01)
            yield Service(server.pid, connection)
