"""One step of attention."""

from math import exp

from course_utils.assess import (
    Draw,
    Question,
    Variant,
    number,
    table,
)


def draw(rng: Draw) -> Variant:
    h = [rng.whole(3, 15) / 10, -rng.whole(3, 15) / 10]
    states = [[rng.whole(1, 15) / 10, rng.whole(1, 15) / 10] for _ in range(3)]
    scores = [h[0] * first + h[1] * second for first, second in states]
    total = sum(map(exp, scores))
    weights = [exp(score) / total for score in scores]
    context = sum(weight * state[0] for weight, state in zip(weights, states, strict=True))
    text = (
        f"A decoder uses attention to read a word of three letters. Its hidden state is ({h[0]}, −{-h[1]}). The table shows the encoder's hidden state for each letter. A letter's score is the dot product of the two states.\n\n"
        + table(
            ["letter", "first entry", "second entry"],
            [[letter, *state] for letter, state in zip("ABC", states, strict=True)],
        )
    )
    weight = number(
        "weight_of_a",
        "What is the attention weight of the letter A?",
        weights[0],
        [
            f"The scores are {', '.join(f'{score:.2f}' for score in scores)}",
            f"Softmax gives {exp(scores[0]):.3f} / {total:.3f} = {weights[0]:.3f}",
        ],
        {
            "You have given the score. Softmax turns the scores into weights.": scores[0],
            "You have not divided by the sum over the letters.": exp(scores[0]),
        },
        roundings=3,
    )
    entry = number(
        "context_entry",
        "What is the first entry of the context vector?",
        context,
        [
            f"The weights are {', '.join(f'{each:.3f}' for each in weights)}",
            f"The weighted mean of the first entries is {context:.3f}",
        ],
        {
            "You have taken a plain mean, without the attention weights.": sum(
                state[0] for state in states
            )
            / 3
        },
        roundings=8,
    )
    return Variant(text, [weight, entry])


QUESTION = Question(
    title="Where the decoder looks", kind="by hand", lessons=["10"], minutes=5, draw=draw
)
