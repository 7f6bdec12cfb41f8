"""Three ways to lower ε as training goes on. `k` counts epochs or steps, from 0."""

from typing import Any

import numpy as np

from .arguments import Floats, number, numbers, probability


def linear_decay(k: Any, rate: float, floor: float = 0.0) -> Floats:
    """max(floor, 1 − rate·k)"""
    line = 1 - number("rate", rate, 0, 1) * numbers("k", k, 0)
    return np.maximum(probability("floor", floor), line)


def exponential_decay(k: Any, base: float) -> Floats:
    """base^k"""
    return probability("base", base) ** numbers("k", k, 0)


def inverse_sigmoid_decay(k: Any, delay: float) -> Floats:
    """delay / (delay + exp(k / delay)), which passes one half at k = delay·log(delay)"""
    delay = number("delay", delay, 1)
    with np.errstate(over="ignore"):  # a late step overflows to ε = 0, which is its limit
        return delay / (delay + np.exp(numbers("k", k, 0) / delay))
