"""An exam as the grader sees it: one lesson, of which each student has an edition."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import nbformat
from nbgrader.utils import compute_checksum

from ...assess.parts import Part
from ...exam.folder import RECORD, issued_file, read_exam, read_paper
from ...exam.paper import VALIDATE, Paper, PaperCell, as_answer, as_notebook
from ...exam.stored_parts import stored_part
from ...support.console import say
from ...support.files import write_file
from ...support.layout import CourseError
from ..marks.term import Student
from ..people.identity import link
from ..people.names import Person, Roster
from ..submissions.notebooks import Notebook, as_cell
from .lessons import Lesson
from .papers import code_in, is_paper, questions_in

KEPT = "issued-"  # and then its name: an exam's copy in the results folder
NOT_YOURS = (
    "This is not the paper that was issued to you, and it was marked against yours. If papers were "
    "mixed up, tell your instructor."
)
NO_PAPER = "No paper was issued under this name, and this is nobody's paper, so it was not marked."
BY_NAMES = (
    "This notebook has none of the questions, so only its answers' names tell which exam it is."
)
_MOST_OWNERS = 3  # a question's text that more papers share says little of which this is


class IssuedExam:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.record, self.name = folder, read_exam(folder), name
        self.resit_of = ""  # the name of its first attempt, if these results have that
        students = self.record.students
        self.papers = {key: read_paper(issued_file(folder, key)) for key in students}
        if not self.papers:
            raise CourseError(f"No paper has been issued in {folder}. Run `course exam` again.")
        self.keys = {Person(**each): key for key, each in students.items()}
        self.roster = Roster([], [], list(self.keys))
        self.issued_to: dict[str, str] = {}  # from a student's key in the term to their paper's
        self.asked_of = defaultdict(list)
        for key, paper in self.papers.items():
            for cell in (each for each in paper.cells if each["id"].startswith("question-")):
                self.asked_of[as_cell(cell).text].append(key)
        self.first_paper = first = next(iter(self.papers.values()))
        self.lesson = ExamLesson(**vars(_lesson(name, first, first)), exam=self)

    def keep_in(self, results: Path) -> None:
        """So that the results can be graded again without `--exam`."""
        kept = results / f"{KEPT}{self.name}"
        for path in (issued_file(self.folder, key) for key in self.papers):
            write_file(kept / path.relative_to(self.folder), path.read_bytes())
        write_file(kept / RECORD, (self.folder / RECORD).read_bytes())

    def assign(self, students: list[Student]) -> None:
        links = link(students, self.roster)
        self.issued_to = {student.key: self.keys[person] for person, student in links.items()}

    def whose(self, student: str, notebook: Notebook) -> tuple[str | None, str | None]:
        """The paper that was issued to a student, and the one that their notebook is."""
        own, votes = self.issued_to.get(student), Counter[str]()
        for owners in map(self._papers_with, questions_in(notebook)):
            votes.update(owners if len(owners) <= _MOST_OWNERS else [k for k in owners if k == own])
        found = max(votes, key=lambda key: (votes[key], key == own), default=own)
        return own, found

    def has_set(self, notebook: Notebook) -> bool:
        """Whether it may be one of these papers. Two exams may share some of their questions."""
        if code := code_in(notebook):
            return code == self.record.code
        questions, votes = questions_in(notebook), Counter[str]()
        for text in questions:
            votes.update(self._papers_with(text))
        return not questions or 4 * max(votes.values(), default=0) > 3 * len(questions)

    def _papers_with(self, question: str) -> list[str]:
        """A student may have written their working into a question's cell."""
        if question in self.asked_of:
            return self.asked_of[question]
        words = Counter(question.split())
        alike = (text for text in self.asked_of if text[:20] == question[:20])
        return [
            key for text in alike if Counter(text.split()) <= words for key in self.asked_of[text]
        ]

    def name_of(self, key: str) -> str:
        student = self.record.students[key]
        return student["name"] or student["id"]


@dataclass(frozen=True, kw_only=True)
class ExamLesson(Lesson):
    exam: IssuedExam = field(repr=False)

    def may_be(self, notebook: Notebook) -> bool:
        return self.exam.has_set(notebook)

    def edition(self, student: str, notebook: Notebook) -> Lesson:
        """It is read as the paper that it is, and marked as the paper that it should be."""
        own, found = self.exam.whose(student, notebook)
        if found is None:
            return replace(self, tests=dict.fromkeys(self.tests, "False"), notes=[NO_PAPER])
        lesson = _lesson(self.id, self.exam.papers[found], self.exam.papers[own or found])
        if own not in (None, found):
            return replace(lesson, notes=[NOT_YOURS])
        return lesson if is_paper(notebook) else replace(lesson, notes=[BY_NAMES])


def open_exams(given: Sequence[Path], results: Path) -> list[IssuedExam]:
    """Those that are named, and those that these results have had."""
    folders, names = {}, {}  # by the exam's id
    for record in sorted(results.glob(f"{KEPT}*/{RECORD}")):
        exam = read_exam(record.parent)
        folders[exam.id], names[exam.id] = record.parent, record.parent.name.removeprefix(KEPT)
    for folder in given:
        exam = read_exam(folder)
        folders[exam.id] = folder
        if exam.id not in names:
            names[exam.id] = _free_name(exam.name, set(names.values()))
    exams = [IssuedExam(folder, names[each]) for each, folder in folders.items()]
    for each in exams:
        each.resit_of = names.get(each.record.resit_of, "")
    return sorted(exams, key=lambda each: each.name)


def _free_name(name: str, taken: set[str]) -> str:
    if name not in taken:
        return name
    free = next(n for n in (f"{name}-{count}" for count in itertools.count(2)) if n not in taken)
    say(f"These results have another exam called {name}, so this one is called {free} here.")
    return free


def _lesson(exam: str, read_as: Paper, marked_as: Paper) -> Lesson:
    parts = marked_as.parts
    tests = {
        name: f"from course_utils.labs.checks import mark_part\nmark_part({stored_part(part)!r})"
        for name, part in parts.items()
        if part.form != "words"
    }
    cells = [cell for cell in read_as.cells if cell["id"] != VALIDATE]
    shown = nbformat.from_dict(as_notebook([_for_the_marker(cell, parts) for cell in cells]))
    for cell in (each for each in shown.cells if "nbgrader" in each.metadata):
        cell.metadata.nbgrader["checksum"] = compute_checksum(cell)
    blank = list(map(as_cell, read_as.cells))
    return Lesson(exam, exam, blank, tests, shown, shown, is_exam=True, numbers=read_as.numbers)


def _for_the_marker(cell: PaperCell, parts: dict[str, Part]) -> PaperCell:
    """In Formgrader, each part's key stands under what it asks."""
    name, _, role = cell["id"].partition("-")
    if role != "ask":
        return cell
    part = parts[name]
    key = as_answer(part, part.reference)
    if part.form != "words":
        key = f"```python\n{key}\n```"
    lines = ["**For the marker**", "", *key.splitlines(), "", *(f"- {s}" for s in part.worked)]
    return cell | {"source": "\n".join([cell["source"], "", *(f"> {line}" for line in lines)])}
