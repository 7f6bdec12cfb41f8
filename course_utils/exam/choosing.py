"""Choose the questions of a paper: make drafts, and keep the one with the smallest flaws."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..assess.drawing import Draw
from ..assess.questions import KINDS, Question
from ..bank import catalog
from ..bank.loading import points_of

NOTHING_NEW = ("07", "21", "22")  # the self-test, the project and the mock exam
SPARE_MINUTES = 2
UNIT_SLACK = 0.05  # how far a unit's share of the points may be from its share of the teaching
LEAST_JUDGEMENT, MOST_REPEATED = 1 / 2, 1 / 3  # shares of the points
OWED_MINUTES = 5  # a lesson whose share of the paper is this long should have a question
_DRAFTS = 300


def choose_questions(
    bank: Sequence[Question],
    lessons: Collection[str],
    minutes: int,
    seed: int,
    previous: Collection[str] = (),
) -> list[Question]:
    """`previous` has the ids of a paper that this one should repeat as little as it can."""
    covered = [question for question in bank if set(question.lessons) <= set(lessons)]
    plan, rng = _Plan(covered, lessons, minutes, previous), Draw(seed)
    drafts = []
    for _ in range(_DRAFTS):
        drafts.append(draft := plan.draft(rng))
        if len(draft) in (0, len(covered)) or not any(plan.flaws(draft)):
            break
    return sorted(min(drafts, key=plan.flaws), key=_place_on_paper)


@dataclass(frozen=True)
class _Plan:
    questions: list[Question]
    lessons: Collection[str]
    minutes: int
    previous: Collection[str]

    @cached_property
    def lesson_minutes(self) -> dict[str, int]:
        return {lesson: built["minutes"] for lesson, built in catalog.by_number().items()}

    @cached_property
    def unit_of(self) -> dict[str, str]:
        return {lesson: built["unit"] for lesson, built in catalog.by_number().items()}

    @cached_property
    def unit_minutes(self) -> Counter[str]:
        """The teaching time of what the paper covers."""
        asked = {question.lesson for question in self.questions}
        taught = Counter[str]()
        for lesson, minutes in self.lesson_minutes.items():
            if lesson in asked or (lesson in self.lessons and lesson not in NOTHING_NEW):
                taught[self.unit_of[lesson]] += minutes
        return taught

    @cached_property
    def long_lessons(self) -> set[str]:
        least = OWED_MINUTES * self.unit_minutes.total()
        asked = {question.lesson for question in self.questions}
        return {each for each in asked if self.lesson_minutes[each] * self.minutes >= least}

    def draft(self, rng: Draw) -> list[Question]:
        """Fill the time. The unit that is furthest behind goes next, and in it the lesson."""
        of_unit, of_lesson = defaultdict[str, float](float), defaultdict[str, float](float)
        kinds = set[str]()

        def turn(question: Question) -> tuple[float, bool, float]:
            lesson, unit = question.lesson, self.unit_of[question.lesson]
            is_needless_repeat = question.id in self.previous and question.kind in kinds
            return (
                # The point that is added lets a long unit go first when none has any.
                (of_unit[unit] + 1) / self.unit_minutes[unit],
                is_needless_repeat,
                of_lesson[lesson] / self.lesson_minutes[lesson],
            )

        left, chosen, minutes = rng.shuffled(self.questions), [], self.minutes
        while left := [question for question in left if question.minutes <= minutes]:
            question = min(left, key=turn)
            chosen.append(question)
            left = [other for other in left if other is not question]
            minutes -= question.minutes
            of_unit[self.unit_of[question.lesson]] += points_of(question)
            of_lesson[question.lesson] += points_of(question)
            kinds.add(question.kind)
        return chosen

    def flaws(self, draft: list[Question]) -> tuple[float, ...]:
        """How far a draft is from each aim, with the most important first. 0 meets the aim."""
        points = _points(draft) or 1
        before = [question for question in self.questions if question.id in self.previous]
        repeated = _points(question for question in draft if question.id in self.previous)
        kinds = Counter(question.kind for question in draft)
        distances = (
            repeated - MOST_REPEATED * min(points, _points(before)),
            self.minutes - SPARE_MINUTES - sum(question.minutes for question in draft),
            max(self._unit_errors(draft, points), default=0) - UNIT_SLACK,
            LEAST_JUDGEMENT - sum(question.judgement_points for question in draft) / points,
            len({question.kind for question in self.questions} - kinds.keys()),
            len(self.long_lessons - {question.lesson for question in draft}),
            kinds["explain"] - 1,  # a person must mark each of these
        )
        return tuple(max(0, distance) for distance in distances)

    def _unit_errors(self, draft: list[Question], points: float) -> Iterable[float]:
        for unit, minutes in self.unit_minutes.items():
            in_unit = _points(each for each in draft if self.unit_of[each.lesson] == unit)
            yield abs(in_unit / points - minutes / self.unit_minutes.total())


def _points(questions: Iterable[Question]) -> float:
    return sum(map(points_of, questions))


def _place_on_paper(question: Question) -> tuple[int, str, str]:
    return KINDS.index(question.kind), question.lesson, question.id
