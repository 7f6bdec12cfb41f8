"""The cycle as an instructor runs it, with no command of ours."""

import csv
import os
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from course_utils.support import layout
from course_utils.support.kernel import is_demo
from tests.helpers.copies import copy_course, module

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize(
    ("unit", "lessons"),
    [
        ("0-one-sitting", "one-*"),
        ("1-by-hand", "02-*"),
        ("2-train", "08-*"),
        *[
            pytest.param(unit, "*", marks=pytest.mark.slow)
            for unit in ("1-by-hand", "2-train", "3-diagnose", "4-cure")
        ],
    ],
)
@pytest.mark.long
def test_solutions_get_full_marks_and_blanks_get_zero(unit, lessons, tmp_path):
    root = copy_course(tmp_path, lessons)

    def nbgrader(*arguments):
        return module("nbgrader", *arguments, cwd=root)

    nbgrader("generate_assignment", unit, "--force")
    for released in (root / "notebooks" / unit).glob("*.ipynb"):
        assert released.read_text("utf-8") == layout.lessons()[released.stem].read_text("utf-8")
    for student, tree in (("full", "solutions"), ("blank", "notebooks")):
        shutil.copytree(root / tree / unit, root / "submitted" / student / unit)
    nbgrader("autograde", unit)
    nbgrader("export")

    solutions = sorted((root / "solutions" / unit).glob("*.ipynb"))
    points = sum(
        cell.metadata.get("nbgrader", {}).get("points", 0)
        for path in solutions
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "code"
    )
    with (root / "grades.csv").open() as file:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"full": points, "blank": 0} and points > 0
    for path in root.glob(f"autograded/full/{unit}/*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            assert not (is_demo(cell.source) and cell.outputs), "a demonstration ran"
            assert all(output.output_type != "error" for output in cell.get("outputs", []))

    if lessons in (
        "08-*",
        "one-*",
    ):  # lesson 02 does the rest, which is the same for all
        return
    nbgrader("generate_feedback", unit)
    assert len(list(root.glob(f"feedback/*/{unit}/*.html"))) == 2 * len(solutions)
    assert "Success" in nbgrader("validate", solutions[0])
    failed = nbgrader("validate", root / "notebooks" / unit / solutions[0].name)
    assert "VALIDATION FAILED" in failed and "Not attempted" in failed


@pytest.mark.parametrize(
    "lesson",
    [
        # nbval trains the later lessons already. Lesson 08 alone trains differently when blank.
        pytest.param(
            lesson,
            marks=[]
            if not "08" <= lesson < "a"
            else pytest.mark.long
            if lesson < "09"
            else pytest.mark.slow,
        )
        for lesson in layout.lessons()
    ],
)
def test_run_all_on_an_untouched_notebook(lesson, tmp_path):
    assert "NBGRADER_EXECUTION" not in os.environ
    notebook = nbformat.read(layout.lessons()[lesson], 4)
    notebook.cells.append(nbformat.v4.new_code_cell("import sys; print('torch' in sys.modules)"))
    NotebookClient(notebook, timeout=900).execute(cwd=tmp_path)
    for cell in notebook.cells:
        assert all(output.get("name") != "stderr" for output in cell.get("outputs", [])), cell.id
        if cell.id.endswith("-check"):
            assert "Not attempted" in cell.outputs[0].data["text/plain"]
    if layout.lessons()[lesson].parent.name in ("0-one-sitting", "1-by-hand"):
        assert notebook.cells[-1].outputs[0].text == "False\n"
