"""Choose the run that would decide."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import Lineup

PLANTED, TRUE, OWN = "true, with a planted repeat", "true", "the model's own"


def draw(rng: Draw) -> Variant:
    updates, length = 1000 * rng.whole(2, 9), 10 * rng.whole(4, 9)
    longer, shorter = 4 * updates, length - 30
    runs = Lineup(
        rng,
        {
            "repeat": (
                [updates, TRUE, length, "greedy"],
                "It removes the planted repeat, and changes nothing else.",
            ),
            "decoding": (
                [updates, PLANTED, length, "sampling"],
                "It changes the decoding strategy, and nothing else.",
            ),
            "training": (
                [longer, PLANTED, length, "greedy"],
                "It trains for longer, and changes nothing else.",
            ),
            "own": (
                [updates, OWN, length, "greedy"],
                "The model's own prefix may hold repeats and other errors, so it is not a clean comparison.",
            ),
            "shorter": (
                [updates, TRUE, shorter, "greedy"],
                "It changes both the repeat and the length of the prefix.",
            ),
            "two cures": (
                [longer, PLANTED, length, "sampling"],
                "It changes both the training and the decoding strategy.",
            ),
            "clean sampling": (
                [updates, TRUE, length, "sampling"],
                "It changes both the repeat and the decoding strategy.",
            ),
            "clean training": (
                [longer, TRUE, length, "greedy"],
                "It changes both the repeat and the training.",
            ),
        },
    )
    text = (
        f"A model writes weather bulletins, and often ends in a loop. In a first experiment, we take the model after {updates} updates. We feed it a true prefix of {length} tokens with a planted repeat, and it continues greedily. Most of these bulletins loop.\n\nThree colleagues each have an explanation. For each one, choose the run that would test it best, when we compare that run with the first experiment.\n\n"
        + runs.table("run", "updates", "prefix", "tokens in the prefix", "decoding")
    )
    claims = {
        "repeat": "Once the model has read the same words twice, it is more likely to write them again.",
        "decoding": "These weights could escape from the loop, but we never let a less likely token be chosen.",
        "training": "The model has not finished learning, and this weakness will pass.",
    }
    names = ["first_control", "second_control", "third_control"]
    return Variant(
        text,
        [
            runs.which(name, f"“{claims[case]}” Which run tests this?", case)
            for name, case in zip(names, rng.shuffled(list(claims)), strict=True)
        ],
    )


QUESTION = Question(
    title="Which run would decide?",
    kind="read a result",
    lessons=["11"],
    minutes=5,
    judgement_points=3,
    draw=draw,
)
