"""A lesson's text source, and the notebook that it stands for.

A cell's marker gives its role; docs/authoring.md lists them. In the notebook, `answer`, `check` and
`written` become nbgrader's own metadata, and a spec or a written answer is followed by the cell
that it makes.
"""

import copy
import hashlib
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell

from ..support.files import write_file
from ..support.layout import CHECK_SUFFIX, CourseError
from .specs import KINDS, Specs, kind_of

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
MADE = "made_from_spec"  # in a made cell's metadata: a digest of it, to tell an edit by
_ROLES = ("answer", "check", "written")
_NOT_RUN = ["skip-execution", "nbval-skip"]  # so that the lesson runs as it does for a student


def read_specs(path: Path) -> Specs:
    return Specs(_as_written(path), path.stem)


def read_source(path: Path) -> NotebookNode:
    notebook = _as_written(path)
    specs, cells = Specs(notebook, path.stem), []
    for cell in notebook.cells:
        cells += [cell, *_made_from(cell, specs)]
    notebook.cells = cells
    notebook.metadata = from_dict({"kernelspec": KERNEL, "language_info": {"name": "python"}})
    for cell in cells:
        cell.metadata.pop("lines_to_next_cell", None)
        if kind_of(cell):
            cell.metadata["tags"] = list(_NOT_RUN)
        for role in (each for each in _ROLES if each in cell.metadata):
            name, points = cell.metadata.pop(role), cell.metadata.pop("points", 1)
            cell.metadata["nbgrader"] = _nbgrader_metadata(role, name, points)
    _name_cells(notebook)
    return notebook


def write_source(notebook: NotebookNode, path: Path) -> None:
    notebook = copy.deepcopy(notebook)
    kept = ",".join([*_ROLES, *KINDS, "points", "minutes", "private", "nbgrader", "tags", "-all"])
    notebook.metadata = from_dict(
        {"jupytext": {"notebook_metadata_filter": "-all", "cell_metadata_filter": kept}}
    )
    for cell in notebook.cells:
        _restore_marker(cell)
    made = [cell for cell in notebook.cells if MADE in cell.metadata]
    for cell in made:
        if cell.metadata[MADE] != _digest(cell.source):
            raise CourseError(
                f"In {path.stem}.ipynb, the cell `{cell.source.partition(chr(10))[0]}` was edited, "
                "but it is made from the spec above it. Put the change there, and undo it here."
            )
    points = {cell.metadata.get("check"): cell.metadata.get("points") for cell in made}
    notebook.cells = [cell for cell in notebook.cells if MADE not in cell.metadata]
    for cell in filter(kind_of, notebook.cells):
        cell.metadata.pop("tags", None)
        if "spec" in cell.metadata and cell.metadata["spec"] in points:
            cell.metadata["points"] = points[cell.metadata["spec"]]
    write_file(path, jupytext.writes(notebook, fmt="py:percent").encode())


def _as_written(path: Path) -> NotebookNode:
    return copy.deepcopy(_parsed(path.read_text(encoding="utf-8-sig")))


@cache
def _parsed(text: str) -> NotebookNode:
    return jupytext.reads(text, fmt="py:percent")


def _made_from(cell: NotebookNode, specs: Specs) -> list[NotebookNode]:
    marker, metadata = cell.metadata, {}
    if "spec" in marker:
        source = specs.check_cell(marker["spec"])
        metadata = {"check": marker["spec"], "points": marker.pop("points", 1)}
    elif "forecast" in marker:
        source = f'course.forecast("{marker["forecast"]}")'
    elif "self_test" in marker:
        source = f'course.self_test("{specs.lesson}")'
    elif "written" in marker:
        source = f'course.model_answer("{specs.lesson}", "{marker["written"]}")'
    else:
        return []
    return [new_code_cell(source, metadata=metadata | {MADE: _digest(source)})]


def _digest(source: str) -> str:
    return hashlib.sha256(source.strip().encode()).hexdigest()[:12]


def _restore_marker(cell: NotebookNode) -> None:
    graded = cell.metadata.get("nbgrader", {})
    name, points = graded.get("grade_id", "").removesuffix(CHECK_SUFFIX), graded.get("points")
    for role in _ROLES:
        if graded == _nbgrader_metadata(role, name, points):
            del cell.metadata["nbgrader"]
            cell.metadata.update({role: name} | ({} if points is None else {"points": points}))


def _nbgrader_metadata(role: str, name: str, points: float | None) -> dict[str, Any]:
    return {
        "grade": role != "answer",
        "grade_id": name + CHECK_SUFFIX if role == "check" else name,
        "locked": role == "check",
        "schema_version": 3,
        "solution": role != "check",
        "task": False,
    } | ({} if role == "answer" else {"points": points})


def _name_cells(notebook: NotebookNode) -> None:
    """A graded cell has its nbgrader id, and any other is numbered under its heading."""
    section, counts = "top", Counter[str]()
    for cell in notebook.cells:
        heading = re.search(r"^## (.+)", cell.source, re.MULTILINE)
        if cell.cell_type == "markdown" and heading and not kind_of(cell):
            section = "-".join(re.findall(r"[a-z0-9]+", heading[1].lower()))[:40] or section
        if "nbgrader" in cell.metadata:
            cell.id = cell.metadata["nbgrader"]["grade_id"]
        else:
            series = "for-authors" if kind_of(cell) else section
            counts[series] += 1
            cell.id = f"{series}-{counts[series]}"
