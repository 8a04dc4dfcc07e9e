"""Draws the JSON results of several comparisons as one SVG chart."""

import argparse
import json
from dataclasses import dataclass
from html import escape
from pathlib import Path

from dev.harness.commands import Failure
from dev.harness.workspace import write_text

from .paired_statistics import Estimate

TOOLS = {
    "guided": ("Hotweave, guided", "#d9480f"),
    "hotweave": ("Hotweave", "#ffa94d"),
    "pgo + bolt": ("PGO + BOLT", "#343a40"),
    "pgo": ("PGO", "#adb5bd"),
    "bolt": ("BOLT", "#868e96"),
    "llvm": ("LLVM's own", "#ced4da"),
}
WIDTH, TOOL_COLUMN, BAR_START, LONGEST_BAR, LINE = 760, 290, 300, 380, 17


@dataclass(frozen=True)
class Bar:
    tool: str
    speedup: Estimate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, nargs="+", metavar="JSON")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SVG")


def read_groups(path: Path) -> dict[str, list[Bar]]:
    """The bars of each recording mode, under their heading."""
    groups: dict[str, list[Bar]] = {}
    try:
        result = json.loads(path.read_text())
        program = result["workload"] + (" with PGO" if result.get("pgo") else "")
        for row in result["rows"]:
            if row["tool"] in TOOLS:
                # PGO's rows have no recording mode, and join those before them.
                if row["mode"] or not groups:
                    heading = ", ".join(filter(None, [program, row["mode"]]))
                bar = Bar(row["tool"], Estimate(**row["speedup"]))
                groups.setdefault(heading, []).append(bar)
    except (ValueError, KeyError, TypeError) as error:
        raise Failure(f"{path} holds no comparison: {error!r}") from error
    return groups


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(groups: dict[str, list[Bar]]) -> str:
    gains = [bar.speedup.high - 1 for bars in groups.values() for bar in bars]
    scale = LONGEST_BAR / max([0.01, *gains])

    def place(speedup: float) -> float:
        return BAR_START + max(speedup - 1, 0) * scale

    y = 22
    parts = [_text(10, y, "Speed over the baseline, with 95% intervals")]
    for heading, bars in groups.items():
        y += 9
        parts.append(_text(10, y + LINE, heading))
        for bar in bars:
            y += LINE
            (name, colour), speedup = TOOLS[bar.tool], bar.speedup
            low, high = place(speedup.low), place(speedup.high)
            parts += [
                _text(TOOL_COLUMN, y, name, "end"),
                f'<rect x="{BAR_START}" y="{y - 12}" height="14" fill="{colour}" '
                f'width="{place(speedup.value) - BAR_START:.1f}"/>',
                f'<path d="M{low:.1f} {y - 5}H{high:.1f}" stroke="black"/>',
                _text(high + 6, y, f"{speedup.value:.2f}×"),
            ]
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 14}" '
        'font-family="sans-serif" font-size="13">'
    )
    background = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([head, background, *parts, "</svg>\n"])


def run(options: argparse.Namespace) -> None:
    groups = {
        heading: bars
        for path in options.results
        for heading, bars in read_groups(path).items()
    }
    write_text(options.output, draw(groups))
