"""What is remembered from one visit to the next, and what a pack holds of it."""

import json
import time

import pytest

from course_utils import Drills, forecast, recall_cards, self_test
from course_utils.cli import main
from course_utils.grading.submissions.contents import unpack
from course_utils.grading.submissions.listing import listed
from course_utils.labs.mastery import Mastery
from course_utils.support import layout
from course_utils.support.text import as_text
from course_utils.work import progress
from course_utils.work.packing import pack, restore
from course_utils.work.start import copy_lessons
from tests.helpers.copies import replace_in
from tests.labs.test_drills import KINDS, answer, on_screen, right_answer

FILE = "course-progress.json"
DAY = 86_400


@pytest.fixture
def unit(tmp_path, monkeypatch):
    copy_lessons(tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work/1-by-hand")
    return tmp_path / "work/1-by-hand"


def test_choices_and_cards_come_back(unit):
    forecast("hello-total").children[0].buttons[0].click()
    self_test("01-loss-curve").children[1].buttons[2].click()
    answer(recall_cards().children[0], "0.899")
    assert "A is not right" in on_screen(forecast("hello-total"))
    assert [bool(box.reply.value) for box in self_test("01-loss-curve").children][:2] == [
        False,
        True,
    ]
    assert "Right." in on_screen(cards := recall_cards()) and "Card 2" in on_screen(cards)


def test_a_week_later_the_missed_and_the_due_come_first(unit, monkeypatch):
    drills = Drills(seed=0)
    for is_right in (True, True, False):
        answer(drills.card.boxes[0], right_answer(drills) if is_right else "-77")
        drills.next.click()
    assert Drills().mastery.review == [KINDS[2]]
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 7 * DAY)
    monkeypatch.chdir(unit.parent / "2-train")
    later, asked = Drills(), []
    assert "Review first" in later.map.value and later.map.value.count("↻ due again") == 2
    for _ in range(3):
        asked.append(later.name)
        answer(later.card.boxes[0], right_answer(later))
        later.next.click()
    assert asked == [KINDS[2], *KINDS[:2]] and "Review first" not in later.map.value


def test_a_review_is_short_and_a_long_streak_waits_longer():
    def review(streak):
        return Mastery(
            KINDS, dict.fromkeys(KINDS, {"streak": streak, "at": time.time() - 8 * DAY})
        ).review

    assert len(review(0)) == len(review(3)) == 5 and not review(4) and not review("many")


@pytest.mark.parametrize(
    "content",
    ["", "{", "[]", '{"format": 2, "entries": {}}', '{"format": 1, "entries": {"a": 1}}'],
)
def test_a_file_that_cannot_be_read_is_left_alone(unit, content):
    (unit / FILE).write_text(content)
    progress.remember("forecast/a", choice=1)
    assert (unit / FILE).read_text() == content and progress.recall()["forecast/a"]["choice"] == 1


def test_an_answer_that_cannot_be_kept_says_so(unit):
    (unit / f".{FILE}.part").mkdir()
    (question,) = forecast("hello-total").children
    question.buttons[1].click()
    assert "B is right" in question.reply.value and "not be remembered" in question.reply.value


def test_a_restored_pack_adds_to_what_is_here(unit, tmp_path, monkeypatch):
    progress.remember("a", choice=0)
    progress.remember("b", choice=0)
    packed = pack(unit.parent)
    assert packed.files == [f"1-by-hand/{FILE}"]
    assert json.loads((unit / FILE).read_bytes())["format"] == 1
    (unit / FILE).unlink()
    progress.remember("b", choice=1)
    assert "added to what is remembered" in restore(packed.content, "pack", unit.parent)[0]
    assert {key: entry["choice"] for key, entry in progress.recall().items()} == {"a": 0, "b": 1}
    with listed(unit.parent) as files:
        assert not unpack(files).problems


def test_a_lesson_that_was_only_run_is_packed_and_replaces_no_answers(unit):
    lesson = unit / "02-cascade-and-gap.ipynb"
    replace_in(lesson, '"execution_count": null', '"execution_count": 1')
    packed = pack(unit.parent)
    replace_in(lesson, "cat_gap = ...", "cat_gap = 1")
    assert "yours was kept" in restore(packed.content, "pack", unit.parent)[0]
    assert len(list(unit.glob("02-*"))) == 1 and "cat_gap = 1" in lesson.read_text("utf-8")


def test_work_in_both_folders_of_the_course_is_packed(unit, tmp_path):
    (tmp_path / layout.PACKAGE.name).mkdir()
    copy_lessons(tmp_path / "notebooks")
    for folder in ("work", "notebooks"):
        replace_in(
            tmp_path / folder / "1-by-hand/00-start.ipynb", "needed = ...", f"needed = '{folder}'"
        )
    replace_in(tmp_path / "notebooks/1-by-hand/02-cascade-and-gap.ipynb", "gap = ...", "gap = 1")
    names = ["00-start", "00-start (notebooks)", "02-cascade-and-gap"]
    assert pack(tmp_path / "work").files == [f"1-by-hand/{name}.ipynb" for name in names]
    assert len(pack(tmp_path / "notebooks").files) == 3


@pytest.mark.kernel
def test_check_is_quiet_on_untouched_lessons(unit, caplog):
    assert main(["check"]) == 0 and not caplog.records


@pytest.mark.parametrize(
    "data", [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\x89PNG\x81\x8d\x90", b"\xe2\x80"]
)
def test_no_bytes_make_reading_text_complain(data, caplog):
    as_text(data)
    assert not caplog.records
