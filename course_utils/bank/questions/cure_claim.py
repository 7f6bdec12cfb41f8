"""Answer a claim about a cure."""

from course_utils.assess import Draw, Question, Variant, explain

CLAIMS = {
    "a reward": (
        "Our reward is 1 if the model's unit test passes. REINFORCE raised the share of passing "
        "tests from {low}% to {high}%. So the model now writes better tests.",
        "a test that checks nothing always passes, so the reward may have been hacked",
        "how many planted bugs the tests find, before and after, and I would read some tests",
    ),
    "a baseline": (
        "We distilled our model on-policy for one more day, and its right outputs rose from {low}% "
        "to {high}%. So teacher forcing was the problem.",
        "the model also got more training, and targets from a stronger model",
        "it with a day of teacher forcing, and with a day of distillation on true prefixes",
    ),
    "a score": (
        "A wider beam raised the BLEU of our recipes from {low} to {high}. So more of the recipes "
        "are right.",
        "BLEU measures similarity to one reference, and many different recipes are right",
        "the two beams by a direct check of the recipes, on held-out dishes",
    ),
}


def draw(rng: Draw) -> Variant:
    claim, flaw, test = CLAIMS[rng.variant]
    part = explain(
        "reply_on_cure",
        "Reply in three or four sentences.",
        f"That is not shown, because {flaw}. I would compare {test}.",
        {"why the claim is not shown": flaw, "what you would compare": test},
    )
    low = rng.whole(30, 50)
    quoted = claim.format(low=low, high=low + rng.whole(8, 20))
    return Variant(f"A report says: “{quoted}”", [part])


QUESTION = Question(
    title="A claim about a cure",
    kind="explain",
    lessons=["16", "18", "19"],
    minutes=6,
    judgement_points=2,
    draw=draw,
    variants=list(CLAIMS),
    asked_in=["mock"],
)
