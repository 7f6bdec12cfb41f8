"""The limit of a search, and the normalisation that undoes a short output."""

from math import log

from course_utils.assess import (
    Draw,
    Question,
    Variant,
    number,
)


def draw(rng: Draw) -> Variant:
    sources = 50 * rng.whole(6, 16)
    right, missed = round(sources * rng.number(0.45, 0.7)), round(sources * rng.number(0.03, 0.12))
    others, bound = sources - right - missed, (right + missed) / sources
    short, long = rng.whole(2, 4), rng.whole(9, 16)
    cheap = rng.whole(20, 40) / 10
    dear = round(cheap * rng.number(1.3, 2.1), 1)
    alpha, fair = log(dear / cheap) / log(long / short), cheap * long / short
    text = f"A model writes subtitles, and each clip has one right subtitle. With greedy decoding, it gets {right} of {sources} held-out clips right. For {missed} of the other clips, the model gives the right subtitle a higher probability than its own output. For the remaining {others}, it gives its own output the higher probability."
    limit = number(
        "search_ceiling",
        "A colleague plans a search that always finds the model's likeliest output. At most what fraction of all the clips can it get right?",
        bound,
        [
            f"Only the {missed} search errors can be fixed: ({right} + {missed}) / {sources} = {bound:.3f}"
        ],
        {
            "You have counted the model errors as the ones that a search can fix.": (right + others)
            / sources,
            "You have given only the gain.": missed / sources,
        },
    )
    power = number(
        "tipping_alpha",
        f"For one clip, the search finds a wrong subtitle of {short} tokens, with a log-probability of −{cheap}. The right subtitle has {long} tokens, and a log-probability of −{dear}. We rank them by log-probability divided by length to the power α. At which α do they get the same score?",
        alpha,
        [
            f"The scores are equal when ({long} / {short}) to the power α is {dear} / {cheap}",
            f"α = log({dear} / {cheap}) / log({long} / {short}) = {alpha:.3f}",
        ],
        {
            "α is a power, so you need logarithms to find it.": (dear / cheap) / (long / short),
            "You have turned the fraction upside down.": 1 / alpha,
        },
        roundings=4,
    )
    lowest = number(
        "lowest_winning_score",
        "Now take α = 1. Which log-probability would give the right subtitle the same score as the wrong subtitle?",
        -fair,
        [
            f"The wrong subtitle scores −{cheap} / {short} per token. The same score over {long} tokens gives −{fair:.3f}"
        ],
        {
            "You have given the score per token, and not the log-probability.": -cheap / short,
            "A log-probability is negative.": fair,
        },
        roundings=17,
    )
    return Variant(text, [limit, power, lowest])


QUESTION = Question(
    title="What a search can do",
    kind="by hand",
    lessons=["16"],
    minutes=6,
    judgement_points=2,
    draw=draw,
)
