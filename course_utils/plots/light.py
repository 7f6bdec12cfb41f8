"""The traffic light of `one-sitting`, as strips of colour."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from ..arithmetic.arguments import Floats
from ..models.light import FRAMES, LightClips
from .colours import FAINT, FORCED, INK, SELF_FED
from .drawing import Drawing

# Red is dark and lies in the upper half of a strip, and green is pale and lies in the lower half.
RED, GREEN, UNLIT = "#A3122A", "#4CC38A", "#F0F0F0"
TYPICAL = 58  # on this clip and the next two, the lesson's runs score about as they do on all
SHOWN, LEFT, FRAME, BETWEEN, STRIP, ROW = 3, 125, 4, 14, 28, 48


def light_strips(
    title: str, clips: LightClips, runs: Mapping[str, Floats], first: int = TYPICAL
) -> Drawing:
    """Three clips from the `first` on, and beside each run its accuracy on all the clips."""
    accuracies = {
        name: np.mean(np.sign(said) == clips.light)
        for name, said in {"camera alone": clips.camera, **runs}.items()
    }
    drawing = Drawing(
        title,
        "Strips of red and green show the true light, and what each run reports. Accuracy: "
        + ", ".join(f"{name} {accuracy:.0%}" for name, accuracy in accuracies.items())
        + ".",
        height=ROW * (len(runs) + 2) + 62,
    )
    rows = {"true light": clips.light, "camera alone": clips.camera, **runs}
    drawing.text(712, 14, "accuracy", anchor="end")
    drawing.text(712, 30, "on all", anchor="end", size=12)
    drawing.text(712, 44, f"{len(clips.light):,} clips", anchor="end", size=12)
    for row, (name, said) in enumerate(rows.items()):
        top = 24 + ROW * row
        colour = {"forced": FORCED, "self-fed": SELF_FED}.get(name, INK)
        drawing.text(10, top + 19, name, colour, bold=True)
        if row:
            drawing.text(712, top + 20, f"{accuracies[name]:.0%}", colour, "end", 18, bold=True)
        for column, clip in enumerate(range(first - 1, first - 1 + SHOWN)):
            left = LEFT + column * (FRAMES * FRAME + BETWEEN)
            _strip(drawing, left, top, np.sign(said[clip]), clips.light[clip])
            if not row:
                drawing.text(left, 14, f"clip {clip + 1}, {FRAMES} frames →", size=13)
    _key(drawing, 42 + ROW * len(rows))
    return drawing


def light_results(title: str, accuracies: Mapping[str, Sequence[float]]) -> Drawing:
    """A bar for each method's mean, and the lowest and highest accuracy of its runs."""
    spans = {name: f"{min(each):.1%} to {max(each):.1%}" for name, each in accuracies.items()}
    alt = "; ".join(f"{name}: {span}" for name, span in spans.items())
    drawing = Drawing(title, f"{alt}.", height=32 * len(accuracies) + 54)
    left, scale, bottom = 300, 620, 32 * len(accuracies) + 6
    for row, (name, each) in enumerate(accuracies.items()):
        top, length = 6 + 32 * row, scale * max(float(np.mean(each)) - 0.5, 0)
        is_forced = "with the teacher" in name
        drawing.text(left - 8, top + 16, name, anchor="end")
        is_baseline = name.startswith("the ")
        fill = FORCED if is_forced else FAINT if is_baseline else drawing.hatching(SELF_FED)
        drawing.box(left, top, length, 22, fill)
        drawing.text(left + length + 6, top + 16, spans[name])
    drawing.line([(left, 0), (left, bottom), (left + scale / 2, bottom)])
    for percent in range(50, 101, 10):
        drawing.text(left + scale * (percent - 50) / 100, bottom + 18, f"{percent}%", INK, "middle")
    drawing.text(left, bottom + 38, "accuracy, from the 50% that guessing gets")
    return drawing


def _strip(drawing: Drawing, left: float, top: float, said: Floats, light: Floats) -> None:
    drawing.box(left, top, FRAMES * FRAME, STRIP, UNLIT)
    for start, length in _stretches(said < 0):
        drawing.box(left + start * FRAME, top, length * FRAME, STRIP / 2, RED)
    for start, length in _stretches(said > 0):
        drawing.box(left + start * FRAME, top + STRIP / 2, length * FRAME, STRIP / 2, GREEN)
    for start, length in _stretches(said != light):
        drawing.box(left + start * FRAME, top + STRIP + 3, length * FRAME, 4, INK)


def _stretches(flags: Sequence[bool] | np.ndarray) -> list[tuple[int, int]]:
    """The start and the length of each stretch of true values."""
    groups = itertools.groupby(range(len(flags)), key=lambda frame: bool(flags[frame]))
    stretches = [list(frames) for is_set, frames in groups if is_set]
    return [(frames[0], len(frames)) for frames in stretches]


def _key(drawing: Drawing, top: float) -> None:
    entries = [("red (upper half)", RED, -12, 8), ("green (lower half)", GREEN, -4, 8)]
    for column, (meaning, fill, shift, height) in enumerate([*entries, ("wrong", INK, -6, 4)]):
        left = LEFT + column * (FRAMES * FRAME + BETWEEN)
        if fill != INK:
            drawing.box(left, top - 12, 24, 16, UNLIT, FAINT)
        drawing.box(left, top + shift, 24, height, fill)
        drawing.text(left + 30, top + 1, meaning, size=13)
