"""Edits a small project at random in the current folder, and after each edit
compares a cached link with an uncached one. Some runs are killed first."""

import argparse
import contextlib
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

MODULES = ["a", "b", "c"]
LINK = "clang -O2 -flto=thin main.o a.o rest.a -Wl,@options".split()
LINKER_OPTIONS = [
    "",
    "--lto-O1",
    "-plugin-opt=-align-all-functions=6",
    "-mllvm -inline-threshold=0",
    "--icf=all",
]
PLUGIN_OPTIONS = ["-hotweave-split=true", "-hotweave-split=false", "-unroll-count=2"]
MAIN = r"""
int printf(const char *, ...);
unsigned a(unsigned), b(unsigned), c(unsigned);
volatile unsigned sink;
asm(".data\n.globl blob\nblob: .incbin \"blob.txt\"\n.byte 0\n.text");
extern char blob[];
int main(int argc, char **argv) { printf("%s %u\n", blob, a(argc) + b(argc) + c(argc)); }
"""
MODULE = r"""
#include "shared.h"
unsigned small_NAME(unsigned x) { return x * FACTOR; }
__attribute__((noinline)) static unsigned HELPER(unsigned x) {
  if (x % LIMIT == 0)
    sink = puts("rare") * x + sink;
  for (unsigned i = 0; i < (x & 7); ++i)
    sink += i * FACTOR;
  return x + 1;
}
__attribute__((noinline)) unsigned NAME(unsigned x) {
  if (x > 1000)
    return puts("NAME") + sink * x;
  return HELPER(x) + small_a(x) + small_c(sink);
}
"""
HEADER = """
int puts(const char *);
unsigned small_a(unsigned), small_c(unsigned);
extern volatile unsigned sink;
"""


def run(*words: str) -> str:
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


class Project:
    def __init__(self, dice: random.Random, make_profile: str) -> None:
        self.dice = dice
        self.plugin_option = PLUGIN_OPTIONS[0]
        self.is_guided = self.has_profile = False
        Path("main.c").write_text(MAIN)
        Path("options").write_text("")
        Path("shared.h").write_text(HEADER + "#define LIMIT 7\n")
        self.edit_blob()
        for name in MODULES:
            self.write_module(name, "helper")
        self.compile("main", *MODULES)

        run("hotweave", "optimize", "--prepare", "--probes", "--", *LINK, "-o", "base")
        rules = ["a=50", "*=9", "*=700", "a:puts=9 b=4 helper:puts=30"]
        self.profiles = []
        for rule in rules:
            fdata = run(sys.executable, make_profile, "base", *rule.split())
            Path("p.fdata").write_text(fdata)
            run("hotweave", "merge", "--binary", "base", "p.fdata", "-o", "p.hwp")
            self.profiles.append(Path("p.hwp").read_bytes())

    def write_module(self, name: str, helper: str) -> None:
        text = MODULE.replace("NAME", name).replace("HELPER", helper)
        factor = str(self.dice.randrange(3, 100_000))
        Path(f"{name}.c").write_text(text.replace("FACTOR", factor))

    def compile(self, *names: str) -> None:
        run("clang", "-O2", "-g", "-flto=thin", "-c", *(f"{name}.c" for name in names))
        Path("rest.a").unlink(missing_ok=True)
        run("llvm-ar", "rcs", "rest.a", "b.o", "c.o")

    def edit_source(self) -> None:
        name = self.dice.choice(MODULES)
        self.write_module(name, self.dice.choice(["helper", "renamed"]))
        self.compile(name)

    def edit_header(self) -> None:
        limit = self.dice.randrange(2, 99)
        Path("shared.h").write_text(HEADER + f"#define LIMIT {limit}\n")
        self.compile(*MODULES)

    def edit_blob(self) -> None:
        Path("blob.txt").write_text(str(self.dice.random()))

    def edit_linker_options(self) -> None:
        others = set(LINKER_OPTIONS) - {Path("options").read_text()}
        Path("options").write_text(self.dice.choice(sorted(others)))

    def edit_plugin_option(self) -> None:
        others = set(PLUGIN_OPTIONS) - {self.plugin_option}
        self.plugin_option = self.dice.choice(sorted(others))

    def edit_profile(self) -> None:
        self.has_profile = True
        Path("p.hwp").write_bytes(self.dice.choice(self.profiles))

    def drop_profile(self) -> None:
        self.has_profile = False

    def edit_guide(self) -> None:
        self.is_guided = True
        Path("guide.hwp").write_bytes(self.dice.choice(self.profiles))

    def drop_guide(self) -> None:
        self.is_guided = False

    def command(self, output: str, *options: str) -> list[str]:
        words = ["hotweave", "optimize", "--probes", "--min-share=0", *options]
        words.append("--profile=p.hwp" if self.has_profile else "--prepare")
        words.append(f"--plugin-option={self.plugin_option}")
        if self.is_guided:
            words.append("--guide=guide.hwp")
        return [*words, "--", *LINK, "-o", output]

    def kill_a_run(self, seconds: float) -> None:
        """Half of the time its linker lives on."""
        quiet = subprocess.DEVNULL
        command = self.command("app")
        with subprocess.Popen(
            command, stdout=quiet, stderr=quiet, start_new_session=True
        ) as victim:
            time.sleep(self.dice.uniform(0, seconds))
            self.dice.choice([os.kill, os.killpg])(victim.pid, signal.SIGKILL)


def kept_files() -> set[tuple[Path, int]]:
    """The linker of a killed run may still hold the lock, and be removing files
    that no longer fit. Waiting for it would spare the next run that race."""
    found = set()
    for path in Path("app.hotweave").glob("*cache/*.kept"):
        with contextlib.suppress(FileNotFoundError):
            found.add((path, path.stat().st_mtime_ns))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--make-profile", required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--steps", type=int, required=True)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    project = Project(dice, options.make_profile)
    edits = [
        *[project.edit_profile] * 5,
        *[project.edit_source] * 3,
        *[project.edit_blob, project.edit_guide] * 2,
        project.edit_header,
        project.edit_linker_options,
        project.edit_plugin_option,
        project.drop_profile,
        *[project.drop_guide] * 2,
    ]
    # Dealt like cards, so that a short run has every kind.
    deck = [edit for _ in range(options.steps) for edit in dice.sample(edits, len(edits))]
    run(*project.command("app"))
    seconds, warm_links = 0.0, 0
    for step, edit in enumerate(deck[: options.steps]):
        edit()
        if dice.random() < 0.4:
            project.kill_a_run(seconds)
            project.edit_profile()
        before, start = kept_files(), time.monotonic()
        run(*project.command("app"))
        seconds = time.monotonic() - start
        written = len(kept_files() - before)
        print(f"{step}: {edit.__name__}, {written} files written", flush=True)
        warm_links += written < len(MODULES)
        run(*project.command("full", "--no-cache"))
        if Path("app").read_bytes() != Path("full").read_bytes():
            sys.exit("the cached link differs from the uncached one")
        if not run("./app").startswith(Path("blob.txt").read_text()):
            sys.exit("the program holds an earlier blob.txt")

    if not warm_links:
        sys.exit("no link used the cache")
    # Two caches, and three files a module.
    if len(kept_files()) > 2 * 3 * (len(MODULES) + 1):
        sys.exit("the cache has grown")


if __name__ == "__main__":
    main()
