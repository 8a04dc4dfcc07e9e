import gzip
import re
import subprocess
import tempfile
from pathlib import Path

from support import GOOD, MergeCase, bolt_yaml, function

BRANCHES = [
    "0 [unknown] 0 1 main 0 0 1\n",
    "1 a\\ b/1 1f 1 f 0 12 3456\n",
    "1 f add 1 f bee 0 78\n",
    "4 f 8 3 [unknown] 7ff0 90\n",
]
SAMPLES = ["1 f 10 123\n", "1 g/1 abc 45\n"]


class Cuts(MergeCase):
    def merge_cut(self, data, good):
        folder = tempfile.mkdtemp(dir=".")
        self.write(**{f"{folder}/good": good, f"{folder}/cut": data})
        out, err = self.hotweave("merge", "good", "cut", "good", cwd=folder)
        self.assertNotIn("good:", err)
        self.results.add(out)
        return out, err

    def setUp(self):
        super().setUp()
        self.results = set()

    def tearDown(self):
        files = {f"result{number}": out for number, out in enumerate(self.results)}
        self.write(**files)
        self.hotweave("check", *files)

    def check_fdata(self, header, records, good):
        text = header + "".join(records)
        for size in range(len(text)):
            with self.subTest(cut=text[:size]):
                out, err = self.merge_cut(text[:size], header + good)
                *whole, rest = text[:size].split("\n")
                expected = header.splitlines() + [good[:-2] + "10"]
                expected += whole[header.count("\n") :]
                # A cut inside the count leaves a record, with the warning.
                if size > len(header) and rest[-1:].isdigit():
                    uncut = text.splitlines()[len(whole)]
                    expected += [rest] * (rest.count(" ") == uncut.count(" "))
                self.assertCountEqual(out.splitlines(), expected)
                if rest:
                    self.assertIn(f"warning: cut:{len(whole) + 1}: ", err)
                elif size <= len(header):
                    self.assertIn("cut:1: the file holds no records", err)

    def test_branches(self):
        self.check_fdata("", BRANCHES, GOOD)

    def test_samples(self):
        self.check_fdata("no_lbr cycles:u:\nboltedcollection\n", SAMPLES, "1 a 0 5\n")

    def test_yaml(self):
        functions = [function("f", 1, 123, calls=[(2, 456)]), function("'g/1'", 2, 789)]
        text = bolt_yaml(*functions)
        good = bolt_yaml(function("f", 1, 1000))
        for size in range(len(text.rstrip())):
            with self.subTest(cut=text[:size]):
                out, err = self.merge_cut(text[:size], good)
                last_line = len(text[:size].splitlines()) or 1
                self.assertIn(f"warning: cut:{last_line}: ", err)
                counts = {int(n) for n in re.findall(r"(?:cnt|exec): +(\d+)", out)}
                self.assertLessEqual(counts, {2000, 2123, 456, 789})
                for whole, count in zip(functions, [2123, 789]):
                    if whole in text[:size]:
                        self.assertIn(f"cnt: {count} ", out)

    def test_compressed(self):
        text = "".join(BRANCHES).encode()
        zstd = subprocess.check_output(["zstd", "-c"], input=text)
        for packed in gzip.compress(text), zstd:
            for size in range(len(packed)):
                with self.subTest(cut=packed[:size]):
                    out, err = self.merge_cut(packed[:size], GOOD)
                    self.assertRegex(err, r"warning: cut:\d+: ")
                    lines = set(out.splitlines(keepends=True))
                    self.assertLessEqual(lines, {"1 a 1 1 a 2 0 10\n", *BRANCHES})


class Check(MergeCase):
    def test_finds_three_among_five_thousand(self):
        Path("all").mkdir()
        bad = {17: GOOD + "1 f 3", 2500: "", 4999: GOOD * 2 + "1 fo" + GOOD}
        for number in range(5000):
            Path(f"all/{number:04}").write_text(bad.get(number, GOOD))
        out, err = self.hotweave("check", "all", status=1)
        places = [line.split(": ")[0] for line in out.splitlines()]
        self.assertEqual(places, ["all/0017:2", "all/2500:1", "all/4999:3"])
        self.assertIn("checked 5000 files: 3 damaged", err)
