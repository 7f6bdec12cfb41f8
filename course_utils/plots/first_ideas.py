"""Two figures of `one-sitting`: what a real model predicts and writes, and the coin."""

import textwrap
from typing import Any

import numpy as np

from .chart import Chart
from .colours import FORCED, SELF_FED, TEACHER
from .drawing import LINE_HEIGHT, Drawing
from .losses import draw_expectation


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


def coin_tosses(epsilon: float, loss_if_true: float, loss_if_own: float) -> Drawing:
    coins = np.random.default_rng(0).random(16)
    expected = epsilon * loss_if_true + (1 - epsilon) * loss_if_own
    drawing = Chart(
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
    draw_expectation(drawing, loss_if_true, loss_if_own, epsilon, top=100)
    return drawing
