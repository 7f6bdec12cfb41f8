"""The figures of the drill sheet that show losses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arithmetic import expected_loss, step_losses
from ..arithmetic.arguments import numbers, probabilities, probability, same_length
from .colours import ERROR, FAINT, FORCED, INK, MIXED, SELF_FED
from .style import Picture, label, new_picture

LOSS_AXIS = "loss, −log p (nats)"
P_AXIS = "p, the probability given to the true token"


def loss_curve(p: Any, p_self_fed: Any = None) -> Picture:
    """The red curve, with a dot for each p and a square for each self-fed p."""
    marked = np.atleast_1d(probabilities("p", p))
    title = "The loss is flat on the right and steep on the left"
    if marked.size == 1:
        title = f"At p = {marked[0]:.2f} the loss is {step_losses(marked)[0]:.3f}"
    where = ", ".join(f"{value:g}" for value in marked)
    picture, axes = new_picture(title, f"The curve −log p falls to 0 at p = 1. Dots at {where}.")
    grid = np.geomspace(0.004, 1, 200)
    axes.plot(grid, step_losses(grid), color=ERROR, linewidth=2.5)
    label(axes, "−log p", (0.03, 3.5), ERROR, (8, 0))
    axes.plot(marked, step_losses(marked), "o", color=FORCED, markersize=8, zorder=3)
    if marked.size == 1:
        height = step_losses(marked[0])
        axes.plot([0, marked[0], marked[0]], [height, height, 0], ":", color=FAINT)
    if p_self_fed is not None:
        own = np.atleast_1d(probabilities("p_self_fed", p_self_fed))
        axes.plot(own, step_losses(own), "s", color=SELF_FED, markersize=12, mfc="none", mew=2)
        label(axes, "□ self-fed", (own.min(), float(step_losses(own.min()))), SELF_FED, (8, 14))
        label(axes, "● forced", (marked.max(), 0.1), FORCED, (-30, 22))
    axes.set(xlim=(0, 1.02), ylim=(-0.15, 5), xlabel=P_AXIS, ylabel=LOSS_AXIS)
    return picture


def loss_bars(p_forced: Any, p_self_fed: Any, tokens: Sequence[str]) -> Picture:
    """The loss of each step, forced beside self-fed."""
    forced = step_losses(probabilities("p_forced", p_forced))
    self_fed = step_losses(probabilities("p_self_fed", p_self_fed))
    same_length(p_forced=forced, p_self_fed=self_fed, tokens=np.zeros(len(tokens)))
    picture, axes = new_picture(
        f"Self-fed, the loss is {self_fed.sum():.3f}; forced, it is {forced.sum():.3f}",
        f"Bars of the loss at each step. Forced {forced.round(2)}; self-fed {self_fed.round(2)}.",
    )
    steps = np.arange(len(tokens))
    finite = np.concatenate([forced, self_fed, [1.6]])
    top = finite[np.isfinite(finite)].max() * 1.2
    for shift, losses, style in (
        (-0.2, forced, {"color": FORCED, "label": "forced"}),
        (0.2, self_fed, {"color": SELF_FED, "label": "self-fed", "hatch": "//", "ec": "white"}),
    ):
        bars = axes.bar(steps + shift, np.minimum(losses, top * 0.9), 0.38, **style)
        axes.bar_label(bars, [f"{loss:.3f}" for loss in losses], fontsize=9)
    axes.set_xticks(steps, [f"{step}: {token}" for step, token in enumerate(tokens, 1)])
    axes.set(ylim=(0, top), xlabel="step, and its true token", ylabel=LOSS_AXIS)
    axes.legend(frameon=False, loc="upper left")
    return picture


def expectation_line(loss_truth: float, loss_own: float, epsilon: float) -> Picture:
    """One step's expected loss against ε."""
    loss = float(expected_loss(loss_truth, loss_own, epsilon))
    picture, axes = new_picture(
        f"At ε = {epsilon:.2f} the expected loss is {loss:.3f}",
        f"A straight line from {loss_own:g} at ε = 0 to {loss_truth:g} at ε = 1.",
    )
    axes.plot([0, 1], [loss_own, loss_truth], color=MIXED)
    axes.plot(0, loss_own, "s", color=SELF_FED, markersize=9)
    axes.plot(1, loss_truth, "o", color=FORCED, markersize=9)
    axes.plot(epsilon, loss, "D", color=MIXED, markersize=10)
    label(axes, "always its own token", (0, loss_own), SELF_FED, (4, 14))
    label(axes, "always the true token", (1, loss_truth), FORCED, (-4, -16), ha="right")
    axes.set(xlabel="ε, the chance of being fed the true token", ylabel="expected loss (nats)")
    axes.set_ylim(0, max(loss_truth, loss_own) * 1.25)
    return picture


def running_means(losses: Any, expectation: float) -> Picture:
    """Each row of `losses` is one series of coin tosses."""
    rows = np.atleast_2d(numbers("losses", losses, 0))
    tosses = np.arange(1, rows.shape[1] + 1)
    means = rows.cumsum(1) / tosses
    picture, axes = new_picture(
        f"After {tosses[-1]:,} tosses, every mean is within "
        f"{np.abs(means[:, -1] - expectation).max():.3f} of the expectation",
        f"{len(rows)} running means start far apart and close in on one level.",
    )
    axes.plot(tosses, means.T, color=MIXED, alpha=0.55, linewidth=1)
    axes.axhline(expectation, color=INK, linestyle=":")
    label(axes, "expectation", (tosses[-1], expectation), INK, (0, 14), ha="right")
    axes.set(xscale="log", xlabel="tosses so far", ylabel="mean loss so far (nats)")
    return picture


def clamped_curve(floor: float) -> Picture:
    """The loss near p = 0, bare and with each of the two fixes."""
    floor = probability("floor", floor)
    grid = np.geomspace(1e-14, 1, 300)
    picture, axes = new_picture(
        f"A floor of {floor:.0e} caps the loss at {step_losses(0, floor):.2f}",
        "As p falls, −log p rises without limit. Both fixes level off below the floor.",
    )
    axes.plot(grid, step_losses(grid), color=ERROR, linewidth=2.5, label="−log p")
    axes.plot(grid, step_losses(grid, floor), "--", color=INK, label="−log max(p, floor)")
    axes.plot(grid, -np.log(grid + floor), ":", color=FAINT, lw=3, label="−log(p + floor)")
    axes.set(xscale="log", xlabel=f"{P_AXIS} (log scale)", ylabel="loss (nats)", ylim=(-1, 34))
    axes.legend(frameon=False)
    return picture
