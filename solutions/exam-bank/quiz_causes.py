"""Match evidence with the cause of a gap."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import MADE_UP, Lineup


def draw(rng: Draw) -> Variant:
    def evidence(accepted: int, room: int, ignoring: int) -> list[int]:
        forced, self_fed = rng.whole(92, 97), rng.whole(58, 68)
        fair = self_fed + accepted + rng.whole(0, 1)
        return [
            forced,
            self_fed,
            fair,
            min(100, fair + room + rng.whole(0, 1)),
            fair + ignoring - rng.whole(0, 3),
        ]

    models = Lineup(
        rng,
        {
            "harmless": (
                evidence(30, 5, -30),
                "Its gap disappears when other right answers count as right.",
            ),
            "missing": (
                evidence(0, 1, -6),
                "It is often wrong, but even the best possible method does hardly better.",
            ),
            "shortcut": (
                evidence(0, 29, 20),
                "It does much better when it ignores the last token.",
            ),
            "compounding": (
                evidence(0, 29, -12),
                "None of these tests explains its gap. The next test is to insert one error.",
            ),
        },
    )
    text = (
        f"Four models work on four different tasks, and each has a large gap. The table shows accuracies in per cent. {MADE_UP}\n\n"
        "- *Forced* and *self-fed* count only the true token as right. The other columns count any right answer.\n"
        "- *The best possible method* is the highest accuracy that any method can reach without the teacher.\n"
        "- In the last column, the same model is trained and tested without its last token.\n\n"
        + models.table(
            "model",
            "forced",
            "self-fed",
            "self-fed, any right answer",
            "the best possible method",
            "the model, ignoring its last token",
        )
    )
    return Variant(
        text,
        [
            models.which("needs_no_cure", "Whose gap is a harmless difference?", "harmless"),
            models.which(
                "lacks_information",
                "Which model is often wrong because of missing information, which no method has without the teacher?",
                "missing",
            ),
            models.which(
                "took_a_shortcut", "Which model shows the clearest sign of a shortcut?", "shortcut"
            ),
        ],
    )


QUESTION = Question(
    title="Why is there a gap?",
    kind="read a result",
    lessons=["one-sitting"],
    minutes=4,
    judgement_points=3,
    draw=draw,
)
