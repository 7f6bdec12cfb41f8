"""Every question of the real bank and of the mock's."""

import math
import re
from collections import Counter
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.assess import Draw
from course_utils.assess.judging import CARRIED, judge
from course_utils.assess.questions import KINDS
from course_utils.assess.running import defined
from course_utils.authoring.banks import PRIVATE_BANK
from course_utils.bank import catalog
from course_utils.bank.lineup import Lineup
from course_utils.bank.loading import PUBLIC, load_bank, public_questions
from course_utils.exam.choosing import choose_questions
from course_utils.exam.paper import draw_paper
from course_utils.support import layout
from tests.helpers.exam_oracle import answers, case_of
from tests.helpers.wording import rows

REAL, MOCK = load_bank(layout.ROOT / PRIVATE_BANK), public_questions("mock")
WRITTEN_OUT = [each for each in REAL + MOCK if "drill" not in each.asked_in]
UNITS = catalog.units()
SEEDS = st.integers(0, 2**64)


def each_of(questions, *kinds):
    chosen = [each for each in questions if not kinds or each.kind in kinds]
    return pytest.mark.parametrize("question", chosen, ids=lambda each: each.id)


def parts_of(question, seed):
    return list(draw_paper("", [(question, seed)]).parts.values())


@cache
def seed_of(question, variant):
    variants = next(each.variants for each in WRITTEN_OUT if each.id == question)
    return next(seed for seed in range(1000) if Draw(seed, variants).variant == variant)


def state(part, answer, **earlier):
    value = defined(part, answer) if part.form == "function" and isinstance(answer, str) else answer
    return judge(part, value, earlier).state


@each_of(WRITTEN_OUT)
@settings(max_examples=15)
@given(seed=SEEDS)
def test_the_key_is_what_the_wording_leads_to(question, seed):
    label, variant = question.drawn(seed)
    if question.kind == "explain":
        assert case_of(question.id, variant.text) == label
        return
    for part, answer in zip(parts_of(question, seed), answers(question.id, variant), strict=True):
        assert state(part, answer) == "right", part.name
        if part.form == "number":
            assert part.reference == pytest.approx(answer, abs=2e-5)


@each_of(REAL + MOCK, "by hand", "read a result")
@settings(max_examples=15)
@given(seed=SEEDS)
def test_no_named_mistake_passes_and_a_slip_costs_once(question, seed):
    parts = parts_of(question, seed)
    keys = {part.name: part.reference for part in parts}
    for part in parts:
        assert part.mistakes
        assert all(state(part, each.answer, **keys) == "wrong" for each in part.mistakes)
        if not part.carried:
            continue
        assert formula(part, keys) == pytest.approx(part.reference, abs=1e-5)
        rounded = {name: round(value, 3) for name, value in keys.items()}
        assert abs(round(formula(part, rounded), 3) - part.reference) <= part.tolerance
        slipped = keys | {name: 1.3 * keys[name] for name in keys if name in part.carried}
        verdict = judge(part, formula(part, slipped), slipped)
        assert verdict == CARRIED or abs(formula(part, slipped) - part.reference) <= part.tolerance


def formula(part, values):
    return eval(part.carried, vars(math) | values)


@each_of(REAL, "by hand")
@pytest.mark.parametrize("guess", [0, 1, -1, 0.5, 1e300])
def test_one_number_everywhere_carries_nothing_forward(question, guess):
    for seed in range(20):
        parts = parts_of(question, seed)
        guesses = {part.name: guess for part in parts}
        assert CARRIED not in [judge(part, guess, guesses) for part in parts]


@each_of(WRITTEN_OUT, "write a function", "mend a program")
@settings(max_examples=8)
@given(seed=SEEDS)
def test_each_wrong_function_fails_with_its_own_message(question, seed):
    (part,) = parts_of(question, seed)
    for mistake in part.mistakes:
        assert judge(part, defined(part, mistake.answer)).message == mistake.advice.says
    defined(part, f"{part.start}\n{part.example}")  # it runs as it stands


@pytest.mark.parametrize(
    ("question", "fault"),
    [
        (each, fault)
        for each in WRITTEN_OUT
        if each.kind == "mend a program"
        for fault in each.variants
    ],
    ids=lambda each: getattr(each, "id", each),
)
def test_each_fault_fails_and_two_mends_of_it_pass(question, fault):
    (part,) = parts_of(question, seed_of(question.id, fault))
    assert len({part.start, part.reference, part.also_right}) == 3
    states = [state(part, source) for source in (part.start, part.reference, part.also_right)]
    assert states == ["wrong", "right", "right"]


@each_of(REAL, "write a function", "mend a program")
@settings(max_examples=15)
@given(seed=SEEDS)
def test_a_neighbours_function_fails(question, seed):
    (ours,), (theirs,) = parts_of(question, seed), parts_of(question, seed + 1)
    assert ours.reference == theirs.reference or state(ours, theirs.reference) != "right"


@each_of(REAL, "write a function")
def test_no_function_of_a_lesson_passes(question):
    (part,) = parts_of(question, 0)
    lessons = [built for name, built in catalog.lessons().items() if name[:2] in question.lessons]
    references = [
        catalog.exercise(name).reference for built in lessons for name in built["exercises"]
    ]
    assert all(state(part, reference) != "right" for reference in references)


@each_of(REAL)
def test_every_variant_has_the_same_parts_and_the_paper_no_key(question):
    papers = [draw_paper("", [(question, seed_of(question.id, v))]) for v in question.variants]
    assert all(paper.points == papers[0].points for paper in papers)
    for paper in papers:
        page = "\n".join(cell["source"] for cell in paper.cells)
        assert not re.search(r"course\.(check|mark)\(|Hint", page)
        for part in paper.parts.values():
            advice = [mistake.advice.says for mistake in part.mistakes]
            assert not any(secret in page for secret in [*part.worked, *advice])
            assert part.form in ("number", "choice") or part.reference not in page


def test_no_two_parts_or_exercises_share_a_name():
    names = [part.name for question in REAL + load_bank(PUBLIC) for part in parts_of(question, 0)]
    names += [name for built in catalog.lessons().values() for name in built["exercises"]]
    assert len(names) == len(set(names))


def chooses_from_a_table(question):
    _, variant = question.drawn(0)
    return not variant.figure and any(part.choices for part in variant.parts)


@each_of(filter(chooses_from_a_table, WRITTEN_OUT))
def test_a_choice_is_on_the_printed_page_and_its_key_has_no_tell(question):
    variants = [question.drawn(seed)[1] for seed in range(300)]
    for parts in zip(*(variant.parts for variant in variants), strict=True):
        if not parts[0].choices:
            continue
        tells = Counter()
        for variant, part in zip(variants, parts, strict=True):
            names = [row[0] for row in rows(variant.text) if row[0] in part.choices]
            assert names == part.choices
            tells.update([part.reference, names.index(part.reference)])
            tells["the longest name"] += part.reference == max(names, key=len)
            tells["named elsewhere"] += any(
                re.search(rf"\b{part.reference}\b", other.ask) for other in variant.parts
            )
        assert max(tells.values()) / len(variants) < 1 / len(parts[0].choices) + 0.1


@each_of(REAL, "by hand", "read a result")
def test_a_neighbours_numbers_and_choices_earn_little(question):
    papers = [
        question.drawn(seed)[1].parts for seed in range(20 if question.drawn(0)[1].figure else 200)
    ]
    earned = 0
    for ours, theirs in pairwise(papers):
        copied = {part.name: part.reference for part in theirs}
        earned += sum(state(part, copied[part.name], **copied) == "right" for part in ours)
    assert earned / sum(map(len, papers[1:])) < 0.12


def test_unit_1_alone_has_every_kind_and_needs_no_torch():
    lessons = [lesson for lesson in UNITS if UNITS[lesson] == "1-by-hand"]
    chosen = choose_questions(REAL, lessons, 90, 0)
    assert {each.kind for each in chosen} == set(KINDS)
    assert all(max(each.lessons) < "08" and not each.needs_torch for each in chosen)
    assert not any(each.needs_torch for each in MOCK)


def test_the_guides_lineup_has_its_key_in_the_row_that_it_describes():
    guide = (layout.ROOT / "docs/questions.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(models = Lineup.*?)```", guide, re.DOTALL)
    exec(code, made := {"Lineup": Lineup, "rng": Draw(0)})
    assert made["part"].reference == min(rows(made["text"]), key=lambda row: row[1])[0]
