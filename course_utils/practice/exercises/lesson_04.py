"""One-token outputs, and probabilities near zero."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...arithmetic import loss_gap, step_losses
from ..exercise import Exercise, Wrong
from .lesson_02 import GAP_MISTAKES
from .slips import log_slips


def clamped_total(p: Any, floor: float) -> float:
    return step_losses(p, floor).sum()


CLAMP_MISTAKES = {
    **log_slips(clamped_total),
    "min-for-max": lambda p, floor: step_losses(np.minimum(p, floor)).sum(),
}


def loss_from_logits(logits: Any, true_index: int) -> float:
    return np.logaddexp.reduce(logits) - logits[true_index]


def _naive_loss(logits: Any, true_index: int) -> float:
    return -np.log(np.exp(logits[true_index]) / np.exp(logits).sum())


def _shifted(logits: Any) -> Any:
    return logits - logits.max()


def _must_stay_finite(function: Callable[..., Any], logits: Any, true_index: int) -> Any:
    loss = function(logits, true_index)
    # exp() leaves the range of a float near 709, upwards and downwards.
    if logits.max() > 700 and isinstance(loss, float) and not np.isfinite(loss):
        raise Wrong("exp-overflow" if np.ptp(logits) < 700 else "far-apart-logits")
    return loss


EXERCISES = {
    "gap_with_end": Exercise(
        loss_gap,
        [{"p_forced": [0.7, 0.95], "p_self_fed": [0.7, 0.4]}],
        {**GAP_MISTAKES, "end-not-scored": lambda forced, own: 0},
        by_hand=True,
        tolerance=0.0011,
    ),
    "clamped_total": Exercise(
        clamped_total,
        [{"p": [0.5, 1e-12, 1e-3], "floor": 1e-6}],
        {
            **CLAMP_MISTAKES,
            "floor-ignored": lambda p, floor: clamped_total(p, 0),
            "mean-for-sum": lambda p, floor: clamped_total(p, floor) / len(p),
        },
        by_hand=True,
        tolerance=0.005,  # nine times the rounding of log 10, as the lesson works it
    ),
    "loss_from_logits": Exercise(
        loss_from_logits,
        [
            {"logits": [0.0, 1.0], "true_index": 0},
            {"logits": [2.0, -1.0, 0.5], "true_index": 2},
            {"logits": [1000.0, 1001.0], "true_index": 1},
            {"logits": [0.0, 1000.0, 5.0, 0.0], "true_index": 0},
        ],
        {
            **log_slips(loss_from_logits),
            "exp-overflow": _naive_loss,
            "far-apart-logits": lambda logits, index: _naive_loss(_shifted(logits), index),
            "half-shifted": lambda z, index: np.logaddexp.reduce(_shifted(z)) - z[index],
            "clamped-not-exact": lambda *given: min(loss_from_logits(*given), -np.log(1e-9)),
            "favourite-token": lambda logits, _: loss_from_logits(logits, logits.argmax()),
        },
        observe=_must_stay_finite,
    ),
}
