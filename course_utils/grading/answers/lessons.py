"""A lesson as the grader sees it: the blank that students got, and a test for each answer."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ...bank import catalog
from ...support import layout
from ...support.layout import CHECK_SUFFIX, CourseError
from ...work.stamps import is_edited
from ..submissions.notebooks import Cell, Notebook, read_notebook
from . import syntax


@dataclass(frozen=True)
class Lesson:
    id: str
    unit: str
    cells: list[Cell]  # of the blank
    tests: dict[str, str]  # each exercise's name, and the source that decides it
    # Only a lesson that was read from solutions/ has these.
    release: Any = None
    with_tests: Any = None
    solutions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # for whoever has this edition
    is_exam: bool = False
    numbers: dict[str, str] = field(default_factory=dict)  # of an exam's parts, such as 3(a)

    def edition(self, student: str, notebook: Notebook) -> "Lesson":
        """What one student's notebook is read and marked against. Only an exam's differ."""
        return self

    def may_be(self, notebook: Notebook) -> bool:
        """An exam refuses the paper of another exam."""
        return True

    @cached_property
    def written(self) -> dict[str, float]:
        """Each written answer's name and points."""
        return {c.grade_id: c.points for c in self.cells if c.kind == "markdown" and c.points}

    @cached_property
    def points(self) -> dict[str, float]:
        points = {cell.grade_id: cell.points for cell in self.cells}
        return {name: points[name + CHECK_SUFFIX] for name in self.tests}

    @property
    def has_points(self) -> bool:
        return bool(self.tests or self.written)

    @cached_property
    def texts(self) -> set[str]:
        return {cell.text for cell in self.cells}

    @property
    def imports(self) -> str:
        return next(c.source for c in self.cells if c.kind == "code" and c.id != "colab-setup")

    @cached_property
    def given_names(self) -> set[str]:
        """What the lesson's own code defines."""
        given = [cell for cell in self.cells if cell.kind == "code" and not cell.grade_id]
        return {name for cell in given for name in syntax.definitions(cell.source)}

    def position(self, grade_id: str) -> int:
        return next(index for index, cell in enumerate(self.cells) if cell.grade_id == grade_id)


def released_lessons(folder: Path = layout.NOTEBOOKS) -> list[Lesson]:
    """The lessons with their visible checks. A student may be working in these very files."""
    lessons = []
    for name, path in layout.lessons(folder).items():
        if " " in name:  # a copy that was restored beside its lesson
            continue
        try:
            cells = read_notebook(path.read_bytes(), path.name).cells
        except CourseError:
            cells = []  # it is reported when it is read as work
        lessons.append(_released(name, path, cells))
    return lessons


def _released(name: str, path: Path, cells: list[Cell]) -> Lesson:
    exercises = list(catalog.lessons().get(name, {}).get("exercises", {}))
    if not is_edited(path):
        return Lesson(name, path.parent.name, cells, tests_in(cells, name))
    # Put back the blanks and the checks, of which the student may have edited or deleted any.
    kept = [cell for cell in cells if cell.kind == "markdown" or not cell.grade_id]
    kept = [Cell(c.kind, "", c.id, c.grade_id, c.points) if c.grade_id else c for c in kept]
    places = {cell.grade_id: index for index, cell in enumerate(cells)}
    for exercise in sorted(exercises, key=lambda each: places.get(each, len(cells)), reverse=True):
        before = cells[: places.get(exercise, len(cells))]
        at = sum(cell.kind == "markdown" or not cell.grade_id for cell in before)
        check = exercise + CHECK_SUFFIX
        kept[at:at] = [
            Cell("code", f"{exercise} = ...", exercise, exercise),
            Cell("code", f'course.check("{exercise}")', check, check),
        ]
    return Lesson(name, path.parent.name, kept, tests_in(kept, name))


def tests_in(cells: list[Cell], lesson: str) -> dict[str, str]:
    code = [cell for cell in cells if cell.kind == "code" and cell.grade_id]
    tests = {
        cell.grade_id.removesuffix(CHECK_SUFFIX): cell.source
        for cell in code
        if cell.grade_id.endswith(CHECK_SUFFIX)
    }
    counts = Counter(cell.grade_id for cell in code)
    for cell in code:
        name = cell.grade_id.removesuffix(CHECK_SUFFIX)
        if (cell.points or name in tests) and (counts[name], counts[name + CHECK_SUFFIX]) != (1, 1):
            raise CourseError(
                f"In lesson {lesson}, {name!r} needs one cell marked answer={name!r} and one "
                f"marked check={name!r}."
            )
    return tests
