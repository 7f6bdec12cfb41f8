"""Whose prefixes decide what a small student learns."""

from math import log

from course_utils.assess import (
    Draw,
    Question,
    Variant,
    number,
)


def draw(rng: Draw) -> Variant:
    usual, after_error = rng.number(0.05, 0.25), rng.number(0.7, 0.95)
    rare, common = rng.whole(3, 12), rng.whole(30, 60)
    forced, own = (usual + share / 100 * (after_error - usual) for share in (rare, common))
    left = after_error * log(after_error / own) + (1 - after_error) * log(
        (1 - after_error) / (1 - own)
    )
    reverse = own * log(own / after_error) + (1 - own) * log((1 - own) / (1 - after_error))
    text = (
        f"We distil a large model that writes code into a small student. At one kind of step there are two tokens, UNDO and GO. After a correct prefix, the teacher gives UNDO the probability {usual}. After a prefix with a mistake, it gives UNDO {after_error}.\n\n"
        "The student is too small to tell these prefixes apart, so it gives UNDO the same probability q after both. Training finds the q with the lowest mean **forward** KL divergence. This is also the q with the lowest ordinary loss on tokens that are drawn from the teacher."
    )
    on_data = number(
        "undo_from_data",
        f"We train on prefixes from the data, of which {rare}% have a mistake. Which q does training find?",
        forced,
        [
            f"The loss is lowest when q is how often UNDO is the target: {1 - rare / 100:.2f} × {usual} + {rare / 100} × {after_error} = {forced:.3f}"
        ],
        {
            "The two kinds of prefix are not equally common.": (usual + after_error) / 2,
            "The prefixes with a mistake count too.": usual,
        },
        roundings=2,
    )
    on_policy = number(
        "undo_on_policy",
        f"We train on-policy instead. Of the student's own prefixes, {common}% have a mistake, and this share stays fixed. Which q does training find?",
        own,
        [f"{1 - common / 100:.2f} × {usual} + {common / 100} × {after_error} = {own:.3f}"],
        {
            "On-policy training uses the student's own prefixes.": forced,
            "The student's correct prefixes count too.": after_error,
        },
        roundings=2,
    )
    divergence = number(
        "kl_after_mistake",
        "For the on-policy student, what is the forward KL divergence after a prefix with a mistake?",
        left,
        [
            f"{after_error} × log({after_error} / {own:.3f}) + {1 - after_error:.2f} × log({1 - after_error:.2f} / {1 - own:.3f}) = {left:.3f}"
        ],
        {
            "You have given the reverse KL.": reverse,
            "The sum must include the token GO.": after_error * log(after_error / own),
        },
        carried=f"{after_error} * log({after_error} / undo_on_policy) + {1 - after_error:.2f} * log({1 - after_error:.2f} / (1 - undo_on_policy))",
        roundings=8,
    )
    return Variant(text, [on_data, on_policy, divergence])


QUESTION = Question(
    title="A student that cannot tell",
    kind="by hand",
    lessons=["12", "18"],
    minutes=6,
    judgement_points=2,
    draw=draw,
)
