"""The arithmetic of the course, in numpy alone."""

from .losses import expected_loss, loss_gap, sequence_loss, step_losses
from .schedules import exponential_decay, inverse_sigmoid_decay, linear_decay

__all__ = [
    "expected_loss",
    "exponential_decay",
    "inverse_sigmoid_decay",
    "linear_decay",
    "loss_gap",
    "sequence_loss",
    "step_losses",
]
