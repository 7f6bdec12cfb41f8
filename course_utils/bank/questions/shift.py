"""Which token is fed at which position."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.assess.working import listed


def shift(target: list[int], position: int) -> Part:
    fed = target[position - 2]
    slips = [
        Mistake(
            target[position - 1],
            "That is the token to predict. A model that is fed this token learns only to copy it.",
        ),
        Mistake(target[position], "That shifts the wrong way. The inputs run one position late."),
    ]
    return calculation(
        "drill_shift",
        f"A target's token ids are {listed(target)}. Under teacher forcing, which id is the "
        f"decoder fed at position {position}, counting from 1?",
        key=fed,
        steps=[
            (f"the inputs are START, {listed(target[:-1])}. The one at position {position}", fed)
        ],
        mistakes=slips,
    )


def draw(rng: Draw) -> Variant:
    return Variant("", [shift(target=rng.some(range(3, 20), 6), position=rng.whole(2, 5))])


QUESTION = Question(
    title="The shift",
    kind="by hand",
    lessons=["08"],
    minutes=3,
    draw=draw,
    asked_in=["drill"],
)
