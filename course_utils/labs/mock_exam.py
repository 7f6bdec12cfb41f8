"""The buttons that draw a mock exam and mark it."""

import contextlib
import html
import json
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import Markdown

from ..assess.comparing import brief
from ..assess.parts import Part, Verdict
from ..bank import catalog
from ..exam.folder import read_paper
from ..exam.mock import write_mock
from ..exam.paper import Paper, checked_form, shown_key
from ..support import kernel
from ..support.layout import CourseError
from .checking import form_of, verdict_on
from .panel import Panel, button, notice, paragraph, preformatted, prose


def mock_exam() -> Panel:
    """A button that writes a fresh paper beside the notebook."""
    if kernel.is_colab():
        advice = "Colab cannot open a second notebook. Sit the mock exam on the site or in Jupyter."
        return Panel([widgets.HTML(paragraph(advice))], advice)
    links = widgets.Output()

    def offer(paper: Path) -> None:
        links.append_display_data(Markdown(f"Open [{paper.name}]({paper.name})."))

    for earlier in sorted(Path().glob("mock-exam-*.ipynb")):
        offer(earlier)
    draw = button("Create a mock exam", lambda: offer(write_mock(Path())))
    return Panel([widgets.HBox([draw]), links], "Create a mock exam")


def mark_mock_exam(key: str) -> Panel:
    """A button, so that Run All gives nothing away."""
    namespace, result = sys._getframe(1).f_globals, widgets.HTML()
    try:
        paper = read_paper(Path(key))
    except CourseError as error:
        problem = f"{error} A mock exam must stay beside its folder mock-keys."
        return Panel([widgets.HTML(prose(problem))], problem)

    def finish() -> None:
        if changed := _changed_since_run(paper, key):
            advice = "Choose Run ▸ Run All Cells, save the notebook, and press Finish again."
            heading = f"The saved notebook differs from what was run: {', '.join(changed)}."
            result.value, confirm.layout.display = notice("crashed", heading, advice), "none"
            return
        result.value = _problems(paper, namespace) + _answers_given(paper, namespace)
        confirm.layout.display = None

    def mark() -> None:
        if _changed_since_run(paper, key):
            return finish()
        result.value, confirm.layout.display = report(paper, namespace), "none"
        return panel.keep(result.value)

    # A second button in another place, so that a double click gives nothing away.
    action, confirm = "Finish, and mark my paper", button("Mark these answers", mark)
    confirm.layout.display = "none"
    panel = Panel([widgets.HBox([button(action, finish)]), result, widgets.HBox([confirm])], action)
    return panel


def _changed_since_run(paper: Paper, key: str) -> list[str]:
    """The answers whose saved cell is not the code that ran. A kernel cannot see the page."""
    changed = []
    for path in Path().glob("*.ipynb") if kernel.last_run else ():
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            cells = {c["id"]: "".join(c["source"]) for c in json.loads(path.read_bytes())["cells"]}
            if any(key in source for source in cells.values()):
                names = [name for name, part in paper.parts.items() if part.form != "words"]
                changed.append([n for n in names if cells.get(n) != kernel.last_run.get(n)])
    return min(changed, key=len, default=[])  # of several copies, the one that was run counts


def _answers_given(paper: Paper, namespace: Mapping[str, Any]) -> str:
    lines = [
        kernel.last_run.get(name) or f"{name} = {brief(namespace.get(name, ...))}"
        for name, part in paper.parts.items()
        if part.form != "words"
    ]
    advice = (
        "These answers will be marked. If one differs from your page, run all the cells, save, "
        "and press Finish again."
    )
    return paragraph(advice) + preformatted("\n".join(lines))


def _problems(paper: Paper, namespace: Mapping[str, Any]) -> str:
    """The parts that have no answer, and those whose answer cannot be read."""
    marked = {name: part for name, part in paper.parts.items() if part.form != "words"}
    forms = {name: form_of(name, checked_form(part), namespace) for name, part in marked.items()}
    blank = [name for name, form in forms.items() if form.state == "not attempted"]
    problems = notice("not attempted", f"No answer to {', '.join(blank)}.") if blank else ""
    for name, form in forms.items():
        if form.state in ("wrong", "crashed"):
            problems += notice(form.state, f"{name} cannot be read.", prose(form.message))
    return problems


def report(paper: Paper, namespace: Mapping[str, Any]) -> str:
    """The mark, the lessons to revisit, and each part's verdict and worked steps."""
    marked = {name: part for name, part in paper.parts.items() if part.form != "words"}
    verdicts = {name: verdict_on(name, namespace, part) for name, part in marked.items()}
    lost = {name: part.points for name, part in marked.items() if verdicts[name].state != "right"}
    total = sum(part.points for part in marked.values())
    heading = f"<h3>Your mark: {total - sum(lost.values()):g} of {total:g}</h3>"
    if written := sum(paper.points.values()) - total:
        heading += paragraph(f"Mark the written answer yourself, for up to {written:g} more.")
    details, revisit = "", Counter[str]()
    for number, question in enumerate(paper.questions, 1):
        details += f"<h4>{number}. {html.escape(question.title)}</h4>"
        for part in question.parts:
            details += _on_part(part, verdicts.get(part.name))
            revisit.update(dict.fromkeys(question.lessons, lost.get(part.name, 0)))
    titles = {lesson[:2]: built["title"] for lesson, built in catalog.lessons().items()}
    lessons = "; ".join(titles.get(lesson, lesson) for lesson, _ in (+revisit).most_common())
    advice = (
        "<b>Lessons to revisit,</b> beginning with the one where you lost the most points: "
        f"{html.escape(lessons)}."
    )
    return heading + paragraph(advice if lessons else "There is no lesson to revisit.") + details


def _on_part(part: Part, verdict: Verdict | None) -> str:
    steps = "".join(f"<li>{prose(step)}</li>" for step in part.worked)
    if verdict is None:
        return paragraph(f"<b>An example answer.</b> {prose(part.reference)}") + f"<ul>{steps}</ul>"
    if part.form == "function":
        key = preformatted(part.reference)
    else:
        key = paragraph(f"The answer is {prose(shown_key(part))}.")
    return (
        notice(verdict.state, f"{part.name}: {verdict.state}.", prose(verdict.message))
        + f"<details{' open' * (verdict.state != 'right')}><summary>The calculation</summary>"
        + f"<ul>{steps}</ul>{key}</details>"
    )
