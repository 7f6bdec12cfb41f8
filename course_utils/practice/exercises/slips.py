"""Mistakes that several exercises share."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..exercise import Wrong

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


def must_not_overwrite(reason: str) -> Function:
    """An `observe` that refuses a function which changes its first input, a tensor."""

    def observe(function: Function, first: Any, *rest: Any) -> Any:
        before = first.clone()
        result = function(first, *rest)
        if not first.equal(before):
            raise Wrong(reason)
        return result

    return observe
