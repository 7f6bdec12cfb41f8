"""Regrading, resuming, and working beside Formgrader, the exchange and the learning platforms."""

import contextlib
import json
import os
import sys
import sysconfig
import time

import psutil
import pytest
from playwright.sync_api import expect

from course_utils.bench.sample_class import filled, right_answers, write_class
from course_utils.grading import grade
from course_utils.plots.style import new_picture
from course_utils.support import layout
from tests.helpers.browsing import Lab
from tests.helpers.classroom import (
    ESSAY,
    FILE,
    LESSON,
    RIGHT,
    UNIT,
    Paper,
    lessons_of,
    make_course,
    read_rows,
    write_files,
)
from tests.helpers.copies import copy_course, module, replace_in

pytestmark = pytest.mark.kernel


@pytest.fixture
def root(tmp_path):
    return make_course(tmp_path / "course")


def scores(out):
    return {(r["student"], r["lesson"]): float(r["score"]) for r in read_rows(out / "grades.csv")}


def nbgrader(folder, *arguments):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    env = os.environ | {"PATH": path, "JUPYTER_DATA_DIR": str(folder / ".jupyter")}
    module("nbgrader", *arguments, cwd=folder, env=env)


def test_every_lessons_solution_gets_full_marks_and_no_note(tmp_path):
    lessons = [each for each in lessons_of(layout.ROOT).values() if each.tests]
    for lesson in lessons:
        notebook = filled(lesson, right_answers(lesson) | dict.fromkeys(lesson.written, "Because."))
        write_files(tmp_path / "in" / "ann", {f"{lesson.id[::-1]}": json.dumps(notebook).encode()})
    grade(tmp_path / "in", tmp_path / "out", jobs=1)
    assert scores(tmp_path / "out") == {("ann", e.id): sum(e.points.values()) for e in lessons}
    notes = {row["lesson"]: row["note"] for row in read_rows(tmp_path / "out/grades.csv")}
    for lesson in lessons:
        note = notes[lesson.id]
        assert note.startswith("Written answers: 0 of") if lesson.written else not note


def test_a_lesson_that_does_not_start_is_nobodys_zero(root, tmp_path):
    write_files(tmp_path / "in", {"ann.ipynb": Paper(root, ESSAY, twice="twice = 4")})
    replace_in(root / "solutions" / UNIT / f"{ESSAY}.py", "import course_utils", "import absent")
    with pytest.raises(layout.CourseError, match="first cell of 20-essay fails.*absent"):
        grade(tmp_path / "in", tmp_path / "out", root=root)
    assert not list(tmp_path.glob("out/runs/*/*"))


def test_a_second_run_grades_only_what_changed(root, tmp_path, capsys):
    folder, out = tmp_path / "in", tmp_path / "out"
    essay, source = Paper(root, ESSAY, twice="twice = 4"), root / "solutions" / UNIT / f"{ESSAY}.py"
    write_files(folder, {"ann/a.ipynb": essay, "ann/b.ipynb": Paper(root, **RIGHT)})
    write_files(folder, {"bob/a.ipynb": Paper(root, ESSAY, twice="twice = 5")})

    def regrade(counts, ann, bob):
        grade(folder, out, jobs=1, root=root)
        assert f"Notebooks: {counts}" in capsys.readouterr().out
        expected = {
            ("ann", LESSON): 4,
            ("ann", ESSAY): ann,
            ("bob", LESSON): 0,
            ("bob", ESSAY): bob,
        }
        assert scores(out) == expected

    regrade("3 run, 0 unchanged", 1, 0)
    regrade("0 run, 3 unchanged", 1, 0)
    assert "hidden message" not in (out / "feedback/bob.html").read_text("utf-8")
    write_files(folder, {"bob/a.ipynb": Paper(root, ESSAY, twice="twice = 4.0")})
    regrade("1 run, 2 unchanged", 1, 1)
    text = source.read_text("utf-8").replace("twice == 4", "type(twice) is int")
    source.write_text(text.replace("points=1", "points=2"), "utf-8")
    regrade("2 run, 1 unchanged", 2, 0)
    lowered = "bob, lesson 20, twice: 1 to 0. The check now says: Wrong."
    assert lowered in (out / "class.html").read_text("utf-8")
    source.write_text(text.replace("twice", "double"), "utf-8")  # one exercise goes, another comes
    grade(folder, out, names=["20"], jobs=1, root=root)
    assert "ann, lesson 20, twice: 2 to 0" in capsys.readouterr().out
    assert scores(out) == {
        ("ann", LESSON): 4,
        ("ann", ESSAY): 0,
        ("bob", LESSON): 0,
        ("bob", ESSAY): 0,
    }


@pytest.mark.long
def test_a_mark_given_in_formgrader_survives_a_regrade_and_reaches_the_export(
    browser, root, tmp_path
):
    folder, out = tmp_path / "in", tmp_path / "out"
    answer = "It reads its errors back. <script>window.ran = 1</script> $y_{<t}$"
    answer += " [one](javascript:1) [two][x] ![](attachment:pasted.png)\n\n[x]: javascript:2"
    pasted = {"pasted.png": {"image/png": new_picture("A sketch", "")[0].png()}}
    paper = Paper(root, ESSAY, twice="twice = 5", why=answer).edit("why", attachments=pasted)
    write_files(folder, {"ann.ipynb": paper})
    grade(folder, out, root=root)
    assert "3 waiting for a person" in read_rows(out / "grades.csv")[0]["note"]

    with Lab(browser, out) as lab:
        page = lab.page
        page.route(lambda url: not url.startswith(lab.url), lambda route: route.abort())
        page.goto(f"{lab.url}/formgrader/gradebook?token={lab.token}")
        for link in (UNIT, ESSAY, "Submission #1"):
            page.get_by_role("link", name=link).click()
        expect(page.get_by_text("It reads its errors back.")).to_be_visible()
        assert page.get_by_alt_text("A pasted picture").evaluate("img => img.naturalWidth") == 720
        expect(page.locator("#twice-check")).to_have_attribute("placeholder", "0")
        page.wait_for_function("window.formgrader?.comments.loaded")
        for field, value in {"#why": "2.5", "#why-comment": "Say <b>why</b>."}.items():
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).fill(value)
                page.locator(field).blur()
        assert page.evaluate("window.ran") is None
        assert page.locator(".rendered_html a[href^=javascript]").count() == 0

    write_files(folder, {"ann.ipynb": Paper(root, ESSAY, twice="twice = 4", why=answer)})
    grade(folder, out, root=root)
    (row,) = read_rows(out / "grades.csv")
    assert (row["score"], row["max_score"]) == ("1", "1")
    assert row["note"].endswith(
        "can read. Written answers: 2.5 of 3. Comment on why: Say <b>why</b>."
    )
    assert read_rows(out / "upload.csv")[0]["total"] == "3.5"
    assert "Say &lt;b&gt;why" in (out / "feedback/ann.html").read_text("utf-8")
    nbgrader(out, "export")
    assert read_rows(out / "export.csv")[0]["score"] == "3.5"

    write_files(folder, {"ann.ipynb": Paper(root, ESSAY, twice="twice = 4", why="Another.")})
    for _ in range(2):
        grade(folder, out, root=root)
        assert "why changed after a person marked it" in read_rows(out / "grades.csv")[0]["note"]
        assert read_rows(out / "upload.csv")[0]["total"] == "3.5"


@pytest.mark.long
def test_stock_release_fetch_submit_and_collect_lead_into_course_grade(tmp_path):
    course, home, exchange = tmp_path / "course", tmp_path / "home", tmp_path / "exchange"
    copy_course(course, LESSON)
    home.mkdir()
    exchange.mkdir()
    shared = [UNIT, f"--Exchange.root={exchange}", "--course=teacher-forcing"]

    nbgrader(course, "generate_assignment", UNIT, "--force")
    nbgrader(course, "release_assignment", *shared)
    nbgrader(home, "fetch_assignment", *shared)
    assert [file.name for file in (home / UNIT).iterdir()] == [FILE]
    assert (home / UNIT / FILE).read_bytes() == (layout.NOTEBOOKS / UNIT / FILE).read_bytes()
    write_files(home / UNIT, {FILE: Paper(course, **RIGHT | {"cat_gap": "cat_gap = 1"})})
    nbgrader(home, "submit", *shared)
    nbgrader(course, "collect", *shared)

    grade(course / "submitted", course, root=course)
    assert list(scores(course).values()) == [3]
    assert (course / "nbgrader_config.py").read_bytes() == (
        layout.ROOT / "nbgrader_config.py"
    ).read_bytes()
    nbgrader(course, "export", "--to=export.csv")
    (row,) = read_rows(course / "export.csv")
    assert row["score"] == "3.0" and row["timestamp"]

    nbgrader(course, "generate_feedback", UNIT, "--force")
    nbgrader(course, "release_feedback", *shared)
    nbgrader(home, "fetch_feedback", *shared)
    (page,) = (home / UNIT / "feedback").rglob("*.html")
    assert "too small" in page.read_text("utf-8") and "2.772589" not in page.read_text("utf-8")


@pytest.mark.parametrize("size", [12, pytest.param(300, marks=pytest.mark.slow)])
@pytest.mark.long
def test_killed_half_way_it_resumes_to_the_same_grades(root, tmp_path, capsys, size):
    folder, out = tmp_path / "in", tmp_path / "out"
    deserved = write_class(folder, [lessons_of(root)[LESSON]], size)
    program = (
        "import sys, pathlib; from course_utils.grading import grade;"
        "folder, out, root = map(pathlib.Path, sys.argv[1:]); grade(folder, out, root=root)"
    )
    process = psutil.Popen([sys.executable, "-c", program, folder, out, root])
    while len(list(out.glob("runs/*/*.json"))) < size // 2:
        assert process.poll() is None
        time.sleep(0.02)
    workers = process.children(recursive=True)
    process.kill()
    process.wait()

    def is_running(worker):
        with contextlib.suppress(psutil.NoSuchProcess):
            return worker.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline, "a worker outlived the grader"
        time.sleep(0.1)
    finished = len(list(out.glob("runs/*/*.json")))
    assert workers and not (out / "grades.csv").exists()

    grade(folder, out, root=root)
    assert f" {finished} unchanged" in capsys.readouterr().out
    grade(folder, tmp_path / "unbroken", root=root)
    assert (out / "grades.csv").read_bytes() == (tmp_path / "unbroken/grades.csv").read_bytes()
    assert scores(out) == deserved
