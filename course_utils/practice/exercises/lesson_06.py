"""Schedules for ε."""

from ...arithmetic import linear_decay
from ..exercise import Exercise


def floor_epoch(rate: float, floor: float) -> float:
    return (1 - floor) / rate


FLOOR_EPOCH_MISTAKES = {
    "epoch-off-by-one": lambda rate, floor: floor_epoch(rate, floor) + 1,
    "epoch-off-by-one/early": lambda rate, floor: floor_epoch(rate, floor) - 1,
    "solved-for-zero": lambda rate, floor: 1 / rate,
    "floor-as-distance": lambda rate, floor: floor / rate,
}


def warm_epsilon(k: int, warm_up: int, rate: float, floor: float) -> float:
    return float(linear_decay(max(0, k - warm_up), rate, floor))


EXERCISES = {
    "floor_epoch": Exercise(
        floor_epoch, [{"rate": 0.025, "floor": 0.2}], FLOOR_EPOCH_MISTAKES, by_hand=True
    ),
    "warm_epsilon": Exercise(
        warm_epsilon,
        [{"k": k, "warm_up": 2, "rate": 0.1, "floor": 0.4} for k in (0, 2, 3, 6, 20)]
        + [{"k": 9, "warm_up": 5, "rate": 0.05, "floor": 0.1}],
        {
            "floor-as-ceiling": lambda k, w, rate, floor: min(floor, 1 - rate * max(0, k - w)),
            "floor-as-ceiling/after": lambda k, w, r, floor: (
                min(floor, 1 - r * (k - w)) if k > w else 1
            ),
            "epsilon-swapped": lambda *given: 1 - warm_epsilon(*given),
            "epoch-off-by-one": lambda k, *rest: warm_epsilon(k + 1, *rest),
            "epoch-off-by-one/late": lambda k, *rest: warm_epsilon(k - 1, *rest),
            "falls-through-floor": lambda k, w, rate, floor: 1 - rate * max(0, k - w),
            "above-one": lambda k, w, rate, floor: max(floor, 1 - rate * (k - w)),
            "jump-after-warm-up": lambda k, w, r, floor: max(floor, 1 - r * k) if k > w else 1,
        },
    ),
    "base_for": Exercise(
        lambda epsilon, k: epsilon ** (1 / k),
        [{"epsilon": 0.36, "k": 2}, {"epsilon": 0.1, "k": 5}, {"epsilon": 0.5, "k": 12}],
        {
            "epsilon-swapped": lambda epsilon, k: (1 - epsilon) ** (1 / k),
            "epoch-off-by-one": lambda epsilon, k: epsilon ** (1 / (k + 1)),
            "power-brackets": lambda epsilon, k: epsilon**1 / k,
            "power-for-root": lambda epsilon, k: epsilon**k,
            "linear-for-exponential": lambda epsilon, k: 1 - (1 - epsilon) / k,
        },
    ),
}
