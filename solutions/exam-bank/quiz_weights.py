"""A model with two weights."""

from math import log

from course_utils.assess import (
    Draw,
    Question,
    Variant,
    number,
)


def draw(rng: Draw) -> Variant:
    stays, sensor = rng.whole(800, 985) / 1000, rng.number(0.3, 0.9)
    odds = stays / (1 - stays)
    last = log(odds)
    text = f"A model reports whether a pump is on (+1) or off (−1). At each step, a sensor gives it a number, called the *reading*. Its score is {sensor} × reading + w × last token. It says “on” if the score is positive. A score of log n means that “on” is n times as likely as “off”. From one step to the next, the pump keeps its state with probability {stays}."
    weight = number(
        "pump_weight",
        "Suppose that the reading is 0, so it tells the model nothing. Which w gives the right probability in a forced run?",
        last,
        [
            f"Keeping the state is {stays} / {1 - stays:.3f} = {odds:.3f} times as likely as changing it, and the logarithm of that is {last:.3f}"
        ],
        {
            "You have not taken the logarithm.": odds,
            "Compare keeping the state with changing it.": log(stays),
        },
        roundings=2,
    )
    reading = number(
        "pump_reading",
        "The model uses that w in a self-fed run, and has just said “on”. Below which reading will it now say “off”?",
        -last / sensor,
        [
            f"The score is 0 when {sensor} × reading = −{last:.3f}, so the reading is −{last / sensor:.3f}"
        ],
        {
            "The reading must be negative to outweigh the last token.": last / sensor,
            "The reading is multiplied by its own weight.": -last,
        },
        carried=f"-pump_weight / {sensor}",
        roundings=5,
    )
    return Variant(text, [weight, reading])


QUESTION = Question(
    title="Trust in the last token", kind="by hand", lessons=["one-sitting"], minutes=4, draw=draw
)
