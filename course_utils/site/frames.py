"""A widget as frames: its HTML at each setting. This runs in the lesson's own kernel."""

import itertools
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

MOST_FRAMES = 64
LAB_EPSILONS, LAB_UPDATES = (0, 0.25, 0.5, 0.75, 1), (0, 50, 100, 200, 400, 700, 1000)
WORDS = 12


@dataclass(frozen=True)
class Control:
    label: str
    values: Sequence[Any]
    start: int = 0
    is_menu: bool = False


Frames = tuple[str, list[Control], Iterable[str]]  # a note, and the last control changes fastest


def record(panel: Any, folder: str) -> None:
    kinds: dict[str, Callable[[Any], Frames]] = {
        "Explorer": _of_explorer,
        "LiveLab": _of_lab,
        "WordLab": _of_words,
        "Clinic": _of_clinic,
    }
    note, controls, frames = kinds[type(panel).__name__](panel)
    Path(folder).mkdir()
    for number, markup in enumerate(frames):
        Path(folder, f"{number}.html").write_text(markup, encoding="utf-8")
    about = {"note": note, "controls": [asdict(control) for control in controls]}
    Path(folder, "about.json").write_text(json.dumps(about), encoding="utf-8")


def _of_explorer(explorer: Any) -> Frames:
    whole = [_control(widget) for widget in explorer.controls.values()]
    controls, strides = list(whole), [1] * len(whole)
    while math.prod(len(control.values) for control in controls) > MOST_FRAMES:
        longest = max(range(len(whole)), key=lambda at: len(controls[at].values))
        if len(controls[longest].values) <= 3:
            break
        strides[longest] += 1
        controls[longest] = _thinned(whole[longest], strides[longest])
    settings = itertools.product(*(control.values for control in controls))
    frames = (
        explorer.draw(**dict(zip(explorer.controls, values, strict=True))).bundle()["text/html"]
        for values in settings
    )
    return "Stored pictures, drawn when this site was built.", controls, frames


def _control(widget: Any) -> Control:
    if hasattr(widget, "options"):
        is_menu = isinstance(widget, widgets.ToggleButtons)
        return Control(widget.description, widget.options, widget.index, is_menu)
    steps = round((widget.max - widget.min) / widget.step)
    values = [round(widget.min + n * widget.step, 10) for n in range(steps + 1)]
    return Control(widget.description, values, round((widget.value - widget.min) / widget.step))


def _thinned(control: Control, stride: int) -> Control:
    """It keeps both ends, and the value that it starts at."""
    last = len(control.values) - 1
    kept = sorted({0, last, *range(control.start % stride, last, stride), control.start})
    values = [control.values[at] for at in kept]
    return replace(control, values=values, start=kept.index(control.start))


def _of_lab(lab: Any) -> Frames:
    from ..labs.live.state import history

    def train_until(updates: int) -> None:
        while lab.state.steps < updates:
            lab.state.step()

    def frames() -> Iterator[str]:
        for epsilon, updates in itertools.product(LAB_EPSILONS, LAB_UPDATES):
            if not updates:
                history.clear()
                lab.state.set_epsilon(epsilon)
                lab.state.reset()
            train_until(updates)
            lab.worker.submit(partial(train_until, updates))  # any chore ends with a drawing
            lab.worker.wait()
            parts = (lab.children[0], lab.tiles, lab.curves, lab.lanes)  # the first is its style
            yield f'<div class="tf-lab">{"".join(part.value for part in parts)}</div>'

    controls = [Control("ε", LAB_EPSILONS, 4), Control("updates", LAB_UPDATES, 2)]
    note = "A replay of five stored training runs with one seed. In Jupyter, the lab trains live."
    return note, controls, frames()


def _of_words(lab: Any) -> Frames:
    views = {}
    for _ in range(WORDS):
        views[lab.typed.value] = lab.view.value
        lab.show_next_error()
    note = "Stored outputs for words with an error. In Jupyter, you can type any word."
    return note, [Control("word", list(views), is_menu=True)], views.values()


def _of_clinic(clinic: Any) -> Frames:
    def frames() -> Iterator[str]:
        for case in clinic.cases:
            case.show_outputs()
            case.run_diagnose()
            yield case.chart + case.outputs.value
            yield case.chart + case.outputs.value + case.report.value
            yield case.chart + case.outputs.value + case.explanation("answered", "The cause")

    patients = Control("patient", list(range(1, len(clinic.cases) + 1)), is_menu=True)
    views = Control("show", ["its outputs", "the report of diagnose", "the cause"], is_menu=True)
    return "Stored patients. Decide on a cause before you open it.", [patients, views], frames()
