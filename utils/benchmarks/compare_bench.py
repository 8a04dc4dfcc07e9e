"""The baseline, Hotweave and BOLT side by side, from the same profiles."""

import argparse
import shlex

from .comparison import BOLT_FLAGS, Variant, print_rows, row_of
from .experiment import Experiment
from .options import MODES, add_experiment_arguments
from .pgo import LLVM_LAYOUT_FLAGS, compile_with_pgo

TOOLS = ["hotweave", "bolt"]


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
        default=BOLT_FLAGS,
        metavar="WORDS",
        help="flags for llvm-bolt, in place of the benchmark's own",
    )
    add(
        "--pgo",
        action="store_true",
        help="start from a PGO build, and add LLVM's own layout of it",
    )
    add_experiment_arguments(parser)


def run(options: argparse.Namespace) -> None:
    name = "compare-pgo" if options.pgo else "compare"
    experiment = Experiment(name, options.command, options)
    variants = _build_variants(experiment)
    times = experiment.time({variant.name: variant.build for variant in variants})
    if times is None:
        return
    rows = [row_of(variant, times) for variant in variants]
    print_rows(rows)
    results = {"pgo": options.pgo, "bolt_flags": options.bolt_flags, "rows": rows}
    experiment.save(results, times)


def _build_variants(experiment: Experiment) -> list[Variant]:
    options, pipeline = experiment.options, experiment.pipeline
    if options.pgo:
        objects = compile_with_pgo(experiment.workload, options.training_units)
    else:
        objects = experiment.workload.compile()
    baseline = experiment.baseline(objects)
    variants = [Variant("baseline", baseline), Variant("baseline again", baseline)]
    # Recording is the step most likely to be refused, so it precedes the links.
    recordings = {mode: experiment.record(baseline, mode) for mode in options.modes}
    for mode, recording in recordings.items():
        for tool in options.tools:
            if tool == "bolt":
                flags = options.bolt_flags
                build = pipeline.bolt(recording.binary, recording.fdata, flags)
            else:
                build = experiment.relink(objects, pipeline.bind(recording))
            variants.append(Variant(tool, build, mode, recording))
    if options.pgo:
        build = pipeline.link("llvm-layout", objects, link_flags=LLVM_LAYOUT_FLAGS)
        variants.append(Variant("llvm", build))
    return variants
