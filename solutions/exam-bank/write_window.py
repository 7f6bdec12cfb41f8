"""Recovery, over only a few steps."""

from course_utils.assess import Draw, Question, Variant, function


def trial(answer, pad):
    said = [
        [70] * 12,
        [70, 70, 71, 70, 71, 71, 70, 70, 71, 70, 70, 71],
        [71, 71, 70, 70] + [70] * 8,
        [71, 0, 70] + [70] * 9,
    ]
    target = [[70] * 12, [70] * 12, [70] * 3 + [pad] * 9, [70, 0] + [70] * 5 + [pad] * 5]
    return [answer(said[:rows], target[:rows]) for rows in (2, 3, 4)]


def draw(rng: Draw) -> Variant:
    pad, window = rng.whole(3, 59), rng.whole(3, 6)
    solution = f"""
def early_recovery(said, target):
    scored = []
    for output, truth in zip(said, target):
        hits = [a == b for a, b in zip(output, truth) if b != {pad}]
        if False in hits:
            first = hits.index(False)
            scored += hits[first + 1 : first + 1 + {window}]
    return sum(scored) / len(scored)
"""
    text = f"`said` and `target` are lists of lists of ids, with the same shape. The targets are padded on the right with the id {pad}, and every other id is a real token. A team wants to know how quickly their model recovers. So in each row, they score only the {window} steps that come straight after the first error. If the target has fewer real tokens left, they score only those. They skip rows with no error."
    part = function(
        "early_recovery",
        "Write `early_recovery`. Return the fraction of all the scored tokens that are right, by position. You may assume that at least one token is scored.",
        solution,
        [
            "In each row, compare the real tokens and find the first error",
            f"Collect up to {window} later steps from every row, and take one mean over all of them",
        ],
        {
            "You have scored the first error too.": solution.replace("first + 1", "first"),
            "You have scored the padding.": solution.replace(f" if b != {pad}", ""),
            "You have scored every step after the first error.": solution.replace(
                f"first + 1 + {window}", ""
            ),
        },
        example=f"print(early_recovery([[71, 99, 73, 99, 75]], [[71, 72, 73, 74, {pad}]]))",
        trial=trial,
        given={"pad": pad},
    )
    return Variant(text, [part])


QUESTION = Question(
    title="A quick recovery", kind="write a function", lessons=["09"], minutes=8, draw=draw
)
