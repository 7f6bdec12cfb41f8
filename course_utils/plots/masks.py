"""What each step of a transformer may read, and how near its parallel passes get to the loop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from .colours import ERROR, FAINT, MIXED, TEACHER
from .spread import as_percent
from .style import Picture, new_picture


def reading_grid(inputs: Sequence[str], targets: Sequence[str], mask: Any) -> Picture:
    """A row for each step. A readable input that holds the step's own target is marked."""
    mask, steps = np.asarray(mask, bool), len(targets)
    if mask.shape != (steps, steps) or len(inputs) != steps:
        raise ValueError(f"{steps} targets need as many inputs, and a square mask of that size")
    # Shifted inputs hold step t's target in column t + 1, and unshifted ones in column t.
    leaks = mask & np.eye(steps, k=int(list(inputs) != list(targets)), dtype=bool)
    picture, axes = new_picture(
        f"{leaks.sum()} of {steps} steps can read the token that they must predict",
        f"A grid of steps against inputs, in which {mask.sum()} cells are readable.",
        (7.2, 3.6),
    )
    for (row, column), readable in np.ndenumerate(mask):
        leak = leaks[row, column]
        colour = ERROR if leak else TEACHER if readable else "#F0F0F0"
        axes.add_patch(Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, color=colour))
        text = f"{inputs[column]}{' ✗' * int(leak)}" if readable else "hidden"
        ink = "white" if leak else "black" if readable else FAINT
        axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=9.5)
    axes.set_xticks(range(steps), [str(column) for column in range(1, steps + 1)])
    axes.set_yticks(range(steps), [f"step {t} predicts {y}" for t, y in enumerate(targets, 1)])
    axes.set(xlim=(-0.5, steps - 0.5), ylim=(steps - 0.5, -0.5), xlabel="reads the input of step")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return picture


def agreement_with_loop(shares: Any) -> Picture:
    """For each step, the share of examples in which it is fed what the loop would feed it."""
    shares = np.asarray(shares, float)
    exact = int(np.cumprod(shares == 1).sum())
    picture, axes = new_picture(
        f"The first {exact} inputs match the loop's inputs in every word",
        f"Bars of agreement by step: {shares.round(3)}.",
        (7.2, 3.0),
    )
    steps = np.arange(1, len(shares) + 1)
    bars = axes.bar(steps, shares, color=MIXED)
    axes.bar_label(bars, ["all" if s == 1 else f"{min(s, 0.99):.0%}" for s in shares], fontsize=9)
    as_percent(axes, 1.12)
    axes.set(xticks=steps, xlabel="step", ylabel="words with the loop's input")
    return picture
