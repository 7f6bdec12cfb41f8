"""The coin and its expectation."""

from ...arithmetic import expected_loss
from ..exercise import Exercise

MIXTURE_MISTAKES = {
    "epsilon-swapped": lambda truth, own, epsilon: expected_loss(truth, own, 1 - epsilon),
    "plain-average": lambda truth, own, epsilon: (truth + own) / 2,
    "one-branch": lambda truth, own, epsilon: epsilon * truth,
    "one-branch/own": lambda truth, own, epsilon: (1 - epsilon) * own,
}


def epsilon_for(loss_truth: float, loss_own: float, wanted: float) -> float:
    return (loss_own - wanted) / (loss_own - loss_truth)


EXERCISES = {
    "mixed_loss": Exercise(
        expected_loss,
        [{"loss_truth": 0.45, "loss_own": 2.1, "epsilon": 0.7}],
        MIXTURE_MISTAKES,
        by_hand=True,
    ),
    "epsilon_for": Exercise(
        epsilon_for,
        [
            {"loss_truth": 1.0, "loss_own": 3.0, "wanted": 1.5},
            {"loss_truth": 0.2, "loss_own": 1.0, "wanted": 0.9},
            {"loss_truth": 0.5, "loss_own": 2.0, "wanted": 0.5},
        ],
        {
            "epsilon-swapped": lambda *losses: 1 - epsilon_for(*losses),
            "distance-not-share": lambda truth, own, wanted: own - wanted,
            "share-of-wrong-whole": lambda truth, own, wanted: (own - wanted) / own,
        },
    ),
    "all_teacher_chance": Exercise(
        lambda epsilon, steps: epsilon ** (steps - 1),
        [{"epsilon": 0.8, "steps": 2}, {"epsilon": 0.9, "steps": 5}, {"epsilon": 0.3, "steps": 1}],
        {
            "coin-for-start": lambda epsilon, steps: epsilon**steps,
            "shared-coin": lambda epsilon, steps: epsilon,
            "epsilon-swapped": lambda epsilon, steps: (1 - epsilon) ** (steps - 1),
            "power-brackets": lambda epsilon, steps: epsilon**steps - 1,
            "chances-added": lambda epsilon, steps: epsilon * (steps - 1),
        },
    ),
}
