"""Compare models whose losses were measured at different values of ε."""

from course_utils.assess import Draw, DrawAgain, Question, Variant, number
from course_utils.bank.lineup import Lineup


def draw(rng: Draw) -> Variant:
    truths = [tenths / 10 for tenths in rng.some(range(2, 12), 4)]
    owns = [tenths / 10 for tenths in rng.some(range(13, 40), 4)]
    cases = {}
    for at, tenths in enumerate(rng.some(range(4, 10), 4)):
        cells = []
        for epsilon in (tenths / 10, (tenths - 2) / 10):
            cells += [f"{epsilon}", epsilon * truths[at] + (1 - epsilon) * owns[at]]
        cases[str(at)] = cells, f"Its loss is {truths[at]} at ε = 1, and {owns[at]} at ε = 0."
    forced, self_fed = str(truths.index(min(truths))), str(owns.index(min(owns)))
    looks_best = [
        min(cases, key=lambda case: round(cases[case][0][column], 2)) for column in (1, 3)
    ]
    if forced == self_fed or [forced, self_fed] == looks_best:
        raise DrawAgain  # the table could be read without allowing for ε
    models, asked = Lineup(rng, cases), rng.whole(0, 3)
    _, high, _, low = cases[str(asked)][0]
    text = (
        "We test four models on one step that follows an error. A coin decides whether this step is fed the true token or the model's wrong token. We measured each model's expected loss at two values of ε, but not at the same values for all the models. No weights changed between the measurements.\n\n"
        + models.table("model", "first ε", "loss at that ε", "second ε", "loss at that ε")
    )
    own = number(
        "loss_after_error",
        f"What is the loss of {models.names[str(asked)]} when this step is fed the wrong token?",
        owns[asked],
        [
            f"The expected loss is a straight line in ε. It rises by {low - high:.2f} whenever ε falls by 0.2",
            f"Follow the line to ε = 0, which gives {owns[asked]}",
        ],
        {
            "You have given the loss at the second ε, where the input is sometimes true.": low,
            "You have followed the line to ε = 1, where the input is always true.": truths[asked],
        },
    )
    return Variant(
        text,
        [
            own,
            models.which(
                "best_without_teacher",
                "Which model has the lowest loss at this step when there is no teacher?",
                self_fed,
            ),
            models.which(
                "best_with_teacher",
                "Which model has the lowest loss at this step under teacher forcing?",
                forced,
            ),
        ],
    )


QUESTION = Question(
    title="Losses at different ε",
    kind="read a result",
    lessons=["03"],
    minutes=7,
    judgement_points=2,
    draw=draw,
)
