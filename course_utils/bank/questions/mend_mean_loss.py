"""The forced loss of a padded batch."""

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
    "no shift": Fault(
        "[start] + row[:-1]",
        "[start] + row[1:]",
        "([start] + row)[:-1]",
        "A step was fed its own target.",
    ),
    "the end is left out": Fault(
        "token != pad",
        "token not in (pad, 2)",
        "not token == pad",
        "The end token was not scored, so the model could never learn to stop.",
    ),
    "the wrong mask": Fault(
        "token != pad",
        "fed != pad",
        "not token == pad",
        "The mask looked at the input, so the first padding of a row was scored.",
    ),
}


def trial(answer: Callable[..., Any], pad: int) -> Any:
    def chance(fed: int, token: int) -> float:
        return 1 / (2 + (3 * fed + token) % 23)

    return answer(chance, [[31, 35, 32, 2], [34, 2, pad, pad], [2, pad, pad, pad]])


def draw(rng: Draw) -> Variant:
    pad, start = rng.some(range(3, 20), 2)
    program = f"""
def padded_batch_loss(chance, batch):
    pad, start = {pad}, {start}
    losses = []
    for row in batch:
        for fed, token in zip([start] + row[:-1], row):
            if token != pad:
                losses.append(-math.log(chance(fed, token)))
    return sum(losses) / len(losses)
"""
    text = (
        "This function should return the mean forced loss of the real tokens in `batch`, which is "
        f"a list of targets. Each target has the end token 2, and is then padded with {pad}. The "
        f"start token is {start}. `chance(fed, token)` is the model's probability of `token` after "
        "it is fed `fed`."
    )
    example = f"print(padded_batch_loss(lambda fed, token: 1 / (fed + token), [[31, 2, {pad}]]))"
    fault, given = FAULTS[rng.variant], {"pad": pad}
    return Variant(
        text, [mend("padded_batch_loss", program, fault, example=example, trial=trial, given=given)]
    )


QUESTION = Question(
    title="The loss of a padded batch",
    kind="mend a program",
    lessons=["08"],
    minutes=6,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
    asked_in=["mock"],
)
