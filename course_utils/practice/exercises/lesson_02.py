"""Totals and gaps."""

from typing import Any

import numpy as np

from ...arithmetic import loss_gap, sequence_loss, step_losses
from ..exercise import THREE_DECIMALS, Exercise
from .slips import log_slips


def running_gap(p_forced: Any, p_self_fed: Any) -> Any:
    return np.cumsum(step_losses(p_self_fed) - step_losses(p_forced))


TOTAL_MISTAKES = {
    **log_slips(sequence_loss),
    "mean-for-sum": lambda p: step_losses(p).mean(),
    "summed-probabilities": lambda p: p.sum(),
    "log-of-sum": lambda p: -np.log(p.sum()),
    "no-log": lambda p: p.prod(),
}
GAP_MISTAKES = {
    **log_slips(loss_gap, sign="gap-reversed"),
    "gap-as-ratio": lambda forced, own: sequence_loss(own) / sequence_loss(forced),
    "gap-per-token": lambda forced, own: loss_gap(forced, own) / len(own),
    "gap-of-probabilities": lambda forced, own: (forced - own).sum(),
    "no-baseline": lambda forced, own: sequence_loss(own),
}

EXERCISES = {
    "world_loss": Exercise(
        sequence_loss,
        [{"p": [0.55, 0.75, 0.9, 0.65, 0.98]}],
        TOTAL_MISTAKES,
        by_hand=True,
        tolerance=5 * THREE_DECIMALS,
    ),
    "cat_gap": Exercise(
        loss_gap,
        [{"p_forced": [0.6, 0.9, 0.8], "p_self_fed": [0.6, 0.3, 0.15]}],
        GAP_MISTAKES,
        by_hand=True,
        tolerance=4 * THREE_DECIMALS,
    ),
    "running_gap": Exercise(
        running_gap,
        [
            {"p_forced": [0.8], "p_self_fed": [0.4]},
            {"p_forced": [0.5, 0.9], "p_self_fed": [0.25, 0.3]},
            {"p_forced": [0.9, 0.5, 0.7, 0.6], "p_self_fed": [0.9, 0.2, 0.8, 0.1]},
        ],
        {
            **log_slips(running_gap, sign="gap-reversed"),
            "not-accumulated": lambda forced, own: step_losses(own) - step_losses(forced),
            "gap-as-ratio": lambda f, own: step_losses(own).cumsum() / step_losses(f).cumsum(),
            "gap-of-probabilities": lambda forced, own: (forced - own).cumsum(),
        },
        tolerance=6 * THREE_DECIMALS,
    ),
}
