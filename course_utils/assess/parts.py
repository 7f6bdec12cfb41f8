"""A part is one thing that a student answers. A verdict is what the judge says of their answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..support.layout import ONE_SITTING
from .comparing import is_number
from .drawing import Draw, drawn_cases

Inputs = Mapping[str, Any]
Form = Literal["number", "value", "choice", "function", "words"]
THREE_DECIMALS = 5.1e-4  # what rounding one number to three decimals can cost


def call(function: Callable[..., Any], *inputs: Any) -> Any:
    return function(*inputs)


@dataclass(frozen=True)
class Advice:
    """What a student is told of a mistake, and the heading that covers it."""

    says: str
    see: str = ""  # by default, the part's
    lesson: str = ""  # its number; by default, the part's


@dataclass(frozen=True)
class Mistake:
    """The solution as it would be with one mistake in it. A like answer gets its advice."""

    answer: Any  # where a value is asked for: a value, or a function of what is `given`
    says: str | Advice = ""
    see: str = ""

    @property
    def advice(self) -> Advice:
        return self.says if isinstance(self.says, Advice) else Advice(self.says, self.see)


@dataclass(frozen=True, kw_only=True)
class Part:
    """A lesson writes one as `Exercise(...)`. A bank's question uses the makers in writing.py."""

    # What is asked. In a lesson, the notebook holds these.
    name: str = ""  # of what the student defines
    ask: str = ""
    points: float = 1
    choices: Sequence[str] = ()
    is_written: bool = False  # a person marks it
    start: str = ""  # the code on the page
    example: str = ""  # code that calls it

    # What is right. In a lesson, `course build` takes the reference from the answer's cell.
    reference: Any = None
    also_right: Any = None
    tolerance: float = THREE_DECIMALS
    carried: str = ""  # the reference, as a formula in the names of earlier parts
    given: Inputs = field(default_factory=dict)  # the numbers of a question by hand

    # How a function is tried. Its inputs go by position, so a student may rename them.
    cases: Sequence[Inputs] = ()  # smallest first
    draw: Callable[[Draw], Inputs] | None = None  # makes further cases, which follow these
    hidden: Sequence[Inputs] = ()
    convert: Callable[[list[Any]], Any] = np.array  # applied to each input that is a list
    observe: Callable[..., Any] = call  # calls the function, and returns what is compared
    returns: Sequence[str] = ()  # the names of its results, if it returns several
    # A paper must be stored, so there each function is source code, and this defines `observe`.
    trial: str = ""

    # What helps a student.
    mistakes: Sequence[Mistake] = ()
    hints: Sequence[tuple[str, str]] = ()  # each with its title
    worked: Sequence[str] = ()
    see: str = ""  # the heading that teaches it
    lesson: str = ""  # and that lesson's number
    program: str = ""  # the code that made it, from which the solution's mutants are made

    @property
    def form(self) -> Form:
        if self.is_written:
            return "words"
        if self.choices:
            return "choice"
        if self.trial or callable(self.reference):
            return "function"
        is_truth_value = isinstance(self.reference, bool)
        return "number" if is_number(self.reference) and not is_truth_value else "value"

    @property
    def by_hand(self) -> bool:
        return self.form != "function"

    @cached_property
    def visible(self) -> Sequence[Inputs]:
        if self.by_hand:
            return [self.given]
        drawn = drawn_cases(self.draw) if self.draw else []
        return [*self.cases, *drawn]

    def tell(self, advice: Advice) -> str:
        see, lesson = advice.see or self.see, advice.lesson or self.lesson
        if self.lesson == ONE_SITTING:  # its reader has no other lesson to turn to
            return f"{advice.says} See “{see}”." if lesson == self.lesson else advice.says
        return f"{advice.says} See “{see}” in lesson {lesson}." if see else advice.says


Exercise = Part


class Wrong(Exception):
    """Raised by `observe`, with the advice on a known mistake, or with any other sentence."""

    def __init__(self, reason: Advice | str) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Verdict:
    state: Literal["not attempted", "crashed", "wrong", "right", "answered"]
    message: str
    mistake: Advice | None = None  # if it is a known one
    evidence: str = ""  # the failing input and the student's output; never the expected one
    cells: list[list[tuple[Any, bool]]] | None = None  # a table's entries, and which are right
    doubt: str = ""  # why a person should look at this answer

    def __str__(self) -> str:
        return f"{self.state.capitalize()}. {self.message}\n{self.evidence}".strip()
