"""The stamp in a notebook's metadata, which tells whether its cells were edited since."""

import hashlib
import json
from pathlib import Path
from typing import Any

NotebookJson = dict[str, Any]  # as JSON. A browser's Python cannot import nbformat

FORMAT = 1  # of the "course" entry in a notebook's metadata
_MARKERS = ("spec", "private", "forecast", "self_test", "for_specs", "slide")


def fingerprint(notebook: NotebookJson, with_roles: bool = False) -> str:
    """A hash of what the cells say. Running a notebook or adding an empty cell leaves it alone."""
    texts = [(cell, "".join(cell["source"]).strip()) for cell in notebook["cells"]]
    cells = [
        [cell["cell_type"], text] + (_roles(cell["metadata"]) if with_roles else [])
        for cell, text in texts
        if text
    ]
    return hashlib.sha256(json.dumps(cells, sort_keys=True).encode()).hexdigest()[:16]


def _roles(metadata: dict[str, Any]) -> list[object]:
    markers = [[key, metadata[key]] for key in _MARKERS if key in metadata]
    return [metadata.get("nbgrader"), metadata.get("tags") or [], *markers]


def stamp(notebook: NotebookJson, lesson: str, with_roles: bool = False) -> None:
    digest = fingerprint(notebook, with_roles)
    notebook["metadata"]["course"] = {"format": FORMAT, "lesson": lesson, "fingerprint": digest}


def stamped(notebook: NotebookJson) -> str | None:
    return notebook["metadata"].get("course", {}).get("fingerprint")


def edition(path: Path) -> str | None:
    """The fingerprint that a student notebook was released with, if it can be read."""
    notebook = _parsed(path)
    return stamped(notebook) if notebook else None


def is_edited(file: Path | bytes) -> bool:
    """Whether a student notebook holds anyone's work. One that cannot be read might."""
    notebook = _parsed(file)
    return notebook is None or stamped(notebook) != fingerprint(notebook)


def is_begun(path: Path) -> bool:
    """Whether a student has edited a notebook or run a cell of it, and then saved it."""
    notebook = _parsed(path)
    if notebook is None:
        return False
    was_run = any(cell.get("execution_count") for cell in notebook["cells"])
    return was_run or stamped(notebook) != fingerprint(notebook)


def _parsed(file: Path | bytes) -> NotebookJson | None:
    try:
        data = file if isinstance(file, bytes) else file.read_bytes()
        notebook = json.loads(data.decode("utf-8-sig"))
        stamped(notebook), fingerprint(notebook)  # each fails on a notebook of the wrong shape
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    return notebook
