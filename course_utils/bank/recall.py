"""The five recall cards of lesson 07. They have the numbers of the drill sheet."""

from ..arithmetic import sequence_loss
from ..assess import Mistake, MultipleChoice, calculation, mistakes
from ..assess.parts import Part
from ..assess.working import subtracted
from .questions import expected_loss, forced_loss, schedule

LAST_CARD = MultipleChoice(
    "An output has one token, and we ignore the end token. Does ε change its loss?",
    right=2,
    choices=[
        ("Yes", "ε chooses between two previous tokens, and there is none."),
        ("No", "The only input is the start token."),
    ],
)


def cards() -> list[Part]:
    """The first four."""
    hello, cascade = [0.7, 0.8, 0.9, 0.85, 0.95], [0.7, 0.8, 0.6, 0.35, 0.2]
    return [
        forced_loss.forced_total(hello),
        _gap_of_totals(sequence_loss(hello), sequence_loss(cascade)),
        expected_loss.mixture(0.9, 1.6, 0.5),
        schedule.reaches_floor(0.01, 0.5),
    ]


def _gap_of_totals(forced: float, own: float) -> Part:
    return calculation(
        "gap",
        f"The forced loss is {forced:.3f} and the self-fed loss {own:.3f}. What is the loss gap?",
        own - forced,
        [subtracted("self-fed minus forced", ("", own), ("", forced))],
        [
            Mistake(forced - own, mistakes.GAP_REVERSED),
            Mistake(own / forced, mistakes.GAP_AS_RATIO),
        ],
        roundings=2,
    )
