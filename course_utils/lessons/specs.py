"""Turn a lesson's spec cells into programs, check cells and what the package may hold.

A program is an `Exercise(...)` with just the statements that it needs: imports, helpers and
solutions. So what only a hidden case or a private exercise uses never reaches the package.
"""

import ast
import io
import re
import symtable
import tokenize
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from nbformat import NotebookNode

from ..support.layout import CourseError, number_of
from . import timing

# The keys of a cell's marker that keep it from students.
KINDS = ("spec", "forecast", "self_test", "for_specs", "slide")
_NOT_FOR_STUDENTS = ("hidden", "also_right")
_CHECK = """course.check("{name}")
### BEGIN HIDDEN TESTS
# fmt: off
{hidden}
### END HIDDEN TESTS"""


def kind_of(cell: NotebookNode) -> str | None:
    return next((kind for kind in KINDS if kind in cell.metadata), None)


@dataclass(frozen=True)
class _Statement:
    cell: int
    text: str
    defines: frozenset[str]
    solves: str = ""  # the exercise, if it is an answer cell


class Specs:
    def __init__(self, notebook: NotebookNode, lesson: str) -> None:
        self.cells, self.lesson = notebook.cells, lesson
        self.exercises = self._named("spec")
        self.statements = list(self._statements())

    def is_private(self, name: str) -> bool:
        return bool(self.cells[self.exercises[name]].metadata.get("private"))

    def headings(self, level: str = "#+", above: int | None = None) -> list[str]:
        shown = [cell for cell in self.cells[:above] if not kind_of(cell)]
        texts = [cell.source for cell in shown if cell.cell_type == "markdown"]
        return re.findall(rf"^{level} (.+)$", "\n".join(texts), re.MULTILINE)

    def program(self, name: str, for_students: bool = False) -> str:
        """It defines `EXERCISE`."""
        at = self.exercises[name]
        arguments = {"see": repr("".join(self.headings("##", above=at)[-1:]))}
        arguments |= self._arguments(name) | {
            "reference": name,
            "lesson": repr(number_of(self.lesson)),
        }
        kept = [key for key in arguments if not (for_students and key in _NOT_FOR_STUDENTS)]
        call = "".join(f"    {key}={arguments[key]},\n" for key in kept)
        text = f"EXERCISE = Exercise(\n{call})"
        needed = self._needed(text, at)
        for secret in (each.solves for each in needed if for_students):
            if secret in self.exercises and self.is_private(secret):
                raise self._error(name, f"uses the solution of {secret}, which is private")
        return "\n".join([*(each.text for each in needed), text])

    def check_cell(self, name: str) -> str:
        if self.is_private(name):
            hidden = (
                "from course_utils.labs.checks import mark_private\n"
                f"mark_private({name!r}, {self.program(name)!r})"
            )
            return _CHECK.format(name=name, hidden=hidden)
        if "hidden" not in (arguments := self._arguments(name)):
            return f'course.check("{name}")'
        needed = self._needed(arguments["hidden"], self.exercises[name])
        if any(each.solves for each in needed):
            raise self._error(name, "has hidden cases that use a solution")
        lines = [each.text for each in needed if kind_of(self.cells[each.cell])]
        lines.append(f"for hidden_case in {arguments['hidden']}:")
        lines.append(f'    course.mark("{name}", **hidden_case)')
        return _CHECK.format(name=name, hidden="\n".join(lines))

    def built(self, unit: str) -> dict[str, Any]:
        """What goes into the package. A private exercise leaves only its name there."""
        question = re.search(r"^\*\*(.+?)\*\*$", self.cells[0].source, re.MULTILINE | re.DOTALL)
        return {
            "unit": unit,
            "title": "".join(self.headings("#")[:1]) or self.lesson,
            "question": " ".join(question[1].split()) if question else "",
            "minutes": timing.lesson_minutes(self.cells),
            "stops": timing.places_to_stop(self.cells),
            "exercises": {
                name: None if self.is_private(name) else self.program(name, True).splitlines()
                for name in self.exercises
            },
            "forecasts": {n: self._questions(at)[0] for n, at in self._named("forecast").items()},
            "self_test": [
                q for at in self._named("self_test").values() for q in self._questions(at)
            ],
        }

    def _named(self, kind: str) -> dict[str, int]:
        named: dict[str, int] = {}
        for at, cell in enumerate(self.cells):
            if kind in cell.metadata and named.setdefault(cell.metadata[kind], at) != at:
                raise self._error(cell.metadata[kind], f"has two cells marked {kind}")
        return named

    def _arguments(self, name: str) -> dict[str, str]:
        at = self.exercises[name]
        if not any(each.solves == name and name in each.defines for each in self.statements):
            raise self._error(name, f'needs a cell marked answer="{name}" that defines it')
        match self._parsed(at)[-1:]:
            case [ast.Expr(ast.Call(ast.Name("Exercise"), [], keywords))] if all(
                each.arg for each in keywords
            ):
                return {str(each.arg): self._text(at, each.value) for each in keywords}
        raise self._error(name, "has a spec that must end in Exercise(name=value, ...)")

    def _questions(self, at: int) -> list[dict[str, Any]]:
        """The value of a cell's last statement: a MultipleChoice, or a list of them."""
        last, namespace = self._text(at, self._parsed(at)[-1]), dict[str, Any]()
        try:
            exec("\n".join(each.text for each in self._needed(last, at)), namespace)
            value = eval(last, namespace)
            questions = [asdict(each) for each in (value if isinstance(value, list) else [value])]
        except Exception as error:
            raise self._error(
                self._label(at), f"does not make a MultipleChoice ({error!r})"
            ) from None
        for each in questions:
            choices = each["choices"] = [list(choice) for choice in each["choices"]]
            if not all(len(choice) == 2 and all(choice) for choice in choices):
                raise self._error(self._label(at), "has a choice without its reply")
            if len({text for text, _ in choices}) < len(choices):
                raise self._error(self._label(at), "has the same choice twice")
            if each["right"] not in range(1, len(choices) + 1):
                raise self._error(self._label(at), f"needs right= from 1 to {len(choices)}")
        return questions

    def _statements(self) -> Iterator[_Statement]:
        code = [at for at, cell in enumerate(self.cells) if cell.cell_type == "code"]
        first = next((at for at in code if not kind_of(self.cells[at])), None)
        for at in code if any(map(kind_of, self.cells)) else ():
            cell = self.cells[at]
            if cell.metadata.get("answer") in self.exercises:
                self._parsed(at)
                text = _without_comments(cell.source)
                yield _Statement(at, text, _defined(text), cell.metadata["answer"])
            elif at == first or kind_of(cell):
                for text in (self._text(at, node) for node in self._parsed(at)):
                    yield _Statement(at, text, _defined(text))

    def _needed(self, text: str, at: int) -> list[_Statement]:
        """Of several statements that define a name, the nearest above counts."""
        needed: list[_Statement] = []
        texts = [text]
        for each in texts:  # grows
            for name in _used(each):
                sources = [s for s in self.statements if name in s.defines]
                for source in [s for s in sources if s.cell <= at][-1:] or sources[:1]:
                    if source not in needed:
                        needed.append(source)
                        texts.append(source.text)
        return sorted(needed, key=self.statements.index)

    def _parsed(self, at: int) -> list[ast.stmt]:
        try:
            return ast.parse(self.cells[at].source).body
        except SyntaxError as error:
            raise self._error(self._label(at), f"is not plain Python ({error.msg})") from None

    def _text(self, at: int, node: ast.stmt | ast.expr) -> str:
        source = self.cells[at].source
        decorators = [f"@{self._text(at, each)}\n" for each in getattr(node, "decorator_list", [])]
        text = "".join(decorators) + _segment(source, node)
        # Brackets around an expression are not part of it, and may hold its lines together.
        is_bare = isinstance(node, ast.expr) and not isinstance(node, ast.List | ast.Dict)
        return f"({text})" if is_bare and "\n" in text else text

    def _label(self, at: int) -> str:
        names = [self.cells[at].metadata.get(key) for key in ("answer", "spec", "forecast")]
        return next(filter(None, names), f"cell {at + 1}")

    def _error(self, name: str, fault: str) -> CourseError:
        return CourseError(f"In lesson {self.lesson}, {name} {fault}.")


def _segment(source: str, node: ast.stmt | ast.expr) -> str:
    """As `ast.get_source_segment`, which is slow enough to take a tenth of a short grading run."""
    lines = source.encode().splitlines(keepends=True)[node.lineno - 1 : node.end_lineno]
    lines[-1] = lines[-1][: node.end_col_offset]  # columns count bytes
    return b"".join(lines)[node.col_offset :].decode()


def _defined(code: str) -> frozenset[str]:
    symbols = symtable.symtable(code, "<lesson>", "exec").get_symbols()
    return frozenset(each.get_name() for each in symbols if each.is_local())


def _used(code: str) -> set[str]:
    """The global names that any scope of the code reads."""
    scopes, names = [symtable.symtable(code, "<lesson>", "exec")], set()
    for scope in scopes:  # grows
        scopes += scope.get_children()
        names |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return names


def _without_comments(code: str) -> str:
    """A solution's comments are its worked steps, which stay with the solutions."""
    lines = code.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip() or "\0"
    return "\n".join(line for line in lines if line != "\0")
