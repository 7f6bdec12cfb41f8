"""Count the repeated n-grams."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.bank.outputs import spaced


def repeats(tokens: str, n: int) -> Part:
    ngrams = [tokens[at : at + n] for at in range(len(tokens) - n + 1)]
    count, different = len(ngrams), len(set(ngrams))
    with_firsts = sum(ngrams.count(each) > 1 for each in ngrams)
    slips = [
        Mistake(different, "These are the different n-grams. The repeats are all the others."),
        Mistake(
            with_firsts, "Your answer counts an n-gram's first occurrence too, which is no repeat."
        ),
    ]
    return calculation(
        "drill_repeats",
        f"An output is {spaced(tokens)}. How many of its {n}-grams have occurred earlier in it?",
        key=count - different,
        steps=[
            (f"its {n}-grams are {', '.join(ngrams)}. Their number", count),
            ("the number of different ones", different),
            (f"the repeats: {count} − {different}", count - different),
        ],
        mistakes=slips,
    )


def draw(rng: Draw) -> Variant:
    tokens = "".join(rng.pick("ABC") for _ in range(9))
    return Variant("", [repeats(tokens, n=rng.whole(2, 3))])


QUESTION = Question(
    title="Repeats",
    kind="by hand",
    lessons=["10"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
