"""Command-line arguments that every script spells the same way."""

import argparse
from collections.abc import Callable
from pathlib import Path

from .toolchain import CHECKOUT

MODES = ["exact", "sample", "trace", "lbr", "auto"]


def at_least(minimum: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}")
        return int(text)

    return integer


def add_hotweave_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--hotweave",
        type=Path,
        default=CHECKOUT / "build",
        metavar="DIR",
        help="the build or installation of Hotweave to use (default: build)",
    )
