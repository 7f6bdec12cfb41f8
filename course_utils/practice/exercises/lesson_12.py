"""What scheduled sampling aims at, and how to compare runs."""

from typing import Any

import numpy as np

from ..exercise import THREE_DECIMALS, Exercise
from .slips import log_slips


def forced_loss(stay: float) -> float:
    return -stay * np.log(stay) - (1 - stay) * np.log(1 - stay)


def self_fed_loss(stay: float) -> float:
    return -(np.log(stay) + np.log(1 - stay)) / 2


def perfect_gap(stay: float) -> float:
    return self_fed_loss(stay) - forced_loss(stay)


def conditional(joint: Any) -> Any:
    return joint / joint.sum(1, keepdims=True)


def blend(given_first: Any, alone: Any, epsilon: float) -> Any:
    return epsilon * given_first + (1 - epsilon) * alone


def best_second_step(joint: Any, epsilon: float) -> Any:
    return blend(conditional(joint), joint.sum(0), epsilon)


def summary(changes: Any) -> list[float]:
    return [changes.mean(), changes.min(), changes.max()]


EXERCISES = {
    "perfect_gap": Exercise(
        perfect_gap,
        [{"stay": 0.8}],
        {
            **log_slips(perfect_gap, sign="gap-reversed"),
            "no-baseline": self_fed_loss,
            "gap-as-ratio": lambda stay: self_fed_loss(stay) / forced_loss(stay),
            "chain-never-switches": lambda stay: self_fed_loss(stay) + np.log(stay),
        },
        by_hand=True,
        tolerance=4 * THREE_DECIMALS,
    ),
    "best_second_step": Exercise(
        best_second_step,
        [
            {"joint": [[0.75, 0.0], [0.0, 0.25]], "epsilon": 0.8},
            {"joint": [[0.1, 0.3], [0.4, 0.2]], "epsilon": 0.25},
            {"joint": [[0.1, 0.2, 0.0], [0.0, 0.1, 0.1], [0.3, 0.0, 0.2]], "epsilon": 0.6},
        ],
        {
            "epsilon-swapped": lambda joint, epsilon: best_second_step(joint, 1 - epsilon),
            "joint-for-conditional": lambda joint, epsilon: blend(joint, joint.sum(0), epsilon),
            "first-token-marginal": lambda j, epsilon: blend(conditional(j), j.sum(1), epsilon),
            "uniform-marginal": lambda j, epsilon: blend(conditional(j), 1 / len(j), epsilon),
            "rows-not-divided": lambda j, epsilon: blend(j / j.sum(1), j.sum(0), epsilon),
        },
        tolerance=2 * THREE_DECIMALS,
    ),
    "paired_change": Exercise(
        lambda before, after: summary(after - before),
        [
            {"before": [0.5, 0.7], "after": [0.6, 0.75]},
            {"before": [0.4, 0.62, 0.5], "after": [0.58, 0.55, 0.52]},
        ],
        {
            "change-reversed": lambda before, after: summary(before - after),
            "seeds-unpaired": lambda b, a: [(a - b).mean(), a.min() - b.min(), a.max() - b.max()],
            "sign-of-change-lost": lambda before, after: summary(abs(after - before)),
            "scores-for-changes": lambda before, after: summary(after),
        },
    ),
}
