"""What --tune gains, apart from the code's gain and beside a tuned PGO + BOLT."""

import argparse
import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dev.harness.arguments import at_least
from dev.harness.commands import Command
from dev.harness.commands import run as run_logged
from dev.harness.snapshot import COMMAND, snapshot_hotweave

from .comparison import PGO_AND_BOLT
from .experiment import WORKLOADS
from .options import schedule_of
from .paired_statistics import MIN_ROUNDS, Estimate, speedup
from .routes import by_guide, by_pgo_and_bolt
from .survey import add_survey_arguments, column_means, survey
from .tables import format_ratio, print_table
from .timing import Times, time_builds
from .workload import Job, Workload

GUIDED, TUNED, TUNED_PEER = "guided", "tuned", f"{PGO_AND_BOLT}, tuned"
# Each column's heading, and the builds that it compares.
FIGURES = {
    "The remedies alone": (GUIDED, TUNED),
    "Tuned, over PGO + BOLT": (PGO_AND_BOLT, TUNED),
    "Over PGO + BOLT with those remedies": (TUNED_PEER, TUNED),
}


@dataclass(frozen=True)
class Result:
    workload: str
    # As `--json` gives it.
    tuning: Any
    figures: dict[str, Estimate]
    seconds: Times


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # PostgreSQL's runs change its database, so one command cannot repeat them.
    add_survey_arguments(parser, sorted(set(WORKLOADS) - {"postgres", "pgbench"}))
    parser.add_argument(
        "--tuning-rounds",
        type=at_least(MIN_ROUNDS),
        default=15,
        metavar="N",
        help="rounds in each of --tune's trials (default: %(default)s)",
    )


def _tune(workload: Workload, hotweave: Path, guided: Path, rounds: int) -> Path:
    """Links `guided` again, with remedies chosen on one unit of the training's input."""
    objects, job = workload.compile_with([]), Job(training=True)

    def choose(folder: Path) -> None:
        binary = folder / workload.name
        (folder / "run").mkdir()
        plan = workload.plan(binary, job, folder / "run")
        line = shlex.join(map(str, plan.command))
        given = shlex.quote(str(plan.stdin or "/dev/null"))
        options: Command = [
            *["--guide", f"{guided}.guide.hwp", "--profile", f"{guided}.hwp"],
            *["--tune", "--rounds", str(rounds), "--json", str(folder / "summary.json")],
            *["--measure", f"cd {shlex.quote(str(plan.cwd))} && {line} < {given}"],
        ]
        link: Command = [*objects.words, "-o", binary]
        command: Command = [hotweave, "optimize", *options, "--", *link]
        run_logged(command, folder / "log", objects.folder)

    inputs = [guided, rounds, workload.job_key(job)]
    folder = workload.workspace.step(f"{workload.name}-tuned", inputs, choose)
    return folder / workload.name


def _measure(workload: Workload, options: argparse.Namespace) -> Result:
    job = Job(training=True, units=options.training_units)
    hotweave = snapshot_hotweave(workload.workspace, options.hotweave) / COMMAND
    guided = by_guide(workload, hotweave, job, options.take).binary
    tuned = _tune(workload, hotweave, guided, options.tuning_rounds)
    summary = json.loads(tuned.with_name("summary.json").read_text())
    tuning = summary["programs"][0]["tuning"]

    kept = Path(f"{tuned}.hotweave/remedies/flags")
    link_flags = [f"@{kept}"] if tuning["remedies"] else []
    # BOLT moves the hot code, and has its own way to put that on huge pages.
    bolt_flags = ["-hugify"] if "huge-code" in tuning["remedies"] else []
    binaries = {
        PGO_AND_BOLT: by_pgo_and_bolt(workload, job)[1].binary,
        TUNED_PEER: by_pgo_and_bolt(workload, job, link_flags, bolt_flags)[1].binary,
        GUIDED: guided,
        TUNED: tuned,
    }
    times = time_builds(workload, binaries, schedule_of(options))
    figures = {name: speedup(times[a], times[b]) for name, (a, b) in FIGURES.items()}
    return Result(workload.title, tuning, figures, times)


def run(options: argparse.Namespace) -> None:
    results = survey(options, _measure, tuning_rounds=options.tuning_rounds)
    rows = [
        [
            each.workload,
            ", ".join(each.tuning["remedies"]),
            *map(format_ratio, each.figures.values()),
        ]
        for each in results
    ]
    speeds = [[ratio.value for ratio in each.figures.values()] for each in results]
    rows.append(["Geometric mean", "", *column_means(speeds)])
    print_table(["Program", "Remedies kept", *FIGURES], rows)
