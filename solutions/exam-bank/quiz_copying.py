"""The two scores of a model that only copies."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    lengths = [rng.whole(3, 19) for _ in range(rng.whole(4, 6))]
    total, closed, changes = sum(lengths), sum(lengths[::2]), len(lengths) - 1
    spells = [f"{('closed', 'open')[at % 2]} for {length}" for at, length in enumerate(lengths)]
    text = (
        f"A model reports once a minute whether a gate is open or closed. It ignores its sensor, and simply repeats the token that it is fed. In the first minute, it is fed “closed”.\n\n"
        f"A recording lasts {total} minutes. The gate is {spells[0]} minutes, then {', then '.join(spells[1:])}. Give each answer as a number from 0 to 1."
    )
    forced = number(
        "gate_forced",
        "What is the model's accuracy in a forced run?",
        1 - changes / total,
        [
            f"It is wrong only in the first minute after each of the {changes} changes: {total - changes} / {total} = {1 - changes / total:.3f}"
        ],
        {
            "The teacher gives the previous state, so the model misses each change.": 1,
            "The very first minute is right.": 1 - len(lengths) / total,
        },
    )
    alone = number(
        "gate_self_fed",
        "What is its accuracy in a self-fed run?",
        closed / total,
        [
            f"It says “closed” for ever, which is right in {closed} of {total} minutes: {closed / total:.3f}"
        ],
        {
            "The model is right again whenever the gate closes.": lengths[0] / total,
            "Without a teacher, nothing corrects the model after a change.": 1 - changes / total,
        },
    )
    return Variant(text, [forced, alone])


QUESTION = Question(
    title="A model that copies",
    kind="by hand",
    lessons=["one-sitting"],
    minutes=4,
    judgement_points=2,
    draw=draw,
)
