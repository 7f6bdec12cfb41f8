"""One student's paper: its cells as they are issued, and all that marks them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from keyword import iskeyword
from string import ascii_lowercase
from typing import Any

from ..assess.parts import THREE_DECIMALS, Part
from ..assess.questions import IMPORTS, TORCH_IMPORTS, Question, Variant
from ..bank.loading import draw_question
from ..support.layout import CHECK_SUFFIX, CourseError
from .stored_parts import part_from, part_from_format_1, stored_part

FORMAT = 2  # of an exam's folder, and of each paper in it. 1 differs in how a part is stored
TITLE, HOW_TO, END = "title", "how-to", "the-end"  # the ids of the cells that are no question's
HAND_IN = "course.mark_mock_exam("  # only a mock exam has this
CODE = "Exam code: "
VALIDATE = "validate"  # the id of the cell that answers nbgrader's Validate button
_STUB = "*Double-click here, and replace this line with your answer.*"
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
RULES = (
    "Logarithms are natural. Give numbers to three decimals; you may round to three as you go, "
    "and so may a function that you write. If you use a wrong earlier answer correctly in a later "
    "part, you lose no more points."
)
_INSTRUCTIONS = f"""{RULES}

Run the next cell first. Put each answer in place of its dots, as a number or as Python that works
it out. The cell under an answer checks only its form, and never says whether it is right. If you
answer twice, the answer that is lower on the page counts. A cell that begins with `# demo` is for
trying things, and is not marked."""
PaperCell = dict[str, Any]


@dataclass(frozen=True)
class Asked:
    """A question as it stands on one paper."""

    id: str
    title: str
    kind: str
    lessons: list[str]
    variant: str
    parts: list[Part]


@dataclass(frozen=True)
class Paper:
    questions: list[Asked]
    cells: list[PaperCell]

    @property
    def parts(self) -> dict[str, Part]:
        return {part.name: part for question in self.questions for part in question.parts}

    @property
    def points(self) -> dict[str, float]:
        return {name: part.points for name, part in self.parts.items()}

    @property
    def numbers(self) -> dict[str, str]:
        """Each part's number on the paper, such as 3(a)."""
        return {
            part.name: f"{number}({letter})" if question.parts[1:] else str(number)
            for number, question in enumerate(self.questions, 1)
            for letter, part in zip(ascii_lowercase, question.parts, strict=False)
        }

    def answered(self, answers: Mapping[str, Any]) -> list[PaperCell]:
        """Its cells, with a value, code or text in those that `answers` names."""
        parts = self.parts
        sources = {name: as_answer(parts[name], answer) for name, answer in answers.items()}
        return [cell | {"source": sources.get(cell["id"], cell["source"])} for cell in self.cells]

    def key(self) -> list[PaperCell]:
        """The same cells answered, with the worked steps under each answer."""
        parts, cells = self.parts, []
        for cell in self.answered({name: part.reference for name, part in parts.items()}):
            if cell["id"] == TITLE:
                cell["source"] = cell["source"].replace("# ", "# Key: ", 1)
            cells.append(cell)
            if part := parts.get(cell["id"]):
                steps = "\n".join(f"- {step}" for step in part.worked)
                cells.append(text_cell(f"{part.name}-worked", steps))
        return cells

    def stored(self) -> bytes:
        questions = [
            vars(question) | {"parts": [stored_part(part) for part in question.parts]}
            for question in self.questions
        ]
        return json.dumps({"format": FORMAT, "questions": questions, "cells": self.cells}).encode()

    @staticmethod
    def of(stored: Mapping[str, Any], version: int = FORMAT) -> "Paper":
        read_part = part_from_format_1 if version == 1 else part_from
        questions = [
            Asked(**each | {"parts": [read_part(part) for part in each["parts"]]})
            for each in stored["questions"]
        ]
        return Paper(questions, stored["cells"])


def draw_paper(heading: str, seeds: Sequence[tuple[Question, int]]) -> Paper:
    """`heading` is Markdown. Each question is drawn with the seed beside it."""
    imports = IMPORTS
    if any(question.needs_torch for question, _ in seeds):
        imports += TORCH_IMPORTS
    asked, cells = list[Asked](), list[PaperCell]()
    for number, (question, seed) in enumerate(seeds, 1):
        label, variant = draw_question(question, seed)
        about = question.id, question.title, question.kind, list(question.lessons)
        asked.append(Asked(*about, label, list(variant.parts)))
        cells += _question_cells(number, question, variant)
    _require_own_names(asked)
    minutes = sum(question.minutes for question, _ in seeds)
    points = sum(part.points for question in asked for part in question.parts)
    opening = [
        text_cell(TITLE, f"{heading}\n\nAbout {minutes} minutes, for {points:g} points."),
        text_cell(HOW_TO, _INSTRUCTIONS),
        code_cell(
            "imports", f"{imports}\nimport course_utils as course\n\ncourse.keep_your_work()"
        ),
    ]
    return Paper(
        asked, [*opening, *cells, text_cell(END, "**That is the end.** Save this notebook.")]
    )


def validate_cell() -> PaperCell:
    """Validate shows a message only for a graded cell that fails. Otherwise it says "Success"."""
    source = "course.check_form()  # this only answers the Validate button, and is not marked"
    return code_cell(VALIDATE, source, metadata=_for_nbgrader(VALIDATE, False, 0))


def _require_own_names(asked: list[Asked]) -> None:
    """Each part is a variable of one notebook."""
    owners: dict[str, str] = {}
    for question in asked:
        for name in (part.name for part in question.parts):
            if not name.isidentifier() or iskeyword(name):
                raise CourseError(f"In the question {question.id}, {name!r} is not a Python name.")
            if name in owners:
                raise CourseError(
                    f"The questions {owners[name]} and {question.id} both have a part called "
                    f"{name}. Rename one."
                )
            owners[name] = question.id


def as_notebook(cells: list[PaperCell]) -> dict[str, Any]:
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def notebook_file(cells: list[PaperCell]) -> bytes:
    return json.dumps(as_notebook(cells), indent=1, sort_keys=True, ensure_ascii=False).encode()


def checked_form(part: Part) -> str | list[str]:
    """As `check_form` takes it."""
    return list(part.choices) or part.form


def as_answer(part: Part, answer: Any) -> str:
    if part.form == "number":
        return f"{part.name} = {round(answer, _decimals(part) + 1)}"
    return f"{part.name} = {json.dumps(answer)}" if part.form == "choice" else answer


def shown_key(part: Part) -> str:
    return f"{part.reference:.{_decimals(part)}f}" if part.form == "number" else part.reference


def _decimals(part: Part) -> int:
    """Three, or more if the part asks for more."""
    return 3 if part.tolerance >= THREE_DECIMALS else 8


def text_cell(name: str, source: str, **more: Any) -> PaperCell:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": source} | more


def code_cell(name: str, source: str, **more: Any) -> PaperCell:
    return text_cell(name, source, cell_type="code", outputs=[], execution_count=None) | more


def _question_cells(number: int, question: Question, variant: Variant) -> Iterator[PaperCell]:
    about = f"*{question.kind.capitalize()} · about {question.minutes} minutes*"
    cell = text_cell(
        f"question-{number}", f"## {number}. {question.title}\n\n{about}\n\n{variant.text}"
    )
    if variant.figure:
        cell["source"] += f"\n\n![{variant.figure.alt}](attachment:figure.png)"
        cell["attachments"] = {"figure.png": {"image/png": variant.figure.png()}}
    yield cell
    for index, part in enumerate(variant.parts):
        letter = f"({ascii_lowercase[index]}) " if len(variant.parts) > 1 else ""
        points = "1 point" if part.points == 1 else f"{part.points:g} points"
        yield text_cell(f"{part.name}-ask", f"**{letter}{points}.** {part.ask}")
        yield from _answer_cells(part)


def _answer_cells(part: Part) -> Iterator[PaperCell]:
    name = part.name
    if part.form == "words":
        yield text_cell(name, _STUB, metadata=_for_nbgrader(name, True, part.points))
        return
    what = "a name, in quotes" if part.choices else "a number"
    blank = part.start or f"{name} = ...  # replace the dots with {what}"
    yield code_cell(name, blank, metadata=_for_nbgrader(name, True))
    check = name + CHECK_SUFFIX
    form = json.dumps(checked_form(part))
    call = f'course.check_form("{name}", {form})'
    yield code_cell(check, call, metadata=_for_nbgrader(check, False, part.points))
    if part.example:
        yield code_cell(
            f"{name}-example", f"# demo: try it here. This cell is not marked\n{part.example}"
        )


def _for_nbgrader(name: str, is_answer: bool, points: float | None = None) -> dict[str, Any]:
    roles = {"grade": points is not None, "solution": is_answer, "locked": not is_answer}
    scored = {} if points is None else {"points": points}
    return {"nbgrader": {"grade_id": name, "schema_version": 3, "task": False} | roles | scored}
