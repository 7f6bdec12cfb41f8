"""The two directions of the KL divergence prefer different students."""

from math import log

from course_utils.assess import (
    Draw,
    DrawAgain,
    Question,
    Variant,
    number,
)
from course_utils.bank.lineup import Lineup


def kl(first: list[float], second: list[float]) -> float:
    return sum(a * log(a / b) for a, b in zip(first, second, strict=True))


def draw(rng: Draw) -> Variant:
    order = rng.shuffled([0, 1, 2])

    def shares(first: int, second: int) -> list[float]:
        return [[first, second, 100 - first - second][at] / 100 for at in order]

    likeliest, sure = rng.whole(56, 66), rng.whole(92, 97)
    teacher = shares(likeliest, 99 - likeliest)
    students = {
        "spreads": shares(rng.whole(33, 40), rng.whole(30, 36)),
        "commits": shares(sure, 99 - sure),
        "commits to the second": shares(99 - sure, sure),
        "keeps the bad token": shares(likeliest, rng.whole(1, 3)),
    }
    forward = {case: kl(teacher, q) for case, q in students.items()}
    reverse = {case: kl(q, teacher) for case, q in students.items()}
    for best, divergences in (("spreads", forward), ("commits", reverse)):
        if any(
            value < divergences[best] + 0.15 for case, value in divergences.items() if case != best
        ):
            raise DrawAgain
    lineup = Lineup(
        rng,
        {
            case: (
                q,
                f"Its forward KL is {forward[case]:.3f}, and its reverse KL is {reverse[case]:.3f}.",
            )
            for case, q in students.items()
        },
    )
    text = (
        f"At one step, a teacher gives the tokens A, B and C the probabilities {teacher[0]}, {teacher[1]} and {teacher[2]}. A small student cannot match this. It can only become one of the four students below.\n\n"
        + lineup.table("student", "A", "B", "C")
    )
    asked = rng.pick(list(students))
    terms = " + ".join(
        f"{q} × log({q} / {p})" for q, p in zip(students[asked], teacher, strict=True)
    )
    value = number(
        "student_reverse_kl",
        f"What is the reverse KL divergence of {lineup.names[asked]}?",
        reverse[asked],
        [f"The student's probabilities are the weights: {terms} = {reverse[asked]:.3f}"],
        {
            "You have given the forward KL, whose weights are the teacher's probabilities.": forward[
                asked
            ]
        },
        roundings=6,
    )
    return Variant(
        text,
        [
            lineup.which(
                "forward_choice",
                "Which student does training with the forward KL prefer?",
                "spreads",
            ),
            lineup.which(
                "reverse_choice",
                "Which student does training with the reverse KL prefer?",
                "commits",
            ),
            value,
        ],
    )


QUESTION = Question(
    title="Four small students",
    kind="read a result",
    lessons=["18"],
    minutes=6,
    judgement_points=2,
    draw=draw,
)
