"""The expected loss of one step, when a coin decides its input."""

from course_utils.arithmetic import expected_loss
from course_utils.assess import Draw, Question, Variant, calculation, mistakes
from course_utils.assess.parts import Part
from course_utils.assess.working import added


def mixture(truth: float, own: float, epsilon: float) -> Part:
    branches = [
        (f"true token: {epsilon:g} × {truth:g}", epsilon * truth),
        (f"own token: {1 - epsilon:g} × {own:g}", (1 - epsilon) * own),
    ]
    return calculation(
        "drill_expected_loss",
        f"A step's loss is {truth:g} after the true token, and {own:g} after the model's own. "
        f"What is its expected loss at ε = {epsilon:g}?",
        key=float(expected_loss(truth, own, epsilon)),
        steps=[*branches, added("their sum", branches)],
        # With a fair coin, the first two mistakes give the right answer.
        mistakes=mistakes.IN_A_MIXTURE[2 if epsilon == 0.5 else 0 :],
        given={"truth": truth, "own": own, "epsilon": epsilon},
        roundings=2,
    )


def draw(rng: Draw) -> Variant:
    truth, own = rng.whole(1, 9) / 10, rng.whole(11, 30) / 10
    epsilon = rng.pick([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9])
    return Variant("", [mixture(truth, own, epsilon)])


QUESTION = Question(
    title="Case D: 0 < ε < 1",
    kind="by hand",
    lessons=["03"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
