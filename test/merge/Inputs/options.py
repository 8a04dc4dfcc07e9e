import re
import subprocess
from pathlib import Path

from support import GOOD, MergeCase

# The options that collect all their values.
LISTS = {
    ("record", "--binary"),
    ("record", "--debug-file"),
    *((None, name) for name in ["--pid", "--plugin-option", "--weighted-input", "--weighted-share"]),
    *((None, name) for name in ["--recordings", "--require"]),
}
# What a subcommand's parser demands before it looks at anything else.
REQUIRED = {
    "check": ["a"],
    "diff": ["a", "b"],
    "evaluate": ["--profile=a", "--reference=b"],
    "report": ["-o=a", "--profile=b"],
    "show": ["a"],
    "verify": ["a"],
}
VALUES = {"--mode": "trace", "--format": "hwp", "--print": "exec"}


def help_of(*words: str) -> str:
    return subprocess.check_output(["hotweave", *words, "--help"], text=True)


class Repeated(MergeCase):
    def test_every_option_with_one_value_is_refused(self) -> None:
        tried = set()
        for command in re.findall(r"(?m)^  ([a-z][a-z-]*) +- ", help_of()):
            for option in re.findall(r"(?m)^  (--?[a-z][a-z-]*)[= ]<", help_of(command)):
                if {(command, option), (None, option)} & LISTS:
                    continue
                twice = [f"{option}={VALUES.get(option, 1)}"] * 2
                with self.subTest(command=command, option=option):
                    _, err = self.hotweave(command, *twice, *REQUIRED.get(command, []), status=2)
                    self.assertIn(f"error: {option} may be given only once", err)
                tried.add((command, option))
        self.assertLessEqual({("merge", "--binary"), ("build", "--train"), ("record", "-o")}, tried)

    def test_other_spellings_of_one_option_are_refused(self) -> None:
        self.write(a=GOOD, more="-o second")
        for words in [["-j1", "--jobs", "2"], ["@more"], ["--strict", "--strict=false"]]:
            _, err = self.hotweave("merge", "-o", "first", *words, "a", status=2)
            self.assertIn("may be given only once", err)
        self.assertFalse(Path("first").exists() or Path("second").exists())
        _, err = self.hotweave("flags", "--compile", "--link", status=2)
        self.assertRegex(err, "only one of --compile, .*--link, .* may be given")

    def test_the_recorder_refuses_too(self) -> None:
        done = subprocess.run(["hotweave-record", "-o", "a", "-o", "b", "--", "true"], stderr=subprocess.PIPE)
        self.assertEqual((done.returncode, done.stderr), (2, b"hotweave: error: -o may be given only once\n"))

    def test_switches_and_lists_may_repeat(self) -> None:
        self.write(a=GOOD)
        out = self.merge("-q", "-q", "--weighted-input=2,a", "--weighted-input=3,a")
        self.assertEqual(out, "1 a 1 1 a 2 0 25\n")
