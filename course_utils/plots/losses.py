"""The figures of the drill sheet that show losses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arithmetic import expected_loss, step_losses
from ..arithmetic.arguments import numbers, probabilities, probability, same_length
from .chart import Chart, even_ticks
from .colours import ERROR, FAINT, FORCED, INK, MIXED, SELF_FED
from .drawing import DASHED, DOTTED, Drawing

LOSS_AXIS = "loss, −log p"
P_AXIS = "p, the probability of the true token"
EPSILON_AXIS = "ε, the probability of being fed the true token"
QUARTERS = {x: f"{x:g}" for x in (0, 0.25, 0.5, 0.75, 1)}


def loss_curve(p: Any, p_self_fed: Any = None) -> Drawing:
    """The red curve, with a dot for each p and a square for each self-fed p."""
    marked = np.atleast_1d(probabilities("p", p))
    own = np.atleast_1d([] if p_self_fed is None else probabilities("p_self_fed", p_self_fed))
    title = "The loss is small near p = 1, and rises steeply near p = 0"
    if marked.size == 1:
        loss = step_losses(marked[0])
        title = f"A probability of {marked[0]:.2f} for the true token has a loss of {loss:.3f}"
    alt = f"The curve −log p falls to 0 at p = 1. Dots mark {_listed(marked)}."
    chart = Chart(title, alt + f" Squares mark the self-fed {_listed(own)}." * bool(own.size), 270)
    chart.axes(P_AXIS, QUARTERS, LOSS_AXIS, even_ticks(0, 5))
    for x in own:
        across, down = chart.at(x, float(step_losses(x)))
        chart.box(across - 9, down - 9, 18, 18, "white", SELF_FED)
    grid = np.geomspace(np.exp(-5), 1, 60)
    chart.curve(grid, step_losses(grid), ERROR)
    if marked.size == 1:
        chart.curve([0, marked[0], marked[0]], [loss, loss, 0], FAINT, 1, DASHED)
    for x in marked:
        chart.dot(*chart.at(x, float(step_losses(x))), FORCED)
    if own.size:
        chart.label(own.min(), step_losses(own).max(), "□ self-fed", SELF_FED, 10, 16)
        chart.label(marked.max(), step_losses(marked).min(), "● forced", FORCED, -1, 22)
    return chart


def loss_bars(p_forced: Any, p_self_fed: Any, tokens: Sequence[str]) -> Drawing:
    """The loss of each step, forced beside self-fed."""
    forced = step_losses(probabilities("p_forced", p_forced))
    self_fed = step_losses(probabilities("p_self_fed", p_self_fed))
    same_length(p_forced=forced, p_self_fed=self_fed, tokens=np.zeros(len(tokens)))
    drawing = Drawing(
        f"The total loss is {forced.sum():.3f} in the forced run, and {self_fed.sum():.3f} in the "
        "self-fed run",
        f"Bars show the loss of each step. Forced: {_listed(forced)}. "
        f"Self-fed: {_listed(self_fed)}.",
        height=260,
    )
    runs = [("forced", forced, FORCED, FORCED)]
    runs.append(("self-fed", self_fed, SELF_FED, drawing.hatching(SELF_FED)))
    tallest = max(loss for loss in (*forced, *self_fed, 1.6) if np.isfinite(loss))
    slot = 680 / len(tokens)
    width = min(46, 0.4 * slot)
    for side, (name, losses, colour, fill) in enumerate(runs):
        drawing.box(20 + 220 * side, 8, 22, 16, fill, colour)
        drawing.text(50 + 220 * side, 21, f"loss in the {name} run", colour)
        for step, loss in enumerate(losses):
            left, height = 20 + slot * (step + 0.5) + width * (side - 1), min(loss / tallest, 1)
            drawing.box(left, 225 - 170 * height, width - 2, 170 * height, fill, colour)
            drawing.text(left + width / 2, 219 - 170 * height, f"{loss:.3f}", colour, "middle")
    for step, token in enumerate(tokens):
        drawing.text(20 + slot * (step + 0.5), 246, f"step {step + 1}: {token}", anchor="middle")
    return drawing


def expectation_line(loss_truth: float, loss_own: float, epsilon: float) -> Drawing:
    """One step's expected loss against ε."""
    loss = float(expected_loss(loss_truth, loss_own, epsilon))
    chart = Chart(
        f"At ε = {epsilon:.2f}, the expected loss is {loss:.3f}",
        f"A straight line goes from {loss_own:g} at ε = 0 to {loss_truth:g} at ε = 1.",
        height=270,
    )
    draw_expectation(chart, loss_truth, loss_own, epsilon)
    is_falling = loss_own >= loss_truth
    chart.label(0, loss_own, "always its own token", SELF_FED, 8, 14 if is_falling else -20)
    chart.label(1, loss_truth, "always the true token", FORCED, -1, -22 if is_falling else 14)
    return chart


def draw_expectation(
    chart: Chart, loss_truth: float, loss_own: float, epsilon: float, top: float = 25
) -> None:
    loss = float(expected_loss(loss_truth, loss_own, epsilon))
    ticks = even_ticks(0, 1.2 * np.nan_to_num(max(loss_truth, loss_own), posinf=10))
    chart.axes(EPSILON_AXIS, QUARTERS, "expected loss", ticks, top)
    chart.curve([0, 1], [loss_own, loss_truth], MIXED)
    chart.curve([0, epsilon, epsilon], [loss, loss, 0], FAINT, 1, DASHED)
    chart.dot(*chart.at(epsilon, loss), MIXED)


def running_means(losses: Any, expectation: float) -> Drawing:
    """Each row of `losses` is one series of coin tosses."""
    rows = np.atleast_2d(numbers("losses", losses, 0))
    tosses = rows.shape[1]
    means = rows.cumsum(1) / np.arange(1, tosses + 1)
    chart = Chart(
        f"After {tosses:,} tosses, every mean is within "
        f"{np.abs(means[:, -1] - expectation).max():.3f} of the expected loss",
        f"{len(rows)} lines start far apart, and all come close to the expected loss.",
        height=280,
    )
    powers = {n: f"{10**n:,}" for n in range(max(1, int(np.ceil(np.log10(tosses)))) + 1)}
    ticks = even_ticks(min(means.min(), expectation), max(means.max(), expectation))
    chart.axes("tosses so far (log scale)", powers, "mean loss so far", ticks)
    shown = np.unique(np.geomspace(1, tosses, 200).round().astype(int))
    for series in means:
        chart.curve(np.log10(shown), series[shown - 1], MIXED, 1)
    chart.curve([0, max(powers)], [expectation] * 2, INK, 1.5, DASHED)
    chart.label(max(powers), expectation, "expected loss", INK, -1, 16)
    return chart


def clamped_curve(floor: float) -> Drawing:
    """The loss near p = 0, bare and with each of the two fixes."""
    floor = probability("floor", floor)
    chart = Chart(
        f"With a floor of {floor:.0e}, the loss is at most {step_losses(0, floor):.2f}",
        "As p falls, −log p rises without limit. With a floor, the loss has an upper limit.",
        height=280,
    )
    powers = {n: f"1e{n}" if n else "1" for n in range(-14, 1, 2)}
    chart.axes(f"{P_AXIS} (log scale)", powers, "loss", even_ticks(0, 33))
    exponents = np.linspace(-14, 0, 141)
    p = 10**exponents
    curves = [
        ("−log p", step_losses(p), ERROR, ""),
        ("−log max(p, floor)", step_losses(p, floor), INK, DASHED),
        ("−log(p + floor)", -np.log(p + floor), FAINT, DOTTED),
    ]
    for row, (name, losses, colour, dashes) in enumerate(curves):
        chart.curve(exponents, losses, colour, 2.5, dashes)
        chart.key(510, 35 + 22 * row, name, colour, dashes)
    return chart


def _listed(values: Any) -> str:
    return ", ".join(f"{value:.3g}" for value in values)
