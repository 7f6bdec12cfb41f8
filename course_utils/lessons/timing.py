"""How long a lesson takes a newcomer. docs/instructors.md states this rule in words."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from nbformat import NotebookNode

WORDS_A_MINUTE, CODE_LINES_A_MINUTE = 120, 10
QUESTION, BY_HAND, WRITTEN = 1, 4, 8
FUNCTION, LINE_OF_SOLUTION = 3, 1.5
WITH_TORCH = 2  # the factor on code in a lesson that uses PyTorch, which is new to the reader
WIDGETS = {
    "explore": 2,
    "word_lab": 5,
    "recall_cards": 10,
    "live_lab": 20,
    "clinic": 20,
    "Drills": 20,
    "mock_exam": 75,
}
LONGEST_SITTING = 60
# In Markdown, `<!--time 02-->…<!---->` holds the time of a lesson, a unit or "course".
TIME = re.compile(r"(<!--time ([\w-]+)-->).*?(<!---->)")
_EXERCISE_TIME = re.compile(r"(?<= · )\d+ minutes?(?= · \d+ points?\.\*)")


def cell_minutes(cells: Sequence[NotebookNode]) -> list[float]:
    """For each cell of a lesson's source."""
    uses_torch = any(re.search(r"^(import|from) torch", c.source, re.MULTILINE) for c in cells)
    return [_minutes(cell, WITH_TORCH if uses_torch else 1) for cell in cells]


def lesson_minutes(cells: Sequence[NotebookNode]) -> int:
    return 5 * max(1, round(sum(cell_minutes(cells)) / 5))


def places_to_stop(cells: Sequence[NotebookNode]) -> list[str]:
    """The headings that come nearest to cutting a long lesson into sittings of equal length."""
    total = lesson_minutes(cells)
    starts = itertools.accumulate(cell_minutes(cells), initial=0.0)
    headings = {
        found[1]: start
        for cell, start in zip(cells, starts, strict=False)
        if cell.cell_type == "markdown" and "slide" not in cell.metadata
        if (found := re.search(r"^## (.+)$", cell.source, re.MULTILINE))
    }
    sittings = math.ceil(total / LONGEST_SITTING) if headings else 1
    cuts = (total * part / sittings for part in range(1, sittings))
    return list(dict.fromkeys(min(headings, key=lambda h: abs(headings[h] - cut)) for cut in cuts))


def with_exercise_times(text: str, cells: Sequence[NotebookNode]) -> str:
    """A source whose lines such as `*Code · 6 minutes · 2 points.*` follow the rule."""
    minutes, times = cell_minutes(cells), []
    for at, cell in enumerate(cells):
        answers = (m for c, m in zip(cells[at:], minutes[at:], strict=True) if _is_answer(c))
        time = next(answers, None)
        times += [f"{time:g} minutes" if time else s for s in _EXERCISE_TIME.findall(cell.source)]
    in_order = iter(times)
    return _EXERCISE_TIME.sub(lambda _: next(in_order), text)


def with_times(text: str, lessons: Mapping[str, Mapping[str, Any]]) -> str:
    """`lessons` has each lesson's "unit" and "minutes". A mark that names none is left alone."""

    def written(mark: re.Match[str]) -> str:
        minutes = sum(
            lesson["minutes"]
            for name, lesson in lessons.items()
            if mark[2] in (name, name[:2], lesson["unit"])
            or (mark[2] == "course" and name[0].isdigit())
        )
        return f"{mark[1]}{spoken(minutes)}{mark[3]}" if minutes else mark[0]

    return TIME.sub(written, text)


def spoken(minutes: int) -> str:
    if minutes < 120:
        return f"{minutes} minutes"
    hours = round(minutes / 30) / 2 if minutes < 600 else round(minutes / 60)
    return f"{hours:g} hours"


def _is_answer(cell: NotebookNode) -> bool:
    return "answer" in cell.metadata or "written" in cell.metadata


def _minutes(cell: NotebookNode, code_factor: float) -> float:
    marker, source = cell.metadata, TIME.sub("", cell.source)
    if "minutes" in marker:
        return marker["minutes"]
    if "written" in marker:
        return WRITTEN
    if "answer" in marker:
        solution = "\n".join(re.findall(r"BEGIN SOLUTION\n(.*?)### END", source, re.DOTALL))
        if not re.search(r"^(def|class) ", source, re.MULTILINE):
            return BY_HAND
        return math.ceil(code_factor * (FUNCTION + LINE_OF_SOLUTION * _code_lines(solution)))
    if "forecast" in marker or "self_test" in marker:
        return QUESTION * source.count("MultipleChoice(")
    if marker.keys() & {"spec", "for_specs", "slide", "check"}:
        return 0
    if cell.cell_type == "markdown":
        return len(source.split()) / WORDS_A_MINUTE
    playing = sum(WIDGETS.get(name, 0) for name in re.findall(r"(\w+)\(", source))
    return playing + code_factor * _code_lines(source) / CODE_LINES_A_MINUTE


def _code_lines(code: str) -> int:
    """Blank lines, comments and lone brackets are not counted."""
    return len(re.findall(r"^ *[\w\"'(\[]", code, re.MULTILINE))
