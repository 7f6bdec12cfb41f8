"""Measure two things in turns, and report them as one row."""

from collections.abc import Callable
from statistics import median
from typing import TypedDict

Measure = Callable[[], float]


class Row(TypedDict):
    name: str
    baseline: float
    ours: float
    unit: str
    ratio: float  # above 1 if ours is the better
    target: str | None  # None if the row is only for information
    met: bool | None


def side_by_side(
    name: str, baseline: Measure, ours: Measure, unit: str, target: float | None, rounds: int
) -> Row:
    """Medians over rounds in which the two take turns to go first, so both meet the same load.

    For a rate, whose unit ends in "/s", more is better. For any other unit, less is.
    `target` is the bound on ours / baseline.
    """
    baseline(), ours()  # warm the caches
    pairs = []
    for turn in range(rounds):
        pairs.append((ours(), baseline())[::-1] if turn % 2 else (baseline(), ours()))
    theirs, mine = map(median, zip(*pairs, strict=True))
    factor, is_rate = median(b / a for a, b in pairs), unit.endswith("/s")
    return Row(
        name=name,
        baseline=theirs,
        ours=mine,
        unit=unit,
        ratio=factor if is_rate else 1 / factor,
        target=None
        if target is None
        else f"at {'least' if is_rate else 'most'} {target:g}× the baseline",
        met=None if target is None else factor >= target if is_rate else factor <= target,
    )
