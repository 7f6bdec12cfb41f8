"""Read an answer as people write it. Text is matched, and never run as code."""

import dis
import inspect
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..arithmetic.arguments import plain
from . import mistakes
from .comparing import is_number
from .parts import Wrong

LONGEST = 40
ONE_NUMBER = "Give one number, such as `1.5`."
_NUMBER = r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)"
_ANSWER = re.compile(rf"{_NUMBER}(?: */ *{_NUMBER})? *(%)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", re.ASCII)  # 2,250 or 1,000.5
_AROUND = " \t\"'`‘’“”„()[]"


@dataclass(frozen=True)
class Parsed:
    value: Any
    written: str = ""  # the text, if it took more than `float` to read it
    other: float | None = None  # what else that text could mean

    @property
    def echo(self) -> str:
        """For the student, who may have meant something else."""
        return f"`{self.written}` is read as {self.value:.8g}." if self.written else ""


def read_number(answer: Any) -> Parsed:
    """A number, a list of one, or text such as .899, 0,899, 9/10 or 70%. Else it raises Wrong."""
    value = plain(answer)
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, str):
        return _from_text(value)
    if isinstance(value, bool):
        raise Wrong(mistakes.TRUTH_VALUE)
    if value is None:
        raise Wrong(mistakes.PRINTS)  # `total = print(...)`
    if callable(value):
        raise Wrong(mistakes.NOT_CALLED)
    if isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[0], int):
        raise Wrong(mistakes.DECIMAL_COMMA)
    if isinstance(value, list):
        raise Wrong(f"Your answer is a list of {len(value)} entries. {ONE_NUMBER}")
    if not is_number(value):
        raise Wrong(f"Your answer is a `{type(value).__name__}`. {ONE_NUMBER}")
    try:
        value = float(value)
    except (OverflowError, ValueError):
        raise Wrong("That number is too large.") from None
    if math.isnan(value):
        raise Wrong(mistakes.NOT_A_NUMBER)
    return Parsed(value)


def read_choice(answer: Any, choices: Sequence[str]) -> Parsed:
    """Case, spaces and quotes do not matter. If it is none of the choices, it raises Wrong."""
    value = plain(answer)
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, str) and value in choices:
        return Parsed(value)
    if isinstance(value, str | int | float):
        fitting = [each for each in choices if _bare(each) == _bare(str(value))]
        if len(fitting) == 1:
            return Parsed(fitting[0])
    raise Wrong(f"This must be one of {', '.join(choices)}.")


def is_stub(answer: Any) -> bool:
    """Whether an answer is still the dots, or a function that returns only them."""
    if inspect.isclass(answer):
        return any(is_stub(each) for each in vars(answer).values() if inspect.isfunction(each))
    if not inspect.isfunction(answer):
        return answer is ...
    returns_dots = []
    for before, step in pairwise(dis.get_instructions(answer)):
        if step.opname == "RETURN_VALUE":
            returns_dots.append(before.opname == "LOAD_CONST" and before.argval is ...)
        elif step.opname == "RETURN_CONST":  # Python 3.12 and 3.13
            returns_dots.append(step.argval is ...)
    return bool(returns_dots) and all(returns_dots)


def _from_text(text: str) -> Parsed:
    written = " ".join(text.split()).strip(_AROUND)
    if len(written) > LONGEST:
        raise Wrong(f"That is longer than {LONGEST} characters. {ONE_NUMBER}")
    tidy = written.lower().replace("−", "-")
    in_thousands = float(tidy.replace(",", "")) if _GROUPED.fullmatch(tidy) else None
    found = _ANSWER.fullmatch(tidy.replace(",", "."))
    if not found and in_thousands is not None:
        return Parsed(in_thousands, written)
    if not found:
        raise Wrong(f"That cannot be read as a number. {ONE_NUMBER}")
    top, bottom, percent = found.groups()
    if bottom and float(bottom) == 0:
        raise Wrong("That divides by zero.")
    value = float(top) / float(bottom or 1)
    if not math.isfinite(value):
        raise Wrong("That number is too large.")
    if percent:  # a question may itself ask for per cent, and then the sign is only a unit
        return Parsed(value / 100, written, other=value)
    return Parsed(value, written if "," in written or bottom else "", other=in_thousands)


def _bare(text: str) -> str:
    return " ".join(text.split()).strip(_AROUND + ".").casefold()
