"""The stored comparisons: what each is judged by, and its results. methods.py trains them.

docs/cures.md says which methods were added after the first results had been seen.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..arithmetic.arguments import Floats
from ..arithmetic.seeds import paired_difference
from ..support.files import write_file
from ..support.layout import CourseError
from .store import FOLDER, rounded

FORMAT = 1
FRESH_SEEDS = range(10, 15)  # no cure's setting was chosen on these
TEN_SEEDS = range(10, 20)  # where the differences are small
Results = dict[int, dict[str, dict[str, Any]]]  # by seed, then method, then measure

FORCING, MORE_FORCING = "teacher forcing", "more forcing"
COOLER = "more forcing, temperature 0.7"
ANCHORS = (0, 0.1, 0.3, 1, 3, 10)
FOGS = (0.0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.14, 0.16)
ARMS = (2, 3, 4)
NULL_TASKS = ("reversal", "pronunciation", "captions")


def star_method(arm: int, teaching: str) -> str:
    return f"{teaching}, arms of {arm}"


@dataclass(frozen=True)
class Comparison:
    measure: str  # of whole outputs; more is better
    cures: tuple[str, ...]
    controls: tuple[str, ...]
    baseline: str = FORCING
    seeds: range = FRESH_SEEDS


COMPARISONS = {
    "search-reversal": Comparison("success", ("beam of 5",), (MORE_FORCING, "sampling")),
    "search-words": Comparison("success", ("beam of 5",), (MORE_FORCING, "sampling")),
    "waves": Comparison(
        "in_bounds",
        (
            "noise on the inputs",
            "own frames, relabelled",
            "own frames, stale",
            "rollout from the start",
            "through the rollout",
            "scheduled sampling",
        ),
        (MORE_FORCING, "more forcing, both removed", "more forcing, wider cut"),
    ),
    "driving": Comparison("on_road", ("DAgger",), (MORE_FORCING, "greedy steering")),
    "expert": Comparison(
        "success",
        ("own prefixes, expert's targets",),
        (MORE_FORCING, "beam of 5", "true prefixes, expert's targets"),
    ),
    "distil": Comparison(
        "novel",
        ("own prefixes, reverse KL, tuned",),
        ("more forcing, tuned", "true, reverse, for longer, tuned"),
        baseline="teacher forcing, tuned",
        seeds=TEN_SEEDS,
    ),
    "reward": Comparison(
        "novel",
        ("anchor 0, tuned", "anchor 3, tuned"),
        ("more forcing, tuned", "more forcing, redrawn"),
        baseline="teacher forcing, tuned",
        seeds=TEN_SEEDS,
    ),
    "fog": Comparison(
        "on_road",
        ("DAgger", "a shaky expert"),
        (
            MORE_FORCING,
            "more forcing, sampled turns",
            "more forcing, mean turn",
            "not fed its last turn",
            "noise on the inputs",
        ),
    ),
    "star": Comparison(
        "success",
        (star_method(4, "backwards"), star_method(4, "blanks")),
        (star_method(4, MORE_FORCING), star_method(4, "more forcing and a beam")),
        baseline=star_method(4, "forwards"),
    ),
    "null": Comparison("aligned_gap", (), ()),  # each model beside its null, with no cure
}


def compared(name: str, measure: str | None = None) -> dict[str, Any]:
    """For each method that has the measure, an array with one entry for each seed."""
    measure = measure or _comparison(name).measure
    seeds = list(stored(name).values())
    having = [method for method, measures in seeds[0].items() if measure in measures]
    if not having:
        known = dict.fromkeys(key for measures in seeds[0].values() for key in measures)
        raise ValueError(f"measure must be one of {', '.join(known)}, but is {measure!r}")
    return {each: np.array([seed[each][measure] for seed in seeds], float) for each in having}


def margins(name: str, cure: str) -> dict[str, Floats]:
    """Seed by seed, how far a cure is ahead of teacher forcing and of each control."""
    scores = compared(name)
    rivals = (COMPARISONS[name].baseline, *COMPARISONS[name].controls)
    return {rival: scores[cure] - scores[rival] for rival in rivals}


def scoreboard(name: str, cure: str | None = None) -> str:
    """Each cure's lead over each rival, or that of one cure."""
    comparison = _comparison(name)
    lines = [
        f"Stored runs, on {len(comparison.seeds)} new seeds. A lead is a difference in percentage "
        "points."
    ]
    for each in [cure] if cure else comparison.cures:
        lines.append(f"\n{each + ', against':42}  lead    95% interval")
        for rival, lead in margins(name, each).items():
            mean, low, high, word = paired_difference(100 * lead)
            lines.append(f"  {rival:40}{mean:+z6.1f}  {low:+z6.1f} to {high:+z6.1f}  {word}")
    return "\n".join(lines)


@cache
def stored(name: str) -> Results:
    _comparison(name)
    return read(FOLDER / f"{name}.json")


def read(path: Path) -> Results:
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
        if content["format"] != FORMAT:
            raise ValueError(f"its format is {content['format']}, and not {FORMAT}")
        return {int(seed): methods for seed, methods in content["seeds"].items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CourseError(
            f"{path} cannot be read: {error}. Delete it if it is there, and run `course sweep "
            f"{path.stem}`."
        ) from None


def write(path: Path, results: Results) -> None:
    lines = ",\n".join(f'"{seed}": {json.dumps(rounded(each))}' for seed, each in results.items())
    write_file(path, f'{{"format": {FORMAT}, "seeds": {{\n{lines}\n}}}}\n'.encode())


def _comparison(name: str) -> Comparison:
    if name not in COMPARISONS:
        raise ValueError(f"name must be one of {', '.join(COMPARISONS)}, but is {name!r}")
    return COMPARISONS[name]


def results_table(name: str) -> str:
    """Every method of a comparison beside more forcing, as docs/cures.md shows it."""
    scores, rival = compared(name), _comparison(name).controls[0]
    lines = [f"| method | mean, % | lowest to highest | lead over {rival} |", "|---|---|---|---|"]
    for method, seeds in scores.items():
        mean, low, high, word = paired_difference(100 * (seeds - scores[rival]))
        lead = "" if method == rival else f"{mean:+z.1f} ({low:+z.1f} to {high:+z.1f}), {word}"
        spread = f"{100 * seeds.min():.0f} to {100 * seeds.max():.0f}"
        lines.append(f"| {method} | {100 * seeds.mean():.1f} | {spread} | {lead} |")
    return "\n".join(lines)
