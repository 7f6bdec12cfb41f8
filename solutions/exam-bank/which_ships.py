"""Read a trial seed by seed."""

from course_utils.assess import Draw, Question, Variant, choice, number, table

TRUE_OF = [
    "It is ahead of teacher forcing on every seed.",
    "Its good mean comes from one seed, and it is behind on the other four.",
    "It has almost no gap, and far fewer right outputs on every seed.",
    "It is ahead on two seeds and behind on three, which is what chance gives.",
]


def draw(rng: Draw) -> Variant:
    names, control = rng.names(4), [rng.whole(480, 700) / 10 for _ in range(5)]

    def changes(*spans: tuple[int, int]) -> list[float]:
        return rng.shuffled([rng.whole(*span) / 10 for span in spans])

    leads = [
        changes(*[(30, 45)] * 5),
        changes((260, 280), *[(-15, -5)] * 4),
        changes(*[(-400, -300)] * 5),
        changes(*[(10, 45)] * 2, *[(-45, -10)] * 3),
    ]
    gaps = [rng.number(*span) for span in ((0.9, 1.3), (0.6, 1), (0.01, 0.06), (0.5, 0.8))]
    rows = [
        [name, *(f"{x + more:.1f}" for x, more in zip(control, lead, strict=True)), f"{gap:.2f}"]
        for name, lead, gap in zip(names, leads, gaps, strict=True)
    ]
    rows = [["teacher forcing", *control, f"{rng.number(1, 1.4):.2f}"], *sorted(rows)]
    text = (
        "Four new ways to train a writer of recipes are compared with teacher forcing, at equal "
        "training time. Many "
        "recipes are right. The table has the percentage of right outputs on each seed, and the "
        "mean "
        "loss gap. The numbers are invented for this paper.\n\n"
        + table(["method", *(f"seed {letter}" for letter in "ABCDE"), "loss gap"], rows)
    )
    replies = {name: f"{name}: {says}" for name, says in zip(names, TRUE_OF, strict=True)}
    mean = sum(leads[3]) / 5
    return Variant(
        text,
        [
            choice(
                "would_ship",
                "You can afford one more training run, and must ship its model untested. Which "
                "method is likeliest to do better than teacher forcing would?",
                names[0],
                replies,
            ),
            choice(
                "ignores_prefix",
                "Which method has most likely taught the model to ignore its prefix?",
                names[2],
                replies,
            ),
            number(
                "mean_change",
                "By how many points does the percentage of right outputs change from teacher "
                f"forcing to {names[3]}, on average over the seeds? A fall is negative.",
                mean,
                [
                    f"Seed by seed, the changes are {', '.join(f'{x:+.1f}' for x in leads[3])}. "
                    f"Their mean is {mean:.2f}"
                ],
                {
                    "You have subtracted the method from teacher forcing.": -mean,
                    "You have added up the five changes, and not averaged them.": 5 * mean,
                },
            ),
        ],
    )


QUESTION = Question(
    title="Which would you ship?",
    kind="read a result",
    lessons=["12"],
    minutes=6,
    judgement_points=2,
    draw=draw,
)
