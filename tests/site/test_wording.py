import ast
import re

import nbformat
import pytest

from course_utils.browser.wording import REWORDED, for_a_page, pattern
from course_utils.site.pages import Page
from course_utils.support import layout

SPEAKERS = ["assess/judging.py", "exam/mock.py", "labs/mock_exam.py"]
LESSONS = [nbformat.read(path, 4) for path in layout.lessons().values()]
PROSE = [cell.source for each in LESSONS for cell in each.cells if cell.cell_type == "markdown"]


@pytest.mark.parametrize("directions", REWORDED)
def test_each_rewording_still_has_its_sentence(directions):
    trees = [ast.parse((layout.PACKAGE / name).read_bytes()) for name in SPEAKERS]
    said = [str(n.value) for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant)]
    assert any(pattern(directions).search(text) for text in [*PROSE, *said])


def test_no_page_gives_directions_for_jupyter():
    assert not [text for text in PROSE if re.search(r"Ctrl\+S|Run\s+All", for_a_page(text))]


def test_no_line_break_turns_a_sentence_into_a_list():
    assert not [
        text for text in PROSE if re.search(r"^\w.*[a-z,]\n(1\.|[-+*]) ", text, re.MULTILINE)
    ]


def test_no_comment_at_the_start_of_a_line_splits_a_paragraph():
    assert not [text for text in PROSE if re.search(r"\S\n<!--", text)]


def test_a_forecast_hides_no_output_of_a_later_section(tmp_path):
    page = Page("08-write-the-decoder", tmp_path, [], None, solutions=False)
    page.write(tmp_path)
    hidden_by = [cell["after"] for cell in page.scripted if "after" in cell]
    assert hidden_by and "forecast/unshifted-training" not in hidden_by
