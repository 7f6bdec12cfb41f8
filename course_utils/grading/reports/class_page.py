"""One page on the class, for the instructor."""

import statistics
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from ...support.files import write_file
from ...support.layout import number_of
from ..marks.results import Transcript
from ..marks.term import Term
from .exam_report import QuestionFigures
from .pages import Feedback
from .rendering import TEMPLATES

_BINS = 10


def write_class_page(
    folder: Path,
    transcripts: list[Transcript],
    term: Term,
    feedback: Feedback,
    on_uploads: list[str],
    questions: dict[str, list[QuestionFigures]],
) -> None:
    active = [each for each in transcripts if _has_answers(each)]
    scores, points = sorted(each.score for each in active), active[0].points if active else 0
    counts = Counter(max(0, min(_BINS - 1, int(_BINS * s / (points or 1) + 1e-9))) for s in scores)
    results = [result for each in transcripts for result in each.results.values()]
    page = TEMPLATES.get_template("class.html").render(
        noted=_worth_a_look(transcripts, feedback),
        absent=_not_handed_in(transcripts),
        changes=[line for _, line in term.changes],
        questions=questions,
        on_uploads=on_uploads,
        lessons=sorted(term.lessons),
        size=len(transcripts),
        statuses=Counter(result.status for result in results),
        waiting=sum(result.waiting for result in results),
        scores=scores,
        median=statistics.median(scores) if scores else 0,
        points=points,
        bins=[(100 * i // _BINS, 100 * (i + 1) // _BINS, counts[i]) for i in range(_BINS)],
        exercises=_hardest_first(active),
        mistakes=_commonest_mistakes(active),
    )
    write_file(folder / "class.html", page.encode())


def _worth_a_look(transcripts: list[Transcript], feedback: Feedback) -> list[Any]:
    """Each student who has a note, the lessons that each note is about, and their feedback.

    The feedback is in the page, because JupyterLab refuses to follow a link out of it.
    """
    noted = []
    for each in _by_name(transcripts):
        notes: dict[str, list[str]] = {note: [] for note in each.notes}
        for lesson, result in each.results.items():
            for note in result.notes + result.for_instructor:
                notes.setdefault(note, []).append(number_of(lesson))
        about = each.of(
            n for n, result in each.results.items() if result.notes + result.for_instructor
        )
        noted += [(each.student, notes, feedback.parts(about))] if notes else []
    return noted


def _not_handed_in(transcripts: list[Transcript]) -> list[Any]:
    absent = []
    for each in _by_name(transcripts):
        lessons = [
            number_of(lesson) + " (blank)" * (result.status == "blank")
            for lesson, result in each.results.items()
            if result.status in ("missing", "blank") and not result.score()
        ]
        absent += [(each.student, lessons)] if lessons else []
    return absent


def _has_answers(transcript: Transcript) -> bool:
    return any(result.status in ("graded", "damaged") for result in transcript.results.values())


def _by_name(transcripts: list[Transcript]) -> list[Transcript]:
    return sorted(transcripts, key=lambda each: (each.student.name or each.student.id).casefold())


def _hardest_first(transcripts: list[Transcript]) -> list[Any]:
    states: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for each in transcripts:
        for lesson, result in each.results.items():
            for name, state in result.states.items():
                states[number_of(lesson), name][state] += 1
    rows = [(each["right"] / each.total(), *exercise, each) for exercise, each in states.items()]
    return sorted(rows, key=lambda row: row[:3])


def _commonest_mistakes(transcripts: list[Transcript]) -> list[Any]:
    students, exercises = defaultdict(set), defaultdict(set)
    for each in transcripts:
        for result in each.results.values():
            for name, mistake in result.mistakes.items():
                students[mistake].add(each.student.key)
                exercises[mistake].add(name)
    ranked = sorted(students, key=lambda m: (-len(students[m]), m))
    return [(len(students[m]), sorted(exercises[m]), m) for m in ranked[:10]]
