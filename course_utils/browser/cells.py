"""A notebook's cells, as a page of the site knows them, and a reader's edits to them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ..support.layout import CHECK_SUFFIX

Json = dict[str, Any]
_COURSE_ID = re.compile(r"[a-z0-9-]+-\d{1,2}|next-lesson|colab-\w+")  # as `build` names a cell


def source_of(cell: Json) -> str:
    return "".join(cell["source"])


def grade_id(cell: Json) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


def is_answer(cell: Json) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("solution"))


def keyed(notebook: Json) -> dict[str, Json]:
    """An answer goes by its name, and any other cell by its text. Both outlast a new edition."""
    cells, counts = {}, Counter[str]()
    for cell in notebook["cells"]:
        digest = hashlib.sha256(source_of(cell).encode()).hexdigest()[:10]
        counts[digest] += 1
        cells[grade_id(cell) or f"{digest}-{counts[digest]}"] = cell
    return cells


def described(key: str, cell: Json) -> Json:
    """What a page's script needs to know of a cell."""
    source, role = source_of(cell), "text"
    if is_answer(cell):
        role = "answer" if cell["cell_type"] == "code" else "written"
    elif cell["cell_type"] == "code":
        role = "check" if key.endswith(CHECK_SUFFIX) else "code"
    points = cell["metadata"].get("nbgrader", {}).get("points", 0)
    return {"key": key, "role": role, "source": source, "points": points}


def with_edits(notebook: Json, edits: Mapping[str, Json]) -> Json:
    """An edit whose cell is not in the notebook becomes a cell of its own, so nothing is lost."""
    own, cells = keyed(notebook), []
    added = sorted(edits.keys() - own.keys(), key=lambda key: (edits[key].get("order", 0), key))
    for place in [*own, None]:
        for key in added:
            before = edits[key].get("before")
            if (before if before in own else None) == place:
                cells.append(_new_cell(key, edits[key]))
        if place is not None:
            cells.append(own[place] | {"source": edits.get(place, own[place])["source"]})
    return notebook | {"cells": cells}


def edits_in(notebook: Json, blank: Json) -> Iterator[tuple[str, Json]]:
    """The reverse of `with_edits`. In another edition, only answers and added cells can be told."""
    own = keyed(blank)
    texts = {source_of(cell): key for key, cell in own.items()}
    is_same_edition = notebook["metadata"].get("course") == blank["metadata"].get("course")
    by_id = {cell["id"]: key for key, cell in own.items() if is_same_edition or grade_id(cell)}
    before, seen = None, set()
    for order, cell in reversed(list(enumerate(notebook["cells"]))):
        source = source_of(cell)
        name = grade_id(cell) or cell.get("id") or cell["metadata"].get("id", "")
        key = by_id.get(name) if name not in seen else None  # a pasted cell repeats its name
        seen.add(name)
        edit = {"source": source, "type": cell["cell_type"], "before": before, "order": order}
        is_new = source.strip() and source not in texts
        if key and is_new:
            yield key, edit
        elif is_new and (grade_id(cell) or not _COURSE_ID.fullmatch(name)):
            yield f"own-{hashlib.sha256(source.encode()).hexdigest()[:10]}", edit
        if (key := key or texts.get(source)) and described(key, own[key])["role"] != "text":
            before = key


def _new_cell(key: str, edit: Json) -> Json:
    cell = {"cell_type": edit["type"], "id": f"own_{key}"[:64], "metadata": {}}
    run: Json = {"outputs": [], "execution_count": None} if edit["type"] == "code" else {}
    return cell | run | {"source": edit["source"]}
