"""What training with no teacher does when two outputs are right."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    ice = rng.pick([rng.whole(12, 42), rng.whole(58, 88)])
    p = ice / 100
    text = f"A model learns to write the name of a snack. Of its training texts, {ice}% are “ice cream”, and the others are “hot dog”. We train it at ε = 0 until its loss is as low as possible. It samples its own first word, so that word does not depend on which text is the true one. Give each answer as a number from 0 to 1."
    dog = number(
        "dog_after_ice",
        "What probability does the trained model give “dog”, when it is fed “ice”?",
        1 - p,
        [
            f"Whatever the model is fed, the true second word is “dog” in {100 - ice}% of the examples"
        ],
        {
            "That is what teacher forcing would learn.": 0,
            "The two texts are not equally common.": 0.5,
            "You have given the probability of “cream”.": p,
        },
    )
    nonsense = number(
        "nonsense_snacks",
        "The trained model samples both words. What is the probability that it writes either “ice dog” or “hot cream”?",
        2 * p * (1 - p),
        [
            f"The two words are independent: {p} × {1 - p:.2f} + {1 - p:.2f} × {p} = {2 * p * (1 - p):.3f}"
        ],
        {
            "You have counted only one of the two.": p * (1 - p),
            "That is what teacher forcing would give.": 0,
        },
        roundings=2,
    )
    return Variant(text, [dog, nonsense])


QUESTION = Question(
    title="Two snacks",
    kind="by hand",
    lessons=["one-sitting"],
    minutes=4,
    judgement_points=2,
    draw=draw,
)
