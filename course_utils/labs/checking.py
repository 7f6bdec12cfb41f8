"""Find an answer in a running notebook, and hand it to the judge with a limit on its time."""

import ast
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..assess.endless import call_until
from ..assess.feedback.errors import crash, failing_line
from ..assess.judging import ANSWERED, BLANK, doubt_about, earlier_parts, judge, judge_form, read
from ..assess.parts import Part, Verdict, Wrong
from ..assess.reading import is_stub
from ..bank import catalog
from ..support import kernel

SECONDS = 5.0  # on the processor, for one call. A right answer needs a few thousandths.
Namespace = Mapping[str, Any]


def verdict_on(name: str, namespace: Namespace, part: Part | None = None) -> Verdict:
    """Without `part`, the lesson's exercise of that name is meant."""
    if part is None and not catalog.is_private(name):
        part = catalog.exercise(name)
    if part is None:  # a private exercise: all that can be said is whether the stub is gone
        return _judged(name, namespace, (), lambda answer: BLANK if is_stub(answer) else ANSWERED)
    earlier = {each: _answer(each, namespace, ()) for each in earlier_parts(part)}
    verdict = _judged(
        name, namespace, part.choices, lambda answer: judge(part, answer, earlier, _in_time)
    )
    is_unreadable = isinstance(kernel.cell_errors.get(name), SyntaxError) or part.choices
    if part.by_hand and verdict.state == "crashed" and is_unreadable and name in kernel.typed:
        return replace(verdict, doubt=doubt_about(kernel.typed[name][:60]))
    return verdict


def form_of(name: str, form: str | Sequence[str], namespace: Namespace) -> Verdict:
    choices = () if isinstance(form, str) else form
    own = {name: namespace.get(name, ...)}
    return _judged(name, own, choices, lambda answer: judge_form(form, answer))


def _judged(
    name: str, namespace: Namespace, choices: Sequence[str], decide: Callable[[Any], Verdict]
) -> Verdict:
    if text := _readable_text(name, namespace, choices):
        return decide(text)
    error = kernel.cell_errors.get(name)
    # In a student's kernel, the name may hold an older answer that is no longer on the page.
    if error and (namespace.get(name, ...) is ... or not kernel.is_grading()):
        return crash(error)
    if name not in namespace:
        return Verdict("not attempted", f"`{name}` is not defined yet. Run the cell above first.")
    verdict = decide(namespace[name])
    if verdict.state == "not attempted" and error:
        return crash(error)  # the stub is still there because its edit did not run
    return verdict


def _answer(name: str, namespace: Namespace, choices: Sequence[str]) -> Any:
    return _readable_text(name, namespace, choices) or namespace.get(name)


def _readable_text(name: str, namespace: Namespace, choices: Sequence[str]) -> str:
    """What the student typed, where Python failed on it or took `0,667` for a pair."""
    text = kernel.typed.get(name, "")
    if error := kernel.cell_errors.get(name):
        is_misread = kernel.assignments(failing_line(error)).get(name) == text
    else:
        is_misread = isinstance(namespace.get(name), tuple) and _gives(text, namespace[name])
    if not is_misread:
        return ""
    try:
        read(text, choices)
    except Wrong:
        return ""
    return text


def _gives(text: str, value: tuple[Any, ...]) -> bool:
    """Whether the name still holds what was typed, and was not set in another way since."""
    try:
        return repr(ast.literal_eval(text)) == repr(value)
    except (SyntaxError, ValueError, TypeError):
        return False


def _in_time(function: Callable[..., Any], *inputs: Any) -> Any:
    """Only this thread's time on the processor counts, so a busy machine uses up none of it."""
    if kernel.is_grading():  # a grader has its own time limit
        return function(*inputs)
    clock = getattr(time, "thread_time", time.monotonic)  # a browser has no threads
    deadline = clock() + SECONDS
    return call_until(lambda _: clock() > deadline, function, *inputs)
