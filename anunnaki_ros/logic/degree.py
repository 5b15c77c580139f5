"""Degrees of truth: intervals within [0, 1], where unknown is the whole of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, Literal

Degree = tuple[float, float]
Verdict = Literal["satisfied", "violated", "unknown"]

TRUE: Final[Degree] = (1.0, 1.0)
FALSE: Final[Degree] = (0.0, 0.0)
UNKNOWN: Final[Degree] = (0.0, 1.0)


def verdict(degree: Degree) -> Verdict:
    if degree[0] > 0.5:
        return "satisfied"
    return "violated" if degree[1] <= 0.5 else "unknown"


def negate(degree: Degree) -> Degree:
    return 1.0 - degree[1], 1.0 - degree[0]


def all_of(*degrees: Degree) -> Degree:
    lows, highs = zip(*degrees, strict=True)
    return min(lows), min(highs)


def any_of(*degrees: Degree) -> Degree:
    lows, highs = zip(*degrees, strict=True)
    return max(lows), max(highs)


def at_least(count: int, degrees: Sequence[Degree]) -> Degree:
    """The count-th largest: `or` for 1, `and` for all."""
    lows, highs = zip(*degrees, strict=True)
    return sorted(lows)[-count], sorted(highs)[-count]


def crisp(degree: Degree, threshold: float) -> Degree:
    return float(degree[0] > threshold), float(degree[1] > threshold)
