"""How fast is each release of a server that is built from recordings of the last?

Three releases of Redis are made by the commands in docs/tasks/production.md, with
edits between them. Each stage is kept, so a run that was stopped goes on where it was.
"""

import argparse
import contextlib
import itertools
import json
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from dev.harness.arguments import at_least
from dev.harness.commands import Command, Failure, Run, output_of
from dev.harness.snapshot import snapshot_hotweave
from dev.harness.workspace import Workspace, write_json

from .debian_source import fetch_source, unpack
from .experiment import save_results
from .merge_bench import measure
from .options import add_report_arguments
from .paired_statistics import MIN_ROUNDS, Estimate, speedup
from .redis_service import BUILD, EXTRA_RULES, PROGRAMS, make_batches, serving
from .source_edits import SourceEdits
from .tables import format_ratio, print_table

STAGES = [
    *["plain-1", "release-1", "record-1", "plain-2", "release-2", "record-2"],
    *["plain-3", "release-3", "time", "fleet"],
]
# Of the functions that ran, between one release and the next.
SHARE_EDITED = 0.1
BATCHES, BATCHES_PER_TURN = 2000, 100
TIMING_SEED = 100
FLEET_SIZES = [100, 1000, 10_000]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seconds", type=at_least(1), default=60, help="the length of a recording")
    add("--releases", type=int, choices=[2, 3], default=3, help="how many to make")
    add("--rounds", type=at_least(MIN_ROUNDS), default=21, metavar="N")
    add("--until", choices=STAGES, default=STAGES[-1], help="stop after this stage")
    add_report_arguments(parser)


class History:
    """One tree of Redis, and the folder that each stage has filled."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.workspace = Workspace(options.work)
        self.archive = fetch_source(self.workspace, "redis")
        snapshot = snapshot_hotweave(self.workspace, options.hotweave)
        self.hotweave = snapshot / "bin/hotweave"
        self.key = [snapshot, self.archive, options.seconds]
        self.home = self.workspace.step("releases-home", self.key, self._unpack)
        self.tree, self.store = self.home / "tree", self.home / "store"
        self.releases = range(1, options.releases + 1)
        self.stages: dict[str, Path] = {}

    def _unpack(self, folder: Path) -> None:
        for name in ["tree", "original"]:
            unpack(self.archive, folder / name, folder / "log")
        (folder / "tree/src/extra.mk").write_text(EXTRA_RULES)
        (folder / "runs").mkdir()

    def run_stage(self, stage: str) -> None:
        kind, _, number = stage.partition("-")
        makers: dict[str, Callable[[Path], None]] = {
            "plain": lambda folder: self._plain(int(number), folder),
            "release": lambda folder: self._release(int(number), folder),
            "record": lambda folder: self._record(int(number), folder),
            "time": self._time,
            "fleet": self._fleet,
        }
        extent = [self.options.releases, self.options.rounds]
        key = [self.key, None if number else extent]
        self.stages[stage] = self.workspace.step(f"releases-{stage}", key, makers[kind])

    def _edit(self, share: float, folder: Path) -> None:
        """One seed and a growing share keep the earlier releases' edits."""
        first = self.stages["record-1"] / "run.unbound"
        merge: Command = [self.hotweave, "merge", "--symbols", self.store]
        output_of([*merge, "-o", folder, first])
        show: Command = [self.hotweave, "show", "--text"]
        ran = {
            line.split()[-1]
            for profile in folder.glob("*.hwp")
            for line in output_of([*show, profile]).splitlines()
            if "%  " in line
        }
        edits, original = SourceEdits(ran, share, seed=1), self.home / "original"
        for path in [*original.glob("src/*.c"), *original.glob("deps/lua/src/*.c")]:
            copy = self.tree / path.relative_to(original)
            text = edits.edit(path.read_text("latin-1"))
            if text != copy.read_text("latin-1"):
                copy.write_text(text, "latin-1")

    def _build(self, options: Command, folder: Path) -> None:
        words: Command = [self.hotweave, "build", *options, "--json", folder / "json"]
        Run([*words, "--", *BUILD], folder / "log", self.tree).complete()
        for name in PROGRAMS:
            output_of(["strip", self.tree / "src" / name, "-o", folder / name])

    def _plain(self, number: int, folder: Path) -> None:
        if number > 1:
            self._edit(SHARE_EDITED * (number - 1), folder)
        # With a folder that remembers nothing, this is ThinLTO without probes.
        self._build(["--prepare", "--profiles", folder / "none"], folder)

    def _release(self, number: int, folder: Path) -> None:
        later: Command = ["--recordings", self.home / "runs"]
        options: Command = ["--guided", "--prepare"] if number == 1 else later
        self._build([*options, "--symbols", self.store], folder)

    def _record(self, number: int, folder: Path) -> None:
        output = folder / "run.unbound"
        batches = itertools.cycle(make_batches(number, BATCHES))
        with serving(self.stages[f"release-{number}"], folder) as service:
            words: Command = [self.hotweave, "record", "--unbound", "-o", output]
            limits = [f"--pid={service.pid}", f"--duration={self.options.seconds}"]
            recording = Run([*words, *limits], folder / "recorder.log")
            with recording.start() as recorder:
                while recorder.poll() is None:
                    service.ask(next(batches))
            recording.check(recorder.returncode)
        shutil.copy(output, self.home / f"runs/{number}.unbound")

    def _time_round(self, builds: list[Path], batches: list[bytes]) -> list[float]:
        """The servers take short turns, so that the machine's drift hits all alike."""
        with contextlib.ExitStack() as stack:
            services = [
                stack.enter_context(
                    serving(build, stack.enter_context(self.workspace.scratch()))
                )
                for build in builds
            ]
            before = [each.processor_seconds() for each in services]
            for start in range(0, len(batches), BATCHES_PER_TURN):
                for service in services:
                    for batch in batches[start : start + BATCHES_PER_TURN]:
                        service.ask(batch)
            if len({each.replies.digest() for each in services}) != 1:
                raise Failure(f"{builds} gave different replies")
            after = [each.processor_seconds() for each in services]
        return [end - start for start, end in zip(before, after)]

    def _time(self, folder: Path) -> None:
        batches = make_batches(TIMING_SEED, BATCHES)
        times: dict[str, list[float]] = {}
        for round_number in range(self.options.rounds):
            for number in self.releases:
                names = [f"plain-{number}", f"release-{number}"]
                if round_number % 2:
                    names.reverse()
                builds = [self.stages[name] for name in names]
                for name, seconds in zip(names, self._time_round(builds, batches)):
                    times.setdefault(name, []).append(seconds)
        write_json(folder / "json", times)

    def _fleet(self, folder: Path) -> None:
        """The fleet's recordings are hard links to the real ones."""
        real = sorted((self.home / "runs").iterdir())
        merge: Command = [self.hotweave, "merge", "--strict", "--symbols", self.store]
        rows = []
        for count in FLEET_SIZES:
            runs = folder / "runs"
            runs.mkdir()
            for number in range(count):
                os.link(real[number % len(real)], runs / f"web{number}.unbound")
            cost = measure([*merge, "-o", folder, runs], folder)
            size = sum(each.stat().st_size for each in runs.iterdir())
            rows.append({"recordings": count, "bytes": size, "seconds": cost.seconds})
            rows[-1]["peak_bytes"] = cost.peak_bytes
            shutil.rmtree(runs)
        write_json(folder / "json", rows)

    def result(self, stage: str) -> Any:
        return json.loads((self.stages[stage] / "json").read_text())

    def stripped_size(self, stage: str) -> int:
        return sum((self.stages[stage] / name).stat().st_size for name in PROGRAMS)


def _describe_releases(history: History) -> Iterator[dict[str, Any]]:
    times = history.result("time")
    for number in history.releases:
        plain, release = f"plain-{number}", f"release-{number}"
        yield {
            "release": number,
            "speed": speedup(times[plain], times[release]),
            "growth": history.stripped_size(release) / history.stripped_size(plain),
            "programs": history.result(release)["programs"],
        }


def _row(release: dict[str, Any]) -> list[str]:
    speed: Estimate = release["speed"]
    edited = [
        f"{Path(each['name']).name} {each['edited_share']:.0%}"
        for each in release["programs"]
        if each["optimized"]
    ]
    growth = f"{release['growth']:.2f}"
    return [str(release["release"]), format_ratio(speed), growth, ", ".join(edited)]


def run(options: argparse.Namespace) -> None:
    # The recordings name the system's libraries too, which no server need be asked for.
    os.environ["DEBUGINFOD_URLS"] = ""
    history = History(options)
    for stage in STAGES[: STAGES.index(options.until) + 1]:
        if options.releases == 3 or stage not in ["record-2", "plain-3", "release-3"]:
            history.run_stage(stage)
    if "time" not in history.stages:
        return
    releases = list(_describe_releases(history))
    headings = ["Release", "Speed over plain", "Size over plain", "Edited"]
    print_table(headings, [_row(each) for each in releases])
    if "fleet" not in history.stages:
        return
    fleet = history.result("fleet")
    rows = [
        [f"{each['recordings']:,}", f"{each['bytes'] / 1e6:.0f}"]
        + [f"{each['seconds']:.2f}", f"{each['peak_bytes'] / 2**20:.1f}"]
        for each in fleet
    ]
    print_table(["Recordings", "MB", "Seconds", "Peak MiB"], rows)

    details = {
        "source": history.archive.name,
        "recorded_seconds": options.seconds,
        "share_edited": SHARE_EDITED,
        "rounds": options.rounds,
        "releases": releases,
        "fleet": fleet,
        "processor_seconds": history.result("time"),
    }
    save_results(options, "redis-releases", details)
