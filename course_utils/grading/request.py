"""What the instructor asked of one run, read and checked before anything is changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ..support.layout import CourseError
from .answers.exam import IssuedExam
from .answers.lessons import Lesson
from .marks.on_paper import PaperMarks
from .marks.term import RULINGS
from .people.names import Roster


@dataclass(frozen=True)
class QuestionRuling:
    exam: str
    parts: list[str]
    ruling: str  # one of RULINGS, or "count" to undo it


@dataclass(frozen=True)
class Request:
    course: list[Lesson]  # with the exams
    exams: list[IssuedExam]
    chosen: list[Lesson]
    dropped: list[Lesson]
    rosters: list[Roster]
    encoding: str | None
    column: str | None
    forget: Sequence[str]
    due: datetime | None
    accept_late: Sequence[str]
    rulings: list[QuestionRuling]
    paper_marks: list[PaperMarks]


def read_ruling(words: Sequence[str], exams: list[IssuedExam]) -> QuestionRuling:
    """`words` are such as midterm, 3b and drop."""
    name, question, ruling = map(str, words)
    exam = next((each for each in exams if each.name == name), None)
    if exam is None:
        known = ", ".join(each.name for each in exams) or "none"
        raise CourseError(f"No exam here is called {name!r}. These results have: {known}.")
    if ruling not in (*RULINGS, "count"):
        raise CourseError(f"--question must end in drop, give or count, and not in {ruling!r}.")
    wanted = question.lower().replace("(", "").replace(")", "")
    parts = [
        part
        for part, number in exam.first_paper.numbers.items()
        if wanted in (number.partition("(")[0], number.replace("(", "").replace(")", ""))
    ]
    if not parts:
        last = len(exam.first_paper.questions)
        raise CourseError(f"{name} has no question {question}. Its questions are 1 to {last}.")
    return QuestionRuling(name, parts, ruling)
