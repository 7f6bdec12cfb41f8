"""Every student's marks for the whole term, as the gradebook has them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from nbgrader.preprocessors import AssignLatePenalties

from ...labs.checks import ON_A_HIDDEN_TEST
from ..answers.exam import IssuedExam
from ..people.identity import link
from ..people.names import Roster
from ..text import number, some
from .database import connected
from .folder import ResultsFolder
from .gradebook import Mark, UnitRows
from .term import LATE, Entry, Ruling, Status, Student, Term, safe_key

UNMATCHED = "Not matched to one student of the roster."


@dataclass
class Result:
    """One student's one lesson."""

    status: Status
    marks: dict[str, Mark]
    notes: list[str]
    states: dict[str, str]  # of each exercise, if the lesson was worked on
    mistakes: dict[str, str]  # what the student is told of each that is a known one
    for_instructor: list[str] = field(default_factory=list)  # notes that are in no feedback
    penalty: float = 0  # for lateness
    resit_of: str = ""  # the exam at which this is a second attempt
    rulings: dict[str, Ruling] = field(default_factory=dict)

    def score(self, written: bool | None = None) -> float:
        """A penalty comes off the exercises first, and then off the written answers."""
        earned = sum(m.score for m in self.marks.values() if written in (None, m.is_written))
        if written:
            return self.score() - self.score(written=False) if self.penalty else earned
        return max(earned - self.penalty, 0) if self.penalty else earned

    def points(self, written: bool | None = None) -> float:
        return sum(m.points for m in self.marks.values() if written in (None, m.is_written))

    @property
    def waiting(self) -> float:
        return sum(mark.points for mark in self.marks.values() if mark.is_waiting)


@dataclass
class Transcript:
    """One student's results."""

    student: Student
    results: dict[str, Result]  # by lesson
    notes: list[str] = field(default_factory=list)

    def of(self, lessons: Iterable[str]) -> "Transcript":
        """An exam brings its resits along."""
        wanted = set(lessons)
        chosen = {name: r for name, r in self.results.items() if {name, r.resit_of} & wanted}
        return Transcript(self.student, chosen, self.notes)

    @property
    def first_attempts(self) -> list[str]:
        return [name for name, each in self.results.items() if each.resit_of not in self.results]

    def counted(self, lesson: str) -> float:
        """Of an exam and its resits, the best share of the points counts."""
        first = self.results[lesson]
        resits = [each for each in self.results.values() if each.resit_of == lesson]
        scaled = [round(r.score() / r.points() * first.points(), 2) for r in resits if r.points()]
        return max([first.score(), *scaled])

    @property
    def score(self) -> float:
        return sum(map(self.counted, self.first_attempts))

    @property
    def points(self) -> float:
        return sum(self.results[lesson].points() for lesson in self.first_attempts)

    @property
    def waiting(self) -> float:
        return sum(result.waiting for result in self.results.values())


def read_transcripts(
    folder: ResultsFolder, term: Term, roster: Roster | None, exams: Sequence[IssuedExam]
) -> list[Transcript]:
    """One for each student who has handed in anything, is on the roster, or was given a paper."""
    students = list(term.students)
    on_roster = _enrol(students, roster) if roster else set()
    has_paper = {exam.name: _enrol(students, exam.roster) for exam in exams}
    listed = on_roster.union(*has_paper.values())
    resits = {exam.name: exam.resit_of for exam in exams if exam.resit_of in term.lessons}
    transcripts = []
    with connected(folder) as book:
        units = {unit: UnitRows(book, unit) for unit in set(term.lessons.values())}
        for student in sorted(students, key=lambda s: (s.id.casefold(), s.key)):
            results = {}
            for lesson, unit in sorted(term.lessons.items()):
                result = _result(student, lesson, units[unit], folder, term)
                result.resit_of = resits.get(lesson, "")
                # Most of a class is not expected at a resit.
                if lesson not in resits or student.key in has_paper[lesson] or _came(result):
                    results[lesson] = result
            notes = []
            if listed and not student.is_listed and student.key not in listed:
                notes.append(UNMATCHED)
            elif roster and student.has_marks and student.key not in on_roster:
                notes.append("Not on the latest roster. Their marks are kept.")
            transcripts.append(Transcript(student, results, notes))
    return transcripts


def _came(result: Result) -> bool:
    return result.status != "missing" or any(m.has_a_person for m in result.marks.values())


def _enrol(students: list[Student], roster: Roster) -> set[str]:
    """Add whoever is on the roster and has handed in nothing. Returns the keys of all on it."""
    links, taken = link(students, roster), {each.key.casefold() for each in students}
    absent = [
        Student(safe_key(person.id, taken), person.id, person.name, person.ids, is_listed=True)
        for person in roster.people
        if person not in links
    ]
    students += absent
    return {student.key for student in [*links.values(), *absent]}


def _result(
    student: Student, lesson: str, rows: UnitRows, folder: ResultsFolder, term: Term
) -> Result:
    entry, record = student.entries.get(lesson, Entry()), folder.verdicts_of(student, lesson)
    marks, rulings = rows.marks(student.key, lesson), term.rulings.get(lesson, {})
    for name in rulings:  # they hold against a person's mark too
        marks[name] = replace(marks[name], by_person=None, extra_credit=0, has_changed=False)
    notes = [*entry.notes, *record.get("notes", []), *entry.remarks, *_on_marks(marks, entry)]
    verdicts = record.get("verdicts", {}) if entry.has_work else {}
    states = {name: verdict["state"] for name, verdict in verdicts.items()}
    mistakes = {
        name: verdict["message"].removeprefix(ON_A_HIDDEN_TEST)
        for name, verdict in verdicts.items()
        if verdict["mistake"]
    }
    status = "graded" if entry.on_paper and not entry.has_work else entry.status
    result = Result(status, marks, notes, states, mistakes, rulings=rulings)
    result.for_instructor += _doubts(marks, entry, rulings)
    if entry.deadline_note:
        result.notes.append(entry.deadline_note)
    seconds = entry.seconds_late if lesson in term.due else rows.seconds_late(student.key)
    if seconds and entry.has_work and not entry.accepts_late:
        result.penalty = _penalty(folder, student.key, result.score(), seconds)
        result.notes.append(LATE)
        result.notes += [f"The penalty is {number(result.penalty)}."] if result.penalty else []
    rows.enter_penalty(student.key, lesson, result.penalty or None)
    result.notes = list(dict.fromkeys(result.notes))
    return result


def _on_marks(marks: dict[str, Mark], entry: Entry) -> Iterator[str]:
    if entry.on_paper:
        yield "Marked on paper." if not entry.has_work else "Partly marked on paper."
    for name, mark in marks.items():
        if mark.has_changed:
            yield f"{name} changed after a person marked it; that mark stands."
        elif not mark.is_written and mark.score not in (mark.automatic, entry.on_paper.get(name)):
            yield f"A person changed the mark of {name}."


def _doubts(marks: dict[str, Mark], entry: Entry, rulings: dict[str, Ruling]) -> Iterator[str]:
    for name, mark in marks.items():
        if mark.by_person is not None and not 0 <= mark.by_person <= mark.points:
            yield (
                f"{name} was given {number(mark.by_person)}, but is worth {number(mark.points)}. "
                "The mark counts as it was typed."
            )
    unmarked = [n for n, mark in marks.items() if mark.by_person is None and n not in rulings]
    if entry.on_paper and not entry.has_work and unmarked:
        yield f"The sheet has no mark for {some(unmarked)}. An empty cell counts as 0."


def _penalty(folder: ResultsFolder, key: str, score: float, seconds: float) -> float:
    """By the plugin and the method that nbgrader's own settings name."""
    step = AssignLatePenalties(config=folder.config)
    step.init_plugin()
    penalty = step.plugin_inst.late_submission_penalty(key, score, seconds) or 0
    return max(0, min(penalty, score))
