"""Training on a model's own states, with targets from a simulator."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "stale targets": Fault(
        "simulate(state)",
        "clip[step + 1]",
        "simulate(state + 0)",
        "The target was the next recorded level, which was right for a different input.",
    ),
    "the rollout is forced": Fault(
        "state = model(state)",
        "state = clip[step + 1]",
        "state = float(model(state))",
        "Every input was a recorded level, so the model never met its own errors.",
    ),
    "the model labels itself": Fault(
        "simulate(state)",
        "model(state)",
        "simulate(state + 0)",
        "The target was the model's own prediction, so there was nothing to learn.",
    ),
    "a target from the recording": Fault(
        "simulate(state)",
        "simulate(clip[step])",
        "simulate(state + 0)",
        "The simulator was asked about the recorded level, so the target was still stale.",
    ),
}


def trial(answer):
    clip = [5 + step * 7 % 11 for step in range(60)]
    return answer(lambda level: 1.02 * level + 0.5, lambda level: 0.9 * level - 1, clip)


def draw(rng: Draw) -> Variant:
    skipped, steps = rng.whole(2, 9), rng.whole(15, 50)
    program = f"""
def own_state_pairs(model, simulate, clip):
    skipped, steps = {skipped}, {steps}
    state, pairs = clip[0], []
    for step in range(steps):
        if step >= skipped:
            pairs.append([state, simulate(state)])
        state = model(state)
    return pairs
"""
    text = (
        "A model forecasts the water level in a tank, and its rollouts leave the possible range. The team wants to cure it by relabelling, but the cure does not work.\n\n"
        f"This function should make the training pairs. It starts from the first level in the recorded list `clip`, and makes a rollout of {steps} steps. It skips the first {skipped} steps. For each later step, it keeps that step's input and the relabelled target. `model(level)` predicts the next level, and `simulate(level)` computes the true next level."
    )
    example = "print(own_state_pairs(lambda level: level + 2, lambda level: level + 1, list(range(60)))[:3])"
    return Variant(
        text, [mend("own_state_pairs", program, FAULTS[rng.variant], example=example, trial=trial)]
    )


QUESTION = Question(
    title="A cure that does not work",
    kind="mend a program",
    lessons=["17"],
    minutes=6,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
