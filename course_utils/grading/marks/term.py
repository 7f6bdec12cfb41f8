"""What a results folder remembers from run to run: who handed in what, and which lessons count."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import uuid4

from ...support.layout import ONE_SITTING
from ..people.names import Person, Sender
from ..tables import Table
from ..text import digest

Status = Literal["graded", "blank", "damaged", "unreadable", "missing"]


@dataclass
class Entry:
    """One student's one lesson."""

    status: Status = "missing"
    notebook: str = ""  # the digest under which it is kept in received/
    notes: list[str] = field(default_factory=list)  # on that notebook
    remarks: list[str] = field(default_factory=list)  # on the submission that was graded last
    attempt: str = ""  # when it was handed in, if the platform said
    source: str = ""  # the folder or zip that it came in
    earlier: list[str] = field(default_factory=list)  # the notebooks that it replaced

    @property
    def has_work(self) -> bool:
        return self.status in ("graded", "damaged")


@dataclass
class Receipt:
    """What nbgrader's exchange needs to return the feedback on one unit."""

    files: dict[str, str]
    notebooks: list[str]


@dataclass
class Student:
    key: str  # in the gradebook and in file names; it never changes
    id: str
    name: str = ""
    ids: dict[str, str] = field(default_factory=dict)  # from every roster that had them
    is_listed: bool = False  # on any roster
    senders: list[Sender] = field(default_factory=list)  # how their own files named them
    entries: dict[str, Entry] = field(default_factory=dict)  # by lesson
    receipts: dict[str, Receipt] = field(default_factory=dict)  # by unit
    feedback_names: dict[str, list[str]] = field(default_factory=dict)  # by column: platform, name

    def update(self, person: Person) -> None:
        self.id, self.name, self.ids = person.id, person.name or self.name, self.ids | person.ids
        self.is_listed = True


@dataclass
class Column:
    """Lessons that were handed in together, and are one assignment on a platform."""

    lessons: list[str]
    title: str
    roster: Table | None = None
    key: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class Term:
    students: list[Student] = field(default_factory=list)
    lessons: dict[str, str] = field(default_factory=dict)  # each that counts, and its unit
    columns: list[Column] = field(default_factory=list)  # the one that was graded last is last
    unfinished: list[str] = field(default_factory=list)  # lessons, until a run has ended well
    # Lessons that are newer than the folder. They count only once --lessons has named them.
    held_back: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Term":
        students = [Student(**each) for each in stored["students"]]
        for student, raw in zip(students, stored["students"], strict=True):
            student.senders = [Sender(**s | {"ids": tuple(s["ids"])}) for s in raw["senders"]]
            student.entries = {name: Entry(**each) for name, each in raw["entries"].items()}
            student.receipts = {unit: Receipt(**each) for unit, each in raw["receipts"].items()}
        columns = [Column(**each) for each in stored["columns"]]
        held_back = stored.get("held_back", [ONE_SITTING])
        return cls(students, stored["lessons"], columns, stored["unfinished"], held_back)

    @property
    def latest_roster(self) -> Table | None:
        return next((column.roster for column in reversed(self.columns) if column.roster), None)

    def drop(self, lesson: str) -> None:
        """It counts no longer. What was handed in stays."""
        self.lessons.pop(lesson, None)
        for column in self.columns:
            column.lessons = [each for each in column.lessons if each != lesson]

    def add(self, label: str) -> Student:
        taken = {student.key.casefold() for student in self.students}
        self.students.append(Student(safe_key(label, taken), label))
        return self.students[-1]


def safe_key(student: str, taken: set[str]) -> str:
    """A name that any file system, nbgrader's patterns and nbgrader's unquoted export can take."""
    stem = re.sub(r"^\W+|[. ]+$", "", re.sub(r"[^\w.@+ -]", "_", student)[:50]) or "student"
    is_device = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", stem, re.IGNORECASE)
    key, salt = stem, student
    while key.casefold() in taken or (key == stem and (stem != student or is_device)):
        key, salt = f"{stem.replace('.', '_')}-{digest(salt)[:6]}", salt + "+"
    taken.add(key.casefold())
    return key
