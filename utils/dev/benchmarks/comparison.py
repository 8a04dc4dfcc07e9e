"""The table that sets builds beside the baseline and beside their peers."""

from collections.abc import Sequence
from dataclasses import dataclass

from .branch_counts import taken_branches
from .paired_statistics import Estimate, share_of_gain, speedup
from .pipeline import Build, Recording, stripped_bytes
from .tables import format_ratio, format_share, print_table
from .timing import Times
from .workload import Program

PGO_AND_BOLT = "pgo + bolt"
MEBIBYTE = 1 << 20


@dataclass(frozen=True)
class Variant:
    tool: str
    build: Build
    mode: str | None = None
    recordings: Sequence[Recording] = ()

    @property
    def name(self) -> str:
        return _name(self.tool, self.mode)


@dataclass(frozen=True)
class Row:
    tool: str
    mode: str | None
    speedup: Estimate
    over_bolt: Estimate | None
    over_pgo_and_bolt: Estimate | None
    share_of_exact_gain: Estimate | None
    recording_added_seconds: float | None
    taken_branches: int | None
    stripped_bytes: int
    tool_seconds: float
    tool_peak_bytes: int


def _name(tool: str, mode: str | None) -> str:
    return f"{tool} {mode}" if mode else tool


def rows_of(
    variants: Sequence[Variant], times: Times, counted: Sequence[Program]
) -> list[Row]:
    """Taken branches are summed over one run of each program in `counted`, if any."""
    taken = taken_branches(counted, [variant.build.binary for variant in variants])
    return [_row_of(each, times, count or None) for each, count in zip(variants, taken)]


def _row_of(variant: Variant, times: Times, taken_branches: int | None) -> Row:
    baseline, own = times["baseline"], times[variant.name]
    bolt = times.get(_name("bolt", variant.mode)) if variant.tool != "bolt" else None
    exact = times.get(_name(variant.tool, "exact")) if variant.mode != "exact" else None
    best_peer = times.get(PGO_AND_BOLT) if variant.tool != PGO_AND_BOLT else None
    added = [recording.added_seconds for recording in variant.recordings]
    return Row(
        tool=variant.tool,
        mode=variant.mode,
        speedup=speedup(baseline, own),
        over_bolt=speedup(bolt, own) if bolt else None,
        over_pgo_and_bolt=speedup(best_peer, own) if best_peer else None,
        share_of_exact_gain=share_of_gain(baseline, exact, own) if exact else None,
        recording_added_seconds=sum(added) if added else None,
        taken_branches=taken_branches,
        stripped_bytes=stripped_bytes(variant.build.binary),
        tool_seconds=variant.build.cost.seconds,
        tool_peak_bytes=variant.build.cost.peak_bytes,
    )


def print_rows(rows: list[Row]) -> None:
    def cells(row: Row) -> list[str]:
        added = row.recording_added_seconds
        return [
            row.tool,
            row.mode or "",
            "1" if row.tool == "baseline" else format_ratio(row.speedup),
            format_ratio(row.over_bolt),
            format_ratio(row.over_pgo_and_bolt),
            format_share(row.share_of_exact_gain),
            "" if added is None else f"{added:.1f} s",
            f"{row.taken_branches / 1e6:.1f} M" if row.taken_branches else "",
            f"{row.stripped_bytes / MEBIBYTE:.2f} MiB",
            f"{row.tool_seconds:.1f} s",
            f"{row.tool_peak_bytes / MEBIBYTE:.0f} MiB",
        ]

    headings = [
        "Build",
        "Profile",
        "Speed",
        "Over BOLT",
        "Over PGO + BOLT",
        "Of exact's gain",
        "Recording adds",
        "Taken branches",
        "Stripped",
        "Tool time",
        "Tool memory",
    ]
    print_table(headings, [cells(row) for row in rows])
