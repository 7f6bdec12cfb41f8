"""What `course exam` records of an exam. `course grade` keeps a copy of these files."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..support.files import write_file
from ..support.layout import CourseError
from .paper import FORMAT, Paper

EXAM = "exam"  # the name of an exam that was given none
RECORD = "exam.json"
ONE_EACH = "one-paper-each.txt"  # on a hub's exchange, it marks an assignment as an exam


@dataclass
class Exam:
    id: str
    lessons: list[str]
    minutes: int
    questions: list[str]
    # By the name of their files: the `id`, `name` and other `ids` that a roster gave them.
    students: dict[str, dict[str, Any]] = field(default_factory=dict)
    name: str = EXAM  # its id as a lesson, and as an nbgrader assignment
    resit_of: str = ""  # the id of the exam at which this is a second attempt

    @property
    def code(self) -> str:
        """What each paper shows, so that it is never marked as another exam."""
        return self.id[:8]


def read_exam(folder: Path) -> Exam:
    if not (folder / RECORD).is_file():
        raise CourseError(f"{folder} has no {RECORD}. Name the folder that `course exam` wrote.")
    with _reading(folder / RECORD) as (stored, _):
        return Exam(**stored)


def write_exam(folder: Path, exam: Exam) -> None:
    write_file(folder / RECORD, json.dumps({"format": FORMAT} | asdict(exam), indent=1).encode())


def issued_file(folder: Path, student: str) -> Path:
    return folder / "issued" / f"{student}.json"


def read_paper(path: Path) -> Paper:
    with _reading(path) as (stored, version):
        return Paper.of(stored, version)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[tuple[dict[str, Any], int]]:
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored.pop("format")) not in (1, FORMAT):
            raise CourseError(
                f"{path} has format {version}, and this course reads 1 to {FORMAT}: update it."
            )
        yield stored, version
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        raise CourseError(f"{path} is missing or damaged: put it back from a backup.") from None
