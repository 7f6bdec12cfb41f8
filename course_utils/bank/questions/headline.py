"""Answer a claim."""

from course_utils.assess import Draw, Question, Variant, explain

CLAIMS = {
    "length": (
        "Our model gets {high}% of the short outputs wholly right, and {low}% of the long ones. "
        "So it suffers from exposure bias.",
        "more steps give more chances of an error, even if no error leads to another",
        "the error rate after a first error with the forced run's at the same positions, aligned",
    ),
    "a smaller gap": (
        "Scheduled sampling cut our story writer's gap from {high} points to {low}. So its "
        "stories are better.",
        "a model that ignores its prefix has no gap, and stale targets teach just that",
        "how many free stories are good, with and without it, at equal time and over seeds",
    ),
    "a transformer": (
        "Our transformer is trained in one parallel pass, and its forced accuracy is {high}%. So "
        "it will be right as often in use.",
        "the shift and the mask feed true prefixes, and in use it is fed its own",
        "its forced accuracy with that of its free runs, on held-out data and aligned",
    ),
}


def draw(rng: Draw) -> Variant:
    claim, flaw, test = CLAIMS[rng.variant]
    part = explain(
        "reply_to_claim",
        "Reply in three or four sentences.",
        f"That is not shown, because {flaw}. I would compare {test}.",
        {"why the claim is not shown": flaw, "what you would compare": test},
    )
    quoted = claim.format(high=rng.whole(70, 90), low=rng.whole(10, 30))
    return Variant(f"A report says: “{quoted}”", [part])


QUESTION = Question(
    title="A claim in a report",
    kind="explain",
    lessons=["11", "12", "13"],
    minutes=6,
    judgement_points=2,
    draw=draw,
    variants=list(CLAIMS),
    asked_in=["mock"],
)
