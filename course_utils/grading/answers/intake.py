"""Take a run's submissions into the term. Newer work replaces older, and nothing else does."""

from dataclasses import dataclass, field
from datetime import datetime

from ..marks import deadlines
from ..marks.folder import ResultsFolder, work_digest
from ..marks.term import LATE, Entry, Status, Student, Version
from ..reports.exchange import receipts_in, time_of
from ..submissions.contents import Unusable, unpack
from ..submissions.senders import Submission
from ..text import naming, some
from ..verdicts.script import steps_of
from .finding import Work, find_work
from .lessons import Lesson
from .recognition import Recogniser

_MOST_REASONS = 5
_EARLIER = "is an earlier attempt"


@dataclass
class Arrival:
    """What came from one student in this run."""

    student: Student
    submissions: list[Submission]
    problems: list[Unusable]
    recognised: list[str]  # lessons, whether they are being graded or not
    mocks: list[str]
    remarks: dict[str, list[str]] = field(default_factory=dict)  # for each lesson that is graded
    worked_on: list[str] = field(default_factory=list)


class Intake:
    def __init__(
        self,
        folder: ResultsFolder,
        course: list[Lesson],
        wanted: list[Lesson],
        source: str,
        due: dict[str, str],
    ) -> None:
        self.due, self.now = due, deadlines.now()
        self.folder, self.course, self.wanted, self.source = folder, course, wanted, source
        self.recogniser = Recogniser(course)
        self.arrivals: list[Arrival] = []

    def take(self, student: Student, submissions: list[Submission]) -> None:
        files = [file for submission in submissions for file in submission.files]
        found = self.recogniser.recognise(unpack(files), student.key)
        arrival = Arrival(student, submissions, found.problems, sorted(found.works), found.mocks)
        receipts = receipts_in(files, {lesson.unit for lesson in self.wanted})
        for lesson in (each for each in self.wanted if each.id in found.works):
            work = found.works[lesson.id]
            on_exchange = time_of(receipts.get(lesson.unit))
            arrival.remarks[lesson.id] = self._take_lesson(arrival, work, on_exchange)
            for earlier in found.earlier[lesson.id] if lesson.id in self.due else ():
                self._keep_earlier(student, earlier, self._version(arrival, earlier, ""))
            arrival.worked_on += [lesson.id] if work.attempted else []
        for unit, receipt in receipts.items():
            student.receipts[unit] = max(receipt, student.receipts.get(unit, receipt), key=time_of)
        self.arrivals.append(arrival)

    def lessons_handed_in(self) -> list[Lesson]:
        """Those that anybody worked on. Failing that, those that came in blank or damaged."""
        worked = {lesson for arrival in self.arrivals for lesson in arrival.worked_on}
        came = {lesson for arrival in self.arrivals for lesson in arrival.remarks}
        damaged = {self._lesson_of(each) for a in self.arrivals for each in a.problems}
        return [lesson for lesson in self.wanted if lesson.id in (worked or came or damaged)]

    def what_was_seen(self) -> str:
        reasons = [problem.reason for arrival in self.arrivals for problem in arrival.problems]
        reasons += [_on_mock(label) for arrival in self.arrivals for label in arrival.mocks]
        return " ".join(reasons[:3])

    def remark(self, lessons: list[Lesson], column: str) -> None:
        """Once it is known which lessons count, say what became of each for each student."""
        for arrival in self.arrivals:
            for lesson in lessons:
                self._remark(arrival, lesson.id, lessons)
            for each in (each for each in arrival.submissions if each.feedback_name):
                arrival.student.feedback_names[column] = [each.sender.platform, each.feedback_name]

    def _take_lesson(self, arrival: Arrival, work: Work, on_exchange: str) -> list[str]:
        student, lesson = arrival.student, work.lesson.id
        entry = student.entries.setdefault(lesson, Entry())
        new, counting = self._version(arrival, work, on_exchange), entry.notebook
        if entry.has_work and entry.notebook and not entry.versions:
            entry.versions = [Version(entry.notebook, entry.status, entry.notes, entry.attempt)]
        if lesson in self.due and entry.versions:  # it is the newest that may be replaced
            entry.count(entry.versions[-1])
        name, attempt = new.notebook, new.attempt
        if name != entry.notebook and (reason := self._why_kept(student, work, name, attempt)):
            if lesson in self.due and (name == counting or reason == _EARLIER):
                self._keep_earlier(student, work, new)
                return []
            return [f"{work.notebook.label} {reason}, so the work that was graded before stands."]
        if name != entry.notebook:
            entry.earlier += [entry.notebook] if entry.notebook else []
            entry.source, entry.attempt, entry.notebook = self.source, "", ""
        elif attempt < entry.attempt:
            self._keep_earlier(student, work, new)
            return []
        if work.attempted or steps_of(work) or work.notebook.said_right:
            entry.notebook = self.folder.keep_notebook(student.key, lesson, work.notebook)
        entry.status, entry.notes, entry.attempt = new.status, list(new.notes), attempt
        if work.attempted:
            self._keep_newest(entry, lesson, new)
        return []

    def _version(self, arrival: Arrival, work: Work, on_exchange: str) -> Version:
        is_late = any(submission.is_late for submission in arrival.submissions)
        would_say = any(each.sender.platform == "canvas" for each in arrival.submissions)
        return Version(
            work_digest(work.notebook),
            _status(work),
            work.notes + [LATE] * is_late,
            attempt=on_exchange or work.notebook.attempt,
            is_utc=bool(on_exchange),
            is_late=is_late if would_say else None,
            received=self.now.isoformat(),
        )

    def _keep_newest(self, entry: Entry, lesson: str, new: Version) -> None:
        for old in [each for each in entry.versions if each.is_same(new)]:
            entry.versions.remove(old)
            # Work that is seen again after the deadline is how things stood when it closed.
            due = datetime.fromisoformat(self.due[lesson]) if lesson in self.due else None
            if not due or self.now <= due or deadlines.was_received_after(old, due):
                new.received = old.received
        entry.versions.append(new)

    def _keep_earlier(self, student: Student, work: Work, new: Version) -> None:
        entry = student.entries[work.lesson.id]
        known = [each for each in entry.versions if each.is_same(new)]
        if work.attempted and new.attempt and entry.versions and not known:
            self.folder.keep_notebook(student.key, work.lesson.id, work.notebook)
            entry.versions.insert(sum(each.attempt < new.attempt for each in entry.versions), new)

    def _why_kept(self, student: Student, work: Work, name: str, attempt: str) -> str | None:
        """Why this notebook must not replace the one that is there, if it must not."""
        entry = student.entries[work.lesson.id]
        if not entry.has_work:
            return None
        if not work.attempted:
            return "has no answers"
        if attempt and entry.attempt:
            if attempt < entry.attempt:
                return _EARLIER
        elif name in entry.earlier and self.source != entry.source:
            return "was replaced by a later submission"
        if work.notebook.is_damaged and entry.notebook:
            before = self.folder.notebook(student.key, work.lesson.id, entry.notebook)
            if work.attempted < find_work(before, work.lesson).attempted:
                return "is cut off or damaged"
        return None

    def _remark(self, arrival: Arrival, lesson: str, lessons: list[Lesson]) -> None:
        entry = arrival.student.entries.setdefault(lesson, Entry())
        counted = [each.id for each in lessons]
        came = [each for each in counted if each in arrival.remarks]
        # Whatever concerns no lesson in particular is said once, beside the first that came.
        general = lesson == (came or counted)[0]
        mine = [p for p in arrival.problems if self._lesson_of(p) == lesson]
        nobodys = [p for p in arrival.problems if self._lesson_of(p) == ""]
        others = [p for p in arrival.problems if self._lesson_of(p) not in ("", *counted)]
        # A report or a picture beside other lessons is not what became of this one.
        suspects = mine + [p for p in nobodys if not came or _may_be_lesson(p)]

        remarks = list(arrival.remarks.get(lesson, []))
        if lesson not in came and entry.has_work:
            remarks.append("Not in the files that were graded last, so the earlier work stands.")
        elif lesson not in came and suspects:
            entry.status = "unreadable"
        problems = suspects if entry.status == "unreadable" else mine
        is_exam = any(each.is_exam for each in lessons if each.id == lesson)
        if lesson not in came and (is_exam or (general and not came)):
            remarks += map(_on_mock, arrival.mocks[:_MOST_REASONS])
        if general:
            problems = list(dict.fromkeys(problems + nobodys + others))
            remarks += [each.note for each in arrival.submissions if each.note]
            if not came and arrival.recognised:
                remarks.append(f"{some(arrival.recognised)} came in instead.")
        remarks += [problem.reason for problem in problems[:_MOST_REASONS]]
        if rest := [problem.label for problem in problems[_MOST_REASONS:]]:
            remarks.append(f"Nor could these be used: {some(rest, 20)}.")
        entry.remarks = remarks

    def _lesson_of(self, problem: Unusable) -> str:
        named = (lesson.id for lesson in self.course if naming(lesson.id).search(problem.label))
        return problem.lesson or next(named, "")


def _on_mock(label: str) -> str:
    return f"{label} is a mock exam, which is not graded."


def _status(work: Work) -> Status:
    if work.notebook.is_damaged:
        return "damaged"
    return "graded" if work.attempted else "blank"


def _may_be_lesson(problem: Unusable) -> bool:
    name = problem.label.lower()
    return ".ipynb" in name or name.endswith((".zip", ".gz", ".tgz", ".tar", ".rar", ".7z"))
