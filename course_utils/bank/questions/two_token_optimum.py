"""What scheduled sampling learns on two tokens."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation, mistakes
from course_utils.assess.parts import Part
from course_utils.assess.working import printed, rounded


def two_token_optimum(joint: list[float], epsilon: float) -> Part:
    p00, p01, _, p11 = joint
    given, alone = p01 / (p00 + p01), p01 + p11

    def blend(first: float, second: float) -> float:
        return epsilon * first + (1 - epsilon) * second

    slips = [
        Mistake(blend(alone, given), mistakes.EPSILON_SWAPPED),
        Mistake(
            given, "Your answer is the data's own P(1 | 0), which is the optimum only at ε = 1."
        ),
        Mistake(
            blend(p01, alone),
            "Your answer uses the share of 01. Divide it by the share of 00 and 01.",
        ),
    ]
    mixture = f"{epsilon:g} × {printed(given)} + {1 - epsilon:g} × {printed(alone)}"
    return calculation(
        "drill_two_token_optimum",
        "The strings 00, 01, 10 and 11 make up {:g}, {:g}, {:g} and {:g} of the data. ".format(
            *joint
        )
        + f"A model is trained by scheduled sampling at ε = {epsilon:g}, on its own samples. At "
        "the optimum, what probability does it give a second token of 1 when it is fed a 0?",
        key=blend(given, alone),
        steps=[
            (f"if the teacher sent the 0, P(1 | 0): {p01:g} / ({p00:g} + {p01:g})", given),
            (f"if the model did, P(second token is 1): {p01:g} + {p11:g}", alone),
            (f"weighted by ε and 1 − ε: {mixture}", blend(rounded(given), rounded(alone))),
        ],
        mistakes=slips,
        roundings=2,
    )


def draw(rng: Draw) -> Variant:
    # Three cuts in twenty give four shares that add up to 1.
    cuts = [0, *sorted(rng.some(range(1, 20), 3)), 20]
    joint = [(cuts[at + 1] - cuts[at]) / 20 for at in range(4)]
    return Variant("", [two_token_optimum(joint, epsilon=rng.whole(1, 9) / 10)])


QUESTION = Question(
    title="Two-token optimum",
    kind="by hand",
    lessons=["12"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
