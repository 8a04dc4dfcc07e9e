"""Finds lit checks that cannot fail, and parts of tests that skip in silence.

lit joins RUN lines with `&&` under `pipefail`, but without `set -e`.
"""

import re
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]

# A pattern for one command, and what is wrong with it.
FAULTS = {
    r"\bdo\b(?!.*(\|\| *(exit|return)|\buntil\b|\bsleep\b))(?=.*; *done\b)": (
        "only the loop's last round counts; end its body with '|| exit'"
    ),
    r"\|\| *true\b.*\| *not grep": "it passes if the command fails and prints nothing",
    r"<\(.*<\(|\bnot\b[^|&]*<\(": (
        "it passes if a command in '<( )' fails; write the output to a file"
    ),
    r"\bnot (cmp|diff)\b(?!.* -$)": (
        "it passes if a file is missing; use '%differ A B'"
    ),
    r"--disassemble-symbols[^|&]*\| *not grep": "it passes if the function is missing",
    r"%if (?!.*%else)": "it skips in silence; add '%else %{ echo SKIPPED: why %}'",
}


def commands(text: str) -> list[str]:
    """The RUN lines, with their continuations joined."""
    lines = re.findall(r"\bRUN: *(.*)", text)
    return "\n".join(lines).replace("\\\n", " ").splitlines()


def faults_of(command: str) -> list[str]:
    # A script in quotes, for another shell, has rules of its own.
    unquoted = re.sub(r"'[^']*'", "''", command)
    return [why for pattern, why in FAULTS.items() if re.search(pattern, unquoted)]


def unread_prefixes(text: str) -> set[str]:
    """FileCheck prefixes that have lines, but that no command asks for."""
    checks = text.split("#--- ")[0]
    directive = r"^(?:#|//|;)? *([A-Z][A-Z0-9-]*?)(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?:"
    written = set(re.findall(directive, checks, re.M))
    written -= {"RUN", "REQUIRES", "UNSUPPORTED", "DEFINE", "REDEFINE"}
    scripts = "\n".join(re.findall(r"\b(?:RUN|DEFINE): *(.*)", text))
    scripts += text.removeprefix(checks)
    read = set(re.findall(r"[A-Z][A-Z0-9-]*", scripts))
    return written - read - ({"CHECK"} if "FileCheck" in scripts else set())


def lit_tests() -> list[Path]:
    return [
        path
        for path in sorted(TESTS.rglob("*"))
        if path.suffix in (".test", ".c", ".cpp", ".ll")
        and not {"Inputs", "unit", "fuzz"} & set(path.relative_to(TESTS).parts)
    ]


class RunLines(unittest.TestCase):
    def test_every_check_can_fail(self) -> None:
        self.assertTrue(lit_tests())
        found = []
        for path in lit_tests():
            name, text = path.relative_to(TESTS), path.read_text()
            for command in commands(text):
                found += [f"{name}: {command}\n  {why}" for why in faults_of(command)]
            found += [f"{name}: nothing reads {each}" for each in unread_prefixes(text)]
        if found:
            self.fail("\n".join(["", *found]))

    def test_each_fault_is_found(self) -> None:
        for command in [
            "for x in a b; do check $x; done",
            "{ show || true; } | not grep bad",
            "diff <(list a) <(list b)",
            "not grep bad <(list a)",
            "not cmp -s a b",
            "llvm-objdump --disassemble-symbols=f app | not grep call",
            "%if tool %{ tool %}",
        ]:
            self.assertEqual(len(faults_of(command)), 1, command)
        self.assertEqual(faults_of("for x in a b; do check $x || exit; done"), [])
        text = "RUN: a | FileCheck %s\nCHECK: a\nLOST-NEXT: b\n"
        self.assertEqual(unread_prefixes(text), {"LOST"})
