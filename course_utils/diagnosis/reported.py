"""Was the score that the user reported measured with teacher forcing?"""

from collections.abc import Callable
from dataclasses import replace
from math import isfinite
from numbers import Real
from statistics import fmean
from typing import Any

from .findings import finding
from .paths import Paths
from .probe import ProbeRun
from .report import Report

# The user's pairs may not be ours, so two scores match if they differ by this share of the larger.
CLOSE = 0.03
Metric = Callable[[list[Any], list[Any]], float]


def check_reported(reported: Any, metric: Metric | None) -> None:
    if reported is None and metric is None:
        return
    if not isinstance(reported, Real) or not isfinite(reported):
        raise TypeError(f"reported must be your own score, as a number, but is {reported!r:.80}")
    if metric is None and not 0 <= float(reported) <= 1:
        raise ValueError(
            f"reported is {reported}, but an accuracy lies between 0 and 1. Write 93% as 0.93. "
            "For another kind of score, also pass its function as metric."
        )


def compare_reported(
    report: Report, paths: Paths, free: list[ProbeRun], reported: float, metric: Metric | None
) -> Report:
    measures = _both_ways(paths, free, metric)
    for name, (forced, self_fed) in measures.items():
        close = max(CLOSE * max(abs(forced), abs(self_fed)), abs(forced - self_fed) / 4)
        from_forced, from_self_fed = abs(reported - forced), abs(reported - self_fed)
        if min(from_forced, from_self_fed) > close:
            continue
        opening = f"Your score of {reported:.3g} matches"
        if abs(forced - self_fed) <= close:
            return report.saying(f"{opening} both the forced and the self-fed {name}.")
        if from_self_fed <= from_forced:
            return report.saying(f"{opening} the self-fed {name}, so it shows what users get.")
        found = finding(
            "reported-score-is-forced",
            f"{opening} the forced {name}, {forced:.3g}. Self-fed, it is {self_fed:.3g}.",
        )
        return replace(report, findings=[*report.findings, found])
    name, (forced, self_fed) = next(iter(measures.items()))
    found = finding(
        "reported-score-differs",
        f"Your score of {reported:.3g} matches neither the forced {name}, {forced:.3g}, nor the "
        f"self-fed one, {self_fed:.3g}.",
    )
    return replace(report, findings=[*report.findings, found])


def _both_ways(
    paths: Paths, free: list[ProbeRun], metric: Metric | None
) -> dict[str, tuple[float, float]]:
    """Each measure that the user may have meant: forced, and then self-fed."""
    targets = [run.target for run in free]

    def token_accuracy(outputs: list[list[int]]) -> float:
        return fmean(hit for run, o in zip(free, outputs, strict=True) for hit in run.right(o))

    def exact_match(outputs: list[list[int]]) -> float:
        return fmean(output == target for output, target in zip(outputs, targets, strict=True))

    measures = {"token accuracy": token_accuracy, "exact match": exact_match}
    if metric:
        measures = {"score": lambda outputs: float(metric(outputs, targets))}
    forced = [run.forced.best for run in free]
    self_fed = [paths.written(run.output) for run in free]
    return {name: (measure(forced), measure(self_fed)) for name, measure in measures.items()}
