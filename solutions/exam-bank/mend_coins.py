"""Scheduled sampling's choice of inputs."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

CHOICE = "fed.append(true_token if draws[step] < epsilon else own_token)"
FAULTS = {
    "ε the wrong way round": Fault(
        CHOICE,
        "fed.append(own_token if draws[step] < epsilon else true_token)",
        "fed.append(own_token if draws[step] >= epsilon else true_token)",
        "A draw below ε chose the model's own token, but ε is the chance of the true one.",
    ),
    "a ceiling for a floor": Fault(
        "max(floor, 1 - rate * epoch)",
        "min(floor, 1 - rate * epoch)",
        "floor if 1 - rate * epoch < floor else 1 - rate * epoch",
        "With `min`, the floor was the most that ε could be, and not the least.",
    ),
    "one coin for all": Fault(
        "draws[step]",
        "draws[0]",
        "draws[len(fed) - 1]",
        "Every step looked at the first draw, so one coin decided the whole output.",
    ),
    "the answer is fed": Fault(
        "target[step]",
        "target[step + 1]",
        "target[:-1][step]",
        "The teacher fed each step the very token that it was to predict.",
    ),
    "a guess from the truth": Fault(
        "predict(fed)",
        "predict([start] + target[:step])",
        "predict(list(fed))",
        "The model's own token was predicted from the true prefix, and not from what it had been fed.",
    ),
}


def trial(answer):
    def predict(fed):
        return 100 + (7 * fed[-1] + len(fed)) % 50

    target = [60 + 11 * step % 37 for step in range(301)]
    draws = [(0.3 + 0.6180339887 * step) % 1 for step in range(300)]
    return [answer(list(target), predict, list(draws), epoch) for epoch in (0, 5, 9, 14, 400)]


def draw(rng: Draw) -> Variant:
    start, floor, rate = rng.whole(3, 59), rng.number(0.2, 0.55), rng.whole(11, 29) / 1000
    program = f"""
def mixed_inputs(target, predict, draws, epoch):
    start, floor, rate = {start}, {floor}, {rate}
    epsilon = max(floor, 1 - rate * epoch)
    fed = [start]
    for step in range(len(target) - 1):
        true_token = target[step]
        own_token = predict(fed)
        {CHOICE}
    return fed
"""
    text = (
        "This function lists what each step is fed under scheduled sampling, for one `target`. The "
        f"start token is {start}. ε starts at 1 in epoch 0, and falls by {rate} an epoch to a floor of {floor}.\n\n"
        "Each step after the first tosses a coin of its own: it takes the next of the `draws`, which "
        "are random numbers from 0 to 1, and the teacher wins if that is below ε. `predict` takes the "
        "list of what the model has been fed so far, and gives the token that it then writes."
    )
    example = (
        "print(mixed_inputs([71, 72, 73, 74], lambda fed: fed[-1] + 100, [0.99, 0.7, 0.1], 5))"
    )
    return Variant(
        text, [mend("mixed_inputs", program, FAULTS[rng.variant], example=example, trial=trial)]
    )


QUESTION = Question(
    title="Whose token is fed?",
    kind="mend a program",
    lessons=["03", "06"],
    minutes=8,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
