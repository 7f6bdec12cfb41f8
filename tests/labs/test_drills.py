import re
import sys

import ipywidgets as widgets
import pytest

from course_utils.assess.judging import judge
from course_utils.bank import catalog
from course_utils.bank.loading import drills_of
from course_utils.bank.questions.schedule import epsilon_at
from course_utils.labs.choices import forecast, self_test
from course_utils.labs.drills import Drills, recall_cards
from course_utils.labs.feedback import Hints
from course_utils.labs.mastery import Mastery
from tests.helpers.copies import run

KINDS = [drill.id for drill in drills_of(1)]


def on_screen(widget):
    if widget.layout.display == "none":
        return ""
    own = widget.value if isinstance(widget, widgets.HTML) else ""
    return own + "".join(map(on_screen, getattr(widget, "children", ())))


def answer(card, text):
    card.entry.value = text
    card.submit.click()


def right_answer(drills):
    return f"{drills.card.boxes[0].part.reference:.4f}"


def test_the_five_cards():
    deck = recall_cards()
    for card, right in zip(deck.children, ["0.899", "2.851", "1.250", "50"], strict=False):
        card.reveal.click()
        answer(card, "no idea")
        assert right not in re.findall(r"\d+\.?\d*", on_screen(deck))
        answer(card, "7")
        assert "Wrong" in card.reply.value
        answer(card, right)
        assert "Right" in card.reply.value
        card.reveal.click()
        assert f"= {right}</span></li></ol>" in card.steps.value
    assert "Card 5" in on_screen(deck) and "start token" not in on_screen(deck)
    deck.children[4].buttons[1].click()
    assert "B is right.</b>" in on_screen(deck) and "start token" in on_screen(deck)


def test_a_missed_kind_comes_back_sooner():
    def turns_until_back(right):
        mastery = Mastery(KINDS)
        mastery.record(KINDS[0], right)
        while (name := mastery.next_drill()) != KINDS[0]:
            mastery.record(name, True)
        return mastery.turn - 1

    assert turns_until_back(False) == 2
    assert turns_until_back(True) >= 7


def test_missing_everything_still_visits_every_kind():
    mastery, seen = Mastery(KINDS), set()
    for _ in range(24):
        seen.add(name := mastery.next_drill())
        mastery.record(name, False)
    assert seen == set(KINDS)


def test_next_problem_checks_what_was_typed_and_a_double_click_keeps_the_verdict():
    drills = Drills(seed=0)
    card = drills.card
    card.boxes[0].entry.value = right_answer(drills)
    drills.next.click()
    assert drills.card is card and "right once" in drills.map.value
    drills.next.click()
    assert drills.card is not card and "Right." in on_screen(drills)


def test_skipping_costs_no_progress_and_comes_round_to_every_kind():
    drills, seen = Drills(seed=0), set()
    for _ in KINDS:
        answer(drills.card.boxes[0], right_answer(drills))
        drills.next.click()
    for _ in range(24):
        drills.next.click()
        seen.add(drills.name)
    assert drills.map.value.count("right once") == len(KINDS) and seen == set(KINDS)


def test_drills_can_be_chosen_by_name_or_by_letter():
    drills, seen = Drills(seed=0, only=["perplexity", "K"]), set()
    for _ in range(4):
        seen.add(drills.name)
        drills.next.click()
    assert seen == {"perplexity", "accuracy_gap"}
    assert Drills(only="loss_gap").name == "loss_gap"


def test_the_later_units_need_no_torch():
    code = (
        "import sys, course_utils as c; [c.Drills(unit=n) for n in (2, 3, 4)]; print(*sys.modules)"
    )
    assert "torch" not in run(sys.executable, "-c", code).split()
    with pytest.raises(ValueError, match="unit must be 1, 2, 3 or 4"):
        Drills(unit="2-train")


@pytest.mark.parametrize("unit", [1, 2, 3, 4])
def test_right_answers_fill_the_map_and_peeking_does_not(unit):
    drills = Drills(seed=0, unit=unit)
    for _ in range(2 * len(drills_of(unit))):
        answer(drills.card.boxes[0], right_answer(drills))
        drills.next.click()
    assert drills.map.value.count("mastered") == len(drills_of(unit))
    drills.card.boxes[0].reveal.click()
    answer(drills.card.boxes[0], right_answer(drills))
    assert drills.map.value.count("missed") == 1


@pytest.mark.parametrize(
    "name", [n for built in catalog.lessons().values() for n in built["forecasts"]]
)
def test_a_forecast_waits_for_one_final_choice(name):
    (question,) = forecast(name).children
    assert not question.reply.value
    right = question.choices.index(question.part.reference)
    question.buttons[right - 1].click()
    first = question.reply.value
    assert "is not right" in first and "It is" in first
    question.buttons[right].click()
    assert question.reply.value == first


def test_a_self_test_says_why_and_lets_you_try_again():
    question = self_test("01-loss-curve").children[0]
    question.buttons[0].click()
    assert (
        "does not depend on which token" in question.reply.value
        and "It is" not in question.reply.value
    )
    question.buttons[1].click()
    assert "B is right." in question.reply.value


def test_no_hint_has_two_stops():
    for name in catalog.lessons()["02-cascade-and-gap"]["exercises"]:
        hints = Hints(name)
        hints.more.click()
        assert "?</span></b>" in hints.text.value and "</span>.</b>" not in hints.text.value


@pytest.mark.parametrize(("epoch", "says"), [(70, "below the floor"), (20, "`min`")])
def test_a_forgotten_floor_is_not_called_min(epoch, says):
    verdict = judge(epsilon_at(epoch, 0.01, 0.5), str(min(0.5, 1 - 0.01 * epoch)))
    assert says in verdict.message and ("`min`" in verdict.message) == (says == "`min`")
