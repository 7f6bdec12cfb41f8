"""The figures of the first half of `one-sitting`: a real model, the loss, the gap and the coin."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .colours import ERROR, FAINT, FORCED, INK, MIXED, SELF_FED, TEACHER
from .drawing import LINE_HEIGHT, Drawing

Place = Callable[[float, float], tuple[float, float]]


def predicts_and_writes(stored: dict[str, Any]) -> Drawing:
    """`stored` is one sentence of `stored_repetition`."""
    written = " ".join(stored["greedy"]["text"].split())
    chances = dict(enumerate(stored["after_copies"][0]))
    drawing = Drawing(
        "Stored outputs of DistilGPT-2: it predicts a true sentence, and then it writes",
        f"Bars show the probability of each token of “{stored['sentence']}”, up to "
        f"{max(chances.values()):.2f}. Then it writes: {written[:160]}…",
        height=290,
    )
    drawing.text(10, 16, "Reading the true words: its probability for each next word", FORCED)
    slot = 700 / len(chances)
    for step, p in chances.items():
        middle = 10 + slot * (step + 0.5)
        drawing.box(middle - 18, 125 - 75 * p, 36, max(75 * p, 1), FORCED)
        shown = f"{p:.{2 if p >= 0.01 else 4}f}" if p else "<0.0001"  # four decimals are stored
        drawing.text(middle, 119 - 75 * p, shown, FORCED, "middle")
        drawing.text(middle, 143, stored["tokens"][step].strip(), anchor="middle")
    drawing.text(10, 182, "Reading its own words: what it writes after that sentence", SELF_FED)
    for row, line in enumerate(textwrap.wrap(written, 100, max_lines=4, placeholder=" …")):
        drawing.text(10, 208 + row * LINE_HEIGHT, line)
    return drawing


def loss_at(p: float) -> Drawing:
    loss = abs(np.log(p))
    drawing = Drawing(
        f"A probability of {p:.2f} for the true token costs a loss of {loss:.3f}",
        "The curve of minus log p is flat near p = 1, and very steep near p = 0.",
        height=250,
    )
    at = _axes(drawing, "p, the probability of the true token", "loss, −log p", range(6), top=25)
    drawing.line((at(x, -np.log(x)) for x in np.geomspace(0.007, 1, 60)), ERROR, width=2.5)
    drawing.line([at(p, 0), at(p, loss), at(0, loss)], FAINT, dashed=True)
    drawing.dot(*at(p, loss))
    return drawing


def cascade_bars(p_forced: Sequence[float], p_self_fed: Sequence[float], word: str) -> Drawing:
    forced, self_fed = abs(np.log(p_forced)), abs(np.log(p_self_fed))
    drawing = Drawing(
        f"The total loss is {forced.sum():.3f} in the forced run, and {self_fed.sum():.3f} in the "
        "self-fed run",
        "Each step has a solid bar for the forced loss and a striped bar for the self-fed loss.",
        height=230,
    )
    runs = [("forced", forced, FORCED, FORCED)]
    runs.append(("self-fed", self_fed, SELF_FED, drawing.hatching(SELF_FED)))
    scale, slot = 160 / max(*forced, *self_fed, 1), 680 / len(word)
    for side, (name, losses, colour, fill) in enumerate(runs):
        drawing.box(20, 12 + 24 * side, 22, 16, fill, colour)
        drawing.text(50, 25 + 24 * side, f"loss in the {name} run", colour)
        for step, loss in enumerate(losses):
            left = 20 + slot * (step + 0.5) + 46 * (side - 1)
            drawing.box(left, 195 - scale * loss, 44, scale * loss, fill, colour)
            drawing.text(left + 22, 189 - scale * loss, f"{loss:.3f}", colour, "middle")
    for step, letter in enumerate(word):
        drawing.text(20 + slot * (step + 0.5), 216, f"step {step + 1}: {letter}", anchor="middle")
    return drawing


def coin_tosses(epsilon: float, loss_if_true: float, loss_if_own: float) -> Drawing:
    coins = np.random.default_rng(0).random(16)
    expected = epsilon * loss_if_true + (1 - epsilon) * loss_if_own
    drawing = Drawing(
        f"At ε = {epsilon:.2f}, the expected loss of the step is {expected:.2f}",
        f"Of {len(coins)} coins, {(coins < epsilon).sum()} choose the true token. The expected "
        f"loss falls in a straight line from {loss_if_own} at ε = 0 to {loss_if_true} at ε = 1.",
        height=300,
    )
    drawing.text(10, 18, "coin")
    drawing.text(10, 44, "fed")
    for step, coin in enumerate(coins):
        left, is_true = 60 + 40 * step, coin < epsilon
        drawing.text(left + 19, 18, f"{np.floor(100 * coin) / 100:.2f}", anchor="middle", size=13)
        drawing.box(left, 26, 37, 26, *((TEACHER, TEACHER) if is_true else ("white", SELF_FED)))
        drawing.text(left + 19, 44, "true" if is_true else "own", anchor="middle", size=13)
    ticks = range(int(max(loss_if_true, loss_if_own)) + 2)
    at = _axes(
        drawing, "ε, the probability of the true token being fed", "expected loss", ticks, 100
    )
    drawing.line([at(0, loss_if_own), at(1, loss_if_true)], MIXED, width=2.5)
    drawing.line([at(epsilon, 0), at(epsilon, expected), at(0, expected)], FAINT, dashed=True)
    drawing.dot(*at(epsilon, expected), MIXED)
    return drawing


def _axes(drawing: Drawing, across: str, up: str, ticks: range, top: float) -> Place:
    """Draw axes that run across from 0 to 1. Returns where a point of the data lies."""
    bottom = drawing.height - drawing.top - 48

    def at(x: float, y: float) -> tuple[float, float]:
        return 60 + 630 * x, bottom - (bottom - top) * y / ticks[-1]

    drawing.line([at(0, ticks[-1]), at(0, 0), at(1, 0)], INK)
    for x in (0, 0.25, 0.5, 0.75, 1):
        drawing.text(at(x, 0)[0], bottom + 20, f"{x:g}", anchor="middle")
    for y in ticks:
        drawing.text(50, at(0, y)[1] + 5, str(y), anchor="end")
    drawing.text(375, bottom + 40, across, anchor="middle")
    drawing.text(10, top - 14, up)
    return at
