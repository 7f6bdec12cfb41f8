"""The share of outputs with no error."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.assess.working import divided, listed


def exact_match(wrong_tokens: list[int], length: int) -> Part:
    flawless, outputs = wrong_tokens.count(0), len(wrong_tokens)
    accuracy = 1 - sum(wrong_tokens) / (outputs * length)
    slips = [
        Mistake(
            accuracy, "Your answer is token accuracy. An output counts only if all of it is right."
        ),
        Mistake(1 - flawless / outputs, "Your answer is the share of outputs that have an error."),
    ]
    return calculation(
        "drill_exact_match",
        f"Each of {outputs} outputs has {length} tokens, of which {listed(wrong_tokens)} are "
        "wrong. What is the sequence success, also called exact match?"
        " Give a share, from 0 to 1.",
        key=flawless / outputs,
        steps=[divided("outputs with no error, over all", flawless, outputs)],
        mistakes=slips,
    )


def draw(rng: Draw) -> Variant:
    others = [rng.pick([0, 0, 1, 2, 3]) for _ in range(rng.whole(3, 6))]
    wrong_tokens = rng.shuffled([0, 1, *others])  # at least one output is right, and one wrong
    return Variant("", [exact_match(wrong_tokens, length=rng.whole(5, 10))])


QUESTION = Question(
    title="Exact match",
    kind="by hand",
    lessons=["09"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
