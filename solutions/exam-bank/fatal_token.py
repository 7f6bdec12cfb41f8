"""Settings for sampling that keep one bad token out."""

from course_utils.assess import Draw, DrawAgain, Question, Variant, number, table


def draw(rng: Draw) -> Variant:
    rare, bad, second = rng.whole(4, 9), rng.whole(12, 20), rng.whole(23, 31)
    p = [each / 100 for each in (100 - second - bad - rare, second, bad, rare)]
    cooled = [each**2 / sum(other**2 for other in p) for each in p]
    steps, kept = rng.whole(4, 18), cooled[0] + cooled[1]
    if (1 - cooled[2]) ** steps < 0.3:
        raise DrawAgain  # so few valid files would be too close to the other answers
    letters = rng.shuffled(list("ABCD"))
    text = (
        f"A model writes configuration files. At one kind of step it has the four tokens below. The token {letters[2]} makes the file invalid, and the others are all good. We sample at a temperature of 0.5.\n\n"
        + table(["token", "probability at temperature 1"], sorted(zip(letters, p, strict=True)))
    )
    chance = number(
        "fatal_chance",
        f"What is the probability that we draw {letters[2]} at such a step?",
        cooled[2],
        [
            f"Raise each probability to the power 1 / 0.5 = 2. The squares add up to {sum(each**2 for each in p):.4f}",
            f"{p[2] ** 2:.4f} / {sum(each**2 for each in p):.4f} = {cooled[2]:.3f}",
        ],
        {
            "You have not divided by the sum.": p[2] ** 2,
            "The power is 1 divided by the temperature.": p[2] ** 0.5
            / sum(each**0.5 for each in p),
        },
        roundings=4,
    )
    valid = number(
        "valid_files",
        f"A file has {steps} such steps, and no other step can go wrong. What fraction of the files are valid?",
        (1 - cooled[2]) ** steps,
        [
            f"Every one of them must avoid the token: {1 - cooled[2]:.3f} to the power {steps} is {(1 - cooled[2]) ** steps:.3f}"
        ],
        {
            "You have used the probability at temperature 1.": (1 - p[2]) ** steps,
            "You have counted only one step.": 1 - cooled[2],
        },
        carried=f"(1 - fatal_chance) ** {steps}",
        roundings=14,
    )
    top = number(
        "safe_top_p",
        f"We now apply top-p after the temperature. Above which value of `top_p` can {letters[2]} be drawn?",
        kept,
        [
            f"Tokens are kept, likeliest first, until their sum is at least `top_p`. We must stop before {letters[2]}, which is third",
            f"{cooled[0]:.3f} + {cooled[1]:.3f} = {kept:.3f}",
        ],
        {
            "You have applied top-p before the temperature.": p[0] + p[1],
            "Top-p cannot keep the least likely token and drop a likelier one.": 1 - cooled[2],
        },
        roundings=6,
    )
    return Variant(text, [chance, valid, top])


QUESTION = Question(
    title="One fatal token",
    kind="by hand",
    lessons=["16"],
    minutes=6,
    judgement_points=1,
    draw=draw,
)
