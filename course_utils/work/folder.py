"""Find the folder that holds a student's lessons, from anywhere in it."""

import os
from glob import iglob
from pathlib import Path

from ..support import layout

WORK = "work"


def work_folder() -> Path:
    """The lessons to read. Far from any, they are those beside the course itself."""
    folder = folder_to_fill()
    if folder.is_dir():
        return folder
    return next(filter(_units, [layout.ROOT / WORK, layout.NOTEBOOKS]), folder)


def other_folder(folder: Path) -> Path | None:
    """The course's folder has lessons in both work/ and notebooks/, and a student may use both."""
    names = {WORK: "notebooks", "notebooks": WORK}
    folder = folder.resolve()
    other = folder.with_name(names[folder.name]) if folder.name in names else None
    return other if other and _is_checkout(folder.parent) and _units(other) else None


def folder_to_fill() -> Path:
    """The same folder. Far from any it is a new work/, since the course's own may be shared."""
    here = Path.cwd()
    nearby = _nearby(here)
    found = [place for place in (here / WORK, *nearby) if _units(place)]
    found = [place for place in found if not _is_stray(place, found)]
    if found:
        # A backup inside has no more units than the folder, and an unzipped pack above has fewer.
        folder = max(reversed(found), key=lambda place: len(_units(place)))
    elif _is_checkout(nearby[-1]):
        folder = nearby[-1] / WORK
    elif any((here / lesson.name).is_file() for lesson in layout.lessons().values()):
        folder = here
    else:
        folder = here / WORK
    return Path(os.path.relpath(folder))


def _nearby(here: Path) -> list[Path]:
    """This folder and those above it, as far as they can be one student's work."""
    nearby: list[Path] = []
    for place in (here, *here.parents):
        # A hub fetches units into the home folder, which may also hold a course of its own.
        if place == Path.home() and any(_units(p) and p.name != WORK for p in nearby):
            break
        if place != layout.SOLUTIONS:
            nearby.append(place)
        if place == Path.home() or _is_checkout(place):
            break
    return nearby


def _units(folder: Path) -> list[Path]:
    names = {lesson.parent.name for lesson in layout.lessons().values()}
    # Unlike Path.glob, this passes over a folder that we may not read.
    return [folder / name for name in names if any(iglob(f"{name}/*.ipynb", root_dir=folder))]  # noqa: PTH207


def _is_stray(place: Path, found: list[Path]) -> bool:
    """Release 1 made a work/ wherever it was run. It counts as a part of the folder around it."""
    return place.name == WORK and any(place.parent in (outer, *_units(outer)) for outer in found)


def _is_checkout(folder: Path) -> bool:
    return (folder / layout.PACKAGE.name).is_dir()
