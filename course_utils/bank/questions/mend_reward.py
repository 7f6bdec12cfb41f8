"""The loss of REINFORCE, with an anchor."""

from collections.abc import Callable
from typing import Any

from course_utils.assess import (
    Draw,
    Fault,
    Question,
    Variant,
    mend,
)

FAULTS = {
    "the sign": Fault(
        "(reward - baseline)",
        "(baseline - reward)",
        "(-baseline + reward)",
        "The samples with a low reward were made more likely.",
    ),
    "the best as baseline": Fault(
        "sum(rewards) / len(rewards)",
        "max(rewards)",
        "np.mean(rewards)",
        "The baseline was the highest reward, and not the mean.",
    ),
    "the anchor's place": Fault(
        "total / len(rewards) + anchor * forced_loss",
        "anchor * total / len(rewards) + forced_loss",
        "anchor * forced_loss + total / len(samples)",
        "The anchor multiplied the wrong loss.",
    ),
}


def trial(answer: Callable[..., Any]) -> Any:
    samples = [[0.5, 0.2], [0.9], [0.3, 0.6, 0.1]]
    return [answer(samples, [1, 0, 0.2], 0.8), answer(samples[:2], [0, 1], 1.7)]


def draw(rng: Draw) -> Variant:
    anchor = rng.number(1.5, 6)
    program = f"""
def reward_update_loss(samples, rewards, forced_loss):
    anchor = {anchor}
    baseline = sum(rewards) / len(rewards)
    total = 0
    for probabilities, reward in zip(samples, rewards):
        own_loss = -sum(math.log(p) for p in probabilities)
        total += (reward - baseline) * own_loss
    return total / len(rewards) + anchor * forced_loss
"""
    text = (
        f"This function should return the loss of REINFORCE, with an anchor of {anchor}. Each "
        "sample is a list of the probabilities of its tokens, and has one reward. The baseline is "
        "the mean reward. `forced_loss` is the forced loss on real data."
    )
    example = "print(reward_update_loss([[0.5, 0.5], [0.1]], [1, 0], 2.0))"
    return Variant(
        text,
        [mend("reward_update_loss", program, FAULTS[rng.variant], example=example, trial=trial)],
    )


QUESTION = Question(
    title="A reward and an anchor",
    kind="mend a program",
    lessons=["19"],
    minutes=6,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
    asked_in=["mock"],
)
