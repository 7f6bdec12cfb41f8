"""A page of feedback for each student, and one page on the class."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import mistune
from markupsafe import Markup

from ...labs.checks import ON_A_HIDDEN_TEST
from ...support.files import write_file
from ...support.layout import number_of
from ...support.markup import with_code
from ..answers.lessons import Lesson
from ..marks.changes import Change
from ..marks.folder import ResultsFolder
from ..marks.results import Result, Transcript
from ..marks.term import Term
from ..text import number
from .exam_report import QuestionFigures
from .exchange import write_for_exchange

_BINS = 10
_NOTHING_CAME = b'<p id="nothing-came">'


class _WithoutPictures(mistune.HTMLRenderer):
    """It escapes HTML and drops harmful links. A picture would tell its host who read the page."""

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self.link(text or "a picture", url, title)


_markdown = mistune.create_markdown(hard_wrap=True, renderer=_WithoutPictures(escape=True))
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["number"] = number
TEMPLATES.filters["markdown"] = lambda text: Markup(_markdown(text))
TEMPLATES.filters["prose"] = lambda text: Markup(with_code(text))


class Feedback:
    def __init__(self, folder: ResultsFolder, course: list[Lesson]) -> None:
        self.folder = folder
        self.places = {
            (lesson.id, cell.grade_id): place
            for lesson in course
            for place, cell in enumerate(lesson.cells)
        }

    def page(self, transcript: Transcript, remark: str = "") -> bytes:
        parts = [
            (lesson, result, list(self._answers(transcript, lesson, result)))
            for lesson, result in transcript.results.items()
        ]
        template = TEMPLATES.get_template("feedback.html")
        return template.render(transcript=transcript, parts=parts, remark=remark).encode()

    def write(self, transcripts: list[Transcript], term: Term) -> None:
        for each in transcripts:
            write_file(self.folder.feedback_page(each.student.key), self.page(each))
            for unit in each.student.receipts.keys() & term.lessons.values():
                self._write_for_exchange(
                    each.of(n for n, u in term.lessons.items() if u == unit), unit
                )
        # Someone who was absent has another key once their work comes in from a platform.
        keys = {each.student.key for each in transcripts}
        for old in (self.folder.path / "feedback").glob("*.html"):
            if old.stem not in keys and _NOTHING_CAME in old.read_bytes():
                old.unlink()

    def _write_for_exchange(self, transcript: Transcript, unit: str) -> None:
        def page_for(notebook: str) -> bytes:
            if notebook in transcript.results:
                return self.page(transcript.of([notebook]))
            return self.page(transcript, f"{notebook} is not marked. This is the whole of {unit}.")

        write_for_exchange(self.folder, transcript.student, unit, page_for)

    def _answers(self, transcript: Transcript, lesson: str, result: Result) -> Iterator[Any]:
        record = self.folder.verdicts_of(transcript.student, lesson)
        sources = record.get("answers", {}) | record.get("written", {})
        for name in sorted(result.marks, key=lambda each: self.places.get((lesson, each), 0)):
            mark, source = result.marks[name], sources.get(name, "")
            state, message = result.states.get(name, "not attempted"), ""
            if state != "not attempted":
                message = _advice(record["verdicts"][name], source)
            elif mark.is_waiting or mark.by_person is not None:
                state = "waiting for a mark" if mark.is_waiting else "marked"
            if result.status not in ("missing", "unreadable") or mark.has_a_person:
                yield {
                    "name": name,
                    "mark": mark,
                    "state": state,
                    "says": message,
                    "source": source,
                }


def _advice(verdict: dict[str, str], source: str) -> str:
    """Nothing that the code printed or raised is shown, for it may quote a hidden test's input."""
    if verdict["mistake"]:
        return verdict["message"].removeprefix(ON_A_HIDDEN_TEST)
    if verdict["state"] != "crashed":
        return verdict["message"]
    kind = re.search(r"\b[A-Za-z]{0,30}(Error|Exception|Exit|Interrupt)\b", verdict["message"])
    line = verdict["evidence"].partition("it stops at this line: ")[2]
    where = f" at `{line}`" if line and line in source else ""
    if verdict["message"].startswith(ON_A_HIDDEN_TEST):
        where = " on a hidden test"
    return f"It stops with {kind[0] if kind else 'an error'}{where}."


def write_class_page(
    folder: Path,
    transcripts: list[Transcript],
    changes: list[Change],
    on_uploads: list[str],
    questions: list[QuestionFigures],
) -> None:
    active = [each for each in transcripts if any(r.states for r in each.results.values())]
    scores, points = sorted(each.score for each in active), active[0].points if active else 0
    counts = Counter(max(0, min(_BINS - 1, int(_BINS * s / (points or 1) + 1e-9))) for s in scores)
    results = [result for each in transcripts for result in each.results.values()]
    page = TEMPLATES.get_template("class.html").render(
        noted=_worth_a_look(transcripts),
        changes=changes,
        questions=questions,
        on_uploads=on_uploads,
        lessons=list(transcripts[0].results) if transcripts else [],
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


def _worth_a_look(transcripts: list[Transcript]) -> list[Any]:
    """Each student who has a note, and for each of their notes the lessons that it is about."""
    noted = []
    for each in sorted(transcripts, key=lambda t: (t.student.name or t.student.id).casefold()):
        notes: dict[str, list[str]] = {note: [] for note in each.notes}
        for lesson, result in each.results.items():
            for note in result.notes + result.for_instructor:
                notes.setdefault(note, []).append(number_of(lesson))
        noted += [(each.student, notes)] if notes else []
    return noted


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
