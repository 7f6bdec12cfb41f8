"""Rosters that change during a term, and classes of several sections."""

import pytest

from tests.helpers.classroom import FILE, LESSON, RIGHT, Paper, read_rows
from tests.helpers.exam_room import Room

pytestmark = pytest.mark.kernel
CLASS = {"1": "Ann Lee", "2": "Bob Roe", "3": "Cy Fox"}


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)


def test_a_student_whose_id_changes_stays_one_student(room, capsys):
    before, after = room.list(CLASS), room.list({"11": "Ann Lee", "12": "Bob Roe", "3": "Cy Fox"})
    exam = room.set("exam", roster=before)
    first = room.download({f"1/{FILE}": Paper(room.root, **RIGHT)})
    room.grade(first, roster=before)
    papers = {"11.ipynb": room.sit(exam, "1"), "12.ipynb": room.sit(exam, "2", right=1)}
    room.grade(papers, roster=after, exam=exam)
    assert "Ann Lee had the id 1, and now has 11." in capsys.readouterr().out
    room.grade(first)
    assert room.totals() == {"11": 8, "12": 1, "3": 0}
    assert "paper of" not in room.page()
    room.set("exam", roster=after)
    assert sorted(path.stem for path in exam.glob("papers/*")) == ["1", "2", "3"]


def test_a_second_section_displaces_nobody_and_its_namesake_is_somebody_else(room, capsys):
    first, second = room.list(CLASS), room.list({"7": "Ann Lee", "8": "Di Ng", "3": "Cy Fox"})
    paper = Paper(room.root, **RIGHT)
    room.grade({f"1/{FILE}": paper}, roster=first)
    other = room.list({"7": "Ann Lee", "8": "Di Ng"})
    rows = room.grade({f"8/{FILE}": paper}, roster=other)
    assert "Not on this roster, and their marks are kept: 1." in capsys.readouterr().out
    assert "Not on the latest roster" in rows["1", LESSON]["note"]
    assert room.totals() == {"1": 4, "7": 0, "8": 4}
    for roster in ([first, second], None):
        rows = room.grade(roster=roster)
        assert room.totals() == {"1": 4, "2": 0, "3": 0, "7": 0, "8": 4}
        assert not any(row["note"] for row in rows.values())


def test_each_sections_export_gets_its_own_upload(room, tmp_path):
    exports = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path, row, column in zip(
        exports, ['"Lee, Ann",12,ann', '"Roe, Bob",14,bob'], "89", strict=True
    ):
        path.write_text(f"Student,ID,SIS Login ID,Section,Week ({column})\n{row},A,\n")
    paper = Paper(room.root, **RIGHT)
    files = {f"leeann_12_901_{FILE}": paper, f"roebob_14_902_{FILE}": paper}
    room.grade(files, roster=exports, column="Week")
    (ann,), (bob,) = (read_rows(room.out / f"upload-canvas{n}.csv") for n in ("", "-2"))
    assert (ann["ID"], ann["Week (8)"], bob["ID"], bob["Week (9)"]) == ("12", "4", "14", "4")
    room.grade(roster=exports[0])
    assert not (room.out / "upload-canvas-2.csv").exists()


def test_a_rosters_encoding_can_be_named(room, tmp_path, capsys):
    roster = tmp_path / "class.csv"
    roster.write_bytes("id,name\nann,Анна Ли\n".encode("cp1251"))
    room.grade({f"ann/{FILE}": Paper(room.root, **RIGHT)}, roster=roster)
    assert "give --encoding" in capsys.readouterr().out
    room.grade(roster=roster, encoding="windows-1251")
    assert [row["name"] for row in read_rows(room.out / "upload.csv")] == ["Анна Ли"]
