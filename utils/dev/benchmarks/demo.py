"""Makes a real program faster with one `hotweave build`, on its own build."""

import argparse
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass

from dev.harness.arguments import MODES, at_least
from dev.harness.commands import JOBS, Failure, run_script
from dev.harness.snapshot import snapshot_hotweave
from dev.harness.workspace import Workspace

from .cppcheck_workload import TIMING_FILES, TRAINING_FILES
from .debian_source import fetch_source, unpack
from .options import add_folder_arguments
from .paired_statistics import MIN_ROUNDS


@dataclass(frozen=True)
class Demo:
    """The commands run in the top folder of Debian's source, which is not edited."""

    package: str
    train: str
    # It works on other inputs than the training does.
    measure: str
    build: list[str]


MAKE = ["make", "-s", f"-j{JOBS}"]
# Each file is read from a copy, so that no header is found and the two commands
# share no text.
CPPCHECK = (
    "mkdir -p checked && cp {} checked && ./cppcheck --enable=all --inconclusive "
    "--max-configs=1 --quiet checked 2>&1 | cksum && rm -r checked"
)
LUA_TRAINING = (
    "local t = {} for i = 1, 600000 do t[i] = ('%d'):format(i * 7919 % 100003) end "
    "table.sort(t, function(a, b) return a < b end) print(#table.concat(t))"
)
LUA_TIMING = (
    "local n = {} for i = 1, 2000000 do local k = 'k' .. i * 31 % 5003 "
    "n[k] = (n[k] or 0) + #k end print(n.k7)"
)

DEMOS = {
    "cppcheck": Demo(
        "cppcheck",
        CPPCHECK.format(" ".join(TRAINING_FILES)),
        CPPCHECK.format(" ".join(TIMING_FILES)),
        [*MAKE, "CXXFLAGS=-std=c++11 -O2 -DNDEBUG -w", "cppcheck"],
    ),
    "sqlite": Demo(
        "sqlite3",
        "./speedtest1 --memdb --size 150 > /dev/null",
        "./speedtest1 --memdb --size 40 --without-rowid > /dev/null",
        ["sh", "-c", f"./configure -q CFLAGS=-O2 && {shlex.join(MAKE)} speedtest1"],
    ),
    "lua": Demo(
        "lua5.4",
        f'src/lua -e "{LUA_TRAINING}"',
        f'src/lua -e "{LUA_TIMING}"',
        # Its Makefile ignores the variable CC.
        [*MAKE, "CC=hotweave-cc", "posix"],
    ),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="utils/demo", description=__doc__)
    add = parser.add_argument
    add("program", nargs="?", choices=DEMOS, default="cppcheck")
    add("--mode", choices=MODES, help="how to record (default: auto)")
    add("--rounds", type=at_least(MIN_ROUNDS), metavar="N", help="(default: 15)")
    add_folder_arguments(parser)
    return parser.parse_args()


def announce(step: str) -> None:
    print(f"\n== {step}", flush=True)


def main() -> None:
    options = parse_arguments()
    demo = DEMOS[options.program]
    workspace = Workspace(options.work)
    hotweave = snapshot_hotweave(workspace, options.hotweave)

    tree = workspace.folder / f"demo-{options.program}"
    announce(f"Fetch {demo.package} from Debian, into {tree}")
    archive = fetch_source(workspace, demo.package)
    if tree.exists():
        shutil.rmtree(tree)
    unpack(archive, tree, tree.with_suffix(".log"))

    command = ["hotweave", "build", "--guided"]
    command += ["--train", demo.train, "--measure", demo.measure]
    command += [f"--mode={options.mode}"] if options.mode else []
    command += [f"--rounds={options.rounds}"] if options.rounds else []
    command += ["--", *demo.build]
    announce(f"Run this there:\n{shlex.join(command)}\n")
    env = {**os.environ, "PATH": f"{hotweave}/bin:{os.environ['PATH']}"}
    if status := subprocess.run(command, cwd=tree, env=env, check=False).returncode:
        raise Failure(f"hotweave ended with status {status}")


if __name__ == "__main__":
    run_script(main)
