"""Find the report that greedy decoding cannot give."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import MADE_UP, Lineup


def draw(rng: Draw) -> Variant:
    base = rng.whole(40, 55)

    def report(decoding: str, forced: int, gap: int, exact: int, lost: int) -> list[object]:
        forced, gap = forced + rng.whole(0, 1), gap + rng.whole(0, 2)
        return [decoding, forced, forced - gap, exact, exact - lost]

    reports = Lineup(
        rng,
        {
            "impossible": (
                report("greedy", 92, 13, base + rng.whole(3, 9), rng.whole(7, 12)),
                "With greedy decoding, the two runs are identical until the first error. So they must have the same exact match.",
            ),
            "best": (
                report("greedy", 93, 18, base + rng.whole(10, 14), 0),
                "Its report is possible, and it has the highest self-fed exact match.",
            ),
            "recovers": (
                report("greedy", 90, 4, base + rng.whole(0, 6), 0),
                "It has the best self-fed token accuracy, but better recovery does not make an output perfect.",
            ),
            "good when forced": (
                report("sampling", 96, 17, base + rng.whole(17, 22), rng.whole(15, 18)),
                "It has the best forced scores, but users get the self-fed run. Sampling can draw a wrong token where the likeliest one is right.",
            ),
            "poor": (
                report("sampling", 89, 15, base - rng.whole(0, 5), rng.whole(7, 12)),
                "Its two exact matches may differ, because sampling can draw a wrong token where the likeliest one is right.",
            ),
        },
    )
    text = (
        f"Five teams report on models that write postcodes. Each team scored both runs on the same held-out examples. Every forced run takes the likeliest token, and the table says how the self-fed run chooses. All scores are percentages. {MADE_UP}\n\n"
        + reports.table(
            "team",
            "self-fed decoding",
            "forced token accuracy",
            "self-fed token accuracy",
            "forced exact match",
            "self-fed exact match",
        )
    )
    return Variant(
        text,
        [
            reports.which(
                "wrong_report",
                "One team's figures cannot all be correct. Which team is it?",
                "impossible",
            ),
            reports.which(
                "best_for_post",
                "A postcode with any error is useless. Of the other four teams, whose system would you use as it is?",
                "best",
            ),
        ],
    )


QUESTION = Question(
    title="Five reports on postcodes",
    kind="read a result",
    lessons=["09"],
    minutes=4,
    judgement_points=2,
    draw=draw,
)
