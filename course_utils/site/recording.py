"""Run the lessons again, to record what each control shows at each of its settings."""

import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from ..lessons.specs import kind_of
from ..support import layout
from ..support.layout import CourseError
from .runtime import digest

HAS_FRAMES = re.compile(r"^(?:course\.)?(explore|live_lab|word_lab|clinic)\(", re.MULTILINE)
RECORD = "from course_utils.site.frames import record\nrecord(Out[max(Out)], {folder!r})"
DRAWN_BY = ["arithmetic", "diagnosis", "experiments", "labs", "models", "plots"]


def recorded_frames(lessons: list[str], cache: Path) -> dict[str, Path]:
    """Each lesson's folder. It holds a folder for each cell with controls, by the cell's id."""
    code = [path for part in DRAWN_BY for path in sorted((layout.PACKAGE / part).rglob("*.*"))]
    code = [path for path in code if path.suffix != ".pyc"] + [
        Path(__file__).with_name("frames.py")
    ]
    version = digest(*(path.read_bytes() for path in code))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        folders = pool.map(partial(_recorded, cache / "frames", version), lessons)
        return dict(zip(lessons, folders, strict=True))


def _recorded(cache: Path, version: str, lesson: str) -> Path:
    notebook = nbformat.read(layout.lessons(layout.SOLUTIONS)[lesson], as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and not kind_of(cell)]
    while cells and not HAS_FRAMES.search(cells[-1].source):
        cells.pop()
    texts = [version, *(f"{cell.id}\n{cell.source}" for cell in cells)]
    folder = cache / lesson / digest(*map(str.encode, texts))
    if folder.exists():
        return folder
    shutil.rmtree(folder.parent, ignore_errors=True)
    folder.parent.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        frames = Path(scratch, "frames")
        frames.mkdir()
        notebook.cells = []
        for cell in cells:
            notebook.cells.append(cell)
            if HAS_FRAMES.search(cell.source):
                call = RECORD.format(folder=str(frames / cell.id))
                notebook.cells.append(nbformat.v4.new_code_cell(call))
        if cells:
            print(f"Recording the controls of {lesson}", flush=True)
            try:
                NotebookClient(notebook, timeout=1800, store_widget_state=False).execute(
                    cwd=scratch
                )
            except CellExecutionError as error:
                raise CourseError(f"The controls of {lesson} fail:\n{error}") from None
        shutil.move(frames, folder)
    return folder
