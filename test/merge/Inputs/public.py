import os
import re
import subprocess
from pathlib import Path

from support import MergeCase

PROFILES = sorted(Path(os.environ["PROFILES"]).iterdir())


def totals(text):
    if text.startswith("---"):
        return [
            sum(map(int, re.findall(key + r":\s+(\d+)", text)))
            for key in ["cnt", "mis", "exec"]
        ]
    ends = (line.rpartition(" ")[2] for line in text.split("\n"))
    return [sum(int(end) for end in ends if end.isdigit())]


class Public(MergeCase):
    def test_every_file_is_sound(self):
        _, err = self.hotweave("check", *PROFILES)
        self.assertIn(f"checked {len(PROFILES)} files: 0 damaged", err)

    def test_every_count_doubles(self):
        for path in PROFILES:
            with self.subTest(path.name):
                if path.suffix == ".txt":
                    self.assertIn("needs --binary", self.hotweave("merge", path, status=1)[1])
                    continue
                text = subprocess.check_output(["zstd", "-dcf", path], text=True)
                before = totals(text)
                self.assertGreater(sum(before), 0)
                self.assertEqual(totals(self.merge(path, path)), [2 * n for n in before])
