"""Each figure of the drill sheet, tied to the stored cell that shows it. nbval reruns the cells."""

import functools
import re

import nbformat
import pytest

from course_utils import layout

# lesson, cell, the words before the figure, the figure
TABLE = """
02 example-1-the-teacher-feeds-every-step-4 | forced loss at step 1 | 0.357
02 example-1-the-teacher-feeds-every-step-4 | forced loss at step 2 | 0.223
02 example-1-the-teacher-feeds-every-step-4 | forced loss at step 3 | 0.105
02 example-1-the-teacher-feeds-every-step-4 | forced loss at step 4 | 0.163
02 example-1-the-teacher-feeds-every-step-4 | forced loss at step 5 | 0.051
02 example-1-the-teacher-feeds-every-step-6 | forced total | 0.899
02 example-1-the-teacher-feeds-every-step-8 | forced loss per token | 0.18
02 example-1-the-teacher-feeds-every-step-8 | exp(-per token) | 0.84
02 example-2-the-model-feeds-itself-4 | self-fed loss at step 1 | 0.357
02 example-2-the-model-feeds-itself-4 | self-fed loss at step 2 | 0.223
02 example-2-the-model-feeds-itself-4 | self-fed loss at step 3 | 0.511
02 example-2-the-model-feeds-itself-4 | self-fed loss at step 4 | 1.050
02 example-2-the-model-feeds-itself-4 | self-fed loss at step 5 | 1.609
02 example-2-the-model-feeds-itself-4 | self-fed total | 3.750
02 example-2-the-model-feeds-itself-6 | ratio to example 1 | 4.2
02 example-3-putting-a-number-on-the-harm-4 | loss gap | 2.851
02 example-3-putting-a-number-on-the-harm-4 | gap per token | 0.570
02 example-3-putting-a-number-on-the-harm-8 | step 3, rounding first | 0.406
02 example-3-putting-a-number-on-the-harm-6 | gap at step 4 | 0.887
02 example-3-putting-a-number-on-the-harm-6 | gap at step 5 | 1.558
03 example-4-a-coin-decides-4 | true-token term | 0.45
03 example-4-a-coin-decides-4 | own-token term | 0.80
03 example-4-a-coin-decides-4 | expected loss | 1.25
03 example-4-a-coin-decides-6 | at ε = 1 | 0.9
03 example-4-a-coin-decides-6 | at ε = 0 | 1.6
04 example-5-an-output-of-one-token-4 | loss at ε = 1 | 0.511
04 example-5-an-output-of-one-token-4 | loss at ε = 0 | 0.511
04 example-5-an-output-of-one-token-6 | loss gap | 0
04 example-6-a-probability-near-zero-4 | loss at p = 1e-4 | 9.210
04 example-6-a-probability-near-zero-10 | round trip | 0.0001
04 example-6-a-probability-near-zero-6 | limit as p → 0 | inf
04 example-6-a-probability-near-zero-8 | clamped at 1e-9 | 20.72
05 example-7-a-translation-4 | loss at step 1 | 0.105
05 example-7-a-translation-4 | loss at step 2 | 0.163
05 example-7-a-translation-4 | loss at step 3 | 0.051
05 example-7-a-translation-4 | total | 0.319
05 example-7-a-translation-6 | per token | 0.106
05 example-7-a-translation-8 | exp(-per token) | 0.899
05 example-7-a-translation-8 | cube root of the product | 0.899
06 example-8-a-straight-line-with-a-floor-4 | first epoch at the floor | 50
06 example-8-a-straight-line-with-a-floor-4 | ε at epoch 30 | 0.70
06 example-8-a-straight-line-with-a-floor-6 | ε at epoch 50 | 0.5
06 example-8-a-straight-line-with-a-floor-6 | the bare line at epoch 60 | 0.4
06 example-8-a-straight-line-with-a-floor-6 | ε at epoch 60 | 0.5
"""
FIGURES = [(row[:2], *row[3:].split(" | ")) for row in TABLE.strip().splitlines()]
EXACT_STEP_3 = ("02", "example-3-putting-a-number-on-the-harm-8", "step 3, rounding last", "0.405")


@functools.cache
def stored_cells(number):
    (path,) = layout.SOLUTIONS.glob(f"1-by-hand/{number}-*.ipynb")
    return {cell.id: cell for cell in nbformat.read(path, as_version=4).cells}


def test_there_are_44():
    assert len(set(FIGURES)) == 44


@pytest.mark.parametrize(("lesson", "cell_id", "words", "figure"), [*FIGURES, EXACT_STEP_3])
def test_the_cell_shows_the_figure(lesson, cell_id, words, figure):
    cell = stored_cells(lesson)[cell_id]
    printed = "".join(output.get("text", "") for output in cell.outputs)
    assert re.search(rf"^{re.escape(words)}: {re.escape(figure)}(\s|$)", printed, re.MULTILINE)
    # Each of these would switch nbval's comparison off.
    assert not re.search("NBVAL|^# demo", cell.source) and not cell.metadata.get("tags")
