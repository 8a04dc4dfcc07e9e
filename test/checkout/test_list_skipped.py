"""utils/dev/scripts/list-skipped, on reports as lit and GoogleTest write them."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "utils/dev/scripts/list-skipped"

UNIT_REPORT = """<testsuites><testsuite>
<testcase classname="Simulator" name="Runs"/>
<testcase classname="Simulator" name="Traces">
<skipped message="/src/SimulatorTest.cpp:33&#x0A;tracing is forbidden here"/></testcase>
</testsuite></testsuites>"""


def lit_result(name: str, code: str, output: str) -> dict[str, str]:
    return {"name": f"Hotweave :: {name}", "code": code, "output": output}


class ListSkipped(unittest.TestCase):
    def listed(self, results: list[dict[str, str]], unit_report: str) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "lit.json").write_text(json.dumps({"tests": results}))
            Path(folder, "unit.xml").write_text(unit_report)
            words = [sys.executable, str(SCRIPT), folder]
            return subprocess.check_output(words, text=True).splitlines()

    def test_every_kind_of_skip(self) -> None:
        missing = "Test requires the following unavailable features: csmith"
        python = "test_a (m.C.test_a) ... ok\ntest_b (m.C.test_b) ... skipped 'no disk'\n"
        part = "+ echo SKIPPED: no other clang\nSKIPPED: no other clang\n"
        results = [
            lit_result("a.test", "UNSUPPORTED", missing),
            lit_result("b.test", "PASS", python),
            lit_result("c.test", "PASS", part),
        ]
        self.assertEqual(
            self.listed(results, UNIT_REPORT),
            [
                "Skipped: 4",
                "  Simulator.Traces: tracing is forbidden here",
                "  a.test: needs csmith",
                "  b.test, test_b: no disk",
                "  c.test, in part: no other clang",
            ],
        )

    def test_nothing_skipped(self) -> None:
        results = [lit_result("a.test", "PASS", "")]
        self.assertEqual(self.listed(results, "<testsuites/>"), ["Skipped: 0"])
