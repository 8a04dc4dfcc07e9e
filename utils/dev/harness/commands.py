"""Runs other programs, and says what failed and what each run cost."""

import contextlib
import os
import pwd
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

Command = Sequence[str | Path]

JOBS = len(os.sched_getaffinity(0))
LOG_LINES_SHOWN = 20


class Failure(Exception):
    """An error whose message is all that the user needs."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    # The peak resident size of the largest single process.
    peak_bytes: int
    # Of the command and all that it waited for, in user and kernel mode.
    processor_seconds: float = 0


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Run:
    """A command whose output is appended to `log`, unless `stdout` names a file."""

    command: Command
    log: Path
    cwd: Path | None = None
    stdin: Path | None = None
    stdout: Path | None = None
    env: Mapping[str, str] | None = None

    def start(self, own_group: bool = False) -> subprocess.Popen[bytes]:
        with contextlib.ExitStack() as files:
            log = files.enter_context(self.log.open("a"))
            print("$", shlex.join(map(str, self.command)), file=log, flush=True)
            process = subprocess.Popen(
                self.command,
                cwd=self.cwd,
                env=self.env,
                stdin=files.enter_context(open(self.stdin or os.devnull, "rb")),
                stdout=files.enter_context(self.stdout.open("w"))
                if self.stdout
                else log,
                stderr=log,
                process_group=0 if own_group else None,
            )
        return process

    def check(self, status: int) -> None:
        if status == 0:
            return
        lines = self.log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
        tail = "".join(f"\n  {line[:300]}" for line in lines)
        raise Failure(
            f"{self.command[0]} ended with status {status}; {self.log} ends:{tail}"
        )

    def complete(self) -> Cost:
        start = time.perf_counter()
        with self.start() as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        self.check(process.returncode)
        return Cost(seconds, usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)


def run(command: Command, log: Path, cwd: Path | None = None) -> Cost:
    return Run(command, log, cwd).complete()


def output_of(command: Command) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Failure(
            f"{shlex.join(words)} ended with status {done.returncode}:\n"
            + done.stderr.rstrip()
        )
    return done.stdout


def run_attached(command: Command) -> None:
    """Runs a command that talks to the user itself."""
    status = subprocess.run(command, check=False).returncode
    if status != 0:
        raise Failure(f"{command[0]} ended with status {status}")


def unprivileged() -> list[str]:
    """The words to put before a command that must not run as root."""
    if os.geteuid() != 0:
        return []
    nobody = pwd.getpwnam("nobody")
    identity = [f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}"]
    return ["setpriv", *identity, "--clear-groups"]


def give_to_unprivileged(folder: Path) -> None:
    if os.geteuid() == 0:
        output_of(["chown", "-R", "nobody:", folder])


def run_script(main: Callable[[], int | None]) -> NoReturn:
    """Runs a script's body, turning expected errors into one message."""
    # The unprivileged user has to read what root builds.
    os.umask(0o022)
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
