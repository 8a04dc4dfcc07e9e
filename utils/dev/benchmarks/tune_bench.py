"""What --tune gains, apart from the code's gain and beside a tuned PGO + BOLT."""

import argparse
import json
import shlex
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dev.harness.arguments import at_least
from dev.harness.commands import Command
from dev.harness.commands import run as run_logged
from dev.harness.workspace import file_digest, write_json

from .bolt import BOLT_FLAGS
from .comparison import MEBIBYTE, PGO_AND_BOLT
from .experiment import WORKLOADS, Experiment
from .guided import following
from .options import add_experiment_arguments
from .paired_statistics import MIN_ROUNDS, speedup
from .pgo import compile_with_pgo
from .pipeline import BOLT_COUNTS, Build, stripped_bytes
from .tables import format_ratio, print_table
from .workload import Job

TUNED_PEER = f"{PGO_AND_BOLT}, tuned"
# Each figure's name, and the builds that it compares.
FIGURES = {
    "The code alone, over PGO + BOLT": (PGO_AND_BOLT, "guided"),
    "The remedies alone": ("guided", "tuned"),
    "Both, over PGO + BOLT": (PGO_AND_BOLT, "tuned"),
    "The same remedies for PGO + BOLT": (PGO_AND_BOLT, TUNED_PEER),
    "Both, over PGO + BOLT with those remedies": (TUNED_PEER, "tuned"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    # PostgreSQL's runs change its database, so one command cannot repeat them.
    add("program", choices=sorted(set(WORKLOADS) - {"postgres", "pgbench"}))
    add(
        "--tuning-rounds",
        type=at_least(MIN_ROUNDS),
        default=15,
        metavar="N",
        help="rounds in each of --tune's trials (default: %(default)s)",
    )
    add(
        "--stop-after",
        choices=["linking", "tuning"],
        help="tuning and timing need a quiet machine, and the links before each do not",
    )
    add_experiment_arguments(parser)


@dataclass(frozen=True)
class Tuned:
    build: Build
    # What `--json` wrote.
    summary: Any
    # These give any other link the same remedies.
    link_flags: list[str]


class Tuner:
    """Runs `hotweave optimize` on one output, so that its runs share a cache."""

    def __init__(self, experiment: Experiment) -> None:
        self.pipeline, self.workload = experiment.pipeline, experiment.workload
        self.objects = self.workload.compile()
        probed = self.pipeline.link("probed", self.objects, options=["--probes"])
        guide = self.pipeline.bind(experiment.record(probed, "trace"))
        guided = self.pipeline.link("guided", self.objects, None, following(guide))
        profile = self.pipeline.bind(experiment.record(guided, "trace"))
        self.profiles: Command = [*following(guide), "--profile", profile.hwp]

        def link(folder: Path) -> None:
            # This gate needs the plain build, which is then cached for --measure.
            self._optimize(folder, folder, ["--max-growth", "100"])

        digests = [file_digest(guide.hwp), file_digest(profile.hwp)]
        inputs = [self.pipeline.snapshot.name, asdict(self.objects), digests]
        self.home = self.workload.workspace.step(self._name("untuned"), inputs, link)

    def untuned(self) -> Build:
        return self._build_in(self.home)

    def tune(self, rounds: int) -> Tuned:
        """Chooses remedies on one unit of the training's input."""
        job = Job(training=True)

        def choose(folder: Path) -> None:
            (folder / "run").mkdir()
            plan = self.workload.plan(self.home / "output", job, folder / "run")
            command = shlex.join(map(str, plan.command))
            given = shlex.quote(str(plan.stdin or "/dev/null"))
            measure = f"cd {shlex.quote(str(plan.cwd))} && {command} < {given}"
            options = ["--tune", "--rounds", str(rounds), "--measure", measure]
            self._optimize(self.home, folder, options)
            # The next run replaces these files, and the flags name their folder.
            files, kept = self.home / "output.hotweave/remedies", folder / "remedies"
            shutil.copytree(files, kept)
            if (files / "flags").exists():
                flags = (files / "flags").read_text()
                (kept / "flags").write_text(flags.replace(str(files), str(kept)))

        inputs = [self.home.name, rounds, self.workload.job_key(job)]
        folder = self.workload.workspace.step(self._name("tuned"), inputs, choose)
        summary = json.loads((folder / "summary.json").read_text())
        flags = [f"@{path}" for path in folder.glob("remedies/flags")]
        return Tuned(self._build_in(folder), summary, flags)

    def _optimize(self, home: Path, results: Path, options: Command) -> None:
        options = [*self.profiles, *options, "--json", results / "summary.json"]
        link: Command = [*self.objects.words, "-o", home / "output"]
        command: Command = [self.pipeline.hotweave, "optimize", *options, "--", *link]
        cost = run_logged(command, results / "log", cwd=self.objects.folder)
        shutil.copy(home / "output", results / self.workload.name)
        write_json(results / "cost.json", cost)

    def _build_in(self, folder: Path) -> Build:
        return self.pipeline.adopt(folder / self.workload.name, folder)

    def _name(self, label: str) -> str:
        return f"{self.workload.name}-{label}"


def _pgo_and_bolt(
    experiment: Experiment, link_flags: list[str], bolt_flags: list[str]
) -> Build:
    objects = compile_with_pgo(experiment.workload, experiment.options.training_units)
    linked = experiment.baselines.link("baseline", objects, link_flags=link_flags)
    fdata = experiment.record(linked, BOLT_COUNTS).fdata
    return experiment.pipeline.bolt(linked.binary, fdata, [*BOLT_FLAGS, *bolt_flags])


def run(options: argparse.Namespace) -> None:
    experiment = Experiment("tune", options.program, options)
    tuner = Tuner(experiment)
    builds = {PGO_AND_BOLT: _pgo_and_bolt(experiment, [], []), "guided": tuner.untuned()}
    if options.stop_after == "linking":
        return
    tuned = tuner.tune(options.tuning_rounds)
    tuning = tuned.summary["programs"][0]["tuning"]
    remedies = tuning["remedies"]
    print("Remedies:", ", ".join(remedies) or "none")
    if options.stop_after == "tuning":
        return
    # BOLT moves the hot code, and has its own way to put that on huge pages.
    bolt_flags = ["-hugify"] if "huge-code" in remedies else []
    builds[TUNED_PEER] = _pgo_and_bolt(experiment, tuned.link_flags, bolt_flags)
    builds["tuned"] = tuned.build

    times = experiment.time(builds)
    if times is None:
        return
    figures = {name: speedup(times[a], times[b]) for name, (a, b) in FIGURES.items()}
    rows = [[name, format_ratio(ratio)] for name, ratio in figures.items()]
    print_table(["Figure", "Speed"], rows)
    sizes = {name: stripped_bytes(build.binary) for name, build in builds.items()}
    rows = [[name, f"{size / MEBIBYTE:.2f} MiB"] for name, size in sizes.items()]
    print()
    print_table(["Build", "Stripped"], rows)
    results = {
        "tuning": tuning,
        "tuning_rounds": options.tuning_rounds,
        "tuning_seconds": tuned.build.cost.seconds,
        "gain_while_tuning": tuned.summary["speed_of_remedies"],
        "figures": figures,
        "stripped_bytes": sizes,
    }
    experiment.save(results, times)
