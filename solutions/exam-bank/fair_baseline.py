"""Choose the baseline that a cure must beat."""

from course_utils.assess import Draw, Question, Variant, number
from course_utils.bank.lineup import MADE_UP, Lineup

NONE, APART, TEST = "not tuned", "tuned on a separate set", "tuned on the test set"


def draw(rng: Draw) -> Variant:
    updates, minutes, slower = 1000 * rng.whole(2, 6), 5 * rng.whole(2, 6), rng.whole(3, 5)
    base, longer, tuned = rng.whole(400, 550) / 10, rng.whole(50, 90) / 10, rng.whole(40, 80) / 10
    fair, lead = base + longer + tuned, rng.pick([-1, 1]) * rng.whole(5, 45) / 10

    def run(times: int, tuning: str, score: float) -> list[object]:
        return [times * updates, times * minutes, tuning, f"{score:.1f}"]

    runs = Lineup(
        rng,
        {
            "fair": (
                run(slower, APART, fair),
                "It has the same training time and the same tuning as the new method.",
            ),
            "same updates": (
                run(1, APART, base + tuned),
                "It has as many updates as the new method, but far less time.",
            ),
            "plain": (run(1, NONE, base), "It has less time and less tuning than the new method."),
            "untuned": (
                run(slower, NONE, base + longer),
                "It has the same time, but its temperature was not tuned.",
            ),
            "peeked": (
                run(slower, TEST, fair + rng.whole(8, 20) / 10),
                "Its temperature was chosen on the test set, which makes its score too good.",
            ),
        },
    )
    text = (
        f"A team improves a model that writes database queries. They continue its training with REINFORCE and an anchor, for {updates} updates, which take {slower * minutes} minutes. They tune the temperature on a separate set. On the test set, {fair + lead:.1f}% of the queries are then right.\n\n"
        f"Each run below continues the same starting model with teacher forcing instead. Every score is a mean over the same seeds. {MADE_UP}\n\n"
        + runs.table("run", "updates", "minutes", "temperature", "right queries, %")
    )
    gain = number(
        "fair_lead",
        "The team has a fixed amount of computer time. How many percentage points does REINFORCE gain in a fair comparison? If it loses, give a negative number.",
        lead,
        [
            f"Compare it with the run that has the same time and the same tuning: {fair + lead:.1f} − {fair:.1f} = {lead:.1f}"
        ],
        {
            "Your baseline has the same number of updates, but less time.": lead + longer,
            "Your baseline's temperature was not tuned.": lead + tuned,
        },
    )
    return Variant(
        text,
        [
            gain,
            runs.which(
                "shows_tuning",
                "Take the run from the table that you used in (a). The team wants to know how much the choice of temperature affects its score. Which run differs from it only in that choice, and does not use the test set?",
                "untuned",
            ),
        ],
    )


QUESTION = Question(
    title="A fair comparison",
    kind="read a result",
    lessons=["18", "19"],
    minutes=4,
    judgement_points=2,
    draw=draw,
)
