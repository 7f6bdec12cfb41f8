"""The steps that turn a solution into a student notebook. nbgrader_config.py lists them."""

import itertools
import re
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor

from ..bank import catalog
from ..work.stamps import stamp
from .source import MADE
from .specs import kind_of

STOP = (
    "> **This is a good place to stop.** Save your work. When you come back, click here "
    "and choose *Run ▸ Run All Above Selected Cell*."
)


class BlankAnswers(ClearSolutions):
    """Take the specs out, leave dots where a solution was, and link to the next lesson.

    Unlike nbgrader's stub the dots run, so Run All works. The three are one step, so that no
    configuration can blank a solution and release the spec beside it.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        nb.cells = [cell for cell in nb.cells if not kind_of(cell)]
        for cell in nb.cells:
            cell.metadata.pop(MADE, None)
            cell.metadata.pop("minutes", None)
        built = catalog.lessons().get(resources["nbgrader"]["notebook"], {})
        for cell, heading in itertools.product(nb.cells, built.get("stops", [])):
            line = rf"^(?=## {re.escape(heading)}$)"
            if cell.cell_type == "markdown":
                cell.source = re.sub(line, f"{STOP}\n\n", cell.source, flags=re.MULTILINE)
        if link := _link_after(resources["nbgrader"]["notebook"]):
            nb.cells.append(new_markdown_cell(link, id="next-lesson"))
        return super().preprocess(nb, resources)

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> Any:
        name = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        in_function = re.search(r"^ +### BEGIN SOLUTION", cell.source, re.MULTILINE)
        start = "return" if in_function else f"{name} ="
        self.code_stub = {"python": f"{start} ...  # replace the dots with your answer"}
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        # A constructor may return nothing, not even dots.
        cell.source = re.sub(
            r"(def __init__\((?:(?!def )[^\0])*?)return \.\.\.", r"\1...", cell.source
        )
        return cell, resources


def _link_after(lesson: str) -> str | None:
    lessons = catalog.lessons()
    following = dict(itertools.pairwise(lessons)).get(lesson)
    if following is None:
        return None
    after = lessons[following]
    folder = "" if after["unit"] == lessons[lesson]["unit"] else f"../{after['unit']}/"
    return f"Next: [{after['title']}]({folder}{following}.ipynb). {after['question']}".strip()


class StampRelease(NbGraderPreprocessor):
    """Record the blank state, so that nothing later overwrites a notebook with work in it."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        stamp(nb, resources["nbgrader"]["notebook"])
        return nb, resources
