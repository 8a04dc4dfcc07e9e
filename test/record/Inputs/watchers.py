"""Tells from outside when a recorder has begun to trace, and waits for things."""

import time
from collections.abc import Callable
from pathlib import Path


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def children(pid: int) -> list[int]:
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def tracing_child(recorder: int) -> int:
    """Waits until the recorder's child has started a watcher, and returns its ID."""
    until(lambda: children(recorder))
    (worker,) = children(recorder)
    until(lambda: len(list(Path(f"/proc/{worker}/task").iterdir())) > 1)
    return worker
