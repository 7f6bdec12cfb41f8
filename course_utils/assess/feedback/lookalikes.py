"""Wrong versions of any function's solution, each with what to tell an answer that is like it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

from ..parts import Part
from .mutants import mutants

_CUTS: list[tuple[Callable[[Any], Any], str]] = [
    (lambda x: x[:1], "uses only the first row or entry. Is a `return` inside your loop?"),
    (lambda x: x[-1:], "uses only the last row or entry. Does your loop overwrite its result?"),
    (lambda x: x[:-1], "leaves out the last row or entry. Look at where your loop or slice ends."),
    (lambda x: x[1:], "leaves out the first row or entry. Python counts from 0."),
    (lambda x: x[:, :-1], "leaves out the last step of each row."),
    (lambda x: x[:, 1:], "leaves out the first step of each row. Python counts from 0."),
    (lambda x: x.swapaxes(0, 1), "works along the wrong axis: it takes columns for rows."),
]


def lookalikes(part: Part) -> Iterator[tuple[Callable[..., Any], str]]:
    right, names = part.reference, list(part.cases[0] if part.cases else ())
    for first, second in combinations(range(len(names)), 2):
        says = f"`{names[first]}` and `{names[second]}` have changed places."
        yield partial(_swapped, right, first, second), says
    for cut, says in _CUTS:
        yield partial(_on_cut_inputs, right, cut), f"This {says}"
    for mutant in mutants(part.program):
        yield mutant.answer, f"Yours behaves like code that {mutant.fault}."
    for at, name in enumerate(names):
        for step, how in ((1, "greater"), (-1, "less")):
            says = f"Your code behaves as if `{name}` were 1 {how} than it is."
            yield partial(_moved, right, at, step), says


def _swapped(right: Callable[..., Any], first: int, second: int, *inputs: Any) -> Any:
    places = {first: second, second: first}
    return right(*(inputs[places.get(at, at)] for at in range(len(inputs))))


def _on_cut_inputs(right: Callable[..., Any], cut: Callable[[Any], Any], *inputs: Any) -> Any:
    return right(*(cut(each) if hasattr(each, "__len__") else each for each in inputs))


def _moved(right: Callable[..., Any], at: int, step: int, *inputs: Any) -> Any:
    is_whole = isinstance(inputs[at], int)
    return right(*inputs[:at], inputs[at] + step, *inputs[at + 1 :]) if is_whole else None
