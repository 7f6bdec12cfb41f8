"""Lesson 15's figures, from plain lists of readings, since that model is none of ours."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .colours import FORCED, SELF_FED
from .spread import as_percent
from .style import Picture, new_picture

_Measured = Mapping[str, Mapping[str, Any]]  # by run, "forced" or "self-fed", and then by measure


def two_gaps(history: Mapping[int, _Measured]) -> Picture:
    last = history[max(history)]
    gaps = {key: last["self-fed"][key] - last["forced"][key] for key in ("loss", "accuracy")}
    picture, panels = new_picture(
        f"Your model ends with a loss gap of {gaps['loss']:z.2f} and an accuracy gap of "
        f"{-100 * gaps['accuracy']:z.1f} points",
        "Held-out loss and accuracy over training, forced and self-fed.",
        ncols=2,
    )
    for axes, key in zip(panels, gaps, strict=True):
        lanes = ([each[run][key] for each in history.values()] for run in ("forced", "self-fed"))
        _two_lanes(axes, list(history), *lanes)
        axes.set(xlabel="update")
    panels[0].set(ylabel="held-out loss per token", ylim=(0, None))
    panels[1].set(ylabel="held-out token accuracy")
    as_percent(panels[1])
    return picture


def accuracy_by_step(measured: _Measured) -> Picture:
    forced, own = (measured[run]["by step"] for run in ("forced", "self-fed"))
    widest = max(range(len(own)), key=lambda at: forced[at] - own[at])
    picture, axes = new_picture(
        f"The forced run leads by at most {100 * (forced[widest] - own[widest]):z.0f} points, "
        f"at step {widest + 1}",
        "Held-out accuracy at each step of the output, forced and self-fed.",
        (7.2, 3.0),
    )
    steps = range(1, len(own) + 1)
    _two_lanes(axes, steps, forced, own, where=np.greater_equal(forced, own), interpolate=True)
    axes.set(xlabel="step of the output", ylabel="held-out accuracy", xticks=steps)
    as_percent(axes, 1.02)
    return picture


def _two_lanes(
    axes: Any, x: Sequence[int], forced: list[float], own: list[float], **shading: Any
) -> None:
    axes.fill_between(x, forced, own, color=SELF_FED, alpha=0.15, linewidth=0, **shading)
    axes.plot(x, forced, color=FORCED, label="forced")
    axes.plot(x, own, "--", color=SELF_FED, label="self-fed")
    axes.legend(frameon=False, fontsize=9)
