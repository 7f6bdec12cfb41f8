"""A beam of two, on a tree where each wider search finds a likelier output."""

from math import log

from course_utils.assess import Draw, Question, Variant, number, table


def draw(rng: Draw) -> Variant:
    top, second = rng.number(0.37, 0.39), rng.number(0.32, 0.34)
    first = [top, second, round(1 - top - second, 2)]
    sure = [rng.number(0.51, 0.56), rng.number(0.69, 0.75), rng.number(0.95, 0.99)]
    rows = [
        [token, p, *rng.shuffled([q, round(1 - q, 2)])]
        for token, p, q in zip(rng.shuffled(list("ABC")), first, sure, strict=True)
    ]
    greedy, found, dropped = (p * q for p, q in zip(first, sure, strict=True))
    alpha = rng.number(0.4, 0.9)
    score = log(found) / 2**alpha
    text = (
        "Every output of this model has exactly two tokens: A, B or C, and then X or Y.\n\n"
        + table(["first token", "its probability", "then X", "then Y"], sorted(rows))
    )
    greedily = number(
        "greedy_probability",
        "What is the probability of the output that greedy decoding writes?",
        greedy,
        [f"It starts with {rows[0][0]}: {top} × {sure[0]} = {greedy:.3f}"],
        {
            "You have looked ahead, which greedy decoding does not.": found,
            "You have given the second token's probability alone.": sure[0],
        },
    )
    searched = number(
        "beam_probability",
        "What is the probability of the best output that a beam of width 2 finds?",
        found,
        [
            f"It keeps {rows[0][0]} and {rows[1][0]}. The best continuation has the probability "
            f"{second} × {sure[1]} = {found:.3f}"
        ],
        {
            "You have stayed on the greedy path.": greedy,
            "You have followed the token that the beam drops at step 1.": dropped,
        },
    )
    normalised = number(
        "beam_score",
        f"What is that output's length-normalised score, with α = {alpha}? Its length is 2.",
        score,
        [f"log {found:.4f} / 2 to the power {alpha} = {score:.3f}"],
        {
            "You have left out α, and divided by the length itself.": log(found) / 2,
            "You have divided the probability, and not its logarithm.": found / 2**alpha,
            "You have given a loss, where a score is negative.": -score,
        },
        carried=f"log(beam_probability) / 2 ** {alpha}",
        roundings=6,
    )
    return Variant(text, [greedily, searched, normalised])


QUESTION = Question(title="A narrow beam", kind="by hand", lessons=["16"], minutes=6, draw=draw)
