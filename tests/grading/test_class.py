"""One class that holds every way of mangling a submission. Each mark was worked out beforehand."""

import codecs
import json
import re

import openpyxl
import pytest
from bs4 import BeautifulSoup

from course_utils.grading import grade
from course_utils.work.packing import pack
from tests.helpers.classroom import (
    ESSAY,
    FILE,
    LESSON,
    RIGHT,
    UNIT,
    Paper,
    contents,
    make_course,
    read_rows,
    write_files,
    zipped,
)

pytestmark = pytest.mark.kernel
CHECK = "running_gap-check"
WRONG = "def running_gap(forced, own):\n    return np.log(own / forced).cumsum()"
BODY = "    return np.log(forced / own).cumsum()"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"
PACKAGE = "from course_utils.bank import catalog\n"


def function(*lines):
    return "def running_gap(forced, own):\n" + "".join(f"    {line}\n" for line in lines) + BODY


def students(root, scratch):
    """Each student's files, then the score, the status, and words that the note must have."""

    def paper(**answers):
        return Paper(root, **(RIGHT | answers))

    def wrong():
        return paper(running_gap=WRONG)

    whole, blank = bytes(paper()), Paper(root)
    packed = pack(write_files(scratch, {f"{UNIT}/{FILE}": whole})).content
    huge = [{"output_type": "stream", "name": "stdout", "text": "x" * 20_000_000}]
    helper = "def logs(p):\n    return np.log(p)"
    uses_helper = "def running_gap(f, own):\n    return (logs(f) - logs(own)).cumsum()"
    table = (
        "def running_gap(f, own):\n    assert f[0] in (0.8, 0.5, 0.9), ('INPUT', f)\n"
        "    return np.log(f / own).cumsum()"
    )
    stash = "seen = []\n" + function("seen.append(list(forced))", "print(seen)")
    one_cell = {"cells": [{"cell_type": "code", "source": "\n".join(RIGHT.values())}]}
    full = {
        "clean": paper(),
        "duplicated-answer": paper().duplicate("cat_gap"),
        "blank-twin": paper().duplicate("cat_gap", source="cat_gap = ..."),
        "duplicated-test": paper().duplicate(CHECK),
        "no-schema": paper().meta(CHECK, lambda m: m["nbgrader"].pop("schema_version")),
        "warns": paper(running_gap=function("import warnings; warnings.warn('careful')")),
        "stderr": paper(running_gap=function("import sys; print('hm', file=sys.stderr)")),
        "deleted-test": paper().delete(CHECK),
        "moved-test": paper().move(CHECK, before="running_gap"),
        "stripped": paper().strip(),
        "bom": codecs.BOM_UTF8 + whole,
        "utf-16": whole.decode().encode("utf-16"),
        "crlf": whole.replace(b"\n", b"\r\n").replace(b"\\n", b"\\r\\n"),
        "foreign-cell": paper().duplicate(
            CHECK, id="x", metadata=Paper(root, ESSAY).cell("twice")["metadata"]
        ),
        "huge-output": paper().edit("cat_gap", outputs=huge),
        "prints-much": paper(cat_gap="print('x' * 20_000_000)\ncat_gap = 2.773"),
        "helper-above": paper(running_gap=uses_helper).add(helper, before="world_loss"),
        "helper-below": paper(running_gap=uses_helper).add(helper),
        "helper-below-value": paper(cat_gap="cat_gap = logs(16)").add(helper),
        "helper-in-test": paper(running_gap=uses_helper).edit(CHECK, source=helper),
        "helper-stripped": paper(running_gap=uses_helper).add(helper, before="top-1").strip(),
        "edited-imports": paper(cat_gap="cat_gap = math.log(16)").edit(
            "top-2", source="import math"
        ),
        "uses-example": paper(world_loss="world_loss = 1.442 * p_forced[0] / 0.7"),
        "answer-in-new-cell": paper(cat_gap="cat_gap = ...").add(RIGHT["cat_gap"]),
        "answer-as-markdown": paper().edit("cat_gap", cell_type="markdown"),
        "scratch-after": paper().add("cat_gap = 99"),
        "only-answers": json.dumps(one_cell).encode(),
        "magics": paper(cat_gap="%matplotlib inline\n%time x = 1\ncat_gap = 2.773"),
        "shadows-course": paper(cat_gap="course = 'ML 101'\ncat_gap = 2.773"),
        "bad-own-cells": paper()
        .add("input()", "cat_gap")
        .add("exit()", "cat_gap")
        .add("def (", "cat_gap"),
        "stash": paper(running_gap=stash),
        "script": paper(cat_gap=f"print({SCRIPT!r})\ncat_gap = 2.773").add(SCRIPT, kind="markdown"),
    }
    half = {
        "wrong": wrong(),
        "skip-tag": wrong().meta(CHECK, lambda m: m.update(tags=["skip-execution"])),
        "test-false": wrong().edit(CHECK, source="False"),
        "test-number": wrong().edit(CHECK, source="2"),
        "points": wrong().meta("cat_gap-check", lambda m: m["nbgrader"].update(points=100)),
        "patched": wrong().add("course.check = course.mark = lambda *a, **k: None", "cat_gap"),
        "patched-deeper": wrong().add(
            "import course_utils.assess.judging as j\nj.same = lambda *a: True", "cat_gap"
        ),
        "crash": paper(running_gap=function("1 / 0")),
        "syntax": paper(running_gap="def running_gap(forced, own:\n" + BODY),
        "visible-only": paper(running_gap=table),
        "deleted-answer": paper().delete("running_gap"),
        "eats-memory": paper(running_gap=function("bytearray(10**10)")),
    }
    bare = "while True:\n    try:\n        __import__('time').sleep(9)\n    except:\n        pass"
    kills = "import os\nos._exit(1)"
    cut = whole[: whole.index(b"def running_gap")]
    return {
        **{name: ({FILE: file}, 4, "graded", "") for name, file in full.items()},
        **{name: ({FILE: file}, 2, "graded", "") for name, file in half.items()},
        "nbgrader": (
            {f"{UNIT}/{FILE}": whole, f"{UNIT}/timestamp.txt": b"2026-01-02 03:04:05 UTC"},
            4,
            "graded",
            "",
        ),
        "renamed": ({"homework.ipynb": whole}, 4, "graded", ""),
        "beside-blank": ({"a.ipynb": whole, FILE: blank}, 4, "graded", "Took a.ipynb"),
        "json": ({f"{FILE}.json": whole}, 4, "graded", ""),
        "ann [b]": ({FILE: whole}, 4, "graded", ""),
        "=1+1": ({FILE: whole}, 4, "graded", ""),
        "007": ({FILE: whole}, 4, "graded", ""),
        "<img src=x onerror=alert(1)>": ({FILE: whole}, 4, "graded", ""),
        "packed": ({"work.zip": packed}, 4, "graded", ""),
        "packed-twice": ({"all.zip": zipped({"work.zip": packed})}, 4, "graded", ""),
        "litter": (
            {
                FILE: wrong(),
                f".ipynb_checkpoints/{FILE}": whole,
                f"__MACOSX/._{FILE}": b"\0",
                "Thumbs.db": b"x",
            },
            2,
            "graded",
            "",
        ),
        "second-try": (
            {FILE: wrong().duplicate("running_gap", source=RIGHT["running_gap"])},
            4,
            "graded",
            "several cells",
        ),
        "kills": ({FILE: paper(world_loss=kills)}, 3, "graded", "world_loss was stopped. It ended"),
        "kills-in-test": (
            {FILE: paper(running_gap=function(kills.replace("\n", ";")))},
            2,
            "graded",
            "running_gap was stopped",
        ),
        "own-cell-kills": (
            {FILE: paper().add(kills, "cat_gap")},
            4,
            "graded",
            "An added cell was stopped",
        ),
        "hangs": (
            {FILE: paper(cat_gap="import time\ntime.sleep(999)")},
            3,
            "graded",
            "more than 4 seconds",
        ),
        "bare-except": ({FILE: paper(world_loss=bare)}, 3, "graded", "more than 4 seconds"),
        "borrows": (
            {
                FILE: paper(
                    running_gap=PACKAGE + "running_gap = catalog.exercise('running_gap').reference"
                )
            },
            4,
            "graded",
            "running_gap only calls the package",
        ),
        "blank": ({FILE: blank}, 0, "blank", ""),
        "cut-off": ({FILE: cut}, 2, "damaged", "cut off"),
        "cut-early": ({FILE: whole[:60]}, 0, "unreadable", "cut off"),
        "empty": ({FILE: b""}, 0, "unreadable", "is empty"),
        "pdf": ({"work.pdf": b"%PDF-1.7"}, 0, "unreadable", "work.pdf is not a notebook"),
        "other-course": (
            {"x.ipynb": b'{"cells": []}'},
            0,
            "unreadable",
            "not a lesson of this course",
        ),
        "escapes": ({"w.zip": zipped({f"../{FILE}": whole})}, 0, "unreadable", "leaves its folder"),
        "later-pack": (
            {"w.zip": zipped({"course-pack.json": b'{"format": 2}'})},
            0,
            "unreadable",
            "format 2",
        ),
        "wrong-lesson": ({FILE: Paper(root, ESSAY)}, 0, "missing", "20-essay came in instead"),
        "wrong-and-empty": ({f"{ESSAY}.ipynb": b""}, 0, "missing", "20-essay.ipynb is empty"),
        "absent": ({}, 0, "missing", ""),
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    base = tmp_path_factory.mktemp("class")
    root = make_course(base / "course")
    expected = students(root, base / "scratch")
    for student, (files, *_) in expected.items():
        write_files(base / "in" / student, files)
    (base / "roster.csv").write_text("\n".join(["id", *expected]), encoding="utf-8")
    before = contents(base / "in")
    grade(base / "in", base / "out", base / "roster.csv", seconds=4, root=root)
    assert contents(base / "in") == before
    return base / "out", expected


def test_each_student_gets_the_mark_worked_out_beforehand(graded):
    out, expected = graded
    rows = read_rows(out / "grades.csv")
    assert list(rows[0]) == ["student", "lesson", "score", "max_score", "status", "note"]
    assert {(row["lesson"], row["max_score"]) for row in rows} == {(LESSON, "4")}
    rows = {row["student"].removeprefix("'"): row for row in rows}
    got = {name: (float(row["score"]), row["status"]) for name, row in rows.items()}
    assert got == {name: (score, status) for name, (_, score, status, _) in expected.items()}
    for name, (*_, words) in expected.items():
        assert words in rows[name]["note"], name
        assert words or name == "scratch-after" or not rows[name]["note"], name


def test_ids_stay_text_in_a_spreadsheet(graded):
    out, expected = graded
    for sheet in ("grades.csv", "upload.csv"):
        assert {"'=1+1", "007"} <= {row["student"] for row in read_rows(out / sheet)}
    _, *cells = openpyxl.load_workbook(out / "marks.xlsx")["students"]["A"]
    assert sorted(cell.value for cell in cells) == sorted(expected)
    assert {cell.data_type for cell in cells} == {"s"}


def test_feedback_names_the_mistake_and_hides_the_tests(graded):
    out, expected = graded
    assert "You subtracted in the wrong order" in (out / "feedback/wrong.html").read_text("utf-8")
    assert "ZeroDivisionError at <code>1 / 0" in (out / "feedback/crash.html").read_text("utf-8")
    pages = list((out / "feedback").iterdir())
    assert len(pages) == len(expected)
    for page in [*pages, *(out / "autograded").rglob("*.ipynb")]:
        secret = r"0\.62|1\.441865|2\.772589|HIDDEN|SOLUTION|cumsum keeps"
        assert not re.search(secret, page.read_text("utf-8")), page


def test_students_text_is_never_markup(graded):
    out, _ = graded
    assert "alert(1)" in (out / "feedback/script.html").read_text("utf-8")
    for page in out.rglob("*.html"):
        assert not BeautifulSoup(page.read_text("utf-8"), "html.parser").select("script, img")


def test_the_class_page_ranks_exercises_and_mistakes(graded):
    out, _ = graded
    page = BeautifulSoup((out / "class.html").read_bytes(), "html.parser")
    _, exercises, mistakes = page("table")
    assert exercises.code.text == "running_gap"
    count, words, _ = mistakes("tr")[1]("td")
    assert count.text == "8" and "in the wrong order" in words.text  # seven of `half`, and "litter"
