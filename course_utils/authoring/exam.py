"""`course exam`: a paper for each student. What has been issued is never drawn again."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..bank.loading import load_bank
from ..exam.folder import RECORD, Exam, issued_file, read_exam, read_paper, write_exam
from ..exam.paper import CODE, Paper, draw_paper, notebook_file, validate_cell
from ..grading.marks.on_paper import blank_sheet
from ..grading.marks.term import Student, safe_key
from ..grading.people.identity import link
from ..grading.people.names import Person, Roster
from ..grading.people.sections import correct_names, joined, new_ids, read_rosters
from ..grading.text import some
from ..support import layout
from ..support.console import say
from ..support.files import as_paths, write_file
from ..support.layout import CourseError
from .exam_plan import Plan, begin, read_secret, require_same, seed
from .handouts import canvas_names, write_handouts
from .printing import write_pages

MOST_STUDENTS = 5000
# An underscore inside a word means nothing to Markdown.
_SPECIAL = re.compile(r"[^\w ·.-]|(?<!\w)_|_(?!\w)")


def issue(
    roster_file: Path | Sequence[Path],
    out: Path,
    names: Sequence[str] = (),
    minutes: int | None = None,
    download: Path | None = None,
    root: Path = layout.ROOT,
    *,
    name: str | None = None,
    avoid: Sequence[Path] = (),
    resit_of: Path | None = None,
    encoding: str | None = None,
) -> None:
    """`names` are the lessons or units to cover. `download` is one of Canvas's, to reply to."""
    roster = joined(read_rosters(as_paths(roster_file), encoding))
    if len(roster.people) > MOST_STUDENTS:
        raise CourseError(f"An exam is for at most {MOST_STUDENTS:,} students.")
    in_canvas = canvas_names(download, roster) if download else {}
    _require_place(out, root)
    plan = Plan(names, minutes, name, avoid, resit_of)
    if not (out / RECORD).exists():
        begin(out, plan, root)
    exam, secret = read_exam(out), read_secret(out)
    require_same(out, exam, plan)
    before = len(exam.students)
    keys = _enrol(exam, roster, encoding)
    if missing := [key for key in exam.students if not issued_file(out, key).exists()]:
        _draw_papers(out, exam, secret, missing)
    write_exam(out, exam)

    papers = {key: read_paper(issued_file(out, key)) for key in exam.students}
    for key, paper in papers.items():
        for folder, cells in (("papers", paper.cells), ("key", paper.key())):
            if not (path := out / folder / f"{key}.ipynb").exists():  # it may have been answered
                write_file(path, notebook_file(cells))
    write_pages(out / "print", {key: papers[key] for key in keys.values()}, exam)
    sheet = _write_sheet(out, exam, papers, list(papers)[before:])
    files = {person: notebook_file(papers[key].cells) for person, key in keys.items()}
    handouts = write_handouts(out, files, roster, in_canvas, exam.name)
    say("\n".join([*_summary(exam, papers, before, set(keys.values())), *handouts, *sheet]))
    say(f"Give out {out / 'papers'} or {out / 'print' / 'papers.html'}. Keep the rest to yourself.")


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


def _enrol(exam: Exam, roster: Roster, encoding: str | None) -> dict[Person, str]:
    """The name of each person's files. Whoever has a paper keeps it, under any kind of roster."""
    students = [Student(key, **each, is_listed=True) for key, each in exam.students.items()]
    correct_names(students, roster, encoding)
    known = link(students, roster)
    owners = {Person(**each): key for key, each in exam.students.items()}
    for old, new in new_ids(Roster([], [], list(owners)), roster):
        known[new] = Student(owners[old], old.id)
        say(f"{new.name} had the id {old.id}, and keeps that paper under the id {new.id}.")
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
        addressee = _addressee(exam.students[key])
        heading = f"# Teacher forcing: {exam.name}\n\nFor {addressee}\n\n{CODE}{exam.code}"
        paper = draw_paper(heading, [(each, seed(secret, key, each.id)) for each in questions])
        paper = replace(paper, cells=[*paper.cells, validate_cell()])
        points = points or paper.points
        if differences := paper.points.items() ^ points.items():
            name, _ = min(differences)
            raise CourseError(
                f"Every paper must have the same parts and points, but {name} varies."
            )
        write_file(issued_file(out, key), paper.stored())


def _write_sheet(out: Path, exam: Exam, papers: dict[str, Paper], new: list[str]) -> list[str]:
    """Marks may have been typed into an earlier sheet, so late students get a new one."""
    path, keys = out / "paper-marks.xlsx", list(papers)
    if path.exists():
        later = (out / f"paper-marks-{count}.xlsx" for count in itertools.count(2))
        path, keys = next(each for each in later if not each.exists()), new
    if not keys:
        return []
    write_file(path, blank_sheet(exam, papers[keys[0]], keys))
    return [f"If anybody sits it on paper, type their marks into {path}."]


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
