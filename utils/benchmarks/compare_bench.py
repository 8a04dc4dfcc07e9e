"""The baseline, Hotweave and BOLT side by side, from the same profiles."""

import argparse
import shlex
from dataclasses import dataclass

from .experiment import Experiment
from .options import MODES, add_experiment_arguments
from .paired_statistics import Estimate, share_of_gain, speedup
from .pipeline import Build, Recording
from .tables import format_ratio, format_share, print_table
from .timing import Times

TOOLS = ["hotweave", "bolt"]
BOLT_FLAGS = [
    "-reorder-blocks=ext-tsp",
    "-reorder-functions=cdsort",
    "-split-functions",
    "-split-all-cold",
    "-split-eh",
    "-icf=all",
]
BOLT_SAMPLE_FLAGS = BOLT_FLAGS
MEBIBYTE = 1 << 20


@dataclass(frozen=True)
class Variant:
    tool: str
    build: Build
    mode: str | None = None
    recording: Recording | None = None

    @property
    def name(self) -> str:
        return _name(self.tool, self.mode)


@dataclass(frozen=True)
class Row:
    tool: str
    mode: str | None
    speedup: Estimate
    over_bolt: Estimate | None
    share_of_exact_gain: Estimate | None
    recording_added_seconds: float | None
    stripped_bytes: int
    tool_seconds: float
    tool_peak_bytes: int


def _name(tool: str, mode: str | None) -> str:
    return f"{tool} {mode}" if mode else tool


def _listed(text: str, known: list[str]) -> list[str]:
    words = list(dict.fromkeys(text.split(",")))
    for word in words:
        if word not in known:
            raise argparse.ArgumentTypeError(f"{word!r} is none of {', '.join(known)}")
    return words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--modes",
        type=lambda text: _listed(text, MODES),
        default="exact,sample,trace",
        help="recording modes to compare (default: %(default)s)",
    )
    add(
        "--tools",
        type=lambda text: _listed(text, TOOLS),
        default="hotweave,bolt",
        help="optimisers to compare (default: %(default)s)",
    )
    add(
        "--bolt-flags",
        type=shlex.split,
        metavar="WORDS",
        help="flags for llvm-bolt, in place of the benchmark's own",
    )
    add_experiment_arguments(parser)


def run(options: argparse.Namespace) -> None:
    experiment = Experiment("compare", options.command, options)
    variants = _build_variants(experiment)
    times = experiment.time({variant.name: variant.build for variant in variants})
    if times is None:
        return
    rows = [_row(variant, times) for variant in variants]
    _print(rows)
    bolt_flags = {mode: _bolt_flags(options, mode) for mode in options.modes}
    experiment.save({"bolt_flags": bolt_flags, "rows": rows}, times)


def _bolt_flags(options: argparse.Namespace, mode: str) -> list[str]:
    return options.bolt_flags or (BOLT_SAMPLE_FLAGS if mode == "sample" else BOLT_FLAGS)


def _build_variants(experiment: Experiment) -> list[Variant]:
    options, pipeline = experiment.options, experiment.pipeline
    objects = experiment.workload.compile()
    baseline = experiment.baseline(objects)
    variants = [Variant("baseline", baseline), Variant("baseline again", baseline)]
    # Recording is the step most likely to be refused, so it precedes the links.
    recordings = {mode: experiment.record(baseline, mode) for mode in options.modes}
    for mode, recording in recordings.items():
        for tool in options.tools:
            if tool == "bolt":
                build = pipeline.bolt("bolt", recording, _bolt_flags(options, mode))
            else:
                build = experiment.relink(objects, pipeline.bind(recording))
            variants.append(Variant(tool, build, mode, recording))
    return variants


def _row(variant: Variant, times: Times) -> Row:
    baseline, own = times["baseline"], times[variant.name]
    bolt = times.get(_name("bolt", variant.mode)) if variant.tool != "bolt" else None
    exact = times.get(_name(variant.tool, "exact")) if variant.mode != "exact" else None
    return Row(
        tool=variant.tool,
        mode=variant.mode,
        speedup=speedup(baseline, own),
        over_bolt=speedup(bolt, own) if bolt else None,
        share_of_exact_gain=share_of_gain(baseline, exact, own) if exact else None,
        recording_added_seconds=(
            variant.recording.added_seconds if variant.recording else None
        ),
        stripped_bytes=variant.build.stripped_bytes(),
        tool_seconds=variant.build.cost.seconds,
        tool_peak_bytes=variant.build.cost.peak_bytes,
    )


def _print(rows: list[Row]) -> None:
    def cells(row: Row) -> list[str]:
        added = row.recording_added_seconds
        return [
            row.tool,
            row.mode or "",
            "1" if row.tool == "baseline" else format_ratio(row.speedup),
            format_ratio(row.over_bolt),
            format_share(row.share_of_exact_gain),
            "" if added is None else f"{added:.1f} s",
            f"{row.stripped_bytes / MEBIBYTE:.2f} MiB",
            f"{row.tool_seconds:.1f} s",
            f"{row.tool_peak_bytes / MEBIBYTE:.0f} MiB",
        ]

    headings = [
        "Build",
        "Profile",
        "Speed",
        "Over BOLT",
        "Of exact's gain",
        "Recording adds",
        "Stripped",
        "Tool time",
        "Tool memory",
    ]
    print_table(headings, [cells(row) for row in rows])
