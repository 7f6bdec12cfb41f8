"""Read errors by position against the forced control."""

from course_utils.assess import Draw, Question, Variant, choice
from course_utils.plots.style import FORCED, SELF_FED, new_picture

STEPS, LEFTS = range(1, 13), range(0, 56, 14)
TRUE_OF = [
    "Its self-fed errors climb while its forced ones stay level, so the difference comes from the prefix.",
    "Its errors climb just as much when it is forced, so the later positions are simply harder.",
    "It errs often, but equally at every position and in both runs.",
    "It errs seldom, and equally at every position and in both runs.",
]


def draw(rng: Draw) -> Variant:
    names = rng.names(4)
    # The error rate at step 1, and how much it rises by the last step: forced, and self-fed.
    hard = rng.number(24, 32)
    shapes = [
        (rng.number(3, 7), 0, rng.number(16, 23)),
        (rng.number(3, 7), hard, hard),
        (rng.number(26, 34), 0, 0),
        (rng.number(3, 7), 0, 0),
    ]
    figure, axes = new_picture(
        "Errors by position, in four models",
        "One panel for each model, with a solid line for its forced run and a dashed one for its self-fed run.",
        (7.2, 2.4),
    )
    # Four sets of axes, or a layout engine, would take longer than all the rest of a paper.
    figure.set_layout_engine(None)
    figure.subplots_adjust(0.08, 0.2, 0.99, 0.78)
    for left, (name, (start, *rises)) in zip(
        LEFTS, sorted(zip(names, shapes, strict=True)), strict=True
    ):
        for rise, colour, line in zip(rises, (FORCED, SELF_FED), ("-", "--"), strict=True):
            rates = [start + rise * (t - 1) / 11 + (t > 1) * rng.number(-1, 1) for t in STEPS]
            axes.plot([left + t for t in STEPS], rates, line, color=colour)
        axes.text(left + 6.5, 60, name, ha="center")
    axes.legend(
        ["forced", "self-fed"], loc="upper left", frameon=False, fontsize=8, borderaxespad=0
    )
    axes.vlines([left - 0.5 for left in LEFTS[1:]], 0, 58, color="black", linewidth=0.8)
    axes.set(xlabel="position", xlim=(-0.5, 55.5), ylabel="wrong tokens, %", ylim=(0, 58))
    axes.set_xticks([left + t for left in LEFTS for t in (1, 12)], ["1", "12"] * 4)
    axes.set_yticks([0, 20, 40])
    replies = {name: f"{name}: {says}" for name, says in zip(names, TRUE_OF, strict=True)}
    text = (
        "Each output of these models was aligned with its one right target before its errors were "
        "counted. The curves are invented for this paper."
    )
    parts = [
        choice(
            "prefix_to_blame",
            "Which model makes more errors at later positions, but only in its self-fed run?",
            names[0],
            replies,
        ),
        choice(
            "harder_later",
            "Which model makes more errors at later positions, for a reason that is not its own prefix?",
            names[1],
            replies,
        ),
    ]
    return Variant(text, parts, figure)


QUESTION = Question(
    title="Four curves of errors",
    kind="read a result",
    lessons=["10", "11"],
    minutes=3,
    judgement_points=2,
    draw=draw,
)
