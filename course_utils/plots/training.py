"""Figures of training runs."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from ..models.runs import Record
from .colours import FAINT, FORCED, MIXED, SELF_FED
from .style import Picture, new_picture

AXES = {
    "accuracy": "held-out token accuracy",
    "loss": "held-out loss per token",
    "recovery": "accuracy after the first error",
}


def run_curves(
    title: str, records: Mapping[str, Record], measure: str = "accuracy", aligned: bool = False
) -> Picture:
    """One column for each run: `measure` forced and self-fed, above the ε that was used.

    `aligned` adds a column for each, in which the outputs are lined up with their targets first.
    """
    if measure not in AXES:
        raise ValueError(f"measure must be one of {', '.join(AXES)}, but is {measure!r}")
    if not records:
        raise ValueError("records is empty: there is no run to draw")
    if aligned and measure == "loss":
        raise ValueError("aligned needs accuracy or recovery: a loss has no output to line up")
    ways = {", by position": measure, ", aligned": f"aligned_{measure}"}
    columns = list(product(records.items(), ways.items() if aligned else [("", measure)]))
    picture, grid = new_picture(
        title,
        f"Curves of {AXES[measure]}, forced and self-fed, for: {', '.join(records)}.",
        size=(7.2, 3.8),
        nrows=2,
        ncols=len(columns),
        sharex=True,
        sharey="row",
        height_ratios=[4, 1],
        squeeze=False,
    )
    for ((name, record), (way, field)), (axes, below) in zip(columns, grid.T, strict=True):
        steps = [reading.step for reading in record.readings]
        forced, own = (
            [getattr(reading, f"{lane}_{field}") for reading in record.readings]
            for lane in ("forced", "self_fed")
        )
        axes.fill_between(steps, forced, own, color=SELF_FED, alpha=0.15, linewidth=0)
        axes.plot(steps, forced, color=FORCED, label=f"forced: {forced[-1]:.2f}")
        axes.plot(steps, own, "--", color=SELF_FED, label=f"self-fed: {own[-1]:.2f}")
        corner = "upper right" if measure == "loss" else "lower right"
        axes.legend(frameon=False, fontsize=9, loc=corner, handlelength=1.6, borderaxespad=0)
        axes.set_title(name + way, fontsize=10, loc="left")
        axes.grid(axis="y", color=FAINT, alpha=0.2)
        below.plot(np.arange(1, record.steps + 1), record.epsilons, color=MIXED)
        below.set(xlabel="update", ylim=(-0.15, 1.15), yticks=[0, 1])
    grid[0, 0].set(ylabel=AXES[measure], ylim=(0, None if measure == "loss" else 1))
    grid[1, 0].set(ylabel="ε")
    return picture
