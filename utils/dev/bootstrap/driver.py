"""Builds clang with ThinLTO, records it compiling C++, relinks and installs it.

Run the same command again to resume. Words after `--` go to CMake.
"""

import argparse
import sys
from pathlib import Path

from dev.harness.arguments import MODES, add_hotweave_argument, at_least
from dev.harness.commands import JOBS, run_script

from .stages import Bootstrap


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="utils/bootstrap/run", description=__doc__)
    add = parser.add_argument
    add("source", type=Path, help="an llvm-project tree")
    add("work", type=Path, help="keeps builds, profiles and logs")
    add("--prefix", type=Path, metavar="DIR", help="install the result here")
    add("--mode", choices=MODES, default="auto", help="(default: %(default)s)")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--pgo", action="store_true", help="build with PGO first, and lay that out")
    either("--guided", action="store_true", help="record a guide first, and follow it")
    for name, default, meaning in [
        ("--training-files", 48, "files to train on"),
        ("--checked-files", 12, "other files, whose objects must not change"),
        ("--jobs", JOBS, "commands at a time"),
    ]:
        described = f"{meaning} (default: %(default)s)"
        add(name, type=at_least(1), default=default, metavar="N", help=described)
    add_hotweave_argument(parser)

    words = [*sys.argv[1:], "--"]
    dashes = words.index("--")
    options = parser.parse_args(words[:dashes])
    options.cmake_options = words[dashes + 1 : -1]
    return options


if __name__ == "__main__":
    run_script(lambda: Bootstrap(parse_arguments()).complete())
