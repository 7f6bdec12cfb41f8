"""The first loss of a training run is a test of the loop."""

from math import log

from course_utils.assess import (
    Draw,
    Question,
    Variant,
    number,
)


def draw(rng: Draw) -> Variant:
    tokens = rng.whole(20, 200)
    blind = log(tokens)
    logged = round(blind * rng.number(0.55, 0.85), 2)
    text = (
        f"A new model has a vocabulary of {tokens} tokens. Before training, it gives all of them "
        "the same probability."
    )
    sound = number(
        "untrained_loss",
        "What should the mean loss of the first batch be?",
        blind,
        [f"−log(1 / {tokens}) = {blind:.3f}"],
        {"This is the probability, and not its loss.": 1 / tokens},
    )
    padding = number(
        "padding_share",
        f"The loop reports {logged} instead. It adds up the losses of the real tokens, but "
        "divides by the number of all positions. What fraction of the positions are padding?",
        1 - logged / blind,
        [f"The real share is {logged} / {blind:.3f} = {logged / blind:.3f}. The rest is padding"],
        {"This is the fraction of real tokens.": logged / blind},
        carried=f"1 - {logged} / untrained_loss",
        roundings=2,
    )
    return Variant(text, [sound, padding])


QUESTION = Question(
    title="The very first loss",
    kind="by hand",
    lessons=["15"],
    minutes=4,
    judgement_points=1,
    draw=draw,
    asked_in=["mock"],
)
