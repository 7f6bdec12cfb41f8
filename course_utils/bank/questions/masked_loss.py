"""A mean over the real tokens of a padded batch."""

from course_utils.arithmetic import sequence_loss
from course_utils.assess import Draw, Mistake, Question, Variant, calculation, mistakes
from course_utils.assess.parts import Part
from course_utils.assess.working import added, divided, listed, losses
from course_utils.bank.numbers import twentieths


def masked_loss(long: list[float], short: list[float], padding: list[float]) -> Part:
    real, places = long + short, 2 * len(long)
    total = added("the real tokens' sum", losses(real))
    row_means = sequence_loss(long) / len(long) + sequence_loss(short) / len(short)
    slips = [
        Mistake(sequence_loss(real + padding) / places, mistakes.PADDING_COUNTED),
        Mistake(sequence_loss(real) / places, mistakes.PADDING_IN_THE_DIVISOR),
        Mistake(row_means / 2, mistakes.MEAN_OF_ROW_MEANS),
        Mistake(
            sequence_loss(real), "Your answer is the sum. Divide it by the number of real tokens."
        ),
    ]
    return calculation(
        "drill_masked_loss",
        f"A batch has two rows, whose targets get p = {listed(long)} and "
        f"p = {listed(short + padding)}. The last {len(padding)} targets of the second row are "
        "padding. What is the masked loss, a mean per token?",
        key=sequence_loss(real) / len(real),
        steps=[*losses(real), total, divided("their mean", total[1], len(real))],
        mistakes=slips,
        roundings=2,
    )


def draw(rng: Draw) -> Variant:
    real = twentieths(rng, count=4, low=2, high=16)
    padding = twentieths(rng, count=2, low=17, high=19)  # which is easy to predict
    return Variant("", [masked_loss(real[:3], real[3:], padding)])


QUESTION = Question(
    title="Masked loss",
    kind="by hand",
    lessons=["08"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
