"""A page of feedback for each student."""

import re
from collections.abc import Iterator
from typing import Any

from ...labs.checks import ON_A_HIDDEN_TEST
from ...support.files import write_file
from ..answers.lessons import Lesson
from ..marks.folder import ResultsFolder
from ..marks.results import Result, Transcript
from ..marks.term import RULINGS, Term
from .exchange import write_for_exchange
from .rendering import TEMPLATES

_NOTHING_CAME = b'<p id="nothing-came">'


class Feedback:
    def __init__(self, folder: ResultsFolder, course: list[Lesson]) -> None:
        self.folder = folder
        self.numbers = {lesson.id: lesson.numbers for lesson in course if lesson.is_exam}
        self.places = {
            (lesson.id, cell.grade_id): place
            for lesson in course
            for place, cell in enumerate(lesson.cells)
        }

    def page(self, transcript: Transcript, remark: str = "") -> bytes:
        page = TEMPLATES.get_template("feedback.html").render(
            transcript=transcript,
            parts=self.parts(transcript),
            remark=remark,
            has_lessons=bool(transcript.results.keys() - self.numbers.keys()),
        )
        return page.encode()

    def parts(self, transcript: Transcript) -> list[Any]:
        return [
            (lesson, result, list(self._answers(transcript, lesson, result)))
            for lesson, result in transcript.results.items()
        ]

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
            if name in result.rulings:
                state, message = "not marked", RULINGS[result.rulings[name]]
            elif state != "not attempted":
                message = _advice(record["verdicts"][name], source)
            elif mark.is_waiting or mark.by_person is not None:
                state = "waiting for a mark" if mark.is_waiting else "marked"
            if result.status not in ("missing", "unreadable") or mark.has_a_person:
                yield {
                    "number": self.numbers.get(lesson, {}).get(name),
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
