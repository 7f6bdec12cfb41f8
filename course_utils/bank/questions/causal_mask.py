"""The mask of two texts in one row."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part


def packed_mask(first: int, second: int) -> Part:
    def triangle(size: int) -> int:
        return size * (size + 1) // 2

    pairs = triangle(first) + triangle(second)
    slips = [
        Mistake(triangle(first + second), "Your answer lets the second text read the first."),
        Mistake(
            first**2 + second**2, "Your answer lets a position read later ones in its own text."
        ),
        Mistake(pairs - first - second, "A position may read its own input too."),
    ]
    return calculation(
        "drill_causal_mask",
        f"Two texts, of {first} and {second} tokens, are packed into one row. The mask is causal, "
        "and keeps the texts apart. How many of its entries allow a position to read an input?",
        key=pairs,
        steps=[
            *(
                (
                    f"in a text of {size}, position t reads t: {size} × {size + 1} / 2",
                    triangle(size),
                )
                for size in (first, second)
            ),
            (f"their sum: {triangle(first)} + {triangle(second)}", pairs),
        ],
        mistakes=slips,
    )


def draw(rng: Draw) -> Variant:
    return Variant("", [packed_mask(*rng.some(range(2, 9), 2))])


QUESTION = Question(
    title="Causal mask",
    kind="by hand",
    lessons=["13"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
