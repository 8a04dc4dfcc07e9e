"""The peak memory of any ThinLTO link, with counters and without Hotweave."""

import argparse
from pathlib import Path

from dev.harness.commands import Command, Cost
from dev.harness.commands import run as run_command
from dev.harness.snapshot import COMMAND, snapshot_hotweave
from dev.harness.workspace import Workspace

from .comparison import MEBIBYTE
from .experiment import save_results
from .options import add_report_arguments
from .pipeline import load_cost, save_cost
from .tables import print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_report_arguments(parser)
    parser.add_argument(
        "link",
        nargs="+",
        metavar="WORD",
        help="a link with lld, after --, with no output and no ThinLTO cache",
    )


def _cost_of_link(workspace: Workspace, link: Command, hotweave: Path | None) -> Cost:
    def make(folder: Path) -> None:
        log, flags = folder / "log", folder / "flags.rsp"
        flags.touch()
        if hotweave:
            run_command([hotweave, "flags", "--count", "--response-file", flags], log)
        save_cost(folder, [run_command([*link, f"@{flags}", "-o", folder / "out"], log)])

    return load_cost(workspace.step("linked", [Path.cwd(), link, hotweave], make))


def run(options: argparse.Namespace) -> None:
    workspace = Workspace(options.work)
    hotweave = snapshot_hotweave(workspace, options.hotweave) / COMMAND
    peaks = {
        name: _cost_of_link(workspace, options.link, tool).peak_bytes
        for name, tool in [("plain", None), ("counting", hotweave)]
    }
    rows = [
        [name, f"{peak / MEBIBYTE:.0f} MiB", f"{peak / peaks['plain']:.3f}"]
        for name, peak in peaks.items()
    ]
    print_table(["Link", "Peak memory", "Over plain"], rows)
    save_results(options, "link-memory", {"peak_bytes": peaks})
