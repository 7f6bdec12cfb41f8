"""A self-fed score that is too good."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "the truth is fed": Fault(
        "next_token(source, fed)",
        "next_token(source, [start] + target[: len(fed) - 1])",
        "next_token(source, list(fed))",
        "Each step was given the true prefix, so this was a forced run.",
    ),
    "short outputs are forgiven": Fault(
        "total += len(target)",
        "total += min(len(said), len(target))",
        "total = total + len(target)",
        "The target tokens that a short output never reached were left out of the total.",
    ),
    "order is ignored": Fault(
        "sum(a == b for a, b in zip(said, target))",
        "sum(token in said for token in target)",
        "sum(said[at : at + 1] == [token] for at, token in enumerate(target))",
        "A token counted as right wherever it stood in the output.",
    ),
}


def trial(answer, start, end):
    def next_token(source, fed):
        if len(fed) == source:
            return end
        return 70 if fed == [start] else fed[-1] + 1

    counting = list(range(70, 100))
    pairs = [
        (4, [*counting[:7], end]),
        (7, [70, *counting[2:7], end]),
        (99, [*counting, end]),
        (3, [70, 71, end]),
    ]
    return [answer(next_token, pairs[:count]) for count in (1, 2, 3, 4)]


def draw(rng: Draw) -> Variant:
    (start, end), limit = rng.some(range(3, 60), 2), rng.whole(10, 25)
    program = f"""
def validation_score(next_token, pairs):
    start, end, limit = {start}, {end}, {limit}
    right = total = 0
    for source, target in pairs:
        fed = [start]
        while fed[-1] != end and len(fed) <= limit:
            fed.append(next_token(source, fed))
        said = fed[1:]
        right += sum(a == b for a, b in zip(said, target))
        total += len(target)
    return right / total
"""
    text = (
        "A team's validation score is far better than what their users see. This function should return the self-fed token accuracy, by position, over all the target tokens. A target token that the output does not reach is wrong.\n\n"
        f"Each pair holds a source and a target, which is a list that ends in the end token. `next_token(source, fed)` returns the token that the model writes after the list `fed`. The start token is {start}, and the end token is {end}. The model may write at most {limit} tokens."
    )
    example = f"print(validation_score(lambda source, fed: {{{start}: 71, 71: 72}}.get(fed[-1], {end}), [(0, [72, 71, 72, 73, {end}])]))"
    return Variant(
        text,
        [
            mend(
                "validation_score",
                program,
                FAULTS[rng.variant],
                example=example,
                trial=trial,
                given={"start": start, "end": end},
            )
        ],
    )


QUESTION = Question(
    title="A score that is too good",
    kind="mend a program",
    lessons=["09"],
    minutes=7,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
