"""One benchmark over several programs, which gives one table and one JSON file."""

import argparse
from collections.abc import Callable, Collection, Sequence
from statistics import geometric_mean
from typing import TypeVar

from .bolt import BOLT_FLAGS
from .experiment import conditions, open_workload, save_results
from .options import add_report_arguments, add_timing_arguments, add_training_arguments
from .workload import Workload

Result = TypeVar("Result")


def add_survey_arguments(parser: argparse.ArgumentParser, known: Collection[str]) -> None:
    parser.add_argument("workload", nargs="?", choices=known, default="sqlite")
    parser.add_argument(
        "--also",
        nargs="+",
        choices=known,
        default=[],
        help="more programs for the same table",
    )
    add_report_arguments(parser)
    add_training_arguments(parser)
    add_timing_arguments(parser)


def survey(
    options: argparse.Namespace,
    measure: Callable[[Workload, argparse.Namespace], Result],
    **settings: object,
) -> list[Result]:
    """Measures each program, and saves the results with the `settings`."""
    names = dict.fromkeys([options.workload, *options.also])
    results = [measure(open_workload(name, options.work), options) for name in names]
    found: dict[str, object] = {"bolt_flags": BOLT_FLAGS, "programs": results}
    print("Every build of a program gave the same output.")
    name = f"{options.workload}-{options.command}"
    save_results(options, name, conditions(options) | settings | found)
    return results


def column_means(rows: Sequence[Sequence[float]]) -> list[str]:
    return [f"{geometric_mean(column):.3f}" for column in zip(*rows)]
