"""Mistakes that any loss can have in it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

Function = Callable[..., Any]


def scaled(reference: Function, factor: float) -> Function:
    return lambda *inputs: factor * np.asarray(reference(*inputs))


def log_slips(reference: Function, sign: str = "sign") -> dict[str, Function]:
    """For a result that is a sum of logarithms, a wrong base or sign is a constant factor."""
    return {
        "log-base-10": scaled(reference, 1 / math.log(10)),
        "log-base-2": scaled(reference, 1 / math.log(2)),
        sign: scaled(reference, -1),
    }
