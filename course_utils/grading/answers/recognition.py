"""Recognise lessons by their content, and choose one notebook for each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..submissions.contents import Contents, Unusable
from ..submissions.notebooks import Notebook
from . import syntax
from .finding import Work, find_work
from .lessons import Lesson
from .papers import is_mock, is_paper


@dataclass
class Recognised:
    works: dict[str, Work] = field(default_factory=dict)  # by lesson
    problems: list[Unusable] = field(default_factory=list)
    earlier: dict[str, list[Work]] = field(default_factory=dict)  # the best of each earlier attempt
    mocks: list[str] = field(default_factory=list)


class Recogniser:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.lessons = lessons
        counts = Counter(text for lesson in lessons for text in lesson.texts)
        self.telling = {each.id: {t for t in each.texts if counts[t] == 1} for each in lessons}

    def recognise(self, contents: Contents, student: str = "") -> Recognised:
        found, candidates = Recognised(problems=list(contents.problems)), defaultdict(list)
        for notebook in contents.notebooks:
            if is_mock(notebook):
                found.mocks.append(notebook.label)
                continue
            works = self._works_in(notebook, student)
            if isinstance(works, Unusable):
                found.problems.append(works)
                continue
            for work in works:
                candidates[work.lesson.id].append(work)
        found.earlier = {lesson: _earlier(works) for lesson, works in candidates.items()}
        found.works = {lesson: _best(works) for lesson, works in candidates.items()}
        return found

    def _works_in(self, notebook: Notebook, student: str) -> list[Work] | Unusable:
        label = notebook.label
        try:
            editions = [each.edition(student, notebook) for each in self._lessons_in(notebook)]
            works = [find_work(notebook, lesson) for lesson in editions]
        except Exception as error:  # no file may stop the class
            return Unusable(label, f"{label} could not be analysed ({type(error).__name__}).")
        if len(exams := [work.lesson.id for work in works if work.lesson.is_exam]) > 1:
            return Unusable(label, f"{label} could be {' or '.join(exams)}, so it was set aside.")
        if notebook.is_damaged and not any(work.attempted for work in works):
            reason = f"{label} is cut off or damaged, and no answer is left in it."
            return Unusable(label, reason, works[0].lesson.id if works else "")
        has_form_checks = any("course.check_form(" in cell.source for cell in notebook.cells)
        if not works and (has_form_checks or is_paper(notebook)):
            reason = "is an exam paper, which needs --exam."
            if any(lesson.is_exam for lesson in self.lessons):
                reason = "is a paper of another exam, so it was set aside. It needs that --exam."
            return Unusable(label, f"{label} {reason}")
        return works or Unusable(label, f"{label} is not a lesson of this course.")

    def _lessons_in(self, notebook: Notebook) -> list[Lesson]:
        """The best match, and any other lesson of which most was pasted in too."""
        texts = {cell.text for cell in notebook.cells}
        labels = {label for cell in notebook.cells for label in cell.labels}
        code = [cell.source for cell in notebook.cells if cell.kind == "code"]
        names = labels.union(*map(syntax.definitions, code))
        shared = {name: len(texts & telling) for name, telling in self.telling.items()}

        def evidence(lesson: Lesson) -> int:
            return shared[lesson.id] + 2 * len(names & {*lesson.tests, *lesson.written})

        possible = [lesson for lesson in self.lessons if lesson.may_be(notebook)]
        if is_paper(notebook):
            likeliest = [lesson for lesson in possible if lesson.is_exam]
        else:
            best = max(possible, key=evidence)
            rivals = [each for each in possible if each.is_exam and best.is_exam]
            likeliest = [each for each in rivals if evidence(each) == evidence(best)] or [best]
        chosen = {lesson.id for lesson in likeliest}
        chosen |= {
            each.id
            for each in possible
            if not each.is_exam and 2 * shared[each.id] > len(self.telling[each.id])
        }
        return [lesson for lesson in possible if lesson.id in chosen and evidence(lesson) >= 2]


def _earlier(works: list[Work]) -> list[Work]:
    """One of them counts if the last attempt was late."""
    best = {w.notebook.attempt: w for w in sorted(works, key=lambda w: w.attempted) if w.attempted}
    return [best[attempt] for attempt in sorted(best)[:-1]]


def _best(works: list[Work]) -> Work:
    """Of those with answers, the last attempt's. Within it the most answered, then the newest."""

    def rank(work: Work) -> tuple[bool, str, int, bool]:
        notebook = work.notebook
        return work.attempted > 0, notebook.attempt, work.attempted, not notebook.is_damaged

    def named(work: Work) -> str:
        when = work.notebook.attempt[:16].replace("T", " ")
        return f"{work.notebook.label} of {when}" if when else work.notebook.label

    best = max(reversed(works), key=rank)
    if others := [named(work) for work in works if work is not best]:
        best.notes.insert(0, f"Took {named(best)}, and not {', '.join(others)}.")
    if best.notebook.is_damaged:
        best.notes.insert(0, f"{named(best)} is cut off or damaged; its whole cells were graded.")
    return best
