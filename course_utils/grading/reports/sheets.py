"""The term's tables of marks."""

from pathlib import Path

from ...support.files import write_file
from ..marks.results import Result, Transcript
from ..tables import SheetRow, as_csv, as_workbook
from ..text import number


def write_sheets(folder: Path, transcripts: list[Transcript], lessons: dict[str, str]) -> None:
    """`lessons` has the unit of each lesson that counts."""
    by_lesson, by_student = _by_lesson(transcripts), _by_student(transcripts, lessons)
    write_file(folder / "grades.csv", as_csv(by_lesson))
    write_file(folder / "upload.csv", as_csv(by_student))
    write_file(folder / "marks.xlsx", as_workbook({"students": by_student, "lessons": by_lesson}))


def _by_lesson(transcripts: list[Transcript]) -> list[SheetRow]:
    rows: list[SheetRow] = [["student", "lesson", "score", "max_score", "status", "note"]]
    for each in transcripts:
        for lesson, result in each.results.items():
            marks = result.score(written=False), result.points(written=False)
            rows.append([each.student.id, lesson, *marks, result.status, _note(each, result)])
    return rows


def _by_student(transcripts: list[Transcript], lessons: dict[str, str]) -> list[SheetRow]:
    units = sorted(set(lessons.values()))
    units = units if len(units) > 1 else []  # one unit's subtotal would be the total again
    units = [unit for unit in units if unit not in lessons]  # an exam is its own unit
    resat = sorted({r.resit_of for each in transcripts for r in each.results.values()} - {""})
    header = ["student", "name", *sorted(lessons), "total", "max_total", "waiting", *units]
    rows: list[SheetRow] = [header + [f"{exam}_counted" for exam in resat]]
    for each in transcripts:
        scores = [each.results[n].score() if n in each.results else "" for n in sorted(lessons)]
        subtotals = [each.of(n for n in lessons if lessons[n] == unit).score for unit in units]
        subtotals += map(each.counted, resat)
        totals = each.score, each.points, each.waiting
        rows.append([each.student.id, each.student.name, *scores, *totals, *subtotals])
    return rows


def _note(transcript: Transcript, result: Result) -> str:
    notes = [*result.notes, *result.for_instructor, *transcript.notes]
    if points := result.points(written=True):
        waiting = f", with {number(result.waiting)} waiting for a person" if result.waiting else ""
        notes.append(f"Written answers: {number(result.score(True))} of {number(points)}{waiting}.")
    for name, mark in result.marks.items():
        notes += [f"Comment on {name}: {mark.comment}"] if mark.comment else []
    return " ".join(notes)
