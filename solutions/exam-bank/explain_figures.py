"""A colleague misreads two losses."""

from course_utils.assess import Draw, Question, Variant, explain


def draw(rng: Draw) -> Variant:
    (one, other), low = rng.names(2), rng.number(1.1, 1.9)
    high, short = round(low * rng.number(1.5, 2), 2), rng.whole(4, 7)
    cases = {
        "two values of ε": (
            f"The training loss of {one} is {low}, at ε = 1. That of {other}, on the same data, is {high}, at ε = {rng.number(0.3, 0.6)}.",
            "The two losses were measured at different ε, and a step that is fed the model's own token usually costs more, whatever the model.",
            "score both on the same held-out data at one ε, and compare their free runs",
        ),
        "two lengths": (
            f"Under teacher forcing, {one} has a total loss of {low} on a sentence of {short} tokens. {other.capitalize()} has {high} on a sentence of {3 * short}.",
            "A total grows with the length, and the second sentence is three times as long. For each token its loss is the lower one, and the sentences differ too.",
            "score both on the same held-out sentences, for each token, and compare their free runs",
        ),
        "forced against self-fed": (
            f"On the same held-out sentences, {one} has a loss of {low} when it is forced. {other.capitalize()} has {high} when it is self-fed.",
            "One was fed true prefixes and the other its own. The same weights usually lose more when they are self-fed, so the difference may be only the loss gap.",
            "run each model both ways, and compare forced with forced and self-fed with self-fed",
        ),
    }
    case, flaw, remedy = cases[rng.variant]
    part = explain(
        "misread_losses",
        "In three or four sentences, say whether that follows, and what you would do to find out.",
        f"It does not follow. {flaw} I would {remedy}.",
        {
            "what the figures do and do not show, and why": flaw.rstrip("."),
            "a comparison that would settle it": remedy,
        },
    )
    return Variant(
        f"A colleague has two models, {one} and {other}. {case} They conclude that {one} is the better model.",
        [part],
    )


QUESTION = Question(
    title="Two losses",
    kind="explain",
    lessons=["02", "03", "05"],
    minutes=6,
    judgement_points=2,
    draw=draw,
    variants=["two values of ε", "two lengths", "forced against self-fed"],
)
