"""Work out what a position can read, from its input, its target and its mask."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import Lineup

TRUE_OF = {
    0: "Its position t can read the very token that it must predict.",
    1: "Its position t can read every token before its target, and not the target itself.",
    2: "Its position t can read nothing later than the token two places before its target.",
    3: "Its position t can read nothing later than the token three places before its target.",
}


def place(offset: int) -> str:
    return f"t {'+' if offset > 0 else '−'} {abs(offset)}" if offset else "t"


def draw(rng: Draw) -> Variant:
    cases = {}
    for distance, truth in TRUE_OF.items():
        fed, reach = rng.whole(-2, 0), rng.whole(0, 1)
        cells = [
            f"token {place(fed)}",
            f"position {place(reach)}",
            f"token {place(fed + reach + distance)}",
        ]
        cases[str(distance)] = cells, truth
    scripts = Lineup(rng, cases)
    text = (
        "Four scripts train a transformer with one layer of self-attention. The tokens of a text are numbered in order. The table says what happens at a position t in the middle of the text. The same rules apply at every other position. The mask lets position t read the inputs of all the positions up to and including the position that is shown.\n\n"
        + scripts.table(
            "script", "the input at position t is", "the mask lets it read up to", "its target is"
        )
    )
    return Variant(
        text,
        [
            scripts.which(
                "loss_near_zero",
                "Which script can reach a forced loss near 0, even on texts of random tokens?",
                "0",
            ),
            scripts.which(
                "true_forcing",
                "Which script predicts each token from exactly its true prefix?",
                "1",
            ),
            scripts.which(
                "shifted_twice",
                "Which script makes the model predict each token from its whole prefix except the last token of that prefix?",
                "2",
            ),
        ],
    )


QUESTION = Question(
    title="Four shifts and masks",
    kind="read a result",
    lessons=["13"],
    minutes=7,
    judgement_points=3,
    draw=draw,
)
