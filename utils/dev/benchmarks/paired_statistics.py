"""Ratios of run times measured in the same rounds, with bootstrap intervals.

A machine's speed drifts, so times are only ever compared within a round, and
the bootstrap resamples whole rounds.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

RESAMPLES = 4000
CONFIDENCE = 0.95
# With fewer rounds, even the range of all values covers the median less than 95% of the
# time.
MIN_ROUNDS = 6


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def speedup(reference: Sequence[float], candidate: Sequence[float]) -> Estimate:
    """How many times faster `candidate` is: the median of the rounds' ratios."""
    ratios = _ratios(reference, candidate)
    return _bootstrap(len(ratios), lambda rounds: median(ratios[i] for i in rounds))


def share_of_gain(
    baseline: Sequence[float], best: Sequence[float], candidate: Sequence[float]
) -> Estimate | None:
    """(candidate's speed-up - 1) / (best's - 1); None if best shows no gain."""
    if speedup(baseline, best).low <= 1:
        return None
    whole, part = _ratios(baseline, best), _ratios(baseline, candidate)

    def share(rounds: Sequence[int]) -> float:
        gain = median(whole[i] for i in rounds) - 1
        # A rare resample has no gain. It gets a huge share, and so falls outside the
        # interval.
        return (median(part[i] for i in rounds) - 1) / max(gain, 1e-9)

    return _bootstrap(len(whole), share)


def _ratios(reference: Sequence[float], candidate: Sequence[float]) -> list[float]:
    if len(reference) < MIN_ROUNDS:
        raise ValueError(f"an interval needs at least {MIN_ROUNDS} rounds")
    return [slow / fast for slow, fast in zip(reference, candidate, strict=True)]


def _bootstrap(count: int, statistic: Callable[[Sequence[int]], float]) -> Estimate:
    draws = random.Random(0)
    rounds = range(count)
    values = sorted(statistic(draws.choices(rounds, k=count)) for _ in range(RESAMPLES))
    tail = round(RESAMPLES * (1 - CONFIDENCE) / 2)
    return Estimate(statistic(rounds), values[tail], values[-1 - tail])
