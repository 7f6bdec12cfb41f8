"""Case G of the drill sheet."""

from math import exp, log, log10

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    p = [rng.number(0.2, 0.9) for _ in range(3)]
    tokens, other = rng.whole(6, 9), rng.number(3, 8)
    a = -sum(map(log, p))
    b = exp((a + other) / (3 + tokens))
    text = (
        "A translator is scored under teacher forcing, on two sentences. It gives the three tokens "
        f"of the first the probabilities {str(p)[1:-1]}."
    )
    sentence = number(
        "first_sentence_loss",
        "What is the total loss of the first sentence?",
        a,
        [" + ".join(f"{-log(each):.3f}" for each in p) + f" = {a:.3f}"],
        {
            "You have taken logarithms to base 10.": -sum(map(log10, p)),
            "You have averaged over the three tokens, where their total was wanted.": a / 3,
        },
        roundings=3,
    )
    whole = number(
        "test_set_perplexity",
        f"The second sentence has {tokens} tokens, and a total loss of {other}. What is the "
        "perplexity over all the tokens of both?",
        b,
        [f"Pool the losses and the tokens: exp(({a:.3f} + {other}) / {3 + tokens}) = {b:.3f}"],
        {
            "You have averaged the two sentences' perplexities.": (exp(a / 3) + exp(other / tokens))
            / 2,
            "You have stopped at the loss per token. Take its exponential.": log(b),
            "You have given the geometric mean of the probabilities, which is 1 over it.": 1 / b,
        },
        carried=f"exp((first_sentence_loss + {other}) / {3 + tokens})",
        roundings=8,
    )
    return Variant(text, [sentence, whole])


QUESTION = Question(title="A small test set", kind="by hand", lessons=["05"], minutes=4, draw=draw)
