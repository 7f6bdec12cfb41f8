"""The row of numbers above the lanes, and what they mean for this task."""

import html
import math

from ...models.metrics import run_pass
from ...models.runs import Run
from ...models.tasks.base import FileTask, Task
from ...models.tokens import UNKNOWN
from ...plots.colours import CORRECT, ERROR, FAINT, FORCED, MIXED, SELF_FED
from ...plots.lanes import NO_MATH, themed


def readouts(run: Run, epsilon: float) -> str:
    """All of them are for the same weights on the same examples, with greedy feedback."""
    now = run.now()
    if epsilon in (0, 1):
        mixed = now.forced_accuracy if epsilon else now.self_fed_accuracy
    else:
        mixed = run_pass(run.trainer.model, run.held_out, epsilon).accuracy
    above = f"{_points(mixed - now.self_fed_accuracy)} over self-fed"
    lined_up = _percent(now.self_fed_aligned_recovery)
    tiles = [
        ("Forced", _percent(now.forced_accuracy), "of tokens right", FORCED),
        (f"At ε = {epsilon:.2f}", _percent(mixed), above, MIXED),
        ("Self-fed", _percent(now.self_fed_accuracy), "of tokens right", SELF_FED),
        ("Accuracy gap", _points(now.accuracy_gap), "by position", SELF_FED),
        ("Aligned gap", _points(now.aligned_gap), "in edits", ERROR),
        ("Exact match", _percent(now.success), "of whole outputs", CORRECT),
        ("Recovery", _percent(now.self_fed_recovery), f"{lined_up} aligned", CORRECT),
    ]
    return _as_tiles(tiles)


def readouts_without_gaps(run: Run) -> str:
    now = run.now()
    decoded = "sampled" if run.trainer.task.decoding == "sample" else "greedy"
    tiles = [
        ("Right outputs", _percent(now.success), f"self-fed, {decoded}", CORRECT),
        ("Forced loss", f"{now.forced_loss:.2f}", "per token", FORCED),
        ("Accuracy gap", "–", "no meaning here", FAINT),
        ("Aligned gap", "–", "no meaning here", FAINT),
    ]
    return _as_tiles(tiles)


def about_task(task: Task, has_gaps: bool) -> str:
    held_out = task.held_out
    notes = [f"{len(task.train):,} pairs to train on, and {len(held_out):,} held out."]
    if isinstance(task, FileTask):
        kinds = task.corpus.source.by, task.corpus.target.by
        notes.append(f"Sources are read by {kinds[0]}, and targets by {kinds[1]}.")
        notes += map(html.escape, task.notes)
        source, target = (ids.eq(UNKNOWN).any(1) for ids in (held_out.source, held_out.target))
        if unseen := int((source | target).sum()):
            notes.append(f"Held-out pairs with a token that training lacks: {unseen}.")
    if not has_gaps:
        reason = "Many outputs are right" if task.has_source else "There is no source"
        notes.append(
            f"<br><b>The gaps mean nothing here.</b> {reason}, so an output that differs from "
            "the reference need not be wrong. Watch the share of right outputs."
        )
    elif task.open_share:
        notes.append(
            f"<br>{task.open_share:.1%} of held-out pairs have another right output. "
            "Exact match accepts it, but the accuracies and gaps count it as errors."
        )
    name = html.escape(task.name)
    return f'<span class="tf-note {NO_MATH}"><b>{name}</b>: {" ".join(notes)}</span>'


def _as_tiles(tiles: list[tuple[str, str, str, str]]) -> str:
    cells = "".join(
        f'<div style="border-color:{themed(hue)}">{name}<b>{shown}</b><small>{note}</small></div>'
        for name, shown, note, hue in tiles
    )
    return f'<div class="tf-tiles">{cells}</div>'


def _percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.1%}"


def _points(difference: float) -> str:
    return f"{100 * difference:z.1f} pts".replace("-", "−")
