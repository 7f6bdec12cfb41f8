"""`course grade`: take in what came, run what has changed, and write the term's results anew."""

import contextlib
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from ..exam.folder import read_exam
from ..support import layout
from ..support.console import say
from ..support.files import as_paths
from ..support.layout import CourseError
from . import limits
from .answers.exam import open_exams
from .answers.lessons import Lesson
from .answers.solutions import named, require_built, solution_lessons
from .marks.deadlines import read_deadline
from .marks.folder import WRITTEN_TO, opened
from .marks.on_paper import read_sheet
from .people.matching import require_fit
from .people.names import Roster
from .people.sections import joined, read_rosters
from .reports import uploads
from .request import Request, read_ruling
from .run import Grading
from .submissions.listing import File, listed
from .submissions.senders import Submission, by_sender
from .verdicts.pool import Pool, usable_cores
from .verdicts.sandbox import Sandbox, find_sandbox


def grade(
    submissions: Path | None,
    out: Path,
    roster: Path | Sequence[Path] | None = None,
    names: Sequence[str] = (),
    seconds: float = limits.CELL_SECONDS,
    jobs: int | None = None,
    root: Path = layout.ROOT,
    *,
    column: str | None = None,
    forget: Sequence[str] = (),
    drop: Sequence[str] = (),
    exam: Path | Sequence[Path] | None = None,
    due: str | None = None,
    accept_late: Sequence[str] = (),
    questions: Sequence[Sequence[str]] = (),
    paper_marks: Sequence[Path] = (),
    encoding: str | None = None,
) -> None:
    """`names` are lessons or units. By default, every lesson that anybody worked on is graded."""
    _check_arguments(submissions, out, seconds, jobs)
    if not (submissions or paper_marks or (out / "runs").exists() or (out / "term.json").exists()):
        raise CourseError(f"{out} has no results yet. Name the submissions.")
    roster_files, exam_folders = as_paths(roster), as_paths(exam)
    rosters = read_rosters(roster_files, encoding)
    uploads.require_target(rosters, column)
    exams = open_exams(exam_folders, out)
    on_paper = [row for sheet in paper_marks for row in read_sheet(sheet, exams, encoding)]
    if paper_marks and not on_paper:
        raise CourseError(f"{paper_marks[0]} has no marks. Type them in, and save it.")
    given = {read_exam(folder).id for folder in exam_folders}
    given |= {row.exam.record.id for row in on_paper}
    names = [*names, *(each.name for each in exams if each.record.id in given)]
    if (due is not None or accept_late) and not names:
        raise CourseError("--due and --accept-late need --lessons or --exam, to say what was due.")
    with contextlib.ExitStack() as stack:
        files = stack.enter_context(listed(submissions)) if submissions else []
        course = solution_lessons(root) + [each.lesson for each in exams]
        request = Request(
            course=course,
            exams=exams,
            chosen=_chosen(course, names, root),
            dropped=named(course, drop),
            rosters=rosters,
            encoding=encoding,
            column=column,
            forget=forget,
            due=None if due is None else read_deadline(due),
            accept_late=accept_late,
            rulings=[read_ruling(words, exams) for words in questions],
            paper_marks=on_paper,
        )
        people = joined(rosters) if rosters else None
        handed_in = _submissions(files, submissions, course, people) if submissions else []
        with opened(out, root) as folder:
            grading = Grading(folder, request)
            grading.take_in(handed_in, submissions)
            grading.settle()
            secrets = [root, out, *as_paths(submissions), *roster_files, *exam_folders]
            with Pool(_sandbox([*secrets, *paper_marks]), seconds, jobs or usable_cores()) as pool:
                grading.run(pool)
            grading.write()


def _chosen(course: list[Lesson], names: Sequence[str], root: Path) -> list[Lesson]:
    chosen = [lesson for lesson in named(course, names) if lesson.has_points]
    if names and not chosen:
        raise CourseError(f"There is nothing to grade in {', '.join(names)}.")
    require_built([lesson for lesson in chosen or course if not lesson.is_exam], root)
    return chosen


def _check_arguments(submissions: Path | None, out: Path, seconds: float, jobs: int | None) -> None:
    if not (math.isfinite(seconds) and 0 < seconds <= 86_400):
        raise CourseError(f"--timeout must be between 0 and 86400 seconds, but is {seconds:g}.")
    if jobs is not None and not 1 <= jobs <= 512:
        raise CourseError(f"--jobs must be between 1 and 512, but is {jobs}.")
    if out.exists() and not out.is_dir():
        raise CourseError(f"--out must be a folder, and {out} is a file.")
    if submissions is None:
        return
    is_inside = any(submissions.resolve().is_relative_to((out / n).resolve()) for n in WRITTEN_TO)
    if is_inside or out.resolve().is_relative_to(submissions.resolve()):
        raise CourseError(f"Results in {out} would mix with {submissions}. Choose another --out.")


def _submissions(
    files: list[File], source: Path, course: list[Lesson], roster: Roster | None
) -> list[Submission]:
    submissions, remarks = by_sender(files, source, course, roster)
    if not submissions:
        raise CourseError(f"There are no submissions in {source}.")
    senders = [submission.sender for submission in submissions]
    platforms = sorted({sender.platform.title() for sender in senders} - {""})
    how_named = f", named as {' and '.join(platforms)} names them" if platforms else ""
    say("\n".join([*remarks, f"Submissions: {len(submissions)}{how_named}."]))
    if roster:
        require_fit(roster, senders)
    return submissions


def _sandbox(secrets: list[Path]) -> Sandbox:
    sandbox = find_sandbox(secrets)
    if sandbox.why_none:
        print(
            f"No sandbox: {sandbox.why_none}. Students' code can reach the network, and every "
            "file that you can, including the solutions and the gradebook.",
            file=sys.stderr,
        )
    return sandbox
