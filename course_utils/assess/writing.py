"""Makers of parts. They make plain data, so a paper can be stored with all that marks it."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from .parts import THREE_DECIMALS, Mistake, Part
from .questions import DrawAgain
from .running import result_of
from .working import WorkedStep, printed, rounded


@dataclass(frozen=True)
class MultipleChoice:
    """A lesson's forecast, or one question of its self-test."""

    ask: str
    right: int  # counted from 1
    choices: Sequence[tuple[str, str]]  # each with the reply that it gets

    def part(self) -> Part:
        replies = dict(self.choices)
        part = choice("", self.ask, self.choices[self.right - 1][0], replies)
        return replace(part, choices=list(replies))  # in the order in which they were written


@dataclass(frozen=True)
class Fault:
    """Text of a sound program, what takes its place, and a second way to put that right."""

    sound: str
    broken: str
    other_mend: str
    why: str


def number(
    name: str,
    ask: str,
    key: float,
    worked: Sequence[str],
    slips: Mapping[str, float],
    *,
    carried: str = "",
    decimals: int = 3,
    roundings: float = 1,
    points: float = 1,
) -> Part:
    """An answer may be off by what it costs to round to `decimals`, `roundings` times over."""
    if not all(isinstance(says, str) for says in slips):
        raise TypeError(f"in {name}, each slip is a message, a colon, and then its wrong answer")
    return Part(
        name=name,
        ask=_with_precision(ask, decimals),
        points=points,
        reference=float(key),
        worked=_steps(worked),
        mistakes=[Mistake(float(value), says) for says, value in slips.items()],
        tolerance=roundings * _cost_of_rounding(decimals),
        carried=carried,
    )


def calculation(
    name: str,
    ask: str,
    key: float,
    steps: Sequence[WorkedStep],
    mistakes: Sequence[Mistake],
    *,
    given: Mapping[str, Any] | None = None,
    roundings: float = 1,
) -> Part:
    """A number whose working adds up as it is printed. A mistake may be a function of `given`."""
    worked = [f"{step} = {printed(value)}" for step, value in steps]
    part = number(name, ask, key, worked, {}, roundings=roundings)
    values = [float(result_of(part, each.answer, given or {})) for each in mistakes]
    if rounded(steps[-1][1]) != rounded(key):
        raise DrawAgain  # the rounded steps would not end in what a calculator gives
    if any(abs(a - b) <= 3 * part.tolerance for a, b in combinations(values, 2)):
        raise DrawAgain  # two mistakes could not be told apart
    named = zip(values, mistakes, strict=True)
    return replace(part, mistakes=[Mistake(value, each.advice) for value, each in named])


def choice(name: str, ask: str, key: str, replies: Mapping[str, str], *, points: float = 1) -> Part:
    """`replies` says, for each choice, what is true of it."""
    if not isinstance(replies, Mapping) or key not in replies:
        raise TypeError(f"in {name}, replies must be a dict with a message for {key!r} too")
    return Part(
        name=name,
        ask=ask,
        points=points,
        reference=key,
        worked=[replies[key]],
        mistakes=[Mistake(each, says) for each, says in replies.items() if each != key],
        choices=sorted(replies),
    )


def function(
    name: str,
    ask: str,
    solution: str,
    worked: Sequence[str],
    slips: Mapping[str, str],
    *,
    example: str,
    trial: Callable[..., Any],
    given: Mapping[str, Any] | None = None,
    decimals: int = 3,
    points: float = 3,
) -> Part:
    """An answer is right if `trial(answer, **given)` returns what it does for the solution.

    The source of `trial` is stored, so it may use only `math`, `np` and what it imports itself.
    """
    def_line = solution.strip().partition("\n")[0]
    call = f"{trial.__name__}(answer, **{dict(given or {})!r})"
    return Part(
        name=name,
        ask=_with_precision(ask, decimals),
        points=points,
        reference=solution.strip(),
        worked=_steps(worked),
        mistakes=[Mistake(source, says) for says, source in slips.items()],
        tolerance=_cost_of_rounding(decimals),
        start=f"{def_line}\n    return ...  # replace the dots with your answer",
        example=example.strip(),
        trial=f"{inspect.getsource(trial)}\ndef observe(answer):\n    return {call}\n",
    )


def mend(name: str, program: str, fault: Fault, **details: Any) -> Part:
    """`program` is sound. `details` are the keyword arguments of `function`."""
    if program.count(fault.sound) != 1:
        raise ValueError(f"the program must hold {fault.sound!r} exactly once")
    broken = program.replace(fault.sound, fault.broken).strip()
    ask = f"`{name}` has one fault. Fix it in any way that makes it do what is described."
    slips = {f"The fault is still there. {fault.why}": broken}
    return replace(
        function(name, ask, program, [fault.why], slips, **details),
        start=broken,
        also_right=program.replace(fault.sound, fault.other_mend).strip(),
    )


def explain(name: str, ask: str, model_answer: str, rubric: Mapping[str, str]) -> Part:
    """A point for each entry of `rubric`: what the student is told, and what the marker is."""
    told = " ".join(f"One point for {each}." for each in rubric)
    return Part(
        name=name,
        ask=f"{ask}\n\n*Rubric.* {told}",
        points=len(rubric),
        is_written=True,
        reference=model_answer,
        worked=[f"One point for {each}: {meaning}." for each, meaning in rubric.items()],
    )


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    """In Markdown."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _steps(worked: Sequence[str]) -> list[str]:
    return [worked] if isinstance(worked, str) else list(worked)


def _cost_of_rounding(decimals: int) -> float:
    return THREE_DECIMALS * 10 ** (3 - decimals)


def _with_precision(ask: str, decimals: int) -> str:
    """Three decimals are the rule of every paper and drill. Any other precision must be stated."""
    if decimals == 3:
        return ask
    places = {0: "a whole number", 1: "one decimal"}.get(decimals, f"{decimals} decimals")
    return f"{ask} Round the result to {places}."
