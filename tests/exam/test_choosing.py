"""Which questions a paper gets, over many seeds."""

from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from course_utils.assess.questions import KINDS
from course_utils.authoring.banks import exam_questions
from course_utils.bank import catalog
from course_utils.exam.choosing import choose_questions
from course_utils.support import layout

BANK, UNITS = list(exam_questions(layout.ROOT).values()), catalog.units()
EARLY = [lesson for lesson in UNITS if lesson <= "10"]
SEEDS = range(100)


def points(questions):
    return sum(question.points for question in questions)


def judgement(paper):
    return sum(question.judgement_points for question in paper) / points(paper)


def worst_unit(paper, lessons):
    """How far a unit's share of the points is from its share of the teaching, at most."""
    taught, asked = Counter(), Counter()
    for name, built in catalog.lessons().items():
        if name[:2] in lessons and not name.endswith(("self-test", "project", "mock-exam")):
            taught[built["unit"]] += built["minutes"]
    for question in paper:
        asked[UNITS[max(question.lessons)]] += question.points
    return max(abs(asked[unit] / asked.total() - taught[unit] / taught.total()) for unit in taught)


def fills(paper, minutes):
    return minutes - 2 <= sum(question.minutes for question in paper) <= minutes


@cache
def final(seed):
    return choose_questions(BANK, UNITS, 90, seed)


def test_the_numbered_lessons_have_five_hours_of_questions():
    assert sum(each.minutes for each in BANK if set(each.lessons) <= UNITS.keys()) >= 300
    assert all(0 <= each.judgement_points <= each.points for each in BANK)


def test_a_final_follows_the_teaching_and_needs_judgement():
    for paper in map(final, SEEDS):
        kinds = Counter(question.kind for question in paper)
        assert fills(paper, 90) and worst_unit(paper, UNITS) <= 0.05 and judgement(paper) >= 0.5
        assert kinds.keys() == set(KINDS) and kinds["explain"] == 1
        assert {"13", "14", "18"} <= {max(question.lessons) for question in paper}


def test_every_question_on_lesson_18_asks_about_the_kl_divergence():
    texts = [each.drawn(0)[1] for each in BANK if max(each.lessons) == "18"]
    assert texts and all("KL" in each.text + each.parts[0].ask for each in texts)


def test_the_seed_decides_the_paper_and_no_question_is_on_every_one():
    assert choose_questions(BANK, UNITS, 90, 0) == final(0)
    asked = Counter(question.id for seed in SEEDS for question in final(seed))
    assert max(asked.values()) <= 0.8 * len(SEEDS)


def test_a_midterm_a_final_and_a_resit_share_no_question():
    for seed in SEEDS:
        bank, ids = BANK, []
        for at, (lessons, minutes) in enumerate([(EARLY, 60), (UNITS, 90), (UNITS, 90)]):
            paper = choose_questions(bank, lessons, minutes, 3 * seed + at)
            assert fills(paper, minutes) and worst_unit(paper, lessons) <= 0.05, seed
            assert lessons is EARLY or judgement(paper) >= 0.5, seed
            ids += [question.id for question in paper]
            bank = [question for question in bank if question.id not in ids]
        assert len(ids) == len(set(ids))


@pytest.mark.parametrize(("first", "last"), [("00", "14"), ("08", "14"), ("08", "22")])
def test_the_shares_follow_what_the_paper_covers(first, last):
    lessons = [lesson for lesson in UNITS if first <= lesson <= last]
    for seed in range(30):
        paper = choose_questions(BANK, lessons, 60, seed)
        assert fills(paper, 60) and worst_unit(paper, lessons) <= 0.05
        assert all(set(question.lessons) <= set(lessons) for question in paper)


def test_the_quiz_takes_20_minutes_and_stays_out_of_other_papers():
    for seed in SEEDS:
        quiz = choose_questions(BANK, ["one-sitting"], 20, seed)
        assert sum(question.minutes for question in quiz) == 20 and judgement(quiz) >= 0.5
        assert all(each.lessons == ["one-sitting"] and not each.needs_torch for each in quiz)
    everything = choose_questions(BANK, UNITS, 1000, 0)
    assert {each.id for each in BANK if each not in everything} == {
        each.id for each in BANK if "one-sitting" in each.lessons
    }


def test_a_bank_that_cannot_meet_the_aims_still_fills_what_it_can():
    few = [replace(each, judgement_points=0) for each in BANK if max(each.lessons) == "08"]
    assert fills(choose_questions(few, UNITS, 30, 0), 30)
    assert choose_questions(few, UNITS, 1, 0) == choose_questions([], UNITS, 90, 0) == []
