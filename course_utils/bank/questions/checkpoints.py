"""Choose a checkpoint by its free runs."""

from course_utils.assess import Draw, Question, Variant, number, table


def draw(rng: Draw) -> Variant:
    every, smoothest = 50 * rng.whole(2, 9), rng.whole(2, 3)
    best = smoothest + rng.whole(1, 2)
    rows = [
        [
            every * at,
            f"{1.4 + 0.2 * abs(at - smoothest) + rng.number(0, 0.1):.2f}",
            f"{2 / at + rng.number(0, 0.05):.2f}",
            60 - 5 * abs(at - best) + rng.whole(0, 3),
        ]
        for at in range(1, 7)
    ]
    header = ["update", "held-out perplexity", "training loss", "held-out free runs right, %"]
    part = number(
        "update_to_keep",
        "Users want right outputs. At which update is the checkpoint that you would keep?",
        every * best,
        ["Only the last column measures the model as it will be used. Take its highest entry"],
        {
            "That one has the best perplexity, which is a forced measure.": every * smoothest,
            "That one has the lowest training loss, which tells you nothing about new data.": every
            * 6,
        },
    )
    return Variant(
        f"These numbers for one training run are invented.\n\n{table(header, rows)}", [part]
    )


QUESTION = Question(
    title="Six checkpoints",
    kind="read a result",
    lessons=["10"],
    minutes=3,
    judgement_points=1,
    draw=draw,
    asked_in=["mock"],
)
