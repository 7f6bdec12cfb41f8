"""What the course needs to know about the Jupyter kernel that it runs in."""

import ast
import os
import re
import sys
import traceback
from collections.abc import Iterator
from typing import Any

DEMO_MARK = "# demo"
_DEFINITION = re.compile(r"^(?: *(?:def|class) +|(?=\w+ *=(?!=)))(\w+)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^(\w+) *=(?!=)([^#\n]*)", re.MULTILINE)

# For each name, the error that kept the last cell that tried to define it from doing so.
cell_errors: dict[str, BaseException] = {}
# For each name, the text that was last put after its `=`. Python cannot read 0,5 or 50%.
typed: dict[str, str] = {}
# For each cell's id, the code that it held when it was last run.
last_run: dict[str, str] = {}


def is_grading() -> bool:
    """nbgrader sets this variable in `validate` and `autograde`."""
    return bool(os.environ.get("NBGRADER_EXECUTION"))


def is_validating() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "validate"


def is_colab() -> bool:
    return "google.colab" in sys.modules


def is_demo(source: str) -> bool:
    """A cell that opens with `# demo` trains or shows a model, and no mark depends on it."""
    return source.partition("\n")[0].partition(":")[0].rstrip() == DEMO_MARK


def running_shell() -> Any:
    """IPython's shell, or None. It does not import IPython, which is slow."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def install_hooks() -> None:
    if (shell := running_shell()) is not None:
        shell.input_transformers_cleanup.append(_skip_demo_when_grading)
        shell.events.register("post_run_cell", remember_cell)


def _skip_demo_when_grading(lines: list[str]) -> list[str]:
    return ["\n"] if lines and is_grading() and is_demo(lines[0]) else lines


def assignments(code: str) -> dict[str, str]:
    return {name: text.strip() for name, text in _ASSIGNMENT.findall(code)}


def remember_cell(result: Any) -> None:
    if result is None:
        return
    typed.update(assignments(result.info.raw_cell))
    if cell_id := getattr(result.info, "cell_id", None):
        last_run[cell_id] = result.info.raw_cell
    error = result.error_before_exec or result.error_in_exec
    if not (error or cell_errors):
        return
    for name, was_defined in _definitions(result.info, error):
        if error and not was_defined:
            cell_errors[name] = error
        else:
            cell_errors.pop(name, None)


def _definitions(cell: Any, error: BaseException | None) -> Iterator[tuple[str, bool]]:
    """Each name that a cell sets out to define, and whether it got that far."""
    from IPython.core.inputtransformer2 import TransformerManager

    cell_id = getattr(cell, "cell_id", None) or ""  # an answer's cell has its exercise's name
    frames = traceback.walk_tb(error.__traceback__ if error else None)
    stop = next((line for frame, line in frames if frame.f_code.co_name == "<module>"), 0)
    try:
        statements = ast.parse(TransformerManager().transform_cell(cell.raw_cell)).body
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        yield from ((name, False) for name in [cell_id, *_DEFINITION.findall(cell.raw_cell)])
        return
    yield cell_id, False
    for statement in statements:
        for name in _bound(statement):
            yield name, (statement.end_lineno or 0) < stop


def _bound(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, other_name):
            yield other_name or name
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bound(child)
