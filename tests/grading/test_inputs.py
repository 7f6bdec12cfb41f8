"""Layouts, limits and rosters, and the reading of students' code. Nothing is run here."""

import codecs
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.cli import main
from course_utils.grading import limits
from course_utils.grading.answers.recognition import Recogniser
from course_utils.grading.answers.syntax import borrowed_names
from course_utils.grading.marks.term import Student, safe_key
from course_utils.grading.people.identity import link
from course_utils.grading.people.matching import match
from course_utils.grading.people.names import Sender
from course_utils.grading.people.roster import read_roster
from course_utils.grading.submissions.contents import Contents, unpack
from course_utils.grading.submissions.listing import listed
from course_utils.grading.submissions.notebooks import read_notebook
from course_utils.grading.submissions.senders import by_sender
from course_utils.grading.verdicts import updating as verdicts
from course_utils.support import layout
from course_utils.support.layout import CourseError
from tests.helpers.classroom import (
    ESSAY,
    FILE,
    RIGHT,
    UNIT,
    Paper,
    lessons_of,
    make_course,
    write_files,
    zipped,
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


def owners(source):
    with listed(source) as files:
        submissions, _ = by_sender(files, source, list(lessons_of(layout.ROOT).values()))
        return {each.sender.label: len(each.files) for each in submissions}


LAYOUTS = [
    ([f"ann/{UNIT}/{FILE}", f"bob/{UNIT}/{FILE}"], {"ann": 1, "bob": 1}),
    ([f"submitted/ann/{UNIT}/{FILE}"], {"ann": 1}),
    (["gradebook.db", f"solutions/{UNIT}/{FILE}", f"submitted/ann/{UNIT}/{FILE}"], {"ann": 1}),
    ([f"week 1/ann/{FILE}", f"week 1/bob/{FILE}", "__MACOSX/week 1/._ann"], {"ann": 1, "bob": 1}),
    ([f"ann/{UNIT}/{FILE}", "ann/2-train/08-x.ipynb"], {"ann": 2}),
    ([f"ann/{FILE}", "ann/Untitled.ipynb", "roster.csv", ".DS_Store"], {"ann": 2}),
    (["ann.ipynb", "bob.zip", f"cy_{FILE}", "di.pdf"], {"ann": 1, "bob": 1, "cy": 1, "di": 1}),
    (["week 1/ann.ipynb", "week 1/bob.ipynb"], {"ann": 1, "bob": 1}),
    (["course-pack.json", f"{UNIT}/{FILE}"], {"class": 2}),
    ([f"{UNIT}/{FILE}", "2-train/08-x.ipynb"], {"class": 2}),
    (["02-ann/a.ipynb", "03-bob/a.ipynb"], {"02-ann": 1, "03-bob": 1}),
    (["hw_1_2_ann.ipynb", "hw_1_2_bob.ipynb"], {"hw_1_2_ann": 1, "hw_1_2_bob": 1}),
    (["2026_10_11_a.zip", "2026_10_12_b.zip"], {"2026_10_11_a": 1, "2026_10_12_b": 1}),
    (["01-ann.ipynb", "02-bob.ipynb"], {"01-ann": 1, "02-bob": 1}),
    (["José/a.ipynb", "Jose\u0301/b.ipynb", "bob/a.ipynb"], {"José": 2, "bob": 1}),
    (
        [f"doejane_12_901_{FILE}", "doejane_12_902_b.ipynb", "roeré_LATE_13_903_a_1_2_b.zip",
         "poe_14_text.html", "anon_aB3x9_904_a.ipynb", "LATE_anon_zz9Zz_905_a.ipynb"],
        {"doejane_12": 2, "roeré_13": 1, "poe_14": 1, "anon_aB3x9": 1, "anon_zz9Zz": 1},
    ),
    (
        [f"Jane Doe_71_assignsubmission_file_/{FILE}", f"Jane Doe_72_assignsubmission_file/{FILE}",
         "Jane Doe_71_assignsubmission_onlinetext/onlinetext.html",
         f"Ré O'Roe_73_assignsubmission_file_{FILE}"],
        {"Jane Doe_71": 2, "Jane Doe_72": 1, "Ré O'Roe_73": 1},
    ),
    ([f"Jane Doe_71_assignsubmission_file/{n}.ipynb" for n in "ab"], {"Jane Doe_71": 2}),
]  # fmt: skip


@pytest.mark.parametrize(("names", "expected"), LAYOUTS)
def test_a_layout_gives_the_same_students_as_a_folder_and_as_a_zip(tmp_path, names, expected):
    files = dict.fromkeys(names, b"x")
    assert owners(write_files(tmp_path / "class", files)) == expected
    for slash in "/\\":
        archive = zipped({name.replace("/", slash): data for name, data in files.items()})
        assert owners(write_files(tmp_path, {"class.zip": archive}) / "class.zip") == expected


@pytest.mark.parametrize("name", ["../a", "/a", "b/../../a", "C:\\a", "..\\a"])
def test_a_zip_with_a_path_that_leaves_it_is_refused(tmp_path, capsys, name):
    write_files(tmp_path, {"class.zip": zipped({f"ann/{FILE}": b"x", name: b"x"})})
    assert main(["grade", str(tmp_path / "class.zip"), "--out", str(tmp_path / "out")]) == 1
    assert "leaves its folder" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


@pytest.mark.parametrize(("limit", "words"), [("CLASS_FILES", "2 files"), ("CLASS_BYTES", "MB")])
def test_a_zip_past_a_limit_is_refused_unread(tmp_path, monkeypatch, limit, words):
    write_files(tmp_path, {"class.zip": zipped(dict.fromkeys("abc", b"x"))})
    monkeypatch.setattr(limits, limit, 2)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(CourseError, match=words):
        owners(tmp_path / "class.zip")


def test_a_link_a_deep_zip_and_a_large_file_are_each_one_problem(tmp_path, monkeypatch):
    deep = zipped({"b.zip": zipped({"c.zip": zipped({})})})
    write_files(tmp_path / "ann", {"a.zip": deep, "large.ipynb": b"{" * 2000})
    (tmp_path / "ann" / "link.ipynb").symlink_to(tmp_path / "ann" / "large.ipynb")
    monkeypatch.setattr(limits, "NOTEBOOK_BYTES", 1000)
    with listed(tmp_path / "ann") as files:
        reasons = {problem.label: problem.reason for problem in unpack(files).problems}
    assert "too many zips" in reasons["a.zip/b.zip/c.zip"]
    assert "past the limit" in reasons["large.ipynb"]
    assert "was not followed" in reasons["link.ipynb"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere", "--out", "out"], "no folder or file called nowhere"),
        (["in", "--out", "in/out"], "would mix with"),
        (["in", "--out", "in/a.ipynb"], "is a file"),
        (["in", "--out", "out", "--timeout", "nan"], "--timeout must be"),
        (["in", "--out", "out", "--jobs", "0"], "--jobs must be"),
        (["in", "--out", "out", "--roster", "none.csv"], "none.csv is not a file"),
    ],
)
def test_bad_arguments_are_named(tmp_path, monkeypatch, capsys, arguments, words):
    write_files(tmp_path, {"in/a.ipynb": b"{}"})
    monkeypatch.chdir(tmp_path)
    assert main(["grade", *arguments]) == 1
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def works(root, *papers):
    found = [read_notebook(bytes(paper), f"{n}.ipynb") for n, paper in enumerate(papers)]
    return Recogniser(list(lessons_of(root).values())).recognise(Contents(found)).works


def answers(work):
    return {name: work.notebook.cells[at].source for name, at in work.answers.items()}


@given(st.floats(0, 1))
def test_a_file_cut_anywhere_keeps_each_whole_answer(root, share):
    whole = bytes(Paper(root, **RIGHT))
    cut = whole[: max(1000, int(share * len(whole)))]
    kept = {name: text for name, text in RIGHT.items() if f'"{name}-check"'.encode() in cut}
    for work in works(root, cut).values():
        assert kept.items() <= answers(work).items() <= RIGHT.items()
    assert works(root, cut) or not kept


_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("nbgrader"), inner),
)


@given(st.sampled_from(["source", "metadata", "id", "cell_type"]), _JSON)
def test_any_value_in_another_cell_leaves_the_answers_alone(root, key, value):
    paper = Paper(root, **RIGHT).edit("cat_gap-check", **{key: value})
    assert [answers(work) for work in works(root, paper).values()] == [RIGHT]


def test_a_written_answer_is_found_wherever_it_was_put(root):
    text = "It feeds on itself."
    stub = Paper(root, ESSAY).cell("why")["source"]
    after, last = (cell["id"] for cell in Paper(root, ESSAY).cells[-2:])
    with_no_model_answer = Paper(root, ESSAY).add(text, before=last, kind="markdown")
    del with_no_model_answer.cells[-3]
    for paper in [
        Paper(root, ESSAY, why=text),
        Paper(root, ESSAY, why=text).strip(),
        Paper(root, ESSAY, why=f"{stub}\n{text}"),
        Paper(root, ESSAY, why=text).edit("why", cell_type="code"),
        Paper(root, ESSAY, why=text).duplicate("why"),
        Paper(root, ESSAY).add(text, before=after, kind="markdown"),
        with_no_model_answer,
    ]:
        assert works(root, paper)[ESSAY].written == {"why": text}
    assert works(root, Paper(root, ESSAY).strip())[ESSAY].written == {}
    question = Paper(root, ESSAY).cells[-4]
    for source, written in {
        f"{question['source']}\n{text}": {"why": text},
        "Old words": {},
    }.items():
        paper = Paper(root, ESSAY).edit(question["id"], source=source)
        assert works(root, paper)[ESSAY].written == written


IMPORT = "from course_utils.arithmetic import loss\n"


@pytest.mark.parametrize(
    ("source", "is_borrowed"),
    [
        (IMPORT + "f = loss", True),
        (IMPORT + "f = round(loss([0.5]), 3)", True),
        (IMPORT + "def f(p):\n    result = loss(p)\n    return result", True),
        (IMPORT + "def g(p):\n    return loss(p)\nf = lambda p: g(p)", True),
        ("from course_utils.x import f", True),
        ("from course_utils.x import *\ndef f(p):\n    return loss(p)", True),
        ("import course_utils as c\nf = c.practice.catalog.exercise('f').reference", True),
        ("f = __import__('course_utils.x', fromlist=['f']).f", True),
        (IMPORT + "def f(a, b):\n    return loss(b) - loss(a)", False),
        (IMPORT + "def f(p):\n    return loss(p).cumsum()", False),
        (IMPORT + "def f(loss):\n    return loss", False),
        (IMPORT + "f = loss\nf = 3", False),
        ("from numpy import log as f", False),
    ],
)
def test_only_calling_the_package_is_told_from_using_it(source, is_borrowed):
    assert ("f" in borrowed_names([source])) == is_borrowed


@given(st.lists(st.text("aA./\\=[ é", min_size=1, max_size=3), unique=True))
def test_keys_are_distinct_and_safe_as_file_names(students):
    taken = set()
    keys = [safe_key(student, taken) for student in students]
    assert len({key.casefold() for key in keys}) == len(students)
    assert not any(set(key) & set("/\\=[") or key[0] in ". " or key[-1] in ". " for key in keys)


def test_a_change_to_a_lessons_checks_calls_for_that_lesson_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "PACKAGE", tmp_path)

    def digests(changed):
        files = dict.fromkeys(["bank/built/01.json", "bank/built/02.json", "assess/a.py"], b"")
        write_files(tmp_path, files | changed)
        return [verdicts._checking_code.__wrapped__(lesson) for lesson in ("01", "02")]

    before = digests({})
    for name, expected in {"bank/built/02.json": [1], "assess/a.py": [0, 1]}.items():
        after = digests({name: b"1"})
        assert [index for index in range(2) if before[index] != after[index]] == expected


CLEAN = "id,name\n007,Zoë Müller\n12,Bob Ng\n"


def sheets(hidden="", **tables):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, text in tables.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == hidden else "visible"
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(buffer)
    return buffer.getvalue()


def workbook():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [["Class list"], [], ["ID", "Name"], [7, "Zoë Müller"], [12.0, "Bob Ng"]]:
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.save(buffer)
    return buffer.getvalue()


def roster_of(tmp_path, content, encoding=None):
    data = content.encode() if isinstance(content, str) else content
    return read_roster(write_files(tmp_path, {"roster.csv": data}) / "roster.csv", encoding)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("ë", "e\u0308"),
        "Students, autumn term;\n;\n" + CLEAN.replace(",", ";").replace("\n", "\r\n;\r\n"),
        "Name\n\n" + CLEAN.replace("id,name", " Student ID , FULL NAME ") + "12,Bob Ng\n",
        "Last name,First name,ID\nMüller,Zoë,'007\nNg,Bob,12.0\n",
        "Name;Vorname;Matrikelnummer\nMüller;Zoë;007\nNg;Bob;12\n",
        CLEAN.replace("007", '"=""007"""'),
        f"```csv\n{CLEAN}```\n",
        workbook(),
        sheets(Staff="Name,Email\nAl Poe,al@school", Class=CLEAN),
        sheets(Form="ID,Name,Email", Class=CLEAN + "Total,2"),
        sheets(Old=CLEAN + "13,Cy Roe", Class=CLEAN, hidden="Old"),
        CLEAN + "Total,2\n",
        CLEAN + "\n,Total: 2 students\nAverage,7.5,8\n\n",
        CLEAN + "Number of students: 2\n",
        CLEAN.replace("id,", "NetID,"),
        CLEAN.replace("id,", "Campus ID,"),
        "Course ID,Name,Net ID\n5,Zoë Müller,007\n5,Bob Ng,12\n",
        "Course ID,Name,UniID\n5,Zoë Müller,007\n5,Bob Ng,12\n",
        "PK," + CLEAN.replace("\n", "\n,"),
    ],
    ids=lambda content: repr(content[:12]),
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, content):
    people = roster_of(tmp_path, content).people
    assert [(each.id, each.name) for each in people] == [("007", "Zoë Müller"), ("12", "Bob Ng")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no header"),
        ("007,Zoë\n12,Bob\n", "no header"),
        ("id,name\n", "lists no students"),
        (CLEAN + "12,Cy\n", "Row 4 .* second student"),
        (CLEAN + "1.23457E+11,Cy\n", "Row 4 .* rounded away"),
        (CLEAN + "13,Doe, Jane\n", "Row 4 .* more cells"),
        (CLEAN + '13,"Cy\n14,Di\n', "never closed"),
        ("name\nJane Doe\nBob Ng\nJane Doe\n", "Row 4 .* second Jane Doe"),
        ("Name;Etunimi;Opiskelijanumero\nMäki;Anna;1\nMäki;Eero;2\n", "Row 3 .* no id"),
        ("id,name,email\n1,Jane Doe,a@school\n1,Jane Doe,b@school\n", "Row 3 .* second student"),
        (zipped({"content.xml": b""}), "not an .xlsx"),
    ],
)
def test_an_ambiguous_roster_is_refused(tmp_path, content, words):
    with pytest.raises(CourseError, match=words):
        roster_of(tmp_path, content)


def test_what_a_roster_leaves_out_is_said(tmp_path):
    assert roster_of(tmp_path, CLEAN).notes == ()
    book = sheets(Staff="Name\nAl Poe", Class=CLEAN + "Total,2")
    sheet, totals = roster_of(tmp_path, book).notes
    assert "'Class' of roster.csv, and not 'Staff'" in sheet
    assert "Row 4" in totals and "Total, 2" in totals


def test_a_class_on_the_first_sheet_does_not_give_way_to_the_whole_school(tmp_path):
    def students(count):
        return "id,name\n" + "".join(f"{n},Student {n}\n" for n in range(count))

    assert len(roster_of(tmp_path, sheets(A=students(12), B=students(40))).people) == 12


@pytest.mark.parametrize("footer", ["Summe,,3,\n", "---\n"])
def test_a_translated_worksheet_with_a_footer_is_still_moodles(tmp_path, footer):
    worksheet = "ID,Name,Bewertung,Bestwertung\nTeilnehmer/in71,Jo Doe,3,5\n" + footer
    roster = roster_of(tmp_path, worksheet)
    assert (roster.platform, [each.number for each in roster.people]) == ("moodle", ["71"])


def test_a_student_called_sum_is_no_total(tmp_path):
    roster = roster_of(tmp_path, "Last name,First name,ID\nNg,Bob,12\nSum,Ka Ho,13\n")
    assert [each.name for each in roster.people] == ["Bob Ng", "Ka Ho Sum"]


def test_a_netid_matches_a_file_and_leaves_the_shown_id_alone(tmp_path):
    roster = roster_of(tmp_path, "Name,NetID,Email\nBob Ng,bn42,bob@school\n")
    assert match(roster, [Sender("bn42")])[Sender("bn42")][0].id == "bob@school"


@pytest.mark.parametrize(
    ("encoding", "header", "name"),
    [
        ("windows-1251", "Логин;ФИО", "Анна Иванова"),
        ("windows-1250", "Nr albumu;Imię i nazwisko", "Łucja Wąs"),
        ("gbk", "学号;姓名", "王小明"),
    ],
)
def test_a_roster_is_read_in_the_encoding_named(tmp_path, encoding, header, name):
    for saved_as in (encoding, "utf-8", "utf-8-sig", "utf-16"):
        roster = roster_of(tmp_path, f"{header}\n7;{name}\n".encode(saved_as), encoding)
        assert [(each.id, each.name) for each in roster.people] == [("7", name)]
        assert not roster.notes
    (note,) = roster_of(tmp_path, f"id;name\n7;{name}\n".encode(encoding)).notes
    assert "--encoding" in note


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("klingon", "no encoding called 'klingon'"),
        ("hex", "no encoding called 'hex'"),
        ("utf-8", "Line 1 is not in the encoding utf-8"),
        (None, "no header .* --encoding"),
    ],
)
def test_an_encoding_that_does_not_fit_is_named(tmp_path, encoding, words):
    with pytest.raises(CourseError, match=words):
        roster_of(tmp_path, "ФИО\nАнна\n".encode("cp1251"), encoding)


def test_two_people_with_one_surname_stay_two(tmp_path):
    roster = roster_of(tmp_path, "Name;Vorname;Matrikelnummer\nMüller;Anna;1\nMüller;Ben;2\n")
    matched = match(roster, [Sender("Müller"), Sender("Ben Müller"), Sender("1")])
    assert {sender.label: each.id for sender, (each,) in matched.items()} == {
        "Ben Müller": "2",
        "1": "1",
    }


@pytest.mark.parametrize(
    ("then", "now", "is_same"),
    [
        ("id,name\n7,Jane Doe", "id,name\n7,Jane Roe", True),
        ("email,name\nj@school,Jane Doe", "id,email,name\n7,J@school,Kim Roe", True),
        ("id,name\n7,Jane Doe", "Student,ID,SIS Login ID,Section\nJane Doe,12,7,A", True),
        (
            "Identifier,Full name,Grade\nParticipant 1,Jo,",
            "Identifier,Full name,Grade\nParticipant 5,Jo,",
            True,
        ),
        ("id,name\n7,Jane Doe", "id,name\n8,Jane Doe", False),
        ("id,name\n7,Jane Doe", "id,name\n7,Bob Ng", False),
        ("id,name\n12,Jane Doe", "Student,ID,SIS Login ID,Section\nBob Ng,12,bn,A", False),
        ("name\nJane Doe", "id,name\n7,Jane Doe\n8,Jane Doe", False),
    ],
)
def test_a_student_is_known_again_under_next_weeks_roster(tmp_path, then, now, is_same):
    student = Student("key", "key")
    student.update(*roster_of(tmp_path, then).people)
    assert bool(link([student], roster_of(tmp_path, now))) == is_same


def test_submissions_are_matched_to_the_roster_and_never_by_a_guess(tmp_path):
    roster = roster_of(
        tmp_path,
        "id,name,email\n7,Zoë Müller,\n12,Bob Ng,bng@school\n13,Jane Doe,\n14,Jane Doe,\n"
        "15,Ann Lee,\n16,Cy Roe,\n17,Di Fox,\n",
    )
    submissions = [
        Sender("007"),
        Sender("BNG"),
        Sender("Jane Doe_90", "Jane Doe", "moodle", "90"),
        Sender("leeann_16", "leeann", "canvas", "16"),
        Sender("Participant_17", "Participant", "moodle", "17"),
        Sender("roe, cy"),
    ]
    matched = {sender.label: person.id for sender, (person,) in match(roster, submissions).items()}
    assert matched == {"007": "7", "BNG": "12", "leeann_16": "15", "roe, cy": "16"}
