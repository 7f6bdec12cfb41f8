"""A tree of prefixes, and the part of it that a beam visits."""

import math
from collections.abc import Mapping
from statistics import fmean

from .colours import FAINT, INK, SELF_FED
from .style import Picture, label, new_picture


def beam_tree(tree: Mapping[str, Mapping[str, float]], width: int) -> Picture:
    """`tree` gives, for each prefix that can go on, the probability of each next letter."""
    chances, rows = {"": 1.0}, dict[str, float]()

    def lay_out(prefix: str) -> float:
        below = []
        for token, p in tree.get(prefix, {}).items():
            chances[prefix + token] = chances[prefix] * p
            below.append(lay_out(prefix + token))
        rows[prefix] = fmean(below) if below else math.floor(max(rows.values(), default=0)) + 1
        return rows[prefix]

    lay_out("")
    depth, beam, kept = max(map(len, rows)), [""], {""}
    for _ in range(depth):
        longer = [prefix + token for prefix in beam for token in tree.get(prefix, [""])]
        beam = sorted(longer, key=chances.__getitem__, reverse=True)[:width]
        kept |= set(beam)
    picture, axes = new_picture(
        f"A beam of {width} returns {beam[0]}, which has probability {chances[beam[0]]:.3f}",
        f"A tree of prefixes. The beam keeps {', '.join(sorted(kept - {''}))}.",
        (7.2, 4.4),
    )
    for prefix, row in rows.items():
        is_kept, step = prefix in kept, len(prefix)
        colour = SELF_FED if is_kept else FAINT
        if prefix:
            start = rows[prefix[:-1]]
            look = {"linewidth": 2.4} if is_kept else {"linewidth": 0.9, "linestyle": ":"}
            axes.plot([step - 0.8, step - 0.2], [start, row], color=colour, **look)
            p = f"{tree[prefix[:-1]][prefix[-1]]:g}"
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
            at = (step - 0.44, 0.4 * start + 0.6 * row)
            label(axes, p, at, INK, (0, 0), ha="center", fontsize=8.5, bbox=backing)
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour}
        text = f"{prefix}  {chances[prefix]:.3f}" if prefix else "start"
        weight, ink = ("bold", INK) if is_kept else ("normal", "#666666")
        label(axes, text, (step, row), ink, (0, 0), ha="center", bbox=box, fontweight=weight)
    label(axes, "← returned", (depth + 0.27, rows[beam[0]]))
    axes.set(xlim=(-0.2, depth + 0.75), ylim=(max(rows.values()) + 0.6, 0.4), yticks=[])
    axes.set_xticks(range(1, depth + 1), [f"step {step}" for step in range(1, depth + 1)])
    axes.spines[["left", "bottom"]].set_visible(False)
    return picture
