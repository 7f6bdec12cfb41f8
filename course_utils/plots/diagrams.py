"""Drawings of what a decoder is fed and what it says."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from ..arithmetic.arguments import number
from .colours import CORRECT, ERROR, FAINT, FORCED, INK, SELF_FED, TEACHER
from .shapes import arrow, box
from .style import Picture, new_picture

UNKNOWN = "?"
Tokens = Sequence[Any]


def teacher_forcing() -> Picture:
    return two_runs(
        "Both runs say A at step 2, but only the self-fed run reads that A",
        target=[*"HELLO", "end"],
        forced=[*"HALLO", "end"],
        self_fed=[*"HAPPY", "end"],
    )


def star() -> Picture:
    picture, axes = new_picture(
        "A star with two arms of three edges, and the path to its goal",
        "The centre is 4. One arm is 2, 9, 5 and the other is 7, 1, 3. The goal is 5.",
        (7.2, 1.7),
    )
    nodes, roles = "3174295", {3: "step 1: centre", 4: "step 2", 5: "step 3", 6: "step 4: goal"}
    for place, node in enumerate(nodes):
        colour = CORRECT if place in roles else FAINT
        circle = {"boxstyle": "circle,pad=0.45", "fc": "white", "ec": colour, "lw": 2}
        axes.text(place, 0, node, ha="center", va="center", fontsize=13, bbox=circle)
        axes.text(place, -0.75, roles.get(place, ""), ha="center", fontsize=9.5, color=CORRECT)
        if place != 3:
            inwards = 1 if place < 3 else -1
            ends = (place + 0.25 * inwards, 0), (place + 0.75 * inwards, 0)
            axes.annotate("", *ends, arrowprops={"arrowstyle": "->", "color": colour, "lw": 1.5})
    axes.set(xlim=(-0.5, 6.6), ylim=(-0.9, 0.5))
    axes.axis("off")
    return picture


def reversal_trace(step: int) -> Picture:
    """The first steps of the two runs on 5 3 8 4 6 7. With no model, later outputs are unknown."""
    step = int(number("step", step, 1, 7))
    target = [*"764835", "end"]
    said = ["7", "9", *[UNKNOWN] * 5]
    title = {
        1: "Step 1: the same context and the same input, so the same output",
        2: "Step 2: still the same, and both runs wrongly say 9",
        3: "Step 3: the same context, but one run is fed 6 and the other 9",
    }.get(step, f"Step {step}: the 9 is still in the self-fed run's history")
    return two_runs(title, target, said[:step], said[:step])


def two_runs(title: str, target: Tokens, forced: Tokens, self_fed: Tokens) -> Picture:
    """What a model said at each step when forced and when self-fed, and what it was fed."""
    target, forced, self_fed = (list(map(str, run)) for run in (target, forced, self_fed))
    picture, (top, bottom) = new_picture(
        title,
        f"The target is {' '.join(target)}. Fed the true tokens, the model says "
        f"{' '.join(forced)}. Fed its own, it says {' '.join(self_fed)}.",
        size=(7.6, 4.6),
        nrows=2,
    )
    top.set_title("Forced: fed the true previous token", color=FORCED, loc="left", fontsize=11)
    bottom.set_title("Self-fed: fed its own last output", color=SELF_FED, loc="left", fontsize=11)
    _run(top, target, forced, is_forced=True)
    _run(bottom, target, self_fed, is_forced=False)
    return picture


def _run(axes: Axes, target: Sequence[str], said: Sequence[str], is_forced: bool) -> None:
    axes.set(xlim=(-0.95, len(target) - 0.5), ylim=(-0.45, 2.45))
    axes.axis("off")
    for height, name in enumerate(["fed", "model", "says"]):
        axes.text(-0.95, height, name, va="center", color=INK)
    fed = ["start", *(target if is_forced else said)]
    for t, token in enumerate(said):
        source = FAINT if t == 0 else TEACHER if is_forced else SELF_FED
        box(axes, (t, 0), fed[t], source)
        box(axes, (t, 1), f"step {t + 1}", FAINT)
        sign, colour = (" ✓", CORRECT) if token == target[t] else (" ✗", ERROR)
        sign, colour = ("", FAINT) if token == UNKNOWN else (sign, colour)
        box(axes, (t, 2), token + sign, colour)
        arrow(axes, (t, 0.27), (t, 0.75))
        arrow(axes, (t, 1.27), (t, 1.75))
        if t:
            arrow(axes, (t - 0.67, 1), (t - 0.31, 1))
        if t and not is_forced:
            arrow(axes, (t - 0.76, 1.8), (t - 0.15, 0.2), SELF_FED, "--")
