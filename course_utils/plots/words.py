"""Figures of how a model pronounces words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter

from ..models.alignment import edit_distance, line_up
from ..models.lanes import Lanes
from ..models.metrics import Pass, Scores
from ..models.tasks.base import Task
from ..models.tokens import END
from .colours import CORRECT, ERROR, FORCED, INK, SELF_FED
from .style import Picture, label, new_picture

FEWEST_WORDS = 50  # a point that rests on fewer is left out
CHOOSERS = {"perplexity": (FORCED, "o-"), "edit_distance": (SELF_FED, "s--")}
Sequences = Sequence[list[int]]


def attention_map(task: Task, lanes: Lanes) -> Picture:
    letters = task.source_vocabulary.decode(lanes.source)
    said = [s.strip("<>") for s in task.target_vocabulary.decode(m.said for m in lanes.inference)]
    weights = np.array([moment.attention for moment in lanes.inference], dtype=float).T
    most = ", ".join(f"{s} at {letters[i]}" for s, i in zip(said, weights.argmax(0), strict=True))
    size = (max(4.6, 1.9 + 0.36 * len(said)), max(2.2, 1.1 + 0.2 * len(letters)))
    picture, axes = new_picture("Where each self-fed step looked", f"Mostly: {most}.", size)
    shades = LinearSegmentedColormap.from_list("attention", ["white", SELF_FED, "#4A2C00"])
    image = axes.imshow(weights, cmap=shades, vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(said)), said, fontsize=9)
    axes.set_yticks(range(len(letters)), letters)
    axes.set(xlabel="phoneme said", ylabel="letter")
    picture.colorbar(image, label="weight", ticks=[0, 1])
    return picture


def output_lengths(outputs: Sequences, targets: Sequences) -> Picture:
    excess = Counter(_length(o) - _length(t) for o, t in zip(outputs, targets, strict=True))
    short = sum(count for extra, count in excess.items() if extra < 0) / len(targets)
    long = sum(count for extra, count in excess.items() if extra > 0) / len(targets)
    picture, axes = new_picture(
        f"{short:.0%} of the outputs are too short, and {long:.0%} are too long",
        "Bars of how many outputs differ from the true length by each amount.",
        size=(7.2, 2.8),
    )
    places = range(-3, 4)
    counts = [sum(n for extra, n in excess.items() if np.clip(extra, -3, 3) == p) for p in places]
    axes.bar_label(axes.bar(places, counts, color=[ERROR if p else CORRECT for p in places]))
    axes.set_xticks(places, ["−3 or less", "−2", "−1", "0", "+1", "+2", "+3 or more"])
    axes.set(xlabel="phonemes in the output, minus phonemes in the target", ylabel="held-out words")
    axes.margins(y=0.15)
    return picture


def error_rates(scored: Pass) -> np.ndarray:
    """At each step that enough rows reach."""
    rows = scored.scored.sum(0)
    if rows[0] < FEWEST_WORDS:
        raise ValueError(f"an error rate needs {FEWEST_WORDS} words, but there are {rows[0]}")
    return ((~scored.right & scored.scored).sum(0) / rows)[rows >= FEWEST_WORDS].numpy()


def edit_rates(outputs: Sequences, targets: Sequences) -> np.ndarray:
    """Like `error_rates`, in edits. An extra token counts against the true token that it delays."""
    edits, rows = np.zeros((2, max(map(len, targets))))
    for output, target in zip(outputs, targets, strict=True):
        rows[: len(target)] += 1
        step = 0
        for _, fate in line_up(output, target):
            edits[min(step, len(target) - 1)] += fate != "right"
            step += fate != "extra"
    return (edits / rows)[rows >= FEWEST_WORDS]


def by_position(
    forced: Pass, self_fed: Pass, outputs: Sequences = (), targets: Sequences = ()
) -> Picture:
    """With the free runs and their targets, it also draws the errors that are left once aligned."""
    low, high = error_rates(forced), error_rates(self_fed)
    steps = np.arange(1, len(low) + 1)
    edits = edit_rates(outputs, targets) if outputs else None
    lined_up = "" if edits is None else f" ({edits[-1]:z.0%} after alignment)"
    picture, axes = new_picture(
        f"At the last step shown, the self-fed error rate is {high[-1]:.0%}{lined_up}. "
        f"The forced error rate is {low[-1]:.0%}",
        f"The error rate at each step. Both lines start at {low[0]:.0%}.",
    )
    axes.fill_between(steps, low, high, color=SELF_FED, alpha=0.15, linewidth=0)
    axes.plot(steps, high, "s--", color=SELF_FED)
    axes.plot(steps, low, "o-", color=FORCED)
    label(axes, "forced", (steps[-1], low[-1]), FORCED, (8, -4))
    label(axes, "self-fed,\nby position", (steps[-1], high[-1]), SELF_FED, (8, 0))
    if edits is not None:
        axes.plot(steps, edits, "^:", color=ERROR)
        label(axes, "self-fed,\naligned", (steps[-1], edits[-1]), ERROR, (8, 10))
    axes.set(xticks=steps, ylim=(0, None), ylabel="share of tokens wrong")
    axes.set_xlabel(f"step (those that at least {FEWEST_WORDS} held-out words reach)")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return picture


def edits_by_length(outputs: Sequences, targets: Sequences) -> dict[int, np.ndarray]:
    edits = defaultdict(list)
    for output, target in zip(outputs, targets, strict=True):
        edits[_length(target)].append(edit_distance(output, target))
    common = sorted(length for length in edits if len(edits[length]) >= FEWEST_WORDS)
    if not common:
        raise ValueError(f"no length has {FEWEST_WORDS} words among these {len(targets)} targets")
    return {length: np.array(edits[length]) for length in common}


def by_length(outputs: Sequences, targets: Sequences) -> Picture:
    edits = edits_by_length(outputs, targets)
    lengths = list(edits)
    wrong = [(edits[n] > 0).mean() for n in lengths]
    picture, (left, right) = new_picture(
        f"Words with an error: {wrong[0]:.0%} at {lengths[0]} phonemes, "
        f"and {wrong[-1]:.0%} at {lengths[-1]} phonemes",
        "Two panels against length: the share of words with an error, and edits per phoneme.",
        ncols=2,
    )
    left.plot(lengths, wrong, "s--", color=SELF_FED)
    left.set(ylim=(0, 1), ylabel="share of words with an error")
    left.yaxis.set_major_formatter(PercentFormatter(1))
    rates = [edits[n].mean() / n for n in lengths]
    right.plot(lengths, rates, "s--", color=SELF_FED)
    right.set(ylim=(0, 1.6 * max(rates) or 1), ylabel="edits per phoneme")
    for axes in (left, right):
        axes.set(xticks=lengths, xlabel="phonemes in the word")
    return picture


def validation_curves(runs: Mapping[str, Mapping[int, Scores]]) -> Picture:
    """For each run, perplexity above edit distance, with a ring on the checkpoint each prefers."""
    bests = {
        name: [min(scores, key=lambda step: getattr(scores[step], by)) for by in CHOOSERS]
        for name, scores in runs.items()
    }
    last = list(runs)[-1]
    picture, grid = new_picture(
        f"On {last}, perplexity is best at update {bests[last][0]:,}, "
        f"and edit distance is lowest at update {bests[last][1]:,}",
        f"Held-out perplexity and edit distance over training, for: {', '.join(runs)}.",
        size=(7.2, 4.4),
        nrows=2,
        ncols=len(runs),
        sharex="col",
        sharey="row",
        squeeze=False,
    )
    for (name, scores), column in zip(runs.items(), grid.T, strict=True):
        rows = zip(column, CHOOSERS.items(), bests[name], strict=True)
        for axes, (measure, (colour, style)), best in rows:
            values = {step: getattr(each, measure) for step, each in scores.items()}
            axes.plot(list(values), list(values.values()), style, color=colour, markersize=4)
            axes.plot(best, values[best], "o", mfc="none", mec=INK, markersize=12)
            label(axes, "best", (best, values[best]), INK, (0, 14), ha="center")
            axes.margins(x=0.07, y=0.15)
        column[0].set_title(f"trained on {name}", fontsize=10, loc="left")
        column[1].set_xlabel("update")
    # A first checkpoint can be so poor that it would flatten the rest.
    later = [each.perplexity for scores in runs.values() for each in list(scores.values())[1:]]
    grid[0, 0].set_ylim(1, 1.2 * max(later) if later else None)
    grid[0, 0].set_ylabel("perplexity\n(forced)")
    grid[1, 0].set_ylabel("edits per word\n(self-fed)")
    return picture


def _length(tokens: list[int]) -> int:
    return len(tokens) - (END in tokens)
