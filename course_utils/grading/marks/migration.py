"""Open a results folder of format 1, which kept verdicts and marked copies but no term.json."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path
from typing import cast

from nbgrader import api
from sqlalchemy import select

from ...support.layout import ONE_SITTING, CourseError
from ...support.text import as_text
from ..people.matching import match
from ..people.names import Sender
from ..people.roster import roster_from
from ..submissions.notebooks import Cell, Notebook, read_notebook
from .database import connected
from .folder import ResultsFolder
from .gradebook import registered
from .term import Column, Entry, Status, Student, Term

_NAMES = select(api.Student.id, api.Student.last_name).join(api.SubmittedAssignment).distinct()
# The notes that are worked out afresh on each run.
_DERIVED = re.compile(
    r"Written answers: .*$|A person changed the mark of \S+\.|Not matched to one student.*?\."
    r"|\S+ changed after a person marked it; that mark stands\."
)


def term_of_format_1(folder: ResultsFolder) -> Term:
    """Every result that is still there, whether the last run's sheets had it or not."""
    grades = _rows(folder.path / "grades.csv", "student,lesson,")
    runs = {(p.parent.name, p.stem) for p in folder.path.glob("runs/*/*.json")}
    if not grades and not runs:
        return Term()
    with connected(folder) as book:
        units = registered(book)
        names = {key: name or "" for key, name in book.db.execute(_NAMES)}
    last = sorted({row["lesson"] for row in grades} & units.keys())
    term = Term(lessons={n: units[n] for n in {*last, *(n for _, n in runs)} if n in units})
    term.held_back = [ONE_SITTING]
    term.unfinished = list(term.lessons)  # so that every mark gets a notebook in Formgrader
    term.students = [
        Student(key, key, name, senders=[_sender(key, name)]) for key, name in names.items()
    ]
    term.columns = [Column(last, "Teacher forcing", _identify(term, folder.path))] if last else []
    for student in term.students:
        for row in (each for each in grades if each["student"] == student.id):
            note = _DERIVED.sub("", row["note"]).strip()
            status = cast(Status, row["status"])
            student.entries[row["lesson"]] = Entry(status, remarks=[note] if note else [])
        for lesson in (each for each in term.lessons if (student.key, each) in runs):
            _recover(student, lesson, term.lessons[lesson], folder)
    return term


def _rows(path: Path, header: str) -> list[dict[str, str]]:
    text = as_text(path.read_bytes()) if path.exists() else ""
    rows = csv.DictReader(io.StringIO(text, newline="")) if text.startswith(header) else []
    return [row | {"student": re.sub("^'(?=[=+@-])", "", row["student"])} for row in rows]


def _sender(key: str, name: str) -> Sender:
    """A key was a file's name, or a name and then a platform's number."""
    number = key.rpartition("_")[2]
    ids = (key, number, f"Participant {number}") if number.isdigit() else (key,)
    return Sender(key, name, number=number if number.isdigit() else "", ids=ids)


def _identify(term: Term, folder: Path) -> list[list[str]] | None:
    """Give students the ids that the last sheets had. Returns the roster, if there was one."""
    listed = [[row["student"], row["name"]] for row in _rows(folder / "upload.csv", "student,")]
    if {row[0] for row in listed} <= {student.key for student in term.students}:
        return None
    table = [["id", "name"], *listed]
    matches = match(roster_from(table), [student.senders[0] for student in term.students])
    for student in term.students:
        for person in matches.get(student.senders[0], []):
            # Which kind of id that was is not known, so it must not contradict a later roster.
            student.update(replace(person, ids={"shown": person.id}))
    return table


def _recover(student: Student, lesson: str, unit: str, folder: ResultsFolder) -> None:
    """The marked copy has all of a student's cells, and the verdicts have the written answers."""
    record = folder.verdicts(student.key, lesson)
    path = folder.marked_copy(student.key, unit, lesson)
    try:
        cells = read_notebook(path.read_bytes(), path.name).cells
    except (CourseError, FileNotFoundError):
        cells = [Cell("code", text, name, name) for name, text in record.get("answers", {}).items()]
        cells += [Cell("markdown", "", name, name) for name in record.get("written", {})]
    written = record.get("written", {})
    cells = [replace(cell, source=written.get(cell.grade_id, cell.source)) for cell in cells]
    entry = student.entries.setdefault(lesson, Entry())
    if not entry.has_work:
        entry.status = "graded" if record.get("answers") or written else "blank"
    entry.notebook = folder.keep_notebook(student.key, lesson, Notebook(path.name, cells))
