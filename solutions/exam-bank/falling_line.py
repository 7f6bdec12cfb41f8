"""Case H of the drill sheet."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    thousandths, floor, coins = rng.whole(3, 17), rng.number(0.2, 0.55), rng.whole(3, 9)
    rate, k = thousandths / 1000, rng.whole(80 // thousandths, 350 // thousandths)
    epsilon, drop = 1 - rate * k, round(1000 * (1 - floor))
    landing = -(-drop // thousandths)
    text = f"A schedule sets ε = max({floor}, 1 − {rate} × k) in epoch k. Epochs count from 0."
    now = number(
        "epsilon_now",
        f"What is ε in epoch {k}?",
        epsilon,
        [f"1 − {rate} × {k} = {epsilon:.3f}, which is above the floor"],
        {
            "You have taken the smaller of the line and the floor.": floor,
            "You have given the share of the model's own tokens.": 1 - epsilon,
            "You have counted the epochs from 1.": epsilon + rate,
        },
    )
    untouched = number(
        "untouched_share",
        f"In that epoch, one output's steps toss {coins} coins in all. What is the probability that "
        "every one of them chooses the true token?",
        epsilon**coins,
        [f"Each coin is tossed afresh: {epsilon:.3f} to the power {coins} = {epsilon**coins:.3f}"],
        {
            "You have let one coin decide the whole output.": epsilon,
            "You have counted one coin too few.": epsilon ** (coins - 1),
        },
        carried=f"epsilon_now ** {coins}",
        roundings=6,
    )
    lands = number(
        "landing_epoch",
        "Which is the first whole epoch in which ε equals the floor?",
        landing,
        [
            f"{1 - floor:.2f} / {rate} = {drop / thousandths:.2f}. An epoch is whole, so round up: {landing}"
        ],
        {
            "You have rounded down, to an epoch that is still above the floor.": round(
                drop / thousandths
            ),
            "You have found where the bare line reaches 0.": -(-1000 // thousandths),
        },
    )
    return Variant(text, [now, untouched, lands])


QUESTION = Question(title="A falling ε", kind="by hand", lessons=["03", "06"], minutes=5, draw=draw)
