"""One word's errors, by position and aligned, in a whole test set."""

from course_utils.assess import Draw, Question, Variant, number

SOUNDS = [
    "B",
    "D",
    "F",
    "G",
    "K",
    "L",
    "M",
    "N",
    "P",
    "R",
    "S",
    "T",
    "V",
    "Z",
    "AA",
    "IY",
    "UW",
    "EH",
]


def draw(rng: Draw) -> Variant:
    length, dropped = rng.whole(7, 9), rng.whole(1, 3)
    *target, stranger = rng.some(SOUNDS, length + 1)
    said = target[:dropped] + target[dropped + 1 :]
    said[rng.whole(dropped + 1, length - 2)] = stranger
    sounds, edits = rng.whole(25, 60), rng.whole(2, 7)
    misplaced, wrong, total = edits + rng.whole(1, 8), length - dropped, sounds + length
    text = f"A model pronounces invented words. For the last word of a test set, the target is `{' '.join(target)}`, and the model says `{' '.join(said)}`. The targets of the other words have {sounds} phonemes in all. On those words, the model makes {misplaced} errors by position, and its outputs need {edits} edits. Do not count end tokens. Give each answer as a number from 0 to 1."
    by_position = number(
        "rate_by_position",
        "What fraction of the whole test set's target phonemes are wrong by position? A phoneme that the output does not reach is wrong.",
        (misplaced + wrong) / total,
        [
            f"The last word is wrong from step {dropped + 1} on, which makes {wrong} errors",
            f"({misplaced} + {wrong}) / ({sounds} + {length}) = {(misplaced + wrong) / total:.3f}",
        ],
        {
            "You have not counted the last phoneme, which the output does not reach.": (
                misplaced + wrong - 1
            )
            / total,
            "You have scored only the last word.": wrong / length,
        },
    )
    aligned = number(
        "rate_of_edits",
        "What is the phoneme error rate of the whole test set? It is the number of edits for each target phoneme.",
        (edits + 2) / total,
        [
            f"The last word needs two edits: insert {target[dropped]}, and replace {stranger}",
            f"({edits} + 2) / {total} = {(edits + 2) / total:.3f}",
        ],
        {
            "A replacement is one edit, and not two.": (edits + 3) / total,
            "You have scored only the last word.": 2 / length,
        },
    )
    return Variant(text, [by_position, aligned])


QUESTION = Question(title="Two error rates", kind="by hand", lessons=["10"], minutes=4, draw=draw)
