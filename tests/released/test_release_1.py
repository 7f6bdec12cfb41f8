"""What users made with release 1 opens with today's code, and gives the same results."""

import json
import zipfile

import pytest

from tests.grading.test_term import in_formgrader
from tests.helpers.classroom import read_rows, write_files
from tests.released.fixtures import RELEASE_1, course, unpack


def marks(path):
    keys = ("student", "lesson", "score", "max_score", "status")
    return [[row[key] for key in keys] for row in read_rows(path)]


@pytest.mark.kernel
def test_a_pack_restores_whole_and_checks_the_same(tmp_path, capsys):
    course("start", tmp_path / "work", "--no-open")
    course("restore", RELEASE_1 / "pack.zip", tmp_path / "work")
    with zipfile.ZipFile(RELEASE_1 / "pack.zip") as archive:
        for name in set(archive.namelist()) - {"course-pack.json"}:
            assert (tmp_path / "work" / name).read_bytes() == archive.read(name)
    course("check", RELEASE_1 / "pack.zip")
    assert "5 of 7 done" in capsys.readouterr().out


@pytest.mark.kernel
def test_a_results_folder_regrades_to_the_same_marks(tmp_path):
    out = unpack(RELEASE_1 / "results.zip", tmp_path) / "marks"
    before = marks(out / "grades.csv"), read_rows(out / "upload.csv")
    given = ["--out", out, "--roster", tmp_path / "roster.csv", "--lessons", "02", "11"]
    course("grade", tmp_path / "submissions.zip", *given)
    assert marks(out / "grades.csv") == before[0]
    for old, new in zip(before[1], read_rows(out / "upload.csv"), strict=True):
        assert old.items() <= new.items()
    upload = {row["ID"]: row["Teacher forcing"] for row in read_rows(out / "upload-canvas.csv")}
    assert (upload["12"], upload["13"]) == ("7.5", "1.5")
    assert "but no control" in (out / "feedback/doejane_12.html").read_text("utf-8")


@pytest.mark.kernel
def test_a_results_folder_goes_on_through_the_term(tmp_path):
    out = unpack(RELEASE_1 / "results.zip", tmp_path) / "marks"
    before = {row["student"]: row["total"] for row in read_rows(out / "upload.csv")}
    late = write_files(
        tmp_path / "late", {"moemary_LATE_14_950_w.zip": (RELEASE_1 / "pack.zip").read_bytes()}
    )
    course("grade", late, "--out", out, "--roster", tmp_path / "roster.csv")
    assert {row["student"]: row["total"] for row in read_rows(out / "upload.csv")} == before | {
        "14": "6"
    }
    upload = {row["ID"]: row["Teacher forcing"] for row in read_rows(out / "upload-canvas.csv")}
    assert upload == {"": "12", "12": "7.5", "13": "1.5", "14": "6"}
    rows = {(row["student"], row["lesson"][:2]): row for row in read_rows(out / "grades.csv")}
    assert rows["13", "02"]["note"] == "Handed in late. A person changed the mark of cat_gap."
    comment = "Comment on name_the_cause: Two causes, but no control."
    assert rows["12", "11"]["note"] == f"Written answers: 1.5 of 2. {comment}"
    assert rows["15", "02"]["status"] == "unreadable"


@pytest.mark.kernel
@pytest.mark.long
def test_a_unit_that_the_release_dropped_from_its_sheets_comes_back(tmp_path):
    out = unpack(RELEASE_1 / "results.zip", tmp_path) / "two-units"
    course("grade", "--out", out)
    totals = {
        row["student"]: (row["total"], row["waiting"]) for row in read_rows(out / "upload.csv")
    }
    assert totals == {"ann": ("6", "2"), "bob": ("1", "0")}


@pytest.mark.kernel
@pytest.mark.long
def test_a_mark_whose_notebook_the_release_deleted_can_be_changed_again(tmp_path):
    out = unpack(RELEASE_1 / "results.zip", tmp_path) / "marks"
    for path in list(out.glob("*/doejane_12/**/11-degeneration.*")):
        path.unlink()
    course("grade", "--out", out, "--lessons", "02")
    assert "doejane_12" in in_formgrader(out, "3-diagnose", "11-degeneration")
    assert float(read_rows(out / "upload.csv")[0]["11-degeneration"]) == 1.5


def test_stored_runs_open_whole():
    from course_utils.experiments import store

    stored = json.loads((RELEASE_1 / "stored-runs.json").read_bytes())["runs"]
    opened = store.read(RELEASE_1 / "stored-runs.json")
    for old, (setup, history) in zip(stored, opened.items(), strict=True):
        assert old["setup"].items() <= vars(setup).items()
        for old_point, point in zip(old["history"], history, strict=True):
            assert old_point.items() <= point.items()
