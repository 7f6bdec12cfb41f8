"""Read a gap beside its alignment and its null."""

from course_utils.assess import Draw, Question, Variant, choice, number, table

# In tenths of a point: forced accuracy, the gap by position, the aligned gap, and that of the null.
SPANS = [
    ((880, 960), (130, 160), (105, 125), (15, 35)),
    ((880, 960), (200, 260), (3, 12), (5, 14)),
    ((560, 660), (12, 25), (5, 11), (6, 14)),
    ((780, 860), (170, 195), (135, 160), (160, 185)),
    ((850, 940), (55, 95), (21, 45), (45, 60)),
]
TRUE_OF = [
    "Its aligned gap is far above its null model's, so being unsure does not explain it. Plant an "
    "error to find the cause.",
    "Its large gap almost disappears after alignment, so its later tokens are right but shifted.",
    "It is poor even when it is forced, and hardly worse alone.",
    "Its aligned gap is the largest, but a perfect model that is as unsure has a larger one.",
    "Its gap is moderate, and its aligned gap is smaller than its null model's.",
]


def draw(rng: Draw) -> Variant:
    names, rows = rng.names(5), []
    figures = [[rng.whole(*span) / 10 for span in spans] for spans in SPANS]
    for name, (forced, gap, aligned, null) in zip(names, figures, strict=True):
        lined_up = forced + rng.whole(1, 8) / 10
        rows.append(
            [
                name,
                *(f"{x:.1f}" for x in (forced, forced - gap, lined_up, lined_up - aligned, null)),
            ]
        )
    header = [
        "model",
        "forced, by position",
        "self-fed, by position",
        "forced, aligned",
        "self-fed, aligned",
        "aligned gap of the null",
    ]
    text = (
        "Five models spell out place names, and each name has one right spelling. These are their "
        "held-out token accuracies, in per cent. A model's null model is the same model, scored "
        "against references that it sampled itself. "
        "The numbers are invented for this paper.\n\n" + table(header, sorted(rows))
    )
    replies = {name: f"{name}: {says}" for name, says in zip(names, TRUE_OF, strict=True)}
    _, gap, aligned, _ = figures[4]
    return Variant(
        text,
        [
            choice(
                "compounds_most",
                "Which model's gap gives the best reason to test it for compounding?",
                names[0],
                replies,
            ),
            choice(
                "only_slips",
                "Which model has a large gap by position, mostly because its outputs have an extra or a missing token?",
                names[1],
                replies,
            ),
            number(
                "share_left",
                f"For {names[4]}, what share of the gap by position, from 0 to 1, is left after "
                "alignment?",
                aligned / gap,
                [
                    f"Its gaps are {aligned:.1f} points aligned, and {gap:.1f} by position: "
                    f"{aligned / gap:.3f}"
                ],
                {"You have given the share that alignment removes.": 1 - aligned / gap},
            ),
        ],
    )


QUESTION = Question(
    title="Five spellers",
    kind="read a result",
    lessons=["08"],
    minutes=5,
    judgement_points=2,
    draw=draw,
)
