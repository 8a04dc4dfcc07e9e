"""Drives a recording from outside: signals, job control, killing and attaching."""

import ctypes
import os
import pty
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from watchers import tracing_child, until

SUBJECT = os.path.abspath("subject")
CALLS = [sys.executable, Path(__file__).with_name("calls.py")]
PR_SET_PTRACER = 0x59616D61


def status(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(field + ":"))


def allow_any_tracer():
    ctypes.CDLL(None).prctl(PR_SET_PTRACER, ctypes.c_long(-1), 0, 0, 0)


class Control(unittest.TestCase):
    def setUp(self):
        self.profile = Path(self.id() + ".fdata")
        self.record = ["hotweave", "record", "--mode", "trace", "-o", self.profile]

    def start(self, words, **options):
        job = subprocess.Popen(words, stdout=subprocess.PIPE, text=True, process_group=0, **options)
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(lambda: job.returncode == 0 or self.kill_group(job.pid))
        return job

    def kill_group(self, group):
        try:
            os.killpg(group, signal.SIGKILL)
        except ProcessLookupError:
            pass

    def serve(self, *prefix):
        job = self.start([*prefix, SUBJECT, "serve"], preexec_fn=allow_any_tracer)
        return job, int(job.stdout.readline())

    def let_work(self, job, server):
        os.kill(server, signal.SIGUSR1)
        self.assertEqual(job.stdout.readline(), "worked\n")

    def check_profile(self, *checks):
        subprocess.run([*CALLS, self.profile, "often/rarely=2.9..3.1", *checks], check=True)

    def finish(self, job, number):
        self.assertEqual(job.stdout.read(), f"ended by {number.value}\n")
        self.assertEqual(job.wait(), 0)
        self.check_profile()

    def test_ctrl_c_writes_the_profile(self):
        job, server = self.serve(*self.record, "--")
        self.let_work(job, server)
        os.killpg(job.pid, signal.SIGINT)
        self.finish(job, signal.SIGINT)

    def test_signals_are_passed_on(self):
        job, _ = self.serve(*self.record, "--")
        self.let_work(job, job.pid)
        job.terminate()
        self.finish(job, signal.SIGTERM)

    def test_job_control(self):
        job, server = self.serve(*self.record, "--")
        for number in [signal.SIGTSTP, signal.SIGSTOP] * 10:
            os.killpg(job.pid, number)
            self.assertEqual(os.WSTOPSIG(os.waitpid(job.pid, os.WUNTRACED)[1]), number)
            until(lambda: status(server, "State") in "Tt")
            os.killpg(job.pid, signal.SIGCONT)
            time.sleep(0.003)
        self.let_work(job, server)
        job.terminate()
        self.finish(job, signal.SIGTERM)

    def attach(self, server):
        recorder = self.start([*self.record, "--pid", str(server), "--overhead=300"])
        tracing_child(recorder.pid)
        return recorder

    def test_attaching_includes_children(self):
        job, server = self.serve()
        recorder = self.attach(server)
        self.let_work(job, server)
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(), 0)
        self.check_profile("inChild")
        self.let_work(job, server)

    def test_duration(self):
        _, server = self.serve()
        options = ["--duration=1", "--overhead=100", "--max-pause=50"]
        subprocess.run([*self.record, "--pid", str(server), *options], check=True)
        self.check_profile()

    def test_killing_the_recorder_leaves_the_program_running(self):
        job, server = self.serve()
        for turn in range(4):
            recorder = self.attach(server)
            worker = tracing_child(recorder.pid)
            os.kill(worker if turn % 2 else recorder.pid, signal.SIGKILL)
            recorder.communicate()
        self.let_work(job, server)
        self.assertFalse(self.profile.exists())

    def test_progress_shows_on_a_terminal(self):
        child, terminal = pty.fork()
        if child == 0:
            os.execvp("hotweave", [*self.record, "--overhead=1", "--", SUBJECT, "serve"])
        shown = b""
        while b"hotweave: recording, " not in shown:
            shown += os.read(terminal, 100)
        os.write(terminal, b"\x03")
        while b"edges in" not in shown:
            shown += os.read(terminal, 100)
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertIn(b"ended by 2", shown)


signal.signal(signal.SIGTSTP, signal.SIG_DFL)
unittest.main()
