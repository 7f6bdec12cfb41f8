"""Late work, whether the platform gives its time, only a flag, or nothing."""

import warnings
from datetime import UTC, datetime, timedelta

import pytest

from course_utils.grading.marks import deadlines
from course_utils.support.layout import CourseError
from tests.grading.test_term import gradebook
from tests.helpers.classroom import FILE, LESSON, RIGHT, UNIT, Paper
from tests.helpers.exam_room import Room

pytestmark = pytest.mark.kernel
DUE = "2020-03-15 17:00+01:00"


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)


def work(room, points):
    names = {1: ["cat_gap"], 2: ["running_gap"], 4: RIGHT}[points]
    return Paper(room.root, **{name: RIGHT[name] for name in names})


def on_exchange(student, time, paper):
    folder = f"{student}/{UNIT}"
    return {f"{folder}/{FILE}": paper, f"{folder}/timestamp.txt": f"2020-03-15 {time} UTC".encode()}


ROUTES = {
    "exchange": lambda late, paper: on_exchange("ann", "16:30:00" if late else "15:30:00", paper),
    "blackboard": lambda late, paper: {
        f"Unit_ann_attempt_2020-03-15-{'17' if late else '16'}-30-00_{FILE}": paper
    },
    "canvas": lambda late, paper: {f"ann_{'LATE_' * late}12_90{int(late)}_{FILE}": paper},
    "folder": lambda late, paper: {f"ann/{FILE}": paper},
}


def only_row(room, files=None, **options):
    (row,) = room.grade(files, names=["02"], **options).values()
    return row["score"], row["note"]


@pytest.mark.long
@pytest.mark.parametrize("route", ROUTES)
def test_work_that_was_on_time_stands_until_late_work_is_accepted(room, route):
    on_time = room.download(ROUTES[route](False, work(room, 1)))
    late = room.download(ROUTES[route](True, work(room, 4)))
    assert only_row(room, on_time, due=DUE) == ("1", "")
    for again in (late, on_time, late, None):
        score, note = only_row(room, again)
        assert score == "1" and note.startswith("Another version came after the deadline")
    (student,) = room.totals()
    assert only_row(room, accept_late=[student]) == ("4", "Handed in late, and accepted.")


def test_a_deadline_may_be_given_afterwards_or_moved(room):
    only_row(room, ROUTES["exchange"](False, work(room, 1)))
    assert only_row(room, ROUTES["exchange"](True, work(room, 4)))[0] == "4"
    assert only_row(room, due=DUE)[0] == "1"
    assert only_row(room, due="2020-03-16") == ("4", "")


def test_one_download_may_hold_both_attempts(room):
    attempt = ROUTES["blackboard"]
    files = attempt(False, work(room, 1)) | attempt(True, work(room, 4))
    assert only_row(room, files, due=DUE)[0] == "1"


def test_work_with_no_time_is_late_only_after_a_run_that_followed_the_deadline(room, monkeypatch):
    for day, points, score in [(14, 1, "1"), (16, 2, "2"), (17, 4, "2")]:
        monkeypatch.setattr(deadlines, "now", lambda day=day: datetime(2020, 3, day, tzinfo=UTC))
        assert only_row(room, {f"ann/{FILE}": work(room, points)}, due=DUE)[0] == score


@pytest.mark.parametrize("whose_deadline", ["ours", "nbgrader's"])
def test_nbgraders_penalty_and_extension_are_respected(room, whose_deadline):
    files = on_exchange("ann", "16:30:00", work(room, 4)) | on_exchange(
        "bob", "15:30:00", work(room, 4)
    )
    room.grade(files, names=["02"], due=DUE if whose_deadline == "ours" else None)
    with (room.out / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    with warnings.catch_warnings(action="ignore"), gradebook(room.out) as book:
        if whose_deadline != "ours":
            book.update_or_create_assignment(UNIT, duedate="2020-03-15 16:00:00 UTC")
    for extension, total in [(timedelta(minutes=10), 0), (timedelta(hours=1), 4)]:
        with warnings.catch_warnings(action="ignore"), gradebook(room.out) as book:
            book.find_submission(UNIT, "ann").extension = extension
            book.db.commit()
        note = room.grade()["ann", LESSON]["note"]
        assert room.totals() == {"ann": total, "bob": 4}
        assert note == ("" if total else "Handed in late. The penalty is 4.")
        with warnings.catch_warnings(action="ignore"), gradebook(room.out) as book:
            assert book.find_submission(UNIT, "ann").late_submission_penalty == 4 - total


def test_a_deadline_must_be_a_time_and_name_its_lessons(room):
    files = {f"ann/{FILE}": work(room, 1)}
    for due in ("03/04/2027", "Friday", ""):
        with pytest.raises(CourseError, match="--due must be like"):
            room.grade(files, names=["02"], due=due)
    with pytest.raises(CourseError, match="need --lessons"):
        room.grade(files, due=DUE)
    assert deadlines.read_deadline("2020-03-15").time().isoformat() == "23:59:59"
