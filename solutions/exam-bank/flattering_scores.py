"""Find what a reported accuracy really measures."""

from course_utils.assess import Draw, DrawAgain, Question, Variant, number
from course_utils.bank.lineup import Lineup


def draw(rng: Draw) -> Variant:
    def team(is_forced: bool, is_padded: bool, truth: str) -> tuple[list[int], str]:
        padding, forced = 10 * rng.whole(3, 6), rng.whole(60, 82)
        self_fed = forced - rng.whole(12, 35)
        padded = [round(padding + real * (1 - padding / 100)) for real in (self_fed, forced)]
        if abs(padded[0] - forced) < 3:
            raise DrawAgain  # the two faults would give the same score
        reported = (padded if is_padded else [self_fed, forced])[is_forced]
        return [padding, reported, forced, self_fed], truth

    teams = Lineup(
        rng,
        {
            "honest": team(False, False, "Its reported score is its self-fed accuracy."),
            "forced": team(True, False, "Its reported score is its forced accuracy."),
            "padded": team(
                False,
                True,
                "Its reported score is its self-fed accuracy, with all the padding counted as right.",
            ),
            "both": team(
                True,
                True,
                "Its reported score is its forced accuracy, with all the padding counted as right.",
            ),
        },
    )
    padding, accuracy = rng.whole(25, 65), rng.whole(70, 92)
    real = (accuracy - padding) / (100 - padding)
    text = (
        "Four teams each report the token accuracy of their generated outputs. We measure the forced and self-fed accuracies ourselves, on the real tokens only. A faulty evaluation may feed the model true tokens, or count all the padding as right, or do both. All the numbers are percentages, and are rounded.\n\n"
        + teams.table(
            "team", "positions that are padding", "reported", "our forced", "our self-fed"
        )
    )
    corrected = number(
        "without_padding",
        f"A fifth team counts all the padding as right, and reports {accuracy}%. Padding fills {padding}% of its positions. What is its accuracy on the real tokens, as a number from 0 to 1?",
        real,
        [
            f"Of 100 positions, {100 - padding} are real, and {accuracy - padding} of those are right: {real:.3f}"
        ],
        {
            "You have taken the padding out of the right positions, but not out of the total.": (
                accuracy - padding
            )
            / 100
        },
    )
    return Variant(
        text,
        [
            teams.which(
                "counts_padding",
                "Which team runs its model self-fed, but counts the padding?",
                "padded",
            ),
            teams.which("has_both_faults", "Which team's evaluation has both faults?", "both"),
            corrected,
        ],
    )


QUESTION = Question(
    title="What was really measured?",
    kind="read a result",
    lessons=["14"],
    minutes=6,
    judgement_points=2,
    draw=draw,
)
