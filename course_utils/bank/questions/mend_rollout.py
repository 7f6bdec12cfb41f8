"""A forecaster's two runs."""

from collections.abc import Callable
from typing import Any

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "forced": Fault(
        "level = guess\n",
        "level = truth[hour]\n",
        "level = float(guess)\n",
        "The true level was fed back, so this was a forced run.",
    ),
    "stuck": Fault(
        "model(level)", "model(truth[0])", "model(level + 0)", "Each guess began from hour 0."
    ),
    "late": Fault(
        "guess - truth[hour]",
        "guess - truth[hour - 1]",
        "truth[hour] - guess",
        "Each guess was compared with the hour before its own.",
    ),
}


def trial(answer: Callable[..., Any]) -> Any:
    return answer(lambda level: 0.9 * level + 1, [hour * 7 % 11 for hour in range(40)])


def draw(rng: Draw) -> Variant:
    hours = rng.whole(4, 30)
    program = f"""
def rollout_error(model, truth):
    level, total = truth[0], 0
    for hour in range(1, {hours} + 1):
        guess = model(level)
        total += (guess - truth[hour]) ** 2
        level = guess
    return total / {hours}
"""
    text = (
        "`truth` lists a lake's level at hours 0, 1, 2 and so on, and `model(level)` predicts the "
        f"next hour's. This function rolls the model out from hour 0 for {hours} hours, on its "
        "own, and returns the mean squared error of those predictions."
    )
    example = "print(rollout_error(lambda level: level + 2, list(range(40))))"
    fault = FAULTS[rng.variant]
    return Variant(text, [mend("rollout_error", program, fault, example=example, trial=trial)])


QUESTION = Question(
    title="A rollout's score",
    kind="mend a program",
    lessons=["17"],
    minutes=6,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
    asked_in=["mock"],
)
