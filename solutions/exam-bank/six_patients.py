"""Name a bug from the tests of a harness."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import MADE_UP, Lineup

BUGS = {
    "peeks": "Which model's forced path can see the token that it must predict?",
    "twice": "Which model was trained on targets that were shifted twice?",
    "deaf": "Which model does not peek, but never receives its source?",
    "start": "Which model has a correct forced path, but probably gets the wrong start token in its serving path?",
    "state": "Which model's serving path probably fails to carry the hidden state from step to step?",
}


def draw(rng: Draw) -> Variant:
    at = rng.whole(3, 8)

    def low() -> float:
        return rng.number(0.15, 0.6)

    def high() -> float:
        return rng.number(3, 6)

    copying, guessing = rng.number(0.01, 0.04), rng.number(1.6, 2.4)
    models = Lineup(
        rng,
        {
            "peeks": (
                [copying, high(), copying, rng.pick([0, at]), "row 0"],
                f"A row up to row {at} depends on `target[{at}]`, so the forced path peeks.",
            ),
            "twice": (
                [high(), low(), high(), at + 1, "never"],
                "Its rows predict the token after their target better than the target itself.",
            ),
            "deaf": (
                [guessing, high(), guessing, at + 1, "never"],
                "Its loss is the same with another source, and no row sees its own target.",
            ),
            "start": (
                [low(), high(), high(), at + 1, "row 0"],
                "Its forced path passes every test, but the paths differ before any token has been written.",
            ),
            "state": (
                [low(), high(), high(), at + 1, "row 1"],
                "The paths agree at row 0, and differ as soon as something must be carried over.",
            ),
            "sound": ([low(), high(), high(), at + 1, "never"], "It passes every test."),
        },
    )
    text = (
        f"Six models convert dates from one format to another. Five of them have one bug each. Row t of the forced path should predict `target[t]`. The first row is row 0. We measure the ordinary forced loss, and run four tests. {MADE_UP}\n\n"
        "- *Next target* is the loss when we score row t against `target[t + 1]`.\n"
        "- *Other source* is the loss when we use another example's source.\n"
        f"- *First change* is the first row whose logits change when we change `target[{at}]`.\n"
        "- *Paths differ* is the first row at which the forced path and the serving path choose different tokens after the same true prefix.\n\n"
        + models.table(
            "model", "forced loss", "next target", "other source", "first change", "paths differ"
        )
    )
    names = ["first_patient", "second_patient", "third_patient"]
    return Variant(
        text,
        [
            models.which(name, BUGS[case], case)
            for name, case in zip(names, rng.some(BUGS, 3), strict=True)
        ],
    )


QUESTION = Question(
    title="Six patients",
    kind="read a result",
    lessons=["14"],
    minutes=8,
    judgement_points=3,
    draw=draw,
)
