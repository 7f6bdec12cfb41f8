"""Unpack one student's files into notebooks, the files that those use, and what is left over."""

import io
import re
from base64 import b64encode
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from ...support.layout import CourseError
from ...support.text import as_text
from ...work.packing import MANIFEST, require_known_format
from ...work.zips import MB, Zip
from .. import limits
from .listing import File, members
from .notebooks import Notebook, read_notebook

_NOT_ARCHIVES = {".docx", ".xlsx", ".pptx", ".odt", ".npz", ".pt", ".pth"}  # though they are zips
# What nbgrader's exchange and the course itself put among a student's files.
_NOT_WORK = re.compile(
    r"timestamp\.txt|submission_secret\.txt|two-lanes(-\d+)?\.csv|glossary\.md|course-progress.*\.json"
)


@dataclass(frozen=True)
class Unusable:
    label: str
    reason: str
    lesson: str = ""  # if the content told


@dataclass
class Contents:
    notebooks: list[Notebook] = field(default_factory=list)  # the oldest first
    problems: list[Unusable] = field(default_factory=list)


@dataclass(frozen=True)
class _Other:
    """A file that is no notebook, and that one may import or open."""

    archive: str  # the zip that it came in, if any
    path: PurePosixPath
    data: bytes


def unpack(files: list[File], prefix: str = "") -> Contents:
    """`prefix` stands before each file's name in what is said of it."""
    if len(files) > limits.STUDENT_FILES:
        reason = f"The submission holds more than {limits.STUDENT_FILES:,} files."
        return Contents(problems=[Unusable("", reason)])
    unpacker = _Unpacker()
    unpacker.add(files, archive=prefix, depth=0)
    found, used = Contents(problems=unpacker.problems), set()
    for archive, notebook in unpacker.notebooks:
        helpers = _helpers(notebook, archive, unpacker.others)
        used |= {each.path for each in helpers}
        files_by_path = {str(each.path): b64encode(each.data).decode() for each in helpers}
        found.notebooks.append(replace(notebook, helpers=files_by_path))
    for other in (each for each in unpacker.others if each.path not in used):
        label = f"{other.archive}{other.path}"
        reason = f"{label} is not a notebook or a zip, and no notebook uses it."
        found.problems.append(Unusable(label, reason))
    return found


def kind_of(file: File) -> str | None:
    """By its content if that tells, and otherwise by its name."""
    head, suffix = file.head(), file.path.suffix.lower()
    if head.startswith(b"PK") and suffix not in _NOT_ARCHIVES:
        return "zip"
    if as_text(head[:64]).lstrip().startswith("{"):
        return "notebook"
    return {".zip": "zip", ".ipynb": "notebook"}.get(suffix)


class _Unpacker:
    def __init__(self) -> None:
        self.budget = limits.STUDENT_BYTES
        self.notebooks: list[tuple[str, Notebook]] = []  # each with its archive
        self.others: list[_Other] = []
        self.problems: list[Unusable] = []

    def add(self, files: list[File], archive: str, depth: int) -> None:
        for file in sorted(files, key=lambda each: (each.attempt, each.modified, each.path)):
            label = f"{archive}{file.path}"
            try:
                if file.read and not _NOT_WORK.fullmatch(file.path.name):
                    self._add_one(file, archive, depth)
            except CourseError as error:
                self.problems.append(Unusable(label, str(error)))
            except OSError as error:
                self.problems.append(
                    Unusable(label, f"{label} cannot be opened: {error.strerror}.")
                )

    def _add_one(self, file: File, archive: str, depth: int) -> None:
        label, kind = f"{archive}{file.path}", kind_of(file)
        data = self._read(file, label, kind)
        if file.path.name == MANIFEST:
            require_known_format(data, archive.rstrip("/") or "The pack")
        elif kind == "zip" and depth >= limits.ZIP_DEPTH:
            raise CourseError(f"{label} lies inside too many zips.")
        elif kind == "zip":
            with Zip(io.BytesIO(data), label, limits.STUDENT_FILES, limits.STUDENT_BYTES) as inner:
                self.budget -= 10_000 * len(inner.members)  # so that empty files count too
                held = [replace(each, attempt=file.attempt) for each in members(inner)]
                self.add(held, f"{label}/", depth + 1)
        elif kind == "notebook" and (".ipynb" in label.lower() or "cell_type" in as_text(data)):
            notebook = read_notebook(data, label)
            notebook = replace(notebook, folder=str(file.path.parent), attempt=file.attempt)
            self.notebooks.append((archive, notebook))
        else:
            self.others.append(_Other(archive, file.path, data))

    def _read(self, file: File, label: str, kind: str | None) -> bytes:
        most = {"zip": limits.STUDENT_BYTES, "notebook": limits.NOTEBOOK_BYTES}.get(kind or "")
        if most is None and file.size > limits.HELPER_BYTES:
            raise CourseError(f"{label} is not a notebook or a zip, and is too large to use.")
        if file.size > min(most or limits.HELPER_BYTES, self.budget):
            raise CourseError(
                f"{label} is past the limit of {(most or limits.HELPER_BYTES) // MB} MB for such "
                f"a file, or of {limits.STUDENT_BYTES // MB} MB for a student."
            )
        self.budget -= file.size
        return file.read() if file.read else b""


def _helpers(notebook: Notebook, archive: str, others: list[_Other]) -> list[_Other]:
    """The files that a notebook's code names, and those that they name in turn."""
    # Of two files with one path, the later counts, unless the other came in the notebook's zip.
    preferred = sorted(others, key=lambda each: each.archive == archive)
    waiting = list({each.path: each for each in preferred}.values())
    texts = ["\n".join(cell.source for cell in notebook.cells if cell.kind == "code")]
    helpers, room = [], limits.HELPER_BYTES
    for text in texts:  # grows
        named = [each for each in waiting if _is_named(each.path, text)]
        waiting = [each for each in waiting if each not in named]
        for each in named:
            room -= len(each.data)
            if room >= 0:
                helpers.append(each)
                texts += [as_text(each.data)] if each.path.suffix == ".py" else []
    return helpers


def _is_named(path: PurePosixPath, code: str) -> bool:
    if path.name in code or path.suffix != ".py":
        return path.name in code
    module = path.parent.name if path.stem == "__init__" else path.stem
    importing = rf"\b(import|import_module|from|run|load_ext)\b.*\b{re.escape(module)}\b"
    return module in code and bool(re.search(importing, code))
