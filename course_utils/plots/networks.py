"""Drawings of what is inside a model. A lesson shows one as `attachment:NAME.png`."""

import numpy as np
from matplotlib.axes import Axes

from .colours import CORRECT, FAINT, FORCED, INK, MIXED, TEACHER
from .shapes import arrow, box
from .style import Picture, new_picture


def encoder_decoder() -> Picture:
    picture, axes = _canvas("An encoder–decoder under teacher forcing", (8.6, 3.3), 8.6, 2.9)
    for x, word in enumerate(["Je", "suis", "heureux"]):
        box(axes, (x, 0), word, FAINT)
        box(axes, (x, 1), "hidden\nstate", FAINT)
        arrow(axes, (x, 0.2), (x, 0.68))
        arrow(axes, (x + 0.33, 1), (x + (0.66 if x < 2 else 0.85), 1), INK)
    box(axes, (3.25, 1), "context", MIXED)
    arrow(axes, (3.63, 1), (4.16, 1), INK)
    words = ["start", "I", "am", "happy", "end"]
    for step, x in enumerate(4.5 + np.arange(4)):
        box(axes, (x, 0), words[step], TEACHER if step else FAINT)
        box(axes, (x, 1), "hidden\nstate", FORCED)
        box(axes, (x, 2), f"p({words[step + 1]})", FORCED)
        arrow(axes, (x, 0.2), (x, 0.68))
        arrow(axes, (x, 1.32), (x, 1.8))
        if step:
            arrow(axes, (x - 0.67, 1), (x - 0.34, 1), INK)
    _heading(axes, 1, 2.5, "Encoder: reads the source $x$")
    _heading(axes, 6, 2.5, "Decoder: predicts the target $y$")
    _heading(axes, 6, -0.5, "each step is fed the true previous word", weight="normal")
    return picture


def layers() -> Picture:
    picture, axes = _canvas("The layers, and the shape of what each makes", (7.6, 4.6), 6.2, 4.7)
    columns = {
        0.7: [("source ids", "B, S"), ("embedding", "B, S, 32"), ("encoder LSTM", "B, S, 64")],
        4.0: [
            ("input ids", "B, T"),
            ("embedding", "B, T, 32"),
            ("decoder LSTM", "B, T, 64"),
            ("linear layer: the logits", "B, T, 13"),
            ("cross-entropy with the target", "one number"),
        ],
    }
    for x, column in columns.items():
        for y, (name, shape) in enumerate(column):
            box(axes, (x, y), f"{name}\n({shape})", FORCED if 0 < y < 4 else FAINT)
            if y:
                arrow(axes, (x, y - 0.69), (x, y - 0.31))
    box(axes, (2.35, 2), "context\n(B, 64)", MIXED)
    arrow(axes, (1.22, 2), (2.02, 2), INK)
    arrow(axes, (2.68, 2), (3.48, 2), INK)
    key = "B  examples in the batch\nS  source tokens\nT  target tokens\nBlue layers have weights"
    axes.text(-0.3, 4.3, key, va="top", color=INK, linespacing=1.5)
    return picture


def attention() -> Picture:
    title = "Attention at one step of “phone”, with invented numbers"
    picture, axes = _canvas(title, (8.4, 3.9), 8.0, 3.6)
    weights = dict(zip("phone", (0.02, 0.08, 0.75, 0.05, 0.10), strict=True))
    for x, (letter, weight) in enumerate(weights.items()):
        box(axes, (x, 0), letter, FAINT)
        box(axes, (x, 0.8), f"$m_{x + 1}$", FAINT)
        arrow(axes, (x, 0.17), (x, 0.62))
        axes.plot([x, x, 2], [1.0, 1.5, 2.32], color=MIXED, linewidth=0.6 + 7 * weight)
        axes.text(x + 0.1, 1.22, f"{weight:.2f}", color=MIXED, va="center")
    box(axes, (2, 2.5), "$c_t$: the weighted mean", MIXED)
    box(axes, (6.6, 0), "fed F", TEACHER)
    box(axes, (6.6, 1.22), "$h_t$: the decoder's\nhidden state", FORCED)
    box(axes, (6.6, 2.5), "logits: OW wins", FORCED)
    arrow(axes, (6.6, 0.18), (6.6, 0.9))
    arrow(axes, (6.6, 1.54), (6.6, 2.32))
    arrow(axes, (2.95, 2.5), (5.93, 2.5), MIXED)
    arrow(axes, (5.85, 1.22), (4.55, 1.22), FORCED, "--")
    axes.text(5.2, 1.35, "chooses\nthe letters", ha="center", color=FORCED)
    _heading(axes, 2, -0.5, "the encoder's hidden state at each letter", weight="normal")
    return picture


def _canvas(
    title: str, size: tuple[float, float], width: float, height: float
) -> tuple[Picture, Axes]:
    picture, axes = new_picture(title, "", size)
    axes.set(xlim=(-0.5, width - 0.5), ylim=(-0.6, height - 0.3))
    axes.axis("off")
    return picture, axes


def _heading(axes: Axes, x: float, y: float, text: str, weight: str = "bold") -> None:
    axes.text(x, y, text, ha="center", va="center", color=INK, fontweight=weight)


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
