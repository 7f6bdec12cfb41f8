"""The lab's choice of task: one of the course's, or the user's own."""

import html
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ...experiments.running import make_task
from ...models.corpus import MOST_TOKENS, Corpus
from ...models.tasks.base import FileTask, Task
from ...plots.lanes import NO_MATH
from ...support.pair_columns import ColumnName
from ...support.pair_files import MOST_BYTES, read_pairs
from ..explore import FULL_LABEL, menu
from ..panel import notice

COURSE_TASKS = ("reversal", "pronunciation", "captions", "molecules")
YOURS = "yours"
BOXES = {"source columns": "such as 1, 3", "target column": "such as 2", "first pair on line": ""}
OnChange = Callable[[widgets.Widget, Callable[[Any], Any]], None]


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    typed: tuple[str, ...] = ("", "", "")  # what the boxes said about it

    def as_task(self, by: Any) -> FileTask:
        sources, targets, lines = map(_entries, self.typed)
        if lines[1:] or any(isinstance(line, str) or line < 1 for line in lines):
            raise ValueError("The line of the first pair must be one number, such as 3.")
        if targets[1:]:
            raise ValueError("The target must be one column.")
        target, first_line = (each[0] if each else None for each in (targets, lines))
        file = read_pairs(self.data, None, sources, target, int(first_line or 0) or None)
        return FileTask(self.name, Corpus.of(file, by), file.notes)


class TaskMenu:
    """Calls `use` with each task that is chosen. `on_change` runs a control's chore."""

    def __init__(self, task: Task | str, use: Callable[[Task], None], on_change: OnChange) -> None:
        self.use, self.own = use, task if isinstance(task, Task) else None
        self.good: Upload | None = None  # what `own` was made from
        self.refused: Upload | None = None  # a newer file, which other settings may yet suit
        self.tasks = menu("task", [*COURSE_TASKS, *([YOURS] if self.own else [])])
        self.tasks.value = YOURS if self.own else task
        self.upload = widgets.FileUpload(description="Upload pairs", layout={"width": "auto"})
        hint = f"CSV or TSV, up to {MOST_BYTES // 10**6} MB: a source and its target on each line"
        self.hint = widgets.HTML(f'<span class="tf-note">{hint}</span>')
        self.by = [menu(label, MOST_TOKENS) for label in ("read sources by", "targets by")]
        self.boxes = [_box(label, example) for label, example in BOXES.items()]
        self.columns = widgets.HBox(self.boxes, layout={"display": "none"})
        self.refusal = widgets.HTML()
        for toggles in (self.tasks, *self.by):
            toggles.layout = {}
        on_change(self.tasks, self._choose)
        on_change(self.upload, self._receive)
        for toggles in self.by:
            on_change(toggles, lambda _: self._change_by())
        for box in self.boxes:
            on_change(box, lambda _: self._change_columns())

    def _choose(self, name: str) -> None:
        self.refusal.value, self.refused = "", None
        self._show_boxes(self.good)
        self.use(self.own if self.own and name == YOURS else make_task(name))

    def _receive(self, files: Any) -> None:
        if isinstance(files, dict):  # ipywidgets 7, as on Colab
            files = [{"name": name, "content": file["content"]} for name, file in files.items()]
        else:
            self.upload.value = ()  # or the same file, sent again, would be no change
        if files:
            file = Upload(files[0]["name"], bytes(files[0]["content"][: MOST_BYTES + 1]))
            for earlier in (self.good, self.refused):
                if earlier and earlier.name == file.name:
                    file = replace(file, typed=earlier.typed)
            self._show_boxes(file)
            self._take_new(file)

    def _take_new(self, file: Upload) -> bool:
        self.refusal.value, self.refused = "", file
        if is_read := self._read(file):
            self.tasks.options = [*COURSE_TASKS, YOURS]
            self.tasks.value = YOURS
            self._choose(YOURS)
        return is_read

    def _change_by(self) -> None:
        self.refusal.value = ""
        if not (self.refused and self._take_new(self.refused)) and self.good:
            self._read_again(self.good)

    def _change_columns(self) -> None:
        """The boxes speak of the newest file."""
        self.refusal.value, typed = "", tuple(box.value for box in self.boxes)
        if self.refused:
            self._take_new(replace(self.refused, typed=typed))
        elif self.good:
            self._read_again(replace(self.good, typed=typed))

    def _read_again(self, file: Upload) -> None:
        """A run on one of the course's tasks goes on."""
        if self._read(file) and self.own and self.tasks.value == YOURS:
            self.use(self.own)

    def _read(self, file: Upload) -> bool:
        try:
            self.own = file.as_task(tuple(toggles.value for toggles in self.by))
        except ValueError as error:
            heading = f"{file.name} could not be used."
            words = notice("wrong", heading, html.escape(str(error)))
            self.refusal.value += f'<div class="{NO_MATH}">{words}</div>'
            return False
        self.good = file
        return True

    def _show_boxes(self, file: Upload | None) -> None:
        self.columns.layout.display = None if file else "none"
        for box, text in zip(self.boxes, file.typed if file else (), strict=False):
            box.value = text


def size_guard() -> widgets.HTML:
    """A hidden widget that runs size_guard.js wherever the lab is shown."""
    script = Path(__file__).with_name("size_guard.js").read_text(encoding="utf-8")
    handler = html.escape(script.replace("MOST_BYTES", str(MOST_BYTES)))
    # An HTML widget runs no script tag, and an Output widget breaks the lab in ipywidgets 7.
    markup = f'<img alt="" src="data:," onerror="{handler}">'
    return widgets.HTML(markup, layout={"display": "none"})


def _box(label: str, example: str) -> widgets.Text:
    return widgets.Text(
        description=label,
        placeholder=example,
        continuous_update=False,
        style=FULL_LABEL,
        layout={"width": "230px"},
    )


def _entries(text: str) -> list[ColumnName]:
    entries = filter(None, map(str.strip, text.split(",")))
    return [int(entry) if entry.isdecimal() else entry for entry in entries]
