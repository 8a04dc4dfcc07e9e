import gzip
import os
import pty
import resource
import signal
import stat
import subprocess
import time
from pathlib import Path

from support import GOOD, MergeCase, bolt_yaml

TWICE = "1 a 1 1 a 2 0 10\n"


def many_records(count):
    return "".join(f"1 function {n:x} 1 function 0 0 1\n" for n in range(count))


def zstd(data):
    return subprocess.check_output(["zstd", "-c"], input=data)


def limit(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


class Inputs(MergeCase):
    def test_folders_are_searched_in_sorted_order(self):
        Path("d/m").mkdir(parents=True)
        names = ["d/.hidden", "d/a.txt", "d/m/deep", "d/z"]
        self.write(**dict.fromkeys(reversed(names), GOOD + "1 f"))
        out, err = self.hotweave("merge", "d")
        self.assertEqual(out, "1 a 1 1 a 2 0 20\n")
        self.assertEqual([line.split(":")[2].strip() for line in err.splitlines()[:-1]], names)

    def test_what_a_folder_passes_over_is_named(self):
        Path("d").mkdir()
        self.write(**{"d/a": GOOD})
        os.mkfifo("d/pipe")
        os.symlink(".", "d/loop")
        out, err = self.hotweave("merge", "d")
        self.assertEqual(out, GOOD)
        self.assertRegex(err, "d/loop: .*passed over\n.*d/pipe: .*passed over")

    def test_empty_folder(self):
        Path("d").mkdir()
        self.assertIn("no inputs in 'd'", self.hotweave("merge", "d", status=1)[1])

    def test_every_missing_file_is_named(self):
        self.refused([GOOD], "'x': No such file.*\n.*'y': No such file", ["x", "y"])

    def test_pipes(self):
        self.write(a=GOOD)
        script = "gzip -c a | hotweave merge <(cat a) -"
        self.assertEqual(subprocess.check_output(["bash", "-c", script], text=True), TWICE)

    def test_compression(self):
        for text in many_records(9000), bolt_yaml():
            twice = self.merged(text, text)
            for pack in gzip.compress, zstd:
                packed = pack(text.encode())
                self.assertEqual(self.merged(packed, text), twice)
                self.assertEqual(self.merged(packed * 2), twice)
                altered = packed[:-5] + bytes([packed[-5] ^ 1]) + packed[-4:]
                self.refused([altered, text], "a: the compressed data is corrupt")

    def test_100000_inputs_with_256_open_files(self):
        self.write(**{f"p{n}": f"1 f {n:x} 1 f 0 0 1\n" for n in range(400)})
        self.write(list="".join(f"p{n % 400}\n" for n in range(100_000)))
        out, _ = self.hotweave("merge", "--jobs=300", "@list", **limit(resource.RLIMIT_NOFILE, 256))
        self.assertEqual(out, "".join(f"1 f {n:x} 1 f 0 0 250\n" for n in range(400)))

    def test_progress_on_a_terminal(self):
        self.write(a=GOOD)
        for options, shown in ([], True), (["-q"], False):
            ours, theirs = pty.openpty()
            subprocess.check_call(["hotweave", "merge", *options, "-o", "out", "a", "a"], stderr=theirs)
            os.write(theirs, b"end\n")
            text = b""
            while b"end" not in text:
                text += os.read(ours, 999)
            self.assertEqual(b"read 1 of 2 files" in text, shown)


class Limits(MergeCase):
    def test_line_length(self):
        line = "1 " + "n" * ((4 << 20) - 14) + " 0 1 g 0 0 1\n"
        self.assertTrue(self.merged(line) == line)
        self.refused([GOOD + "1 n" + line[2:]], "a:2: .* limit of 4 MiB")

    def test_endless_input(self):
        self.refused([], "/dev/zero:1: .* limit", ["/dev/zero"])

    def test_nesting(self):
        def nested(depth):
            return bolt_yaml(deep="[" * depth + "]" * depth)

        self.assertIn("deep:", self.merged(nested(31)))
        for depth in 32, 1_000_000:
            self.refused([nested(depth)], "a:11: nested deeper than the limit of 32")

    def test_expansion(self):
        frame = zstd((f"1 {'n' * 4000} 0 1 g 0 0 1\n" * 4000).encode())
        self.assertTrue(self.merged(frame * 3).endswith(" 0 12000\n"))
        self.refused([frame * 1000], "a: expands past the limit of 64 MiB plus 200 times")


class Output(MergeCase):
    def assert_untouched(self, *others):
        self.assertEqual(Path("old").read_text(), GOOD)
        self.assertCountEqual(os.listdir(), ["old", *others])

    def test_is_one_of_the_inputs(self):
        self.write(old=GOOD)
        os.chmod("old", 0o640)
        os.symlink("old", "link")
        self.merge("-o", "link", "old", "old")
        self.assertEqual(Path("old").read_text(), TWICE)
        self.assertEqual(stat.S_IMODE(os.stat("old").st_mode), 0o640)
        self.assertTrue(Path("link").is_symlink())

    def test_error(self):
        self.write(old=GOOD, other="no_lbr\n1 f 0 1\n")
        self.hotweave("merge", "-o", "old", "old", "other", status=1)
        self.assert_untouched("other")

    def test_size_limit(self):
        self.write(old=GOOD, big=many_records(9000))
        words = ["merge", "-o", "old", "old", "big"]
        _, err = self.hotweave(*words, status=1, **limit(resource.RLIMIT_FSIZE, 4096))
        self.assertEqual(err, "hotweave: error: 'old': File too large\n")
        self.assert_untouched("big")

    def test_full_disk(self):
        self.write(old=GOOD, big=many_records(9000))
        Path("disk").mkdir()
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        mount = "mount -t tmpfs -o size=16k tmpfs disk"
        if subprocess.run([*private, mount]).returncode != 0:
            self.skipTest("this user cannot mount a small file system")
        script = "cp old disk; hotweave merge -o disk/old disk/old big; echo $?; ls -A disk; cat disk/old"
        done = subprocess.run([*private, f"{mount}; {script}"], capture_output=True, text=True)
        self.assertEqual(done.stdout, "1\nold\n" + GOOD)
        self.assertIn("'disk/old': No space left", done.stderr)

    def stop_while_writing(self):
        """A merge into `old`, stopped while its unfinished output exists."""
        for _ in range(20):
            self.write(old=GOOD)
            process = subprocess.Popen(["hotweave", "merge", "-o", "old", "old", "big"])
            while process.poll() is None:
                unfinished = list(Path().glob(".hotweave-*"))
                if unfinished:
                    os.kill(process.pid, signal.SIGSTOP)
                    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                    if unfinished[0].exists() and unfinished[0].stat().st_size:
                        return process
                    os.kill(process.pid, signal.SIGCONT)
                time.sleep(0.001)
        self.skipTest("the merge always finished before it could be stopped")

    def test_terminated(self):
        self.write(big=many_records(100_000))
        process = self.stop_while_writing()
        process.terminate()
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assert_untouched("big")

    def test_killed(self):
        self.write(big=many_records(100_000))
        process = self.stop_while_writing()
        process.kill()
        process.wait()
        os.remove("big")
        out, err = self.hotweave("merge", ".")
        self.assertEqual(out, GOOD)
        self.assertIn("another merge's unfinished output; passed over", err)

    def test_failed_write_to_stdout(self):
        self.write(a=GOOD, b=bolt_yaml())
        read_end, closed_pipe = os.pipe()
        os.close(read_end)
        with open("/dev/full", "w") as full:
            for target, cause in (full, "No space left"), (closed_pipe, "Broken pipe"):
                for name in "ab":
                    _, err = self.hotweave("merge", name, stdout=target, status=1)
                    self.assertIn("'standard output': " + cause, err)

    def test_special_files(self):
        self.write(a=GOOD)
        os.mkfifo("pipe")
        read_end = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.merge("-o", "pipe", "a")
        self.assertEqual(os.read(read_end, 99).decode(), GOOD)
        self.assertTrue(Path("pipe").is_fifo())
        # Only now is it known that a device would survive.
        self.merge("-o", "/dev/null", "a")
        self.assertTrue(Path("/dev/null").is_char_device())
        self.assertIn("No space", self.hotweave("merge", "-o", "/dev/full", "a", status=1)[1])
        self.assertEqual(self.merge("-o", "/dev/stdout", "a"), GOOD)
