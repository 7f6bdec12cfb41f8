"""Name the fault in a training loop from what the run shows."""

from math import log

from course_utils.assess import (
    Draw,
    Question,
    Variant,
)
from course_utils.bank.lineup import MADE_UP, Lineup

FAULTS = {
    "no shift": "Which student fed each step the token that it had to predict?",
    "no end": "Which student left the end token out of the loss?",
    "no step": "Which student's loop never changed the weights?",
    "padding": "Which student took the context from the encoder's final state, after it had read the padding?",
}


def draw(rng: Draw) -> Variant:
    tokens, length, limit = rng.whole(20, 60), rng.whole(9, 15), 10 * rng.whole(4, 8)
    blind, good, poor, padded = log(tokens), rng.whole(80, 92), rng.whole(15, 35), rng.whole(78, 90)

    def low() -> float:
        return rng.number(0.04, 0.12)

    runs = Lineup(
        rng,
        {
            "no shift": (
                [0.0, limit, 0, 0, 0],
                "The loss is 0, but even the first token is wrong. The model only copies its input.",
            ),
            "no end": (
                [low(), limit, rng.whole(95, 99), 0, 0],
                "The outputs begin well, but they all run to the limit.",
            ),
            "no step": (
                [blind + rng.number(0, 0.03), limit - rng.whole(0, 12), round(100 / tokens), 0, 0],
                f"The loss is still about log {tokens}, which is the loss of a blind guess.",
            ),
            "padding": (
                [low(), length, rng.whole(95, 99), padded, padded - rng.whole(30, 45)],
                "The outputs depend on whether the source is padded.",
            ),
            "sound": (
                [low(), length, rng.whole(95, 99), good, good],
                "The model works, with or without padding.",
            ),
            "slow": (
                [rng.number(0.4, 0.7), length - 1, rng.whole(75, 85), poor, poor],
                "The model has learned part of the task, and may only need more training.",
            ),
        },
    )
    text = (
        f"Six students each wrote an encoder, a decoder and a training loop for the same task. The vocabulary has {tokens} tokens, and the mean length of a target is {length}. A free run stops after at most {limit} tokens. These are the held-out results after training. The last column tests the sources one at a time, so they need no padding. All the other columns use padded batches. {MADE_UP}\n\n"
        + runs.table(
            "student",
            "forced loss",
            "mean length of a free run",
            "free runs with a right first token, %",
            "exact match, %",
            "exact match with no padding, %",
        )
    )
    names = ["first_student", "second_student", "third_student"]
    return Variant(
        text,
        [
            runs.which(name, FAULTS[case], case)
            for name, case in zip(names, rng.some(FAULTS, 3), strict=True)
        ],
    )


QUESTION = Question(
    title="Six training runs",
    kind="read a result",
    lessons=["15"],
    minutes=5,
    judgement_points=3,
    draw=draw,
)
