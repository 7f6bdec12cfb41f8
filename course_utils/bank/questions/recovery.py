"""The accuracy after the first error."""

from os.path import commonprefix

from course_utils.assess import Draw, Mistake, Question, Variant, calculation
from course_utils.assess.parts import Part
from course_utils.assess.working import divided
from course_utils.bank.outputs import hits, spaced, two_runs


def recovery(target: str, own: str) -> Part:
    first = len(commonprefix([target, own])) + 1
    later, right = len(target) - first, hits(own[first:], target[first:])
    slips = [
        Mistake(
            right / (later + 1), "Your answer counts the first error too. Start just after it."
        ),
        Mistake(
            hits(own, target) / len(target), "Your answer is the accuracy of the whole output."
        ),
    ]
    return calculation(
        "drill_recovery",
        f"The target is {spaced(target)}, and a self-fed model says {spaced(own)}. What is its "
        "recovery, position by position?"
        " Give a share, from 0 to 1.",
        key=right / later,
        steps=[
            (f"the tokens after the first error, at {first}: {len(target)} − {first}", later),
            divided("the share of them that are right", right, later),
        ],
        mistakes=slips,
    )


def draw(rng: Draw) -> Variant:
    target, _, own = two_runs(rng)
    return Variant("", [recovery(target, own)])


QUESTION = Question(
    title="Recovery",
    kind="by hand",
    lessons=["09"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
