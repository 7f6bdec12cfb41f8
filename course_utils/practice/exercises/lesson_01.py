"""The loss of a step, and of a sequence."""

from typing import Any

import numpy as np

from ...arithmetic import step_losses
from ..exercise import Exercise
from .slips import log_slips


def true_token_loss(p_true: float, p_favourite: float) -> Any:
    return step_losses(p_true)


def batch_losses(p: Any) -> Any:
    return step_losses(p).sum(axis=1)


EXERCISES = {
    "one_step_loss": Exercise(
        true_token_loss,
        [{"p_true": 0.22, "p_favourite": 0.65}],
        {
            **log_slips(true_token_loss),
            "favourite-token": lambda p_true, p_favourite: step_losses(p_favourite),
            "one-minus-p": lambda p_true, p_favourite: 1 - p_true,
        },
        by_hand=True,
    ),
    "p_from_loss": Exercise(
        lambda loss: np.exp(-loss),
        [{"loss": 1.4}],
        {
            "log-base-10": lambda loss: 10**-loss,
            "log-base-2": lambda loss: 2**-loss,
            "sign": np.exp,
            "one-minus-p": lambda loss: 1 - loss,
        },
        by_hand=True,
    ),
    "batch_losses": Exercise(
        batch_losses,
        [
            {"p": [[0.5, 0.2]]},
            {"p": [[0.9, 0.4], [0.3, 0.1]]},
            {"p": [[0.9, 0.8, 0.6], [1.0, 0.05, 0.7]]},
            {"p": [[0.5] * 2000]},
        ],
        {
            **log_slips(batch_losses),
            "mean-for-sum": lambda p: step_losses(p).mean(axis=1),
            "summed-probabilities": lambda p: p.sum(axis=1),
            "log-of-sum": lambda p: -np.log(p.sum(axis=1)),
            "product-underflows": lambda p: -np.log(p.prod(axis=1)),
            "wrong-axis": lambda p: step_losses(p).sum(axis=0),
            "whole-batch": lambda p: step_losses(p).sum(),
        },
        tolerance=0.002,
    ),
}
