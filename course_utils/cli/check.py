"""`course check`. The notebooks are the only record."""

import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..assess.judging import ANSWERED
from ..bank import catalog
from ..grading import limits
from ..grading.answers.finding import Work
from ..grading.answers.lessons import Lesson, released_lessons
from ..grading.answers.recognition import Recognised, Recogniser
from ..grading.submissions.contents import Contents, kind_of, unpack
from ..grading.submissions.listing import files_beside, listed
from ..grading.verdicts.pool import Pool, usable_cores
from ..grading.verdicts.process import Outcome
from ..grading.verdicts.remarks import remarks_on
from ..grading.verdicts.runner import Runner
from ..grading.verdicts.sandbox import Sandbox
from ..support import layout
from ..support.console import say
from ..support.layout import CourseError
from ..work.folder import other_folder, work_folder
from ..work.stamps import is_edited

SIGNS = {"right": "✓", "not attempted": "○", "wrong": "✗"}


def report_progress(paths: Sequence[Path]) -> None:
    """Run the visible checks on the saved notebooks, and say what is done and what is next."""
    paths = paths or _own_work()
    lessons = released_lessons(layout.NOTEBOOKS)
    choice = _read(paths, lessons)
    for problem in choice.problems:
        if ".ipynb" in problem.label or problem.label in map(str, paths):
            say(f"Skipped: {problem.reason}")
    if not choice.works:
        raise CourseError(f"There is no lesson in {', '.join(map(str, paths))}.")
    found = [choice.works[lesson.id] for lesson in lessons if lesson.id in choice.works]
    with Pool(Sandbox(), limits.CELL_SECONDS, min(usable_cores(), 2)) as pool:
        futures = [pool.submit(partial(Runner.run, work=work)) for work in found]
        runs = [future.result() for future in futures]

    states = []
    for work, run in zip(found, runs, strict=True):
        work.notes += remarks_on(work, run)
        states.append(_states(work, run.verdicts))
        _print_lesson(work, states[-1])
    done = sum(outcome.state == "right" for state in states for outcome in state.values())
    say(f"\n{done} of {sum(map(len, states))} done, by the checks that you can see.")
    say(_next(found, states, lessons))


def _own_work() -> list[Path]:
    folder = work_folder()
    other = other_folder(folder)
    return [folder, *filter(is_edited, layout.lessons(other).values() if other else [])]


def _read(paths: Sequence[Path], lessons: list[Lesson]) -> Recognised:
    found = Contents()
    for path in paths:
        # A lone notebook may use the files beside it.
        is_lone = path.is_file() and path.suffix == ".ipynb"
        with listed(path) as files:
            if is_lone:
                files += files_beside(path)
            elif path.is_dir():  # a pack that lies in the folder is a record of the past
                files = [f for f in files if f.path.suffix == ".ipynb" or not kind_of(f)]
            base = path if path.is_dir() or path.suffix == ".zip" else path.parent
            contents = unpack(files, prefix="" if base == Path() else f"{base.as_posix()}/")
        found.notebooks += contents.notebooks
        found.problems += contents.problems
    return Recogniser(lessons).recognise(found)


def _states(work: Work, verdicts: dict[str, Outcome]) -> dict[str, Outcome]:
    written = {
        name: Outcome("right", "Written. No check reads it.")
        if name in work.written
        else Outcome("not attempted")
        for name in work.lesson.written
    }
    private = {
        name: Outcome("right", f"Answered. {ANSWERED.message}")
        for name, verdict in verdicts.items()
        if verdict.state == "right" and catalog.is_private(name)
    }
    return dict(
        sorted(
            (verdicts | private | written).items(), key=lambda item: work.lesson.position(item[0])
        )
    )


def _print_lesson(work: Work, state: dict[str, Outcome]) -> None:
    done = sum(outcome.state == "right" for outcome in state.values())
    tally = f"{done} of {len(state)}" if state else "nothing to check"
    say(f"{work.lesson.id:<26}{tally if work.attempted or not state else 'not started'}")
    for note in work.notes:
        say(f"  Note: {note}")
    for name, outcome in state.items() if work.attempted else ():
        say(f"  {SIGNS.get(outcome.state, '!')} {name}")
        if outcome.message and outcome.state != "not attempted":
            say(textwrap.indent(textwrap.fill(outcome.message, 90), " " * 6))


def _next(found: list[Work], states: list[dict[str, Outcome]], lessons: list[Lesson]) -> str:
    if not any(work.attempted for work in found):
        return f"Next: open {found[0].notebook.label}."
    # A lesson that was begun comes first, and one that was skipped comes last.
    begun = [index for index, work in enumerate(found) if work.attempted]
    for index in [*begun, *range(begun[-1], len(found)), *range(begun[-1])]:
        work, state = found[index], states[index]
        for name, outcome in state.items():
            if outcome.state != "right":
                return f"Next: {name}, in {work.notebook.label}."
    later = lessons[lessons.index(found[-1].lesson) + 1 :]
    return f"Next: lesson {later[0].id}." if later else "Nothing is left to do."
