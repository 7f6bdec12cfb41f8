"""A batch whose long targets are cut."""

from collections.abc import Callable
from typing import Any

from course_utils.assess import (
    Draw,
    Question,
    Variant,
    function,
)


def trial(answer: Callable[..., Any]) -> Any:
    return [answer([list(range(30, 30 + size)) for size in sizes]) for sizes in ([2], [1, 12, 3])]


def draw(rng: Draw) -> Variant:
    (pad, start), width = rng.some(range(3, 20), 2), rng.whole(4, 9)
    solution = f"""
def fixed_width_inputs(targets):
    rows = [([{start}] + target[:-1])[:{width}] for target in targets]
    return [row + [{pad}] * ({width} - len(row)) for row in rows]
"""
    part = function(
        "fixed_width_inputs",
        "Write `fixed_width_inputs`, which returns the decoder's inputs as a list of lists.",
        solution,
        ["Shift each target, cut it to the width, and then pad it"],
        {
            "This feeds a target's last token too.": solution.replace("target[:-1]", "target"),
            "This does not cut the long rows.": solution.replace(f"[:{width}]", ""),
        },
        example="print(fixed_width_inputs([[30, 31, 2], list(range(40, 52))]))",
        trial=trial,
    )
    text = (
        "`targets` is a list of lists of ids, with no padding. Each target needs a row with one "
        f"teacher-forced input for each of its tokens. The start token is {start}. Every row must "
        f"then have exactly {width} entries. Cut a longer row at its end, and fill a shorter row "
        f"on the right with {pad}."
    )
    return Variant(text, [part])


QUESTION = Question(
    title="Rows of one width",
    kind="write a function",
    lessons=["15"],
    minutes=7,
    draw=draw,
    asked_in=["mock"],
)
