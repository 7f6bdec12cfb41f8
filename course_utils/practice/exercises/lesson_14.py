"""The three probes, in miniature."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..exercise import Exercise

Score = Callable[[Any], Any]


def real_accuracy(reported: float, cells: int, real: int) -> float:
    return (reported * cells - (cells - real)) / real


def _changed(score: Score, target: Any, t: int, rows: slice) -> bool:
    other = target + (np.arange(len(target)) == t)
    return not np.allclose(score(target)[rows], score(other)[rows])


def peeks(score: Score, target: Any, t: int) -> bool:
    return _changed(score, target, t, slice(t + 1))


def a_sound_path(target: Any) -> Any:
    return np.outer(np.cumsum([1, *target[:-1]]), [1.0, -1.0])


def an_unshifted_path(target: Any) -> Any:
    return np.outer(np.cumsum(target), [1.0, -1.0])


def a_path_that_leaks_into_row_0(target: Any) -> Any:
    logits = a_sound_path(target)
    logits[0] += [target.sum(), 0]
    return logits


def _share_right(outputs: list[list[int]], targets: list[list[int]]) -> tuple[int, int]:
    pairs = list(zip(outputs, targets, strict=True))
    right = sum(a == b for output, target in pairs for a, b in zip(output, target, strict=False))
    return right, sum(map(len, targets))


def accuracy_after(outputs: list[list[int]], targets: list[list[int]], k: int) -> float:
    right, scored = _share_right(outputs, [target[k:] for target in targets])
    return right / scored


def _prefix_counted(outputs: list[list[int]], targets: list[list[int]], k: int) -> float:
    return accuracy_after([t[:k] + o for o, t in zip(outputs, targets, strict=True)], targets, 0)


def _short_forgiven(outputs: list[list[int]], targets: list[list[int]], k: int) -> float:
    cut = [t[: k + len(o)] for o, t in zip(outputs, targets, strict=True)]
    return accuracy_after(outputs, cut, k)


EXERCISES = {
    "real_accuracy": Exercise(
        real_accuracy,
        [{"reported": 0.85, "cells": 80, "real": 30}],
        {
            "padding-left-in": lambda reported, cells, real: reported,
            "padding-in-the-total": lambda reported, cells, real: reported - (cells - real) / cells,
            "percent-for-share": lambda *given: 100 * real_accuracy(*given),
            "padding-in-the-hits": lambda reported, cells, real: reported * cells / real,
        },
        by_hand=True,
    ),
    "peeks": Exercise(
        peeks,
        [
            {"score": an_unshifted_path, "target": [5, 3], "t": 0},
            {"score": a_sound_path, "target": [5, 3], "t": 0},
            {"score": a_sound_path, "target": [4, 7, 3, 6], "t": 2},
            {"score": an_unshifted_path, "target": [4, 7, 3, 6], "t": 2},
            {"score": a_path_that_leaks_into_row_0, "target": [4, 7, 3, 6], "t": 2},
        ],
        {
            "own-row-skipped": lambda score, target, t: _changed(score, target, t, slice(t)),
            "later-rows-compared": lambda score, target, t: _changed(score, target, t, slice(None)),
            "earlier-rows-skipped": lambda s, target, t: _changed(s, target, t, slice(t, t + 1)),
            "every-entry-must-change": lambda s, y, t: bool(
                (s(y) != s(y + (np.arange(len(y)) == t)))[: t + 1].all()
            ),
            "nothing-changed": lambda score, target, t: False,
        },
    ),
    "accuracy_after": Exercise(
        accuracy_after,
        [
            {"outputs": [[7, 9]], "targets": [[5, 7, 2]], "k": 1},
            {"outputs": [[6, 2]], "targets": [[5, 7, 6, 4, 2]], "k": 2},
            {
                "outputs": [[4, 2], [3, 8, 8, 8, 8, 2]],
                "targets": [[9, 4, 2], [6, 3, 5, 8, 2]],
                "k": 1,
            },
        ],
        {
            "probe-misaligned": lambda outputs, targets, k: accuracy_after(
                outputs, [target[: len(target) - k] for target in targets], 0
            ),
            "probe-misaligned/whole": lambda outputs, targets, k: accuracy_after(
                outputs, targets, 0
            ),
            "mean-of-row-means": lambda outputs, targets, k: np.mean(
                [accuracy_after([o], [t], k) for o, t in zip(outputs, targets, strict=True)]
            ),
            "true-prefix-counted": _prefix_counted,
            "short-output-forgiven": _short_forgiven,
        },
        convert=list,
    ),
}
