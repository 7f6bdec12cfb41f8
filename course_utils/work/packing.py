"""A pack: one zip that holds a student's work, to hand in or to restore."""

import calendar
import contextlib
import io
import itertools
import json
import os
import re
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from ..support.files import write_file
from ..support.layout import CourseError
from .folder import other_folder
from .glossary import is_untouched_glossary
from .progress import NAME as PROGRESS
from .stamps import is_begun, is_edited
from .zips import MB, Zip, is_folder, is_litter

FORMAT = 1
MANIFEST = "course-pack.json"
MAX_FILES = 2_000
MAX_BYTES = 200 * MB
MAX_UPLOAD = 9 * MB  # a larger pack is slow to hand in, and a platform may refuse it
_EARLIEST = calendar.timegm((1980, 1, 1, 0, 0, 0))  # that a zip can hold


@dataclass(frozen=True)
class Pack:
    name: str
    content: bytes
    files: list[str]
    without_outputs: bool


def pack(folder: Path) -> Pack:
    """Every file in the folder, but for lessons that were never begun and earlier packs."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder. Name the folder that holds your lessons.")
    named: dict[str, Path] = {}
    for place in filter(None, [folder, other_folder(folder)]):
        for file in itertools.islice(_work_in(place), MAX_FILES):
            name = file.relative_to(place)
            if name.as_posix() in named:
                name = name.with_stem(f"{name.stem} ({place.name})")
            named[name.as_posix()] = file
    files = list(named.values())
    if not files:
        raise CourseError("There is nothing to pack: no lesson has saved work in it yet.")
    if len(files) >= MAX_FILES or sum(file.stat().st_size for file in files) >= MAX_BYTES:
        raise CourseError(
            f"A pack holds fewer than {MAX_FILES:,} files and {MAX_BYTES // MB} MB. "
            f"Move what is not your work out of {folder}, and pack again."
        )
    now = datetime.now(UTC)
    content = _zipped(named, now, without_outputs=False)
    if too_large := len(content) > MAX_UPLOAD:
        content = _zipped(named, now, without_outputs=True)
    return Pack(f"teacher-forcing-{now:%Y-%m-%d-%H%M%S}.zip", content, list(named), too_large)


def restore(content: bytes, label: str, folder: Path) -> list[str]:
    """Unpack into the folder, and say what became of each file. Only a blank is ever replaced."""
    with Zip(io.BytesIO(content), label, MAX_FILES, MAX_BYTES + MB) as archive:
        members = {path: member for path, member in archive.members if not is_folder(member)}
        # Safari unpacks a download, and zipping it again adds a folder around it.
        manifests = [path for path in members if path.name == MANIFEST]
        if not manifests:
            raise CourseError(f"{label} is not a pack of this course: it has no {MANIFEST}.")
        manifest = min(manifests, key=lambda path: len(path.parts))
        require_known_format(archive.content(members.pop(manifest)), label)
        # All is read before anything is written, so a damaged pack changes nothing.
        files = {
            path.relative_to(manifest.parent): (archive.content(member), member.date_time)
            for path, member in members.items()
            if path.is_relative_to(manifest.parent)
        }
    for path in files:
        if not (folder / path).resolve().is_relative_to(folder.resolve()):
            raise CourseError(f"{folder / path} is a link that leads out of {folder}.")
    return [f"{path}: {_place(*file, folder / path)}" for path, file in files.items()]


def require_known_format(manifest: bytes, label: str) -> None:
    try:
        version = json.loads(manifest)["format"]
    except (ValueError, KeyError, TypeError):
        raise CourseError(f"The {MANIFEST} in {label} is damaged.") from None
    if version != FORMAT:
        raise CourseError(
            f"{label} is a pack of format {version!r}, and this copy of the course reads format "
            f"{FORMAT}. Update the course, or unzip the file by hand."
        )


def _work_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_litter(PurePosixPath(name)))
        for file in (Path(parent, name) for name in sorted(names)):
            if not file.is_file() or is_litter(PurePosixPath(file.name)):
                continue
            is_untouched = _is_blank(file) and not (file.suffix == ".ipynb" and is_begun(file))
            if not (is_untouched or _is_pack(file) or file.name == MANIFEST):
                yield file


def _is_blank(file: Path) -> bool:
    return not is_edited(file) if file.suffix == ".ipynb" else is_untouched_glossary(file)


def _is_pack(file: Path) -> bool:
    if file.suffix != ".zip" or not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return MANIFEST in archive.namelist()


def _zipped(files: dict[str, Path], now: datetime, without_outputs: bool) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        manifest = {"format": FORMAT, "packed": now.isoformat(timespec="seconds")}
        archive.writestr(MANIFEST, json.dumps(manifest))
        for name, file in files.items():
            data = file.read_bytes()
            strip = without_outputs and file.suffix == ".ipynb"
            saved = time.gmtime(max(file.stat().st_mtime, _EARLIEST))
            member = zipfile.ZipInfo(name, saved[:6])
            archive.writestr(member, _without_outputs(data) if strip else data, archive.compression)
    return buffer.getvalue()


def _without_outputs(data: bytes) -> bytes:
    try:
        notebook = json.loads(data)
        for cell in notebook["cells"]:
            if "outputs" in cell:
                cell.update(outputs=[], execution_count=None)
    except (ValueError, KeyError, TypeError, AttributeError):
        return data
    return json.dumps(notebook, indent=1).encode()


def _place(data: bytes, saved: tuple[int, ...], target: Path) -> str:
    """Clocks differ between machines, so no file is judged to be the older one: both are kept."""
    stem = re.sub(r" \(restored( \d+)?\)$", "", target.stem)
    labels = itertools.chain(["restored"], (f"restored {n}" for n in itertools.count(2)))
    if (
        target.suffix == ".ipynb"
        and target.exists()
        and not _is_blank(target)
        and not is_edited(data)
    ):
        return "the copy here has answers and the packed one has none, so yours was kept"
    place = target
    while place.exists() and not _is_blank(place):
        if place.is_file() and _same_work(place.read_bytes(), data):
            return "already here" if place == target else f"already here, as {place.name}"
        place = target.with_stem(f"{stem} ({next(labels)})")
    write_file(place, data)
    if place == target:
        return "restored"
    if target.name.startswith(PROGRESS):
        return "added to what is remembered here"
    # Of two copies with as many answers the newer is graded, so this one must not look new.
    with contextlib.suppress(ValueError):
        os.utime(place, (time.time(), calendar.timegm(saved)))
    return f"the copy here has other work in it and was kept; the packed one is {place.name}"


def _same_work(here: bytes, packed: bytes) -> bool:
    def sources(data: bytes) -> list[str]:
        return ["".join(cell["source"]) for cell in json.loads(data)["cells"] if cell["source"]]

    try:
        return here == packed or sources(here) == sources(packed)
    except (ValueError, KeyError, TypeError):
        return False
