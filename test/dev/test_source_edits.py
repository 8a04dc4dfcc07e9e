"""The edits that age a profile must keep a program's results."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from dev.benchmarks.source_edits import EDITS, SourceEdits
from dev.benchmarks.stale_bench import Change, measure_change

SOURCE = r"""#include <stdio.h>
#define CLAMP(x) \
  do { x++; \
    if (x > 900) x = 900; } while (0)

static int
mix(int x)
{
  const char *text = "};\n if (";
  if (x % 2)
    x += text[1];
  else
    if (x % 3) x *= 2;
  /* not an end:
} */
  while (x > 50)
    if (--x % 7 == 0) break;
  CLAMP(x);
  if (x & 4 ? x & 1 : x & 2) {
    if (x > 20 && x < 40) return -x;
  }
  return x;
}

int main(void){
  int sum = 0;
  if( sum==0 ) for (int i = 0; i < 99; i++) printf("%d\n", sum += mix(i));
}
"""


def output_of(source):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        command = ["clang", "-w", "-xc", "-", "-o", program]
        subprocess.run(command, input=source, text=True, check=True)
        return subprocess.check_output([program])


class SourceEditsTest(unittest.TestCase):
    def test_every_kind_of_edit_keeps_the_output(self):
        edited = [
            SourceEdits({"mix", "main"}, 1, seed).edit(SOURCE) for seed in range(12)
        ]
        for edit in EDITS:
            self.assertTrue(any(edit in source for source in edited), edit)
        self.assertEqual({output_of(source) for source in edited}, {output_of(SOURCE)})

    def test_touches_only_the_named_functions(self):
        start = SOURCE.index("int main")
        edited = SourceEdits({"mix"}, 1, 1).edit(SOURCE)
        self.assertNotIn(SOURCE[:start], edited)
        self.assertTrue(edited.endswith(SOURCE[start:]))
        self.assertEqual(SourceEdits({"other"}, 1, 1).edit(SOURCE), SOURCE)

    def test_edits_about_the_share_asked(self):
        names = [f"f{number}" for number in range(1000)]
        source = "".join(
            f"void {name}(int x) {{\n  if (x) {{}}\n}}\n" for name in names
        )
        edited = SourceEdits(set(names), 0.4, 1).edit(source)
        self.assertAlmostEqual(edited.count("\n  if (x) {}"), 600, delta=50)


class ChangeTest(unittest.TestCase):
    def test_counts_hot_functions_that_only_the_edits_kept_from_applying(self):
        verdicts = [
            ("same", "applied", 1 / 2),
            ("edited", "stale", 1 / 4),
            ("assembly", "skipped", 1 / 8),
            ("rewritten", "skipped", 31 / 256),
            ("lukewarm", "stale", 1 / 256),
        ]
        functions = [dict(zip(["name", "status", "share"], each)) for each in verdicts]
        stale = {"functions": functions, "stale": {"share": 65 / 256}}
        fresh = {"functions": [{"name": "assembly", "status": "skipped"}]}
        self.assertEqual(measure_change(stale, fresh), Change(4, 2, 3 / 8, 65 / 256))
