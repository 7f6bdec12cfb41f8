"""The step at which two paths first differ points to the bug."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import Lineup


def draw(rng: Draw) -> Variant:
    limit = rng.whole(12, 30)

    def results(where: str, forced: int, self_fed: int) -> list[object]:
        return [where, forced + rng.whole(0, 3), self_fed + rng.whole(0, 12)]

    models = Lineup(
        rng,
        {
            "source": (
                results("at step 1", 92, 45),
                "Its paths differ before any token is fed back.",
            ),
            "limit": (results(f"at step {limit}", 92, 55), "Only its long outputs are affected."),
            "setting": (
                results("where a word occurs again", 92, 55),
                "It is not allowed to repeat.",
            ),
            "bias": (results("nowhere", 92, 50), "Its paths agree, and it has a large gap."),
            "weak": (
                results("nowhere", 62, 50),
                "Its paths agree, and it is poor even when forced.",
            ),
        },
    )
    text = (
        "Five models read out addresses. We give both paths of each model the same true prefixes, "
        "and note where they first choose different tokens. The accuracies are aligned, and are "
        "invented.\n\n"
        + models.table("model", "the paths first differ", "forced, %", "self-fed, %")
    )
    return Variant(
        text,
        [
            models.which(
                "address_source", "Whose paths may prepare the source differently?", "source"
            ),
            models.which(
                "address_limit", "Whose serving path may stop its outputs too soon?", "limit"
            ),
            models.which(
                "address_probe", "Which is the best candidate for harm from exposure bias?", "bias"
            ),
        ],
    )


QUESTION = Question(
    title="Five address readers",
    kind="read a result",
    lessons=["14"],
    minutes=4,
    judgement_points=3,
    draw=draw,
    asked_in=["mock"],
)
