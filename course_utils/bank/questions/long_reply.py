"""From a perplexity to the chance of a whole output."""

from math import exp, log

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    perplexity, tokens = rng.number(1.05, 1.3), rng.whole(4, 9)
    loss = log(perplexity)
    chance = exp(-loss * tokens)
    per_token = number(
        "loss_a_token",
        "What is its loss per token?",
        loss,
        [f"A perplexity is the exponential of that loss: log {perplexity} = {loss:.3f}"],
        {"This is the geometric mean of the probabilities, and not a loss.": 1 / perplexity},
    )
    whole = number(
        "reply_chance",
        f"The reply has {tokens} tokens. What probability does the model give the whole of it?",
        chance,
        [f"The total loss is minus its log: exp(−{tokens} × {loss:.4f}) = {chance:.3f}"],
        {"This is the chance of one typical token. Multiply over them all.": 1 / perplexity},
        carried=f"exp(-{tokens} * loss_a_token)",
        roundings=8,
    )
    return Variant(
        f"On one reply, a chat model has a perplexity of {perplexity}.", [per_token, whole]
    )


QUESTION = Question(
    title="A whole reply",
    kind="by hand",
    lessons=["01", "05"],
    minutes=4,
    draw=draw,
    asked_in=["mock"],
)
