"""A notebook as a list of steps: its cells as Run All would run them, and a test at each check."""

import re
from dataclasses import dataclass
from typing import Literal

from ...bank import catalog
from ...support.kernel import is_demo
from ...support.layout import CHECK_SUFFIX
from ..answers import syntax
from ..answers.finding import Work, checked_in, is_for_trying, without_checks

_FURTHER_CHECKS = 2  # besides the first check of an exercise, only the last ones count
# Such a cell defines nothing, and building its widget would take a fifth of a notebook's time.
_ONLY_A_WIDGET = re.compile(r"course\.(forecast|self_test|model_answer|keep_your_work)\([^()]*\)")


@dataclass(frozen=True)
class ScriptStep:
    role: Literal["lesson", "own", "answer", "test"]
    source: str
    cell: int | None = None  # in the student's notebook; for a test, the try that it judges
    name: str = ""  # of the exercise that it tests
    count: int = 0  # In [n], which `Out[n]` refers to
    is_spare: bool = False  # run only if an answer misses a name that it defines


def steps_of(work: Work) -> list[ScriptStep]:
    if not work.answers and not _added_code(work):
        return []
    lesson, cells = work.lesson, work.notebook.cells
    tests = {name: _where_to_test(name, work) for name in lesson.tests}
    deleted = _deleted_cells(work)
    # The lesson's imports come first, whatever became of them in this notebook.
    steps, count = [ScriptStep("lesson", lesson.imports)], 0
    for index in range(len(cells)):
        while deleted and deleted[0] < work.places[index]:
            steps.append(ScriptStep("lesson", lesson.cells[deleted.pop(0)].source, is_spare=True))
        count += cells[index].kind == "code"
        if _is_run(index, work):
            steps += _keeping_answers(_cell_step(index, count, work), index, work)
        for name in (each for each in tests if index in tests[each]):
            judged = max((at for at in work.tries.get(name, []) if at <= index), default=None)
            steps.append(ScriptStep("test", lesson.tests[name], judged, name))
    return steps + [ScriptStep("lesson", lesson.cells[at].source, is_spare=True) for at in deleted]


def _keeping_answers(step: ScriptStep, index: int, work: Work) -> list[ScriptStep]:
    """On a paper, a loop that borrows an answer's name leaves the answer as it was."""
    looped = syntax.loop_variables(step.source) if work.lesson.is_exam else set()
    names = sorted(name for name in looped & work.tries.keys() if index not in work.tries[name])
    before = [ScriptStep("lesson", f"_kept_{name} = {name}") for name in names]
    after = [ScriptStep("lesson", f"globals()[{name!r}] = _kept_{name}") for name in names]
    return [*before, step, *after]


def _is_try(index: int, work: Work) -> bool:
    return any(index in tries for tries in work.tries.values())


def _is_run(index: int, work: Work) -> bool:
    cell = work.notebook.cells[index]
    if _is_try(index, work):
        return True
    if cell.kind != "code" or cell.labels & work.lesson.written.keys():
        return False
    # A blank that was left beside its answer must not undo it.
    defined = syntax.definitions(cell.source)
    is_left_blank = len(defined) == 1 and defined.keys() <= work.tries.keys()
    return bool(without_checks(cell.source)) and not is_left_blank


def _cell_step(index: int, count: int, work: Work) -> ScriptStep:
    cell = work.notebook.cells[index]
    if cell.text in work.lesson.texts and not _is_try(index, work):
        is_spare = is_demo(cell.source) or bool(_ONLY_A_WIDGET.fullmatch(cell.text))
        return ScriptStep("lesson", cell.source, index, count=count, is_spare=is_spare)
    last_tries = [tries[-1] for tries in work.tries.values()]
    if index in work.answers.values() or index in last_tries:
        return ScriptStep("answer", cell.source, index, count=count)
    may_train = is_demo(cell.source) and not syntax.only_defines(cell.source)
    is_spare = (may_train or is_for_trying(cell, work.lesson)) and not _is_try(index, work)
    return ScriptStep("own", cell.source, index, count=count, is_spare=is_spare)


def _where_to_test(name: str, work: Work) -> list[int]:
    """The cells after which an exercise is tested. It is right if it is right after any of them."""
    cells, lesson = work.notebook.cells, work.lesson
    if lesson.is_exam:
        return _where_to_test_once(name, work)
    places = []
    if name in work.tries:
        from_first_try = range(work.tries[name][0], len(cells))
        checks = [at for at in from_first_try if name in checked_in(cells[at])]
        places = checks[:1] or [work.answers[name]]
        # Where the student gets no verdict, each further check would be one more guess.
        shows_verdict = "course.check(" in lesson.tests[name] and not catalog.is_private(name)
        if shows_verdict:
            further_checks = checks[1:]
            places += further_checks[-_FURTHER_CHECKS:]
    # A cell further down may correct the answer, or define it in a way that reading cannot see.
    last_test = max(places, default=-1)
    own_cells = _added_code(work) + work.tries.get(name, [])
    later = [at for at in own_cells if at > last_test]
    if later and name not in lesson.given_names:
        places.append(max(later))
    return places


def _where_to_test_once(name: str, work: Work) -> list[int]:
    """After the last try, and the cells added right below it. A second test would be a guess."""
    added = _added_code(work)
    if name not in work.tries:
        return added[-1:]
    place = work.tries[name][-1]
    while place + 1 in added and not _is_try(place + 1, work):
        place += 1
    return [place]


def _added_code(work: Work) -> list[int]:
    return [index for index in work.own if _is_run(index, work)]


def _deleted_cells(work: Work) -> list[int]:
    """The lesson's own code that this notebook lacks."""
    present = {cell.text for cell in work.notebook.cells}
    return [
        at
        for at, cell in enumerate(work.lesson.cells)
        if cell.kind == "code"
        and cell.text not in present
        and cell.grade_id.removesuffix(CHECK_SUFFIX) not in work.lesson.tests
    ]
