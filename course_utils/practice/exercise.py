"""What an exercise is, and what can be said of an answer to it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Inputs = Mapping[str, Any]
THREE_DECIMALS = 5.1e-4  # what rounding one number to three decimals can cost


def call(function: Callable[..., Any], *inputs: Any) -> Any:
    return function(*inputs)


@dataclass(frozen=True)
class Exercise:
    reference: Callable[..., Any]
    # Smallest first. Inputs are passed by position, so a student may rename them.
    cases: Sequence[Inputs]
    # A mistake's id in text/*.toml, and the reference as it would be with that mistake in it.
    # A second form of one mistake is keyed "id/anything".
    mistakes: Mapping[str, Callable[..., Any]]
    # True when the answer is the value of the one case, and not a function.
    by_hand: bool = False
    tolerance: float = THREE_DECIMALS
    # Applied to each input that is written as a list.
    convert: Callable[[list[Any]], Any] = np.array
    # Calls a function and returns what is compared. It may raise Wrong to give its own reason.
    observe: Callable[..., Any] = call


class Wrong(Exception):
    """Raised by `observe`, with a mistake's id or with a sentence for the student."""


@dataclass(frozen=True)
class Verdict:
    state: Literal["not attempted", "crashed", "wrong", "right"]
    message: str
    mistake: str | None = None
    evidence: str = ""  # the failing input and the student's output; never the expected one
    cells: list[list[tuple[Any, bool]]] | None = None  # a table's entries, and which are right

    def __str__(self) -> str:
        return f"{self.state.capitalize()}. {self.message}\n{self.evidence}".strip()
