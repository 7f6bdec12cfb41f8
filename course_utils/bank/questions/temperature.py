"""A probability after a change of temperature."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.assess.working import WorkedStep, added, listed, printed, rounded
from course_utils.bank.numbers import three_shares


def cooled(p: list[float], temperature: float) -> Part:
    power = 1 / temperature
    raised = [each**power for each in p]
    steps: list[WorkedStep] = [
        (f"to the power 1 / {temperature:g}: {each:g}^{power:g}", each**power) for each in p
    ]
    steps.append(added("their sum", steps))
    first, total = rounded(steps[0][1]), steps[-1][1]
    slips = [
        Mistake(raised[0], "The powers no longer add up to 1. Divide by their sum."),
        Mistake(
            p[0] ** temperature / sum(each**temperature for each in p),
            "Your answer raises each to the power of the temperature. The power should be 1 / "
            "temperature.",
        ),
        Mistake(
            p[0], "Dividing the probabilities changes nothing. The temperature divides the logits."
        ),
    ]
    return calculation(
        "drill_temperature",
        f"Three tokens have probabilities {listed(p)}. What is the first one's at a temperature "
        f"of {temperature:g}?",
        key=raised[0] / sum(raised),
        steps=[
            *steps,
            (f"the first one's share: {printed(first)} / {printed(total)}", first / total),
        ],
        mistakes=slips,
        roundings=3,
    )


def draw(rng: Draw) -> Variant:
    return Variant("", [cooled(three_shares(rng), temperature=rng.pick([0.5, 2]))])


QUESTION = Question(
    title="Temperature",
    kind="by hand",
    lessons=["16"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
