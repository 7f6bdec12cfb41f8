"""The figures of stored runs. Each fetches its numbers here, and plots/ draws them."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..plots import causes, comparisons, failures, samples, scheduled_sampling
from ..plots.style import Picture
from . import setups
from .comparisons import (
    ANCHORS,
    ARMS,
    COMPARISONS,
    FOGS,
    FORCING,
    MORE_FORCING,
    NULL_TASKS,
    compared,
    margins,
    star_method,
    stored,
)
from .setups import MOLECULE_LENGTHS, TRIAL, WORD_LENGTHS, Setup
from .store import curves, finals, stored_repetition

# A panel's axis, and its measure: by position and aligned, if it has both.
AGAINST_THE_REFERENCE = {
    "outputs that are right": ["success"],
    "edits to the reference": ["edit_distance"],
    "recovery": ["self_fed_recovery", "self_fed_aligned_recovery"],
    "accuracy gap": ["accuracy_gap", "aligned_gap"],
}
# With no source, the others would hold one greedy string against unrelated references.
WITH_NO_SOURCE = {"outputs that are right": ["success"], "forced loss": ["forced_loss"]}
IN_THE_LAB = {
    "self-fed accuracy": ["self_fed_accuracy", "self_fed_aligned_accuracy"],
    "exact match": ["success"],
    "recovery": AGAINST_THE_REFERENCE["recovery"],
    "accuracy gap": AGAINST_THE_REFERENCE["accuracy gap"],
}
# The finding, and a second measure to show. The tests hold each finding to the runs.
FIGURES = {
    "search-reversal": ("On reversal, a beam adds about two points to the same model", "bleu"),
    "search-words": ("On pronunciation, a beam adds less than one point to the same model", "bleu"),
    "waves": (
        "Noise and relabelled frames keep the wave in bounds and moving. Stale targets freeze it",
        "motion",
    ),
    "driving": (
        "With no fog, DAgger beats a clone that samples, and loses to one that steers greedily",
        "forced_accuracy",
    ),
    "fog": (
        "Cars stay on the road when the states after an error have labels. More data is no help",
        "forced_accuracy",
    ),
    "star": (
        "Writing the path backwards always works. Longer training helps only sometimes",
        "forced_accuracy",
    ),
    "expert": (
        "Training on its own prefixes harms the model only when the targets are stale",
        "bleu",
    ),
    "distil": (
        "On-policy distillation beats longer training on novel molecules, but not on likeness",
        "likeness",
    ),
    "reward": (
        "An anchor of 3 beats longer training, but a second try for invalid molecules does better",
        "likeness",
    ),
}
# The rows of a figure that does not show them all. docs/cures.md has every one.
SHOWN = {
    "waves": [
        MORE_FORCING,
        "rollout from the start",
        "noise on the inputs",
        "own frames, stale",
        "own frames, relabelled",
    ],
    "fog": [FORCING, MORE_FORCING, "not fed its last turn", "noise on the inputs"]
    + ["a shaky expert", "DAgger"],
    "expert": [
        MORE_FORCING,
        FORCING,
        "true prefixes, expert's targets",
        "own prefixes, reference's targets",
        "own prefixes, expert's targets",
    ],
    "distil": [
        "teacher forcing, tuned",
        "more forcing, tuned",
        "true prefixes, forward KL, tuned",
        "own prefixes, forward KL, tuned",
        "true prefixes, reverse KL, tuned",
        "true, reverse, for longer, tuned",
        "own prefixes, reverse KL, tuned",
    ],
    "reward": [
        "teacher forcing, tuned",
        "more forcing, tuned",
        "anchor 0, tuned",
        "anchor 3, tuned",
        "more forcing, redrawn",
        "random C, N and O",
    ],
    "star": [
        star_method(arm, method)
        for arm in (3, 4)
        for method in ("forwards", MORE_FORCING, "backwards", "blanks")
    ],
}
# Where a stored name would mislead a reader of one figure.
RENAMED = {
    "waves": {MORE_FORCING: FORCING},  # it is no longer than the lesson's first model
    "expert": {FORCING: "true prefixes, reference's targets"},
}
HEADLINES = {
    "DAgger, in fog (18)": ("fog", "DAgger"),
    "noise, on waves (17)": ("waves", "noise on the inputs"),
    "relabelled frames, on waves (17)": ("waves", "own frames, relabelled"),
    "a backwards path, on the star (13)": ("star", star_method(4, "backwards")),
    "a beam, on reversal (16)": ("search-reversal", "beam of 5"),
    "an expert's targets, on captions (18)": ("expert", "own prefixes, expert's targets"),
    "distillation, on molecules (18)": ("distil", "own prefixes, reverse KL, tuned"),
    "an anchored reward, on molecules (19)": ("reward", "anchor 3, tuned"),
}


def loops_over_training() -> Picture:
    setup = TRIAL["captions"]
    shares = {
        (decoder, fault): curves(setup, decoder, fault)
        for decoder in ("greedy", "sampled")
        for fault in ("endless", "repeats")
    }
    return failures.draw_loops(curves(setup, "step")[0], shares)


def validity_by_length() -> Picture:
    groups = {n: finals(TRIAL["molecules"], "valid_by_length", n) for n in MOLECULE_LENGTHS}
    return failures.draw_validity(groups)


def carbon_chain(following: Sequence[Sequence[str]]) -> Picture:
    """`following[k]` holds what comes next in each real molecule that opens with k + 1 carbons."""
    return failures.draw_carbon_chain(following, finals(TRIAL["molecules"], "another_carbon"))


def drift_by_place() -> Picture:
    return failures.draw_drift(
        own=finals(setups.FORGETFUL, "drift", "self-fed"),
        true=finals(setups.FORGETFUL, "drift", "forced"),
        flawless=finals(setups.FORGETFUL, "flawless_drift"),
        planted=finals(setups.FORGETFUL, "planted_invention"),
    )


def one_cadence(task: str) -> Picture:
    measures = ("step", "forced_loss", "self_fed_loss", "success", "accuracy_gap", "aligned_gap")
    return failures.draw_checkpoints(task, {each: curves(TRIAL[task], each) for each in measures})


def severity() -> Picture:
    words, gaps = TRIAL["pronunciation"], ("accuracy_gap", "aligned_gap")
    widths = {str(width): setup for width, setup in setups.WIDTHS.items()}
    amounts = {f"{n:,}" if n else "all": setup for n, setup in setups.AMOUNTS.items()}
    by_cause = {
        "sounds in the word": [
            {n: finals(words, by, n) for n in WORD_LENGTHS}
            for by in ("gap_by_length", "aligned_gap_by_length")
        ],
        "width of the model": [_finals_of(widths, gap) for gap in gaps],
        "words to train on": [_finals_of(amounts, gap) for gap in gaps],
    }
    left_open = ("0", "1", "2", "3+")
    invalid = {n: 1 - finals(TRIAL["molecules"], "valid_by_structure", n) for n in left_open}
    return failures.draw_severity(by_cause, invalid)


def verdict(task: str, yours: Sequence[Mapping[str, Any]] = ()) -> Picture:
    """The three regimes on one task. `yours` is the history of a run to show beside them."""
    if task not in TRIAL:
        raise ValueError(f"task must be one of {', '.join(TRIAL)}, but is {task!r}")
    regimes = _under(TRIAL[task], *setups.REGIMES)
    panels = WITH_NO_SOURCE if task == "molecules" else AGAINST_THE_REFERENCE
    return _regimes(f"{task.capitalize()}, outputs right", regimes, panels, yours)


def transformer_verdict() -> Picture:
    regimes = _under(setups.TRANSFORMER, "forced", "scheduled", "two-pass")
    return _regimes("Transformer, outputs right", regimes, AGAINST_THE_REFERENCE)


def presets_verdict() -> Picture:
    """The live lab's three presets, and teacher forcing with the time that it saves."""
    return _regimes("Exact match", setups.PRESETS, IN_THE_LAB)


def caption_order() -> Picture:
    """Does scheduled sampling still harm captions when every reference has the same order?"""
    cases = {
        "random order": TRIAL["captions"],
        "fixed order": setups.ORDERED,
        "fixed order, no attention": setups.ORDERED_FORGETFUL,
    }
    success = {
        case: _finals_of(_under(setup, "forced", "scheduled"), "success")
        for case, setup in cases.items()
    }
    return scheduled_sampling.draw_caption_order(success)


def remedies() -> Picture:
    short = TRIAL["captions"]
    groups = {
        "teacher forcing,\ngreedy": finals(short, "greedy", "right"),
        "teacher forcing,\nsampled": finals(short, "sampled", "right"),
        "3× as long,\ngreedy": finals(setups.LONGER, "greedy", "right"),
        "3× as long,\nsampled": finals(setups.LONGER, "sampled", "right"),
        "scheduled\nsampling, greedy": finals(short.under("scheduled"), "greedy", "right"),
    }
    return scheduled_sampling.draw_remedies(groups)


def comparison(name: str) -> Picture:
    if name not in FIGURES:
        raise ValueError(f"name must be one of {', '.join(FIGURES)}, but is {name!r}")
    title, second = FIGURES[name]
    rows = SHOWN.get(name) or list(compared(name))
    labels = RENAMED.get(name, {})
    results = {
        measure: {labels.get(row, row): compared(name, measure)[row] for row in rows}
        for measure in (COMPARISONS[name].measure, second, "seconds")
    }
    return comparisons.draw_comparison(title, results)


def cures_at_a_glance() -> Picture:
    over_more, over_best, rivals = {}, {}, []
    for row, (name, cure) in HEADLINES.items():
        leads, controls = margins(name, cure), COMPARISONS[name].controls
        mean_leads = {control: leads[control].mean() for control in controls}
        best = min(mean_leads, key=mean_leads.__getitem__)
        over_more[row], over_best[row] = leads[controls[0]], leads[best]
        rivals.append(best)
    title = "Four cures beat longer training by tens of points, and the other four gain little"
    panels = {"longer training": over_more, "the best baseline": over_best}
    return comparisons.draw_leads(title, panels, rivals)


def null_gaps() -> Picture:
    gaps = compared("null")
    both = {
        task: {"the model": gaps[task], "its null model": gaps[f"{task}, null"]}
        for task in NULL_TASKS
    }
    return causes.draw_null(both)


def star_steps(teaching: str = "forwards", arm: int = 3) -> Picture:
    method = star_method(arm, teaching)
    if method not in compared("star"):
        raise ValueError(f"teaching must be forwards, backwards or blanks, and arm one of {ARMS}")
    by_step = compared("star", "forced_by_step")[method]
    return causes.draw_star_steps(teaching, by_step, compared("star")[method])


def fog_range() -> Picture:
    from ..plots import driving  # it loads torch, which lesson 20 does without

    on_road = compared("fog", "on_road_curve")
    return driving.draw_fog_range(FOGS, on_road[FORCING], on_road["DAgger"])


def repetition(copies: int, yours: Mapping[str, Any] | None = None) -> Picture:
    """`yours` is what `measure_repetition` returns, and is shown in place of the stored outputs."""
    if yours:
        return causes.draw_repetition([yours], copies, "DistilGPT-2, run here.")
    note = "Stored outputs of DistilGPT-2 on 12 sentences."
    return causes.draw_repetition(stored_repetition(), copies, note)


def anchored_samples(anchor: float) -> Picture:
    if anchor not in ANCHORS:
        raise ValueError(f"anchor must be one of {list(ANCHORS)}, but is {anchor!r}")

    def by_anchor(measure: str) -> dict[float, Any]:
        shares = compared("reward", measure)
        return {each: shares[f"anchor {each:g}"] for each in ANCHORS}

    first_seed = next(iter(stored("reward").values()))
    scores = first_seed[f"anchor {anchor:g}"]
    return samples.draw_anchors(anchor, by_anchor("valid"), by_anchor("novel"), scores)


def safety_over_training() -> Picture:
    from ..plots import waves  # it loads torch, which lesson 20 does without

    def curve(measure: str) -> Any:
        return compared("waves", f"{measure}_curve")[MORE_FORCING]

    return waves.draw_safety(curve("step"), curve("forced_error"), curve("in_bounds"))


def _under(setup: Setup, *regimes: str) -> dict[str, Setup]:
    return {regime: setup.under(regime) for regime in regimes}


def _finals_of(named: Mapping[str, Setup], measure: str) -> dict[str, Any]:
    return {name: finals(setup, measure) for name, setup in named.items()}


def _regimes(
    heading: str,
    regimes: Mapping[str, Setup],
    panels: Mapping[str, Sequence[str]],
    yours: Sequence[Mapping[str, Any]] = (),
) -> Picture:
    measures = [measure for panel in panels.values() for measure in panel]
    results = {measure: _finals_of(regimes, measure) for measure in measures}
    return scheduled_sampling.draw_regimes(heading, panels, results, yours[-1] if yours else None)
