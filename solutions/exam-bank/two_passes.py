"""The errors that two passes show a model, and those that the loop shows it."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    slip, stay, epsilon = rng.number(0.15, 0.35), rng.number(0.65, 0.95), rng.number(0.1, 0.4)
    wrong = (1 - epsilon) * slip
    written = wrong * stay + (1 - wrong) * slip
    in_loop = (1 - epsilon) * written
    text = f"A transformer is trained by scheduled sampling at ε = {epsilon}. When its prefix has no error, it writes a wrong token with probability {slip}. When its prefix has an error, that probability is {stay}. Step 1 is fed the start token."
    passes = number(
        "wrong_in_two_passes",
        "We use two passes: a forced pass that guesses, and then a pass on the mixed inputs. What is the probability that step 3 of the second pass is fed a wrong token?",
        wrong,
        [
            f"Every guess is made from a true prefix, and the coin must choose the guess: {1 - epsilon:.2f} × {slip} = {wrong:.3f}"
        ],
        {
            "ε is the probability of the true token.": epsilon * slip,
            "The guessing pass is forced, so no guess follows an error.": in_loop,
        },
    )
    loop = number(
        "wrong_in_the_loop",
        "Now we use the loop, which chooses each input before it runs the next step. What is the probability that step 3 is fed a wrong token?",
        in_loop,
        [
            f"Step 2 is fed a wrong token with probability {wrong:.3f}",
            f"So it writes a wrong token with probability {wrong:.3f} × {stay} + {1 - wrong:.3f} × {slip} = {written:.3f}",
            f"The coin of step 3 must choose that token: {1 - epsilon:.2f} × {written:.3f} = {in_loop:.3f}",
        ],
        {
            "You have left out the coin of step 3.": written,
            "You have left out the coin of step 2.": (1 - epsilon)
            * (slip * stay + (1 - slip) * slip),
        },
        roundings=4,
    )
    return Variant(text, [passes, loop])


QUESTION = Question(
    title="Two passes or the loop", kind="by hand", lessons=["13"], minutes=5, draw=draw
)
