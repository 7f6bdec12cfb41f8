"""Tell search errors from model errors."""

from course_utils.assess import Draw, Question, Variant, choice, table


def draw(rng: Draw) -> Variant:
    names, rows, replies = rng.names(4), [], {}
    for name in names:
        found, lead = -rng.number(2, 6), rng.number(0.3, 1.5)
        is_missed = name == names[0]
        rows.append([name, f"{found:.2f}", f"{found + (lead if is_missed else -lead):.2f}"])
        verdict = "the right one, so the search missed it" if is_missed else "its own wrong output"
        replies[name] = f"For {name}, the model prefers {verdict}."
    header = ["source", "log P of the greedy output", "log P of the right output"]
    text = "A speller gets four words wrong under greedy decoding. The numbers are invented."
    part = choice("beam_may_mend", "Which of them might a wide beam correct?", names[0], replies)
    return Variant(f"{text}\n\n{table(header, sorted(rows))}", [part])


QUESTION = Question(
    title="Four wrong words",
    kind="read a result",
    lessons=["16"],
    minutes=3,
    judgement_points=1,
    draw=draw,
    asked_in=["mock"],
)
