"""The set-up and reporting that the experiments have in common."""

import argparse
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from dev.harness.commands import JOBS, run_attached
from dev.harness.toolchain import CHECKOUT, compiler_release
from dev.harness.workspace import Workspace, write_json

from .compiler_workloads import Re2c, Tcc
from .cppcheck_workload import Cppcheck
from .interpreter_workloads import Gawk, Lua, Mujs, Perl
from .options import schedule_of
from .paired_statistics import CONFIDENCE
from .pgbench_workload import Pgbench
from .pipeline import BoundProfile, Build, Pipeline, Recording, Training
from .postgres_workload import Postgres
from .redis_workload import Redis
from .ripgrep_workload import Ripgrep
from .sqlite_workload import Sqlite
from .timing import Times, time_builds
from .workload import LinkCommand, Workload

WORKLOADS: dict[str, type[Workload]] = {
    "sqlite": Sqlite,
    "postgres": Postgres,
    "pgbench": Pgbench,
    "cppcheck": Cppcheck,
    "lua": Lua,
    "mujs": Mujs,
    "gawk": Gawk,
    "perl": Perl,
    "tcc": Tcc,
    "re2c": Re2c,
    "redis": Redis,
    "ripgrep": Ripgrep,
}
# Ten seconds at this rate make the 100,000 samples that the figures are for.
SAMPLE_OPTIONS = ["--frequency", "10000"]


def open_workload(name: str, work: Path) -> Workload:
    run_attached([CHECKOUT / "utils/install-packages", "workloads"])
    return WORKLOADS[name](Workspace(work))


class Experiment:
    """A pipeline and a stopwatch, set up from the command line."""

    def __init__(self, name: str, workload: str, options: argparse.Namespace) -> None:
        self.name = name
        self.options = options
        self.workload = open_workload(workload, options.work)
        self.pipeline = Pipeline(self.workload, options.hotweave)
        self.baselines = Pipeline(
            self.workload, options.baseline_with or options.hotweave
        )

    def baseline(self, objects: LinkCommand) -> Build:
        return self.baselines.link("baseline", objects)

    def record(self, build: Build, mode: str) -> Recording:
        words = self.options.record_options
        if words is None:
            words = SAMPLE_OPTIONS if mode == "sample" else []
        training = Training(mode, self.options.training_units, words, self.options.take)
        return self.pipeline.record(build.binary, training)

    def relink(
        self, objects: LinkCommand, profile: BoundProfile, options: Sequence[str] = ()
    ) -> Build:
        flags = self.options.link_flags
        return self.pipeline.link("relinked", objects, profile, options, flags)

    def time(self, builds: Mapping[str, Build]) -> Times | None:
        """The first build is the baseline. Returns None under --build-only."""
        binaries = {name: build.binary for name, build in builds.items()}
        if self.options.build_only:
            for name, binary in binaries.items():
                print(f"{name}: {binary}")
            return None
        return time_builds(self.workload, binaries, schedule_of(self.options))

    def save(self, results: Mapping[str, object], times: Times) -> None:
        path = self.write_details(results, times)
        rounds = len(next(iter(times.values())))
        print(
            f"\nMedians of {rounds} paired rounds, with {CONFIDENCE:.0%} intervals. "
            f"Every output equalled the baseline's.\nDetails: {path}"
        )

    def write_details(self, results: Mapping[str, object], times: Times) -> Path:
        file_name = f"{self.workload.title}-{self.name}.json"
        path = self.options.json or self.workload.workspace.folder / file_name
        rounds = len(next(iter(times.values())))
        details: dict[str, object] = {
            "workload": self.workload.title,
            **conditions(self.options),
            "link_flags": self.options.link_flags,
            "rounds": rounds,
            **results,
            "seconds": times,
        }
        write_json(path, details)
        return path


def conditions(options: argparse.Namespace) -> dict[str, object]:
    """The machine and the settings that a file of results was measured with."""
    return {
        "processor": processor(),
        "cores": JOBS,
        "compiler": compiler_release(),
        "training_units": options.training_units,
        "turn_milliseconds": options.turn,
        "confidence": CONFIDENCE,
    }


def save_results(
    options: argparse.Namespace, name: str, results: Mapping[str, object]
) -> None:
    """Writes a benchmark's JSON, with the machine that it was measured on."""
    path = options.json or options.work / f"{name}.json"
    machine = {"processor": processor(), "cores": JOBS, "compiler": compiler_release()}
    write_json(path, {**machine, **results})
    print(f"Details: {path}")


def processor() -> str:
    """Clouds give several generations one name, so the family and model follow it."""
    facts = dict(re.findall(r"(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    if "cpu family" not in facts:
        return platform.machine()
    return f"{facts['model name']}, family {facts['cpu family']}, model {facts['model']}"
