"""A solution with one small thing changed. Mutants test a check, and explain answers like them."""

import ast
import contextlib
import copy
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

AXIS = "works along the wrong axis. In a table, axis 0 runs down a column, and axis 1 along a row"
COMPARISON = "has one comparison wrong. Look at which way it points, and at the case of equal sides"
EQUALITY = "has `==` and `!=` mixed up in one comparison, so that it picks the wrong entries"
OFFSET = (
    "has a number that is wrong by 1. Look at where each range, slice and count starts and ends"
)
SIGN = "has one sign wrong. Look at each `+` and `-`, and at the order of each subtraction"
DIVISION = "has a product or a quotient wrong. Look at what is multiplied, and what divides what"
LOGIC = "joins two conditions wrongly. `&` needs both to hold, and `|` needs only one"
OVERWRITES = "replaces a running total at each step, where it should add to it with `+=`"

_SWAPS: dict[type, list[tuple[type, str]]] = {
    ast.Lt: [(ast.LtE, COMPARISON), (ast.Gt, COMPARISON)],
    ast.LtE: [(ast.Lt, COMPARISON), (ast.GtE, COMPARISON)],
    ast.Gt: [(ast.GtE, COMPARISON), (ast.Lt, COMPARISON), (ast.Eq, COMPARISON)],
    ast.GtE: [(ast.Gt, COMPARISON), (ast.LtE, COMPARISON)],
    ast.Eq: [(ast.NotEq, EQUALITY), (ast.GtE, COMPARISON), (ast.LtE, COMPARISON)],
    ast.NotEq: [(ast.Eq, EQUALITY), (ast.Gt, COMPARISON), (ast.Lt, COMPARISON)],
    ast.Add: [(ast.Sub, SIGN)],
    ast.Sub: [(ast.Add, SIGN)],
    ast.Mult: [(ast.Div, DIVISION)],
    ast.Pow: [(ast.Mult, "multiplies where it should raise to a power, with `**`")],
    ast.Div: [(ast.Mult, DIVISION), (ast.FloorDiv, "divides with `//`, which rounds down")],
    ast.BitAnd: [(ast.BitOr, LOGIC)],
    ast.BitOr: [(ast.BitAnd, LOGIC)],
    ast.Or: [(ast.And, "has `and` where it needs `or`")],
}
_PAIRS = [("sum", "mean"), ("min", "max"), ("argmin", "argmax"), ("all", "any"), ("tril", "triu")]
_CONFUSED = dict(_PAIRS) | {second: first for first, second in _PAIRS} | {"log_softmax": "softmax"}
_OFTEN_LEFT_OUT = {"exp", "log", "log_softmax", "softmax", "sqrt"}


@dataclass(frozen=True)
class Mutant:
    answer: Any
    fault: str  # completes "code that ..."
    source: str


@cache
def mutants(program: str) -> list[Mutant]:
    """Of the solution in an exercise's program."""
    names = re.findall(r"^    reference=(\w+),$", program, re.MULTILINE)
    if not names:
        return []
    namespace: dict[str, Any] = {"__name__": "exercise"}
    exec(program, namespace)
    solution = next(s for s in reversed(ast.parse(program).body) if _defines(s, names[-1]))
    found = []
    for changed, fault in _changes_within(solution):
        source, scope = ast.unparse(ast.fix_missing_locations(changed)), dict(namespace)
        # A value that cannot be worked out is no answer.
        with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
            exec(source, scope)
            found.append(Mutant(scope[names[-1]], fault, source))
    return found


def _defines(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return statement.name == name
    stored = (n for n in ast.walk(statement) if isinstance(getattr(n, "ctx", None), ast.Store))
    return any(getattr(node, "id", "") == name for node in stored)


def _changes_within(node: ast.AST) -> Iterator[tuple[Any, str]]:
    yield from _changes_of(node)
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            for changed, fault in _changes_within(value):
                yield _with(node, **{field: changed}), fault
        for at, item in enumerate(value if isinstance(value, list) else ()):
            for changed, fault in _changes_within(item) if isinstance(item, ast.AST) else ():
                yield _with(node, **{field: [*value[:at], changed, *value[at + 1 :]]}), fault


def _changes_of(node: ast.AST) -> Iterator[tuple[Any, str]]:
    for other, fault in _SWAPS.get(type(node), ()):
        yield other(), fault
    match node:
        case ast.Call(ast.Attribute(owner, name), inputs) if name in _OFTEN_LEFT_OUT:
            is_a_function = getattr(owner, "id", "") in ("np", "math", "torch")
            yield inputs[0] if is_a_function else owner, f"leaves out one `{name}`"
        case ast.keyword("axis" | "dim"):
            for axis in (0, 1, None):
                yield _with(node, value=ast.Constant(axis)), AXIS
        case ast.Call(ast.Attribute(attr="argmax"), [_]):
            yield _with(node, args=[ast.Constant(0)]), AXIS
        case ast.Call(ast.Name("len")) | ast.Constant(int()):
            for step in (ast.Add(), ast.Sub()):
                yield ast.BinOp(node, step, ast.Constant(1)), OFFSET
        case ast.UnaryOp(ast.USub(), operand):
            yield operand, SIGN
        case ast.UnaryOp(ast.Not(), operand):
            yield operand, "has one condition reversed"
        case ast.BinOp(left, ast.Sub() | ast.Div() as operator, right):
            fault = SIGN if isinstance(operator, ast.Sub) else DIVISION
            yield ast.BinOp(right, operator, left), fault
        case ast.AugAssign(target, ast.Add(), value):
            yield ast.Assign([target], value), OVERWRITES
        case ast.Attribute(attr=name) | ast.Name(id=name) if name in _CONFUSED:
            field = "attr" if isinstance(node, ast.Attribute) else "id"
            wrong = _CONFUSED[name]
            yield _with(node, **{field: wrong}), f"takes `{wrong}` where it needs `{name}`"


def _with(node: ast.AST, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
