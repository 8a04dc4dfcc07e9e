"""Steps and timed rounds, on shell scripts that stand for builds."""

import contextlib
import io
import os
import select
import signal
import sys
import tempfile
import unittest
from pathlib import Path

from dev.benchmarks.timing import Schedule, time_builds
from dev.benchmarks.turns import take_turns
from dev.benchmarks.workload import Launch, Workload
from dev.harness.commands import Failure, Run
from dev.harness.workspace import Workspace


class Scripts(Workload):
    name = "script"
    compile = compile_with = compile_edited = None

    def job_key(self, job):
        return job.training

    def prepare(self, job, scratch):
        return Launch([])

    def result(self, output):
        return output.read_text()


class WorkspaceCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.redirect_stderr(io.StringIO()))
        self.workspace = Workspace(self.folder / "work folder")


class StepTest(WorkspaceCase):
    def test_runs_once_for_the_same_inputs(self):
        made = []
        folders = [self.workspace.step("a", key, made.append) for key in [1, 2, 1]]
        self.assertEqual(made, folders[:2])
        self.assertEqual(folders[0], folders[2])
        self.assertNotEqual(folders[0], folders[1])

    def test_a_failed_step_starts_again_from_nothing(self):
        def fail(folder):
            (folder / "half").touch()
            raise Failure("interrupted")

        self.assertRaises(Failure, self.workspace.step, "a", 1, fail)
        found = []
        self.workspace.step("a", 1, lambda folder: found.append(list(folder.iterdir())))
        self.assertEqual(found, [[]])


class RoundsTest(WorkspaceCase):
    def time(self, schedule, **scripts):
        for name, body in scripts.items():
            (self.folder / name).write_text(f"#!/bin/sh\n{body}\n")
            (self.folder / name).chmod(0o755)
        binaries = {name: self.folder / name for name in scripts}
        return time_builds(Scripts(self.workspace), binaries, schedule)

    def test_every_round_runs_every_build_in_changing_order(self):
        order = self.folder / "order"
        scripts = {name: f"printf {name} >>{order}" for name in "abc"}
        self.time(Schedule(6, turn_milliseconds=0), **scripts)
        timed = order.read_text()[1:]
        rounds = [timed[start : start + 3] for start in range(0, len(timed), 3)]
        self.assertEqual([sorted(each) for each in rounds], [list("abc")] * 6)
        self.assertGreater(len(set(rounds)), 2)

    def test_wrong_output_and_failed_runs_are_errors(self):
        for schedule in [Schedule(6), Schedule(6, turn_milliseconds=0)]:
            with self.assertRaisesRegex(Failure, "/b: .* differs from the baseline"):
                self.time(schedule, a="echo 1", b="echo 2")
            with self.assertRaisesRegex(Failure, "(?s)status 3.*no room"):
                self.time(schedule, a="", b="echo no room >&2; exit 3")

    def test_resumes_only_when_asked_and_on_the_same_binaries(self):
        resumed = Schedule(8, resume=True)
        first = self.time(Schedule(6), a="", b="")
        second = self.time(resumed, a="", b="")
        self.assertEqual((len(second["b"]), second["b"][:6]), (8, first["b"]))
        self.assertEqual(len(self.time(Schedule(6, resume=True), a="", b=":")["b"]), 6)
        self.assertEqual(len(self.time(Schedule(6), a="", b="")["b"]), 6)

    def test_turns_alternate(self):
        # The first run cannot end before the second has had a turn.
        log = self.folder / "log"
        waits = Run(["sh", "-c", "until [ -e go ]; do :; done"], log, self.folder)
        releases = Run(["sh", "-c", ": >go"], log, self.folder)
        self.assertEqual(len(take_turns([waits, releases], 0.01)), 2)

    def test_a_turn_may_end_inside_vfork(self):
        log, pipe = self.folder / "log", self.folder / "pipe"
        os.mkfifo(pipe)
        # The child blocks before its exec, until the second run has had a turn after that.
        spawn = (
            "import os; os.posix_spawnp('true', ['true'], os.environ, file_actions=["
            "(os.POSIX_SPAWN_OPEN, 0, 'go', os.O_CREAT, 0o600),"
            "(os.POSIX_SPAWN_OPEN, 0, 'pipe', os.O_RDONLY, 0)]); os.remove('pipe')"
        )
        spawns = Run([sys.executable, "-c", spawn], log, self.folder)
        release = "until [ -e go ]; do :; done; exec 3<>pipe; while [ -e pipe ]; do :; done"
        releases = Run(["sh", "-c", release], log, self.folder)
        signal.alarm(120)
        self.addCleanup(signal.alarm, 0)
        self.assertEqual(len(take_turns([spawns, releases], 0.01)), 2)

    @contextlib.contextmanager
    def assert_all_writers_of_the_pipe_end(self):
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        yield
        # The pipe becomes readable once its last writer has gone.
        self.assertEqual(select.select([reader], [], [], 60)[0], [reader])

    def test_a_run_that_fails_ends_the_children_of_the_others(self):
        log = self.folder / "log"
        parent = Run(["sh", "-c", "exec 3>pipe; sleep 600 & : >go; wait"], log, self.folder)
        fails = Run(["sh", "-c", "until [ -e go ]; do :; done; false"], log, self.folder)
        with self.assert_all_writers_of_the_pipe_end():
            self.assertRaises(Failure, take_turns, [parent, fails], 0.01)

    def test_a_run_that_ends_leaves_no_child_behind(self):
        script = "trap '' HUP; exec 3>pipe; sleep 600 &"
        parent = Run(["sh", "-c", script], self.folder / "log", self.folder)
        with self.assert_all_writers_of_the_pipe_end():
            take_turns([parent], 0.01)
