"""The calls in an exercise's check cell. An exercise has the name of what the student defines."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from .. import kernel
from . import catalog
from .exercise import Inputs, Verdict
from .judging import crash, judge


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
    elif verdict.state != "right":
        raise CheckFailed(verdict)


def mark(name: str, /, **inputs: Any) -> None:
    """A hidden test: run a function on `inputs`, or compare a value with `equals=`."""
    verdict = verdict_on(name, sys._getframe(1).f_globals, [inputs])
    if verdict.state != "right":
        # A crash's message may quote the hidden input, so only its type is kept.
        crashed = verdict.state == "crashed"
        message = verdict.message.partition(":")[0] + "." if crashed else verdict.message
        raise CheckFailed(Verdict(verdict.state, f"On a hidden test: {message}", verdict.mistake))


def verdict_on(
    name: str, namespace: Mapping[str, Any], cases: Sequence[Inputs] | None = None
) -> Verdict:
    exercise = catalog.exercise(name)
    if exercise.by_hand and cases:
        equals = cases[0]["equals"]
        exercise, cases = replace(exercise, reference=lambda *given: equals), None
    error = kernel.cell_errors.get(name)
    if namespace.get(name, ...) is ... and error:
        return crash(error)
    if name not in namespace:
        return Verdict("not attempted", f"`{name}` is not defined yet. Run the cell above first.")
    verdict = judge(exercise, namespace[name], cases)
    if verdict.state == "not attempted" and error:
        return crash(error)  # the blank function is still there because its edit did not run
    if verdict.state == "wrong" and verdict.mistake is None:
        return replace(verdict, message=f"{verdict.message} {catalog.pointer('exercises', name)}")
    return verdict
