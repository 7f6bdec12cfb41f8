"""nbval must fail when the drill sheet is wrong."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from copies import copy_course, replace_in
from test_drill_sheet import FIGURES

from course_utils import layout

pytestmark = pytest.mark.kernel


def failing_cells(root):
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(layout.ROOT / name, root)
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "solutions/1-by-hand"]
    report = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8").stdout
    return [line for line in report.splitlines() if line.startswith(("FAILED", "ERROR"))]


# One figure of each cell is changed in a round, so that each must be caught on its own.
@pytest.mark.slow
@pytest.mark.parametrize("round_", range(6))
def test_a_change_to_any_stored_figure_fails(round_, tmp_path):
    root, by_cell = copy_course(tmp_path, "0[2-6]-*"), {}
    for lesson, cell_id, words, figure in FIGURES:
        by_cell.setdefault((lesson, cell_id), []).append(f"{words}: {figure}")
    assert max(map(len, by_cell.values())) == 6
    changed = {cell: lines[round_] for cell, lines in by_cell.items() if round_ < len(lines)}
    for (lesson, cell_id), line in changed.items():
        (path,) = root.glob(f"solutions/*/{lesson}-*.ipynb")
        notebook = nbformat.read(path, 4)
        (output, *_) = next(cell for cell in notebook.cells if cell.id == cell_id).outputs
        output.text = output.text.replace(line, line[:-1] + ("2" if line[-1] == "1" else "1"))
        nbformat.write(notebook, path)
    assert len(failing_cells(root)) == len(changed)


@pytest.mark.parametrize("suffix", ["py", pytest.param("ipynb", marks=pytest.mark.slow)])
def test_base_two_fails(suffix, tmp_path):
    root = copy_course(tmp_path, "05-*")
    replace_in(root / f"solutions/1-by-hand/05-translation.{suffix}", "np.log(", "np.log2(")
    assert failing_cells(root)
