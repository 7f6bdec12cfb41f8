import nbformat
import pytest

from course_utils import model_answer
from course_utils.lessons.source import read_source
from course_utils.support import layout

LESSON, NAME = "11-degeneration", "name_the_cause"


def cell_of(notebook):
    return next(cell for cell in notebook.cells if cell.id == NAME)


def write_answer(lessons, target, text=None):
    notebook = nbformat.read(layout.lessons(lessons)[LESSON], 4)
    if text is not None:
        cell_of(notebook).source = text
    nbformat.write(notebook, target)


@pytest.mark.parametrize("unanswered", [None, " \n"])
def test_the_model_answer_opens_only_after_the_students_own(tmp_path, monkeypatch, unanswered):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cut off.ipynb").write_text('{"cells": [')
    write_answer(layout.NOTEBOOKS, "renamed.ipynb", unanswered)
    panel = model_answer(LESSON, NAME)
    panel.reveal.click()
    assert "Your own answer comes first" in panel.message.value and not panel.shown.outputs
    write_answer(layout.NOTEBOOKS, "renamed.ipynb", "I would sample.")
    panel.reveal.click()
    panel.reveal.click()
    (shown,) = panel.shown.outputs
    model = cell_of(nbformat.read(layout.lessons(layout.SOLUTIONS)[LESSON], 4)).source
    assert shown["data"]["text/markdown"] == model
    assert model[:30] not in str(panel.still)


def test_a_copy_without_solutions_offers_none(monkeypatch, tmp_path):
    monkeypatch.setattr(layout, "SOLUTIONS", tmp_path / "absent")
    (only,) = model_answer(LESSON, NAME).children
    assert "no example answers" in only.value


def test_the_marker_makes_the_cell():
    cells = read_source(layout.lessons(layout.SOLUTIONS, ".py")[LESSON]).cells
    after = cells[[cell.id for cell in cells].index(NAME) + 1]
    assert after.source == f'course.model_answer("{LESSON}", "{NAME}")'
