"""Choose the scores that separate the causes of a gap."""

from course_utils.assess import Draw, Question, Variant, number, table
from course_utils.bank.lineup import MADE_UP


def draw(rng: Draw) -> Variant:
    def four_scores(gap: float, aligned_gap: float) -> list[float]:
        forced = rng.whole(850, 940) / 10
        aligned = forced + rng.whole(2, 12) / 10
        return [forced, forced - gap, aligned, aligned - aligned_gap]

    aligned_gap, null_gap = rng.whole(60, 140) / 10, rng.whole(20, 110) / 10
    gap, null_by_position = aligned_gap + rng.whole(40, 150) / 10, null_gap + rng.whole(30, 90) / 10
    scores = four_scores(gap, aligned_gap) + four_scores(null_by_position, null_gap)
    settings = [
        [targets, fed, counted]
        for targets in ("the real ones", "samples that the model drew earlier")
        for counted in ("by position", "aligned")
        for fed in ("the target's tokens", "its own tokens")
    ]
    rows = [[*setting, f"{score:.1f}"] for setting, score in zip(settings, scores, strict=True)]
    text = (
        f"A model turns spoken numbers into digits. We score it in eight ways on the same held-out sources. {MADE_UP}\n\n"
        + table(
            ["the targets are", "the model is fed", "errors are counted", "accuracy, %"],
            rng.shuffled(rows),
        )
    )
    shifted = number(
        "shifted_points",
        "Take the real targets. By how many percentage points does alignment reduce the gap between the forced and self-fed accuracies?",
        gap - aligned_gap,
        [
            f"On the real targets, the gap is {gap:.1f} by position and {aligned_gap:.1f} aligned",
            f"Alignment removes {gap - aligned_gap:.1f} points",
        ],
        {
            "You have given the gap that is left after alignment.": aligned_gap,
            "You have compared only the two self-fed scores. The forced score changes too.": scores[
                3
            ]
            - scores[1],
        },
    )
    beyond = number(
        "beyond_perfect",
        "A colleague says that a model with perfect probabilities would have the same aligned gap. Use the control that tests this. By how many points is the real aligned gap larger than the control's? If it is smaller, give a negative number.",
        aligned_gap - null_gap,
        [
            f"The control is the null model, whose targets are the model's samples. Its aligned gap is {null_gap:.1f}",
            f"{aligned_gap:.1f} − {null_gap:.1f} = {aligned_gap - null_gap:.1f}",
        ],
        {
            "You have compared the gaps by position.": gap - null_by_position,
            "You have compared two self-fed scores, and not two gaps.": scores[7] - scores[3],
        },
    )
    return Variant(text, [shifted, beyond])


QUESTION = Question(
    title="Eight scores of one model",
    kind="read a result",
    lessons=["08"],
    minutes=7,
    judgement_points=2,
    draw=draw,
)
