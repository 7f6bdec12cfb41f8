"""The stamp in a notebook's metadata, which tells whether its cells were edited since."""

import hashlib
import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode

FORMAT = 1  # of the "course" entry in a notebook's metadata
_MARKERS = ("spec", "private", "forecast", "self_test", "for_specs", "slide")


def fingerprint(notebook: NotebookNode, with_roles: bool = False) -> str:
    """A hash of what the cells say. Running a notebook or adding an empty cell leaves it alone."""
    cells = [
        [cell.cell_type, cell.source.strip()] + (_roles(cell) if with_roles else [])
        for cell in notebook.cells
        if cell.source.strip()
    ]
    return hashlib.sha256(json.dumps(cells, sort_keys=True).encode()).hexdigest()[:16]


def _roles(cell: NotebookNode) -> list[object]:
    markers = [[key, cell.metadata[key]] for key in _MARKERS if key in cell.metadata]
    return [cell.metadata.get("nbgrader"), cell.metadata.get("tags") or [], *markers]


def stamp(notebook: NotebookNode, lesson: str, with_roles: bool = False) -> None:
    digest = fingerprint(notebook, with_roles)
    notebook.metadata["course"] = {"format": FORMAT, "lesson": lesson, "fingerprint": digest}


def stamped(notebook: NotebookNode) -> str | None:
    return notebook.metadata.get("course", {}).get("fingerprint")


def edition(path: Path) -> str | None:
    """The fingerprint that a student notebook was released with, if it can be read."""
    return _fingerprints(path)[0]


def is_edited(path: Path) -> bool:
    """Whether a student notebook holds anyone's work. One that cannot be read might."""
    released, now = _fingerprints(path)
    return released is None or released != now


def is_begun(path: Path) -> bool:
    """Whether a student has edited a notebook or run a cell of it, and then saved it."""
    cells = _cells(path)
    return bool(cells) and (is_edited(path) or any(cell.get("execution_count") for cell in cells))


def _cells(path: Path) -> list[NotebookNode]:
    try:
        return nbformat.v4.reads(path.read_text(encoding="utf-8-sig")).cells
    except Exception:  # nbformat raises many kinds of error for a damaged file
        return []


def _fingerprints(path: Path) -> tuple[str | None, str | None]:
    try:
        notebook = nbformat.v4.reads(path.read_text(encoding="utf-8-sig"))
        return stamped(notebook), fingerprint(notebook)
    except Exception:  # nbformat raises many kinds of error for a damaged file
        return None, None
