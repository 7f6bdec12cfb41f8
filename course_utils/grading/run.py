"""One run's work on a results folder."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ..support.console import say
from ..support.layout import CourseError
from .answers.intake import Intake
from .answers.lessons import Lesson
from .marks.changes import enter_verdicts, forget_student
from .marks.database import connected
from .marks.deadlines import apply_deadlines
from .marks.folder import ResultsFolder
from .marks.gradebook import registered
from .marks.migration import term_of_format_1
from .marks.results import UNMATCHED, Transcript, read_transcripts
from .marks.term import Column, Entry, Ruling
from .people import identity
from .people.roster import roster_from
from .people.sections import correct_names, follow_roster, joined
from .reports import uploads
from .reports.class_page import write_class_page
from .reports.exam_report import add_notes, question_figures
from .reports.pages import Feedback
from .reports.sheets import write_sheets
from .request import Request
from .submissions.senders import Submission
from .text import number
from .verdicts.pool import Pool
from .verdicts.updating import run_notebooks


class Grading:
    """Its public methods are called in the order that they stand."""

    lessons: list[Lesson]  # that this run grades
    column: Column  # that its uploads fill

    def __init__(self, folder: ResultsFolder, request: Request) -> None:
        self.folder, self.request, self.course = folder, request, request.course
        self.term = term = folder.load_term() or term_of_format_1(folder)
        rosters = request.rosters or list(map(roster_from, term.latest_rosters))
        self.roster = joined(rosters) if rosters else None
        with connected(folder) as book:
            term.unfinished += term.lessons.keys() - registered(book).keys()

    def take_in(self, came: list[Submission], source: Path | None) -> None:
        term, request, chosen = self.term, self.request, self.request.chosen
        forgotten = {s.key: s for s in (identity.find(term, name) for name in request.forget)}
        if self.roster and request.rosters:
            correct_names(term.students, self.roster, request.encoding)
            for line in follow_roster(term, self.roster):
                say(line)
        sitting = [exam.roster for exam in request.exams]
        roster = self.roster or (joined(sitting) if sitting else None)
        arrivals = identity.assign(term, came, roster, is_current=bool(request.rosters))
        accepted = [identity.find(term, name) for name in request.accept_late]
        for student in forgotten.values():
            forget_student(self.folder, term, student, [lesson.id for lesson in chosen])
            say(f"Forgot {student.id}{' in these lessons' if chosen else ''}.")
        self._take_paper_marks()
        for exam in request.exams:
            exam.assign(term.students)
        for lesson in chosen:
            term.due |= {lesson.id: request.due.isoformat()} if request.due else {}
            for student in accepted:
                student.entries.setdefault(lesson.id, Entry()).accepts_late = True

        # A later pack may hold an exam that was improved at home, so that is taken only by name.
        wanted = chosen or [
            each
            for each in self.course
            if each.has_points and not each.is_exam and each.id not in term.held_back
        ]
        origin = str(source.resolve()) if source else ""
        intake = Intake(self.folder, self.course, wanted, origin, term.due)
        for student, submissions in arrivals:
            if student.key in forgotten:
                say(f"{student.id} is still in {source}. This run passed over them.")
            else:
                intake.take(student, submissions)
        self._choose_lessons(intake, source)

    def settle(self) -> None:
        """Record what has come, so that it is graded even if this run is killed."""
        term, column, request = self.term, self.column, self.request
        column.title = request.column or column.title
        if request.rosters:
            column.roster, *column.other_sections = (each.table for each in request.rosters)
        term.columns = [*(each for each in term.columns if each is not column), column]
        term.lessons |= {lesson.id: lesson.unit for lesson in self.lessons}
        term.held_back = [each for each in term.held_back if each not in term.lessons]
        for lesson in request.dropped:
            term.drop(lesson.id)
        self._take_rulings()
        to_grade = {*term.unfinished, *(lesson.id for lesson in self.lessons)}
        to_grade |= {*apply_deadlines(self.folder, term), *self._without_verdicts()}
        self.lessons = [each for each in self.course if each.id in to_grade & term.lessons.keys()]
        term.unfinished = [lesson.id for lesson in self.lessons]
        for exam in request.exams:
            exam.keep_in(self.folder.path)
        self.folder.save_term(term)

    def run(self, pool: Pool) -> None:
        term = self.term
        say(f"Lessons: {', '.join(lesson.id for lesson in self.lessons)}.")
        counts = run_notebooks(self.folder, term.students, self.lessons, pool)
        say(f"Notebooks: {counts['run']} run, {counts['unchanged']} unchanged.")
        if changes := enter_verdicts(self.folder, term, self.lessons, self.course):
            say("\n  ".join([f"Marks that changed: {len(changes)}.", *map(str, changes)]))
            term.changes = [[change.student.key, str(change)] for change in changes]
        for entry in (each for student in term.students for each in student.entries.values()):
            entry.to_enter = []

    def write(self) -> None:
        term, out, column = self.term, self.folder.path, self.column
        exams = [exam for exam in self.request.exams if exam.name in term.lessons]
        transcripts = read_transcripts(self.folder, term, self.roster, exams)
        for exam in exams:
            add_notes(exam, self.folder, transcripts)
        questions = {exam.name: list(question_figures(exam, transcripts, term)) for exam in exams}
        feedback = Feedback(self.folder, self.course)
        write_sheets(out, transcripts, term.lessons)
        feedback.write(transcripts, term)
        sections = list(map(roster_from, column.rosters))
        on_uploads = uploads.write_uploads(out, transcripts, column, sections)
        on_uploads += uploads.write_feedback_zips(out, transcripts, column, feedback.page)
        write_class_page(out, transcripts, term, feedback, on_uploads, questions)
        term.unfinished = []
        self.folder.save_term(term)
        self.folder.save_scores_before({})
        say("\n".join([*_summary(transcripts, out), *on_uploads]))
        say(f"Wrote {out / 'grades.csv'}. Start with {out / 'class.html'}.")

    def _take_paper_marks(self) -> None:
        """A mark that the sheet had before is not entered again, so Formgrader can correct it."""
        for exam in self.request.exams:
            rows = [row for row in self.request.paper_marks if row.exam is exam]
            person_of = {key: person for person, key in exam.keys.items()}
            people = [person_of[row.paper] for row in rows]
            students = identity.students_for(self.term, exam.roster, people) if rows else []
            for student, row in zip(students, rows, strict=True):
                entry = student.entries.setdefault(exam.name, Entry())
                entry.to_enter += [n for n, m in row.marks.items() if entry.on_paper.get(n) != m]
                entry.on_paper |= row.marks

    def _take_rulings(self) -> None:
        for each in self.request.rulings:
            rulings = self.term.rulings.setdefault(each.exam, {})
            self.term.unfinished.append(each.exam)
            for part in each.parts:
                rulings.pop(part, None)
                rulings |= {} if each.ruling == "count" else {part: cast(Ruling, each.ruling)}

    def _choose_lessons(self, intake: Intake, source: Path | None) -> None:
        term, chosen = self.term, self.request.chosen
        seen = {lesson for arrival in intake.arrivals for lesson in arrival.recognised}
        for lesson in () if chosen else sorted(seen & set(term.held_back)):
            say(f"{lesson} is newer than these results. To count it, add --lessons {lesson}.")
        self.lessons = chosen or intake.lessons_handed_in()
        if self.lessons:
            self.column = uploads.column_for(term, self._counted_as(), bool(chosen), self.course)
            intake.remark(self.lessons, self.column.key)
        elif intake.arrivals:
            exams = sorted(seen & {exam.name for exam in self.request.exams})
            advice = f"To take in {exams[0]}, add --lessons {exams[0]}." if exams else ""
            raise CourseError(
                f"No lesson was found in {source}. {advice or intake.what_was_seen()}"
            )
        elif term.columns:
            self.lessons = [lesson for lesson in self.course if lesson.id in term.lessons]
            self.column = term.columns[-1]
        else:
            raise CourseError(f"{self.folder.path} has no results yet. Name the submissions.")

    def _counted_as(self) -> list[Lesson]:
        """This run's lessons. A resit's marks go into the column of its first attempt."""
        graded = {lesson.id for lesson in self.lessons}
        for exam in (each for each in self.request.exams if each.name in graded):
            if exam.resit_of in graded | self.term.lessons.keys():
                graded = graded - {exam.name} | {exam.resit_of}
            elif exam.record.resit_of:
                say(f"{exam.name} is a resit. It counts by itself until its first exam is graded.")
        return [lesson for lesson in self.course if lesson.id in graded]

    def _without_verdicts(self) -> Iterator[str]:
        for student in self.term.students:
            for lesson, entry in student.entries.items():
                if entry.notebook and not self.folder.verdicts(student.key, lesson):
                    yield lesson


def _summary(transcripts: list[Transcript], out: Path) -> Iterator[str]:
    results = [result for each in transcripts for result in each.results.values()]
    statuses = Counter(result.status for result in results)
    yield f"Rows: {', '.join(f'{count} {status}' for status, count in statuses.most_common())}."
    if stopped := sum(state == "stopped" for each in results for state in each.states.values()):
        yield (
            f"Answers that stay stopped: {stopped}. They count as 0, and are tried again whenever "
            "their lesson is graded."
        )
    if unmatched := sum(UNMATCHED in each.notes for each in transcripts):
        yield f"Submissions that match nobody on the roster: {unmatched}. Their rows say so."
    if waiting := sum(result.waiting for result in results):
        yield (
            f"Written answers worth {number(waiting)} points wait for you. Start JupyterLab in "
            f"{out}, mark them in Formgrader, and run this command again."
        )
