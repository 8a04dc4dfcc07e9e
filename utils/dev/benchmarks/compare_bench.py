"""The baseline, Hotweave, BOLT and PGO side by side, trained on the same work."""

import argparse
import shlex

from dev.harness.arguments import MODES

from .bolt import BOLT_FLAGS
from .comparison import PGO_AND_BOLT, Variant, print_rows, rows_of
from .experiment import Experiment
from .guided import build_guided
from .options import add_branches_argument, add_experiment_arguments
from .pgo import LLVM_LAYOUT_FLAGS, compile_with_pgo
from .pipeline import BOLT_COUNTS, Build, Recording
from .workload import LinkCommand

TOOLS = ["hotweave", "guided", "bolt", "pgo"]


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
        default=",".join(TOOLS),
        help="optimisers to compare; --pgo leaves out guided and pgo "
        "(default: %(default)s)",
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
    add_branches_argument(parser)
    add_experiment_arguments(parser)


def run(options: argparse.Namespace) -> None:
    name = "compare-pgo" if options.pgo else "compare"
    experiment = Experiment(name, options.command, options)
    variants = _build_variants(experiment)
    times = experiment.time({variant.name: variant.build for variant in variants})
    if times is None:
        return
    rows = rows_of(variants, times, [experiment.workload] if options.branches else [])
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
    for mode in options.modes:
        for tool in options.tools:
            if tool == "bolt":
                own_mode = BOLT_COUNTS if mode == "exact" else mode
                recording = experiment.record(baseline, own_mode)
                build = _bolt(experiment, recording)
                variants.append(Variant(tool, build, mode, [recording]))
            elif tool == "hotweave":
                recording = experiment.record(baseline, mode)
                build = experiment.relink(objects, pipeline.bind(recording))
                variants.append(Variant(tool, build, mode, [recording]))
            elif tool == "guided" and not options.pgo:
                variants += _guided_variants(experiment, objects, mode)
    if options.pgo:
        build = pipeline.link("llvm-layout", objects, link_flags=LLVM_LAYOUT_FLAGS)
        variants.append(Variant("llvm", build))
    elif "pgo" in options.tools:
        variants += _pgo_variants(experiment)
    return variants


def _guided_variants(
    experiment: Experiment, objects: LinkCommand, mode: str
) -> list[Variant]:
    """The guided build, laid out by Hotweave and, for comparison, by BOLT."""
    builds = build_guided(experiment, objects, mode)
    variants = [
        Variant("probed", builds.probed, mode),
        Variant("guided", builds.final, mode, builds.recordings),
    ]
    if "bolt" in experiment.options.tools:
        rewritten = _bolt(experiment, builds.recordings[1]).after(builds.guided)
        variants.append(Variant("guided, then bolt", rewritten, mode, builds.recordings))
    return variants


def _pgo_variants(experiment: Experiment) -> list[Variant]:
    """PGO and BOLT each get exact counts, from an instrumented build of their own."""
    objects = compile_with_pgo(experiment.workload, experiment.options.training_units)
    build = experiment.baseline(objects)
    recording = experiment.record(build, BOLT_COUNTS)
    rewritten = _bolt(experiment, recording).after(build)
    return [Variant("pgo", build), Variant(PGO_AND_BOLT, rewritten, None, [recording])]


def _bolt(experiment: Experiment, recording: Recording) -> Build:
    flags = experiment.options.bolt_flags
    return experiment.pipeline.bolt(recording.binary, recording.fdata, flags)
