"""Begin an exam's folder: settle its name, its questions and its secret, once and for all."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..bank import catalog
from ..exam.choosing import choose_questions
from ..exam.folder import EXAM, Exam, read_exam, write_exam
from ..exam.paper import draw_paper
from ..support import layout
from ..support.console import say
from ..support.files import write_file
from ..support.layout import CourseError
from .banks import PRIVATE_BANK, exam_questions
from .exercises import try_question

MINUTES, QUIZ_MINUTES = 90, 20
# The sheets have columns of these names, and a student's folder may have folders of them.
_TAKEN = {layout.ONE_SITTING, "student", "name", "total", "waiting", "work", "notebooks"}


@dataclass(frozen=True)
class Plan:
    """What the instructor asked for. Whatever they left out is empty or None."""

    lessons: Sequence[str]
    minutes: int | None
    name: str | None
    avoid: Sequence[Path]
    resit_of: Path | None


def begin(out: Path, plan: Plan, root: Path) -> None:
    """Nothing is written unless each chosen question works."""
    if not (root / PRIVATE_BANK).is_dir():
        raise CourseError(
            "`course exam` needs the solutions, and this copy of the course has none. "
            "For a mock exam, open lesson 22."
        )
    exam, used = _outline(plan), _used_questions(plan)
    secret = read_secret(out) if (out / "secret").exists() else secrets.token_hex(32)
    bank = {file: each for file, each in exam_questions(root).items() if each.id not in used}
    order = seed(secret, "questions")
    questions = choose_questions([*bank.values()], exam.lessons, exam.minutes, order)
    unused = " that the earlier exams did not use" if used else ""
    if not questions:
        raise CourseError(f"No question on these lessons{unused} fits into {exam.minutes} minutes.")
    draw_paper("", [(question, 0) for question in questions])  # it refuses a name that is taken
    for question in questions:
        try_question(question)
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_file(out / "secret", secret.encode())
    for file, question in bank.items():
        if question in questions:
            write_file(out / "bank" / file.name, file.read_bytes())
    exam.questions = [question.id for question in questions]
    exam.id = f"{seed(secret, exam.name, *exam.questions):x}"
    write_exam(out, exam)
    if (filled := sum(question.minutes for question in questions)) < exam.minutes - 10:
        say(f"The bank has only {filled} minutes of questions on these lessons{unused}.")


def require_same(out: Path, exam: Exam, plan: Plan) -> None:
    """A second run may add students, and change nothing else."""
    if (
        plan.lessons
        and _covered(plan.lessons) != exam.lessons
        or (plan.minutes not in (None, exam.minutes))
    ):
        raise CourseError(
            f"{out} holds an exam of {exam.minutes} minutes on lessons {' '.join(exam.lessons)}. "
            "Leave out --lessons and --minutes to add students, or choose another --out."
        )
    if plan.name not in (None, exam.name):
        raise CourseError(f"{out} holds the exam called {exam.name}. Choose another --out.")
    if plan.resit_of and _first_attempt(read_exam(plan.resit_of)) != exam.resit_of:
        raise CourseError(f"{out} holds no resit of {plan.resit_of}. Choose another --out.")
    if _used_questions(plan) & set(exam.questions):
        raise CourseError(
            f"{out} holds an exam with questions that you want to avoid. Choose another --out."
        )


def read_secret(out: Path) -> str:
    path = out / "secret"
    secret = path.read_text("utf-8-sig", errors="replace").strip() if path.is_file() else ""
    if not re.fullmatch(r"[0-9a-f]{64}", secret):
        raise CourseError(f"{path} is missing or damaged: put it back from a backup.")
    return secret


def seed(secret: str, *words: str) -> int:
    return int.from_bytes(
        hmac.digest(secret.encode(), "\0".join(words).encode(), hashlib.sha256)[:8]
    )


def _outline(plan: Plan) -> Exam:
    """The exam, without its questions. A resit is like its first attempt unless told otherwise."""
    first = read_exam(plan.resit_of) if plan.resit_of else None
    lessons = first.lessons if first and not plan.lessons else _covered(plan.lessons)
    usual_minutes = QUIZ_MINUTES if lessons == [layout.ONE_SITTING] else MINUTES
    minutes = (first.minutes if first else usual_minutes) if plan.minutes is None else plan.minutes
    usual_name = f"{first.name}-resit" if first else EXAM
    name = usual_name if plan.name is None else _checked(plan.name)
    if first and name == first.name:
        raise CourseError(f"The first attempt is called {name}. Give the resit another --name.")
    return Exam(
        "", lessons, minutes, [], name=name, resit_of=_first_attempt(first) if first else ""
    )


def _first_attempt(exam: Exam) -> str:
    return exam.resit_of or exam.id


def _checked(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", name):
        raise CourseError(
            f"--name must be up to 30 small letters, digits and hyphens, and begin with a letter, "
            f"such as midterm or quiz-2. It is {name!r}."
        )
    if name in _TAKEN:
        raise CourseError(f"The course already uses the name {name}. Choose another --name.")
    return name


def _covered(names: Sequence[str]) -> list[str]:
    """One-sitting's questions repeat what the numbered lessons teach, so they are a quiz apart."""
    units = {lesson: built["unit"] for lesson, built in catalog.lessons().items()}
    chosen = layout.choose(names, units) or list(units)
    return [lesson[:2] for lesson in chosen if lesson != layout.ONE_SITTING] or chosen


def _used_questions(plan: Plan) -> set[str]:
    folders = [*plan.avoid, *filter(None, [plan.resit_of])]
    return {question for folder in folders for question in read_exam(folder).questions}
