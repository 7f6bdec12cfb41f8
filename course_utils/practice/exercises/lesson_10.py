"""Free-running measures."""

from collections import Counter
from itertools import zip_longest
from typing import Any

from ...models.metrics import edit_distance, repeated_ngrams
from ...models.tokens import END, PAD
from ..exercise import Exercise
from .slips import Function


def faulty_distance(output: list[str], target: list[str], swap: int = 1, border: int = 1) -> int:
    row = [border * j for j in range(len(target) + 1)]
    for i, said in enumerate(output, 1):
        above, row = row, [border * i]
        for j, wanted in enumerate(target, 1):
            row.append(min(above[j] + 1, row[j - 1] + 1, above[j - 1] + swap * (said != wanted)))
    return row[-1]


def ngram_counts(tokens: list[str], n: int, stride: int = 1) -> list[int]:
    starts = range(0, len(tokens) - n + 1, stride)
    return list(Counter(tuple(tokens[i : i + n]) for i in starts).values())


def error_by_position(said: Any, target: Any) -> Any:
    return ((said != target) & (target != PAD)).sum(0) / (target != PAD).sum(0)


EDIT_MISTAKES: dict[str, Function] = {
    "step-by-step-mismatches": lambda *lists: sum(a != b for a, b in zip_longest(*lists)),
    "substitution-costs-two": lambda output, target: faulty_distance(output, target, swap=2),
    "length-difference": lambda output, target: abs(len(output) - len(target)),
}

EXERCISES = {
    "plastics_edits": Exercise(
        edit_distance,
        [
            {
                "output": ["P", "AE", "S", "T", "AH", "K", "S", "IH", "Z"],
                "target": ["P", "L", "AE", "S", "T", "IH", "K", "S"],
            }
        ],
        EDIT_MISTAKES,
        by_hand=True,
        convert=list,
    ),
    "edit_distance": Exercise(
        edit_distance,
        [
            {"output": ["K"], "target": ["T"]},
            {"output": [], "target": ["AY", "S"]},
            {"output": ["S", "IY"], "target": ["S", "IY"]},
            {"output": ["AE", "T"], "target": ["K", "AE", "T"]},
            {"output": ["S", "T", "AA", "P", "S"], "target": ["T", "IH", "P"]},
        ],
        {
            **EDIT_MISTAKES,
            "empty-prefix-is-free": lambda out, target: faulty_distance(out, target, border=0),
        },
        convert=list,
    ),
    "repeated_ngrams": Exercise(
        repeated_ngrams,
        [
            {"tokens": ["L", "L"], "n": 1},
            {"tokens": ["L"], "n": 2},
            {"tokens": ["L", "L", "L", "L"], "n": 2},
            {"tokens": ["M", "AA", "M", "AA", "M", "AA", "M"], "n": 3},
        ],
        {
            "last-ngram-missed": lambda tokens, n: repeated_ngrams(tokens[:-1], n),
            "kinds-of-repeat": lambda *given: sum(c > 1 for c in ngram_counts(*given)),
            "first-occurrence-counted": lambda *given: sum(
                c for c in ngram_counts(*given) if c > 1
            ),
            "ngrams-do-not-overlap": lambda t, n: sum(c - 1 for c in ngram_counts(t, n, stride=n)),
        },
        convert=list,
    ),
    "error_by_position": Exercise(
        error_by_position,
        [
            {"said": [[7, 5, END]], "target": [[7, 4, END]]},
            {
                "said": [[7, 4, 4], [8, END, 6], [5, 5, END]],
                "target": [[7, 4, END], [9, END, PAD], [5, 5, END]],
            },
        ],
        {
            "padding-counted": lambda said, target: (said != target).mean(0),
            "padding-in-the-divisor": lambda s, t: ((s != t) & (t != PAD)).mean(0),
            "padding-counted/errors": lambda s, t: (s != t).sum(0) / (t != PAD).sum(0),
            "accuracy-for-error": lambda said, target: 1 - error_by_position(said, target),
            "by-word-not-by-step": lambda said, target: error_by_position(said.T, target.T),
            "count-for-share": lambda said, target: ((said != target) & (target != PAD)).sum(0),
        },
    ),
}
