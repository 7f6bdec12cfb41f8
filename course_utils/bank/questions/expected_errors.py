"""Errors compound when one makes the next likelier."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.assess.working import WorkedStep, added, printed, rounded


def expected_errors(slip: float, stay: float, length: int) -> Part:
    steps: list[WorkedStep] = [("the chance that token 1 is wrong", slip)]
    chances = [slip]
    for position in range(2, length + 1):
        last = rounded(steps[-1][1])
        ways = f"{printed(last)} × {stay:g} + {printed(1 - last)} × {slip:g}"
        steps.append((f"token {position}: {ways}", last * stay + (1 - last) * slip))
        chances.append(chances[-1] * stay + (1 - chances[-1]) * slip)
    slips = [
        Mistake(
            length * slip,
            "Your answer assumes that the model recovers at once. Here, one error makes the next "
            "error likelier.",
        ),
        Mistake(
            chances[-1],
            "Your answer is the chance that the last token is wrong. Add up all of them.",
        ),
    ]
    return calculation(
        "drill_expected_errors",
        f"A token is wrong with probability {slip:g} after a right one or the start token, and "
        f"{stay:g} after a wrong one. How many of the first {length} do you expect to be wrong?",
        key=sum(chances),
        steps=[*steps, added("their sum", steps)],
        mistakes=slips,
        roundings=length,
    )


def draw(rng: Draw) -> Variant:
    slip, stay = rng.whole(1, 6) / 20, rng.whole(5, 10) / 10
    return Variant("", [expected_errors(slip, stay, length=rng.whole(3, 4))])


QUESTION = Question(
    title="Expected errors",
    kind="by hand",
    lessons=["11"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
