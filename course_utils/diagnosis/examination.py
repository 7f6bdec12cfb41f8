"""`diagnose`: every check in turn, the cheap explanations first."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Real
from statistics import fmean
from typing import Any

from ..models.alignment import edit_distance
from . import learned, serving
from .disagreements import explain_disagreements
from .findings import Broken, Finding
from .harness import check_blind_to_future, check_repeatable
from .paths import Paths, checked_pairs
from .probe import ProbeRun, probe_runs, summarise
from .report import Disagreement, Report, WrongOutput
from .verdict import gap, is_right, judge

WORST = 3


def diagnose(
    score: Callable[[Any, list[int]], Any],
    generate: Callable[[Any, list[int]], Any],
    pairs: Iterable[Any],
    eos: int = 2,
    *,
    generate_batch: Callable[[list[Any]], Any] | None = None,
    decode: Callable[[list[int]], Any] | None = None,
    is_right: Callable[[Any, list[int], list[int]], Any] | None = None,
    timeout: float = 30,
) -> Report:
    """Find out why a model validates well and generates badly.

    score(source, target): the forced path. Logits of shape (len(target), vocabulary), in which
        row t predicts target[t].
    generate(source, prefix): the serving path. The greedy continuation after `prefix`, as ids.
    pairs: held-out (source, target). A target has no start token, and ends in `eos`.
        The first 200 are used.
    generate_batch(sources): one output for each source, if you serve in batches.
    decode(ids): their text, with the special tokens left in.
    is_right(source, output, target): whether a whole output is right. Both end in `eos`.
    timeout: the seconds that one call may take.
    """
    optional = {"generate_batch": generate_batch, "decode": decode, "is_right": is_right}
    given = {name: function for name, function in optional.items() if function is not None}
    for name, function in {"score": score, "generate": generate, **given}.items():
        if not callable(function):
            raise TypeError(f"{name} must be a function, but is {function!r:.80}")
    if not isinstance(timeout, Real) or not timeout > 0:
        raise ValueError(f"timeout must be a number of seconds above 0, but is {timeout!r:.80}")
    paths = Paths(score, generate, eos, timeout, generate_batch, decode, is_right)
    held_out = checked_pairs(pairs, eos)
    checks, findings = [], list(learned.unknown_tokens(paths, held_out) if decode else [])
    try:
        checks.append(check_repeatable(paths, held_out))
        checks.append(check_blind_to_future(paths, held_out))
        runs = probe_runs(paths, held_out)
        serving.check_no_leak(runs)
        return _conclude(paths, runs, checks, findings)
    except Broken as fault:
        return Report("harness", [*findings, fault.finding], checks)


def _conclude(
    paths: Paths, runs: list[ProbeRun], checks: list[str], found: list[Finding]
) -> Report:
    free = [run for run in runs if run.k == 0]
    partings = list(explain_disagreements(paths, runs))
    # A displaced model also misses the end, and seems not to use its source.
    shared = list(learned.displaced(free)) or [
        *learned.never_predicts_end(paths, free),
        *learned.source_unused(paths, free, checks),
    ]
    found = [*found, *shared, *serving.runs_past_end(paths, free), *partings]
    if not partings:
        checks.append("The two paths agree on the same prefix.")
    if paths.generate_batch:
        found += (changed := list(serving.batch_changes_output(paths, free)))
        checks += [] if changed else ["An output is the same in a batch with the longest source."]

    right = [is_right(paths, run) for run in free]
    found = [*learned.unknown_in_sources(free, right), *found]
    report = _measure(paths, runs, right, checks, partings)
    for verdict in ("harness", "mismatch"):
        if any(each.verdict == verdict for each in found):
            found.sort(key=lambda each: (each.verdict != verdict, each.verdict is None))
            return replace(report, verdict=verdict, findings=found)
    judged = judge(paths, runs, right)
    return replace(
        report,
        verdict=judged.verdict,
        findings=[*judged.findings, *found],
        checks=[*report.checks, judged.reason],
    )


def _measure(
    paths: Paths,
    runs: list[ProbeRun],
    right: list[bool],
    checks: list[str],
    partings: list[Finding],
) -> Report:
    free = [run for run in runs if run.k == 0]
    by_position, aligned = gap(free, aligned=False), gap(free, aligned=True)
    forced = 1 - by_position.errors
    self_fed = fmean(hit for run in free for hit in run.right(run.output))
    exact = fmean(run.output == run.target for run in free)
    said, true = fmean(len(run.output) for run in free), fmean(len(run.target) for run in free)
    lines = [
        f"Token accuracy on {len(free)} pairs: {forced:.1%} forced, {self_fed:.1%} self-fed.",
        f"The gap is {by_position} by position, and {aligned} aligned.",
        f"Exact match: {exact:.0%}." + f" Right: {fmean(right):.0%}." * bool(paths.is_right),
        f"Mean length: {said:.1f} tokens in the outputs, and {true:.1f} in the targets.",
    ]
    if endless := sum(paths.eos not in run.output for run in free):
        lines.append(f"{endless} outputs are longer than their targets, and have no end token.")

    wrong = [run for run, ok in zip(free, right, strict=True) if not ok]
    wrong.sort(key=lambda run: -edit_distance(run.output, run.target) / len(run.target))
    worst = [
        WrongOutput(
            run.pair, _cut(run.source), *(_cut(paths.text(t)) for t in (run.target, run.output))
        )
        for run in wrong[:WORST]
    ]
    first = None
    for run in sorted(runs, key=lambda run: run.k) if partings else []:
        if at := run.disagreement:
            before = _cut(paths.text(run.output[: at.t]))
            stops = run.end_supplied and at.said == paths.eos
            said_there = "nothing more" if stops else paths.name(at.said)
            first = Disagreement(run.pair, at.t, before, paths.name(at.wanted), said_there)
            break
    return Report(
        "inconclusive",
        checks=[*checks, *lines],
        forced_accuracy=forced,
        self_fed_accuracy=self_fed,
        aligned_gap=aligned.size,
        exact_match=exact,
        success=fmean(right),
        output_length=said,
        target_length=true,
        worst=worst,
        first_disagreement=first,
        probe=summarise(runs),
    )


def _cut(value: Any, longest: int = 300) -> str:
    text = str(value)
    return text if len(text) <= longest else f"{text[: longest // 2]} … {text[-longest // 2 :]}"
