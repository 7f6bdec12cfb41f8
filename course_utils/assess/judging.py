"""The one judge: is this answer to this part right, and if it is not, why not?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..arithmetic.arguments import plain
from .comparing import brief, is_number, marked_cells, same
from .endless import Endless
from .feedback.errors import crash
from .feedback.reasons import reason
from .parts import Advice, Inputs, Part, Verdict, Wrong, call
from .reading import Parsed, is_stub, read_choice, read_number
from .running import Blank, Caller, compiled, result_of

RIGHT = Verdict("right", "")
CARRIED = Verdict(
    "right", "This follows from your earlier answer, so you lose points for that mistake only once."
)
ANSWERED = Verdict("answered", "It is marked after you hand it in.")
BLANK = Verdict("not attempted", "Replace the `...` above, run that cell, then this one.")
BLANK_FUNCTION = Verdict("not attempted", "Replace the `...` with your code, and return a value.")
NOT_A_FUNCTION = "This must stay a function: keep its `def` line."
NEVER_ENDS = (
    "Your function was still running after several seconds, so the check stopped it. Look for a "
    "loop whose condition never becomes false for this input."
)
YOURS = "Yours is "  # opens the evidence on a wrong value
_IN_A_FORMULA = {"log": math.log, "exp": math.exp}  # what `Part.carried` may call


def judge(
    part: Part, answer: Any, earlier: Mapping[str, Any] | None = None, caller: Caller = call
) -> Verdict:
    """`earlier` has the student's answers to other parts. `caller` may put a limit on a call."""
    if is_stub(answer):
        return BLANK_FUNCTION if callable(answer) else BLANK
    if part.form == "words":
        return ANSWERED
    if part.form == "function":
        return _on_function(compiled(part) if part.trial else part, answer, caller)
    if part.form == "value":
        is_list_of_one = isinstance(plain(part.reference), list) and len(part.reference) == 1
        return _on_value(part, [answer] if is_list_of_one and is_number(answer) else plain(answer))
    try:
        reading = read(answer, part.choices)
    except Wrong as unclear:
        return replace(_wrong(part, unclear.reason, ""), doubt=doubt_about(brief(answer, 60)))
    if part.form == "choice":
        return _on_choice(part, reading.value)
    return _on_number(part, reading, earlier or {})


def judge_form(form: str | Sequence[str], answer: Any) -> Verdict:
    """All that an exam says while it is sat. `form` is "number", "function", or the choices."""
    if is_stub(answer):
        return Verdict("not attempted", "There is no answer yet, or its cell has not been run.")
    echo = ""
    if form == "function":
        if not callable(answer):
            return Verdict("wrong", NOT_A_FUNCTION)
    else:
        try:
            echo = read(answer, () if form == "number" else form).echo
        except Wrong as unclear:
            why = unclear.reason
            return Verdict("wrong", why.says if isinstance(why, Advice) else why)
    said = f"{echo} It has the right form. This does not tell you whether it is right."
    return Verdict("answered", said.strip())


def read(answer: Any, choices: Sequence[str] = ()) -> Parsed:
    return read_choice(answer, choices) if choices else read_number(answer)


def doubt_about(written: str) -> str:
    return f"is `{written}`, which could not be read as an answer"


def earlier_parts(part: Part) -> set[str]:
    """The names in `part.carried`."""
    return set(compile(part.carried or "0", "", "eval").co_names) - _IN_A_FORMULA.keys()


def _on_choice(part: Part, chosen: str) -> Verdict:
    if chosen == part.reference:
        return RIGHT
    replies = {mistake.answer: mistake.advice for mistake in part.mistakes}
    return _wrong(part, replies.get(chosen, "That is not the right choice."), "")


def _on_number(part: Part, reading: Parsed, earlier: Mapping[str, Any]) -> Verdict:
    if same(reading.value, part.reference, part.tolerance):
        return replace(RIGHT, message=reading.echo)
    if _follows(part, reading.value, earlier):
        return CARRIED
    evidence = f"{YOURS}{reading.value:.8g}"
    if reading.other is not None and same(reading.other, part.reference, part.tolerance):
        says = f"{reading.echo} If you meant something else, write it with no comma and no `%`."
        doubt = (
            f"is `{reading.written}`, which was read as {reading.value:.8g} and marked wrong. "
            f"Read as {reading.other:.8g}, it is right"
        )
        return Verdict("wrong", says, None, evidence, doubt=doubt)
    if reading.written:
        evidence += f"\nYou wrote {reading.written}"
    return _wrong(part, reason(part, reading.value, 0, reading.value), evidence)


def _follows(part: Part, value: float, earlier: Mapping[str, Any]) -> bool:
    """Whether a number is what the student's own earlier answers lead to."""
    if not part.carried:
        return False
    try:
        theirs = {name: read_number(earlier.get(name)).value for name in earlier_parts(part)}
        result = eval(part.carried, {"__builtins__": {}, **_IN_A_FORMULA}, theirs)
    except (Wrong, TypeError, ValueError, ArithmeticError):
        return False
    # Without this, a paper with 0 or 1 everywhere would earn marks for no work.
    is_trivial = any(same(result, each, part.tolerance) for each in (0, *theirs.values()))
    return not is_trivial and same(value, result, part.tolerance)


def _on_value(part: Part, got: Any) -> Verdict:
    want = plain(part.reference)
    if same(got, want, part.tolerance):
        return RIGHT
    cells = marked_cells(got, want, part.tolerance)
    return _wrong(part, reason(part, got, 0, got), YOURS + brief(got), cells)


def _on_function(part: Part, answer: Any, caller: Caller) -> Verdict:
    """The verdict on the first case that fails."""
    if not callable(answer):
        return Verdict("wrong", NOT_A_FUNCTION)
    for at, case in enumerate(part.visible):
        want = result_of(part, part.reference, case)
        try:
            got = result_of(part, answer, case, caller)
        except (Blank, NotImplementedError):
            return BLANK_FUNCTION
        except Wrong as wrong:
            return _wrong(part, wrong.reason, _shown(case))
        except Endless as error:
            return replace(crash(error, _shown(case)), message=NEVER_ENDS)
        except (Exception, SystemExit) as error:
            return crash(error, _shown(case))
        if same(got, want, part.tolerance):
            continue
        try:
            why = reason(part, answer, at, got, caller)
        except Endless:
            why = "This result is wrong, and on another input your function never finishes."
        if part.trial:  # what a trial returns is not the function's own result
            return _wrong(part, why, "")
        evidence = f"{_shown(case)}\nyours returns {brief(got)}".strip()
        cells = None if part.returns else marked_cells(got, want, part.tolerance)
        return _wrong(part, why, evidence, cells)
    return RIGHT


def _shown(case: Inputs) -> str:
    inputs = ", ".join(f"{name} = {brief(value)}" for name, value in case.items())
    return f"With {inputs}" if inputs else ""


def _wrong(part: Part, why: Advice | str, evidence: str, cells: Any = None) -> Verdict:
    known = why if isinstance(why, Advice) else None
    return Verdict("wrong", part.tell(known or Advice(str(why))), known, evidence, cells)
