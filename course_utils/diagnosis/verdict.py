"""What the free runs say of a model whose two paths are sound."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein

from ..models.alignment import edit_distance, line_up
from .findings import Finding, finding
from .learned import identity
from .paths import Paths
from .probe import ProbeRun

FEWEST_PAIRS = 20
# Conventions, not laws. The report gives the numbers, so that a reader can judge otherwise.
SMALL = 0.05  # an error rate or a gap that we do not worry about
POOR = 0.3  # a forced error rate at which the model is no longer good on true prefixes
MUCH_WORSE = 0.5  # self-feeding adds at least this share to the forced errors
LOST = 0.4  # it rejoins the reference less than this share of what the control does
STANDARD_ERRORS = 3  # chance alone goes further about 3 times in 1,000
PLAUSIBLE = 0.02  # a probability at which the model had allowed for the true token
LIKE_THE_NULL = (
    "The targets look like samples of this very model, so even a perfect model could have this "
    "gap. Pass is_right to say which outputs are wrong."
)

ADVICE = {
    "weak-model": "Train for longer, or use more data or a larger model. If outputs that differ "
    "from the target can be right too, pass is_right.",
    "healthy": "If outputs are still bad in use, check that these pairs are like the real inputs.",
    "inconclusive": "Read the outputs below, and decide whether they are acceptable. If a source "
    "has several right outputs, is_right must accept them all. More pairs may also give a "
    "clearer verdict.",
}


@dataclass(frozen=True)
class Judgement:
    verdict: str
    reason: str
    findings: Sequence[Finding] = ()


@dataclass(frozen=True)
class Gap:
    errors: float  # the forced error rate
    size: float
    margin: float  # two standard errors

    def __str__(self) -> str:
        return f"{100 * self.size:z.1f} ± {100 * self.margin:.1f} points"


def gap(free: list[ProbeRun], aligned: bool) -> Gap:
    def lost(run: ProbeRun, said: list[int]) -> int:
        wrong = edit_distance(said, run.target) if aligned else (~run.right(said)).sum()
        return min(wrong, len(run.target))

    forced = np.array([lost(run, run.forced.best) for run in free])
    more = np.array([lost(run, run.output) for run in free]) - forced
    lengths = np.array([len(run.target) for run in free])
    size = more.sum() / lengths.sum()
    # Pairs are independent of each other; the tokens in one are not.
    margin = 2 * np.linalg.norm(more - size * lengths) / lengths.sum()
    return Gap(float(forced.sum() / lengths.sum()), float(size), float(margin))


def rejoined(outputs: Sequence[tuple[list[int], list[int]]]) -> float:
    """Of the target tokens after an output's first error, the share that it still says.

    Only stretches of two or more count, since an alignment finds single tokens by chance.
    """
    said = remaining = 0
    for output, target in outputs:
        first = len(commonprefix([output, target]))
        if len(rest := target[first + 1 : -1]) >= 2:
            blocks = Levenshtein.opcodes(output[first:], target[first:-1]).as_matching_blocks()
            said += min(len(rest), sum(block.size for block in blocks if block.size >= 2))
            remaining += len(rest)
    return said / remaining if remaining else np.nan


def looks_like_its_own_samples(free: list[ProbeRun]) -> bool:
    """Whether it misses as often as it expects to, and had allowed for the tokens it missed."""
    confidence = np.exp([max(row.values()) for run in free for row in run.forced.top])
    p_of_truth = np.exp([log_p for run in free for log_p in run.forced.true])
    is_hit = np.concatenate([run.right(run.forced.best) for run in free])
    standard_error = np.sqrt(np.sum(confidence * (1 - confidence)))
    is_calibrated = abs(is_hit.sum() - confidence.sum()) <= STANDARD_ERRORS * standard_error
    return bool(is_calibrated and np.median(p_of_truth[~is_hit]) >= PLAUSIBLE)


def is_right(paths: Paths, run: ProbeRun) -> bool:
    if paths.is_right is None:
        return run.output == run.target
    return bool(paths.is_right(run.source, paths.written(run.output), list(run.target)))


def judge(paths: Paths, runs: list[ProbeRun], right: list[bool]) -> Judgement:
    """`right` holds the verdict on each free run."""
    free = [run for run in runs if run.k == 0]
    if len(free) < FEWEST_PAIRS:
        reason = f"A verdict needs {FEWEST_PAIRS} usable pairs, and there are only {len(free)}."
        return Judgement("inconclusive", reason)
    others = [r for r, ok in zip(free, right, strict=True) if ok and r.output != r.target]
    if paths.is_right and fmean(right) >= 1 - 2 * SMALL:
        return Judgement("healthy", "Nearly all its outputs are right.")
    if len(others) > SMALL * len(free):
        wrong = [run for run, ok in zip(free, right, strict=True) if not ok]
        return _where_many_are_right(paths, runs, others, wrong)
    if paths.is_right is None and _has_many_answers(free):
        return Judgement("inconclusive", "The same source comes with different targets.")
    return _against_the_reference(free, fmean(right), is_only_answer=bool(paths.is_right))


def _against_the_reference(free: list[ProbeRun], success: float, is_only_answer: bool) -> Judgement:
    aligned, by_position = gap(free, aligned=True), gap(free, aligned=False)
    errors, size, margin = aligned.errors, aligned.size, aligned.margin
    own = rejoined([(run.output, run.target) for run in free])
    control = rejoined([(run.forced.best, run.target) for run in free])
    after = (
        "Its outputs differ from the targets only at their very end."
        if np.isnan(own)
        else f"After its first error, the model gets {own:.0%} of the remaining tokens right. "
        f"With teacher forcing, it gets {control:.0%} right."
    )
    if errors + size <= SMALL and success >= 0.75:
        return Judgement("healthy", "Its outputs are good, forced and self-fed.")
    if errors <= POOR and size >= max(SMALL, MUCH_WORSE * errors, margin):
        if not own < LOST * control:
            others = "A good output in other words could do the same."
            return Judgement("inconclusive", f"{after} {others}")
        if not is_only_answer and looks_like_its_own_samples(free):
            return Judgement("inconclusive", LIKE_THE_NULL)
        found = finding("compounding", after)
        return Judgement("exposure-bias", "One error leads to more errors.", [found])
    slips = []
    if errors <= POOR and by_position.size >= max(SMALL, 2 * size, by_position.margin):
        fates = [fate for run in free for _, fate in line_up(run.output, run.target)]
        slips.append(
            finding(
                "slips-out-of-line",
                f"The outputs leave out {fates.count('missing')} tokens and add "
                f"{fates.count('extra')}. This moves right tokens to wrong positions.",
            )
        )
    # Open-ended text is also hard to guess when forced, but self-fed it matches next to nothing.
    if size + margin < min(errors, 1 - errors) * MUCH_WORSE:
        return Judgement(
            "weak-model", "The model makes most of its errors even when it is forced.", slips
        )
    if errors > POOR:
        return Judgement(
            "inconclusive",
            "Its outputs are far from the targets. That is normal if many outputs are right.",
        )
    reason = "The gap after alignment is too small to show its cause."
    if slips:
        reason = "Alignment removes most of the gap. The rest is too small to show its cause."
    return Judgement("inconclusive", reason, slips)


def _where_many_are_right(
    paths: Paths, runs: list[ProbeRun], others: list[ProbeRun], wrong: list[ProbeRun]
) -> Judgement:
    """The control is the right outputs that differ: they show what mere leaving looks like."""
    own, control = (rejoined([(run.output, run.target) for run in rs]) for rs in (wrong, others))
    forced = rejoined([(run.forced.best, run.target) for run in wrong])
    if len(wrong) >= 5 and control > POOR and own < LOST * min(control, forced):
        found = finding(
            "compounding",
            f"After its first difference from the target, a wrong output has {own:.0%} of the "
            f"remaining tokens. A right output has {control:.0%}.",
        )
        return Judgement("exposure-bias", "One error leads to more errors.", [found])
    latest = max(run.k for run in runs)
    helped = fmean(is_right(paths, run) for run in runs if run.k == latest)
    reason = (
        f"The task has many right outputs. If the model is given the first {latest} true tokens, "
        f"{helped:.0%} of its outputs are right."
    )
    return Judgement("weak-model" if helped < 1 - 2 * SMALL else "inconclusive", reason)


def _has_many_answers(free: list[ProbeRun]) -> bool:
    targets: dict[str, list[int]] = {}
    clashes = sum(targets.setdefault(identity(r.source), r.target) != r.target for r in free)
    return clashes > SMALL * len(free)
