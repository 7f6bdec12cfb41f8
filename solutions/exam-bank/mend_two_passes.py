"""Scheduled sampling for a transformer."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "the guesses are not shifted": Fault(
        "[start] + guesses[:-1]",
        "[start] + guesses[1:]",
        "([start] + guesses)[:-1]",
        "A step was fed the guess for its own target, and not the guess of the step before.",
    ),
    "the first pass peeks": Fault(
        "predict(true_inputs)",
        "predict(target)",
        "predict([start] + target[:-1])",
        "The guessing pass was fed the targets with no shift.",
    ),
    "the guesses are the targets": Fault(
        "loss_of(mixed, target)",
        "loss_of(mixed, guesses)",
        "loss_of(mixed, list(target))",
        "The second pass was scored against the model's own guesses.",
    ),
    "the mix is not used": Fault(
        "loss_of(mixed,",
        "loss_of(own_inputs,",
        "loss_of(list(mixed),",
        "The second pass was fed only guesses, so the coins had no effect.",
    ),
}


def trial(answer):
    def predict(inputs):
        return [200 + (3 * token + at) % 50 for at, token in enumerate(inputs)]

    def loss_of(inputs, target):
        return sum(
            (at + 1) * (fed + 2 * token)
            for at, (fed, token) in enumerate(zip(inputs, target, strict=True))
        )

    draws = [(0.3 + 0.6180339887 * step) % 1 for step in range(40)]
    return [
        answer(predict, loss_of, [60 + 11 * step % 37 for step in range(steps)], draws[:steps])
        for steps in (5, 40)
    ]


def draw(rng: Draw) -> Variant:
    start, epsilon = rng.whole(3, 59), rng.number(0.4, 0.8)
    program = f"""
def two_pass_loss(predict, loss_of, target, draws):
    start, epsilon = {start}, {epsilon}
    true_inputs = [start] + target[:-1]
    guesses = predict(true_inputs)
    own_inputs = [start] + guesses[:-1]
    mixed = []
    for true, own, draw in zip(true_inputs, own_inputs, draws):
        mixed.append(true if draw < epsilon else own)
    return loss_of(mixed, target)
"""
    text = (
        f"This function should return a transformer's loss on one `target`, under scheduled sampling in two passes. The start token is {start}, and ε is {epsilon}. `draws` holds one random number for each step. A step gets its true input if its number is below ε.\n\n"
        "`predict(inputs)` makes one pass, and returns a list of the token that the model writes at each step. `loss_of(inputs, targets)` makes one pass, and returns its loss. Neither of them shifts anything."
    )
    example = "print(two_pass_loss(lambda fed: [x + 100 for x in fed], lambda *both: both, [71, 72, 73], [0.5, 0.1, 0.9]))"
    return Variant(
        text, [mend("two_pass_loss", program, FAULTS[rng.variant], example=example, trial=trial)]
    )


QUESTION = Question(
    title="Guess, mix and learn",
    kind="mend a program",
    lessons=["13"],
    minutes=7,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
