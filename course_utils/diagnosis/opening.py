"""First tokens that the model cannot know, such as a language tag, and that serving supplies."""

from collections.abc import Iterator
from statistics import fmean

from .findings import Finding, finding
from .paths import Paths
from .probe import ProbeRun

LONGEST_OPENING = 4


def forced_opening(free: list[ProbeRun]) -> int:
    """How many true tokens generate always begins with, although score would choose others."""
    given = 0
    for n in range(1, LONGEST_OPENING + 1):
        # Tags are few, and text follows them. Anything more would be the answer itself.
        tags = {run.target[n - 1] for run in free if len(run.target) >= n}
        are_tags = len(tags) <= max(1, len(free) / 4) and _only_at(free, tags, n - 1)
        has_text = fmean(len(run.target) > n + 1 for run in free) > 0.5
        if not (are_tags and has_text and all(run.output[:n] == run.target[:n] for run in free)):
            break
        if any(run.forced.ahead_of(n - 1, t) for run in free for t in run.target[n - 1 : n]):
            given = n
    return given


def opening_not_forced(paths: Paths, runs: list[ProbeRun]) -> Iterator[Finding]:
    free = [run for run in runs if run.k == 0]
    tag = free[0].target[0]
    missed = [run for run in free if run.output[:1] != [tag] and not run.disagreement]
    helped = [run.output == run.target for run in runs if run.k]
    is_tag = all(run.target[0] == tag for run in free) and _only_at(free, {tag}, 0)
    if is_tag and len(missed) >= max(5, len(free) / 2) and helped and fmean(helped) >= 0.9:
        yield finding(
            "first-token-not-forced",
            f"Every target begins with {paths.name(tag)}, but {len(missed)} of {len(free)} outputs "
            f"do not. After a true beginning, {fmean(helped):.0%} of the outputs are right.",
        )


def _only_at(free: list[ProbeRun], tags: set[int], position: int) -> bool:
    """A tag is hardly ever part of the text that follows it."""
    return fmean(not tags.isdisjoint(run.target[position + 1 :]) for run in free) < 0.5
