"""Each cure beside teacher forcing and the controls, seed by seed."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from ..arithmetic.arguments import Floats
from ..arithmetic.seeds import paired_difference
from .colours import CORRECT, ERROR, FAINT, FORCED, INK, MIXED, SELF_FED
from .spread import Groups, means, stored_note
from .style import Picture, new_picture

AXIS_NAMES = {
    "success": "outputs that are right",
    "in_bounds": "rollouts in bounds",
    "on_road": "cars still on the road",
    "novel": "novel molecules",
    "valid": "valid molecules",
    "bleu": "BLEU",
    "likeness": "likeness to real ones",
    "forced_accuracy": "forced accuracy",
    "good_frames": "frames forecast well",
    "motion": "movement at the end\n(true wave = 1)",
    "seconds": "training time,\nin seconds",
}
# Stored runs keep the names on the left. A figure shows the words on the right.
PLAIN_WORDS = {
    "more forcing, both removed": "a weak filter",
    "more forcing, wider cut": "a strong filter",
    "more forcing": "longer training",
    "true, reverse, for longer": "true prefixes, reverse KL, longer",
    "rollout from the start": "through the rollout",
    "a shaky expert": "random turns",
    "redrawn": "second try",
    "teacher forcing, tuned": "the starting model",
    ", tuned": "",
}
WORD_COLOURS = {"better": CORRECT, "worse": ERROR, "undecided": "#555555"}


def draw_comparison(title: str, results: Mapping[str, Groups]) -> Picture:
    """`results` is by measure and then by method. The main measure comes first of three."""
    main_measure, scores = next(iter(results.items()))
    picture, panels = new_picture(
        title,
        f"Mean {AXIS_NAMES[main_measure]}: {_plainly(means(scores))}.",
        (8.4, 1.5 + 0.36 * len(scores)),
        ncols=3,
        sharey=True,
        width_ratios=[3, 2, 1.3],
    )
    for axes, measure in zip(panels, results, strict=True):
        for row, (method, values) in enumerate(results[measure].items()):
            _seeds(axes, row, values, _colour(method))
        axes.set_xlabel(AXIS_NAMES[measure], fontweight="bold" if axes is panels[0] else None)
        axes.grid(axis="x", color=FAINT, alpha=0.2)
        if measure in ("seconds", "good_frames", "motion"):
            axes.set_xlim(left=0)
        elif measure != "bleu":
            axes.locator_params("x", nbins=5, steps=[1, 2, 5, 10])
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _name_rows(panels[0], list(map(_plainly, scores)))
    seeds = {5: "five", 10: "ten"}[len(next(iter(scores.values())))]
    stored_note(picture, "Each dot is one run, and the short line is their mean.", seeds)
    return picture


def draw_leads(title: str, leads: Mapping[str, Groups], rivals: Sequence[str]) -> Picture:
    """`leads` is by panel and then by cure. `rivals` names each cure's rival in the last panel."""
    found = {
        panel: {cure: paired_difference(100 * lead) for cure, lead in rows.items()}
        for panel, rows in leads.items()
    }
    alt = " ".join(
        f"Against {panel}: " + ", ".join(f"{cure} is {d.word}" for cure, d in rows.items()) + "."
        for panel, rows in found.items()
    )
    picture, panels = new_picture(title, alt, (10, 1.4 + 0.42 * len(rivals)), ncols=2, sharey=True)
    for axes, (panel, rows) in zip(panels, found.items(), strict=True):
        axes.axvline(0, color=INK, linewidth=0.8)
        beside = partial(axes.text, 1.02, transform=axes.get_yaxis_transform(), va="center")
        for row, (mean, _, high, word) in enumerate(rows.values()):
            colour = WORD_COLOURS[word]
            axes.errorbar(mean, row, xerr=high - mean, fmt="o", color=colour, ms=5)
            axes.axhline(row + 0.5, color=FAINT, alpha=0.25, linewidth=0.6)
            rival = f"\nvs. {_plainly(rivals[row])}" if axes is panels[-1] else ""
            beside(row, word + rival, fontsize=8.5, color=colour)
        axes.set(xlabel=f"gain over {panel}, in points", xlim=(-60, 135), xticks=[-50, 0, 50, 100])
    _name_rows(panels[0], list(rows))
    stored_note(picture, "Each dot is a mean, and its line is the 95% interval.", "five or ten")
    return picture


def _plainly(text: str) -> str:
    for stored, plain in PLAIN_WORDS.items():
        text = text.replace(stored, plain)
    return text


def _colour(method: str) -> str:
    """By what the model is fed in training."""
    if method.startswith(("own", "DAgger", "anchor", "rollout")):
        return SELF_FED
    if method.startswith(("random", "the training data")):  # no model made these
        return FAINT
    is_mixed = method.startswith(("scheduled", "through", "noise", "a shaky", "blanks"))
    return MIXED if is_mixed else FORCED


def _seeds(axes: Any, row: int, values: Floats, colour: str) -> None:
    offsets = np.linspace(-0.22, 0.22, len(values))
    axes.plot(values, row + offsets, "o", color=colour, markersize=3.5, clip_on=False)
    if not np.isnan(values).any():  # a run that blew up has no motion
        axes.vlines(values.mean(), row - 0.36, row + 0.36, color=colour, linewidth=1.2)
    axes.axhline(row + 0.5, color=FAINT, alpha=0.25, linewidth=0.6)


def _name_rows(axes: Any, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names, fontsize=9.5)
    axes.set_ylim(len(names) - 0.5, -0.5)
