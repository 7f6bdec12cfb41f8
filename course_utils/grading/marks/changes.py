"""Change the gradebook: enter a run's verdicts, or forget a student."""

from collections.abc import Iterator
from dataclasses import dataclass

from nbgrader import api

from ...support.files import write_file
from ..answers.finding import find_work
from ..answers.lessons import Lesson
from ..reports.marked_copy import marked_copy
from ..submissions.notebooks import Notebook
from ..text import number
from ..verdicts.runner import NotebookRun
from .database import connected, register
from .folder import ResultsFolder
from .gradebook import Mark, UnitRows, add_students, registered, remove_student
from .term import RULINGS, Entry, Student, Term


@dataclass(frozen=True)
class Change:
    student: Student
    lesson: str
    exercise: str
    before: float
    after: float
    reason: str = ""

    def __str__(self) -> str:
        who = self.student.name or self.student.id
        who += f" ({self.student.id})" if who != self.student.id else ""
        marks = f"{number(self.before)} to {number(self.after)}"
        where = f"lesson {self.lesson[:2]}" if self.lesson[:2].isdigit() else self.lesson
        return f"{who}, {where}, {self.exercise}: {marks}{self.reason}"


def enter_verdicts(
    folder: ResultsFolder, term: Term, lessons: list[Lesson], course: list[Lesson]
) -> list[Change]:
    """Returns each mark that this changed, of work that had been graded before."""
    seen, changes = folder.seen_answers(), list[Change]()
    with connected(folder) as book:
        before = _scores_before(book, folder, term.students, lessons)
        add_students(book, term.students)
        for unit in dict.fromkeys(lesson.unit for lesson in lessons):
            graded = [lesson for lesson in lessons if lesson.unit == unit]
            # nbgrader's own feedback needs even a lesson with no points to be in the gradebook.
            unmarked = [each for each in course if each.unit == unit and not each.has_points]
            for lesson in graded + unmarked:
                register(book, lesson)
            # Formgrader lists a unit only if it has a source folder.
            folder.nbgrader_folder("source", ".", unit).mkdir(parents=True, exist_ok=True)
            rows = UnitRows(book, unit)
            for lesson in graded:
                rows.set_points(lesson, term.rulings.get(lesson.id, {}))
            for student in term.students:
                _enter_student(student, graded, rows, folder, seen, term)
                _add_blank_copies(student, graded + unmarked, rows, folder)
                for lesson in graded:
                    old = before.get(student.key, {}).get(lesson.id, {})
                    new = rows.marks(student.key, lesson.id)
                    changes += _changes(student, lesson.id, old, new, folder, term)
    folder.save_seen_answers(seen)
    return changes


def forget_student(folder: ResultsFolder, term: Term, student: Student, only: list[str]) -> None:
    """Remove a student's results, and the marks that people gave them: all, or `only` these."""
    with connected(folder) as book:
        units = registered(book) | term.lessons
        lessons = {each: units.get(each, "") for each in only or {*units, *student.entries}}
        student.entries = {name: e for name, e in student.entries.items() if name not in lessons}
        kept = {units.get(name) for name, e in student.entries.items() if e.came}
        for unit in set(lessons.values()) & set(registered(book).values()):
            rows = UnitRows(book, unit)
            rows.forget(student.key, lessons.keys() & rows.notebooks, keeps_others=unit in kept)
            student.receipts.pop(unit, None)
            if unit in kept:
                UnitRows(book, unit).open_submission(student)
        term.changes = [each for each in term.changes if each[0] != student.key]
        if not kept:
            term.students.remove(student)
            remove_student(book, student.key)
    folder.save_term(term)
    folder.forget(student.key, lessons)


def _scores_before(
    book: api.Gradebook, folder: ResultsFolder, students: list[Student], lessons: list[Lesson]
) -> dict[str, dict[str, dict[str, float]]]:
    """They are stored first, so that the run after a killed one can still say what changed."""
    scores, known = folder.scores_before(), registered(book)
    units = {unit: UnitRows(book, unit) for unit in {known.get(e.id, "") for e in lessons} - {""}}
    for student in students:
        theirs = scores.setdefault(student.key, {})
        for lesson in (each.id for each in lessons if each.id not in theirs):
            marks = units[known[lesson]].marks(student.key, lesson) if lesson in known else {}
            was_graded = any(mark.is_answered or mark.score for mark in marks.values())
            theirs[lesson] = {name: mark.score for name, mark in marks.items() if was_graded}
    folder.save_scores_before(scores)
    return scores


def _enter_student(
    student: Student,
    lessons: list[Lesson],
    rows: UnitRows,
    folder: ResultsFolder,
    seen: dict[str, str],
    term: Term,
) -> None:
    came = [each for each in lessons if student.entries.get(each.id, Entry()).came]
    if came or (student.key,) in rows.submissions:
        rows.open_submission(student)
        folder.list_for_formgrader(student.key, rows.unit)
    for lesson in came:
        verdicts, entry = folder.verdicts_of(student, lesson.id), student.entries[lesson.id]
        rows.enter(student.key, lesson, verdicts, seen, term.rulings.get(lesson.id, {}))
        rows.enter_by_hand(student.key, lesson.id, {n: entry.on_paper[n] for n in entry.to_enter})


def _add_blank_copies(
    student: Student, lessons: list[Lesson], rows: UnitRows, folder: ResultsFolder
) -> None:
    """Formgrader can show and change a mark only where there is a notebook to show."""
    receipt = student.receipts.get(rows.unit)
    for lesson in lessons if (student.key,) in rows.submissions else ():
        entry = student.entries.get(lesson.id, Entry())
        came = entry.came or (receipt and lesson.id in receipt.notebooks)
        is_marked = any(mark.has_a_person for mark in rows.marks(student.key, lesson.id).values())
        path = folder.marked_copy(student.key, lesson.unit, lesson.id)
        if not entry.notebook and (came or (is_marked and not path.exists())):
            nothing = Notebook("", [])
            work = find_work(nothing, lesson.edition(student.key, nothing))
            write_file(path, marked_copy(work, NotebookRun()))


def _changes(
    student: Student,
    lesson: str,
    before: dict[str, float],
    marks: dict[str, Mark],
    folder: ResultsFolder,
    term: Term,
) -> Iterator[Change]:
    after = {name: mark.score for name, mark in marks.items()}
    for name in before | after if before else ():
        old, new, reason = before.get(name, 0), after.get(name, 0), ""
        if ruling := term.rulings.get(lesson, {}).get(name):
            reason = f". {RULINGS[ruling]}"
        elif name in student.entries.get(lesson, Entry()).on_paper:
            reason = ". It was marked on paper."
        elif new < old:
            reason = _why_lower(folder, student, lesson, name)
        if old != new:
            yield Change(student, lesson, name, old, new, reason)


def _why_lower(folder: ResultsFolder, student: Student, lesson: str, exercise: str) -> str:
    verdict = folder.verdicts_of(student, lesson).get("verdicts", {}).get(exercise)
    if not verdict or verdict["state"] == "right":
        return ""
    # A crash's message is the student's own text, which must not steer the terminal.
    message = "".join(filter(str.isprintable, verdict["message"]))
    return f". The check now says: {verdict['state'].capitalize()}. {message}".rstrip()
