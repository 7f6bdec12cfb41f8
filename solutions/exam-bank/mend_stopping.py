"""A loss that rewards stopping early."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

STOP = "if true_token == end:"
FAULTS = {
    "it stops at the model's end": Fault(
        STOP,
        "if own_token == end or true_token == end:",
        "if end in [true_token]:",
        "The scoring stopped when the model wrote the end token, so an early end removed the losses of all the later steps.",
    ),
    "it stops when the end is fed": Fault(
        STOP,
        "if end in (fed, true_token):",
        "if end in [true_token]:",
        "The scoring stopped when the model's own end token was chosen as the next input, so an early end removed the later losses.",
    ),
    "an end costs nothing": Fault(
        "total -= math.log(p[true_token])",
        "total -= math.log(p[true_token]) * (own_token != end)",
        "total += -math.log(p[true_token])",
        "A step cost nothing whenever the model wrote the end token, so writing it everywhere gave a loss of 0.",
    ),
}


def trial(answer, end):
    def next_p(fed):
        weights = [1 + (7 * fed + 3 * token) % 61 / 20 for token in range(70)]
        weights[end if fed in (61, 64) else 60 + fed % 7] = 40
        return [weight / sum(weights) for weight in weights]

    targets = [[61, 62, 63, 65, end, 0, 0], [66, 64, 62, 61, 63, end, 0], [62, end, 0, 0, 0, 0, 0]]
    tosses = [[True] * 7, [True, False] * 3 + [True], [True, True, False] * 2 + [False]]
    return [answer(next_p, target, coins) for target in targets for coins in tosses]


def draw(rng: Draw) -> Variant:
    start, end = rng.some(range(3, 60), 2)
    program = f"""
def loss_with_coins(next_p, target, coins):
    start, end = {start}, {end}
    fed, total = start, 0
    for true_token, coin in zip(target, coins):
        p = next_p(fed)
        own_token = int(np.argmax(p))
        total -= math.log(p[true_token])
        fed = true_token if coin else own_token
        {STOP}
            break
    return total / (target.index(end) + 1)
"""
    text = (
        "A team wrote its own loss for scheduled sampling. During training, the loss falls quickly, but the model's outputs become shorter and shorter.\n\n"
        f"The function should return the mean of −log p over all the real tokens of `target`, including its end token. Padding follows the end token. The start token is {start}, and the end token is {end}. `next_p(fed)` takes the id of the token that is fed, and returns a list with the probability of every next token. After each step, a coin that is `True` feeds the true token to the next step. Otherwise, the next step is fed the model's likeliest token."
    )
    example = f"""
toy_p = [0.5 if token == {end} else 0.5 / 69 for token in range(70)]
print(loss_with_coins(lambda fed: toy_p, [61, 62, {end}, 0], [False] * 4))
"""
    return Variant(
        text,
        [
            mend(
                "loss_with_coins",
                program,
                FAULTS[rng.variant],
                example=example,
                trial=trial,
                given={"end": end},
            )
        ],
    )


QUESTION = Question(
    title="Outputs that shrink",
    kind="mend a program",
    lessons=["08", "15"],
    minutes=7,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
