"""A planted error, beside its control."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import Lineup


def draw(rng: Draw) -> Variant:
    def rates(control: int, next_step: int, later: int) -> list[int]:
        control += rng.whole(0, 4)
        return [control + extra + rng.whole(0, 1) for extra in (0, next_step, 0, later)]

    models = Lineup(
        rng,
        {
            "lasts": (rates(4, 20, 24), "Its errors stay far above its control's."),
            "recovers": (rates(4, 35, 0), "It is hurt at first, and then returns to its control."),
            "weak": (
                rates(40, 0, 0),
                "It errs often, but just as often without the planted error.",
            ),
            "steady": (rates(4, 0, 0), "The planted error has no effect on it."),
        },
    )
    text = (
        "Four models write dance steps, and each dance has one right sequence. Each model "
        "continues a true prefix, once with a planted error at its end and once without. These "
        "invented numbers are aligned error rates, in per cent.\n\n"
        + models.table(
            "model",
            "next step, without",
            "next step, with",
            "ten steps later, without",
            "ten steps later, with",
        )
    )
    return Variant(
        text,
        [
            models.which(
                "dance_lasting", "To which model does one error do lasting harm?", "lasts"
            ),
            models.which("dance_recovers", "Which model is harmed, but recovers?", "recovers"),
        ],
    )


QUESTION = Question(
    title="A planted wrong step",
    kind="read a result",
    lessons=["11"],
    minutes=3,
    judgement_points=2,
    draw=draw,
    asked_in=["mock"],
)
