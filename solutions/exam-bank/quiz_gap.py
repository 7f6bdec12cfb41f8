"""A loss gap, and a coin."""

from math import log

from course_utils.assess import (
    Draw,
    Question,
    Variant,
    number,
)


def draw(rng: Draw) -> Variant:
    forced, own = [rng.number(0.6, 0.95) for _ in range(3)], rng.number(0.1, 0.45)
    epsilon, gap = rng.number(0.55, 0.85), log(forced[2] / own)
    expected = -log(forced[2]) + (1 - epsilon) * gap
    text = f"A model spells SUN. In the forced run, it gives the three true letters the probabilities {forced[0]}, {forced[1]} and {forced[2]}. In the self-fed run, it writes S, and then draws a wrong letter at step 2. After reading that letter, it gives N the probability {own}."
    total = number(
        "sun_gap",
        "What is the loss gap of the whole word?",
        gap,
        [
            "Steps 1 and 2 are fed the same tokens in both runs, so only step 3 differs",
            f"−log {own} + log {forced[2]} = {gap:.3f}",
        ],
        {
            "You have subtracted the two losses in the wrong order.": -gap,
            "You have not subtracted the forced loss of step 3.": -log(own),
        },
        roundings=4,
    )
    mixed = number(
        "sun_expected_loss",
        f"Now a coin decides whether step 3 is fed the true U or that wrong letter, with ε = {epsilon}. What is the expected loss of step 3?",
        expected,
        [
            f"{epsilon} × {-log(forced[2]):.3f} + {1 - epsilon:.2f} × {-log(own):.3f} = {expected:.3f}"
        ],
        {
            "ε is the probability of the true token.": -log(forced[2]) + epsilon * gap,
            "Average the two losses, and not the two probabilities.": -log(
                epsilon * forced[2] + (1 - epsilon) * own
            ),
        },
        roundings=3,
    )
    return Variant(text, [total, mixed])


QUESTION = Question(
    title="One wrong letter", kind="by hand", lessons=["one-sitting"], minutes=4, draw=draw
)
