"""Choose a forecaster by its rollouts."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import Lineup


def draw(rng: Draw) -> Variant:
    def results(error: float, in_bounds: int, motion: float, close: int) -> list[object]:
        return [
            error + rng.number(0, 0.02),
            in_bounds,
            motion + rng.number(0, 0.08),
            close + rng.whole(0, 5),
        ]

    models = Lineup(
        rng,
        {
            "forced": (
                results(0.02, rng.whole(5, 30), 2.5, 40),
                "It is the best on true inputs, but most of its rollouts leave the bounds.",
            ),
            "good": (
                results(0.06, 100, 0.95, 36),
                "It stays in bounds, keeps moving, and stays close for a long time.",
            ),
            "stale": (
                results(0.1, 100, 0.03, 14),
                "It stays in bounds only because it almost stops moving.",
            ),
            "noisy": (
                results(0.14, 100, 0.92, 14),
                "It looks real, but it soon moves away from the truth.",
            ),
        },
    )
    text = (
        "Four models forecast an ocean current, which is chaotic. *Late motion* is how much a "
        "forecast changes between late frames, and it is 1 for the real current. The numbers are "
        "invented.\n\n"
        + models.table(
            "model",
            "error one step ahead",
            "rollouts in bounds, %",
            "late motion",
            "steps close to the truth",
        )
    )
    return Variant(
        text,
        [
            models.which(
                "current_validated", "Which model would forced validation choose?", "forced"
            ),
            models.which("current_to_use", "Which would you use for long forecasts?", "good"),
            models.which("current_stale", "Which was probably trained on stale targets?", "stale"),
        ],
    )


QUESTION = Question(
    title="Four ocean forecasts",
    kind="read a result",
    lessons=["17"],
    minutes=4,
    judgement_points=3,
    draw=draw,
    asked_in=["mock"],
)
