"""`course exam`, and `course grade --exam`, over a term."""

import getpass
import json
import re
import shutil
import zipfile
from random import Random
from statistics import fmean

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.api import Gradebook

from course_utils.assess import choice, number
from course_utils.authoring.banks import PRIVATE_BANK, PUBLIC_BANK, try_banks
from course_utils.authoring.exam import issue
from course_utils.bank import loading
from course_utils.cli import main
from course_utils.exam.folder import issued_file, read_paper
from course_utils.exam.paper import notebook_file
from course_utils.grading import grade
from course_utils.grading.reports.exam_report import harder_variants
from course_utils.support import layout
from course_utils.support.layout import CourseError
from tests.helpers.classroom import (
    FILE,
    RIGHT,
    contents,
    make_course,
    read_rows,
    write_files,
    zipped,
)
from tests.helpers.classroom import Paper as LessonCopy
from tests.helpers.copies import module, replace_in
from tests.helpers.importers import canvas_feedback, moodle_feedback

CLASS = "id,name\nann,Ann Lee\nbob,Bob Roe\ncy@example.org,Cy Fox\n"
SECRET = "5" * 64
UNIT_1 = ["1-by-hand"]


@pytest.fixture
def root(tmp_path):
    root = make_course(tmp_path / "course")
    shutil.copytree(layout.ROOT / PRIVATE_BANK, root / PRIVATE_BANK)
    return root


@pytest.fixture
def issued(root, tmp_path):
    def run(roster=CLASS, out="exam", names=UNIT_1, **options):
        (tmp_path / "class.csv").write_text(roster, encoding="utf-8")
        if not (tmp_path / out).exists():
            write_files(tmp_path / out, {"secret": SECRET.encode()})
        issue(tmp_path / "class.csv", tmp_path / out, names, root=root, **options)
        return tmp_path / out

    return run


@pytest.fixture
def graded(root, tmp_path):
    def run(files, exam="exam", **options):
        source = (
            write_files(tmp_path / f"in-{len(list(tmp_path.iterdir()))}", files) if files else None
        )
        grade(source, tmp_path / "marks", root=root, exam=exam and tmp_path / exam, **options)
        return {
            r["student"]: r
            for r in read_rows(tmp_path / "marks/grades.csv")
            if r["lesson"] == "exam"
        }

    return run


def paper_of(exam, student):
    return read_paper(issued_file(exam, student))


def keys_of(paper):
    return {name: part.reference for name, part in paper.parts.items()}


def sat(exam, student, **answers):
    paper = paper_of(exam, student)
    return paper.answered(keys_of(paper) | answers)


def lost(row):
    return float(row["max_score"]) - float(row["score"])


def test_the_same_secret_gives_the_same_papers_and_a_newcomer_changes_nobodys(issued, root):
    exam = issued()
    before = contents(exam)
    assert contents(issued()) == before
    elsewhere = issued("id,name\nbob,Bob Roe\n", "elsewhere")
    assert (elsewhere / "papers/bob.ipynb").read_bytes() == before[exam / "papers/bob.ipynb"]
    assert keys_of(paper_of(exam, "ann")) != keys_of(paper_of(exam, "bob"))
    for path in exam.glob("*/*.ipynb"):
        nbformat.validate(nbformat.read(path, 4))

    shutil.rmtree(root / PRIVATE_BANK)  # an upgrade may change the bank in any way
    (exam / "papers/ann.ipynb").write_text("answered in place")
    issued("id,name\ndi,Di Ng\nbob,Robert Roe\n", names=())
    assert (exam / "papers/ann.ipynb").read_text() == "answered in place"
    for folder in ("issued", "key"):
        assert all(
            p.read_bytes() == data for p, data in before.items() if p.parent == exam / folder
        )
    assert paper_of(exam, "di").points == paper_of(exam, "bob").points


def test_another_secret_gives_other_papers(root, tmp_path):
    (tmp_path / "class.csv").write_text(CLASS)
    for out in ("one", "two"):
        issue(tmp_path / "class.csv", tmp_path / out, ["02"], root=root)
    assert len({paper_of(tmp_path / out, "ann").stored() for out in ("one", "two")}) == 2


def test_a_student_keeps_their_paper_under_another_kind_of_roster(issued):
    exam = issued()
    issued('Student,ID,SIS Login ID,Section\n"Lee, Ann",12,ann,A\n')
    assert sorted(path.stem for path in exam.glob("papers/*")) == ["ann", "bob", "cy@example.org"]


@pytest.mark.parametrize(
    ("spoil", "options", "words"),
    [
        (None, {"minutes": 30}, "holds an exam of 90 minutes"),
        (None, {"names": ["02"]}, "Leave out --lessons"),
        (None, {"out": "new", "minutes": 2}, "No question .* 2 minutes"),
        (None, {"out": "new", "names": ["00"]}, "No question"),
        (None, {"out": "new", "names": ["unit 1"]}, "No lesson or unit"),
        (None, {"out": "course/notebooks/exam"}, "would be published"),
        (None, {"out": "course"}, "no exam's"),
        ("secret", {}, "secret is missing or damaged"),
        ("exam.json", {}, "exam.json is missing or damaged"),
        ("issued/ann.json", {}, "ann.json is missing or damaged"),
    ],
)
def test_what_is_refused(issued, spoil, options, words):
    exam = issued()
    if spoil:
        (exam / spoil).write_text("{")
    before = contents(exam)
    with pytest.raises(CourseError, match=words):
        issued(**options)
    assert contents(exam) == before


def test_a_name_stays_text(issued):
    exam = issued('id,name\n../x,"<img src=x> *[a](b)* $y$"\n')
    (paper,) = exam.glob("papers/*")
    title = nbformat.read(paper, 4).cells[0].source
    assert not re.search(r"[<*\[$]", title)
    assert "<img src=x" not in (exam / "print/papers.html").read_text("utf-8")


def test_a_printed_paper_has_its_figure(issued):
    exam = issued(names=["10", "11"])
    for page in ("papers/ann.html", "key/ann.html"):
        (address,) = re.findall('<img src="(.*?)"', (exam / "print" / page).read_text("utf-8"))
        assert address.startswith("data:image/png;base64,iVBOR")


def guides_question():
    guide = (layout.ROOT / "docs/questions.md").read_text(encoding="utf-8")
    return re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1]


def test_the_guides_one_file_is_an_exam_question_and_a_drill(issued, root, monkeypatch):
    write_files(root / PUBLIC_BANK, {"halving.py": guides_question().encode()})
    assert "halved" in paper_of(issued(names=["01"]), "ann").parts
    monkeypatch.setattr(loading, "PUBLIC", root / PUBLIC_BANK)
    monkeypatch.setattr(loading, "public_questions", loading.public_questions.__wrapped__)
    assert [drill.id for drill in loading.drills_of(1)] == ["halving"]


def test_build_names_both_questions_that_share_a_name(root):
    clashing = guides_question().replace('"halved"', '"word_forced"')
    write_files(root / PUBLIC_BANK, {"halving.py": clashing.encode()})
    with pytest.raises(CourseError, match=r"\w+ and halving both have a part called word_forced"):
        try_banks(root)


def test_one_worked_step_needs_no_list_and_a_choice_needs_its_key():
    assert number("a", "", 1, "1 + 0", {}).worked == ["1 + 0"]
    for replies in ({"elm": "No."}, ["oak", "elm"]):
        with pytest.raises(TypeError, match="a message for 'oak'"):
            choice("tree", "", "oak", replies)


def test_a_drill_in_the_private_bank_is_refused(issued, root):
    write_files(root / PRIVATE_BANK, {"halving.py": guides_question().encode()})
    with pytest.raises(CourseError, match="cannot be a drill"):
        issued(names=["01"])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("QUESTION =", "MINE =", "must set QUESTION"),
        ('"by hand"', '"sums"', "kind must be one of"),
        ('["01"]', '["1"]', "needs lessons such as"),
        ("rng.number(", "rng.numbr(", r"halving fails at line \d+: AttributeError"),
        ("-log(p) / 2", "-log(p / 2)", "a slip always gives the right answer"),
        ('"halved"', '"my answer"', "halving, 'my answer' is not a Python name"),
        ('"halved"', '"lambda"', "halving, 'lambda' is not a Python name"),
        ('{"This halves the loss, and not p.": -log(p) / 2}', '{1: "No."}', "a message, a colon"),
    ],
)
def test_a_faulty_question_is_named_and_nothing_is_issued(issued, root, tmp_path, old, new, words):
    assert old in guides_question()
    write_files(root / PUBLIC_BANK, {"halving.py": guides_question().replace(old, new).encode()})
    with pytest.raises(CourseError, match=words):
        issued(names=["01"])
    assert [path.name for path in (tmp_path / "exam").iterdir()] == ["secret"]


def test_moodle_gets_a_zip_from_its_worksheet(issued):
    rows = "Participant 71,Ann_B Lee,,9\nParticipant 72,Bob/Roe,,9\n"
    exam = issued(f"Identifier,Full name,Grade,Maximum Grade\n{rows}")
    papers = {n: (exam / f"papers/Participant {n}.ipynb").read_bytes() for n in ("71", "72")}
    assert moodle_feedback(exam / "handout-moodle.zip") == papers


def test_canvas_gets_a_zip_that_replies_to_a_download(issued, tmp_path, capsys):
    export = 'Student,ID,SIS Login ID,Section\n"Lee, Ann",12,ann,A\n"Roe, Bob",14,bob,A\n'
    (tmp_path / "ready.zip").write_bytes(zipped({"leeann_LATE_12_901_exam.ipynb": b"{}"}))
    exam = issued(export, download=tmp_path / "ready.zip")
    paper = (exam / "papers/12.ipynb").read_bytes()
    assert canvas_feedback(exam / "handout-canvas.zip") == {("12", "901"): paper}
    assert "send their papers yourself: Roe, Bob" in capsys.readouterr().out
    assert (exam / "hub/exam/ann.ipynb").read_bytes() == paper


@pytest.mark.kernel
def test_the_only_check_is_of_form(issued, tmp_path):
    exam = issued()
    paper = paper_of(exam, "ann")
    cells = sat(exam, "ann", word_forced=99)
    edits = {"pooled_gap": "pooled_gap = 0,5", "opening_loss": "opening_loss = ..."}
    cells = [cell | {"source": edits.get(cell["id"], cell["source"])} for cell in cells]
    notebook = nbformat.reads(notebook_file(cells).decode(), 4)
    NotebookClient(notebook, timeout=300, coalesce_streams=True).execute(cwd=tmp_path)
    said = {
        c.id[:-6]: c.outputs[0].text.partition(": ")[2] for c in notebook.cells if "-check" in c.id
    }
    assert "is read as 0.5" in said.pop("pooled_gap") and "no answer" in said.pop("opening_loss")
    assert len(set(said.values())) == 1 and len(said) == len(paper.parts) - 3


@pytest.mark.kernel
def test_each_student_is_marked_against_their_own_paper(issued, graded, tmp_path):
    names = ["key", "blank", "stripped", "pasted", "cut", "slip", "guesser", "swapped", "copier"]
    names.append("absent")
    exam = issued("id,name\n" + "".join(f"{name},{name.title()} X\n" for name in names))
    stripped = [{"cell_type": c["cell_type"], "source": c["source"]} for c in sat(exam, "stripped")]
    pasted = paper_of(exam, "pasted")
    code = "\n".join(
        c["source"] for c in sat(exam, "pasted") if c["id"] in pasted.parts and "outputs" in c
    )
    slip = paper_of(exam, "slip").parts
    wrong = slip["opening_loss"].reference + 0.4
    guesses = sat(exam, "guesser") + [{"cell_type": "code", "source": "step_of_error = 9"}]
    files = {
        "key.ipynb": (exam / "key/key.ipynb").read_bytes(),
        "blank/exam/exam.ipynb": (exam / "papers/blank.ipynb").read_bytes(),
        "stripped.zip": zipped(
            {"Untitled.ipynb": json.dumps({"cells": stripped}).encode("utf-16")}
        ),
        "pasted_exam.ipynb": notebook_file([*pasted.cells, {"cell_type": "code", "source": code}]),
        "cut.ipynb": notebook_file(sat(exam, "cut"))[:-400],
        "slip.ipynb": notebook_file(
            sat(
                exam,
                "slip",
                opening_loss=wrong,
                both_steps_loss=slip["both_steps_loss"].reference + 0.4,
            )
        ),
        "guesser.ipynb": notebook_file(guesses),
        "swapped.ipynb": (exam / "key/key.ipynb").read_bytes(),
        "copier.ipynb": notebook_file(sat(exam, "copier", **keys_of(paper_of(exam, "key")))),
        "nobody we know.ipynb": (exam / "key/absent.ipynb").read_bytes(),
    }
    rows = graded(files)
    losses = {name: lost(row) for name, row in rows.items()}
    assert [losses[n] for n in ("key", "stripped", "pasted", "cut", "nobody we know")] == [0] * 5
    assert losses["slip"] == losses["guesser"] == 1
    assert (rows["blank"]["status"], rows["blank"]["score"]) == ("blank", "0")
    assert rows["absent"]["status"] == "missing"
    assert max(float(rows[name]["score"]) for name in ("copier", "swapped")) <= 5
    assert "waiting" in rows["stripped"]["note"] and "waiting" not in rows["pasted"]["note"]

    noted = {name for name, row in rows.items() if "paper of" in row["note"]}
    assert noted == {"swapped", "copier", "nobody we know"}
    page = (tmp_path / "marks/class.html").read_text("utf-8")
    assert "right on the paper of Key X" in page and 'id="exam-questions"' in page
    feedback = {p.stem: p.read_text("utf-8") for p in (tmp_path / "marks/feedback").glob("*.html")}
    assert (
        "that mistake only once" in feedback["slip"]
        and "not the paper that was issued" in feedback["swapped"]
    )
    assert not any("Key X" in text for name, text in feedback.items() if name != "key")
    marked_copy = (tmp_path / "marks/autograded/slip/exam/exam.ipynb").read_text("utf-8")
    assert "For the marker" in marked_copy
    nbformat.validate(nbformat.reads(marked_copy, 4))

    shutil.copy(issued_file(exam, "key"), issued_file(exam, "swapped"))  # as the guide says
    rows = graded(None)
    assert lost(rows["swapped"]) == 0 and "paper" not in rows["swapped"]["note"]


@pytest.mark.kernel
def test_an_exam_in_a_terms_folder(issued, graded, root, tmp_path):
    exam, lesson = issued(), LessonCopy(root, **RIGHT)
    perfect = (exam / "key/ann.ipynb").read_bytes()
    with pytest.raises(CourseError, match="is an exam paper, which needs --exam"):
        graded({"ann.ipynb": perfect}, exam=None)
    assert lost(graded({"ann.ipynb": notebook_file(sat(exam, "ann", word_forced=99))})["ann"]) == 1
    with Gradebook(f"sqlite:///{tmp_path / 'marks/gradebook.db'}", "teacher-forcing") as book:
        book.find_grade("misread_losses", "exam", "exam", "ann").manual_score = 1.5
        book.db.commit()
    assert (
        lost(
            graded({"cy@example.org.ipynb": notebook_file(sat(exam, "cy@example.org"))})[
                "cy@example.org"
            ]
        )
        == 0
    )

    exam.rename(tmp_path / "moved")
    rows = graded({f"ann/{FILE}": lesson, "ann/exam.ipynb": perfect}, exam=None)
    assert lost(rows["ann"]) == 1 and "1.5 of 2" in rows["ann"]["note"]
    totals = {row["student"]: row for row in read_rows(tmp_path / "marks/upload.csv")}
    assert float(totals["ann"]["total"]) == 4 + float(rows["ann"]["score"]) + 1.5


@pytest.mark.kernel
def test_format_1_is_graded_as_it_was_and_takes_a_late_student(tmp_path):
    """The zip is an exam of format 1, with its answers and their marks. It is never made again."""
    with zipfile.ZipFile(layout.ROOT / "tests/exam_format_1.zip") as archive:
        archive.extractall(tmp_path)
    exam, marks = str(tmp_path / "exam"), tmp_path / "marks"
    assert main(["grade", str(tmp_path / "answers"), "--out", str(marks), "--exam", exam]) == 0
    for name in ("ann", "bob"):
        verdicts = json.loads((marks / f"runs/{name}/exam.json").read_bytes())["verdicts"]
        expected = json.loads((tmp_path / f"{name}.json").read_bytes())
        assert {part: verdict["state"] for part, verdict in verdicts.items()} == expected
    late = keys_of(read_paper(tmp_path / "late.json"))
    (tmp_path / "class.csv").write_text("id\nlate\n")
    assert main(["exam", "--roster", str(tmp_path / "class.csv"), "--out", exam]) == 0
    assert keys_of(paper_of(tmp_path / "exam", "late")) == pytest.approx(late)


def test_a_harder_variant_is_found_and_a_weaker_group_is_not():
    chance, variants = Random(0), ["a", "b", "c"] * 40

    def found(handicap, weakness):
        skills = [chance.random() * (1 - weakness * (v == "b")) for v in variants]
        shares = [
            float(chance.random() < s - handicap * (v == "b"))
            for s, v in zip(skills, variants, strict=True)
        ]
        return [each[0] for each in harder_variants(shares, [30 * s for s in skills], variants)]

    assert sum(found(0.7, 0) == ["b"] for _ in range(20)) >= 18
    assert sum(bool(found(0, 0)) + bool(found(0, 0.6)) for _ in range(50)) <= 2
    assert not list(harder_variants([0, 1], [3, 3], ["a", "b"]))


@pytest.mark.kernel
@pytest.mark.long
def test_the_exchange_gives_a_student_only_their_own_paper_or_says_why_not(issued, root, tmp_path):
    exam = issued("id,username\n2,other\n", name="quiz")
    settings = [
        f"--Exchange.root={tmp_path}",
        "--CourseDirectory.course_id=teacher-forcing",
        "--ExchangeFactory.fetch_assignment=course_utils.grading.fetching.FetchOwnPaper",
    ]
    release = ["--force", f"--CourseDirectory.release_directory={exam / 'hub'}"]
    module("nbgrader", "release_assignment", "quiz", *release, *settings, cwd=root)
    (home := tmp_path / "home").mkdir()
    module("nbgrader", "fetch_assignment", "quiz", *settings, cwd=home)
    (notice,) = contents(home)
    assert "is not on the list" in nbformat.read(notice, 4).cells[0].source

    issued(f"id,username\n1,{getpass.getuser()}\n2,other\n")
    module("nbgrader", "release_assignment", "quiz", *release, *settings, cwd=root)
    shutil.rmtree(home / "quiz")
    module("nbgrader", "fetch_assignment", "quiz", *settings, cwd=home)
    assert contents(home) == {home / "quiz/quiz.ipynb": (exam / "papers/1.ipynb").read_bytes()}
    replace_in(home / "quiz/quiz.ipynb", "word_forced = ...", "word_forced = 1")
    module("nbgrader", "fetch_assignment", "quiz", "--replace", *settings, cwd=home)
    assert "word_forced = 1" in (home / "quiz/quiz.ipynb").read_text("utf-8")


@pytest.mark.kernel
@pytest.mark.slow
def test_a_class_of_300(issued, root, tmp_path):
    students = [f"s{number:03}" for number in range(300)]
    exam = issued("id\n" + "\n".join(students), names=(), minutes=500)  # the whole bank
    neighbours = zip(students, students[1:] + students[:1], strict=True)
    copied = {
        f"{s}.ipynb": notebook_file(sat(exam, s, **keys_of(paper_of(exam, n))))
        for s, n in neighbours
    }
    shares, notes = {}, {}
    for folder in (exam / "key", exam / "papers", write_files(tmp_path / "copied", copied)):
        grade(folder, tmp_path / f"marks-{folder.name}", root=root, exam=exam)
        rows = read_rows(tmp_path / f"marks-{folder.name}/grades.csv")
        shares[folder.name] = [float(row["score"]) / float(row["max_score"]) for row in rows]
        notes[folder.name] = sum("paper of" in row["note"] for row in rows)
    print(f"Copied answers: mean {fmean(shares['copied']):.1%}, most {max(shares['copied']):.1%}")
    assert shares["key"] == [1] * 300 and shares["papers"] == [0] * 300
    assert fmean(shares["copied"]) < 0.25
    assert notes == {"key": 0, "papers": 0, "copied": 300}
