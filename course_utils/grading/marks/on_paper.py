"""The marks of an exam that was sat on paper: the sheet that takes them, and its way back."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...exam.folder import Exam
from ...exam.paper import Paper
from ...support.layout import CourseError
from .. import limits
from ..answers.exam import IssuedExam
from ..tables import SheetRow, Table, as_workbook, readings
from ..text import as_number, number, some

_ABOUT = ["exam", "student", "name"]


@dataclass(frozen=True)
class PaperMarks:
    exam: IssuedExam
    paper: str  # the student's key in the exam's folder
    marks: dict[str, float]  # by part


def blank_sheet(exam: Exam, paper: Paper, keys: Collection[str]) -> bytes:
    rows: list[SheetRow] = [[*_ABOUT, *_headers(paper)]]
    for student in (exam.students[key] for key in keys):
        rows.append([f"{exam.name} {exam.code}", student["id"], student["name"]])
    return as_workbook({"marks": rows})


def read_sheet(path: Path, exams: Sequence[IssuedExam], encoding: str | None) -> list[PaperMarks]:
    """The rows that have a mark. Anything doubtful stops the run before a mark is entered."""
    if not path.is_file() or path.stat().st_size > limits.ROSTER_BYTES:
        raise CourseError(
            f"{path} must be a file of at most {limits.ROSTER_BYTES // limits.MB} MB."
        )
    for table in readings(path, encoding):
        for start, header in enumerate(table):
            if {"exam", "student"} <= {cell.casefold() for cell in header}:
                return list(_read_rows(table, start, path, exams))
    raise CourseError(
        f"{path} has no columns called exam and student. Type the marks into paper-marks.xlsx, "
        "which is in the exam's folder."
    )


def _headers(paper: Paper) -> dict[str, str]:
    """The part that each column is for."""
    numbers = paper.numbers
    return {f"{numbers[name]} out of {number(most)}": name for name, most in paper.points.items()}


def _read_rows(
    table: Table, start: int, path: Path, exams: Sequence[IssuedExam]
) -> Iterator[PaperMarks]:
    header, seen = [cell.casefold() for cell in table[start]], set()
    for line, row in enumerate(table[start + 1 :], start + 2):
        cells, where = dict(zip(header, row, strict=False)), f"Row {line} of {path}"
        if not (cells.get("exam") or cells.get("student") or cells.get("name")):
            continue  # such as a row of averages
        if any(row[len(header) :]):
            raise CourseError(f"{where} has more cells than the header.")
        exam = _exam_of(cells.get("exam", ""), exams, where)
        parts = _headers(exam.first_paper)
        if faulty := [each for each in parts if header.count(each) != 1]:
            raise CourseError(f"{path} needs exactly one column called {some(faulty)}.")
        typed = {column: cells[column] for column in parts if cells.get(column)}
        if not typed:
            continue
        key = _student_of(cells.get("student", ""), exam, where)
        if (exam.name, key) in seen:
            raise CourseError(f"{where} is a second row of marks for {exam.name_of(key)}.")
        seen.add((exam.name, key))
        yield PaperMarks(exam, key, {parts[c]: _mark(text, c, where) for c, text in typed.items()})


def _exam_of(cell: str, exams: Sequence[IssuedExam], where: str) -> IssuedExam:
    for exam in exams:
        if cell.casefold().split()[-1:] == [exam.record.code]:
            return exam
    raise CourseError(f"{where} is for the exam {cell!r}. Give that exam's folder with --exam.")


def _student_of(cell: str, exam: IssuedExam, where: str) -> str:
    """A spreadsheet drops an id's leading zeros from a CSV file."""
    ids = {key: student["id"] for key, student in exam.record.students.items()}
    found = [key for key, each in ids.items() if each == cell]
    found = found or [key for key, each in ids.items() if cell and each.lstrip("0") == cell]
    if len(found) != 1:
        raise CourseError(f"{where} has the student {cell!r}, who has no paper in {exam.name}.")
    return found[0]


def _mark(text: str, column: str, where: str) -> float:
    if (mark := as_number(text)) is None:
        raise CourseError(f"{where} has {text!r} under {column!r}. Type a number, or nothing.")
    return mark
