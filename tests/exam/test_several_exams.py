"""Exams over a term: whose paper it is, what counts on it, resits, rulings and marks on paper."""

import csv
import json
import warnings
import zipfile

import openpyxl
import pytest

from course_utils.authoring.banks import PRIVATE_BANK
from course_utils.cli import main
from course_utils.exam.folder import read_exam
from course_utils.exam.mock import write_mock
from course_utils.exam.paper import CODE, TITLE, notebook_file
from course_utils.support.layout import CourseError
from tests.grading.test_term import gradebook, mark_by_hand
from tests.helpers.classroom import FILE, RIGHT, Paper, contents, read_rows, write_files, zipped
from tests.helpers.exam_room import INDENTED, Room, cell, with_cell, with_source

pytestmark = pytest.mark.kernel


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)


def as_released(cells):
    """The first two releases put no code on a paper."""
    return with_source(cells, TITLE, "# Teacher forcing: exam")


@pytest.mark.parametrize("edition", [list, as_released])
def test_a_paper_is_never_marked_as_another_exam(room, edition):
    first, twin = room.set("first"), room.set("twin")  # the same questions, and the same name
    papers = {each: notebook_file(edition(room.cells(each, "ann"))) for each in (first, twin)}
    room.grade({"ann.ipynb": papers[first]}, exam=first)

    rows = room.grade({"ann.ipynb": papers[twin]}, exam=first)
    assert rows["ann", "exam"]["score"] == "4"
    assert "is a paper of another exam" in rows["ann", "exam"]["note"]

    rows = room.grade({"ann.ipynb": papers[first]}, exam=twin)
    assert [rows["ann", name]["score"] for name in ("exam", "exam-2")] == ["4", "0"]
    assert "exam came in instead" in rows["ann", "exam-2"]["note"]

    room.grade({"ann/a.ipynb": papers[first], "ann/b.ipynb": papers[twin]}, exam=[first, twin])
    assert room.totals() == {"ann": 8, "bob": 0}

    bare = [each for each in room.cells(twin, "bob") if each["cell_type"] == "code"]
    rows = room.grade({"bob.ipynb": notebook_file(bare)}, exam=twin)
    assert "could be exam or exam-2" in rows["bob", "exam-2"]["note"]
    assert room.totals()["bob"] == 0


def test_a_paper_names_its_exam_and_names_are_checked(room):
    exam = room.set("a", name="midterm")
    title = room.paper(exam, "ann").cells[0]["source"]
    assert "midterm" in title and CODE + read_exam(exam).code in title
    assert (exam / "hub/midterm/ann.ipynb").exists()
    for name in ("Mid Term", "../x", "02", "", "total", "one-sitting"):
        with pytest.raises(CourseError, match="--name"):
            room.set("b", name=name)
    for options in ({"name": "final"}, {"avoid": [exam]}, {"resit_of": exam}):
        with pytest.raises(CourseError, match="Choose another --out"):
            room.set("a", **options)
    with pytest.raises(CourseError, match="that the earlier exams did not use"):
        room.set("b", avoid=[exam])


def test_one_sitting_gets_a_quiz_of_20_minutes(tmp_path):
    (tmp_path / "class.csv").write_text("id\nann\n")
    options = ["--roster", tmp_path / "class.csv", "--out", tmp_path / "quiz"]
    assert main(["exam", *map(str, options), "--lessons", "0-one-sitting"]) == 0
    assert "About 20 minutes" in (tmp_path / "quiz/papers/ann.ipynb").read_text("utf-8")


def test_only_the_answer_counts_and_no_mangling_loses_it(tmp_path):
    def slip(cells):
        """The first part is wrong, and the second follows from it."""
        keys = {c["id"]: c["source"] for c in cells}
        wrong = with_source(cells, "one_a", keys["one_a"] + " + 7")
        return with_source(wrong, "one_b", keys["one_b"] + " + 7")

    def source(cells, name):
        return next(each["source"] for each in cells if each["id"] == name)

    def without(cells, *names):
        return [each for each in cells if each["id"] not in names]

    def answers(cells):
        return [c["source"] for c in cells if c["id"].endswith(("_a", "_b"))]

    loop, demo = "for one_a in range(3):\n    print(one_a)", "# demo: try it here\none_a = 5"
    forms = {
        "demo": lambda c: with_cell(c, "two_b-check", demo),
        "democonstants": lambda c: with_cell(c, "one_a", demo),
        "demoanswer": lambda c: with_source(c, "one_a", "# demo\n" + source(c, "one_a")),
        "loop": lambda c: with_cell(c, "two_b-check", loop),
        "loopbelow": lambda c: with_cell(c, "one_a", loop),
        "loopinanswer": lambda c: with_source(c, "two_b", f"{loop}\n{source(c, 'two_b')}"),
        "stream": lambda c: with_source(
            c,
            "one_a",
            f"import sys\nsys.stdout.encoding.lower(), sys.stderr.fileno()\n{source(c, 'one_a')}",
        ),
        "stripped": lambda c: [cell(each["source"], each["cell_type"]) for each in c],
        "untitled": lambda c: without(c, "title", "how-to", "imports", "validate"),
        "nochecks": lambda c: [each for each in c if not each["id"].endswith("-check")],
        "reversed": lambda c: c[::-1],
        "doubled": lambda c: c + c,
        "markdown": lambda c: [
            e | {"cell_type": "markdown"} if e["id"] == "one_a" else e for e in c
        ],
        "crlf": lambda c: [e | {"source": e["source"].replace("\n", "\r\n")} for e in c],
        "worked": lambda c: [
            e | {"source": e["source"] + " I get 12"} if e["id"].startswith("question") else e
            for e in as_released(c)
        ],
        "bare": lambda c: [cell("\n".join(answers(c)))],
        "crash": lambda c: with_cell(c, "imports", "1 / 0"),
        "typed": lambda c: with_source(c, "one_a", "input()\n" + source(c, "one_a")),
        "magic": lambda c: with_source(c, "one_a", "%%time\n" + source(c, "one_a")),
        "exit": lambda c: with_cell(c, "one_a-check", "import os\nos._exit(0)"),
        "shadowed": lambda c: with_cell(c, "imports", "course = None"),
        "slip": lambda c: with_cell(slip(c), "one_a-check", loop),
        "onlytried": lambda c: with_cell(
            with_source(c, "two_b", "two_b = ..."), "two_b-check", "# demo\n" + source(c, "two_b")
        ),
    }
    room = Room(tmp_path, forms)
    exam = room.set("exam")
    files = {f"{n}.ipynb": notebook_file(form(room.cells(exam, n))) for n, form in forms.items()}
    rows = room.grade(files, exam=exam)
    assert room.totals() == dict.fromkeys(forms, 4) | {"slip": 3, "onlytried": 3}
    assert "set only in a cell that is not marked" in rows["onlytried", "exam"]["note"]
    assert "only its answers' names" in rows["bare", "exam"]["note"]
    assert not any("waiting" in row["note"] for row in rows.values())


def test_a_correction_that_changes_only_the_indentation_is_an_answer(room):
    write_files(room.root / PRIVATE_BANK, {"counting.py": INDENTED.encode()})
    exam = room.set("exam", ["04"])
    part = room.paper(exam, "ann").parts["count"]
    assert part.start.split() == part.reference.split()
    answers = {"ann": part.reference, "bob": part.start.replace("    ", "\t")}
    files = {
        f"{student}.ipynb": notebook_file(room.paper(exam, student).answered({"count": answer}))
        for student, answer in answers.items()
    }
    rows = room.grade(files, exam=exam)
    assert [rows[student, "exam"]["status"] for student in answers] == ["graded", "blank"]
    assert room.totals() == {"ann": 3, "bob": 0}


def test_a_mock_exam_handed_in_by_mistake_gets_a_note(room, tmp_path):
    exam, mock = room.set("exam"), write_mock(tmp_path).read_bytes()
    files = {"ann/m.ipynb": mock, "bob/m.ipynb": mock, "bob/e.ipynb": room.sit(exam, "bob")}
    rows = room.grade(files, exam=exam)
    assert "m.ipynb is a mock exam" in rows["ann", "exam"]["note"]
    assert "mock" not in rows["bob", "exam"]["note"]
    with pytest.raises(CourseError, match="is a mock exam"):
        room.grade({"ann.ipynb": mock})


def test_a_question_is_dropped_given_or_counted_again(room):
    exam = room.set("exam", name="quiz")
    room.grade({"ann.ipynb": room.sit(exam, "ann", right=3)}, exam=exam)
    mark_by_hand(room.out, "ann", "quiz", "quiz", "why", 1)
    for words, total, most in [
        ("1 drop", 2, 4),
        ("2(b) give", 3, 4),
        ("3 drop", 2, 2),
        ("3 give", 4, 4),
        ("3 count", 3, 4),
        ("1b count", 4, 5),
    ]:
        room.grade(questions=[["quiz", *words.split()]])
        assert (room.totals(), room.totals("max_total")["ann"]) == ({"ann": total, "bob": 0}, most)
    room.grade({"bob.ipynb": room.sit(exam, "bob", right=0)}, exam=exam)
    assert room.totals() == {"ann": 4, "bob": 1}
    assert "Question 1(a)" in room.page("ann") and "was dropped" in room.page("ann")
    with warnings.catch_warnings(action="ignore"), gradebook(room.out) as book:
        in_nbgrader = book.find_submission("quiz", "ann")
        assert (in_nbgrader.score, in_nbgrader.max_score) == (4, 5)
    for words, error in [
        ("final 1 drop", "No exam"),
        ("quiz 9 drop", "1 to 3"),
        ("quiz 1 x", "give"),
    ]:
        with pytest.raises(CourseError, match=error):
            room.grade(questions=[words.split()])


def test_marks_on_paper_reach_the_gradebook_and_formgrader_can_correct_them(tmp_path):
    room = Room(tmp_path, ["007", "bob", "cy"])
    exam = room.set("exam")
    sheet = room.fill(exam, {"007": [1, 0.5, 1, None, 2], "bob": [None] * 4 + [3]})
    rows = room.grade({"bob.ipynb": room.sit(exam, "bob")}, exam=exam, paper_marks=[sheet])
    assert room.totals() == {"007": 4.5, "bob": 7, "cy": 0}
    assert rows["007", "exam"]["status"] == "graded"
    assert "no mark for two_b" in rows["007", "exam"]["note"]
    assert "why was given 3, but is worth 2" in rows["bob", "exam"]["note"]
    assert "A person changed" not in rows["007", "exam"]["note"]

    mark_by_hand(room.out, "007", "exam", "exam", "why", 1)
    as_csv = tmp_path / "marks.csv"
    with as_csv.open("w", newline="", encoding="utf-8-sig") as file:  # as German Excel saves it
        for row in openpyxl.load_workbook(sheet).active.values:
            texts = ["" if each is None else str(each).replace(".", ",") for each in row]
            csv.writer(file, delimiter=";").writerow([texts[0], texts[1].lstrip("0"), *texts[2:]])
    room.grade(paper_marks=[as_csv])
    assert room.totals() == {"007": 3.5, "bob": 7, "cy": 0}

    before, other = contents(room.out), room.set("other")
    for bad, words in [
        (room.fill(exam, {"cy": [1, "half"]}), "Row 4 .* 'half' under '1.b. out of 1'"),
        (room.fill(other, {"cy": [1]}), "Give that exam's folder"),
        (exam / "paper-marks.xlsx", "has no marks"),
        (room.roster, "no columns called exam and student"),
    ]:
        with pytest.raises(CourseError, match=words):
            room.grade(paper_marks=[bad])
    assert contents(room.out) == before

    (exam / "paper-marks.xlsx").write_bytes(sheet.read_bytes())
    room.set("exam", roster=room.list({"di": "Di Ng"}))
    assert (exam / "paper-marks.xlsx").read_bytes() == sheet.read_bytes()
    _, late = openpyxl.load_workbook(exam / "paper-marks-2.xlsx").active.values
    assert late[1] == "di"


def test_students_who_were_given_a_paper_are_not_called_strangers(room):
    exam = room.set("exam")
    room.grade({f"ann/{FILE}": Paper(room.root, **RIGHT)})
    room.grade({"ann.ipynb": room.sit(exam, "ann")}, exam=exam)
    assert "Not matched" not in room.page()
    header = (room.out / "upload.csv").read_text("utf-8").splitlines()[0].split(",")
    assert len(header) == len(set(header))


def stable(folder):
    """A workbook and a zip hold the time at which they were written."""
    found = {}
    for path, data in contents(folder).items():
        if path.suffix == ".xlsx":
            data = [list(sheet.values) for sheet in openpyxl.load_workbook(path)]
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                data = {name: archive.read(name) for name in archive.namelist()}
        found[path] = data
    return found


@pytest.mark.long
def test_a_term_of_30_students(tmp_path, monkeypatch):
    """Student n is s00 to s29. Each step is run twice, through the command line."""
    numbers = range(30)
    ids = [f"s{n:02}" for n in numbers]
    room, out = Room(tmp_path, ids), tmp_path / "marks"
    monkeypatch.setattr(
        "course_utils.grading.command.grade.__defaults__", (None, (), 30, 1, room.root)
    )
    monkeypatch.setattr(
        "course_utils.authoring.exam.issue.__defaults__", ((), None, None, room.root)
    )

    def twice(*arguments):
        folder = arguments[arguments.index("--out") + 1]
        assert main(list(map(str, arguments))) == 0
        before = stable(folder)
        assert main(list(map(str, arguments))) == 0
        after = stable(folder)
        for path in before | after:
            assert after.get(path) == before.get(path), path

    def expect(column, marks):
        assert room.totals(column) == dict(zip(ids, marks, strict=True))

    # The unit is worth 8. Even students earn 4 and odd ones 1. s29 hands in nothing on time.
    def attempt(n, day, paper):
        return {f"Unit_{ids[n]}_attempt_2020-03-{day}-12-00-00_{FILE}": paper}

    good, poor = Paper(room.root, **RIGHT), Paper(room.root, cat_gap=RIGHT["cat_gap"])
    on_time = {k: v for n in numbers[:29] for k, v in attempt(n, 10, [good, poor][n % 2]).items()}
    late = attempt(1, 16, good) | attempt(3, 16, good) | attempt(29, 16, good)
    unit = ("--out", out, "--roster", room.roster, "--lessons", "1-by-hand")
    twice("grade", room.download(on_time), *unit, "--due", "2020-03-15")
    twice("grade", room.download(late), *unit, "--accept-late", "s03")
    lesson = [4 if n % 2 == 0 or n in (3, 29) else 1 for n in numbers]
    expect("total", lesson)

    # The midterm has four numbers and 2 written points. Student n gets n % 5 numbers right.
    midterm, final, resit = (tmp_path / name for name in ("midterm", "final", "resit"))
    everybody = ("exam", "--roster", room.roster)
    twice(*everybody, "--out", midterm, "--name", "midterm", "--lessons", "01", "--minutes", 30)
    papers = {f"{ids[n]}.ipynb": room.sit(midterm, ids[n], n % 5) for n in numbers}
    twice("grade", room.download(papers), "--out", out, "--exam", midterm)
    mark_by_hand(out, "s04", "midterm", "midterm", "why", 1.5)
    twice("grade", "--out", out, "--question", "midterm", "1", "drop")
    midterms = [[0, 0, 0, 1, 2][n % 5] + 1.5 * (n == 4) for n in numbers]
    expect("midterm", midterms)

    # The final has six numbers, and student n gets n % 7 right. The last ten sit it on paper.
    covers = ("--lessons", "01", "03", "--minutes", 30)
    twice(*everybody, "--out", final, "--name", "final", *covers, "--avoid", midterm)
    papers = {f"{ids[n]}.ipynb": room.sit(final, ids[n], n % 7) for n in numbers[:20]}
    papers["s06.ipynb"] = room.sit(midterm, "s06")  # the wrong file, improved at home
    sheet = room.fill(final, {ids[n]: [int(i < n % 7) for i in range(6)] for n in numbers[20:]})
    download = tmp_path / "final.zip"
    download.write_bytes(zipped(papers))
    twice("grade", download, "--out", out, "--exam", final, "--paper-marks", sheet)
    finals = [0 if n == 6 else n % 7 for n in numbers]
    expect("final", finals)

    # The resit has eight numbers. s06 gets 8 of them, s01 gets 6, s05 gets 2, and s07 is absent.
    again = room.list({ids[n]: f"S{n:02} Lee{ids[n]}" for n in (1, 5, 6, 7)})
    second = ("--name", "resit", "--resit-of", final, "--avoid", midterm, "--minutes", 40)
    twice("exam", "--roster", again, "--out", resit, *second)
    asked = [name for each in (midterm, final, resit) for name in read_exam(each).questions]
    assert len(asked) == len(set(asked)) == 10
    papers = {f"{s}.ipynb": room.sit(resit, s, k) for s, k in [("s06", 8), ("s01", 6), ("s05", 2)]}
    twice("grade", room.download(papers), "--out", out, "--exam", resit)
    counted = [{1: 4.5, 6: 6}.get(n, finals[n]) for n in numbers]
    expect("resit", [{1: 6, 5: 2, 6: 8, 7: 0}.get(n) for n in numbers])
    expect("final_counted", counted)
    expect("midterm", midterms)
    expect("total", map(sum, zip(lesson, midterms, counted, strict=True)))
    expect("max_total", [8 + 4 + 6] * 30)
    assert "resit" not in room.page("s02") and "another attempt at final" in room.page("s01")
    assert json.loads((out / "term.json").read_bytes())["format"] == 3


def test_a_resit_fills_the_column_of_its_first_attempt(room, tmp_path):
    export = tmp_path / "canvas.csv"
    export.write_text('Student,ID,SIS Login ID,Section,Final (9)\n"Lee, Ann",12,ann,A,\n')
    final = room.set("final", ["03"], 20, export, name="final")
    resit = room.set("resit", (), None, export, resit_of=final)
    for exam, right, options in [(final, 1, {"column": "Final"}), (resit, 3, {})]:
        files = {f"leeann_12_90{right}_exam.ipynb": room.sit(exam, "12", right)}
        room.grade(files, exam=exam, roster=export, **options)
        assert read_rows(room.out / "upload-canvas.csv")[-1]["Final (9)"] == str(right)
    assert room.totals("final-resit") == {"12": 3}
