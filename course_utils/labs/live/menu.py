"""The lab's choice of task: one of the course's, or the user's own."""

import html
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from ...experiments.running import make_task
from ...models.corpus import MOST_TOKENS, Corpus
from ...models.tasks.base import FileTask, Task
from ...support.pair_files import MOST_BYTES, read_pairs
from ..explore import menu
from ..panel import notice

COURSE_TASKS = ("reversal", "pronunciation", "captions", "molecules")
YOURS = "yours"
OnChange = Callable[[widgets.Widget, Callable[[Any], Any]], None]


class TaskMenu:
    """Calls `use` with each task that is chosen. `on_change` runs a control's chore."""

    def __init__(self, task: Task | str, use: Callable[[Task], None], on_change: OnChange) -> None:
        self.use, self.own = use, task if isinstance(task, Task) else None
        self.file: tuple[str, bytes] | None = None
        self.tasks = menu("task", [*COURSE_TASKS, *([YOURS] if self.own else [])])
        self.tasks.value = YOURS if self.own else task
        self.upload = widgets.FileUpload(
            description="Upload pairs",
            layout={"width": "auto"},
        )
        hint = f"CSV or TSV, up to {MOST_BYTES // 10**6} MB: a source and its target on each line"
        self.hint = widgets.HTML(f'<span class="tf-note">{hint}</span>')
        self.by = menu("read by", MOST_TOKENS)
        self.tasks.layout = self.by.layout = {}
        self.refusal = widgets.HTML()
        on_change(self.tasks, self._choose)
        on_change(self.upload, self._receive)
        on_change(self.by, lambda _: self._read())

    def _choose(self, name: str) -> None:
        self.refusal.value = ""
        self.use(self.own if self.own and name == YOURS else make_task(name))

    def _receive(self, files: Any) -> None:
        if isinstance(files, dict):  # ipywidgets 7, as on Colab
            files = [{"name": name, "content": file["content"]} for name, file in files.items()]
        else:
            self.upload.value = ()  # or the same file, sent again, would be no change
        if files:
            self.file = files[0]["name"], bytes(files[0]["content"][: MOST_BYTES + 1])
            self._read()

    def _read(self) -> None:
        if self.file is None:
            return
        name, data = self.file
        try:
            self.own = FileTask(name, Corpus(read_pairs(data), self.by.value))
        except ValueError as error:
            heading = f"{name} could not be used."
            self.refusal.value = notice("wrong", heading, html.escape(str(error)))
            return
        self.tasks.options = [*COURSE_TASKS, YOURS]
        self.tasks.value = YOURS
        self._choose(YOURS)
