"""What does a relink cost, for a first profile, a second recording and a guide?"""

import argparse
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

from dev.harness.arguments import MODES
from dev.harness.commands import Command, Cost, Failure
from dev.harness.commands import run as run_command
from dev.harness.workspace import file_digest, write_json

from .comparison import MEBIBYTE
from .experiment import WORKLOADS, Experiment
from .options import add_experiment_arguments
from .pipeline import Pipeline, Training
from .tables import print_table
from .workload import LinkCommand

PLAIN, FULL, BASELINE = "without Hotweave", "full link", "baseline, filling the cache"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("workload", nargs="?", choices=WORKLOADS, default="postgres")
    add(
        "--mode",
        choices=MODES,
        action="append",
        help="may be repeated (default: exact and trace)",
    )
    add(
        "--guided",
        action="store_true",
        help="time instead, once, a guided link after the one with probes",
    )
    # This benchmark reports medians with no interval, so one round is allowed.
    add_experiment_arguments(parser, min_rounds=1)
    parser.set_defaults(rounds=3)


class Links:
    """Each link is a step of its own, so an interrupted run resumes. All write
    one output, since the cache belongs to it."""

    def __init__(self, pipeline: Pipeline, objects: LinkCommand) -> None:
        self.pipeline, self.objects = pipeline, objects
        self.costs: dict[str, list[Cost]] = {}
        self.regenerated: dict[str, int] = {}
        inputs = [pipeline.snapshot.name, objects.words]
        self.home = pipeline.workspace.step("relink", inputs, lambda _: None)
        self.output = self.home / pipeline.workload.name
        self.cache = self.home / f"{self.output.name}.hotweave/cache"
        self.link: Command = [*objects.words, "-o", self.output]

    def optimize(self, *options: str | Path) -> Command:
        return [self.pipeline.hotweave, "optimize", *options, "--", *self.link]

    def time(
        self,
        name: str,
        command: Command,
        key: object = None,
        before: Callable[[], object] = lambda: None,
    ) -> Path:
        """Returns a folder with the output and the cache as the link left them."""

        def link(folder: Path) -> None:
            before()
            old = self._objects_in_cache()
            cost = run_command(command, folder / "log", self.objects.folder)
            made = len(self._objects_in_cache() - old)
            write_json(folder / "result.json", {"cost": cost, "made": made})
            (folder / self.output.name).hardlink_to(self.output)
            if self.cache.exists():
                _link_tree(self.cache, folder / "cache")

        inputs = [self.home.name, name, command, key]
        folder = self.pipeline.workspace.step("relink-link", inputs, link)
        result = json.loads((folder / "result.json").read_text())
        self.costs.setdefault(name, []).append(Cost(**result["cost"]))
        self.regenerated[name] = result["made"]
        return folder

    def time_after(self, earlier: Path, name: str, profile: Path, key: int) -> Path:
        def restore_cache() -> None:
            shutil.rmtree(self.cache, ignore_errors=True)
            _link_tree(earlier / "cache", self.cache)

        return self.time(name, self.optimize("--profile", profile), key, restore_cache)

    def compare(self, cached: Path, full: Path) -> None:
        if file_digest(cached / self.output.name) != file_digest(full / self.output.name):
            raise Failure("the cached link's output differs from the full link's")

    def _objects_in_cache(self) -> set[tuple[Path, int]]:
        kinds = ["*cache/plain-*", "*cache/profiled-*"]
        paths = [path for kind in kinds for path in self.cache.parent.glob(kind)]
        return {(path, path.stat().st_mtime_ns) for path in paths}


def _link_tree(source: Path, target: Path) -> None:
    """The cache replaces its files and never edits them, so hard links do."""
    shutil.copytree(source, target, copy_function=os.link)


def time_mode(links: Links, baseline: Path, training: Training, rounds: int) -> None:
    pipeline, program = links.pipeline, links.output.name
    recorded = baseline / program
    if training.mode == "exact":
        recorded = pipeline.link("baseline", links.objects).binary
    first, second = (
        pipeline.bind(pipeline.record(recorded, take)).hwp
        for take in [training, replace(training, take=training.take + 1)]
    )
    full = links.time(FULL, links.optimize("--no-cache", "--profile", second))
    for number in range(rounds):
        name = f"{training.mode}: first profile"
        after_first = links.time_after(baseline, name, first, number)
        name = f"{training.mode}: second recording"
        after_second = links.time_after(after_first, name, second, number)
        links.compare(after_second, full)
        links.time_after(after_second, "the same profile again", second, number)


def time_guide(links: Links, training: Training) -> None:
    """The first two links of `--guided`, which share the modules that never ran."""
    pipeline = links.pipeline
    probed = links.time("probes, filling the cache", links.optimize("--prepare", "--probes"))
    guide = pipeline.bind(pipeline.record(probed / links.output.name, training)).hwp
    follow: list[str | Path] = ["--prepare", "--guide", guide]
    cached = links.time("the guide", links.optimize(*follow))
    links.compare(cached, links.time(FULL, links.optimize("--no-cache", *follow)))


def run(options: argparse.Namespace) -> None:
    experiment = Experiment("relink", options.workload, options)
    links = Links(experiment.pipeline, experiment.workload.compile())
    words = options.record_options or []
    training = Training("trace", options.training_units, words, options.take)
    if options.guided:
        time_guide(links, training)
    else:
        links.time(PLAIN, links.link)
        baseline = links.time(BASELINE, links.optimize("--prepare"))
        for mode in options.mode or ["exact", "trace"]:
            time_mode(links, baseline, replace(training, mode=mode), options.rounds)

    costs = links.costs
    times = {name: [cost.seconds for cost in costs[name]] for name in costs}
    peaks = {name: median(cost.peak_bytes for cost in costs[name]) for name in costs}
    shares = {name: median(times[name]) / median(times[FULL]) for name in costs}
    rows = [
        [
            name,
            f"{median(times[name]):.1f} s",
            f"{min(times[name]):.1f} to {max(times[name]):.1f} s",
            f"{shares[name]:.0%}",
            "all" if name in (PLAIN, FULL) else str(links.regenerated[name]),
            f"{peaks[name] / MEBIBYTE:.0f} MiB",
        ]
        for name in costs
    ]
    headings = ["Link", "Median", "Range", "Of a full link", "Objects made", "Memory"]
    print_table(headings, rows)
    results = {"share": shares, "peaks": peaks, "objects": links.regenerated}
    path = experiment.write_details({**results, "rounds": options.rounds}, times)
    print(f"\nDetails: {path}")
