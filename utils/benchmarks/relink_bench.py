"""What does a link cost with the plugin, and with the first link's objects kept?"""

import argparse
import random
import shutil
from pathlib import Path
from statistics import median

from harness.arguments import MODES
from harness.commands import Command, Cost, Failure, progress
from harness.commands import run as run_command
from harness.workspace import file_digest

from .comparison import MEBIBYTE
from .experiment import WORKLOADS, Experiment
from .options import add_experiment_arguments
from .paired_statistics import MIN_ROUNDS, speedup
from .tables import format_ratio, print_table
from .workload import LinkCommand

PLAIN, FULL, CACHED = "without Hotweave", "full link", "first profile, cached"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("workload", nargs="?", choices=WORKLOADS, default="postgres")
    add("--mode", choices=MODES, default="exact", help="(default: %(default)s)")
    add_experiment_arguments(parser)
    parser.set_defaults(rounds=MIN_ROUNDS)


class Links:
    """The three links, which all write the same output."""

    def __init__(
        self, hotweave: Path, objects: LinkCommand, profile: Path, scratch: Path
    ) -> None:
        self.objects, self.scratch = objects, scratch
        self.output = scratch / "program"
        link: Command = [*objects.words, "-o", self.output]
        optimize: Command = [hotweave, "optimize", "--profile", profile]
        self.commands: dict[str, Command] = {
            PLAIN: link,
            FULL: [*optimize, "--no-cache", "--", *link],
            CACHED: [*optimize, "--", *link],
        }
        self._run([hotweave, "optimize", "--prepare", "--", *link])
        self.cache = scratch / "program.hotweave/cache"
        self.first_cache = shutil.copytree(self.cache, scratch / "first-cache")

    def _run(self, command: Command) -> Cost:
        return run_command(command, self.scratch / "log", self.objects.folder)

    def time_round(self, number: int) -> dict[str, Cost]:
        shutil.rmtree(self.cache)
        shutil.copytree(self.first_cache, self.cache)
        costs, digests = {}, {}
        for name in random.Random(number).sample([*self.commands], len(self.commands)):
            costs[name] = self._run(self.commands[name])
            digests[name] = file_digest(self.output)
        if digests[CACHED] != digests[FULL]:
            raise Failure("the cached link's output differs from the full link's")
        return costs


def run(options: argparse.Namespace) -> None:
    experiment = Experiment("relink", options.workload, options)
    objects, pipeline = experiment.workload.compile(), experiment.pipeline
    recording = experiment.record(experiment.baseline(objects), options.mode)
    profile = pipeline.bind(recording).hwp
    rounds = []
    with pipeline.workspace.scratch() as scratch:
        links = Links(pipeline.hotweave, objects, profile, scratch)
        for number in range(options.rounds):
            progress(f"linking round {number + 1} of {options.rounds}")
            rounds.append(links.time_round(number))

    names = [PLAIN, FULL, CACHED]
    times = {name: [costs[name].seconds for costs in rounds] for name in names}
    peaks = {name: median(costs[name].peak_bytes for costs in rounds) for name in names}
    shares = {name: speedup(times[name], times[PLAIN]) for name in [FULL, CACHED]}
    rows = [
        [
            name,
            f"{median(times[name]):.1f} s",
            format_ratio(shares.get(name)),
            f"{peaks[name] / MEBIBYTE:.0f} MiB",
        ]
        for name in names
    ]
    print_table(["Link", "Time", "Of the plain link's", "Peak memory"], rows)
    experiment.save({"mode": options.mode, "share": shares, "peaks": peaks}, times)
