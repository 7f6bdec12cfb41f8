"""Drawings of what a decoder is fed and what it says."""

from collections.abc import Sequence
from typing import Any

from ..arithmetic.arguments import number
from .colours import CORRECT, ERROR, FAINT, FORCED, SELF_FED, TEACHER
from .drawing import DASHED, Drawing

UNKNOWN = "?"
Tokens = Sequence[Any]


def teacher_forcing() -> Drawing:
    return two_runs(
        "Both runs say A at step 2, but only the self-fed run reads that A",
        target=[*"HELLO", "end"],
        forced=[*"HALLO", "end"],
        self_fed=[*"HAPPY", "end"],
    )


def reversal_trace(step: int) -> Drawing:
    """The first steps of the two runs on 5 3 8 4 6 7. With no model, later outputs are unknown."""
    step = int(number("step", step, 1, 7))
    target = [*"764835", "end"]
    said = ["7", "9", *[UNKNOWN] * 5]
    title = {
        1: "Step 1: the same context and the same input, so the same output",
        2: "Step 2: still the same, and both runs wrongly say 9",
        3: "Step 3: the same context, but one run is fed 6 and the other 9",
    }.get(step, f"Step {step}: the 9 is still in the self-fed run's prefix")
    return two_runs(title, target, said[:step], said[:step])


def two_runs(title: str, target: Tokens, forced: Tokens, self_fed: Tokens) -> Drawing:
    """What a model said at each step when forced and when self-fed, and what it was fed."""
    target, forced, self_fed = (list(map(str, run)) for run in (target, forced, self_fed))
    drawing = Drawing(
        title,
        f"The target is {' '.join(target)}. Fed the true tokens, the model says "
        f"{' '.join(forced)}. Fed its own tokens, it says {' '.join(self_fed)}.",
        height=390,
    )
    drawing.text(10, 16, "Forced: each step is fed the true previous token", FORCED)
    drawing.text(10, 214, "Self-fed: each step is fed the model's own previous token", SELF_FED)
    _run(drawing, 42, target, forced, is_forced=True)
    _run(drawing, 240, target, self_fed, is_forced=False)
    return drawing


def _run(
    drawing: Drawing, top: float, target: Sequence[str], said: Sequence[str], is_forced: bool
) -> None:
    slot = 650 / len(target)
    half = min(31, 0.33 * slot)

    def token(x: float, y: float, words: str, colour: str) -> None:
        drawing.box(x - half, y - 14, 2 * half, 28, f"{colour}26", colour)
        drawing.text(x, y + 5, words, anchor="middle")

    says, model, fed = top + 4, top + 62, top + 120
    for y, name in ((says, "says"), (model, "model"), (fed, "fed")):
        drawing.text(10, y + 5, name)
    inputs = ["start", *(target if is_forced else said)]
    for t, output in enumerate(said):
        x = 62 + slot * (t + 0.5)
        token(x, fed, inputs[t], FAINT if t == 0 else TEACHER if is_forced else SELF_FED)
        token(x, model, f"step {t + 1}", FAINT)
        sign, colour = (" ✓", CORRECT) if output == target[t] else (" ✗", ERROR)
        sign, colour = ("", FAINT) if output == UNKNOWN else (sign, colour)
        token(x, says, output + sign, colour)
        drawing.arrow((x, fed - 16), (x, model + 16), FAINT)
        drawing.arrow((x, model - 16), (x, says + 16), FAINT)
        start, end = x - slot + half + 2, x - half - 2
        if t:
            drawing.arrow((start, model), (end, model), FAINT)
        if t and not is_forced:
            drawing.arrow((start, says + 8), (end, fed - 8), SELF_FED, DASHED)
