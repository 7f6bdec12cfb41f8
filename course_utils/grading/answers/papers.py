"""What a notebook shows of being a paper: its exam's code, its questions, or a mock's button."""

import re

from ...exam.paper import CODE, HAND_IN
from ..submissions.notebooks import Notebook

_CODE = re.compile(rf"^{CODE}([0-9a-f]+)\b", re.MULTILINE)
_QUESTION = re.compile(r"## \d+\. [^*]{1,200} \*[^*]{1,40} · about \d+ minutes\*")


def code_in(notebook: Notebook) -> str | None:
    """Papers of the first two releases have none."""
    found = (_CODE.search(cell.source) for cell in notebook.cells if cell.kind != "code")
    return next((each[1] for each in found if each), None)


def questions_in(notebook: Notebook) -> list[str]:
    return list(dict.fromkeys(cell.text for cell in notebook.cells if _QUESTION.match(cell.text)))


def is_paper(notebook: Notebook) -> bool:
    return bool(code_in(notebook) or questions_in(notebook))


def is_mock(notebook: Notebook) -> bool:
    return any(HAND_IN in c.source or c.text.startswith("# Mock exam ") for c in notebook.cells)
