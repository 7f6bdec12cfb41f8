"""A small bank whose marks are easy to work out by hand, and the steps of a term with it."""

import csv
import itertools

import openpyxl

from course_utils.authoring.banks import PRIVATE_BANK
from course_utils.authoring.exam import issue
from course_utils.exam.folder import issued_file, read_paper
from course_utils.exam.paper import notebook_file
from course_utils.grading import grade
from tests.helpers.classroom import make_course, read_rows, write_files

SUMS = """from course_utils.assess import Question, Variant, number


def draw(rng):
    start, more = rng.whole(100, 99_999), rng.whole(2, 99)
    first = number("NAME_a", "Double it.", 2 * start, ["Twice."], {"Not doubled.": start})
    second = number(
        "NAME_b",
        "Add the other number to that.",
        2 * start + more,
        ["Add."],
        {"Nothing was added.": 2 * start},
        carried=f"NAME_a + {more}",
    )
    return Variant(f"Take {start}. The other number is {more}.", [first, second])


QUESTION = Question(title="Sums", kind="by hand", lessons=["LESSON"], minutes=10, draw=draw)
"""
WORDS = """from course_utils.assess import Question, Variant, explain


def draw(rng):
    part = explain("why", "Why?", "Because.", {"a cause": "any", "a control": "any"})
    return Variant(f"A model fails on {rng.whole(100, 99_999)} inputs.", [part])


QUESTION = Question(title="Why", kind="explain", lessons=["01"], minutes=10, draw=draw)
"""
INDENTED = r"""from course_utils.assess import Fault, Question, Variant, mend

PROGRAM = "def count(items):\n    n = 0\n    for _ in items:\n        pass\n"
PROGRAM += "        n += 1\n    return n"


def trial(answer):
    return answer("abc")


def draw(rng):
    fault = Fault("        n += 1", "    n += 1", "    n = len(items)", "It is outside the loop.")
    part = mend("count", PROGRAM, fault, example="count('ab')", trial=trial)
    return Variant("It should count its items.", [part])


QUESTION = Question(title="Counting", kind="mend a program", lessons=["04"], minutes=5, draw=draw)
"""


def cell(source, kind="code"):
    return {"cell_type": kind, "source": source, "metadata": {}}


def with_cell(cells, after, source, kind="code"):
    at = [each.get("id") for each in cells].index(after) + 1
    return [*cells[:at], cell(source, kind), *cells[at:]]


def with_source(cells, name, source):
    return [each | {"source": source} if each.get("id") == name else each for each in cells]


class Room:
    """On lesson 01 the bank has `one`, `two` and `why`. On lesson 03 it has seven like `one`.

    Each takes 10 minutes, and is worth 2 points.
    """

    def __init__(self, folder, students=("ann", "bob")):
        self.folder, self.out, self.count = folder, folder / "marks", itertools.count()
        self.root = make_course(folder / "course")
        lessons = {"one": "01", "two": "01"} | {f"sum{n}": "03" for n in range(7)}
        bank = {f"{n}.py": SUMS.replace("NAME", n).replace("LESSON", k) for n, k in lessons.items()}
        bank["why.py"] = WORDS
        write_files(self.root / PRIVATE_BANK, {name: text.encode() for name, text in bank.items()})
        self.roster = self.list({each: f"{each.title()} Lee{each}" for each in students})

    def list(self, names):
        path = self.folder / f"roster-{next(self.count)}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("id", "name"), *names.items()])
        return path

    def set(self, folder, lessons=("01",), minutes=30, roster=None, **options):
        out = self.folder / folder
        issue(roster or self.roster, out, lessons, minutes, root=self.root, **options)
        return out

    def paper(self, exam, student):
        return read_paper(issued_file(exam, student))

    def cells(self, exam, student, right=99):
        """With the first `right` numbers right, the other numbers blank, and no words."""
        paper = self.paper(exam, student)
        numbers = [part for part in paper.parts.values() if part.form == "number"]
        return paper.answered({part.name: part.reference for part in numbers[:right]})

    def sit(self, exam, student, right=99):
        return notebook_file(self.cells(exam, student, right))

    def download(self, files):
        return write_files(self.folder / f"in-{next(self.count)}", files)

    def grade(self, files=None, **options):
        source = self.download(files) if isinstance(files, dict) else files
        grade(source, self.out, root=self.root, jobs=1, **options)
        return {(r["student"], r["lesson"]): r for r in read_rows(self.out / "grades.csv")}

    def totals(self, column="total"):
        rows = read_rows(self.out / "upload.csv")
        return {row["student"]: float(row[column]) if row[column] else None for row in rows}

    def page(self, name="class"):
        path = self.out / ("class.html" if name == "class" else f"feedback/{name}.html")
        return path.read_text("utf-8")

    def fill(self, exam, marks):
        """Type each student's marks into a copy of the exam's sheet."""
        book = openpyxl.load_workbook(exam / "paper-marks.xlsx")
        for row in book.active.iter_rows(min_row=2):
            for box, mark in zip(row[3:], marks.get(row[1].value, ()), strict=False):
                box.value = mark
        path = self.folder / f"typed-{next(self.count)}.xlsx"
        book.save(path)
        return path
