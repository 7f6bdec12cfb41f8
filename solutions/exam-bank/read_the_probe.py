"""Read the forced-prefix probe beside its control."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import MADE_UP, Lineup


def draw(rng: Draw) -> Variant:
    given = rng.whole(3, 9)

    def scores(first: int, fall: int, gaps: list[int]) -> list[str]:
        controls = [first - fall * at + rng.whole(-1, 1) for at in range(3)]
        return [f"{control - gap} / {control}" for control, gap in zip(controls, gaps, strict=True)]

    def good() -> int:
        return rng.whole(92, 97)

    small, lost, fall = [0, rng.whole(0, 2), rng.whole(1, 2)], rng.whole(15, 22), rng.whole(11, 15)
    models = Lineup(
        rng,
        {
            "mismatch": (
                scores(good(), 0, [lost, lost + rng.whole(5, 9), lost + rng.whole(12, 18)]),
                "It is below the control at the first step, before it has read any token of its own. So its paths disagree.",
            ),
            "bias": (
                scores(good(), 0, [0, fall, 2 * fall + rng.whole(0, 4)]),
                "It starts level with the control, and then falls while the control stays high.",
            ),
            "harder": (
                scores(good(), rng.whole(14, 19), small),
                "The control falls too, so the late steps are hard even after a true prefix.",
            ),
            "weak": (
                scores(rng.whole(55, 68), 0, small),
                "It is equally poor at every step, with or without the teacher.",
            ),
            "healthy": (scores(good(), 0, small), "It stays high, and close to the control."),
        },
    )
    text = (
        f"Five models write chess moves in a standard notation, so each source has one right output. We feed each model {given} true tokens through its serving path, and let it continue greedily. Each cell shows the accuracy of this probe, and then the forced accuracy at the same step. Both are percentages, and both count errors in the same way. {MADE_UP}\n\n"
        + models.table("model", *(f"step {given + later}" for later in (1, 5, 10)))
    )
    return Variant(
        text,
        [
            models.which("surely_a_bug", "Which model's results show a bug?", "mismatch"),
            models.which(
                "harmed_by_prefix",
                "Which model shows no sign of a bug, but is harmed by reading its own tokens?",
                "bias",
            ),
            models.which(
                "not_its_prefix",
                "Which model gets worse along the output for a reason that is neither a bug nor its own prefix?",
                "harder",
            ),
        ],
    )


QUESTION = Question(
    title="Five probes",
    kind="read a result",
    lessons=["14"],
    minutes=5,
    judgement_points=3,
    draw=draw,
)
