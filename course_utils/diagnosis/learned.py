"""Faults that both paths share, because they lie in the labels or in what the model has learned."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, median
from typing import Any

from ..arithmetic.arguments import plain
from ..support.waiting import progress
from .findings import Finding, finding
from .harness import SAME_SHAPE
from .pairs import UserPair
from .paths import Paths
from .probe import ProbeRun

UNKNOWN = re.compile(r"[<\[]\|?unk(nown)?\|?[>\]]|⁇", re.IGNORECASE)
# A model that has hardly been trained also ignores its source or never ends. That is no bug.
FLUENT = 0.7


def unknown_in_sources(free: list[ProbeRun], right: list[bool]) -> Iterator[Finding]:
    """A source shows its unknown tokens only if it is text, or prints as text as a Prompt does."""
    wrong = [run for run, ok in zip(free, right, strict=True) if not ok]
    suspects = [run for run in wrong if getattr(run.source, "may_hold_unknown", True)]
    if damaged := [run for run in suspects if UNKNOWN.search(str(run.source))]:
        found = finding(
            "unknown-source-tokens",
            f"The model gets {len(wrong)} of {len(free)} outputs wrong, and {len(damaged)} of "
            f"those have the unknown token in their source. "
            f"One is {str(damaged[0].source)!r:.200}.",
        )
        is_the_cause = len(damaged) >= max(len(wrong) / 2, len(free) / 10)
        yield found if is_the_cause else replace(found, verdict=None)


def unknown_tokens(paths: Paths, pairs: list[UserPair]) -> Iterator[Finding]:
    tokens = {token for _, target in pairs for token in target}
    unknown = {token for token in tokens if UNKNOWN.fullmatch(paths.text([token]).strip())}
    if damaged := [target for _, target in pairs if unknown.intersection(target)]:
        found = finding(
            "unknown-tokens",
            f"{len(damaged)} of {len(pairs)} targets hold the unknown token. One of them is "
            f"{paths.text(damaged[0])!r:.200}.",
        )
        # A few rare words in held-out text are normal.
        yield found if len(damaged) >= len(pairs) / 4 else replace(found, verdict=None)


def displaced(free: list[ProbeRun]) -> Iterator[Finding]:
    def accuracy(by: int) -> float:
        hits = [
            said == run.target[t + by]
            for run in free
            for t, said in enumerate(run.forced.best)
            if 0 <= t + by < len(run.target) - 1
        ]
        return fmean(hits or [0])

    by = max((1, -1, 2, -2), key=accuracy)
    in_place, moved = accuracy(0), accuracy(by)
    if moved <= max(in_place + 0.15, 2 * in_place):
        return
    rarely = f"It predicts the right token only {in_place:.0%} of the time."
    if by == -1:
        copies = f"The model repeats the token that it has just read {moved:.0%} of the time."
        yield finding("copies-its-input", f"{copies} {rarely}")
    else:
        yield finding(
            "predictions-displaced",
            f"The model is {abs(by)} {'ahead' if by > 0 else 'behind'}: row t predicts "
            f"target[t{by:+}] {moved:.0%} of the time. {rarely}",
        )


def never_predicts_end(paths: Paths, free: list[ProbeRun]) -> Iterator[Finding]:
    """A weak model misses the end too, but no more badly than it misses the other tokens."""
    if not paths.ends:
        return
    at_end = median(run.forced.true[-1] for run in free)
    elsewhere = median([log_p for run in free for log_p in run.forced.true[:-1]] or [0])
    said = Counter(run.forced.best[-1] for run in free)
    if said[paths.eos] < len(free) / 10 and (at_end < elsewhere - 3 or _is_fluent(free)):
        [(instead, times)] = said.most_common(1)
        guess = f" It predicts {paths.name(instead)} there in {times}: is that its end token?"
        yield finding(
            "never-predicts-end",
            f"After a whole true target, the model chooses the end token in {said[paths.eos]} of "
            f"{len(free)} pairs.{guess * (times > 0.8 * len(free))}",
        )


def source_unused(paths: Paths, free: list[ProbeRun], checks: list[str]) -> Iterator[Finding]:
    # Each target goes with a source whose own is no shorter, so the model can take that length.
    ordered = sorted(free, key=lambda run: len(run.target))
    swaps = [
        (run, other)
        for run, other in zip(ordered, ordered[1:], strict=False)
        if run.target != other.target and identity(run.source) != identity(other.source)
    ]
    if len(swaps) < max(5, len(free) / 10):
        return
    swaps = swaps[:: len(swaps) // 40 + 1]
    scored = [
        (run.forced, paths.score(other.source, run.target))
        for run, other in progress(swaps, "Swapping the sources")
    ]
    own, swapped = (-fmean(p for pair in scored for p in pair[side].true) for side in (0, 1))
    is_deaf = all(a.distance(b, len(a.true)) <= SAME_SHAPE / 10 for a, b in scored)
    is_fluent = _is_fluent(free)
    seen = (
        f"We gave the model a wrong source in {len(swaps)} pairs. "
        f"Its loss went from {own:.3f} to {swapped:.3f}."
    )
    if ignored := is_deaf or (is_fluent and swapped - own < 0.02 * own):
        yield finding("ignores-source", seen)
    else:
        checks.append(seen)
    [(output, times)] = Counter(tuple(run.output) for run in free).most_common(1)
    commonest_target = max(Counter(tuple(run.target) for run in free).values())
    paths_agree = sum(run.disagreement is not None for run in free) < len(free) / 2
    if times >= 0.8 * len(free) > 1.5 * commonest_target and (
        ignored or is_fluent or not paths_agree
    ):
        found = finding(
            "one-output",
            f"{times} of {len(free)} sources get the same output: "
            f"{paths.text(list(output))!r:.200}.",
        )
        yield found if paths_agree else replace(found, verdict="mismatch")


def _is_fluent(free: list[ProbeRun]) -> bool:
    return fmean(hit for run in free for hit in run.right(run.forced.best)) >= FLUENT


def identity(source: Any) -> str:
    """Equal for equal sources."""
    if isinstance(source, dict):
        return repr({name: identity(value) for name, value in source.items()})
    contents = plain(source)
    # Another object's repr may be the same for different contents.
    is_plain = isinstance(contents, str | int | float | list | None)
    return repr(contents) if is_plain else str(id(source))
