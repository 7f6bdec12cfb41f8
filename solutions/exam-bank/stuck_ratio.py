"""A ratio that never decays."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

DECAY = "        epsilon = max(floor, epsilon * factor)\n"
FAULTS = {
    "the first value is passed": Fault(
        "update(batch, epsilon)",
        "update(batch, first)",
        "update(batch, float(epsilon))",
        "ε fell, but every update was given its first value.",
    ),
    "the decay starts again": Fault(
        "epsilon * factor",
        "first * factor",
        "first * factor ** (epoch + 1)",
        "Each new ε was worked out from the first value, so ε fell only once.",
    ),
    "the decay is outside the loop": Fault(
        DECAY,
        DECAY[4:],
        "        epsilon = max(epsilon * factor, floor)\n",
        "The line that lowers ε ran only after the last epoch.",
    ),
    "the wrong floor": Fault(
        "max(floor,",
        "max(first,",
        "max(floor, 0,",
        "The first value was used as the floor, so ε could not fall.",
    ),
}


def trial(answer):
    return answer(lambda batch, epsilon: batch + epsilon, [1, 2, 3], 60)


def draw(rng: Draw) -> Variant:
    first, factor, floor = rng.number(0.85, 1), rng.number(0.8, 0.95), rng.number(0.1, 0.45)
    program = f"""
def train_with_decay(update, batches, epochs):
    first, factor, floor = {first}, {factor}, {floor}
    epsilon, losses = first, []
    for epoch in range(epochs):
        for batch in batches:
            losses.append(update(batch, epsilon))
{DECAY}    return losses
"""
    text = (
        "A team trains with scheduled sampling, but their model behaves as if it had hardly ever read its own tokens.\n\n"
        f"Their loop should use ε = {first} in the first epoch. After each epoch, it should multiply ε by {factor}, but ε must never go below {floor}. `update(batch, epsilon)` trains on one batch and returns its loss. The loop returns all these losses in a list."
    )
    example = "print(train_with_decay(lambda batch, epsilon: epsilon, [1, 2], 4))"
    return Variant(
        text, [mend("train_with_decay", program, FAULTS[rng.variant], example=example, trial=trial)]
    )


QUESTION = Question(
    title="A schedule with no effect",
    kind="mend a program",
    lessons=["06"],
    minutes=6,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
