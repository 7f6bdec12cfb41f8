"""The figures that tell the causes of a gap apart: the null, the star, and repetition."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arithmetic.arguments import Floats
from .colours import FAINT, FORCED, INK, MIXED, SELF_FED
from .spread import DOTS, Groups, as_percent, band, dots, stored_note
from .style import Picture, label, new_picture


def draw_null(gaps: Mapping[str, Groups]) -> Picture:
    """For each task, the aligned gaps of "the model" and of "its null model"."""
    alt = "; ".join(
        f"{task}: " + ", ".join(f"{who} {100 * v.mean():z.1f} points" for who, v in both.items())
        for task, both in gaps.items()
    )
    picture, panels = new_picture(
        "On each task, even a perfect model has a similar or larger aligned gap",
        f"{alt}.",
        (8.4, 3.0),
        ncols=len(gaps),
    )
    for axes, (task, both) in zip(panels, gaps.items(), strict=True):
        dots(axes, {who: 100 * seeds for who, seeds in both.items()}, [SELF_FED, INK])
        axes.set_ylim(0, 1.15 * axes.dataLim.y1)
        axes.set_title(task, fontsize=10)
    panels[0].set(ylabel="aligned gap, in points")
    stored_note(picture, DOTS)
    return picture


def draw_star_steps(teaching: str, by_step: Floats, success: Floats) -> Picture:
    """`by_step` has the forced accuracy, as (seeds, steps)."""
    arm = by_step.shape[1] - 1
    nodes = ["centre", "choice of arm", *["next node"] * (arm - 2), "goal"]
    names = [
        f"{step}\n{node}"
        for step, node in enumerate(nodes[:: -1 if teaching == "backwards" else 1], 1)
    ]
    how = "on blanks" if teaching == "blanks" else teaching
    picture, axes = new_picture(
        f"Taught {how}, with arms of {arm} edges: {success.mean():.0%} of whole paths are right",
        f"Accuracy at each step: {', '.join(f'{each:.0%}' for each in by_step.mean(0))}.",
        (7.2, 3.1),
    )
    colour = MIXED if teaching == "blanks" else FORCED
    axes.bar(range(arm + 1), by_step.mean(0), 0.6, color=colour, alpha=0.25)
    dots(axes, dict(zip(names, by_step.T, strict=True)), [colour] * len(names))
    axes.axhline(0.5, color=FAINT, linestyle=":")
    label(axes, "a guess\nat the arm", (arm + 0.45, 0.5), "#555555")
    axes.set(xlabel="step", ylabel="accuracy, fed as in training")
    as_percent(axes, 1.05)
    stored_note(picture, DOTS)
    return picture


def draw_repetition(measured: Sequence[Mapping[str, Any]], copies: int, note: str) -> Picture:
    """The first sentence is shown token by token, and all of them as curves."""
    curves = {
        key: np.array([[np.mean(p) for p in sentence[key]] for sentence in measured])
        for key in ("after_copies", "after_others")
    }
    repeated, control = curves["after_copies"], curves["after_others"]
    if copies not in range(repeated.shape[1]):
        raise ValueError(f"copies must be from 0 to {repeated.shape[1] - 1}, but is {copies!r}")
    picture, (tokens, trend) = new_picture(
        f"After {copies} earlier {'copy' if copies == 1 else 'copies'} of a sentence, its tokens "
        f"have a mean probability of {repeated[:, copies].mean():.2f}",
        f"By the number of copies: {', '.join(f'{p:.2f}' for p in repeated.mean(0))}. "
        "With different sentences in place of the copies: "
        f"{', '.join(f'{p:.2f}' for p in control.mean(0))}.",
        (8.4, 3.4),
        ncols=2,
        sharey=True,
    )
    first = measured[0]
    tokens.bar(range(len(first["tokens"])), first["after_copies"][copies], color=FORCED)
    tokens.set_xticks(range(len(first["tokens"])), first["tokens"], rotation=60, parse_math=False)
    tokens.set(ylabel="probability", ylim=(0, 1.05))
    counts = range(repeated.shape[1])
    band(trend, counts, repeated, FORCED, "o-")
    band(trend, counts, control, INK, "s:")
    label(
        trend,
        "the same sentence",
        (counts[-1], repeated[:, -1].min()),
        FORCED,
        (0, -14),
        ha="right",
    )
    label(trend, "other sentences", (counts[-1], control[:, -1].max()), INK, (0, 10), ha="right")
    trend.axvline(copies, color=FAINT, linewidth=0.8)
    trend.set(xlabel="sentences that came before", xticks=counts)
    picture.supxlabel(note, x=0.01, ha="left", fontsize=8.5, color="#555555")
    return picture
