"""What the first error and the recovery decide, and what they do not."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    outputs, steps = 50 * rng.whole(4, 12), rng.whole(6, 12)
    clean, first, recovery = (
        round(outputs * rng.number(0.2, 0.7)),
        rng.whole(21, 45) / 10,
        rng.number(0.2, 0.7),
    )
    share, after = clean / outputs, steps - first
    in_failed = (first - 1 + recovery * after) / steps
    accuracy, best = share + (1 - share) * in_failed, 1 - (1 - share) / steps
    text = f"A model reads {outputs} barcodes, with greedy decoding. Each target has {steps} tokens, and errors are counted by position. In the forced run, {clean} outputs have no error. In the other outputs, the first error is at step {first} on average. In the self-fed run, the recovery is {recovery}. This is the fraction that are right, among all the tokens that come after a first error. Give each answer as a number from 0 to 1."
    exact = number(
        "barcodes_exact",
        "What is the exact match of the self-fed run?",
        share,
        [
            f"The two runs are identical until the first error, so the same outputs are perfect: {clean} / {outputs} = {share:.3f}"
        ],
        {
            "Recovery starts after an error, so it cannot make an output perfect.": share
            + (1 - share) * recovery
        },
    )
    tokens = number(
        "barcodes_accuracy",
        "What is the token accuracy of the self-fed run?",
        accuracy,
        [
            f"An output with an error has {first - 1:.1f} right tokens before it, and {recovery} × {after:.1f} after it. That is {in_failed:.3f} of its tokens",
            f"{share:.3f} + {1 - share:.3f} × {in_failed:.3f} = {accuracy:.3f}",
        ],
        {
            "You have counted the first error as a right token.": accuracy + (1 - share) / steps,
            "You have left out the outputs with no error.": in_failed,
        },
        carried=f"barcodes_exact + (1 - barcodes_exact) * {in_failed:.6f}",
        roundings=3,
    )
    limit = number(
        "barcodes_limit",
        "A new method improves the recovery, but does not change where the first errors are. What is the highest self-fed token accuracy that it could reach?",
        best,
        [
            f"With a recovery of 1, each of the {outputs - clean} other outputs keeps one error: 1 − {outputs - clean} / {outputs * steps} = {best:.3f}"
        ],
        {"The first errors remain, however well the model recovers.": 1},
        roundings=2,
    )
    return Variant(text, [exact, tokens, limit])


QUESTION = Question(
    title="What recovery can do",
    kind="by hand",
    lessons=["09"],
    minutes=8,
    judgement_points=2,
    draw=draw,
)
