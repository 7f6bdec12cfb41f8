"""How generation fails, and what makes it worse. An array has one row for each seed."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from ..arithmetic.arguments import Floats, probability
from .colours import CORRECT, ERROR, FORCED, INK, MIXED, SELF_FED
from .spread import BANDS, DOTS, Groups, as_percent, band, both_ways, dots, means, stored_note
from .style import Picture, label, new_picture

NO_SOURCE = "with no source,\nevery greedy run is the same string."


def error_growth(slip: float, steps: int = 100) -> Picture:
    slip, t = probability("slip", slip), np.arange(1, steps + 1)
    lost = 1 - (1 - slip) ** t
    picture, (rate, clean) = new_picture(
        f"{slip * steps:.1f} errors in {steps} steps if the model recovers at once, "
        f"{lost.sum():.1f} if it never does",
        "The error rate stays flat if the model recovers. "
        f"It climbs to {lost[-1]:.0%} if the model never recovers. "
        f"For both, {1 - lost[-1]:.0%} of outputs have no error at the end.",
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


def draw_loops(steps: Floats, shares: Mapping[tuple[str, str], Floats]) -> Picture:
    """`shares` has a curve for each decoder and fault."""
    picture, panels = new_picture(
        "On captions, endless loops come early and under greedy decoding; repeats fade slowly",
        "Greedy captions never end at first, and sampled ones nearly always do. By update 100 "
        "both end. Repeated objects then grow rarer under both decoders.",
        (8.4, 3.3),
        ncols=2,
    )
    for axes, fault, name in zip(
        panels, ("endless", "repeats"), ("never end", "repeat an object"), strict=True
    ):
        for decoder, colour, style in (("greedy", INK, "-"), ("sampled", MIXED, ":")):
            values = shares[decoder, fault]
            band(axes, steps, values, colour, style)
            below = (decoder, fault) == ("sampled", "repeats")
            label(axes, decoder, (steps[0], values[:, 0].mean()), colour, (0, -12 if below else 12))
        as_percent(axes, 1.12)
        _training_axis(axes)
        axes.set(ylabel=f"captions that {name}")
    stored_note(picture, BANDS)
    return picture


def draw_validity(groups: Groups) -> Picture:
    picture, axes = new_picture(
        "The longer the string, the less often it is a molecule", means(groups), (7.2, 3.0)
    )
    dots(axes, groups)
    as_percent(axes)
    axes.set(xlabel="symbols in the sampled string", ylabel="valid strings")
    stored_note(picture, DOTS)
    return picture


def draw_carbon_chain(following: Sequence[Sequence[str]], learned: Floats) -> Picture:
    """`learned[:, k]` is each model's chance of another carbon, after k + 1 of them."""
    counts = np.array([len(each) for each in following if each])
    shares = np.array([list(each).count("C") / len(each) for each in following if each])
    lengths, enough = np.arange(1, len(counts) + 1), counts >= 10
    in_data = np.average(shares[2:], weights=counts[2:])
    picture, axes = new_picture(
        f"After three or more carbons, {in_data:.0%} of real chains go on. "
        f"The models go on with a chance of {learned[:, 2 : len(counts)].mean():z.0%}",
        f"The data ends at {len(counts)} carbons. After {learned.shape[1]}, the models still give "
        f"another {learned[:, -1].mean():z.0%}.",
    )
    band(axes, np.arange(1, learned.shape[1] + 1), learned, SELF_FED, "--")
    label(axes, "the models", (learned.shape[1], learned[:, -1].mean()), SELF_FED)
    axes.plot(lengths[enough], shares[enough], "o", color=INK, ms=4.5, label="the training data")
    few = {"color": INK, "mfc": "white", "ms": 4, "label": "the same, from under 10 molecules"}
    axes.plot(lengths[~enough], shares[~enough], "o", clip_on=False, **few)
    axes.axvspan(len(counts) + 0.5, learned.shape[1], color=INK, alpha=0.06, linewidth=0)
    label(axes, "no real chain is this long", (len(counts) + 1, 0.08))
    axes.legend(frameon=False, fontsize=9, loc="lower left")
    as_percent(axes, 1.05)
    axes.set(xlim=(0, learned.shape[1]), xlabel="carbons so far", ylabel="chance of another C")
    stored_note(picture, BANDS)
    return picture


def draw_drift(own: Floats, true: Floats, flawless: Floats, planted: Floats) -> Picture:
    """The share of hallucinations at each place, after each of four kinds of prefix."""
    lines = [
        ("its own prefix", own, SELF_FED, "--", 0),
        ("a true prefix with one\nhallucination planted", planted, MIXED, ":", 0),
        ("its own prefix,\nkept free of errors", flawless, CORRECT, "-.", 8),
        ("a true prefix", true, FORCED, "-", -8),
    ]
    picture, axes = new_picture(
        "An error in the prefix makes the last phrase much likelier to be a hallucination",
        "Hallucinations in the last phrase, after " + means({n: v[:, -1] for n, v, *_ in lines}),
        (7.6, 3.8),
    )
    places = np.arange(1, own.shape[1] + 1)
    for name, values, colour, style, lift in lines:
        band(axes, places, values, colour, style)
        label(axes, f"after {name}", (places[-1], values[:, -1].mean()), colour, (5, lift))
    as_percent(axes, None)
    axes.set(xlim=(1, places[-1]), xlabel="place of the phrase", ylabel="hallucinated objects")
    stored_note(picture, BANDS)
    return picture


def draw_checkpoints(task: str, curves: Groups) -> Picture:
    """Perplexity and the free-running measures of the same checkpoints."""
    steps, success = curves["step"][0], curves["success"]
    perplexity = np.exp(curves["forced_loss"])
    gap = curves["self_fed_loss"] - curves["forced_loss"]
    picture, panels = new_picture(
        f"{task.capitalize()}: perplexity ends at {perplexity[:, -1].mean():z.2f}, "
        f"with {success[:, -1].mean():z.0%} of outputs right",
        "Curves over training: perplexity, right outputs and, where there is a source, the gaps.",
        (8.4, 4.6),
        nrows=2,
        ncols=2,
    )
    panels = panels.ravel()
    for axes, values, name, colour, style in (
        (panels[0], perplexity, "perplexity (forced)", FORCED, "-"),
        (panels[1], success, "right outputs", CORRECT, "-"),
        (panels[2], gap, "loss gap per token", SELF_FED, "--"),
        (panels[3], curves["accuracy_gap"], "accuracy gap", SELF_FED, "--"),
    ):
        if task == "molecules" and "gap" in name:
            axes.axis("off")
            axes.text(0.5, 0.5, f"No {name.partition(' (')[0]}: {NO_SOURCE}", ha="center")
            continue
        band(axes, steps, values, colour, style)
        _training_axis(axes)
        axes.set(ylabel=name)
    if task != "molecules":
        band(panels[3], steps, curves["aligned_gap"], ERROR, ":")
        panels[3].legend(
            panels[3].lines,
            ["by position", "aligned"],
            frameon=False,
            fontsize=9,
            ncols=2,
            loc="upper center",
        )
        as_percent(panels[3], 1.3 * max(curves["accuracy_gap"].max(), curves["aligned_gap"].max()))
    panels[0].set_ylim(bottom=1)
    as_percent(panels[1])
    stored_note(picture, BANDS)
    return picture


def draw_severity(causes: Mapping[str, Sequence[Groups]], invalid: Groups) -> Picture:
    """For each cause, `causes` has the gaps by position and then the aligned gaps."""
    spans = [
        100 * np.array([seeds.mean() for both in causes.values() for seeds in both[way].values()])
        for way in (0, 1)
    ]
    picture, grid = new_picture(
        f"The gap runs from {spans[0].min():z.0f} to {spans[0].max():z.0f} points by position, "
        f"and from {spans[1].min():z.0f} to {spans[1].max():z.0f} after alignment",
        " ".join(f"By {c}: {means(a)}; aligned, {means(b)}." for c, (a, b) in causes.items())
        + f" Invalid molecules, by rings and brackets left open: {means(invalid)}.",
        (8.4, 5.4),
        nrows=2,
        ncols=2,
    )
    for axes, (cause, (by_position, aligned)) in zip(grid.flat, causes.items(), strict=False):
        both_ways(axes, by_position, aligned, [SELF_FED] * len(aligned))
        as_percent(axes, 1.2 * spans[0].max() / 100)
        axes.set(xlabel=cause, ylabel="accuracy gap")
    dots(grid[1, 1], invalid, [ERROR] * len(invalid))
    as_percent(grid[1, 1], None)
    grid[1, 1].set(xlabel="rings and brackets left open", ylabel="invalid molecules")
    stored_note(picture, DOTS)
    return picture


def _training_axis(axes: Axes) -> None:
    axes.set(xscale="log", xlabel="updates")
    axes.set_xticks([20, 100, 300, 1000], ["20", "100", "300", "1000"])
