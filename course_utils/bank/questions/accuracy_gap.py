"""Forced accuracy minus self-fed accuracy."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation, mistakes
from course_utils.assess.parts import Part
from course_utils.assess.working import subtracted
from course_utils.bank.outputs import ACCURACY_GAP_REVERSED, accuracy_step, spaced, two_runs


def accuracy_gap(target: str, forced: str, own: str) -> Part:
    accuracies = accuracy_step("forced", forced, target), accuracy_step("self-fed", own, target)
    gap = accuracies[0][1] - accuracies[1][1]
    slips = [
        Mistake(-gap, ACCURACY_GAP_REVERSED),
        Mistake(gap * len(target), mistakes.COUNT_FOR_SHARE),
        Mistake(
            1 - accuracies[1][1], "These are all the self-fed errors. Subtract the forced errors."
        ),
    ]
    return calculation(
        "drill_accuracy_gap",
        f"The target is {spaced(target)}. Forced, a model says {spaced(forced)}. Self-fed, it "
        f"says {spaced(own)}. What is the accuracy gap, position by position?"
        " Give a share, from 0 to 1.",
        key=gap,
        steps=[*accuracies, subtracted("forced minus self-fed", *accuracies)],
        mistakes=slips,
        roundings=2,
    )


def draw(rng: Draw) -> Variant:
    return Variant("", [accuracy_gap(*two_runs(rng))])


QUESTION = Question(
    title="Accuracy gap",
    kind="by hand",
    lessons=["09"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
