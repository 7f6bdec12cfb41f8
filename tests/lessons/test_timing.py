"""The rule for a lesson's time, as docs/instructors.md states it, and the size of the lessons."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_utils.bank import catalog
from course_utils.lessons import timing
from course_utils.support import layout

FUNCTION = (
    "def f(x):\n    ### BEGIN SOLUTION\n    # A comment.\n    y = x\n    return y\n    ### END"
)


def test_each_kind_of_cell_takes_what_the_rule_says():
    cells = [
        new_markdown_cell("word " * 240),
        new_code_cell("explore(draw)"),
        new_code_cell("### BEGIN SOLUTION\nx = 1\n### END", metadata={"answer": "x"}),
        new_code_cell(FUNCTION, metadata={"answer": "f"}),
        new_markdown_cell("A model answer.", metadata={"written": "why"}),
    ]
    assert timing.cell_minutes(cells) == [2, 2.1, 4, 6, 8]
    assert timing.lesson_minutes(cells) == 20
    assert timing.cell_minutes([*cells, new_code_cell("import torch")])[3] == 12


@pytest.mark.parametrize("lesson", layout.lessons())
def test_a_lesson_of_over_an_hour_marks_a_place_to_stop(lesson):
    has_a_stop = "a good place to stop" in layout.lessons()[lesson].read_text("utf-8")
    is_long = catalog.lessons()[lesson]["minutes"] > 60 and lesson != "22-mock-exam"
    assert has_a_stop == is_long


def test_the_numbered_lessons_stay_within_their_words():
    paths = [path for lesson, path in layout.lessons().items() if lesson[0].isdigit()]
    cells = [cell for path in paths for cell in nbformat.read(path, 4).cells]
    assert sum(len(c.source.split()) for c in cells if c.cell_type == "markdown") <= 32_500


def test_lesson_21_says_what_a_reward_is_given():
    assert "lists of token ids, not text" in layout.lessons()["21-project"].read_text("utf-8")
