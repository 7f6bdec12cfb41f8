"""The numbers and the examples in a report."""

from dataclasses import replace
from statistics import fmean
from typing import Any

from ..models.alignment import edit_distance
from .paths import Paths
from .probe import Divergence, ProbeRun
from .report import BUGS, Disagreement, Report, WrongOutput
from .verdict import gap, is_right

WORST = 3


def measured(report: Report, paths: Paths, free: list[ProbeRun]) -> Report:
    right = [is_right(paths, run) for run in free]
    by_position, aligned = gap(free, aligned=False), gap(free, aligned=True)
    forced = 1 - by_position.errors
    self_fed = fmean(hit for run in free for hit in run.right(run.output))
    said = fmean(len(paths.written(run.output)) for run in free)
    true = fmean(len(run.target) for run in free)
    lines = [
        f"{sum(right)} of {len(free)} outputs are right.",
        f"Token accuracy is {forced:.0%} forced, and {self_fed:.0%} self-fed.",
    ]
    if (by_position.size or aligned.size) and report.verdict not in BUGS:
        lines.append(f"After alignment, the gap is {aligned}.")
    if abs(said - true) > true / 10:
        lines.append(f"On average, an output has {said:.1f} tokens, and a target has {true:.1f}.")
    if paths.ends and (endless := sum(paths.eos not in run.output for run in free)):
        lines.append(f"{endless} outputs have no end token.")

    wrong = [run for run, ok in zip(free, right, strict=True) if not ok]
    wrong.sort(key=lambda run: -edit_distance(run.output, run.target) / len(run.target))
    worst = [
        WrongOutput(
            run.pair, _cut(run.source), *(_cut(paths.text(t)) for t in (run.target, run.output))
        )
        for run in wrong[:WORST]
    ]
    return replace(
        report,
        checks=[*report.checks, *lines],
        summary=[*lines, *report.summary],
        forced_accuracy=forced,
        self_fed_accuracy=self_fed,
        aligned_gap=aligned.size,
        exact_match=fmean(run.output == run.target for run in free),
        success=fmean(right),
        output_length=said,
        target_length=true,
        worst=worst,
    )


def described(paths: Paths, run: ProbeRun, at: Divergence) -> Disagreement:
    before = _cut(paths.text(run.output[: at.t]))
    stops = run.end_supplied and at.said == paths.eos
    said = "nothing more" if stops else paths.name(at.said)
    return Disagreement(run.pair, at.t, before, paths.name(at.wanted), said)


def _cut(value: Any, longest: int = 300) -> str:
    text = str(value)
    return text if len(text) <= longest else f"{text[: longest // 2]} … {text[-longest // 2 :]}"
