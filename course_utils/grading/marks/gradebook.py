"""Enter verdicts into the gradebook, and read marks back. A person's marks stay as they are."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import delete, insert, select, update

from ...support.layout import CHECK_SUFFIX
from ..answers.lessons import Lesson
from ..reports.exchange import time_of
from ..text import digest
from .database import Rows
from .term import Ruling, Student

NO_RESPONSE = "No response."  # nbgrader's own words


@dataclass(frozen=True)
class Mark:
    """One exercise or written answer, as the gradebook has it."""

    points: float
    is_written: bool
    automatic: float | None = 0  # None for a written answer that came in
    by_person: float | None = None
    extra_credit: float = 0
    comment: str = ""
    is_answered: bool = False
    has_changed: bool = False  # since the person marked it

    @property
    def is_waiting(self) -> bool:
        return self.automatic is None and self.by_person is None

    @property
    def has_a_person(self) -> bool:
        return self.by_person is not None or bool(self.extra_credit or self.comment)

    @property
    def score(self) -> float:
        given = self.automatic if self.by_person is None else self.by_person
        return 0 if given is None else given + self.extra_credit


def add_students(book: api.Gradebook, students: list[Student]) -> None:
    known, table = set(book.db.scalars(select(api.Student.id))), api.Student.__table__
    for student in students:
        if student.key not in known:
            book.db.execute(insert(table), {"id": student.key})
        # nbgrader's export quotes nothing, and Formgrader escapes nothing.
        if name := " ".join(re.sub(r"^\W+|[^\w '.-]", " ", student.name).split()):
            nameless = (table.c.id == student.key, table.c.first_name.is_(None))
            book.db.execute(update(table).where(*nameless), {"last_name": name})


def remove_student(book: api.Gradebook, key: str) -> None:
    """Unless they have marks left, in an assignment that this folder does not count."""
    if not book.db.scalar(select(api.SubmittedAssignment.id).filter_by(student_id=key)):
        book.db.execute(delete(api.Student.__table__).filter_by(id=key))


def registered(book: api.Gradebook) -> dict[str, str]:
    """Each notebook that the gradebook knows, and its unit."""
    query = select(api.Notebook.name, api.Assignment.name).join(api.Assignment)
    return dict(book.db.execute(query).all())


class UnitRows:
    """One assignment's rows."""

    def __init__(self, book: api.Gradebook, unit: str) -> None:
        assignment = book.find_assignment(unit)
        self.book, self.unit, self.due = book, unit, assignment.duedate
        self.notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
        self.graded = {
            name: {cell.name.removesuffix(CHECK_SUFFIX): cell for cell in notebook.grade_cells}
            for name, notebook in self.notebooks.items()
        }
        self.answered = {
            name: {cell.name: cell.id for cell in notebook.solution_cells}
            for name, notebook in self.notebooks.items()
        }
        self.submissions = Rows(
            book, api.SubmittedAssignment, ["student_id"], assignment_id=assignment.id
        )
        self.handed_in = Rows(book, api.SubmittedNotebook, ["assignment_id", "notebook_id"])
        self.grades = Rows(book, api.Grade, ["notebook_id", "cell_id"])
        self.comments = Rows(book, api.Comment, ["notebook_id", "cell_id"])

    def marks(self, key: str, lesson: str) -> dict[str, Mark]:
        row, marks = self._row(key, lesson), {}
        for name, cell in self.graded[lesson].items():
            grade = self.grades.get((row, cell.id), {"auto_score": 0})
            comment = self.comments.get((row, self.answered[lesson].get(name, "")), {})
            by_person = grade.get("manual_score")
            marks[name] = Mark(
                points=cell.max_score,
                is_written=cell.cell_type == "markdown",
                automatic=grade["auto_score"],
                by_person=by_person,
                extra_credit=grade.get("extra_credit") or 0,
                comment=comment.get("manual_comment") or "",
                is_answered=bool(comment) and comment.get("auto_comment") != NO_RESPONSE,
                has_changed=by_person is not None and bool(grade["needs_manual_grade"]),
            )
        return marks

    def extension(self, key: str) -> timedelta:
        return self.submissions.get((key,), {}).get("extension") or timedelta()

    def seconds_late(self, key: str) -> float:
        """By nbgrader's own deadline for the unit, and its exchange's time."""
        time = self.submissions.get((key,), {}).get("timestamp")
        late = time - self.due - self.extension(key) if time and self.due else timedelta()
        return max(late.total_seconds(), 0)

    def enter_penalty(self, key: str, lesson: str, penalty: float | None) -> None:
        if self._row(key, lesson):
            where = self.submissions[key,]["id"], self.notebooks[lesson].id
            self.handed_in.put(*where, late_submission_penalty=penalty)

    def enter_by_hand(self, key: str, lesson: str, marks: dict[str, float]) -> None:
        for name, mark in marks.items():
            where = self._row(key, lesson), self.graded[lesson][name].id
            self.grades.put(*where, manual_score=mark, needs_manual_grade=False)

    def set_points(self, lesson: Lesson, rulings: dict[str, Ruling]) -> None:
        for name, points in (lesson.points | lesson.written).items():
            self.graded[lesson.id][name].max_score = 0 if rulings.get(name) == "drop" else points

    def open_submission(self, student: Student) -> None:
        """nbgrader expects a row for every cell of every notebook of the unit."""
        time = time_of(student.receipts.get(self.unit))
        stamp = {"timestamp": datetime.fromisoformat(time)} if time else {}
        submission = self.submissions.put(student.key, **stamp)
        for name, notebook in self.notebooks.items():
            row = self.handed_in.put(submission["id"], notebook.id)["id"]
            for cell in (
                c.id for c in self.graded[name].values() if (row, c.id) not in self.grades
            ):
                self.grades.put(row, cell, auto_score=0.0, needs_manual_grade=False)
            for cell in (c for c in self.answered[name].values() if (row, c) not in self.comments):
                self.comments.put(row, cell, auto_comment=NO_RESPONSE)

    def enter(
        self,
        key: str,
        lesson: Lesson,
        record: dict[str, Any],
        seen: dict[str, str],
        rulings: dict[str, Ruling],
    ) -> None:
        """`record` has the stored verdicts, and `seen` a digest of each written answer."""
        row = self._row(key, lesson.id)
        for name, points in (lesson.points | lesson.written).items():
            cell = self.graded[lesson.id][name].id
            grade = self.grades[row, cell]
            if name in lesson.written:
                text = record.get("written", {}).get(name)
                is_answered, answer = bool(text), digest(text.split()) if text else ""
                automatic = None if is_answered else 0.0
                has_changed = seen.get(grade["id"], answer) != answer
                seen[grade["id"]] = answer
            else:
                state = record.get("verdicts", {}).get(name, {}).get("state", "not attempted")
                is_answered, automatic = state != "not attempted", points * (state == "right")
                has_changed = grade["auto_score"] != automatic
            if name in rulings:
                automatic, has_changed = points * (rulings[name] == "give"), False
            if grade.get("manual_score") is None:
                needs_person = automatic is None
            else:
                needs_person = has_changed or grade["needs_manual_grade"]
            self.grades.put(row, cell, auto_score=automatic, needs_manual_grade=needs_person)
            comment = None if is_answered else NO_RESPONSE
            self.comments.put(row, self.answered[lesson.id][name], auto_comment=comment)

    def forget(self, key: str, lessons: set[str], keeps_others: bool) -> None:
        """Empty these lessons' rows, or remove the unit's if the student has no other lesson."""
        for lesson in lessons if keeps_others else self.notebooks:
            row = self._row(key, lesson)
            self._delete(api.Grade, notebook_id=row)
            self._delete(api.Comment, notebook_id=row)
            self._delete(api.SubmittedNotebook, id=row)
        if not keeps_others and (key,) in self.submissions:
            self._delete(api.SubmittedAssignment, id=self.submissions[key,]["id"])

    def _row(self, key: str, lesson: str) -> str:
        submission = self.submissions.get((key,), {}).get("id", "")
        return self.handed_in.get((submission, self.notebooks[lesson].id), {}).get("id", "")

    def _delete(self, model: Any, **where: str) -> None:
        self.book.db.execute(delete(model.__table__).filter_by(**where))
