"""Open the model answer to a written question, once the student has saved their own."""

import json
from pathlib import Path

import ipywidgets as widgets
from IPython.display import Markdown

from ..support import layout
from ..support.kernel import is_grading
from .panel import Panel, button, notice, paragraph

NO_SOLUTIONS = "This copy of the course has no example answers. Compare yours with the rubric."
INVITATION = "Write your answer in the cell above and save. Then compare it with an example answer."


class ModelAnswer(Panel):
    def __init__(self, lesson: str, name: str) -> None:
        self.lesson, self.name = lesson, name
        self.model = _answer_in(layout.lessons(layout.SOLUTIONS).get(lesson), lesson, name)
        self.message = widgets.HTML(paragraph(INVITATION if self.model else NO_SOLUTIONS))
        self.reveal, self.shown = button("Show an example answer", self.show), widgets.Output()
        controls = [widgets.HBox([self.reveal]), self.shown] if self.model else []
        still = {"text/html": self.message.value}
        super().__init__([self.message, *controls], f"An example answer to {name}", still)

    def show(self) -> None:
        if not self._is_answered():
            advice = "Write it in the cell above, save the notebook, and press the button again."
            self.message.value = notice("not attempted", "Your own answer comes first.", advice)
        elif not self.shown.outputs:
            self.message.value = paragraph("<b>An example answer.</b> Mark yours by the rubric.")
            self.shown.append_display_data(Markdown(self.model))
            self.reveal.layout.display = "none"

    def _is_answered(self) -> bool:
        """A kernel never sees a Markdown cell, so we read what is saved, under whatever name."""
        blank = _answer_in(layout.lessons().get(self.lesson), self.lesson, self.name)
        saved = (_answer_in(path, self.lesson, self.name) for path in Path.cwd().glob("*.ipynb"))
        return any(answer not in ("", blank) for answer in saved)


def model_answer(lesson: str, name: str) -> ModelAnswer | None:
    return None if is_grading() else ModelAnswer(lesson, name)


def _answer_in(path: Path | None, lesson: str, name: str) -> str:
    try:
        notebook = json.loads(path.read_bytes()) if path else {}
        cells = notebook["cells"] if notebook["metadata"]["course"]["lesson"] == lesson else []
        named = (c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == name)
        return "".join(line for cell in named for line in cell["source"]).strip()
    except (OSError, ValueError, KeyError, TypeError):  # absent, damaged, or no lesson
        return ""
