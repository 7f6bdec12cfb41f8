"""Lesson 17's figures."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arithmetic.arguments import Floats
from ..models.waves import BOUND
from .colours import FORCED, SELF_FED
from .spread import as_percent, stored_note
from .style import Picture, new_picture


def truth_and_run(
    truth: Any, run: Any = None, scores: Mapping[str, float] | None = None
) -> Picture:
    """One true wave (1 + T, points) and, beside it, the T frames that a model predicted."""
    waves = {"the truth": np.asarray(truth)[1:]}
    title = "Peaks appear, move and merge, and the pattern never repeats"
    if run is not None:
        waves["the model's run"] = np.asarray(run)
        beyond = np.flatnonzero(~(abs(np.asarray(run)).max(1) <= BOUND))
        title = f"The run stays in bounds for all {len(run)} frames"
        if len(beyond):
            title = f"The run blows up: its height passes {BOUND:g} at frame {beyond[0] + 1}"
    picture, grid = new_picture(
        title,
        "Time runs to the right, place runs up, and colour is height.",
        (8.4, 2.9),
        ncols=len(waves),
        sharey=True,
        squeeze=False,
    )
    for axes, (name, wave) in zip(grid[0], waves.items(), strict=True):
        image = axes.imshow(wave.T, cmap="BrBG", vmin=-4, vmax=4, aspect="auto", origin="lower")
        axes.set_title(name, fontsize=10, loc="left")
        axes.set(xlabel="frame")
    grid[0, 0].set(ylabel="place on the ring")
    picture.colorbar(image, label="height", extend="both", ticks=[-4, 0, 4])
    if scores:
        note = (
            f"Of all the held-out runs, {scores['in_bounds']:.0%} stay in bounds. "
            f"On average, a run has {scores['good_frames']:.0f} good frames."
        )
        picture.supxlabel(note, x=0.01, ha="left", fontsize=10)
        picture.alt += f" {note}"
    return picture


def draw_safety(steps: Floats, error: Floats, safe: Floats) -> Picture:
    """Each is (seeds, checkpoints)."""
    picture, (left, right) = new_picture(
        "The one-step error keeps falling, but most rollouts still leave the bounds",
        f"On average the error falls from {error[:, 0].mean():z.3f} to {error[:, -1].mean():z.3f}. "
        f"The share in bounds goes from {safe[:, 0].mean():z.0%} to {safe[:, -1].mean():z.0%}.",
        ncols=2,
    )
    left.plot(steps.T, error.T, color=FORCED, alpha=0.7)
    left.set(xlabel="update", ylabel="held-out one-step error", ylim=(0, None))
    right.plot(steps.T, safe.T, "o--", color=SELF_FED, alpha=0.6, markersize=4, clip_on=False)
    right.set(xlabel="update", ylabel="rollouts that stay in bounds")
    as_percent(right)
    stored_note(picture, "Each line is one run.")
    return picture
