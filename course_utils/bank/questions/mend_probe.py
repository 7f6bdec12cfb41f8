"""The forced-prefix probe."""

from collections.abc import Callable
from typing import Any

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "forced": Fault(
        "prefix.append(word)",
        "prefix.append(true_word)",
        "prefix = [*prefix, word]",
        "The model was still fed true tokens after the given prefix.",
    ),
    "a peek": Fault(
        "list(target[:given])",
        "list(target[: given + 1])",
        "[target[at] for at in range(given)]",
        "The prefix held the first token that was to be predicted.",
    ),
    "diluted": Fault(
        "(len(target) - given)",
        "len(target)",
        "len(target[given:])",
        "The given tokens were counted in the divisor.",
    ),
}


def trial(answer: Callable[..., Any]) -> Any:
    def count_on(prefix: list[int]) -> int:
        return prefix[-1] + 1

    return [answer(count_on, [at + (at >= jump) for at in range(16)]) for jump in range(1, 17)]


def draw(rng: Draw) -> Variant:
    given = rng.whole(2, 9)
    program = f"""
def after_hand_over(next_word, target):
    given = {given}
    prefix, right = list(target[:given]), 0
    for true_word in target[given:]:
        word = next_word(prefix)
        right += word == true_word
        prefix.append(word)
    return right / (len(target) - given)
"""
    text = (
        f"This probe gives a model the first {given} tokens of `target`, and then lets it write "
        "the rest on its own. It returns the share of those later tokens that are right, by "
        "position. `next_word(prefix)` is the model's next token."
    )
    example = "print(after_hand_over(lambda prefix: prefix[-1] + 1, [*range(12), 20, 21]))"
    fault = FAULTS[rng.variant]
    return Variant(text, [mend("after_hand_over", program, fault, example=example, trial=trial)])


QUESTION = Question(
    title="A probe that misleads",
    kind="mend a program",
    lessons=["14"],
    minutes=6,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
    asked_in=["mock"],
)
