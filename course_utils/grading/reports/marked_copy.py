"""The notebook that Formgrader shows: the lesson, the student's work, and each verdict."""

import json
import re
from typing import Any

from ...support.layout import CHECK_SUFFIX
from ..answers.finding import Work, without_checks
from ..verdicts.process import Outcome
from ..verdicts.runner import NOT_ATTEMPTED, NotebookRun
from ..verdicts.script import steps_of

RawCell = dict[str, Any]
_ATTACHED = re.compile(r"!\[[^\]]*\]\(attachment:[^)]*\)")


def marked_copy(work: Work, run: NotebookRun) -> bytes:
    """It has the visible checks alone, so feedback that nbgrader makes of it shows no others."""
    steps, release = steps_of(work), work.lesson.release
    outcomes = {steps[i].cell: each for i, each in run.outcomes.items() if steps[i].role != "test"}
    cells = _own_cells(-1, work, outcomes)
    for place, blank in enumerate(release.cells):
        cell, name = dict(blank), work.lesson.cells[place].grade_id
        if name in work.written:
            cell |= _written(name, work)
        elif name in work.answers:
            index = work.answers[name]
            cell |= _code(without_checks(work.notebook.cells[index].source), outcomes.get(index))
        elif name.endswith(CHECK_SUFFIX):
            verdict = run.verdicts.get(name.removesuffix(CHECK_SUFFIX), NOT_ATTEMPTED)
            cell |= _code(blank.source, verdict)
        elif blank.cell_type == "markdown" and not blank.get("attachments"):
            cell["source"] = _ATTACHED.sub("", blank.source)
        cells += [cell, *_own_cells(place, work, outcomes)]
    notebook = {"cells": cells, "metadata": release.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


def _own_cells(place: int, work: Work, outcomes: dict[int | None, Outcome]) -> list[RawCell]:
    shown_elsewhere = {index for name in work.written for index in work.cells_under(name)}
    cells = []
    for index in (each for each in work.own_at(place) if each not in shown_elsewhere):
        own = work.notebook.cells[index]
        text = {"cell_type": "markdown", "source": _harmless(own.source)}
        content = _code(own.source, outcomes.get(index)) if own.kind == "code" else text
        cells.append({"id": f"own-{index}", "metadata": {}} | content)
    return cells


def _written(name: str, work: Work) -> RawCell:
    """Its pasted pictures follow its text, under names of our own."""
    cells = [work.notebook.cells[index] for index in work.cells_under(name)]
    pasted = [data for c in cells for n, data in c.pictures.items() if n in work.written[name]]
    attachments = {
        f"picture-{number}": {"image/jpeg" if data.startswith("/9j/") else "image/png": data}
        for number, data in enumerate(pasted, 1)
    }
    text = _ATTACHED.sub("(a picture)", work.written[name])
    links = [f"![A pasted picture](attachment:{each})" for each in attachments]
    return {"source": "\n\n".join([_harmless(text), *links]), "attachments": attachments}


def _harmless(markdown: str) -> str:
    """Formgrader runs Markdown's HTML and javascript: links, and fails on a missing attachment.

    A space stops a tag or a link, and does not spoil a formula such as $y_{<t}$.
    """
    return re.sub(r"<(?=[A-Za-z/!?])|\](?=:|\((?!https?://))", r"\g<0> ", markdown)


def _code(source: str, outcome: Outcome | None) -> RawCell:
    outputs: list[dict[str, Any]] = []
    if outcome and outcome.output:
        outputs.append({"output_type": "stream", "name": "stdout", "text": outcome.output})
    if outcome and outcome.state != "right":
        text = f"{outcome.state.capitalize()}. {outcome.message}\n{outcome.evidence}".strip()
        error = {"ename": "CheckFailed", "evalue": text, "traceback": [text]}
        outputs.append({"output_type": "error"} | error)
    return {"cell_type": "code", "source": source, "outputs": outputs, "execution_count": None}
