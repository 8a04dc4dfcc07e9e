"""servers.py MODE: records servers as they are found in production."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

MODE = sys.argv.pop(1)
CALLS = [sys.executable, str(Path(__file__).with_name("calls.py"))]
NAMESPACE = ["unshare", "-m" if os.geteuid() == 0 else "-rm"]
PR_CAPBSET_DROP = 24
CAP_SYS_PTRACE = 19
CAP_SYS_ADMIN = 21
CAP_PERFMON = 38


def processor_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def drop_right_to_inspect() -> None:
    for capability in [CAP_SYS_PTRACE, CAP_SYS_ADMIN, CAP_PERFMON]:
        ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0)


class Servers(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.id().split(".")[-1])
        self.folder.mkdir()
        self.profile = str(self.folder / "p.fdata")
        self.record = ["hotweave", "record", "--mode", MODE]
        if MODE == "trace":
            self.record += ["--overhead=100", "--max-pause=20"]

    def serve(self, *words: str, **variables: str) -> int:
        server = subprocess.Popen(words, stdout=subprocess.PIPE, env=os.environ | variables)
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        assert server.stdout
        self.assertEqual(server.stdout.readline(), b"ready\n")
        return server.pid

    def watch(self, servers: list[int], *options: str) -> str:
        """Records for longer each time, since a busy machine may starve the servers."""
        words = [*self.record, *options, *(f"--pid={pid}" for pid in servers)]
        for seconds in [0.2, 1, 5, 25]:
            before = [processor_seconds(pid) for pid in servers]
            result = subprocess.run([*words, f"--duration={seconds}"], stderr=subprocess.PIPE, text=True)
            worked = min(processor_seconds(pid) - then for pid, then in zip(servers, before))
            starved = "hardly ran" in result.stderr or "seen running" in result.stderr
            if worked > 0.05 and not starved:
                break
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def check(self, profile: str, *checks: str) -> None:
        subprocess.run([*CALLS, profile, *checks], check=True)

    def bind(self, recording: str, binary: str, *checks: str) -> None:
        words = ["hotweave", "merge", "--strict", "--binary", binary, "-o", self.profile, recording]
        subprocess.run(words, check=True)
        self.check(self.profile, *checks)

    def test_several_processes(self) -> None:
        self.watch([self.serve("./old"), self.serve("./new")], "-o", self.profile)
        self.check(str(self.folder / "p.old.fdata"), "inOld", "inNew=0")
        self.check(str(self.folder / "p.new.fdata"), "inNew", "inOld=0")

    def test_two_builds_under_one_path(self) -> None:
        path, recording = str(self.folder / "app"), str(self.folder / "both")
        shutil.copy("old", path)
        old = self.serve(path)
        os.remove(path)
        shutil.copy("new", path)
        new = self.serve(path)
        self.watch([old, new], "--unbound", "-o", recording)
        self.bind(recording, "old", "inOld")
        self.bind(recording, "new", "inNew")
        self.bind(recording, "libservice.so", "inLibrary")
        self.watch([old], "-o", self.profile)
        self.check(self.profile, "inOld", "inNew=0")

    def test_binary_rewritten_meanwhile(self) -> None:
        copy = str(self.folder / "copy")
        shutil.copy("old", copy)
        command = ["sh", "-c", f": > {copy}; ./old 100"]
        subprocess.run([*self.record, "--binary", copy, "-o", self.profile, "--", *command], check=True)
        self.check(self.profile, "inOld")

    def test_binary_replaced_between_runs(self) -> None:
        path, recording = str(self.folder / "app"), str(self.folder / "both")
        command = ["sh", "-c", f"for build in old new; do cp $build {path}; {path} 100; done; rm {path}"]
        subprocess.run([*self.record, "--unbound", "-o", recording, "--", *command], check=True)
        self.bind(recording, "old", "inOld")
        self.bind(recording, "new", "inNew")

    def test_container(self) -> None:
        """The server's debug file, too, is only in the container."""
        if subprocess.run([*NAMESPACE, "true"]).returncode != 0:
            self.skipTest("mount namespaces are forbidden")
        inside = (self.folder / "bin").absolute()
        inside.mkdir()
        shutil.copy("new", inside / "app")
        script = """mount -t tmpfs none "$0" && llvm-objcopy --only-keep-debug old "$0/app.debug" &&
            llvm-objcopy --strip-all --add-gnu-debuglink="$0/app.debug" old "$0/app" && exec "$0/app" """
        self.watch([self.serve(*NAMESPACE, "sh", "-c", script, str(inside))], "-o", self.profile)
        self.check(self.profile, "inOld", "inNew=0")

    def test_code_copied_as_for_huge_pages(self) -> None:
        self.watch([self.serve("./old", MOVE_CODE="1")], "-o", self.profile)
        self.check(self.profile, "inOld")
        command = ["env", "MOVE_CODE=1", "./new", "100"]
        subprocess.run([*self.record, "--binary=new", "-o", self.profile, "--", *command], check=True)
        self.check(self.profile, "inNew")

    def test_server_that_forks(self) -> None:
        self.watch([self.serve("./old", FORK="1")], "-o", self.profile)
        self.check(self.profile, "inOld")

    def failure_of(self, *words: str) -> str:
        result = subprocess.run(
            [*self.record, "-o", self.profile, *words],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=drop_right_to_inspect,
        )
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stderr

    def test_real_causes(self) -> None:
        secret = self.serve("./old", SECRET="1")
        self.assertIn("may not inspect process", self.failure_of(f"--pid={secret}", "--duration=1"))
        os.kill(secret, signal.SIGKILL)
        shutil.copy("new", self.folder / "old")
        message = self.failure_of("--binary=old", "--", str(self.folder / "old"), "100")
        self.assertIn("recorded on the build with ID", message)
        self.assertIn("no recorded process mapped", self.failure_of("--binary=old", "--", "./new", "100"))
        if MODE == "trace":
            command = ["env", "SECRET=1", "./old", "100"]
            self.assertIn("may not be read", self.failure_of("--binary=new", "--", *command))


unittest.main(verbosity=2)
