"""A user's held-out pairs and end tokens, checked and put into one form."""

import itertools
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..arithmetic.arguments import plain

MOST_PAIRS = 200
MOST_DROPPED = 0.2  # with more unusable pairs than this, the arguments are probably wrong
UserPair = tuple[Any, list[int]]


@dataclass(frozen=True)
class HeldOut:
    usable: dict[int, UserPair]  # by their places in the user's list
    dropped: dict[int, str]  # and why each of the others was left out

    @classmethod
    def of(cls, pairs: Iterable[Any], ends: list[int]) -> "HeldOut":
        read = {}
        for index, pair in enumerate(itertools.islice(pairs, MOST_PAIRS)):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise ValueError(f"pairs[{index}] must be (source, target), but is {pair!r:.80}")
            read[index] = pair[0], list(token_ids(pair[1], f"the target of pairs[{index}]"))
        dropped = {i: why for i, (_, target) in read.items() if (why := flaw(target, ends))}
        if len(dropped) > MOST_DROPPED * len(read) and ends:
            index = min(dropped)
            raise ValueError(
                f"the target of pairs[{index}] must end at its only eos = "
                f"{ends[0] if len(ends) == 1 else ends}, with no start token and no padding, but "
                f"is {read[index][1]!r:.80}.{_likely_eos([t for _, t in read.values()], ends)}"
            )
        return cls({i: pair for i, pair in read.items() if i not in dropped}, dropped)

    def __post_init__(self) -> None:
        if not self.usable and not self.dropped:
            raise ValueError("pairs is empty: give some held-out (source, target) pairs")
        if not self.usable:
            raise ValueError(" ".join(["No pair can be used.", *self.notes()]))

    def notes(self) -> list[str]:
        """One sentence for each reason to leave a pair out."""
        notes = []
        for reason in dict.fromkeys(self.dropped.values()):
            first, *others = (index for index, why in self.dropped.items() if why == reason)
            more = f" So were {len(others)} more, for the same reason." * bool(others)
            notes.append(f"pairs[{first}] was left out, because {reason}.{more}")
        return notes


def end_tokens(eos: Any) -> list[int]:
    if eos is None:
        return []
    try:
        return list(token_ids(eos if isinstance(plain(eos), Iterable) else [eos], "eos"))
    except TypeError:
        raise TypeError(f"eos must be an id, a list of ids or None, but is {eos!r:.80}") from None


def flaw(target: list[int], ends: list[int]) -> str | None:
    if not target:
        return "its target is empty"
    if set(ends) & set(target[:-1]):
        return "its target goes on after an end token"
    if ends and target[-1] not in ends:
        return "its target has no end token"
    return None


def token_ids(tokens: Any, name: str) -> Iterator[int]:
    problem = f"{name} must be a flat list of token ids, but is {tokens!r:.80}"
    if not isinstance(tokens := plain(tokens), Iterable):
        raise TypeError(problem)
    for token in tokens:
        if not hasattr(token, "__index__") or operator.index(token) < 0:
            raise TypeError(problem)
        yield operator.index(token)


def _likely_eos(targets: list[list[int]], ends: list[int]) -> str:
    """An end token is said once in every target, and only padding comes after it."""
    for token in reversed(targets[0]):
        if all(
            target.count(token) == 1 and len(set(target[target.index(token) + 1 :])) <= 1
            for target in targets
        ):
            return "" if token in ends else f" Every target ends in {token}: try eos={token}."
    return " If there are several end tokens, pass a list. If there is none, pass eos=None."
