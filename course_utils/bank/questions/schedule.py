"""A straight line with a floor."""

from course_utils.arithmetic import linear_decay
from course_utils.assess import Advice, Draw, Mistake, Question, Variant, calculation, mistakes
from course_utils.assess.mistakes import floor_epoch
from course_utils.assess.parts import Part
from course_utils.assess.working import printed

BELOW_THE_FLOOR = Advice(
    "Your answer is the value of the line, but the line is below the floor by now. ε never goes "
    "below the floor, so take the larger of the two.",
    "Example 8: a straight line with a floor",
    "06",
)


def reaches_floor(rate: float, floor: float) -> Part:
    return calculation(
        "drill_schedule",
        f"ε(k) = max({floor:g}, 1 − {rate:g}·k). At which epoch k does it first reach the floor?",
        key=floor_epoch(rate, floor),
        steps=[
            (f"the distance to fall: 1 − {floor:g}", 1 - floor),
            (
                f"the number of epochs needed: {1 - floor:.3f} / {rate:g}",
                round(floor_epoch(rate, floor)),
            ),
        ],
        mistakes=mistakes.IN_A_FLOOR_EPOCH,
        given={"rate": rate, "floor": floor},
    )


def epsilon_at(k: int, rate: float, floor: float) -> Part:
    line = 1 - rate * k
    epsilon = float(linear_decay(k, rate, floor))
    slips = [
        Mistake(min(floor, line), mistakes.FLOOR_AS_CEILING if line > floor else BELOW_THE_FLOOR),
        Mistake(1 - epsilon, mistakes.EPSILON_SWAPPED),
    ]
    if line > floor:  # on the floor, one epoch more or less changes nothing
        neighbours = linear_decay([k + 1, k - 1], rate, floor)
        slips += [Mistake(each, mistakes.EPOCH_OFF_BY_ONE) for each in neighbours]
    return calculation(
        "drill_schedule",
        f"ε(k) = max({floor:g}, 1 − {rate:g}·k). What is ε at epoch {k}?",
        key=epsilon,
        steps=[
            (f"the line: 1 − {rate:g} × {k}", line),
            (f"the larger of that and the floor: max({printed(line)}, {floor:g})", epsilon),
        ],
        mistakes=slips,
    )


def draw(rng: Draw) -> Variant:
    rate, floor = rng.pick([0.005, 0.01, 0.02, 0.025, 0.05]), rng.whole(1, 8) / 10
    if rng.random() < 0.5:
        return Variant("", [reaches_floor(rate, floor)])
    epoch = rng.whole(1, round(1 / rate) - 1)
    return Variant("", [epsilon_at(epoch, rate, floor)])


QUESTION = Question(
    title="Case H: a schedule",
    kind="by hand",
    lessons=["06"],
    minutes=3,
    draw=draw,
    asked_in=["drill", "mock"],
)
