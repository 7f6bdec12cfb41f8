"""`course exam`: a paper for each student. What has been issued is never drawn again."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..bank import catalog
from ..bank.loading import load_bank
from ..exam.choosing import choose_questions
from ..exam.folder import RECORD, Exam, issued_file, read_exam, read_paper, write_exam
from ..exam.paper import Paper, draw_paper, notebook_file
from ..grading.marks.term import Student, safe_key
from ..grading.people.identity import link
from ..grading.people.names import Person, Roster
from ..grading.people.roster import read_roster
from ..grading.text import some
from ..support import layout
from ..support.console import say
from ..support.files import write_file
from ..support.layout import CourseError
from .banks import PRIVATE_BANK, exam_questions
from .exercises import try_question
from .handouts import canvas_names, write_handouts
from .printing import write_pages

MINUTES, MOST_STUDENTS = 90, 5000
# An underscore inside a word means nothing to Markdown.
_SPECIAL = re.compile(r"[^\w ·.-]|(?<!\w)_|_(?!\w)")


def issue(
    roster_file: Path,
    out: Path,
    names: Sequence[str] = (),
    minutes: int | None = None,
    download: Path | None = None,
    root: Path = layout.ROOT,
) -> None:
    """`names` are the lessons or units to cover. `download` is one of Canvas's, to reply to."""
    roster = read_roster(roster_file)
    if len(roster.people) > MOST_STUDENTS:
        raise CourseError(f"An exam is for at most {MOST_STUDENTS:,} students.")
    in_canvas = canvas_names(download, roster) if download else {}
    _require_place(out, root)
    if not (out / RECORD).exists():
        _begin(out, _covered(names), MINUTES if minutes is None else minutes, root)
    exam, secret = read_exam(out), _secret(out)
    if (names and _covered(names) != exam.lessons) or minutes not in (None, exam.minutes):
        raise CourseError(
            f"{out} holds an exam of {exam.minutes} minutes on lessons {' '.join(exam.lessons)}. "
            "Leave out --lessons and --minutes to add students, or choose another --out."
        )
    before = len(exam.students)
    keys = _enrol(exam, roster)
    if missing := [key for key in exam.students if not issued_file(out, key).exists()]:
        _draw_papers(out, exam, secret, missing)
    write_exam(out, exam)

    papers = {key: read_paper(issued_file(out, key)) for key in exam.students}
    for key, paper in papers.items():
        for folder, cells in (("papers", paper.cells), ("key", paper.key())):
            if not (path := out / folder / f"{key}.ipynb").exists():  # it may have been answered
                write_file(path, notebook_file(cells))
    write_pages(out / "print", {key: papers[key] for key in keys.values()}, exam)
    files = {person: notebook_file(papers[key].cells) for person, key in keys.items()}
    handouts = write_handouts(out, files, roster, in_canvas)
    say("\n".join([*_summary(exam, papers, before, set(keys.values())), *handouts]))
    say(f"Give out {out / 'papers'} or {out / 'print' / 'papers.html'}. Keep the rest to yourself.")


def _covered(names: Sequence[str]) -> list[str]:
    units = {lesson: built["unit"] for lesson, built in catalog.lessons().items()}
    chosen = layout.choose(names, units) or list(units)
    if chosen == [layout.ONE_SITTING]:
        raise CourseError("No question is set on one-sitting alone. Try --lessons 1-by-hand.")
    return [lesson[:2] for lesson in chosen if lesson != layout.ONE_SITTING]


def _require_place(out: Path, root: Path) -> None:
    if any(
        out.resolve().is_relative_to((root / n).resolve()) for n in ("notebooks", "course_utils")
    ):
        raise CourseError(f"{out} would be published with the course. Choose another --out.")
    if out.is_file():
        raise CourseError(f"--out must be a folder, and {out} is a file.")
    others = {path.name for path in out.glob("[!.]*")} - {"secret", "bank"}
    if others and RECORD not in others:
        raise CourseError(f"{out} holds files that are no exam's. Choose a new or empty folder.")


def _begin(out: Path, lessons: list[str], minutes: int, root: Path) -> None:
    """Nothing is written unless each chosen question works."""
    if not (root / PRIVATE_BANK).is_dir():
        raise CourseError(
            "`course exam` needs the solutions, and this copy of the course has none. "
            "For a mock exam, open lesson 22."
        )
    secret = _secret(out) if (out / "secret").exists() else secrets.token_hex(32)
    bank = exam_questions(root)
    questions = choose_questions([*bank.values()], lessons, minutes, _seed(secret, "questions"))
    if not questions:
        raise CourseError(f"No question on these lessons fits into {minutes} minutes.")
    draw_paper("", [(question, 0) for question in questions])  # it refuses a name that is taken
    for question in questions:
        try_question(question)
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_file(out / "secret", secret.encode())
    for file, question in bank.items():
        if question in questions:
            write_file(out / "bank" / file.name, file.read_bytes())
    ids = [question.id for question in questions]
    write_exam(out, Exam(f"{_seed(secret, 'exam', *ids):x}", lessons, minutes, ids))
    if (filled := sum(question.minutes for question in questions)) < minutes - 10:
        say(f"The bank has only {filled} minutes of questions on these lessons.")


def _secret(out: Path) -> str:
    path = out / "secret"
    secret = path.read_text("utf-8-sig", errors="replace").strip() if path.is_file() else ""
    if not re.fullmatch(r"[0-9a-f]{64}", secret):
        raise CourseError(f"{path} is missing or damaged: put it back from a backup.")
    return secret


def _seed(secret: str, *words: str) -> int:
    return int.from_bytes(
        hmac.digest(secret.encode(), "\0".join(words).encode(), hashlib.sha256)[:8]
    )


def _enrol(exam: Exam, roster: Roster) -> dict[Person, str]:
    """The name of each person's files. Whoever has a paper keeps it, under any kind of roster."""
    known = link(
        [Student(key, **each, is_listed=True) for key, each in exam.students.items()], roster
    )
    taken, keys = {key.casefold() for key in exam.students}, {}
    for person in roster.people:
        keys[person] = key = known[person].key if person in known else safe_key(person.id, taken)
        record = exam.students.setdefault(key, {"id": person.id, "name": "", "ids": {}})
        record |= {"name": person.name or record["name"], "ids": record["ids"] | person.ids}
    return keys


def _draw_papers(out: Path, exam: Exam, secret: str, keys: list[str]) -> None:
    bank = {question.id: question for question in load_bank(out / "bank")}
    if lost := [f"{name}.py" for name in exam.questions if name not in bank]:
        raise CourseError(f"{out / 'bank'} has lost {some(lost)}: put that back from a backup.")
    questions = [bank[name] for name in exam.questions]
    an_issued_paper = next((out / "issued").glob("*.json"), None)
    points = read_paper(an_issued_paper).points if an_issued_paper else None
    for key in keys:
        heading = f"# Teacher forcing: exam\n\nFor {_addressee(exam.students[key])}"
        paper = draw_paper(heading, [(each, _seed(secret, key, each.id)) for each in questions])
        points = points or paper.points
        if differences := paper.points.items() ^ points.items():
            name, _ = min(differences)
            raise CourseError(
                f"Every paper must have the same parts and points, but {name} varies."
            )
        write_file(issued_file(out, key), paper.stored())


def _addressee(student: dict[str, Any]) -> str:
    """Their name and id. Special characters become entities, so that they are never Markdown."""
    name_and_id = dict.fromkeys(each for each in (student["name"], student["id"]) if each)
    return _SPECIAL.sub(lambda found: f"&#{ord(found[0])};", " · ".join(name_and_id))


def _summary(exam: Exam, papers: dict[str, Paper], before: int, listed: set[str]) -> list[str]:
    paper = next(iter(papers.values()))
    lines = [
        f"{number:3}. {each.title} ({each.kind}; lesson {', '.join(each.lessons)})"
        for number, each in enumerate(paper.questions, 1)
    ]
    points = sum(paper.points.values())
    lines.append(
        f"Papers: {len(papers) - before} new, {before} as before. Each has {points:g} points."
    )
    if absent := [each["id"] for key, each in exam.students.items() if key not in listed]:
        lines.append(f"Not on this roster, and their papers are kept: {some(absent)}.")
    return lines
