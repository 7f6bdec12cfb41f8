"""Errors accumulate, even when none leads to another."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part


def flawless(slip: float, length: int) -> Part:
    chance = (1 - slip) ** length
    slips = [
        Mistake(
            1 - slip * length,
            "Your answer adds the probabilities of an error. Multiply the probabilities of a "
            "right token instead.",
        ),
        Mistake(1 - chance, "Your answer is the chance of at least one error."),
    ]
    return calculation(
        "drill_no_error",
        f"After a right prefix, a model's next token is wrong with probability {slip:g}. What "
        f"share of its outputs of {length} tokens have no error?",
        key=chance,
        steps=[(f"every token must be right: (1 − {slip:g})^{length}", chance)],
        mistakes=slips,
    )


def draw(rng: Draw) -> Variant:
    return Variant("", [flawless(slip=rng.whole(1, 5) / 100, length=rng.whole(2, 12) * 5)])


QUESTION = Question(
    title="No error",
    kind="by hand",
    lessons=["11"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
