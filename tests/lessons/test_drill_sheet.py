"""Each figure of the drill sheet, tied to the stored cell that shows it. nbval reruns the cells."""

import functools
import re

import nbformat
import pytest

from course_utils.support import layout

# lesson, the words before the figure, the figure
TABLE = """
02 | forced loss at step 1 | 0.357
02 | forced loss at step 2 | 0.223
02 | forced loss at step 3 | 0.105
02 | forced loss at step 4 | 0.163
02 | forced loss at step 5 | 0.051
02 | forced total | 0.899
02 | forced loss per token | 0.18
02 | exp(-loss per token) | 0.84
02 | self-fed loss at step 1 | 0.357
02 | self-fed loss at step 2 | 0.223
02 | self-fed loss at step 3 | 0.511
02 | self-fed loss at step 4 | 1.050
02 | self-fed loss at step 5 | 1.609
02 | self-fed total | 3.750
02 | ratio to example 1 | 4.2
02 | loss gap | 2.851
02 | gap per token | 0.570
02 | step 3, rounding first | 0.406
02 | gap at step 4 | 0.887
02 | gap at step 5 | 1.558
03 | true-token term | 0.45
03 | own-token term | 0.80
03 | expected loss | 1.25
03 | at ε = 1 | 0.9
03 | at ε = 0 | 1.6
04 | loss at ε = 1 | 0.511
04 | loss at ε = 0 | 0.511
04 | loss gap | 0
04 | loss at p = 1e-4 | 9.210
04 | p, computed from the loss | 0.0001
04 | limit as p → 0 | inf
04 | clamped at 1e-9 | 20.72
05 | loss at step 1 | 0.105
05 | loss at step 2 | 0.163
05 | loss at step 3 | 0.051
05 | total | 0.319
05 | per token | 0.106
05 | exp(-loss per token) | 0.899
05 | cube root of the product | 0.899
06 | first epoch at the floor | 50
06 | ε at epoch 30 | 0.70
06 | ε at epoch 50 | 0.5
06 | the bare line at epoch 60 | 0.4
06 | ε at epoch 60 | 0.5
"""
FIGURES = [tuple(row.split(" | ")) for row in TABLE.strip().splitlines()]
EXACT_STEP_3 = ("02", "step 3, rounding last", "0.405")


@functools.cache
def stored_cells(number):
    (path,) = layout.SOLUTIONS.glob(f"1-by-hand/{number}-*.ipynb")
    return nbformat.read(path, as_version=4).cells


def cell_that_prints(lesson, words):
    """The lesson's one cell with a line that starts with these words, and the figure after them."""
    found = [
        (cell, figure)
        for cell in stored_cells(lesson)
        for output in cell.get("outputs", [])
        for figure in re.findall(rf"^{re.escape(words)}: (\S+)", output.get("text", ""), re.M)
    ]
    assert len(found) == 1, f"lesson {lesson} prints {words!r} {len(found)} times"
    return found[0]


def test_there_are_44():
    assert len(set(FIGURES)) == 44


@pytest.mark.parametrize(("lesson", "words", "figure"), [*FIGURES, EXACT_STEP_3])
def test_the_cell_shows_the_figure(lesson, words, figure):
    cell, printed = cell_that_prints(lesson, words)
    assert printed == figure
    # Each of these would switch nbval's comparison off.
    assert not re.search("NBVAL|^# demo", cell.source) and not cell.metadata.get("tags")


def test_no_stored_output_shows_a_negative_zero():
    for path in layout.lessons(layout.SOLUTIONS).values():
        for cell in nbformat.read(path, 4).cells:
            for output in cell.get("outputs", []):
                text = output.get("text") or output.get("data", {}).get("text/plain", "")
                assert not re.search(r"(?<!\w)[-−]0(\.0*)?(?![\d.])", text), (path.name, text)
