"""Add to a report what users really get, and why that differs from greedy decoding."""

from collections.abc import Iterator
from dataclasses import replace
from os.path import commonprefix
from typing import Any

from ..examination import Examined
from ..findings import Finding, finding
from ..measures import described
from ..probe import Divergence, ProbeRun
from ..report import BUGS, Report
from ..verdict import FEWEST_PAIRS, SMALL
from .calls import Pretrained
from .comparing import PROMPT, RETRIED, Comparer
from .encoding import Tokenizing
from .formats import Encoded
from .settings import DEFAULT_LIMIT, SEARCH


def compare_with_serving(
    examined: Examined, calls: Pretrained, tokenizing: Tokenizing, encoded: Encoded
) -> Examined:
    comparer = Comparer(examined.paths, calls, tokenizing, encoded)
    greedy, report = examined.free, examined.report
    differences, search = comparer.differences(greedy), calls.serving.among(SEARCH)
    unsearched = comparer.served(greedy, differences) if differences else greedy
    served = comparer.served(greedy, differences | search) if search else unsearched
    report = replace(report, greedy_success=comparer.right(greedy) / len(greedy))

    found = list(_faults(comparer, greedy, unsearched, differences))
    if any(each.verdict for each in found):
        report = _with_first_disagreement(report, comparer, greedy, unsearched)
    elif changed := _changed(greedy, unsearched):
        names = [n for n in differences if _changes(comparer, changed, {n: differences[n]})]
        report = report.saying(_harmless(comparer, names or list(differences), greedy, unsearched))
    if _changed(unsearched, served):
        if penalty := _length_penalty(comparer, served, differences | search):
            found.append(penalty)
        else:
            names = [f"{name}={value}" for name, value in search.items()]
            report = report.saying(_harmless(comparer, names, unsearched, served))
    found += _default_limit(calls, greedy)
    report = _cured_by_serving(report, comparer.right(served) / len(served), len(served))
    return replace(examined, report=report.with_findings(found), free=served)


def _faults(
    comparer: Comparer, greedy: list[ProbeRun], served: list[ProbeRun], differences: dict[str, Any]
) -> Iterator[Finding]:
    right, before = comparer.right(served), comparer.right(greedy)
    plain = "plain greedy decoding" + " and the prompt of training" * (PROMPT in differences)
    effect = f"As served, {right} outputs are right. With {plain}, {before} are right."
    if right == before:
        effect = f"The outputs are further from their targets than with {plain}."
    is_worse = comparer.is_worse(greedy, served)
    causes = comparer.causes(greedy, served, differences) if is_worse else []
    for name in causes:
        yield comparer.blame(name, differences[name], effect, served)
    # These two are differences from training, so they are worth a word even if they do no harm.
    for name in [n for n in (PROMPT, "decoder_start_token_id") if n in differences.keys() - causes]:
        alone = comparer.served(greedy, {name: differences[name]})
        wrong = [run for run in _changed(alone, greedy) if not comparer.right([run])]
        found = comparer.blame(
            name, differences[name], f"{len(wrong)} wrong outputs depend on this.", alone
        )
        # Where many outputs are right, harm cannot be measured, but a stated difference is a fact.
        is_fault = name == PROMPT and comparer.encoded.is_stated and len(wrong) > len(greedy) / 2
        yield found if is_fault else replace(found, verdict=None)


def _length_penalty(
    comparer: Comparer, served: list[ProbeRun], settings: dict[str, Any]
) -> Finding | None:
    """Beam search is no fault, but its length penalty can be."""
    if "length_penalty" not in settings:
        return None
    without = comparer.served(served, settings | {"length_penalty": 1.0})
    if not comparer.is_worse(without, served):
        return None
    effect = f"Without it, {comparer.right(without)} of {len(served)} outputs are right."
    return comparer.blame("length_penalty", settings["length_penalty"], effect, served)


def _default_limit(calls: Pretrained, runs: list[ProbeRun]) -> Iterator[Finding]:
    long = sum(len(run.target) > DEFAULT_LIMIT for run in runs)
    if long and not calls.serving.is_told and not calls.serving.has_limit():
        evidence = (
            f"The model has no saved length limit, so generate stops after {DEFAULT_LIMIT} tokens "
            f"unless you pass one. That would cut {long} of these targets. We allowed more."
        )
        advice = "Check that serving passes max_new_tokens, and give it here in settings."
        yield replace(finding("cut-at-one-length", evidence), advice=advice, verdict=None)


def _cured_by_serving(report: Report, success: float, pairs: int) -> Report:
    """A model may rely on a setting. Then what it does without that setting is no fault."""
    cured = ("compounding", "slips-out-of-line", "first-token-not-forced", "never-predicts-end")
    kept = [each for each in report.findings if each.name not in cured]
    is_cured = success >= 1 - 2 * SMALL and success > (report.greedy_success or 0)
    if not is_cured or pairs < FEWEST_PAIRS or any(each.verdict in BUGS for each in kept):
        return report
    return replace(report, findings=kept).judged(
        "healthy", "As it is served, its outputs are good."
    )


def _harmless(
    comparer: Comparer, names: list[str], before: list[ProbeRun], after: list[ProbeRun]
) -> str:
    return (
        f"{len(_changed(before, after))} outputs change because of {', '.join(names)}. That is no "
        f"bug. With this, {comparer.right(after)} are right, and without it, "
        f"{comparer.right(before)}."
    )


def _changed(before: list[ProbeRun], after: list[ProbeRun]) -> list[ProbeRun]:
    return [b for b, a in zip(before, after, strict=True) if b.output != a.output]


def _changes(comparer: Comparer, runs: list[ProbeRun], setting: dict[str, Any]) -> bool:
    return bool(_changed(runs[:RETRIED], comparer.served(runs[:RETRIED], setting)))


def _with_first_disagreement(
    report: Report, comparer: Comparer, greedy: list[ProbeRun], served: list[ProbeRun]
) -> Report:
    for before, after in zip(greedy, served, strict=True):
        t = len(commonprefix([before.output, after.output]))
        if t < min(len(before.output), len(after.output)) and not report.first_disagreement:
            at = Divergence(t, after.output[t], [before.output[t]])
            return replace(report, first_disagreement=described(comparer.paths, after, at))
    return report
