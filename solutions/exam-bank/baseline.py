"""REINFORCE's baseline, and the anchor."""

from math import log

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    rewards = [rng.number(0.7, 1), *(rng.number(0, 0.6) for _ in range(3))]
    p = [rng.number(0.2, 0.7), rng.number(0.2, 0.7)]
    others, forced, anchor = -rng.number(0.3, 1.5), rng.number(0.4, 1.2), rng.whole(2, 5)
    mean, cost = sum(rewards) / 4, -log(p[0] * p[1])
    a = rewards[0] - mean
    b = a * cost
    c = (b + others) / 4 + anchor * forced
    text = (
        f"A model is trained by REINFORCE. Its four samples earn the rewards {str(rewards)[1:-1]}, "
        "and the baseline is the batch's mean reward."
    )
    advantage = number(
        "first_advantage",
        "What is the advantage of the first sample?",
        a,
        [f"The baseline is {mean:.4f}, so {rewards[0]} − {mean:.4f} = {a:.3f}"],
        {
            "You have subtracted the reward from the baseline.": -a,
            "You have left the first sample out of the mean.": rewards[0] - sum(rewards[1:]) / 3,
        },
        roundings=2,
    )
    term = number(
        "first_term",
        f"That sample has two tokens, to which the model gave {p[0]} and {p[1]}. What is its term "
        "in "
        "REINFORCE's loss, before the four terms are averaged?",
        b,
        [f"Its own loss is −log({p[0]} × {p[1]}) = {cost:.3f}", f"{a:.4f} × {cost:.3f} = {b:.3f}"],
        {
            "You have weighted it by its reward, with no baseline.": rewards[0] * cost,
            "You have averaged its two tokens' losses, but they should be added.": b / 2,
            "You have weighted log P, and the loss needs minus that.": -b,
        },
        carried=f"first_advantage * {cost:.6f}",
        roundings=6,
    )
    whole = number(
        "whole_loss",
        f"The other three terms add up to −{-others}. The forced loss on the data is {forced}, and "
        f"the anchor is {anchor}. What is the loss that the update is made on?",
        c,
        [f"({b:.3f} − {-others}) / 4 + {anchor} × {forced} = {c:.3f}"],
        {
            "You have added the four terms, and not averaged them.": b + others + anchor * forced,
            "You have put the anchor on the reward's loss.": anchor * (b + others) / 4 + forced,
        },
        carried=f"(first_term - {-others}) / 4 + {anchor} * {forced}",
        roundings=3,
    )
    return Variant(text, [advantage, term, whole])


QUESTION = Question(
    title="One update on a reward", kind="by hand", lessons=["19"], minutes=6, draw=draw
)
