"""Turn what the browser stores into an ordinary folder of work, and back.

The store has "cell/NOTEBOOK/KEY" for each edit, "progress/KEY" for each remembered answer, and
"file/PATH" for any other file, as base64. NOTEBOOK is a lesson's id, or a mock exam's path.
"""

import base64
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..support import layout
from ..support.files import write_file
from ..work import progress
from ..work.packing import pack, restore
from .cells import Json, edits_in, is_answer, keyed, source_of, with_edits

LARGEST_FILE = 500_000  # a browser stores about five million characters in all


def lay_out(stored: Json, folder: Path, unit: str) -> None:
    """Write all but the lessons. The remembered answers go beside those of `unit`."""
    if entries := _under("progress/", stored):
        content = json.dumps({"format": progress.FORMAT, "entries": entries}).encode()
        write_file(folder / unit / f"{progress.NAME}.json", content)
    for name, text in _under("file/", stored).items():
        content = base64.b64decode(text)
        if edits := _under(f"cell/{name}/", stored):
            content = _edited(content, edits)
        write_file(folder / name, content)


def news(stored: Json, folder: Path) -> Json:
    """The answers and files in the folder that the store lacks."""
    found: Json = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = f"file/{path.relative_to(folder).as_posix()}"
        if path.match(f"{progress.NAME}*.json"):
            for key, entry in (progress.read(path) or {}).items():
                known = found.get(f"progress/{key}") or stored.get(f"progress/{key}", {})
                if entry["at"] > known.get("at", 0):
                    found[f"progress/{key}"] = entry
        elif name not in stored and path.stat().st_size <= LARGEST_FILE:
            found[name] = base64.b64encode(path.read_bytes()).decode()
    return found


def packed(stored: Json) -> Json:
    with tempfile.TemporaryDirectory() as scratch:
        lessons = layout.lessons()
        lay_out(stored, Path(scratch), next(iter(lessons.values())).parent.name)
        for lesson, blank in lessons.items():
            if edits := _under(f"cell/{lesson}/", stored):
                path = Path(scratch, blank.parent.name, blank.name)
                write_file(path, _edited(blank.read_bytes(), edits))
        made = pack(Path(scratch))
    return {"name": made.name, "zip": base64.b64encode(made.content).decode(), "files": made.files}


def unpacked(content: bytes, label: str, stored: Json) -> tuple[Json, list[str]]:
    """What to store from a pack, and a line on each thing that the reader should know."""
    changes: Json = {}
    report: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        restore(content, label, folder)
        for lesson, blank in layout.lessons().items():
            path = folder / blank.parent.name / blank.name
            if not path.is_file():
                continue
            try:
                edits = dict(_lesson_edits(lesson, path, blank, stored))
            except (ValueError, KeyError, TypeError, AttributeError):
                report.append(f"{path.name} is damaged, so it was left out.")
            else:
                changes |= edits
                report.append(f"{lesson}: {len(edits)} of its cells came from the pack.")
            path.unlink()
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            name = path.relative_to(folder).as_posix()
            if path.stat().st_size > LARGEST_FILE:
                report.append(f"{name} is too large for the browser. Keep your pack, which has it.")
            elif f"file/{name}" in stored:
                report.append(f"{name} is here already, and the copy here was kept.")
        changes |= news(stored, folder)
    if any("earlier" in change for change in changes.values() if isinstance(change, dict)):
        report.append("Where the pack replaced an answer, your earlier answer is shown below it.")
    return changes, report


def _lesson_edits(lesson: str, path: Path, blank: Path, stored: Json) -> Iterator[tuple[str, Json]]:
    here, released = _under(f"cell/{lesson}/", stored), json.loads(blank.read_bytes())
    cells = keyed(released)
    for key, edit in edits_in(json.loads(path.read_bytes()), released):
        if key in cells and not is_answer(cells[key]) and "nbgrader" in cells[key]["metadata"]:
            continue  # a check is the course's, whatever was typed into it
        blank_text = source_of(cells[key]) if key in cells else ""
        mine = here.get(key, {})
        earlier = [*mine.get("earlier", []), mine.get("source", blank_text)]
        earlier = [text for text in earlier if text not in (blank_text, edit["source"])]
        yield f"cell/{lesson}/{key}", edit | ({"earlier": earlier} if earlier else {})


def _under(prefix: str, stored: Json) -> Json:
    return {key.removeprefix(prefix): v for key, v in stored.items() if key.startswith(prefix)}


def _edited(notebook: bytes, edits: Json) -> bytes:
    return json.dumps(with_edits(json.loads(notebook), edits), indent=1).encode()
