"""Divide a gap among its causes."""

from course_utils.assess import Draw, Question, Variant, number, table


def draw(rng: Draw) -> Variant:
    forced = rng.whole(900, 970) / 10
    unknown, curable, shifted = (rng.whole(30, 150) / 10 for _ in range(3))
    best, aligned = forced - unknown, forced - unknown - curable
    rows = [
        ["forced, either way of counting", forced],
        ["self-fed, by position", aligned - shifted],
        ["self-fed, aligned", aligned],
        ["the best possible method with no teacher, aligned", best],
    ]
    shown = [[run, f"{score:.1f}"] for run, score in rng.shuffled(rows)]
    text = (
        "A model writes down what a noisy radio says. These invented numbers are its token "
        "accuracies. Divide its gap by position into three parts, in percentage points.\n\n"
        + table(["run", "accuracy, %"], shown)
    )
    whole = {"This is the whole gap.": unknown + curable + shifted}
    return Variant(
        text,
        [
            number(
                "radio_harmless",
                "How many points are a harmless difference?",
                shifted,
                [f"Alignment removes {aligned:.1f} − {aligned - shifted:.1f} = {shifted:.1f}"],
                whole,
            ),
            number(
                "radio_missing",
                "How many points come from missing information?",
                unknown,
                [f"No method can close {forced} − {best:.1f} = {unknown:.1f} points"],
                whole,
            ),
            number(
                "radio_curable",
                "At most how many points of aligned accuracy could a cure gain?",
                curable,
                [f"The best method is ahead by {best:.1f} − {aligned:.1f} = {curable:.1f}"],
                {"No cure can reach the forced accuracy here.": unknown + curable},
            ),
        ],
    )


QUESTION = Question(
    title="Three parts of a gap",
    kind="read a result",
    lessons=["08"],
    minutes=5,
    judgement_points=3,
    draw=draw,
    asked_in=["mock"],
)
