"""The gap, once each output is lined up with its target."""

from course_utils.assess import Draw, Mistake, Question, Variant, calculation, mistakes
from course_utils.assess.parts import Part
from course_utils.bank.outputs import (
    ACCURACY_GAP_REVERSED,
    BY_POSITION,
    edits_step,
    hits,
    spaced,
    two_runs,
)


def aligned_gap(target: str, forced: str, own: str) -> Part:
    (forced_moves, few), (own_moves, many) = edits_step(forced, target), edits_step(own, target)
    gap = (many - few) / len(target)
    slips = [
        Mistake((hits(forced, target) - hits(own, target)) / len(target), BY_POSITION),
        Mistake(-gap, ACCURACY_GAP_REVERSED),
        Mistake(many / len(target), "These are all the self-fed edits. Subtract the forced edits."),
        Mistake(many - few, mistakes.COUNT_FOR_SHARE),
    ]
    return calculation(
        "drill_aligned_gap",
        f"The target is {spaced(target)}. Forced, a model says {spaced(forced)}. Self-fed, it "
        f"says {spaced(own)}. What is the aligned gap? Give it in edits per target token.",
        key=gap,
        steps=[
            (f"forced, {forced_moves}", few),
            (f"self-fed, {own_moves}", many),
            (f"the extra edits per token: ({many} − {few}) / {len(target)}", gap),
        ],
        mistakes=slips,
        roundings=2,
    )


def draw(rng: Draw) -> Variant:
    return Variant("", [aligned_gap(*two_runs(rng, loses_its_place=True))])


QUESTION = Question(
    title="Aligned gap",
    kind="by hand",
    lessons=["10"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
