"""The calls in a check cell. A part has the name of what the student defines."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..assess.parts import Part, Verdict
from ..bank import catalog
from ..exam.stored_parts import part_from
from ..support import kernel
from .checking import Namespace, form_of, verdict_on

ON_A_HIDDEN_TEST = "On a hidden test: "
NOT_VALIDATED = (
    "Validate cannot tell you whether an exam's answers are right.\n"
    "This message always appears, and it costs no points.\n"
    "If it is the only message, every answer has the right form, and you can submit."
)


class NotValidated(Exception):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class CheckFailed(AssertionError):
    def __init__(self, verdict: Verdict) -> None:
        super().__init__(str(verdict))
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of our stack."""
        return [str(self)]


def check(name: str) -> None:
    """Give feedback and hints on an answer. Under nbgrader, raise unless it is right."""
    verdict = verdict_on(name, sys._getframe(1).f_globals)
    if not kernel.is_grading():
        from .feedback import show_feedback

        show_feedback(name, verdict)
    elif verdict.state not in ("right", "answered"):
        raise CheckFailed(verdict)


def mark(name: str, /, **inputs: Any) -> None:
    """A hidden test: run a function on `inputs`, or compare a value with `equals=`."""
    exercise = catalog.exercise(name)
    if exercise.by_hand:
        exercise = replace(exercise, reference=inputs["equals"])
    _require_right(name, sys._getframe(1).f_globals, replace(exercise, cases=[inputs], draw=None))


def mark_private(name: str, program: str) -> None:
    """The hidden test of a private exercise, which brings all of that exercise with it."""
    exercise = catalog.load(program)
    exercise = replace(exercise, cases=[*exercise.cases, *exercise.hidden])
    _require_right(name, sys._getframe(1).f_globals, exercise)


def check_form(name: str = "", form: str | Sequence[str] = "") -> None:
    """All that a paper says of an answer. `form` is "number", "function", or the choices.

    With no name, it keeps nbgrader's Validate from calling a paper a success.
    """
    if not name:
        if kernel.is_validating():
            raise NotValidated(NOT_VALIDATED)
        return
    verdict = form_of(name, form, sys._getframe(1).f_globals)
    if verdict.state != "answered" and kernel.is_grading():
        raise CheckFailed(verdict)
    opening = "Not in the right form. " if verdict.state in ("wrong", "crashed") else ""
    print(f"{name}: {opening}{verdict.message}")


def mark_part(stored: dict[str, Any]) -> Verdict:
    """The grader's test of one part of a paper."""
    part = part_from(stored)
    return verdict_on(part.name, sys._getframe(1).f_globals, part)


def _require_right(name: str, namespace: Namespace, part: Part) -> None:
    verdict = verdict_on(name, namespace, part)
    if verdict.state == "right":
        return
    message = verdict.message
    if verdict.state == "crashed":  # its text may quote the hidden input, so only its type is kept
        message = message.partition(":")[0] + "."
    secret = replace(verdict, message=ON_A_HIDDEN_TEST + message, evidence="", cells=None)
    raise CheckFailed(secret)
