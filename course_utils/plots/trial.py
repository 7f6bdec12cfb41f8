"""Scheduled sampling on trial: in theory on two tokens, and in the stored runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arithmetic.arguments import Floats, probabilities
from ..models.experiments.setups import LONGER, REGIMES, TRANSFORMER, TRIAL, Setup
from ..models.experiments.store import finals
from .spread import as_percent, dots, means, stored_note
from .style import CORRECT, ERROR, FAINT, FORCED, INK, MIXED, SELF_FED, Picture, label, new_picture

COLOURS = {"forced": FORCED, "scheduled": MIXED, "two-pass": MIXED, "self-fed": SELF_FED}
MEASURES = {
    "success": "free runs that are right",
    "self_fed_recovery": "accuracy after the first error",
    "accuracy_gap": "accuracy gap",
}
STRINGS = ("00", "01", "10", "11")


def four_strings(joint: Any) -> Picture:
    """A model's probability for each two-token string, against the data's."""
    q = probabilities("joint", joint).ravel()
    picture, axes = new_picture(
        f"The best model puts {q[1] + q[2]:.1%} on strings that never occur",
        ", ".join(f"{string}: {p:.3f}" for string, p in zip(STRINGS, q, strict=True)),
        (7.2, 2.9),
    )
    names = [f"{s} {'✓' if s[0] == s[1] else '✗'}" for s in STRINGS]
    bars = axes.bar(names, q, 0.6, color=[CORRECT, ERROR, ERROR, CORRECT])
    axes.bar_label(bars, fmt="%.3f")
    axes.hlines([0.5, 0.5], [-0.4, 2.6], [0.4, 3.4], FAINT, ":")
    label(axes, "the data", (0.4, 0.5), INK)
    axes.set(ylim=(0, 0.6), xlabel="string", ylabel="probability when sampling")
    return picture


def against_theory(measured: Mapping[float, float]) -> Picture:
    """`measured` maps ε to a trained model's probability of 01 or 10."""
    miss = max(abs(share - (1 - epsilon) / 2) for epsilon, share in measured.items())
    picture, axes = new_picture(
        f"The trained models are within {miss:.3f} of the predicted line",
        ", ".join(f"ε = {epsilon:g}: {share:.3f}" for epsilon, share in measured.items()),
        (7.2, 3.0),
    )
    axes.plot([0, 1], [0.5, 0], color=INK, label="predicted: (1 − ε) / 2")
    axes.plot(*zip(*measured.items(), strict=True), "o", color=MIXED, ms=9, label="trained")
    axes.set(xlabel="ε in training", ylabel="probability of 01 or 10")
    axes.legend(frameon=False)
    return picture


def verdict(task: str, yours: Sequence[Mapping[str, Any]] = ()) -> Picture:
    """The three regimes on one task. `yours` is the history of a run to show beside them."""
    if task not in TRIAL:
        raise ValueError(f"task must be one of {', '.join(TRIAL)}, but is {task!r}")
    return _compare(task.capitalize(), TRIAL[task], REGIMES, yours)


def transformer_verdict() -> Picture:
    return _compare("Transformer", TRANSFORMER, ("forced", "scheduled", "two-pass"))


def remedies() -> Picture:
    short = TRIAL["captions"]
    tried = {
        "forced,\ngreedy": (short, "greedy", FORCED),
        "forced,\nsampled": (short, "sampled", FORCED),
        "forced 3× as long,\ngreedy": (LONGER, "greedy", FORCED),
        "forced 3× as long,\nsampled": (LONGER, "sampled", FORCED),
        "scheduled,\ngreedy": (short.under("scheduled"), "greedy", MIXED),
    }
    groups = {name: finals(setup, how, "right") for name, (setup, how, _) in tried.items()}
    picture, axes = new_picture(
        "On captions, training longer helps; sampling the output does not", means(groups)
    )
    dots(axes, groups, [colour for _, _, colour in tried.values()])
    as_percent(axes)
    axes.set(ylabel="captions that are right")
    stored_note(picture, "one dot each")
    return picture


def _compare(
    name: str, setup: Setup, regimes: Sequence[str], yours: Sequence[Mapping[str, Any]] = ()
) -> Picture:
    def groups(measure: str) -> dict[str, Floats]:
        stored = {regime: finals(setup.under(regime), measure) for regime in regimes}
        return stored | ({"yours": np.array([yours[-1][measure]])} if yours else {})

    picture, panels = new_picture(
        f"{name}, outputs right: {means(groups('success'))}",
        " ".join(f"Mean {words}: {means(groups(measure))}." for measure, words in MEASURES.items()),
        (8.4, 3.2),
        ncols=len(MEASURES),
    )
    for axes, (measure, words) in zip(panels, MEASURES.items(), strict=True):
        dots(axes, groups(measure), [*(COLOURS[regime] for regime in regimes), INK])
        as_percent(axes, None if measure == "accuracy_gap" else 1.0)
        axes.set(ylabel=words)
        axes.tick_params("x", labelrotation=20 if yours else 0)
    stored_note(picture, "one dot each")
    return picture
