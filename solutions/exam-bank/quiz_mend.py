"""A self-fed run that is not self-fed."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "the teacher stays": Fault(
        "last = said\n",
        "last = truth[step]\n",
        "last = reports[-1]\n",
        "Each step was fed the true previous state, so this was a forced run.",
    ),
    "nothing is fed back": Fault(
        "        last = said\n",
        "",
        "        last = reports[-1]\n",
        "Every step was fed the first token, because `last` never changed.",
    ),
    "the reading is fed back": Fault(
        "last = said\n",
        "last = readings[step]\n",
        "last = reports[-1]\n",
        "Each step was fed the previous reading, and not the model's own token.",
    ),
}


def trial(answer):
    import math

    readings = [6 * math.sin(step * step) for step in range(1, 3000)]
    return answer(readings, [1 if step % 14 < 7 else -1 for step in range(1, 3000)])


def draw(rng: Draw) -> Variant:
    sensor, trust = rng.number(0.6, 1.2), rng.number(0.5, 2.8)
    program = f"""
def door_reports(readings, truth):
    last, reports = 1, []
    for step in range(len(truth)):
        score = {sensor} * readings[step] + {trust} * last
        said = 1 if score > 0 else -1
        reports.append(said)
        last = said
    return reports
"""
    text = f"A model reports whether a door is open (+1) or shut (−1). Its score is {sensor} × reading + {trust} × last token, and it says +1 if the score is positive. This function should return the list of its reports in a **self-fed** run. The first step is fed +1. `readings` and `truth` are lists with one sensor reading and one true state for each step."
    example = "print(door_reports([-9, 0.1, 0.1, 9, -0.1], [1, 1, 1, -1, -1]))"
    return Variant(
        text, [mend("door_reports", program, FAULTS[rng.variant], example=example, trial=trial)]
    )


QUESTION = Question(
    title="Is this run self-fed?",
    kind="mend a program",
    lessons=["one-sitting"],
    minutes=4,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
