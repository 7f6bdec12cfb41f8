"""A beam that finds more than greedy decoding does."""

from course_utils.assess import Draw, DrawAgain, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.assess.working import WorkedStep, listed, printed
from course_utils.bank.numbers import three_shares


def beam_of_two(first: list[float], best_next: list[float]) -> Part:
    """`first` is in falling order."""
    products = [p * q for p, q in zip(first, best_next, strict=True)]
    steps: list[WorkedStep] = [
        (f"the best output from {token}, which is kept: {p:g} × {q:g}", p * q)
        for token, p, q in zip("AB", first, best_next, strict=False)
    ]
    slips = [
        Mistake(products[0], "Your answer is greedy decoding's output. The beam also keeps B."),
        Mistake(products[2], "C is not among the two likeliest first tokens, so it is dropped."),
        Mistake(
            best_next[1],
            "Your answer is only the second token's probability. Multiply it by the first token's.",
        ),
    ]
    both = ", ".join(map(printed, products[:2]))
    return calculation(
        "drill_beam_of_two",
        f"Outputs have two tokens. A, B and C come first with probabilities {listed(first)}. "
        f"The likeliest second token has probability {best_next[0]:g} after A, "
        f"{best_next[1]:g} after B and {best_next[2]:g} after C. What is the "
        "probability of the output that a beam of two returns?",
        key=max(products[:2]),
        steps=[*steps, (f"the greater: max({both})", max(products[:2]))],
        mistakes=slips,
    )


def draw(rng: Draw) -> Variant:
    first = three_shares(rng)
    best_next = [rng.whole(4, 9) / 10 for _ in first]
    if first[1] * best_next[1] <= first[0] * best_next[0]:
        raise DrawAgain  # greedy decoding would do
    return Variant("", [beam_of_two(first, best_next)])


QUESTION = Question(
    title="A beam",
    kind="by hand",
    lessons=["16"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
