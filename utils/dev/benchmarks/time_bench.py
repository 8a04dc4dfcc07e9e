"""Times any builds of a workload against the first one."""

import argparse
from pathlib import Path
from statistics import median

from .experiment import WORKLOADS, open_workload
from .options import add_timing_arguments, add_work_argument, schedule_of
from .paired_statistics import speedup
from .tables import format_ratio, print_table
from .timing import time_builds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("first", type=Path, help="the binary to compare with")
    parser.add_argument("others", type=Path, nargs="+")
    add_work_argument(parser)
    add_timing_arguments(parser)


def run(options: argparse.Namespace) -> None:
    paths = [options.first, *options.others]
    binaries = {f"{number}: {path}": path for number, path in enumerate(paths, 1)}
    workload = open_workload(options.workload, options.work)
    times = time_builds(workload, binaries, schedule_of(options))
    first = next(iter(times.values()))
    rows = [
        [name, f"{median(own):.3f}", format_ratio(speedup(first, own))]
        for name, own in times.items()
    ]
    print_table(["Binary", "Seconds", f"Speed, from {len(first)} rounds"], rows)
