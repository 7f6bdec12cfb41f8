"""Show a verdict, with hints that open one at a time and end in the worked solution."""

import html
import json
import re

import ipywidgets as widgets
from IPython.display import display

from ..assess.comparing import brief
from ..assess.parts import Verdict
from ..bank import catalog
from ..plots.colours import ERROR
from ..support import layout
from .panel import Panel, button, notice, paragraph, preformatted, prose

latest_states: dict[str, str] = {}  # by exercise, for the marks that a page of the site shows


def show_feedback(name: str, verdict: Verdict) -> None:
    latest_states[name] = verdict.state
    message, summary = verdict_html(verdict), f"{name}: {verdict}"
    if verdict.state == "right" or catalog.is_private(name):
        display({"text/html": message, "text/plain": summary}, raw=True)
    else:
        display(Panel([widgets.HTML(message), Hints(name)], summary, {"text/html": message}))


def verdict_html(verdict: Verdict) -> str:
    body = prose(verdict.message) + (preformatted(verdict.evidence) if verdict.evidence else "")
    if verdict.cells:
        rows = "".join(f"<tr>{''.join(_cell(*cell) for cell in row)}</tr>" for row in verdict.cells)
        body += f"<table><caption>Yours</caption>{rows}</table>✗ marks an entry that is wrong."
    return notice(verdict.state, f"{verdict.state.capitalize()}.", body)


def _cell(value: object, right: bool) -> str:
    edge = "1px solid #8888" if right else f"2px solid {ERROR}"
    text = html.escape(brief(value)) + ("" if right else " ✗")
    return f'<td style="border:{edge};padding:2px 8px;font-family:monospace">{text}</td>'


class Hints(widgets.VBox):
    def __init__(self, name: str) -> None:
        self.name, self.opened = name, 0
        self.hints = catalog.exercise(name).hints
        self.text, self.more = widgets.HTML(), button("", self.open_next)
        self._offer_next()
        super().__init__([self.text, widgets.HBox([self.more])])

    def open_next(self) -> None:
        if self.opened < len(self.hints):
            title, hint = self.hints[self.opened]
            stop = "" if title.rstrip("”\"'`").endswith((".", "?", "!", ":")) else "."
            self.text.value += paragraph(f"<b>{prose(title)}{stop}</b> {prose(hint)}")
        elif self.opened == len(self.hints):
            solution = worked_solution(self.name)
            absent = paragraph("This copy of the course has no solutions. Ask your instructor.")
            self.text.value += preformatted(solution) if solution else absent
            self.more.layout.display = "none"
        self.opened += 1
        self._offer_next()

    def _offer_next(self) -> None:
        self.more.description = (
            f"Hint {self.opened + 1} of {len(self.hints)}: {self.hints[self.opened][0]}"
            if self.opened < len(self.hints)
            else "Show the worked solution"
        )


def worked_solution(name: str) -> str | None:
    """The answer cell alone. The hidden tests are in another cell."""
    path = layout.lessons(layout.SOLUTIONS).get(catalog.find("exercises", name)[0])
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"] if path else []
    for cell in cells:
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == name:
            return re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", "".join(cell["source"])).rstrip()
    return None
