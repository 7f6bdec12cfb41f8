"""The reverse KL divergence on two tokens."""

import math

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.assess.working import (
    WorkedStep,
    added,
)


def reverse_divergence(teacher: float, student: float) -> Part:
    def divergence(first: float, second: float) -> list[float]:
        return [
            first * math.log(first / second),
            (1 - first) * math.log((1 - first) / (1 - second)),
        ]

    terms = divergence(student, teacher)
    pairs = [(student, teacher), (1 - student, 1 - teacher)]
    steps: list[WorkedStep] = [
        (f"token {token}: {q:g} × (log {q:g} − log {p:g})", term)
        for token, (q, p), term in zip("AB", pairs, terms, strict=True)
    ]
    slips = [
        Mistake(
            sum(divergence(teacher, student)),
            "Your answer is the forward KL. The reverse one is weighted by the student's "
            "probabilities.",
        ),
        Mistake(terms[0], "Your answer is token A's term alone. Add B's."),
        Mistake(-sum(terms), "A KL divergence is never negative. The student's log comes first."),
    ]
    return calculation(
        "drill_reverse_kl",
        f"There are two tokens, A and B. A teacher gives A the probability {teacher:g}, and its "
        f"student gives it {student:g}. What is the reverse KL divergence?",
        key=sum(terms),
        steps=[*steps, added("their sum", steps)],
        mistakes=slips,
        roundings=2,
    )


def draw(rng: Draw) -> Variant:
    teacher, student = rng.some(range(1, 10), 2)
    return Variant("", [reverse_divergence(teacher / 10, student / 10)])


QUESTION = Question(
    title="Reverse KL",
    kind="by hand",
    lessons=["18"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
