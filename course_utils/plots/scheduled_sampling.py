"""Scheduled sampling on trial: in theory on two tokens, and in the stored runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arithmetic.arguments import probabilities
from .colours import CORRECT, ERROR, FAINT, FORCED, INK, MIXED, SELF_FED
from .spread import DOTS, Groups, as_percent, both_ways, dots, means, stored_note
from .style import Picture, label, new_picture

# "Forced" and "self-fed" are ways of running a model, so a way of training has another name.
TRAINED = {
    "forced": ("teacher\nforcing", FORCED),
    "scheduled": ("scheduled\nsampling", MIXED),
    "two-pass": ("two-pass\nsampling", MIXED),
    "self-fed": ("no\nteacher", SELF_FED),
    "forced, longer": ("longer teacher\nforcing", FORCED),
}
STRINGS = ("00", "01", "10", "11")


def four_strings(joint: Any) -> Picture:
    """A model's probability for each two-token string, against the data's."""
    q = probabilities("joint", joint).ravel()
    picture, axes = new_picture(
        f"{q[1] + q[2]:.1%} of the best model's outputs are not in the data",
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


def draw_caption_order(success: Mapping[str, Groups]) -> Picture:
    """For each case, the share of right captions under "forced" and under "scheduled"."""
    changes = {case: (each["scheduled"] - each["forced"]).mean() for case, each in success.items()}
    right = {case: _by_training(each) for case, each in success.items()}
    picture, panels = new_picture(
        "Scheduled sampling changes the share of right captions by "
        + ", ".join(f"{100 * by:+z.0f}".replace("-", "−") for by in changes.values())
        + " points",
        " ".join(f"In {case}: {means(both)}." for case, both in right.items()),
        (8.4, 3.3),
        ncols=len(success),
        sharey=True,
    )
    for axes, (case, both) in zip(panels, right.items(), strict=True):
        dots(axes, both, [FORCED, MIXED])
        as_percent(axes, 1.04)
        axes.set_title(case, fontsize=10)
    panels[0].set(ylabel="captions that are right")
    stored_note(picture, DOTS)
    return picture


def draw_remedies(groups: Groups) -> Picture:
    picture, axes = new_picture(
        "On captions, training longer helps; sampling the output does not", means(groups)
    )
    dots(axes, groups, [MIXED if name.startswith("scheduled") else FORCED for name in groups])
    as_percent(axes)
    axes.set(ylabel="captions that are right")
    stored_note(picture, DOTS)
    return picture


def draw_regimes(
    heading: str,
    measures: Mapping[str, Sequence[str]],
    results: Mapping[str, Groups],
    yours: Mapping[str, Any] | None = None,
) -> Picture:
    """`measures` has each panel's axis and measures. `results` is by measure, then by regime."""

    def groups(measure: str) -> Groups:
        stored = _by_training(results[measure])
        if not yours:
            return stored
        return {**stored, "yours": np.array([yours.get(measure, np.nan)])}

    def in_words(axis: str, measure: str) -> str:
        values = ", ".join(f"{seeds.mean():z.2f}" for seeds in groups(measure).values())
        return f"{axis.capitalize()}{', aligned' * ('aligned' in measure)}: {values}."

    picture, _ = new_picture(
        f"{heading}: {means(groups('success'))}",
        "The means of each panel, in the same order. "
        + " ".join(in_words(axis, measure) for axis, each in measures.items() for measure in each),
        (8.4, 0.9 + 1.05 * len(measures)),
        nrows=len(measures) // 2,
        ncols=2,
    )
    colours = [*(TRAINED[regime][1] for regime in results["success"]), INK]
    for axes, (words, (measure, *aligned)) in zip(picture.axes, measures.items(), strict=True):
        if aligned:
            both_ways(axes, groups(measure), groups(aligned[0]), colours)
        else:
            dots(axes, groups(measure), colours)
            axes.set_title("● one run   — the mean", loc="right", fontsize=8.5, pad=2)
        if measure in ("edit_distance", "forced_loss"):
            axes.set_ylim(0, 1.15 * axes.dataLim.y1)
        else:
            as_percent(axes, None if measure == "accuracy_gap" else 1.0)
        axes.set(ylabel=words)
    stored_note(picture, DOTS)
    return picture


def _by_training(by_regime: Groups) -> Groups:
    return {TRAINED[regime][0]: seeds for regime, seeds in by_regime.items()}
