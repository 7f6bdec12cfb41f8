"""Find a student's answers in a notebook, and whatever else they added to the lesson."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from ...support.kernel import is_demo
from ...support.layout import CHECK_SUFFIX
from .. import limits
from ..submissions.notebooks import Cell, Notebook
from . import syntax
from .lessons import Lesson

_CHECK_LINE = re.compile(r"^course\.(?:check|mark)\( *[\"']\w+[\"'].*\)[ \t]*$", re.MULTILINE)
_CHECK_CALL = re.compile(r"\bcheck\(\s*[\"'](\w+)[\"']")
_TEXT_STUB = re.compile(r"\*?Double-click here, and replace this line with your answer\.\*?")
_MODEL_ANSWER = re.compile(r"^course\.model_answer\(.*\)[ \t]*$", re.MULTILINE)
_COMMENT_SIGN = re.compile(r"^[ \t]*#+ ?", re.MULTILINE)
_PICTURE = re.compile(r"!\[[^\]]*\]\(|<img\b", re.IGNORECASE)


@dataclass
class Work:
    """Cells are named by their index in the student's notebook."""

    lesson: Lesson
    notebook: Notebook
    tries: dict[str, list[int]] = field(default_factory=dict)  # at each attempted exercise
    answers: dict[str, int] = field(default_factory=dict)  # the try that stands for the others
    written: dict[str, str] = field(default_factory=dict)
    places: list[int] = field(default_factory=list)  # the lesson's cell that each is, or follows
    own: list[int] = field(default_factory=list)  # added or edited, and not one of `answers`
    notes: list[str] = field(default_factory=list)

    @property
    def attempted(self) -> int:
        return len(self.answers) + len(self.written)

    def own_at(self, *places: int) -> list[int]:
        return [index for index in self.own if self.places[index] in places]

    def cells_under(self, question: str) -> list[int]:
        """Whatever the student wrote under a question, in its cell or in any other."""
        at = self.lesson.position(question)
        asked, below, found = self.lesson.cells[at - 1], self.lesson.cells[at + 1 : at + 2], []
        button = [at + 1] if below and _MODEL_ANSWER.match(below[0].source) else []
        tries = {index for each in self.tries.values() for index in each}
        for index in self.own_at(at - 1, at, *button):
            cell = self.notebook.cells[index]
            is_reworded = cell.id == asked.id and asked.source not in cell.source
            is_words = cell.kind != "code" or syntax.has_words(_MODEL_ANSWER.sub("", cell.source))
            if question in cell.labels or (is_words and not is_reworded and index not in tries):
                found.append(index)
        return found


def find_work(notebook: Notebook, lesson: Lesson) -> Work:
    work = Work(lesson, notebook)
    for name in lesson.tests:
        if tries := _tries(name, notebook.cells, lesson):
            labelled = [index for index in tries if name in notebook.cells[index].labels]
            work.tries[name], work.answers[name] = tries, (labelled or tries)[-1]
    _place_cells(work)
    for name in lesson.tests if lesson.is_exam else ():
        if name not in work.tries and any(_is_only_tried(name, c, lesson) for c in notebook.cells):
            work.notes.append(f"{name} is set only in a cell that is not marked.")
    for name in lesson.written:
        if text := _written_answer(name, work):
            work.written[name] = text
            if _PICTURE.search(text):
                work.notes.append(f"{name} holds a picture, which only a person can read.")
    if absent := _absent_exercises(work):
        work.notes.append(f"This copy of the lesson does not have {', '.join(absent)}.")
    return work


def without_checks(source: str) -> str:
    return _CHECK_LINE.sub("", source).rstrip()


def checked_in(cell: Cell) -> set[str]:
    """The exercises that a cell checks, or that it was given to check."""
    labels = {each.removesuffix(CHECK_SUFFIX) for each in cell.labels if CHECK_SUFFIX in each}
    return labels | set(_CHECK_CALL.findall(cell.source) if cell.kind == "code" else ())


def is_for_trying(cell: Cell, lesson: Lesson) -> bool:
    """On a paper, the cell that says "try it here", or any other that begins with `# demo`."""
    is_example = is_demo(cell.source) or cell.id.endswith("-example")
    return lesson.is_exam and is_example and not cell.labels & lesson.tests.keys()


def _is_only_tried(name: str, cell: Cell, lesson: Lesson) -> bool:
    is_edited = cell.text not in lesson.texts and is_for_trying(cell, lesson)
    return is_edited and bool(syntax.definitions(cell.source).get(name))


def _tries(name: str, cells: list[Cell], lesson: Lesson) -> list[int]:
    blank = lesson.cells[lesson.position(name)]
    edited = [
        (index, cell)
        for index, cell in enumerate(cells)
        if cell.text not in lesson.texts or _is_reindented(cell, blank)
    ]
    if lesson.is_exam:  # only the last try counts, so nothing else may pass for one
        edited = [
            (index, cell)
            for index, cell in edited
            if not is_for_trying(cell, lesson)
            and (name in cell.labels or name not in syntax.loop_variables(cell.source))
        ]
    tries = [
        index
        for index, cell in edited
        if name in cell.source
        and (cell.kind == "code" or name in cell.labels)  # its type may be a slip of a key
        and syntax.definitions(cell.source).get(name)
    ]
    # An answer under another name, or bound in some unusual way, is still worth running.
    return tries or [
        index
        for index, cell in edited
        if name in cell.labels and name not in syntax.definitions(cell.source)
    ]


def _is_reindented(cell: Cell, blank: Cell) -> bool:
    """Moving one line into a loop may be all that a faulty program needs."""
    return cell.text == blank.text and syntax.shape(cell.source) != syntax.shape(blank.source)


def _place_cells(work: Work) -> None:
    lesson, place = work.lesson, -1
    by_text = defaultdict(list)
    for index, cell in enumerate(lesson.cells):
        by_text[cell.text].append(index)
    by_id = {cell.id: index for index, cell in enumerate(lesson.cells) if cell.id}
    answered = {index: name for name, index in work.answers.items()}
    for index, cell in enumerate(work.notebook.cells):
        if index in answered:
            place = lesson.position(answered[index])
        elif same := by_text.get(cell.text):
            place = next((at for at in same if at > place), same[0])
        else:
            ids = [cell.grade_id, cell.id, *(n + CHECK_SUFFIX for n in sorted(checked_in(cell)))]
            place = next((by_id[each] for each in ids if each in by_id), place)
            work.own.append(index)
        work.places.append(place)


def _written_answer(name: str, work: Work) -> str:
    at = work.lesson.position(name)
    question, blank = work.lesson.cells[at - 1 : at + 1]
    parts = []
    for index in work.cells_under(name):
        cell = work.notebook.cells[index]
        text = _MODEL_ANSWER.sub("", cell.source.replace(question.source, ""))
        text = _COMMENT_SIGN.sub("", text) if cell.kind == "code" else text
        parts.append(_TEXT_STUB.sub("", text.replace(blank.source, "")).strip())
    return "\n\n".join(dict.fromkeys(filter(None, parts)))[: limits.CELL_CHARACTERS]


def _absent_exercises(work: Work) -> list[str]:
    """Those of which the notebook has no trace, as when it is of an earlier edition."""
    if work.notebook.is_damaged or not work.attempted:
        return []
    cells = work.notebook.cells
    return [
        name
        for name in work.lesson.tests
        if not any(name in cell.source or name in cell.labels for cell in cells)
    ]
