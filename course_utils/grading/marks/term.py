"""What a results folder remembers from run to run: who handed in what, and which lessons count."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from uuid import uuid4

from ...support.layout import ONE_SITTING
from ..people.names import Person, Sender
from ..tables import Table
from ..text import digest

Status = Literal["graded", "blank", "damaged", "unreadable", "missing"]
Ruling = Literal["drop", "give"]
LATE = "Handed in late."
RULINGS = {
    "drop": "This question was dropped, so it does not count.",
    "give": "Everybody who sat the exam was given the points for this question.",
}


@dataclass
class Version:
    """A notebook with answers, as it was handed in once."""

    notebook: str
    status: Status
    notes: list[str]
    attempt: str = ""
    is_utc: bool = False  # the exchange's times are. A platform's are the class's local time
    is_late: bool | None = None  # if the platform says that, and not the time
    received: str = ""  # by the grader, in UTC. It is empty for work of format 2

    def is_same(self, other: "Version") -> bool:
        same_time = (self.attempt, self.is_late) == (other.attempt, other.is_late)
        return self.notebook == other.notebook and same_time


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
    versions: list[Version] = field(default_factory=list)  # the newest last
    accepts_late: bool = False
    deadline_note: str = ""
    seconds_late: float = 0  # of the version that counts, if its time is known
    on_paper: dict[str, float] = field(default_factory=dict)  # the marks that a sheet last gave
    to_enter: list[str] = field(default_factory=list)  # those that the gradebook does not have yet

    def count(self, version: Version) -> None:
        if (self.notebook, self.attempt) != (version.notebook, version.attempt):
            self.notebook, self.attempt = version.notebook, version.attempt
            self.status = version.status
        self.notes = list(version.notes)

    @property
    def came(self) -> bool:
        return self.status != "missing" or bool(self.on_paper)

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
    former_ids: list[str] = field(default_factory=list)

    @property
    def has_marks(self) -> bool:
        return any(entry.has_work or entry.on_paper for entry in self.entries.values())

    def update(self, person: Person) -> None:
        lasting = sorted(self.ids.keys() & person.ids.keys() - {"moodle"})
        replaced = [self.ids[kind] for kind in lasting if self.ids[kind] != person.ids[kind]]
        self.former_ids = list(dict.fromkeys(self.former_ids + replaced))
        self.id, self.name, self.ids = person.id, person.name or self.name, self.ids | person.ids
        self.is_listed = True


@dataclass
class Column:
    """Lessons that were handed in together, and are one assignment on a platform."""

    lessons: list[str]
    title: str
    roster: Table | None = None
    key: str = field(default_factory=lambda: uuid4().hex)
    other_sections: list[Table] = field(default_factory=list)

    @property
    def rosters(self) -> list[Table]:
        return [self.roster, *self.other_sections] if self.roster else []


@dataclass
class Term:
    students: list[Student] = field(default_factory=list)
    lessons: dict[str, str] = field(default_factory=dict)  # each that counts, and its unit
    columns: list[Column] = field(default_factory=list)  # the one that was graded last is last
    unfinished: list[str] = field(default_factory=list)  # lessons, until a run has ended well
    # Lessons that are newer than the folder. They count only once --lessons has named them.
    held_back: list[str] = field(default_factory=list)
    due: dict[str, str] = field(default_factory=dict)  # by lesson, in ISO form with a time zone
    # For each exam, the parts that are dropped or given to everybody.
    rulings: dict[str, dict[str, Ruling]] = field(default_factory=dict)
    # The marks that were changed by the last run that changed any: a student's key, and a line.
    changes: list[list[str]] = field(default_factory=list)

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Term":
        students = [Student(**each) for each in stored["students"]]
        for student, raw in zip(students, stored["students"], strict=True):
            student.senders = [Sender(**s | {"ids": tuple(s["ids"])}) for s in raw["senders"]]
            student.entries = {name: _entry(each) for name, each in raw["entries"].items()}
            student.receipts = {unit: Receipt(**each) for unit, each in raw["receipts"].items()}
        columns = [Column(**each) for each in stored["columns"]]
        term = cls(students, stored["lessons"], columns, stored["unfinished"], [ONE_SITTING])
        optional = ("held_back", "due", "rulings", "changes")  # format 2 lacks these
        return replace(term, **{name: stored[name] for name in optional if name in stored})

    @property
    def latest_rosters(self) -> list[Table]:
        return next((column.rosters for column in reversed(self.columns) if column.roster), [])

    def drop(self, lesson: str) -> None:
        """It counts no longer. What was handed in stays."""
        self.lessons.pop(lesson, None)
        for column in self.columns:
            column.lessons = [each for each in column.lessons if each != lesson]

    def add(self, label: str) -> Student:
        taken = {student.key.casefold() for student in self.students}
        self.students.append(Student(safe_key(label, taken), label))
        return self.students[-1]


def _entry(stored: dict[str, Any]) -> Entry:
    versions = [Version(**each) for each in stored.get("versions", [])]
    return replace(Entry(**stored), versions=versions)


def safe_key(student: str, taken: set[str]) -> str:
    """A name that any file system, nbgrader's patterns and nbgrader's unquoted export can take."""
    stem = re.sub(r"^\W+|[. ]+$", "", re.sub(r"[^\w.@+ -]", "_", student)[:50]) or "student"
    is_device = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", stem, re.IGNORECASE)
    key, salt = stem, student
    while key.casefold() in taken or (key == stem and (stem != student or is_device)):
        key, salt = f"{stem.replace('.', '_')}-{digest(salt)[:6]}", salt + "+"
    taken.add(key.casefold())
    return key
