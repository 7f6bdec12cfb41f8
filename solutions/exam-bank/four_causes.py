"""Tell the four causes of a gap apart."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import MADE_UP, Lineup


def draw(rng: Draw) -> Variant:
    def evidence(shifted: int, gap: int, room: int, blanks: int, planted: int) -> list[int]:
        """Each accuracy is given by its distance from another, in points."""
        forced = rng.whole(90, 96)
        aligned = forced - gap - rng.whole(0, 2)
        by_position = aligned - shifted - rng.whole(1, 3)
        best = min(100, aligned + room + rng.whole(0, 1))
        return [
            forced,
            by_position,
            aligned,
            best,
            aligned + blanks - rng.whole(0, 2),
            planted + rng.whole(0, 2),
        ]

    def gap() -> int:
        return rng.whole(20, 28)

    models = Lineup(
        rng,
        {
            "harmless": (
                evidence(gap(), 1, 4, -3, 0),
                "Its gap nearly disappears after alignment, so its tokens are right but shifted.",
            ),
            "missing": (
                evidence(0, gap(), 1, -3, 0),
                "It is already almost as good as the best possible method, so only the teacher's token could do better.",
            ),
            "shortcut": (
                evidence(0, gap(), 34, 19, gap()),
                "It does far better when it is trained without the teacher's tokens, so the source had the information.",
            ),
            "compounding": (
                evidence(0, gap(), 34, -14, gap()),
                "One planted error leads to many more. Better is possible, and taking the teacher's tokens away does not help.",
            ),
        },
    )
    text = (
        "Four models work on four different tasks. Each model has a large gap between its forced accuracy and its self-fed accuracy by position. Each gap has a different main cause. The table shows held-out token accuracies, in per cent. They are aligned, unless the heading says “by position”.\n\n"
        "- *Best possible* is the most that any method could reach from the source alone.\n"
        "- *Blanks* is the same network, trained and tested with blank inputs in place of the previous tokens.\n"
        "- *Lasting harm* is how many points of self-fed accuracy are lost ten steps after we plant one error, compared with a run without that error.\n\n"
        f"{MADE_UP}\n\n"
        + models.table(
            "model",
            "forced",
            "self-fed, by position",
            "self-fed, aligned",
            "best possible",
            "blanks",
            "lasting harm",
        )
    )
    causes = {
        "harmless": "a harmless difference",
        "missing": "missing information",
        "shortcut": "a shortcut",
        "compounding": "compounding, with no sign of any other cause",
    }
    names = ["first_cause", "second_cause", "third_cause"]
    return Variant(
        text,
        [
            models.which(name, f"Whose gap is best explained by {causes[case]}?", case)
            for name, case in zip(names, rng.some(causes, 3), strict=True)
        ],
    )


QUESTION = Question(
    title="Four gaps, four causes",
    kind="read a result",
    lessons=["08", "13"],
    minutes=6,
    judgement_points=3,
    draw=draw,
)
