"""Turn lists, arrays and tensors into numpy, or say what is wrong with them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def plain(value: Any) -> Any:
    """Arrays and tensors as nested lists, without importing torch."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def numbers(name: str, value: Any, low: float = -np.inf, high: float = np.inf) -> Floats:
    """One or more numbers, each from `low` to `high`."""
    try:
        array = np.asarray(plain(value))
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths: {value!r}") from None
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a number or a list of numbers, but is {value!r}")
    if array.size == 0:
        raise ValueError(f"{name} is empty: {value!r}")
    outside = ~((array >= low) & (array <= high))  # NaN fails both comparisons
    if outside.any():
        where = np.argwhere(outside)[0]
        label = name + "".join(f"[{index}]" for index in where)
        raise ValueError(f"{label} must be from {low:g} to {high:g}, but is {array[tuple(where)]}")
    return array.astype(np.float64)


def number(name: str, value: Any, low: float = -np.inf, high: float = np.inf) -> float:
    array = numbers(name, value, low, high)
    if array.size != 1:
        raise ValueError(f"{name} must be one number, but is {value!r}")
    return array.item()


def probabilities(name: str, value: Any) -> Floats:
    return numbers(name, value, 0, 1)


def probability(name: str, value: Any) -> float:
    return number(name, value, 0, 1)


def same_length(**arrays: Floats) -> None:
    if len({array.shape for array in arrays.values()}) > 1:
        found = " and ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
        raise ValueError(f"the lengths must be equal, but {found}")
