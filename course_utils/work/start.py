"""`course start`: give the student a copy of the lessons, and open the place to go on from."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from ..support import layout
from ..support.files import write_file
from ..support.layout import CourseError
from .folder import folder_to_fill
from .glossary import GLOSSARY, is_untouched_glossary
from .stamps import edition, is_begun, is_edited


def start(folder: Path | None, open_lab: bool = True) -> int:
    folder = folder or folder_to_fill()
    copy_lessons(folder)
    print(f"Your lessons are in {folder.resolve()}", flush=True)
    return _open_lab(folder.resolve()) if open_lab else 0


def copy_lessons(folder: Path, notebooks: Path = layout.NOTEBOOKS) -> None:
    """Add missing lessons and update untouched ones. A notebook with work in it is kept."""
    for course_folder in (notebooks, layout.SOLUTIONS):
        if folder.resolve().is_relative_to(course_folder.resolve()):
            raise CourseError(f"{folder} belongs to the course itself. Choose another folder.")
    for source in layout.lessons(notebooks).values():
        target = folder / source.relative_to(notebooks)
        if target.exists() and edition(target) == edition(source):
            continue
        if target.exists() and is_edited(target):
            print(f"Kept your {target.name}. For the newest edition, rename it and start again.")
            continue
        write_file(target, source.read_bytes())
    for source in notebooks.glob(f"*/{GLOSSARY}"):
        target = folder / source.relative_to(notebooks)
        if not target.exists() or is_untouched_glossary(target):
            write_file(target, source.read_bytes())


def place_to_open(folder: Path) -> str:
    """The lesson in which work was saved last, or the first lesson for a new reader."""
    names = [path.relative_to(layout.NOTEBOOKS).as_posix() for path in layout.lessons().values()]
    begun = [name for name in names if is_begun(folder / name)]
    return max(begun, key=lambda name: (folder / name).stat().st_mtime, default=names[0])


def _open_lab(folder: Path) -> int:
    first = place_to_open(folder)
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{first}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    os.chdir(folder)
    if os.name != "nt":
        os.execv(sys.executable, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # JupyterLab asks before it shuts down
    return subprocess.call(command)
