"""Three reasons why long outputs fail."""

from course_utils.assess import Draw, Question, Variant, number
from course_utils.bank.lineup import MADE_UP, Lineup


def draw(rng: Draw) -> Variant:
    def rates(forced_growth: float, self_fed_growth: float) -> list[str]:
        forced, self_fed = (start := rng.number(2, 4)), start + rng.number(0.2, 0.5)
        cells = [forced, forced * forced_growth, self_fed, self_fed * self_fed_growth]
        return [f"{cell + rng.number(-0.05, 0.05):.1f}" for cell in cells]

    harder, easier = rng.number(2.5, 4), rng.number(0.4, 0.6)
    models = Lineup(
        rng,
        {
            "accumulation": (
                rates(1, 1),
                "Its rate of edits is the same at both lengths, so only the number of steps has changed.",
            ),
            "prefix": (
                rates(1, rng.number(2.5, 4)),
                "Its rate rises with the length only when it reads its own tokens.",
            ),
            "harder": (
                rates(harder, harder),
                "Its rate rises just as much in the forced run, so its own prefix is not the reason.",
            ),
            "easier": (rates(easier, easier), "Its rate falls with the length in both runs."),
        },
    )
    times, clean = rng.whole(3, 6), rng.number(0.72, 0.95)
    text = (
        f"Four models turn handwriting into text. We test them on short lines of 10 tokens, and on long lines of {10 * times} tokens. The table shows the edits that they need per 100 tokens. {MADE_UP}\n\n"
        + models.table(
            "model", "forced, short", "forced, long", "self-fed, short", "self-fed, long"
        )
    )
    expected = number(
        "clean_long_lines",
        f"A fifth model writes a fraction {clean} of the short lines with no error. Suppose that every step has the same chance of an error, whatever came before. What fraction of the long lines will have no error?",
        clean**times,
        [
            f"A long line is like {times} short lines that must all be right: {clean} to the power {times} is {clean**times:.3f}"
        ],
        {
            "You have added the chances of an error, but one line can have several errors.": 1
            - times * (1 - clean),
            "A longer line has more chances of an error, even at the same rate.": clean,
        },
        roundings=20,
    )
    return Variant(
        text,
        [
            models.which(
                "only_accumulates",
                "Which model makes errors at the same rate in long lines as in short lines, so that its errors only accumulate?",
                "accumulation",
            ),
            models.which(
                "worth_planting",
                "Which model gives the best reason to suspect that its errors compound?",
                "prefix",
            ),
            expected,
        ],
    )


QUESTION = Question(
    title="Short lines and long lines",
    kind="read a result",
    lessons=["10"],
    minutes=5,
    judgement_points=2,
    draw=draw,
)
