"""The work folder: each step has a subfolder, named by a digest of its inputs.

A finished step is never run again, and changed inputs give another name, so an
interrupted run resumes and nothing stale is reused.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from .commands import Failure, progress

SECONDS_FILE = "processor-seconds.json"


def default_folder() -> Path:
    if os.geteuid() == 0:
        # PostgreSQL then runs as nobody, who cannot enter root's home.
        return Path("/var/cache/hotweave")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hotweave"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_text(path: Path, text: str) -> None:
    """Replaces the file atomically."""
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def write_json(path: Path, value: object) -> None:
    """Dataclasses become objects."""
    write_text(path, json.dumps(value, indent=1, default=asdict) + "\n")


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self._noted: set[Path] = set()
        # Of the steps made so far. A step that makes another is not charged for it.
        self._seconds_charged = 0.0

    def step(self, name: str, inputs: object, make: Callable[[Path], object]) -> Path:
        """Returns the folder that `make` fills, calling it only if needed."""
        key = json.dumps(inputs, default=str, sort_keys=True, indent=1)
        digest = hashlib.sha256(key.encode()).hexdigest()[:12]
        folder = self.folder / f"{name}-{digest}"
        finished = folder / "inputs.json"
        locks = self.folder / "locks"
        locks.mkdir(exist_ok=True)
        with (locks / folder.name).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not finished.exists():
                progress(f"making {folder}")
                if folder.exists():
                    shutil.rmtree(folder)
                folder.mkdir()
                before = self._seconds_not_charged()
                make(folder)
                seconds = self._seconds_not_charged() - before
                self._seconds_charged += seconds
                write_json(folder / SECONDS_FILE, seconds)
                finished.write_text(key)
        self._noted.add(folder)
        return folder

    def _seconds_not_charged(self) -> float:
        times = os.times()
        return times.children_user + times.children_system - self._seconds_charged

    def step_holding(self, path: Path) -> Path:
        return self.folder / path.relative_to(self.folder).parts[0]

    @contextlib.contextmanager
    def noting_steps(self) -> Iterator[set[Path]]:
        """Collects the steps that are asked for, whether or not they are finished."""
        self._noted = set()
        yield self._noted
        self._noted = set()

    def processor_seconds(self, steps: Iterable[Path]) -> float:
        """What the commands of these steps took when they were made."""
        return sum(float((step / SECONDS_FILE).read_text()) for step in steps)

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder for one run, which a failure leaves behind to be looked at."""
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self.folder))
        folder.chmod(0o755)
        try:
            yield folder
        except KeyboardInterrupt:
            shutil.rmtree(folder)
            raise
        shutil.rmtree(folder)

    def require_open_to_others(self) -> None:
        for folder in [self.folder, *self.folder.parents]:
            if not folder.stat().st_mode & stat.S_IXOTH:
                raise Failure(
                    f"the workload runs as nobody, who cannot enter {folder}; "
                    "choose another folder with --work"
                )
