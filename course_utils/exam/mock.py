"""A mock exam, from the bank that anyone may read."""

import contextlib
import re
import secrets
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ..assess.drawing import Draw
from ..bank import catalog
from ..bank.loading import public_questions
from ..support.files import write_file
from ..support.layout import CourseError
from .choosing import choose_questions
from .folder import read_paper
from .paper import END, HAND_IN, Paper, code_cell, draw_paper, notebook_file, text_cell

MINUTES = 75
_CLOSING = "**That is the end.** Run the cell below, and press its button when you have finished."


def mock_paper(seed: int, previous: Collection[str] = ()) -> Paper:
    """`previous` has the ids of the questions on the student's last paper."""
    questions = choose_questions(public_questions("mock"), catalog.units(), MINUTES, seed, previous)
    rng = Draw(seed)
    return draw_paper("# Mock exam", [(each, rng.whole(0, 2**40)) for each in questions])


def write_mock(folder: Path, seed: int | None = None) -> Path:
    """Its key goes into a file of its own, so it is marked the same on another day."""
    seed = secrets.randbits(40) if seed is None else seed
    paper, key = mock_paper(seed, _last_questions(folder)), f"mock-keys/{seed:x}.json"
    cells = [cell for cell in paper.cells if cell["id"] != END]
    cells += [text_cell(END, _CLOSING), code_cell("hand-in", f'{HAND_IN}"{key}")')]
    path = folder / f"mock-exam-{_last_number(folder) + 1}.ipynb"
    write_file(folder / key, replace(paper, cells=[]).stored())
    write_file(path, notebook_file(cells))
    return path


def _last_number(folder: Path) -> int:
    names = (re.fullmatch(r"mock-exam-(\d+)", path.stem) for path in folder.glob("*.ipynb"))
    return max((int(name[1]) for name in names if name), default=0)


def _last_questions(folder: Path) -> list[str]:
    """The last paper names its key. If that paper was moved, the newest key stands in for it."""
    last = folder / f"mock-exam-{_last_number(folder)}.ipynb"
    page = last.read_bytes() if last.is_file() else b""

    def lateness(key: Path) -> tuple[bool, float]:
        return f"mock-keys/{key.name}".encode() in page, key.stat().st_mtime

    if keys := list(folder.glob("mock-keys/*.json")):
        with contextlib.suppress(CourseError):  # a damaged key must not stop a new paper
            return [question.id for question in read_paper(max(keys, key=lateness)).questions]
    return []
