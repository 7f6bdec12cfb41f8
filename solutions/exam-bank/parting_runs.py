"""Read the step of an error from two rows of losses."""

from course_utils.assess import Draw, Question, Variant, number, table


def draw(rng: Draw) -> Variant:
    error = rng.whole(2, 7)
    forced = [rng.number(0.05, 0.7) for _ in range(10)]
    extra = [0.0] * error + [rng.number(0.3, 1.9) for _ in range(10 - error)]
    own = [each + more for each, more in zip(forced, extra, strict=True)]
    share = sum(extra[-2:]) / sum(extra)
    rows = [
        [name, *(f"{loss:.2f}" for loss in run)]
        for name, run in (("forced", forced), ("self-fed", own))
    ]
    text = (
        "These are the losses at each step of one output, in two runs of the same weights. The "
        "self-fed run samples its tokens. The numbers are invented for this paper.\n\n"
        + table(["step", *range(1, 11)], rows)
    )
    where = number(
        "step_of_error",
        "The self-fed run wrote a wrong token, and after that the two runs differed. At which "
        "step did it write it?",
        error,
        [
            f"The losses first differ at step {error + 1}, which is the first to be fed the wrong "
            f"token. So it was written at step {error}"
        ],
        {
            "You have named the step that was fed the wrong token, one after it was written.": error
            + 1
        },
    )
    late = number(
        "late_share",
        "What share of the loss gap, from 0 to 1, comes from the last two steps?",
        share,
        [
            f"The gaps of the steps add up to {sum(extra):.2f}, of which the last two make "
            f"{sum(extra[-2:]):.2f}: {share:.3f}"
        ],
        {
            "You have taken their share of the self-fed loss, and not of the gap.": sum(own[-2:])
            / sum(own)
        },
    )
    return Variant(text, [where, late])


QUESTION = Question(
    title="Where two runs begin to differ",
    kind="read a result",
    lessons=["02"],
    minutes=5,
    draw=draw,
)
