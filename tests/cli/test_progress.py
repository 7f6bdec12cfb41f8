"""`course check`."""

import shutil

import pytest

from course_utils.cli import main
from course_utils.support import layout
from tests.helpers.classroom import FILE, RIGHT, UNIT, Paper, contents, make_course, write_files

PATH = f"{UNIT}/{FILE}"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(layout.NOTEBOOKS / UNIT, tmp_path / "work" / UNIT).parent


@pytest.mark.kernel
def test_check_says_what_is_done_and_what_is_next_and_writes_nothing(root, work, capsys):
    assert main(["check"]) == 0
    assert f"Next: open work/{UNIT}/00-start.ipynb" in capsys.readouterr().out
    write_files(
        work, {PATH: Paper(root, world_loss="world_loss = 1.442", cat_gap="cat_gap = -2.773")}
    )
    write_files(work, {"broken.ipynb": b""})
    before = contents(work.parent)
    assert main(["check"]) == 0
    printed = capsys.readouterr().out
    for words in ["✓ world_loss", "✗ cat_gap", "in the wrong order", "○ running_gap", "1 of 3"]:
        assert words in printed
    assert "work/broken.ipynb is empty" in printed
    assert f"Next: cat_gap, in work/{PATH}" in printed
    assert contents(work.parent) == before


@pytest.mark.kernel
def test_check_needs_no_solutions_and_no_blank_copy(root, work, monkeypatch, capsys):
    monkeypatch.setattr(layout, "NOTEBOOKS", work)
    monkeypatch.setattr(layout, "SOLUTIONS", work / "none")
    paper = Paper(root, **RIGHT | {"cat_gap": "cat_gap = 9"}).delete("world_loss-check")
    write_files(work, {PATH: paper.edit("cat_gap-check", source="pass").duplicate("running_gap")})
    assert main(["check", f"work/{PATH}"]) == 0
    printed = capsys.readouterr().out
    assert all(words in printed for words in ["✓ world_loss", "✗ cat_gap", "✓ running_gap"])


def test_check_names_a_path_without_lessons(tmp_path, capsys):
    assert main(["check", str(tmp_path)]) == 1
    assert "There is no lesson in" in capsys.readouterr().err
