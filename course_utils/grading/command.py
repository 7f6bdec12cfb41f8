"""`course grade`: take in what came, run what has changed, and write the term's results anew."""

import contextlib
import math
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..exam.folder import EXAM
from ..support import layout
from ..support.console import say
from ..support.layout import CourseError
from . import limits
from .answers.exam import IssuedExam, open_exam
from .answers.intake import Intake
from .answers.lessons import Lesson
from .answers.solutions import named, require_built, solution_lessons
from .marks.changes import enter_verdicts, forget_student
from .marks.database import connected
from .marks.folder import WRITTEN_TO, ResultsFolder, opened
from .marks.gradebook import registered
from .marks.migration import term_of_format_1
from .marks.results import Transcript, read_transcripts
from .people import identity
from .people.matching import require_fit
from .people.names import Roster
from .people.roster import read_roster, roster_from
from .reports import uploads
from .reports.exam_report import add_notes, question_figures
from .reports.pages import Feedback, write_class_page
from .reports.sheets import write_sheets
from .submissions.listing import File, listed
from .submissions.senders import Submission, by_sender
from .tables import Table
from .text import number
from .verdicts.pool import Pool, usable_cores
from .verdicts.sandbox import Sandbox, find_sandbox
from .verdicts.updating import run_notebooks


def grade(
    submissions: Path | None,
    out: Path,
    roster: Path | None = None,
    names: Sequence[str] = (),
    seconds: float = limits.CELL_SECONDS,
    jobs: int | None = None,
    root: Path = layout.ROOT,
    *,
    column: str | None = None,
    forget: Sequence[str] = (),
    drop: Sequence[str] = (),
    exam: Path | None = None,
) -> None:
    """`names` are lessons or units. By default, every lesson that anybody worked on is graded."""
    _check_arguments(submissions, out, seconds, jobs)
    people = read_roster(roster) if roster else None
    uploads.require_target(people, column)
    issued = open_exam(exam, out)
    names = [*names, EXAM] if exam else names
    with contextlib.ExitStack() as stack:
        files = stack.enter_context(listed(submissions)) if submissions else []
        course = solution_lessons(root) + ([issued.lesson] if issued else [])
        chosen = [lesson for lesson in named(course, names) if lesson.has_points]
        if names and not chosen:
            raise CourseError(f"There is nothing to grade in {', '.join(names)}.")
        dropped = named(course, drop)
        require_built([lesson for lesson in chosen or course if lesson.id != EXAM], root)
        handed_in = _submissions(files, submissions, course, people) if submissions else []
        with opened(out, root) as folder:
            grading = Grading(folder, course, chosen, people, issued)
            grading.take_in(handed_in, submissions, forget)
            grading.settle(column, dropped)
            sandbox = _sandbox([root, out, *filter(None, [submissions, roster, exam])])
            with Pool(sandbox, seconds, jobs or usable_cores()) as pool:
                grading.run(pool)
            grading.write()


class Grading:
    """One run's work on a results folder. Its methods are called in the order that they stand."""

    def __init__(
        self,
        folder: ResultsFolder,
        course: list[Lesson],
        chosen: list[Lesson],
        roster: Roster | None,
        exam: IssuedExam | None,
    ) -> None:
        self.folder, self.course, self.chosen, self.given_roster = folder, course, chosen, roster
        self.term = term = folder.load_term() or term_of_format_1(folder)
        self.exam = exam
        self.roster = roster or _remembered(term.latest_roster) or (exam.roster if exam else None)
        with connected(folder) as book:
            term.unfinished += term.lessons.keys() - registered(book).keys()

    def take_in(self, came: list[Submission], source: Path | None, forget: Sequence[str]) -> None:
        term, is_current = self.term, self.given_roster is not None
        forgotten = {each.key: each for each in (identity.find(term, name) for name in forget)}
        arrivals = identity.assign(term, came, self.roster, is_current)
        for student in forgotten.values():
            forget_student(self.folder, term, student, [lesson.id for lesson in self.chosen])
            say(f"Forgot {student.id}{' in these lessons' if self.chosen else ''}.")
        if self.exam:
            self.exam.assign(term.students)
        # A later pack may hold an exam that was improved at home, so that is taken only by name.
        by_name = {EXAM, *term.held_back}
        wanted = self.chosen or [
            each for each in self.course if each.has_points and each.id not in by_name
        ]
        intake = Intake(self.folder, self.course, wanted, str(source.resolve()) if source else "")
        for student, submissions in arrivals:
            if student.key in forgotten:
                say(f"{student.id} is still in {source}. This run passed over them.")
            else:
                intake.take(student, submissions)

        seen = {lesson for arrival in intake.arrivals for lesson in arrival.recognised}
        for lesson in () if self.chosen else sorted(seen & set(term.held_back)):
            say(f"{lesson} is newer than these results. To count it, add --lessons {lesson}.")
        self.lessons = self.chosen or intake.lessons_handed_in()
        if self.lessons:
            self.column = uploads.column_for(term, self.lessons, bool(self.chosen), self.course)
            intake.remark(self.lessons, self.column.key)
        elif intake.arrivals:
            raise CourseError(f"No lesson was found in {source}. {intake.what_was_seen()}")
        elif term.columns:
            self.lessons = [lesson for lesson in self.course if lesson.id in term.lessons]
            self.column = term.columns[-1]
        else:
            raise CourseError(f"{self.folder.path} has no results yet. Name the submissions.")

    def settle(self, title: str | None, dropped: list[Lesson]) -> None:
        """Record what has come, so that it is graded even if this run is killed."""
        term, column = self.term, self.column
        column.title = title or column.title
        column.roster = self.given_roster.table if self.given_roster else column.roster
        term.columns = [*(each for each in term.columns if each is not column), column]
        term.lessons |= {lesson.id: lesson.unit for lesson in self.lessons}
        term.held_back = [each for each in term.held_back if each not in term.lessons]
        for lesson in dropped:
            term.drop(lesson.id)
        due = {*term.unfinished, *(lesson.id for lesson in self.lessons), *self._without_verdicts()}
        self.lessons = [each for each in self.course if each.id in due & term.lessons.keys()]
        term.unfinished = [lesson.id for lesson in self.lessons]
        if self.exam:
            self.exam.keep_in(self.folder.path)
        self.folder.save_term(term)

    def run(self, pool: Pool) -> None:
        say(f"Lessons: {', '.join(lesson.id for lesson in self.lessons)}.")
        counts = run_notebooks(self.folder, self.term.students, self.lessons, pool)
        say(f"Notebooks: {counts['run']} run, {counts['unchanged']} unchanged.")
        self.changes = enter_verdicts(self.folder, self.term, self.lessons, self.course)
        if self.changes:
            say("\n  ".join([f"Marks that changed: {len(self.changes)}.", *map(str, self.changes)]))

    def write(self) -> None:
        term, out, column = self.term, self.folder.path, self.column
        transcripts = read_transcripts(self.folder, term, self.roster)
        feedback, questions = Feedback(self.folder, self.course), []
        if self.exam and EXAM in term.lessons:
            add_notes(self.exam, self.folder, transcripts)
            questions = list(question_figures(self.exam, transcripts))
        write_sheets(out, transcripts, term.lessons)
        feedback.write(transcripts, term)
        on_uploads = uploads.write_upload(out, transcripts, column, _remembered(column.roster))
        on_uploads += uploads.write_feedback_zips(out, transcripts, column, feedback.page)
        write_class_page(out, transcripts, self.changes, on_uploads, questions)
        term.unfinished = []
        self.folder.save_term(term)
        say("\n".join([*_summary(transcripts, out), *on_uploads]))
        say(f"Wrote {out / 'grades.csv'}. Start with {out / 'class.html'}.")

    def _without_verdicts(self) -> Iterator[str]:
        for student in self.term.students:
            for lesson, entry in student.entries.items():
                if entry.notebook and not self.folder.verdicts(student.key, lesson):
                    yield lesson


def _check_arguments(submissions: Path | None, out: Path, seconds: float, jobs: int | None) -> None:
    if not (math.isfinite(seconds) and 0 < seconds <= 86_400):
        raise CourseError(f"--timeout must be between 0 and 86400 seconds, but is {seconds:g}.")
    if jobs is not None and not 1 <= jobs <= 512:
        raise CourseError(f"--jobs must be between 1 and 512, but is {jobs}.")
    if out.exists() and not out.is_dir():
        raise CourseError(f"--out must be a folder, and {out} is a file.")
    if submissions is None:
        if not (out / "runs").exists() and not (out / "term.json").exists():
            raise CourseError(f"{out} has no results yet. Name the submissions.")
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


def _remembered(table: Table | None) -> Roster | None:
    return roster_from(table) if table else None


def _sandbox(secrets: list[Path]) -> Sandbox:
    sandbox = find_sandbox(secrets)
    if sandbox.why_none:
        print(
            f"No sandbox: {sandbox.why_none}. Students' code can reach the network, and every "
            "file that you can, including the solutions and the gradebook.",
            file=sys.stderr,
        )
    return sandbox


def _summary(transcripts: list[Transcript], out: Path) -> Iterator[str]:
    results = [result for each in transcripts for result in each.results.values()]
    statuses = Counter(result.status for result in results)
    yield f"Rows: {', '.join(f'{count} {status}' for status, count in statuses.most_common())}."
    if stopped := sum(state == "stopped" for each in results for state in each.states.values()):
        yield (
            f"Answers that stay stopped: {stopped}. They count as 0, and are tried again whenever "
            "their lesson is graded."
        )
    if unmatched := sum(bool(each.notes) for each in transcripts):
        yield f"Submissions that match nobody on the roster: {unmatched}. Their rows say so."
    if waiting := sum(result.waiting for result in results):
        yield (
            f"Written answers worth {number(waiting)} points wait for you. Start JupyterLab in "
            f"{out}, mark them in Formgrader, and run this command again."
        )
