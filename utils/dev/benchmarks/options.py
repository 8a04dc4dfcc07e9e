"""Command-line options that several benchmarks share."""

import argparse
import shlex
from pathlib import Path

from dev.harness.arguments import add_hotweave_argument, at_least
from dev.harness.workspace import default_folder

from .paired_statistics import MIN_ROUNDS
from .timing import TURN_MILLISECONDS, Schedule

TRAINING_UNITS = 10


def add_work_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--work",
        type=Path,
        default=default_folder(),
        metavar="DIR",
        help="keeps sources, builds and profiles (default: %(default)s)",
    )


def add_folder_arguments(parser: argparse.ArgumentParser) -> None:
    add_work_argument(parser)
    add_hotweave_argument(parser)


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_arguments(parser)
    parser.add_argument(
        "--json",
        type=Path,
        metavar="FILE",
        help="where the results go (default: the work folder)",
    )


def add_timing_arguments(
    parser: argparse.ArgumentParser, min_rounds: int = MIN_ROUNDS
) -> None:
    add = parser.add_argument_group("timing").add_argument
    add(
        "--rounds",
        type=at_least(min_rounds),
        default=21,
        metavar="N",
        help="runs of each binary (default: %(default)s)",
    )
    add(
        "--turn",
        type=at_least(0),
        default=TURN_MILLISECONDS,
        metavar="MS",
        help="a round's runs share one core in turns this long; 0 runs them one "
        "after another, by the wall clock (default: %(default)s)",
    )
    add(
        "--max-seconds",
        type=at_least(1),
        default=float("inf"),
        metavar="S",
        help="start no round after this long",
    )
    add(
        "--resume",
        action="store_true",
        help="keep the rounds already timed on the same binaries",
    )


def add_branches_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--branches",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="count each build's taken branches, in a slow run under Valgrind",
    )


def schedule_of(options: argparse.Namespace) -> Schedule:
    return Schedule(options.rounds, options.max_seconds, options.resume, options.turn)


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("training").add_argument
    add(
        "--training-units",
        type=at_least(1),
        default=TRAINING_UNITS,
        metavar="N",
        help="length of training, about a second each (default: %(default)s)",
    )
    add(
        "--take",
        type=at_least(1),
        default=1,
        metavar="N",
        help="another number makes new recordings (default: %(default)s)",
    )


def add_experiment_arguments(
    parser: argparse.ArgumentParser, min_rounds: int = MIN_ROUNDS
) -> None:
    add_report_arguments(parser)
    add = parser.add_argument_group("building").add_argument
    add(
        "--build-only",
        action="store_true",
        help="make the binaries and print their paths, but time nothing",
    )
    add(
        "--baseline-with",
        type=Path,
        metavar="DIR",
        help="link baselines with this copy of Hotweave, a hotweave-* in the work "
        "folder, so that they are not linked again after each change to Hotweave",
    )
    add(
        "--record-options",
        type=shlex.split,
        metavar="WORDS",
        help="options for hotweave record, in place of the benchmark's own",
    )
    add(
        "--link-flags",
        type=shlex.split,
        default=[],
        metavar="WORDS",
        help="more clang flags for the optimised links",
    )
    add_training_arguments(parser)
    add_timing_arguments(parser, min_rounds)
