"""The chart shows what the results hold, and their text stays text."""

import json
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from dev.benchmarks.chart import draw, read_groups
from dev.harness.commands import Failure


def row(tool, mode, speed):
    speedup = {"value": speed, "low": speed - 0.01, "high": speed + 0.01}
    return {"tool": tool, "mode": mode, "speedup": speedup}


def chart_of(result):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "result.json")
        path.write_text(json.dumps(result))
        return ElementTree.fromstring(draw(read_groups(path)))


class ChartTest(unittest.TestCase):
    def test_bars_are_as_long_as_the_gains(self):
        rows = [
            row("baseline", None, 1),
            row("hotweave", "trace", 1.4),
            row("bolt", "trace", 1.1),
            row("llvm", None, 0.9),
        ]
        chart = chart_of({"workload": "<a&b>", "pgo": True, "rows": rows})
        bars = chart.findall("{*}rect")[1:]
        ours, bolts, slower = (float(bar.get("width")) for bar in bars)
        self.assertAlmostEqual(ours / bolts, 4, places=2)
        self.assertEqual(slower, 0)
        texts = {text.text for text in chart.findall("{*}text")}
        self.assertLessEqual({"<a&b> with PGO, trace", "1.40×", "0.90×"}, texts)
        self.assertNotIn("<a&b> with PGO", texts)

    def test_other_results_are_refused(self):
        with self.assertRaisesRegex(Failure, "result.json holds no comparison"):
            chart_of({"workload": "sqlite", "speedup": {}})
