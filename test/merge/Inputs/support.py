"""What the merge tests share. Each test runs in an empty folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EDGE = "1 f 30 1 g 12"
GOOD = "1 a 1 1 a 2 0 5\n"


def bolt_yaml(*functions, **header):
    """A profile as BOLT 22 writes it. A header key set to None is left out."""
    fields = {
        "profile_version": 1,
        "binary_name": "app",
        "binary_build_id": "ab12",
        "profile_flags": "[ lbr ]",
        "profile_origin": "perf",
        "profile_events": "''",
        "dfs_order": "false",
        "hash_func": "xxh3",
    } | header
    lines = "".join(
        f"  {key.replace('_', '-')}: {value}\n"
        for key, value in fields.items()
        if value is not None
    )
    return f"---\nheader:\n{lines}functions:\n{''.join(functions or [function()])}...\n"


def function(name="f", fid=1, count=1, calls=(), hash="0xA", extra=""):
    """Two blocks and an edge. `calls` holds pairs of a callee and a count."""
    sites = ", ".join(f"{{ off: 0x4, fid: {to}, cnt: {n} }}" for to, n in calls)
    return (
        f"  - name: {name}\n    fid: {fid}\n    hash: {hash}\n    exec: {count}\n"
        "    nblocks: 2\n    blocks:\n"
        "      - bid: 0\n        insns: 3\n        hash: 0x70000\n"
        + (f"        calls: [ {sites} ]\n" if calls else "")
        + f"        succ: [ {{ bid: 1, cnt: {count} }} ]\n"
        + extra
    )


def squeeze(text):
    """YAML without the writer's padding."""
    return " ".join(text.split())


class MergeCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def write(self, **files):
        for name, contents in files.items():
            Path(name).write_bytes(
                contents if isinstance(contents, bytes) else contents.encode()
            )

    def hotweave(self, *words, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(["hotweave", *words], stderr=subprocess.PIPE, **options)
        out, err = (done.stdout or b"").decode(), done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, err)
        return out, err

    def merge(self, *words):
        """The result of a merge that has nothing to say."""
        out, err = self.hotweave("merge", *words)
        self.assertEqual(err, "")
        return out

    def merged(self, *inputs, options=()):
        """The same, given the contents of the inputs `a`, `b` and so on."""
        files = dict(zip("abcdef", inputs))
        self.write(**files)
        return self.merge(*options, *files)

    def warned(self, inputs, pattern, options=()):
        files = dict(zip("abcdef", inputs))
        self.write(**files)
        out, err = self.hotweave("merge", *options, *files)
        self.assertRegex(err, "warning: " + pattern)
        return out

    def refused(self, inputs, pattern, options=()):
        files = dict(zip("abcdef", inputs))
        self.write(**files)
        _, err = self.hotweave("merge", "-o", "out", *options, *files, status=1)
        self.assertRegex(err, "error: " + pattern)
        self.assertFalse(Path("out").exists())

    def damaged(self, text, line, cause, dropped, other=GOOD):
        """Merges `text` with `other` in both orders, and returns the result."""
        self.write(bad=text, good=other)
        out, err = self.hotweave("merge", "bad", "good")
        self.assertRegex(err, f"warning: bad:{line}: .*{cause}")
        self.assertRegex(err, f"dropped {dropped} records? from 1 damaged file of 2\n$")
        self.assertEqual(self.hotweave("merge", "good", "bad"), (out, err))

        _, err = self.hotweave("merge", "--strict", "-o", "out", "good", "bad", status=1)
        self.assertRegex(err, f"error: bad:{line}: .*{cause}")
        self.assertFalse(Path("out").exists())
        found, _ = self.hotweave("check", "good", "bad", status=1)
        self.assertRegex(found, f"(?m)^bad:{line}: .*{cause}")
        return out
