"""Why generate and score choose different tokens after the same prefix.

Each explanation in turn may claim some of the runs that differ. The rest go on to the next.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import fmean, median_low
from typing import Any

from ..arithmetic.arguments import plain
from ..support.waiting import progress
from .findings import Finding, finding
from .paths import Paths
from .probe import Divergence, ProbeRun

RARE = 0.01  # of the runs; so few disagreements are put down to rounding
SOME, MOST = (
    0.3,
    0.8,
)  # of the disagreements: for a sign that seldom comes by chance, and one that may
ASKED_AGAIN = 24


@dataclass(frozen=True)
class DivergentRun:
    """A run in which the paths disagree, and the place where they first do."""

    run: ProbeRun
    at: Divergence


Claim = tuple[list[DivergentRun], Finding] | None


def explain_disagreements(paths: Paths, runs: list[ProbeRun]) -> Iterator[Finding]:
    left = [DivergentRun(run, run.disagreement) for run in runs if run.disagreement]
    enough = max(RARE * len(runs), len(left) / 10)
    for explanation in EXPLANATIONS:
        if len(left) > enough and (claim := explanation(paths, left)):
            claimed, found = claim
            taken = set(map(id, claimed))
            left = [each for each in left if id(each) not in taken]
            yield found


def _only_after_a_prefix(paths: Paths, cases: list[DivergentRun]) -> Claim:
    at_once = sum(each.at.t == each.run.k for each in cases)
    if not all(each.run.k for each in cases) or at_once < MOST * len(cases):
        return None
    evidence = f"The two paths differ in {len(cases)} runs, all of them after a given prefix."
    return cases, finding("prefix-not-used", evidence)


def _cut(paths: Paths, cases: list[DivergentRun]) -> Claim:
    early = [each for each in cases if each.at.said == paths.eos]
    free = [each for each in early if each.run.k == 0 and each.at.t]
    if len(free) < 2 or len(early) < SOME * len(cases):
        return None
    for counted, lengths in _lengths(free):
        if lengths.count(limit := max(lengths)) >= MOST * len(free):
            return early, finding(
                "cut-at-one-length",
                f"{lengths.count(limit)} outputs stop after exactly {limit} {counted}, where "
                "score would go on.",
            )
    return None


def _end_passed_over(paths: Paths, cases: list[DivergentRun]) -> Claim:
    """A ban on the end token leaves the runner-up. A hidden end token is followed by anything."""
    passed = [each for each in cases if each.at.wanted == paths.eos]
    if len(passed) < max(2, SOME * len(cases)) or _at_first_token(paths, cases, MOST):
        return None
    evidence = f"In {len(passed)} runs score would end, and generate goes on"
    if sum(len(each.at.ahead) == 1 for each in passed) >= MOST * len(passed):
        shortest = min(len(each.run.output) for each in passed)
        evidence += f" with its second choice. None of them is shorter than {shortest} tokens."
        return passed, finding("end-suppressed", evidence)
    if len(passed) < MOST * len(cases):
        return None
    evidence += ", as if it had said the end token and left it out of its output."
    return passed, finding("runs-past-end", evidence)


def _token_0(paths: Paths, cases: list[DivergentRun]) -> Claim:
    zeros = [each for each in cases if each.run.output[each.at.t :][:3] == [0, 0, 0]]
    if len(zeros) < MOST * len(cases):
        return None
    evidence = f"In {len(zeros)} tests, only the serving path repeats {paths.name(0)}."
    return zeros, finding("says-only-token-0", evidence)


def _suppressed(paths: Paths, cases: list[DivergentRun]) -> Claim:
    said = {token for each in cases for token in each.run.output[each.run.k :]}
    # Every token that score prefers is one that generate never says, anywhere.
    banned = [each for each in cases if said.isdisjoint(each.at.ahead) and len(each.at.ahead) < 4]
    tokens = Counter(each.at.wanted for each in banned)
    if len(banned) < max(5, MOST * len(cases), 3 * len(tokens)) or len(tokens) >= len(said) / 2:
        return None
    runs = [each.run for each in banned]
    echoes = fmean([t in _tokens(run.source) for run in runs for t in run.output[run.k :]])
    if echoes < SOME and all(each.at.wanted in _tokens(each.run.source) for each in banned):
        return None  # it avoids every token of its prompt, and not these in particular
    names = ", ".join(paths.name(token) for token, _ in tokens.most_common(5))
    evidence = f"In {len(banned)} runs score chooses a token that generate never says: {names}."
    return banned, finding("token-suppressed", evidence)


def _merged(paths: Paths, cases: list[DivergentRun]) -> Claim:
    doubled = [each for each in cases if each.run.output[: each.at.t][-1:] == [each.at.wanted]]
    if len(doubled) < max(3, 0.9 * len(cases)):
        return None
    evidence = (
        f"In {len(doubled)} runs score would say a token twice in a row, and generate does not."
    )
    return doubled, finding("parts-at-repeat", evidence)


def _at_a_repeat(paths: Paths, cases: list[DivergentRun]) -> Claim:
    """A rule against repeats takes the likeliest token that repeats less."""
    for with_source in (False, True):
        avoided = []
        for each in cases:
            repeat = min(_repeated(each, token, with_source) for token in each.at.ahead)
            is_runner_up = len(each.at.ahead) == 1  # a penalty may leave even a repeat on top
            if repeat > _repeated(each, each.at.said, with_source) or (
                repeat and is_runner_up and not with_source
            ):
                avoided.append((each, repeat))
        if len(avoided) >= max(3, 0.9 * len(cases)):
            n = min(repeat for _, repeat in avoided)
            return [each for each, _ in avoided], finding(
                "parts-at-repeat",
                f"In {len(avoided)} tests, the forced path chose "
                f"{'a token' if n == 1 else f'a {n}-gram'} that had already occurred in the "
                f"{'source or the ' * with_source}output. The serving path chose something else.",
            )
    return None


def _ends_early(paths: Paths, cases: list[DivergentRun]) -> Claim:
    early = [each for each in cases if each.at.said == paths.eos and each.at.t]
    if len(early) < max(2, MOST * len(cases)) or _in_the_loop(paths, early):
        return None
    evidence = f"In {len(early)} runs generate ends where score would go on, at various lengths."
    return early, finding("parts-at-end-token", evidence)


def _at_first_token(paths: Paths, cases: list[DivergentRun], share: float = SOME) -> Claim:
    free = [each for each in cases if each.run.k == 0]
    first = sum(each.at.t == 0 for each in free)
    if first < max(1, share * len(free)):
        return None
    evidence = (
        f"The two paths differ in {len(free)} outputs. In {first} of those they differ at the "
        "very first token."
    )
    if len(said := {each.at.said for each in free}) == 1 and first == len(free) > 4:
        evidence += f" There generate always writes {paths.name(*said)}. Is that token forced?"
    if len(cases) - len(free) < len(free):  # though most runs are given a prefix
        evidence += " After a true prefix they mostly agree, so check the start token first."
    return cases, finding("parts-at-first-token", evidence)


def _in_the_loop(paths: Paths, cases: list[DivergentRun]) -> Claim:
    """Hand generate the tokens that it said, as a prefix. Does it choose as score does now?"""
    later = [each for each in cases if each.at.t > each.run.k]
    if len(later) < MOST * len(cases):
        return None
    asked = later[:: len(later) // ASKED_AGAIN + 1]
    agreed = 0
    for each in progress(asked, "Asking again"):
        again, _ = paths.generate(each.run.source, each.run.output[: each.at.t])
        agreed += [*again, paths.eos][0] == each.at.wanted
    if agreed < MOST * len(asked):
        return None
    return cases, finding(
        "parts-from-second-token",
        f"In {len(later)} runs generate's first token is right, and a later one is not. Given "
        f"its own tokens as a prefix, it agrees with score again in {agreed} of {len(asked)}.",
    )


def _soon_after_the_first(paths: Paths, cases: list[DivergentRun]) -> Claim:
    """A loop that also reads its prefix one token at a time is not fixed by being given one."""
    steps = [each.at.t for each in cases if each.run.k == 0]
    if len(steps) < 10 or min(steps) == 0 or median_low(steps) > 2:
        return None
    return cases, finding(
        "parts-from-second-token",
        f"The paths always agree on the first token. They differ in {len(steps)} outputs, half "
        f"of them by step {median_low(steps) + 1}. A wrong start token can do this too.",
    )


def _past_one_length(paths: Paths, cases: list[DivergentRun]) -> Claim:
    free = [each for each in cases if each.run.k == 0]
    for counted, lengths in _lengths(free):
        least = min(lengths, default=0)
        if least >= 5 and sum(n <= least + 1 for n in lengths) >= max(5, 0.7 * len(free)):
            return cases, finding(
                "parts-past-one-length",
                f"The paths agree for the first {least} {counted}, and then most of the "
                f"{len(free)} outputs that differ do so at the next token.",
            )
    return None


def _unexplained(paths: Paths, cases: list[DivergentRun]) -> Claim:
    steps = [each.at.t + 1 for each in cases]
    second = sum(len(each.at.ahead) == 1 for each in cases)
    return cases, finding(
        "paths-disagree",
        f"The two paths differ in {len(cases)} runs, from step {min(steps)} to step {max(steps)}. "
        f"In {second} of them generate writes score's second choice.",
    )


def _lengths(cases: list[DivergentRun]) -> Iterator[tuple[str, list[int]]]:
    """How far each run had got. A causal model's limits count its prompt too."""
    yield "tokens", [each.at.t for each in cases]
    yield "tokens (with the source's)", [p.at.t + len(_tokens(p.run.source)) for p in cases]


def _repeated(case: DivergentRun, token: int, with_source: bool) -> int:
    """The length of the longest n-gram that would come again if `token` were said."""
    before = case.run.output[: case.at.t]
    if with_source:
        before = _tokens(case.run.source) + before
    said = [*before, token]
    # Grow the n-gram backwards from `token`, for as long as it also ends somewhere earlier.
    length = 0
    earlier_ends = list(range(len(before)))
    while True:
        wanted = said[-1 - length] if length < len(said) else None
        earlier_ends = [
            end for end in earlier_ends if end >= length and said[end - length] == wanted
        ]
        if not earlier_ends:
            return length
        length += 1


def _tokens(source: Any) -> list[int]:
    source = plain(source)
    return source if isinstance(source, list) and all(type(t) is int for t in source) else []


# The order matters: a narrow explanation must come before a broad one that fits its runs too.
EXPLANATIONS: list[Callable[[Paths, list[DivergentRun]], Claim]] = [
    _only_after_a_prefix,
    _token_0,
    _cut,
    _end_passed_over,
    _suppressed,
    _merged,
    _at_a_repeat,
    _ends_early,
    _at_first_token,
    _in_the_loop,
    _past_one_length,
    partial(_at_first_token, share=0.02),
    _soon_after_the_first,
    _unexplained,
]
