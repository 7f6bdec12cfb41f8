"""Separate the effect of the prefixes from that of the targets."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import Lineup

OWN, TRUE, REFERENCE, EXPERT = "the model's own", "true", "the reference", "an expert"


def draw(rng: Draw) -> Variant:
    minutes = 10 * rng.whole(2, 6)
    longer = 3 * minutes
    runs = Lineup(
        rng,
        {
            "targets": ([OWN, EXPERT, minutes], "It changes only the targets."),
            "prefixes": ([TRUE, REFERENCE, minutes], "It changes only the prefixes."),
            "both": ([TRUE, EXPERT, minutes], "It changes the prefixes and the targets."),
            "targets, longer": ([OWN, EXPERT, longer], "It changes the targets and the time."),
            "prefixes, longer": (
                [TRUE, REFERENCE, longer],
                "It changes the prefixes and the time.",
            ),
            "longer": ([OWN, REFERENCE, longer], "It changes only the time."),
        },
    )
    text = (
        "A model writes packing lists, whose items may come in any order. A team trained it for "
        f"{minutes} minutes on its own prefixes, with the reference's targets. It now names items "
        "twice. They can compare that run with one of these.\n\n"
        + runs.table("run", "prefixes", "targets from", "minutes")
    )
    return Variant(
        text,
        [
            runs.which(
                "tests_staleness",
                "Which run tests whether stale targets did the harm, while the model still "
                "reads its own errors?",
                "targets",
            ),
            runs.which(
                "plain_forcing",
                "Which run is the fair baseline of ordinary teacher forcing?",
                "prefixes",
            ),
        ],
    )


QUESTION = Question(
    title="Packing lists",
    kind="read a result",
    lessons=["18"],
    minutes=4,
    judgement_points=2,
    draw=draw,
    asked_in=["mock"],
)
