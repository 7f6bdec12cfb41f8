"""One sample's term in the loss of REINFORCE."""

import math
from statistics import fmean

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.assess.working import (
    listed,
    printed,
    rounded,
)


def weighted_term(rewards: list[float], p: float) -> Part:
    baseline, cost = fmean(rewards), -math.log(p)
    advantage = rewards[0] - baseline
    terms = " + ".join(f"{each:g}" for each in rewards)
    slips = [
        Mistake(rewards[0] * cost, "Your answer has no baseline. Subtract the mean reward first."),
        Mistake(-advantage * cost, "The sign is wrong. The term is the advantage times −log P."),
        Mistake(advantage * p, "Your answer uses P itself. The term needs −log P."),
    ]
    return calculation(
        "drill_reinforce_term",
        f"Four samples earn the rewards {listed(rewards)}, and their mean is the baseline. The "
        f"first sample has probability {p:g}. What is its term in REINFORCE's loss, before the "
        "terms are averaged?",
        key=advantage * cost,
        steps=[
            (f"the baseline: ({terms}) / 4", baseline),
            (f"the advantage: {rewards[0]:g} − {printed(baseline)}", advantage),
            (f"−log {p:g}", cost),
            (f"their product: {printed(advantage)} × {printed(cost)}", advantage * rounded(cost)),
        ],
        mistakes=slips,
        roundings=2,
    )


def draw(rng: Draw) -> Variant:
    rewards = [rng.whole(0, 10) / 10 for _ in range(4)]
    return Variant("", [weighted_term(rewards, p=rng.whole(1, 12) / 20)])


QUESTION = Question(
    title="A baseline",
    kind="by hand",
    lessons=["19"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
