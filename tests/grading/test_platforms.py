"""Each platform's download comes in, and what goes back changes only what it should."""

import re

import pytest
from bs4 import BeautifulSoup

from course_utils.grading import grade
from course_utils.support.layout import CourseError
from tests.helpers.classroom import (
    ESSAY,
    FILE,
    RIGHT,
    Paper,
    make_course,
    read_rows,
    write_files,
    zipped,
)
from tests.helpers.importers import canvas_feedback, canvas_import, moodle_feedback, moodle_import

pytestmark = pytest.mark.kernel
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (5),Week 2 (6),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,4.00,(read only)
"Doe, Jane",11,001,jd1,A,7.00,,70
"Doe, Jane",12,002,jd2,A,3.00,,80
"Roe, Ré",13,003,rr,A,EX,,
"Poe, Pat",14,004,pp,A,EX,,
"Moe, Max",15,005,mm,A,2.50,,25
"Lee, Ann",16,006,al,A,,,
"Student, Test",99,,abc123,A,,,
"""
COMMENT = "- Good start.\n\n=> See me; +1 for the plot."


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture
def papers(root):
    """Notebooks of lesson 02, by what they are worth."""
    answers = {4: RIGHT, 2: {"running_gap": RIGHT["running_gap"]}, 1: {"cat_gap": RIGHT["cat_gap"]}}
    return {worth: bytes(Paper(root, **each)) for worth, each in (answers | {0: {}}).items()}


@pytest.fixture
def run(root, tmp_path):
    def graded(download, roster=None, **options):
        write_files(tmp_path, {"in.zip": zipped(download), "r.csv": (roster or "").encode()})
        roster_path = tmp_path / "r.csv" if roster else None
        grade(tmp_path / "in.zip", tmp_path / "out", roster_path, jobs=1, root=root, **options)
        return {r["student"]: float(r["total"]) for r in read_rows(tmp_path / "out/upload.csv")}

    return graded


def test_canvas_gets_only_graded_marks_in_the_column_named(run, papers, root, tmp_path, capsys):
    out = tmp_path / "out"
    download = {
        f"doejane_LATE_12_901_{FILE}": papers[4],
        f"poepat_14_902_{FILE}": papers[2],
        "moemax_15_903_scan.pdf": b"%PDF",
        f"leeann_16_904_{FILE}": papers[0],
    }
    assert "99" not in run(download, CANVAS, column="week 1")
    before = canvas_import(CANVAS, CANVAS)
    after = canvas_import(CANVAS, (out / "upload-canvas.csv").read_text("utf-8"))
    assert after == before | {"Week 1 (5)": before["Week 1 (5)"] | {"12": "4", "16": "0"}}
    said = capsys.readouterr().out
    for words in ("maximum is 10, and ours is 4", "left out: Poe, Pat", "Doe, Jane (3.00 to 4)"):
        assert words in said
    pages = canvas_feedback(out / "feedback-canvas.zip")
    assert set(pages) == {("12", "901"), ("14", "902"), ("15", "903"), ("16", "904")}
    assert b"4 of 4 points" in pages["12", "901"] and b"2 of 4 points" in pages["14", "902"]

    # The next week has a column of its own, and late work for the first finds its way back.
    run({"doejane_12_950_e.ipynb": Paper(root, ESSAY, twice="twice = 4")}, CANVAS)
    after = canvas_import(CANVAS, (out / "upload-canvas.csv").read_text("utf-8"))
    assert after == before | {"Teacher forcing: lesson 20": {"maximum": "4", "12": "1"}}
    pages = canvas_feedback(out / "feedback-canvas.zip")
    assert list(pages) == [("12", "950")] and b"cascade" not in pages["12", "950"]
    assert run({"jd1.ipynb": papers[1]})["11"] == 1
    after = canvas_import(CANVAS, (out / "upload-canvas.csv").read_text("utf-8"))
    assert after["Week 1 (5)"] == before["Week 1 (5)"] | {"11": "1", "12": "4", "16": "0"}


@pytest.mark.parametrize("header", ["Student,ID,SIS Login ID,Section", "Name,Row,Username,Section"])
def test_canvas_names_with_marks_or_digits(run, papers, tmp_path, header):
    names = ["शर्मा, मीना", "शर्मा, मोना", "ใจดี, สมศักดิ์", "Ọ̀ṣun, Adé", "2nd, Al", "20261234"]
    roster = "\n".join([header, *(f'"{name}",1{n},s{n},A' for n, name in enumerate(names))])
    download = {
        f"{re.sub('[, ]', '', name).lower()}_1{n}_90{n}_{FILE}": papers[2 ** (n % 3)]
        for n, name in enumerate(names)
    }
    prefix = "1" if "ID" in header else "s"
    assert run(download, roster) == {f"{prefix}{n}": 2 ** (n % 3) for n in range(6)}
    pages = canvas_feedback(tmp_path / "out/feedback-canvas.zip")
    assert set(pages) == {(f"1{n}", f"90{n}") for n in range(6)}


def test_a_canvas_group_and_split_names(run, papers, tmp_path):
    export = (
        "LastName,FirstName,ID,SIS Login ID,Section,Group\nPoints Possible,,,,,\n"
        "Doe,Jane,11,jd,A,Team 1\nRoe,Ré,12,rr,A,Team 1\nPoe,Pat,13,pp,A,\nMoe,Max,14,mm,A,\n"
    )
    download = {f"team1_12_901_{FILE}": papers[4], f"team2_13_902_{FILE}": papers[2]}
    assert run(download, export) == {"11": 4, "12": 4, "13": 2, "14": 0}
    after = canvas_import(export, (tmp_path / "out/upload-canvas.csv").read_text("utf-8"))
    assert after["Teacher forcing: lesson 02"] == {"maximum": "4", "11": "4", "12": "4", "13": "2"}
    assert "If that is a group" in read_rows(tmp_path / "out/grades.csv")[2]["note"]
    pages = canvas_feedback(tmp_path / "out/feedback-canvas.zip")
    assert len(pages) == 2 and "Jane Doe, Ré Roe" in pages["12", "901"].decode()


@pytest.mark.parametrize(
    ("header", "participant"),
    [
        (
            "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,"
            "Last modified (grade),Feedback comments",
            "Participant ",
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,"
            "Zuletzt geändert (Bewertung),Feedback als Kommentar",
            "Teilnehmer/in",
        ),
        (
            "ID,氏名,メールアドレス,ステータス,グループ,評点,最大評点,最終更新日時 (評定),コメント",
            "参加者",
        ),
    ],
    ids=["English", "German", "Japanese"],
)
def test_moodle_groups_in_any_language(run, papers, root, tmp_path, capsys, header, participant):
    def worksheet(first):
        people = [
            ("Jane Doe", "Team A", ""),
            ("Bob Ng", "Team B", "3,00"),
            ("Jane Doe", "Team A", ""),
        ]
        return "\n".join([header] + [
            f'{participant}{first + n},{name},s{n}@school,-,{team},"{mark}","5,00",'
            f'"13. März 2026, 19:59","{COMMENT}"'
            for n, (name, team, mark) in enumerate(people)
        ])  # fmt: skip

    # The group's number is also Bob's.
    run({f"Team A_72_assignsubmission_file/{FILE}": papers[4]}, worksheet(71))
    upload = (tmp_path / "out/upload-moodle.csv").read_text("utf-8")
    grade_, maximum, modified, comment = header.split(",")[5:]
    after = moodle_import(worksheet(71), upload, grade_, modified, comment, maximum)
    assert after == {"71": ("4", COMMENT), "72": ("3,00", COMMENT), "73": ("4", COMMENT)}
    assert "Moodle's maximum is 5, and ours is 4" in capsys.readouterr().out
    assert list(moodle_feedback(tmp_path / "out/feedback-moodle.zip")) == ["72"]

    # The next assignment numbers everybody afresh, and they are still the same people.
    essay = Paper(root, ESSAY, twice="twice = 4")
    totals = run({"Jane Doe_93_assignsubmission_file/e.ipynb": essay}, worksheet(91))
    assert totals == {f"{participant}91": 4, f"{participant}92": 0, f"{participant}93": 5}


@pytest.mark.parametrize("date", ["-", "vendredi 13 mars 2026, 19 h 59", "2026年3月13日 19時59分"])
def test_moodle_takes_marks_from_an_old_worksheet_and_keeps_comments(run, papers, tmp_path, date):
    headers = ["Note", "Modifiée (note)", "Commentaires", "Note maximale"]
    worksheet = (
        "Identifiant,Nom complet,Statut,Note,Note maximale,Modifiée (travail),Modifiée (note),"
        f'Commentaires\nParticipant71,Jane Doe,Remis,,"4,00",-,"{date}",-\n'
    )
    run({f"Jane Doe_71_assignsubmission_file/{FILE}": papers[2]}, worksheet)
    upload = (tmp_path / "out/upload-moodle.csv").read_text("utf-8")
    assert moodle_import(worksheet, upload, *headers) == {"71": ("2", "-")}


def test_a_worksheet_that_moodle_would_refuse_is_named(run, papers, capsys):
    worksheet = "Identifier,Full name,Grade\nParticipant 71,Jane Doe,\n"
    run({f"Jane Doe_71_assignsubmission_file/{FILE}": papers[2]}, worksheet)
    assert 'no column "Last modified (grade)"' in capsys.readouterr().out


def test_blackboard_takes_the_last_attempt(run, papers, root):
    def attempt(user, day, file, content):
        stem = f"Unit_1_{user}_attempt_2026-10-{day}-10-15-00"
        return {f"{stem}.txt": f"Name: Jane Doe ({user})\n".encode(), f"{stem}_{file}": content}

    uses_helper = Paper(root, cat_gap="from helper import cat_gap")
    download = (
        attempt("j_d", "09", "work.zip", zipped({FILE: papers[2]}))
        | attempt("j_d", "01", "work.zip", zipped({FILE: papers[4]}))
        | attempt("12345", "01", FILE, uses_helper)
        | attempt("12345", "01", "helper.py", b"cat_gap = 2.773")
    )
    assert run(download) == {"12345": 1, "j_d": 2}
    earlier = attempt("j_d", "05", FILE, papers[1])
    roster = "Last Name,First Name,Username,Student ID\nDoe,Jane,j_d,7\nDoe,Jane,12345,8\n"
    assert run(earlier, roster) == {"7": 2, "8": 1}


def test_brightspace_takes_the_last_attempt(run, papers):
    download = {
        "index.html": b"<html>",
        f"1234-5678 - Jane Doe - Oct 1, 2026 1015 AM/{FILE}": papers[4],
        f"1234-5678 - Jane Doe - Oct 1, 2026 915 PM/{FILE}": papers[1],
        f"1234-5678 - Jane Doe - Sep 30, 2026 1159 PM/{FILE}": papers[2],
        "1235-5678 - Ann Lee-Roe - 1 October 2026 2115 - my - work.zip": zipped({FILE: papers[2]}),
    }
    roster = "OrgDefinedId,Username,Last Name,First Name\n#07,#jd,Doe,Jane\n#08,#al,Lee-Roe,Ann\n"
    assert run(download, roster) == {"07": 1, "08": 2}


def test_gradescope_names_its_students_and_groups_in_one_file(run, papers, tmp_path):
    metadata = """---
submission_111:
  :submitters:
  - :name: Jane Doe
    :sid: 007
    :email: jd@school
  - :name: Bob Ng
    :email: bn@school
  :created_at: 2026-10-01 10:15:00.123456000 Z
submission_112:
  :submitters:
  - :name: Jane Doe
    :email: other@school
"""
    files = {"submission_metadata.yml": metadata.encode()}
    files |= {f"submission_111/{FILE}": papers[4], f"submission_112/{FILE}": papers[1]}
    download = {f"assignment_77_export/{name}": data for name, data in files.items()}
    roster = "id,name\n007,Jane Doe\n8,Bob Ng\n"
    assert run(download, roster) == {"007": 4, "8": 4, "other@school": 1}
    page = BeautifulSoup((tmp_path / "out/class.html").read_bytes(), "html.parser")
    assert page.h2.text == "Worth a look"
    (noted,) = page.select("#worth-a-look dt")
    assert noted.text == "Jane Doe (other@school)"
    with pytest.raises(CourseError, match="submission_metadata.yml is damaged"):
        run(files | {"submission_metadata.yml": b"- ["})


@pytest.mark.parametrize(
    ("names", "roster", "options", "words"),
    [
        (["ann.ipynb", "bob.ipynb", "jd1.ipynb"], CANVAS, {}, "1 of 3 .* ann, bob.* 11 .Doe, Jane"),
        (["anon_aB3x9_901_a.ipynb"], CANVAS, {}, "anonymous download"),
        (
            ["Team A_72_assignsubmission_file/a.ipynb"],
            "Identifier,Full name,Grade\nParticipant 72,Bob Ng,\n",
            {},
            "0 of 1 .* Team A_72",
        ),
        (["jd1.ipynb"], CANVAS, {"column": "Current Score"}, "takes no marks"),
        (["jd1.ipynb"], CANVAS.replace("Week 2", "Week 1"), {"column": "Week 1"}, "one of them"),
        (["jd1.ipynb"], "id\njd1\n", {"column": "Week 1"}, "needs Canvas's export"),
    ],
    ids=range(6),
)
def test_what_does_not_fit_is_refused_before_anything_is_written(
    run, papers, tmp_path, names, roster, options, words
):
    with pytest.raises(CourseError, match=words):
        run(dict.fromkeys(names, papers[4]), roster, **options)
    assert not (tmp_path / "out").exists()
