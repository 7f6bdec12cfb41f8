"""`diagnose`: every check in turn, the cheap explanations first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from . import learned, serving
from .disagreements import explain_disagreements
from .findings import Broken
from .harness import check_blind_to_future, check_repeatable
from .measures import described, measured
from .opening import forced_opening, opening_not_forced
from .pairs import HeldOut, end_tokens
from .paths import Paths
from .probe import ProbeRun, probe_runs, summarise
from .report import Report
from .reported import Metric, check_reported, compare_reported
from .verdict import is_right, judge


@dataclass(frozen=True)
class Examined:
    report: Report  # with no measures yet
    paths: Paths
    free: list[ProbeRun]  # empty if a path is too broken to measure


def diagnose(
    score: Callable[[Any, list[int]], Any],
    generate: Callable[[Any, list[int]], Any],
    pairs: Iterable[Any],
    eos: int | Iterable[int] | None = 2,
    *,
    generate_batch: Callable[[list[Any]], Any] | None = None,
    decode: Callable[[list[int]], Any] | None = None,
    is_right: Callable[[Any, list[int], list[int]], Any] | None = None,
    reported: float | None = None,
    metric: Metric | None = None,
    timeout: float = 30,
) -> Report:
    """Find out why a model validates well and generates badly.

    score(source, target): the forced path. Logits of shape (len(target), vocabulary), in which
        row t predicts target[t].
    generate(source, prefix): the serving path. The greedy continuation after `prefix`, as ids.
    pairs: held-out (source, target). A target has no start token, and ends in `eos`.
        The first 200 are used.
    eos: the id of the end token, a list if there are several, or None if there is none.
    generate_batch(sources): one output for each source, if you serve in batches.
    decode(ids): their text, with the special tokens left in.
    is_right(source, output, target): whether a whole output is right. Both end in `eos`.
    reported: your own validation score, to test whether it was measured with teacher forcing.
    metric(outputs, targets): how that score is computed, if it is not an accuracy.
    timeout: the seconds that one call may take.
    """
    optional = {"generate_batch": generate_batch, "decode": decode, "is_right": is_right}
    check_arguments({"score": score, "generate": generate}, optional | {"metric": metric}, timeout)
    check_reported(reported, metric)
    ends = end_tokens(eos)
    paths = Paths(score, generate, ends, timeout, generate_batch, decode, is_right)
    return finished(examine(paths, HeldOut.of(pairs, ends)), reported, metric)


def check_arguments(needed: dict[str, Any], optional: dict[str, Any], timeout: Any) -> None:
    given = {name: function for name, function in optional.items() if function is not None}
    for name, function in (needed | given).items():
        if not callable(function):
            raise TypeError(f"{name} must be a function, but is {function!r:.80}")
    if not isinstance(timeout, Real) or not float(timeout) > 0:
        raise ValueError(f"timeout must be a number of seconds above 0, but is {timeout!r:.80}")


def examine(paths: Paths, held_out: HeldOut) -> Examined:
    paths = paths.ending_like([target for _, target in held_out.usable.values()])
    usable = {i: (source, paths.one_end(target)) for i, (source, target) in held_out.usable.items()}
    pairs = list(usable.values())
    unknown = list(learned.unknown_tokens(paths, pairs))
    report = Report("inconclusive", unknown).saying(*held_out.notes())
    try:
        report.checks.append(check_repeatable(paths, pairs))
        report.checks.append(check_blind_to_future(paths, pairs))
        runs = probe_runs(paths, usable)
        if given := forced_opening([run for run in runs if run.k == 0]):
            paths = replace(paths, given=given)
            runs = probe_runs(paths, usable)
            which = "the first token" if given == 1 else f"the first {given} tokens"
            report = report.saying(f"Serving supplies {which} of each target. That is no fault.")
        serving.check_no_leak(runs)
        return Examined(_conclude(report, paths, runs), paths, [r for r in runs if r.k == 0])
    except Broken as fault:
        return Examined(report.with_findings([fault.finding]), paths, [])


def finished(examined: Examined, reported: float | None, metric: Metric | None) -> Report:
    if not examined.free:
        return examined.report
    report = measured(examined.report, examined.paths, examined.free)
    if reported is None:
        return report
    return compare_reported(report, examined.paths, examined.free, reported, metric)


def _conclude(report: Report, paths: Paths, runs: list[ProbeRun]) -> Report:
    free = [run for run in runs if run.k == 0]
    right = [is_right(paths, run) for run in free]
    checks = list(report.checks)
    partings = list(explain_disagreements(paths, runs))
    # A displaced model also misses the end, and seems not to use its source.
    shared = list(learned.displaced(free)) or [
        *learned.never_predicts_end(paths, free),
        *learned.source_unused(paths, free, checks),
        *opening_not_forced(paths, runs),
    ]
    found = [*learned.unknown_in_sources(free, right), *report.findings, *shared]
    found += [*serving.runs_past_end(paths, free), *partings]
    first = None
    if partings:
        earliest = sorted(runs, key=lambda run: run.k)
        first = next(described(paths, r, r.disagreement) for r in earliest if r.disagreement)
    else:
        checks.append("The two paths agree on the same prefix.")
    if paths.generate_batch:
        found += (changed := list(serving.batch_changes_output(paths, free)))
        checks += [] if changed else ["An output is the same in a batch with the longest source."]

    report = replace(
        report, findings=[], checks=checks, first_disagreement=first, probe=summarise(runs)
    )
    if not any(each.verdict for each in found):
        judged = judge(paths, runs, right)
        found = [*judged.findings, *found]
        report = report.judged(judged.verdict, judged.reason)
    return report.with_findings(found)
