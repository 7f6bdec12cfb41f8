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
    "But the references look like samples of this very model, and a perfect model of a random "
    "source would leave them in the same way. Pass is_right to say which outputs are wrong."
)

ADVICE = {
    "weak-model": "The model makes many errors even when it is forced, so changing what "
    "it is fed will not cure it. If the reference is the only right output, the model needs more "
    "training, more data or more weights. If other outputs are right too, pass is_right.",
    "healthy": "If outputs are still bad in use, compare your reported score with the self-fed "
    "accuracy here, and check that these pairs resemble real inputs.",
    "inconclusive": "No check found a bug. Read the outputs that are furthest from their "
    "targets: if they are acceptable, the model is acceptable too. More pairs may give a clearer "
    "verdict. If a source has several right outputs, set is_right to a function that checks them.",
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
    return bool(paths.is_right(run.source, list(run.output), list(run.target)))


def judge(paths: Paths, runs: list[ProbeRun], right: list[bool]) -> Judgement:
    """`right` holds the verdict on each free run."""
    free = [run for run in runs if run.k == 0]
    if len(free) < FEWEST_PAIRS:
        return Judgement("inconclusive", f"The probe needs at least {FEWEST_PAIRS} pairs.")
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
        "Its outputs leave the reference only at their very end."
        if np.isnan(own)
        else f"We aligned the tokens that follow the first error. A self-fed run gets {own:.0%} of "
        f"them right, and a forced run gets {control:.0%} right."
    )
    if errors + size <= SMALL and success >= 0.75:
        return Judgement("healthy", "Its outputs are good, forced and self-fed.")
    if errors <= POOR and size >= max(SMALL, MUCH_WORSE * errors, margin):
        if not own < LOST * control:
            others = "A good paraphrase could do the same, and so could a perfect model."
            return Judgement("inconclusive", f"{after} {others}")
        if not is_only_answer and looks_like_its_own_samples(free):
            return Judgement("inconclusive", f"{after} {LIKE_THE_NULL}")
        found = finding("compounding", f"One error leads to more errors. {after}")
        return Judgement("exposure-bias", "The model is much worse on its own prefixes.", [found])
    slips = []
    if errors <= POOR and by_position.size >= max(SMALL, 2 * size, by_position.margin):
        fates = [fate for run in free for _, fate in line_up(run.output, run.target)]
        slips.append(
            finding(
                "slips-out-of-line",
                f"In total, the outputs leave out {fates.count('missing')} tokens and add "
                f"{fates.count('extra')}, which moves correct tokens to wrong positions. "
                f"{after}",
            )
        )
    # Open-ended text is also hard to guess when forced, but self-fed it matches next to nothing.
    if size + margin < min(errors, 1 - errors) * MUCH_WORSE:
        return Judgement(
            "weak-model", "Most of its errors are there with a true prefix too.", slips
        )
    if errors > POOR:
        return Judgement(
            "inconclusive",
            "It is far from the reference when forced, and further when self-fed. Even a very good "
            "model of open-ended text looks like that.",
        )
    return Judgement(
        "inconclusive",
        "The gap that remains after alignment is too small to show its cause. See whether the gap "
        "shrinks with more training.",
        slips,
    )


def _where_many_are_right(
    paths: Paths, runs: list[ProbeRun], others: list[ProbeRun], wrong: list[ProbeRun]
) -> Judgement:
    """The control is the right outputs that differ: they show what mere leaving looks like."""
    own, control = (rejoined([(run.output, run.target) for run in rs]) for rs in (wrong, others))
    forced = rejoined([(run.forced.best, run.target) for run in wrong])
    if len(wrong) >= 5 and control > POOR and own < LOST * min(control, forced):
        found = finding(
            "compounding",
            "One error leads to more errors. "
            f"After its first difference from the reference, a wrong output has {own:.0%} of the "
            f"remaining tokens. A right output has {control:.0%}, and a forced run has "
            f"{forced:.0%}.",
        )
        return Judgement(
            "exposure-bias", "Its wrong outputs do not return to the reference.", [found]
        )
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
