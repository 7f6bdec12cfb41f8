"""How long a planted error lasts, and where the error rate settles."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    slip, stay = rng.number(0.03, 0.2), rng.number(0.45, 0.9)
    planted, control = stay * stay + (1 - stay) * slip, slip * stay + (1 - slip) * slip
    settled = slip / (1 - stay + slip)
    text = f"A model writes down a melody, note by note, and reads its own notes. After a right note, its next note is wrong with probability {slip}. After a wrong note, its next note is wrong with probability {stay}. Nothing else affects its errors."
    after = number(
        "wrong_after_plant",
        "We plant a wrong note at step 1. What is the probability that the note at step 3 is wrong?",
        planted,
        [
            f"Step 2 is wrong with probability {stay}",
            f"{stay} × {stay} + {1 - stay:.2f} × {slip} = {planted:.3f}",
        ],
        {
            "The model can also recover at step 2, and slip again at step 3.": stay * stay,
            "You have stopped at step 2.": stay,
        },
        roundings=2,
    )
    effect = number(
        "effect_of_plant",
        "How much of that probability is caused by the planted note? Subtract the result of the control that this experiment needs.",
        planted - control,
        [
            f"The control has a right note at step 1. Its step 3 is wrong with probability {slip} × {stay} + {1 - slip:.2f} × {slip} = {control:.3f}",
            f"{planted:.3f} − {control:.3f} = {planted - control:.3f}",
        ],
        {
            "Your control is also fed a right note at step 2. It should differ only in the planted note.": planted
            - slip
        },
        carried=f"wrong_after_plant - {control:.6f}",
        roundings=4,
    )
    level = number(
        "settled_error_rate",
        "Late in a very long melody, the probability of a wrong note no longer changes from one step to the next. What is that probability?",
        settled,
        [
            f"Call it w. The next step must have the same probability, so w = w × {stay} + (1 − w) × {slip}",
            f"w = {slip} / (1 − {stay} + {slip}) = {settled:.3f}",
        ],
        {
            "Only a step that follows a right note can slip.": slip / (1 - stay),
            "This model sometimes recovers, so it is not always wrong in the end.": 1,
        },
    )
    return Variant(text, [after, effect, level])


QUESTION = Question(
    title="A wrong note", kind="by hand", lessons=["11"], minutes=6, judgement_points=2, draw=draw
)
