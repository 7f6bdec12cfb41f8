"""Losses and gaps, in nats. `p` is the probability given to the true token at each step."""

from typing import Any

import numpy as np

from .arguments import Floats, numbers, probabilities, probability, same_length


def step_losses(p: Any, floor: float = 0.0) -> Floats:
    """−log p for each step, with p clamped from below at `floor`. p = 0 gives infinity."""
    clamped = np.maximum(probabilities("p", p), probability("floor", floor))
    with np.errstate(divide="ignore"):
        return 0.0 - np.log(clamped)  # a bare minus would print p = 1 as -0.0


def sequence_loss(p: Any) -> float:
    """The loss of one sequence: the sum of its step losses."""
    return float(step_losses(p).sum())


def loss_gap(p_forced: Any, p_self_fed: Any) -> float:
    """Self-fed loss minus forced loss: positive when self-feeding is worse."""
    forced, self_fed = probabilities("p_forced", p_forced), probabilities("p_self_fed", p_self_fed)
    same_length(p_forced=forced, p_self_fed=self_fed)
    if not forced.all() and not self_fed.all():
        raise ValueError("p_forced and p_self_fed both hold a 0, and inf − inf has no value")
    return sequence_loss(self_fed) - sequence_loss(forced)


def expected_loss(loss_truth: Any, loss_own: Any, epsilon: float) -> Floats:
    """The mean loss of a step that is fed the true token with probability `epsilon`."""
    truth, own = numbers("loss_truth", loss_truth, 0), numbers("loss_own", loss_own, 0)
    same_length(loss_truth=truth, loss_own=own)
    epsilon = probability("epsilon", epsilon)
    if epsilon in (0, 1):  # a branch that is never taken costs nothing, even if it is infinite
        return (truth if epsilon else own)[()]
    return epsilon * truth + (1 - epsilon) * own
