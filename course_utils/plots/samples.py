"""What 1,000 sampled molecules are like."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from ..arithmetic.arguments import Floats
from .colours import CORRECT, FAINT, INK
from .spread import BANDS, as_percent, band, stored_note
from .style import Picture, label, new_picture


def molecule_samples(scores: Mapping[str, Any]) -> Picture:
    """`scores` is what `score_molecules` returns."""
    picture, (shares, page) = new_picture(
        f"Of 1,000 samples, {scores['valid']:.0%} are valid and {scores['novel']:.0%} are novel",
        f"The commonest are {', '.join(scores['commonest'])}.",
        (7.8, 2.3),
        ncols=2,
    )
    values = [scores["novel"], scores["valid"]]
    bars = shares.barh(["novel", "valid"], values, color=[CORRECT, FAINT], height=0.6)
    shares.bar_label(bars, [f"{value:.0%}" for value in values], padding=3)
    shares.set(xlim=(0, 1.15), xticks=[0, 0.5, 1], xlabel="share of the samples")
    shares.xaxis.set_major_formatter(PercentFormatter(1))
    _list_commonest(page, scores)
    return picture


def draw_anchors(
    anchor: float,
    valid: Mapping[float, Floats],
    novel: Mapping[float, Floats],
    first_seed: Mapping[str, Any],
) -> Picture:
    """`valid` and `novel` are by anchor. `first_seed` has one run's scores at this anchor."""
    anchors = list(valid)
    picture, (curves, page) = new_picture(
        f"With an anchor of {anchor:g}, {valid[anchor].mean():z.0%} of the samples are valid and "
        f"{novel[anchor].mean():z.0%} are novel",
        f"On the first seed, the commonest are {', '.join(first_seed['commonest'])}.",
        (7.8, 3.2),
        ncols=2,
    )
    places = range(len(anchors))
    for text, shares, colour in (("valid", valid, FAINT), ("novel", novel, CORRECT)):
        values = np.column_stack(list(shares.values()))
        band(curves, places, values, colour, "o-" if text == "novel" else "s:")
        label(curves, text, (places[-1], values[:, -1].mean()), colour, (8, 0))
    curves.axvline(anchors.index(anchor), color=INK, linewidth=0.8)
    curves.set(xlabel="anchor", ylabel="share of the samples")
    curves.set_xticks(places, [f"{each:g}" for each in anchors])
    as_percent(curves, 1.03)
    _list_commonest(page, first_seed, "First seed. ")
    stored_note(picture, BANDS, "ten")
    return picture


def _list_commonest(page: Any, scores: Mapping[str, Any], opening: str = "") -> None:
    lines = [
        f"{count:4} × {text if len(text) <= 30 else text[:29] + '…'}"
        for text, count in scores["commonest"].items()
    ]
    page.axis("off")
    heading = f"{opening}Mean length: {scores['length']:.0f} symbols.\nThe commonest samples:"
    page.text(0.05, 1, heading, va="top", fontsize=9.5)
    listing = "\n".join(["", "", *lines])
    page.text(0.05, 0.97, listing, va="top", fontsize=9, family="monospace", linespacing=1.5)
