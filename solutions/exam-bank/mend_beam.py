"""A beam search."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "only the last token counts": Fault(
        "score * p",
        "p",
        "p * score",
        "A candidate was scored by its last token, and not by all its tokens.",
    ),
    "probabilities are added": Fault(
        "score * p",
        "score + p",
        "p * score",
        "The probabilities were added, but the probability of an output is their product.",
    ),
    "finished outputs are lost": Fault(
        "                candidates.append((prefix, score))\n",
        "",
        "                candidates += [(prefix, score)]\n",
        "A finished output was dropped from the beam, and could never win.",
    ),
    "the end is ignored": Fault(
        "prefix[-1:] == [end]",
        "prefix[:1] == [end]",
        "end in prefix",
        "The test looked at the first token, so most finished outputs were extended.",
    ),
}


def trial(answer, end):
    import math

    def model(salt):
        def chances(prefix):
            key = salt + sum((at + 2) * token for at, token in enumerate(prefix) if token != end)
            weights = [1.05 + math.sin(key * (1.3 + at) + len(prefix)) for at in range(4)]
            return {
                token: weight / sum(weights)
                for token, weight in zip([70, 71, 72, end], weights, strict=True)
            }

        return chances

    return [answer(model(salt)) for salt in range(1, 9)]


def draw(rng: Draw) -> Variant:
    width, steps, end = rng.whole(2, 5), rng.whole(4, 7), rng.whole(3, 59)
    program = f"""
def best_outputs(next_p):
    width, steps, end = {width}, {steps}, {end}
    beam = [([], 1.0)]
    for _ in range(steps):
        candidates = []
        for prefix, score in beam:
            if prefix[-1:] == [end]:
                candidates.append((prefix, score))
                continue
            for token, p in next_p(prefix).items():
                candidates.append((prefix + [token], score * p))
        candidates.sort(key=lambda each: each[1], reverse=True)
        beam = candidates[:width]
    return [prefix for prefix, score in beam]
"""
    text = f"This function should run a beam search of width {width} for {steps} steps, with no length normalisation. It returns the outputs in the final beam, with the likeliest first. An output is a list of ids, and it is finished when it ends in the end token, {end}. `next_p(prefix)` returns a dictionary of the next tokens and their probabilities."
    example = f"print(best_outputs(lambda prefix: {{70: 0.55, 71: 0.15, {end}: 0.3}}))"
    return Variant(
        text,
        [
            mend(
                "best_outputs",
                program,
                FAULTS[rng.variant],
                example=example,
                trial=trial,
                given={"end": end},
            )
        ],
    )


QUESTION = Question(
    title="A search that goes wrong",
    kind="mend a program",
    lessons=["16"],
    minutes=7,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
