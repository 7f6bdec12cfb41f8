"""Say how a wrong result stands to the right one, without saying what the right one is."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .. import mistakes
from ..comparing import is_number, leaves, same, shape
from ..parts import Advice

# An answer's results beside the right ones. The failing case comes first.
Pairs = list[tuple[Any, Any]]

_FACTORS = {
    100: "Your result is a hundred times too large, as if it were a percentage.",
    math.log(10): "You seem to mix up `np.log10` and `np.log`. Use the natural log.",
    math.log(2): "You seem to mix up `np.log2` and `np.log`. Use the natural log.",
}


def wrong_kind(got: Any, want: Any) -> Advice | str | None:
    """For a result that is not even the kind of thing that was asked for."""
    values = leaves(got)
    if got is None:
        return mistakes.PRINTS  # `total = print(...)`
    if isinstance(want, bool) and not isinstance(got, bool):
        return "The result should be one `True` or `False`. `any` or `all` makes one out of many."
    if any(isinstance(value, str) for value in values):
        return mistakes.TYPED_AS_TEXT
    if any(map(callable, values)):
        return mistakes.NOT_CALLED
    if isinstance(got, Iterator):
        return "Your result is a generator, which has computed nothing yet. Put it in `list(...)`."
    if not all(map(is_number, values)):
        odd = next(type(value).__name__ for value in values if not is_number(value))
        return f"The answer must be made of numbers, but yours contains a `{odd}`."
    if isinstance(got, bool) and not isinstance(want, bool):
        return mistakes.TRUTH_VALUE
    return None


def other_entries(got: Any, want: Any) -> str:
    """For a result that is not made of numbers, such as a list of strings."""
    if isinstance(want, list) and not isinstance(got, list):
        return f"The result should be a list, and yours is a `{type(got).__name__}`."
    if isinstance(want, list) and len(got) != len(want):
        return f"The result should have {len(want)} entries here, and yours has {len(got)}."
    if isinstance(want, list) and sorted(map(repr, got)) == sorted(map(repr, want)):
        return "The entries are right, but their order is not. Look at how you sort them."
    return "That is not the right result. Go through your code by hand for this input."


def not_finite(got: Any) -> Advice | str | None:
    floats = [value for value in leaves(got) if isinstance(value, float)]
    if any(map(math.isnan, floats)):
        return mistakes.NOT_A_NUMBER
    if any(map(math.isinf, floats)):
        return (
            "The result holds infinity. It comes from the log of 0, a division by 0, or `exp` of "
            "a large number."
        )
    return None


def relation(pairs: Pairs, tolerance: float) -> Advice | str | None:
    """A rule that turns every right result into the answer's."""

    def holds(rule: Callable[[Any], Any], backwards: bool = False) -> bool:
        try:
            with np.errstate(all="ignore"):
                return all(
                    same(made, rule(np.array(start, dtype=float)), tolerance)
                    for made, start in (pair[::-1] if backwards else pair for pair in pairs)
                )
        except (ArithmeticError, IndexError, TypeError, ValueError):
            return False

    got, want = pairs[0]
    wanted = [value for _, each in pairs for value in leaves(each)]
    if all(isinstance(value, bool) for value in wanted):
        if holds(lambda right: 1 - right):
            return (
                "Your result has `True` and `False` exchanged. Look for "
                "a `not` or a comparison that is reversed."
            )
        if isinstance(want, bool):
            return None
    if shape(got) != shape(want):
        for rule, says in _MISSING_STEPS:
            if holds(rule, backwards=True):
                return f"{_sizes(got, want)} {says}"
    for decimals in (2, 1):
        if all(same(leaves(g), [round(v, decimals) for v in leaves(w)], 1e-9) for g, w in pairs):
            return mistakes.COARSE_ROUNDING if shape(got) == shape(want) else None
    for rule, says in _rules(got, want, wanted, is_alone=len(pairs) == 1):
        if holds(rule):
            return says
    return None


_MISSING_STEPS: list[tuple[Callable[[Any], Any], str]] = [
    (np.squeeze, "The values are right, but they have an extra pair of brackets or axis."),
    (lambda yours: yours[0], "The values are right, but they have an extra pair of brackets."),
    (lambda yours: yours.sum(-1), "The entries are right so far, and still have to be added up."),
    (lambda yours: yours.mean(), "The entries are right so far, and still have to be averaged."),
    (lambda yours: yours[1:], "Your result has one extra entry at the beginning."),
    (lambda yours: yours[:-1], "Your result has one extra entry at the end."),
    (lambda yours: yours[-1], "Only the last of your entries is wanted."),
]


def _rules(
    got: Any, want: Any, wanted: list[Any], is_alone: bool
) -> Iterator[tuple[Callable[[Any], Any], str]]:
    yield np.negative, "The size is right, but the sign is wrong."
    yield np.abs, "The sign is lost: a result that should be negative comes out positive."
    if shape(want):
        yield np.transpose, "Rows and columns have changed places. Look at your axes."
        yield (lambda right: right[..., ::-1]), "The entries are right, but in reverse order."
        yield np.sort, "The entries are right, but they are sorted. Keep the order that is asked."
        yield (lambda right: right.cumsum(-1)), "Each entry has the earlier ones added to it."
        sizes = _sizes(got, want)
        yield np.sum, f"{sizes} You have added up entries that should stay apart."
        yield np.mean, f"{sizes} You have averaged entries that should stay apart."
        yield np.ravel, f"{sizes} The rows have been joined end to end."
        yield (lambda right: right[-1]), f"{sizes} You return only the last part of the result."
        yield (lambda right: right[0]), f"{sizes} You return only the first part of the result."
        yield (lambda right: right[..., :-1]), f"{sizes} The last entry is missing."
        yield (lambda right: right[..., 1:]), f"{sizes} The first entry is missing."
    if all(0 <= value <= 1 for value in wanted):
        yield (
            (lambda right: 1 - right),
            "Your result is the fraction or probability of the opposite event.",
        )
    if not is_alone or float(wanted[0]).is_integer():
        for step in (np.add, np.subtract):
            yield (
                lambda right, step=step: step(right, 1),  # type: ignore[misc]
                "Your result is wrong by exactly 1. Check where your count starts and ends.",
            )
    yield np.trunc, "The decimals are cut off. Look for `int`, `//` or an array of integers."
    yield np.round, "Your result is rounded to a whole number. Keep at least three decimals."
    if is_alone and float(wanted[0]).is_integer():  # small whole numbers fit a rule by chance
        return
    yield np.reciprocal, "You divided in the wrong order. Exchange the two numbers."
    yield np.log, "Your result is still a logarithm. Take its exponential."
    yield np.exp, "One step is missing. Take the logarithm of your result."
    yield (lambda right: np.exp(-right)), "Your result is still a probability. Take −log of it."
    yield (lambda right: -np.log(right)), "Your result is a loss, but we need the probability."
    for factor, says in _FACTORS.items():
        for scale in (factor,) if factor == 100 else (factor, 1 / factor):
            yield (lambda right, scale=scale: scale * right), says  # type: ignore[misc]
    if is_alone or shape(got) != shape(want):
        return
    yours, right_one = max(zip(leaves(got), leaves(want), strict=False), key=lambda p: abs(p[1]))
    if yours and right_one:
        says = "Every result is wrong by the same factor. Look at what you multiply or divide by."
        yield (lambda right: right * yours / right_one), says
    says = "Every result is wrong by the same amount. Look for a term that is extra or missing."
    yield (lambda right: right + yours - right_one), says


def difference(pairs: Pairs, tolerance: float) -> str:
    """What is left to say when no rule fits."""
    got, want = pairs[0]
    if shape(got) != shape(want) or len(leaves(got)) != len(leaves(want)):
        return f"{_sizes(got, want)} Print the shape after each step, to see where it changes."
    if len(pairs) > 2 and all(same(other, got, 0) for other, _ in pairs):
        return "Your function ignores its inputs, and always gives the same result."
    if isinstance(want, bool):
        return f"Yours says `{got}` for this input, which is wrong. Check it by hand."
    if not is_number(want):
        return f"The shape is right, but some entries are not.{_where(got, want, tolerance)}"
    says = f"Your number is too {'large' if got > want else 'small'}."
    if got < 0 <= want and all(is_number(right) and right >= 0 for _, right in pairs):
        return f"{says} It should not be negative here, so look at your signs."
    if len(pairs) > 2 and got > 1 and all(0 <= right <= 1 for _, right in pairs):
        return f"{says} A share or a chance cannot exceed 1, so look at what you divide by."
    if len(pairs) == 1 and 0.98 * abs(want) < abs(got) < 1.02 * abs(want):
        return f"{says} It is close, so look for a rounded step or a mistyped digit."
    return says


def _where(got: Any, want: Any, tolerance: float) -> str:
    both = zip(leaves(got), leaves(want), strict=True)
    wrong = [at for at, (yours, right) in enumerate(both) if not same(yours, right, tolerance)]
    if not wrong or len(leaves(want)) != math.prod(shape(want)):
        return ""
    index = [int(each) for each in np.unravel_index(wrong[0], shape(want))]
    return f" The {'only' if len(wrong) == 1 else 'first'} wrong one is at index {index}."


def _sizes(got: Any, want: Any) -> str:
    return f"The result should be {_size(want)}, and yours is {_size(got)}."


def _size(value: Any) -> str:
    size = shape(value)
    if len(leaves(value)) != math.prod(size):
        return f"a list of {size[0]} items of unequal sizes"
    if len(size) == 1:
        return f"a list of length {size[0]}"
    return f"a table of shape {size}" if size else "one number"
