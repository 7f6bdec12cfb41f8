"""How generation fails, and what makes it worse. All but the first come from stored runs."""

import numpy as np
from matplotlib.axes import Axes

from ..arithmetic.arguments import Floats, probability
from ..models.experiments.setups import AMOUNTS, FORGETFUL, TRIAL, WIDTHS, Setup
from ..models.experiments.store import curves, finals
from ..models.experiments.symptoms import MOLECULE_LENGTHS, WORD_LENGTHS
from .spread import as_percent, band, dots, means, stored_note
from .style import CORRECT, ERROR, FORCED, INK, MIXED, SELF_FED, Picture, label, new_picture

BANDS = "a band spans them"
DOTS = "one dot each"


def error_growth(slip: float, steps: int = 100) -> Picture:
    slip, t = probability("slip", slip), np.arange(1, steps + 1)
    lost = 1 - (1 - slip) ** t
    picture, (rate, clean) = new_picture(
        f"{slip * steps:.1f} errors in {steps} steps if the model recovers at once, "
        f"{lost.sum():.1f} if it never does",
        f"The first error rate is flat and the second climbs to {lost[-1]:.0%}. "
        f"For both, {1 - lost[-1]:.0%} of outputs are still clean at the end.",
        (8.4, 3.2),
        ncols=2,
    )
    rate.plot(t, np.full(steps, slip), color=INK, linewidth=2)
    rate.plot(t, lost, "--", color=ERROR, linewidth=2)
    label(rate, "recovers at once", (steps, slip), INK, (0, 8), ha="right")
    label(rate, "never recovers", (steps, lost[-1]), ERROR, (0, 9), ha="right")
    rate.set(xlabel="step", ylabel="chance that this step is wrong")
    clean.plot(t, 1 - lost, color=CORRECT, linewidth=2)
    label(clean, "both models", (steps // 4, 1 - lost[steps // 4]), CORRECT, (6, 9))
    clean.set(xlabel="length of the output", ylabel="outputs with no error")
    for axes in (rate, clean):
        as_percent(axes, 1.1)
    return picture


def loops_over_training() -> Picture:
    setup = TRIAL["captions"]
    picture, panels = new_picture(
        "Endless loops need a barely trained model and greedy decoding; repeats fade slowly",
        "Greedy captions never end at first, and sampled ones nearly always do. By step 100 "
        "both end. Repeated objects then grow rarer under both decoders.",
        (8.4, 3.3),
        ncols=2,
    )
    steps = curves(setup, "step")[0]
    for axes, fault, name in zip(
        panels, ("endless", "repeats"), ("never end", "repeat an object"), strict=True
    ):
        for decoder, colour, style in (("greedy", INK, "-"), ("sampled", MIXED, ":")):
            values = curves(setup, decoder, fault)
            band(axes, steps, values, colour, style)
            below = (decoder, fault) == ("sampled", "repeats")
            label(axes, decoder, (steps[0], values[:, 0].mean()), colour, (0, -12 if below else 12))
        as_percent(axes, 1.12)
        _training_axis(axes)
        axes.set(ylabel=f"captions that {name}")
    stored_note(picture, BANDS)
    return picture


def validity_by_length() -> Picture:
    groups = {n: finals(TRIAL["molecules"], "valid_by_length", n) for n in MOLECULE_LENGTHS}
    picture, axes = new_picture(
        "The longer the string, the less often it is a molecule", means(groups), (7.2, 3.0)
    )
    dots(axes, groups)
    as_percent(axes)
    axes.set(xlabel="symbols in the sampled string", ylabel="valid strings")
    stored_note(picture, DOTS)
    return picture


def drift_by_place() -> Picture:
    lines = [
        ("after its own prefix", finals(FORGETFUL, "drift", "self-fed"), SELF_FED, "--"),
        (
            "after a true prefix\nwith one invention",
            finals(FORGETFUL, "planted_invention"),
            MIXED,
            ":",
        ),
        ("after a true prefix", finals(FORGETFUL, "drift", "forced"), FORCED, "-"),
    ]
    picture, axes = new_picture(
        "Inventions climb along a caption when the model reads its own words",
        "Inventions in the last phrase: " + means({name: v[:, -1] for name, v, _, _ in lines}),
    )
    places = np.arange(1, lines[0][1].shape[1] + 1)
    for name, values, colour, style in lines:
        band(axes, places, values, colour, style)
        label(axes, name, (places[-1], values[:, -1].mean()), colour)
    as_percent(axes, None)
    axes.set(
        xlim=(1, places[-1]), xlabel="place of the phrase", ylabel="phrases that invent an object"
    )
    stored_note(picture, BANDS)
    return picture


def one_cadence(task: str) -> Picture:
    """Perplexity and the free-running measures of the same checkpoints."""
    setup = TRIAL[task]
    perplexity, success = np.exp(curves(setup, "forced_loss")), curves(setup, "success")
    gap = curves(setup, "self_fed_loss") - curves(setup, "forced_loss")
    picture, panels = new_picture(
        f"{task.capitalize()}: perplexity ends at {perplexity[:, -1].mean():.2f}, "
        f"with {success[:, -1].mean():.0%} of outputs right",
        f"Three curves over training. The loss gap ends at {gap[:, -1].mean():.2f}.",
        (8.4, 3.0),
        ncols=3,
    )
    for axes, values, name, colour, style in (
        (panels[0], perplexity, "perplexity (forced)", FORCED, "-"),
        (panels[1], success, "free runs that are right", CORRECT, "-"),
        (panels[2], gap, "loss gap (nats a token)", SELF_FED, "--"),
    ):
        band(axes, curves(setup, "step")[0], values, colour, style)
        _training_axis(axes)
        axes.set(ylabel=name)
    panels[0].set_ylim(bottom=1)
    as_percent(panels[1])
    stored_note(picture, BANDS)
    return picture


def severity() -> Picture:
    def gap(setup: Setup) -> Floats:
        return finals(setup, "accuracy_gap")

    words, molecules = TRIAL["pronunciation"], TRIAL["molecules"]
    causes = {
        "sounds in the word": {n: finals(words, "gap_by_length", n) for n in WORD_LENGTHS},
        "rings and brackets left open": {
            n: 1 - finals(molecules, "valid_by_structure", n) for n in ("0", "1", "2", "3+")
        },
        "width of the model": {str(width): gap(setup) for width, setup in WIDTHS.items()},
        "words to train on": {f"{n:,}" if n else "all": gap(setup) for n, setup in AMOUNTS.items()},
    }
    picture, grid = new_picture(
        "Length and open structure make it worse; size and data shrink it, but not to zero",
        " ".join(f"By {cause}: {means(groups)}." for cause, groups in causes.items()),
        (8.4, 5.2),
        nrows=2,
        ncols=2,
    )
    top = 1.1 * max(gap(setup).max() for setup in [*WIDTHS.values(), *AMOUNTS.values()])
    for axes, (cause, groups) in zip(grid.flat, causes.items(), strict=True):
        structure = "rings" in cause
        dots(axes, groups, [ERROR if structure else SELF_FED] * len(groups))
        as_percent(axes, None if structure else top)
        axes.set(xlabel=cause, ylabel="invalid molecules" if structure else "accuracy gap")
    stored_note(picture, DOTS)
    return picture


def _training_axis(axes: Axes) -> None:
    axes.set(xscale="log", xlabel="training steps")
    axes.set_xticks([20, 100, 300, 1000], ["20", "100", "300", "1000"])
