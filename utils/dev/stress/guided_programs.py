"""Guides generated C and C++ programs, and compares them with their baselines.

A seed picks the program and how it is built, so a failure is repeated by
`--first-seed SEED --count 1`. Each guided program is linked under every ICF mode.
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from dev.harness.arguments import at_least
from dev.harness.commands import JOBS, Command, Failure, output_of
from dev.harness.toolchain import CHECKOUT, llvm_tool

from .program_source import Source
from .scenes import scenes_for

ICF_MODES = ["none", "safe", "all"]
LTO_KINDS = [["-flto=thin"]] * 4 + [["-flto"], []]
# How a library binds its own functions. Only the first lets another preempt them.
BINDINGS = ["default", "default", "hidden", "symbolic", "script"]
SCENES_IN_A_PROGRAM = 3
TRAINING_TURNS = 150_000
CHECKING_TURNS = 1000
# A baseline needs under a quarter of this.
STACK_BYTES = 1 << 20
# Two files of one name, as real projects have.
MODULE_NAMES = ["one/util", "two/util", "other"]


@dataclass(frozen=True)
class Result:
    problem: str = ""
    has_promotion: bool = False
    has_inlining: bool = False


class Trial:
    """One program in a folder of its own."""

    def __init__(self, seed: int, hotweave: Path, folder: Path) -> None:
        self.hotweave, self.folder = hotweave, folder
        self.chance = chance = random.Random(seed)
        is_cxx = chance.random() < 0.6
        self.binding = chance.choice(BINDINGS) if chance.random() < 0.4 else None
        self.lto = chance.choice(LTO_KINDS)
        self.suffix = ".cpp" if is_cxx else ".c"
        compiler = llvm_tool("clang++" if is_cxx else "clang")
        level = chance.choice(["-O2", "-O2", "-O3"])
        self.clang: Command = ["env", "-C", folder, compiler, level, "-w", "-fuse-ld=lld"]
        self.output = folder / ("libprogram.so" if self.binding else "program")

        modules: list[list[str]] = [[] for _ in MODULE_NAMES]
        self.source = Source(chance, is_cxx, self.binding == "default", modules)
        modules[0].append("volatile u64 sink;")
        for scene in chance.sample(scenes_for(self.source), SCENES_IN_A_PROGRAM):
            scene(self.source)

    def write_files(self) -> None:
        texts = dict(zip(MODULE_NAMES, self.source.modules))
        texts |= {"main": [self.source.main()], "overrides": self.source.overrides}
        for name, lines in texts.items():
            path = self.folder / (name + self.suffix)
            path.parent.mkdir(exist_ok=True)
            path.write_text("\n".join([*self.source.header, *lines, ""]))
        exports = " ".join(f"*{scene}*;" for scene in self.source.scenes)
        (self.folder / "exports").write_text(f"{{ global: {exports} local: *; }};\n")

    def flags(self, *options: str | Path) -> list[str]:
        path = self.folder / "flags"
        return [output_of([self.hotweave, "flags", "--response-file", path, *options]).strip()]

    def compile(self, more: list[str]) -> None:
        flags = [*self.lto, "-ffunction-sections", *more]
        if self.binding:
            flags += ["-fPIC"] + ["-fvisibility=hidden"] * (self.binding == "hidden")
        for name in MODULE_NAMES:
            output_of([*self.clang, *flags, "-c", name + self.suffix, "-o", name + ".o"])

    def link(self, icf: str, more: list[str]) -> None:
        words = [*self.lto, f"-Wl,--icf={icf},--threads=1", *more]
        # Links that differ only in ICF then share their code generation.
        words += ["-Wl,--thinlto-cache-dir=cache"]
        words += [name + ".o" for name in MODULE_NAMES]
        words += ["-shared"] if self.binding else ["main.o"]
        if self.binding == "symbolic":
            words += ["-Wl,-Bsymbolic-functions"]
        if self.binding == "script":
            words += ["-Wl,--version-script=exports"]
        output_of([*self.clang, *words, "-o", self.output])

    def prepare(self, *options: str | Path) -> list[str]:
        """Does the compiling that Hotweave's `options` need. Returns a link's flags."""
        if self.lto:
            return [*self.flags(*options), "-Wl,-mllvm,-verify-machineinstrs"]
        self.compile([*self.flags("--compile", *options), "-mllvm", "-verify-machineinstrs"])
        return self.flags("--link", *options)

    def build_baseline(self, icf: str) -> None:
        output_of([*self.clang, "-c", "main" + self.suffix])
        self.compile([])
        self.link(icf, [])
        if self.binding:
            finds_library = ["-L.", "-lprogram", "-Wl,-rpath,$ORIGIN"]
            output_of([*self.clang, "main.o", *finds_library, "-o", "program"])
        if self.source.overrides:
            shared = ["-shared", "-fPIC", "overrides" + self.suffix]
            output_of([*self.clang, *shared, "-o", "overrides.so"])

    def behaviour(self) -> str:
        preload = f"{self.folder}/overrides.so" if self.source.overrides else ""
        limits = ["prlimit", f"--stack={STACK_BYTES}", "--cpu=20", "--core=0"]
        program = [str(self.folder / "program"), str(CHECKING_TURNS), "check"]
        command = [*limits, "env", f"LD_PRELOAD={preload}", *program]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return f"{done.stdout}status {done.returncode}"

    def record(self, guide: Path) -> None:
        """On a fast processor, a short training may hold too few bursts."""
        request: Command = ["record", "--mode=trace", "--binary", self.output, "-o", guide]
        for turns in [TRAINING_TURNS, 8 * TRAINING_TURNS, 64 * TRAINING_TURNS]:
            training: Command = [self.folder / "program", str(turns)]
            try:
                output_of([self.hotweave, *request, "--", *training])
                self.flags("--guide", guide)
                return
            except Failure as error:
                last = error
        raise last

    def run(self) -> Result:
        self.write_files()
        recorded_icf, guide = self.chance.choice(ICF_MODES), self.folder / "guide.hwp"
        self.build_baseline(recorded_icf)
        expected = self.behaviour()
        if not expected.endswith("status 0"):
            raise Failure(f"the baseline fails: {expected}")
        self.link(recorded_icf, self.prepare("--probes"))
        self.record(guide)
        flags = self.prepare("--guide", guide)
        for icf in ICF_MODES:
            self.link(icf, flags)
            if (found := self.behaviour()) != expected:
                raise Failure(f"with --icf={icf}, it gives\n{found}\nand not\n{expected}")
        check: Command = ["verify", "--json", "--min-share=0", "--guide", guide]
        verdict = json.loads(output_of([self.hotweave, *check, self.output]))
        shares = [verdict.get(key, {"share": 0})["share"] for key in ["promoted", "inlined"]]
        return Result("", shares[0] > 0, shares[1] > 0)


def try_seed(seed: int, hotweave: Path) -> Result:
    folder = Path(tempfile.mkdtemp(prefix="stress-guided-"))
    try:
        result = Trial(seed, hotweave, folder).run()
    except Failure as error:
        print(f"seed {seed}, kept in {folder}: {error}", flush=True)
        return Result(str(error))
    shutil.rmtree(folder)
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--count", type=at_least(1), default=2000, help="of programs (default: %(default)s)")
    add("--first-seed", type=int, default=1)
    add("--jobs", type=at_least(1), default=JOBS)
    add("--hotweave", type=Path, default=CHECKOUT / "build/bin/hotweave")
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.count)
    hotweave = options.hotweave.resolve()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda seed: try_seed(seed, hotweave), seeds))
    failed = sum(bool(each.problem) for each in results)
    print(
        f"seeds {seeds[0]} to {seeds[-1]}: {len(results) - failed} programs match their "
        f"baselines and {failed} do not; "
        f"{sum(each.has_promotion for each in results)} have a promoted call, and "
        f"{sum(each.has_inlining for each in results)} a newly inlined one"
    )
    return int(failed > 0)
