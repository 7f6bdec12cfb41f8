"""The same answer gets the same verdict from a lesson's check, a drill, the mock and the grader."""

import html
import json
import re
import sys
from collections import namedtuple

import pytest

from course_utils.authoring.banks import PRIVATE_BANK
from course_utils.authoring.exam import issue
from course_utils.bank import catalog
from course_utils.bank.loading import load_bank
from course_utils.exam.folder import issued_file, read_paper
from course_utils.exam.paper import draw_paper, notebook_file
from course_utils.grading import grade
from course_utils.labs import feedback
from course_utils.labs.cards import PartBox
from course_utils.labs.mock_exam import report
from course_utils.lessons.built import built_from
from course_utils.support import layout
from tests.helpers.classroom import Paper, lessons_of, make_course, read_rows, write_files
from tests.helpers.copies import run

Row = namedtuple("Row", "name code state words", defaults=[""])


def changed(name, state, words, *edits):
    """An exercise's solution, with each pair of `edits` as an old text and its replacement."""
    code = lessons_of(layout.ROOT)[catalog.find("exercises", name)[0]].solutions[name]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code
        code = code.replace(old, new)
    return Row(name, re.sub(r" *### .* SOLUTION\n", "", code + "\n"), state, words)


ROUNDING = "def running_gap(a, b):\n    return np.log(a / b).cumsum().round(3)"
STEPS_FIRST = (", batch_first=True", "", "self.embedding(inputs)", "self.embedding(inputs.T)")
IN_LESSONS = {
    "a decimal comma": Row("world_loss", "world_loss = 1,442", "right"),
    "a comma that Python refuses": Row("world_loss", "world_loss = 01,442", "right"),
    "quotes": Row("world_loss", 'world_loss = "1.442"', "right"),
    "per cent": Row("world_loss", "world_loss = 144.2%", "right"),
    "a list of one": Row("world_loss", "world_loss = [1.442]", "right"),
    "rounding": Row("running_gap", ROUNDING, "right"),
    "a state detached going in": changed(
        "Decoder", "wrong", "no gradient can flow", "(inputs), state)", "(inputs), state.detach())"
    ),
    "a state detached going out": changed(
        "Decoder", "wrong", "no gradient can flow", "(hidden), state", "(hidden), state.detach()"
    ),
    "top-p past its limit": changed("reshaped", "wrong", "exactly `top_p`", "< top_p", "<= top_p"),
    "noise in place": changed(
        "noisy_loss", "wrong", "changes `clips`", "inputs + noise *", "inputs.add_(noise *",
        "randn_like(inputs))", "randn_like(inputs)))",
    ),
    "ids of 32 bits": changed("make_batch", "wrong", "torch.long", "(row)", "(row).int()"),
    "a context of doubles": changed("Encoder", "wrong", "float32", "[None]", "[None].double()"),
    "frames in numpy": changed("roll_out", "wrong", "one tensor", "dim=1)", "dim=1).numpy()"),
    "a loss as a float": changed(
        "distillation_loss", "wrong", "gradient", "PAD].mean()", "PAD].mean().item()"
    ),
    "a time-major decoder": changed(
        "Decoder", "right", "", *STEPS_FIRST, "output(hidden)", "output(hidden.transpose(0, 1))"
    ),
    "a time-major encoder": changed(
        "Encoder", "right", "", ", batch_first=True", "", "embedding(source)",
        "embedding(source.T)", "torch.arange(len(source)), last", "last, torch.arange(len(source))",
    ),
    "a transposed clip": changed(
        "noisy_loss", "right", "", "clips[:, :-1]", "clips.transpose(0, 1)[:-1]",
        "clips[:, 1:]", "clips.transpose(0, 1)[1:]",
    ),
    "short inputs": changed(
        "make_batch", "wrong", r"`inputs`.*shape", "table(inputs)", "table(inputs)[:, :-1]"
    ),
    "a flat state": changed(
        "Decoder", "wrong", r"`state`.*shape", "(hidden), state", "(hidden), state[0]"
    ),
}  # fmt: skip

QUESTION = """
from course_utils.assess import Question, Variant, choice, function, number


def trial(answer):
    return [answer(n) for n in (1, 2, 4)]


def draw(rng):
    solution = "def thirds(n):\\n    return n / 3"
    return Variant("", [
        number("share", "What is 2 / 3?", 2 / 3, ["2 / 3"], {}),
        number("count", "What is 3 × 750?", 2250, ["3 × 750"], {}),
        choice("tree", "Which has acorns?", "oak", {"oak": "It has.", "elm": "It has none."}),
        function("thirds", "Divide by 3.", solution, [], {}, example="", trial=trial),
    ])


QUESTION = Question(title="Forms", kind="by hand", lessons=["01"], minutes=2, draw=draw)
"""
UNREAD, TWO_WAYS = "could not be read", "Read as 2250, it is right"
ON_A_PAPER = {
    "a decimal comma": Row("share", "share = 0,667", "right"),
    "quotes": Row("share", 'share = "0.667"', "right"),
    "per cent": Row("share", "share = 66.7%", "right"),
    "a list of one": Row("share", "share = [0.667]", "right"),
    "a bare choice": Row("tree", "tree = oak", "right"),
    "a wrong bare choice": Row("tree", "tree = elm", "wrong"),
    "a wrong number with a comma": Row("share", "share = 0,666", "wrong"),
    "three decimals": Row("thirds", "def thirds(n):\n    return round(n / 3, 3)", "right"),
    "two decimals": Row("thirds", "def thirds(n):\n    return round(n / 3, 2)", "wrong"),
    "a comma with two meanings": Row("count", "count = 2,250", "wrong", TWO_WAYS),
    "two numbers": Row("share", "share = [0.6, 0.7]", "wrong", UNREAD),
    "words": Row("share", "share = two thirds", "crashed", UNREAD),
    "no such choice": Row("tree", "tree = ash", "crashed", UNREAD),
}


def each(rows):
    return pytest.mark.parametrize("case", rows)


def student(case):
    return case.replace(" ", "-")


def verdict_in(marks, case, lesson, name):
    return json.loads((marks / f"runs/{student(case)}/{lesson}.json").read_bytes())["verdicts"][
        name
    ]


@each(IN_LESSONS)
def test_a_lessons_check(case, shell, monkeypatch):
    row = IN_LESSONS[case]
    cells = lessons_of(layout.ROOT)[catalog.find("exercises", row.name)[0]].release.cells
    shell.run_cell(next(cell.source for cell in cells if cell.cell_type == "code"))
    shell.run_cell(row.code, cell_id=row.name)
    shown = []
    monkeypatch.setattr(feedback, "show_feedback", lambda name, verdict: shown.append(verdict))
    shell.run_cell(f"course.check({row.name!r})")
    (verdict,) = shown
    assert verdict.state == row.state and re.search(row.words, verdict.message)


@pytest.fixture(scope="module")
def lesson_marks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")
    for case, row in IN_LESSONS.items():
        lesson, _ = catalog.find("exercises", row.name)
        notebook = Paper(layout.ROOT, lesson, **{row.name: row.code})
        write_files(folder / "in", {f"{student(case)}/{lesson}.ipynb": notebook})
    grade(folder / "in", folder / "marks")
    return folder / "marks"


@pytest.mark.kernel
@each(IN_LESSONS)
def test_the_grader_on_a_lesson(case, lesson_marks):
    row = IN_LESSONS[case]
    verdict = verdict_in(lesson_marks, case, catalog.find("exercises", row.name)[0], row.name)
    assert verdict["state"] == row.state and re.search(row.words, verdict["message"])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("course"))
    return write_files(root, {f"{PRIVATE_BANK}/forms.py": QUESTION.encode()})


@pytest.fixture(scope="module")
def paper(root):
    return draw_paper("", [(question, 0) for question in load_bank(root / PRIVATE_BANK)])


@each(ON_A_PAPER)
def test_the_mock_and_what_a_paper_says_while_it_is_sat(case, paper, shell, capsys):
    row = ON_A_PAPER[case]
    sources = {cell["id"]: cell["source"] for cell in paper.cells}
    shell.run_cell(sources["imports"])
    shell.run_cell(row.code, cell_id=row.name)
    capsys.readouterr()
    shell.run_cell(sources[f"{row.name}-check"])
    said = capsys.readouterr().out
    assert ("Not in the right form" in said) == (row.words == UNREAD)
    assert row.words != TWO_WAYS or "`2,250` is read as 2.25." in said
    assert f"{row.name}: {row.state}." in report(paper, shell.user_ns)


@each([case for case, row in ON_A_PAPER.items() if row.name != "thirds"])
def test_a_drill(case, paper):
    row, counted = ON_A_PAPER[case], []
    box = PartBox("", paper.parts[row.name], counted.append)
    box.entry.value = row.code.partition("=")[2]
    box.submit.click()
    assert counted == ([] if row.words else [row.state == "right"])
    assert ("Not counted" in html.unescape(box.reply.value)) == bool(row.words)


@pytest.fixture(scope="module")
def exam_marks(root):
    (root / "class.csv").write_text("\n".join(["id", *map(student, ON_A_PAPER)]))
    issue(root / "class.csv", root / "exam", root=root)
    for case, row in ON_A_PAPER.items():
        cells = read_paper(issued_file(root / "exam", student(case))).cells
        cells = [cell | {"source": row.code} if cell["id"] == row.name else cell for cell in cells]
        write_files(root / "in", {f"{student(case)}.ipynb": notebook_file(cells)})
    grade(root / "in", root / "marks", root=root, exam=root / "exam")
    return root / "marks"


@pytest.mark.kernel
@each(ON_A_PAPER)
def test_the_grader_on_a_paper(case, exam_marks):
    row = ON_A_PAPER[case]
    assert verdict_in(exam_marks, case, "exam", row.name)["state"] == row.state
    (note,) = [
        r["note"] for r in read_rows(exam_marks / "grades.csv") if r["student"] == student(case)
    ]
    assert row.words in note and bool(note) == bool(row.words)


PRIVATE = """# %% [markdown]
# # 30 · Shifting

# %%
import course_utils as course

# %% for_specs=true
from course_utils.assess import Exercise


# %% answer="all_but_last"
def all_but_last(target):
    ### BEGIN SOLUTION
    return target[:, :-1]
    ### END SOLUTION


# %% spec="all_but_last" points=1 private=true
Exercise(cases=[{"target": [[3, 4, 5]]}])
"""
WITH_DOTS = "def all_but_last(target):\n    return target[..., :-1]"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (WITH_DOTS, "Answered"),
        (WITH_DOTS.replace("target[..., :-1]", "...  # mine"), "Not attempted"),
        ("def all_but_last(target):\n    'Drop it...'\n    return target[:, :-1]", "Answered"),
    ],
)
def test_a_private_exercise_is_blank_only_while_its_stub_is_there(
    code, words, tmp_path, shell, capsys, monkeypatch
):
    """The grader's side needs a built package, which test_authoring.py makes."""
    source = write_files(tmp_path, {"1-by-hand/30-shift.py": PRIVATE.encode()})
    built = json.loads(built_from(source / "1-by-hand/30-shift.py"))
    monkeypatch.setattr(catalog, "lessons", lambda: {"30-shift": built})
    shell.run_cell(f"import course_utils as course\n{code}\ncourse.check('all_but_last')")
    assert f"all_but_last: {words}" in capsys.readouterr().out


def test_one_number_stands_for_a_list_of_one():
    from course_utils.assess import Exercise
    from course_utils.assess.judging import judge

    states = [judge(Exercise(reference=[0.5]), answer).state for answer in (0.5, [0.5], 0.6)]
    assert states == ["right", "right", "wrong"]


ONLY_NUMPY = """
import sys, time, _thread

import numpy

class OnlyNumpy:
    def find_spec(self, name, *_):
        top = name.partition(".")[0]
        allowed = {"numpy", "course_utils", *sys.stdlib_module_names}
        if top not in allowed - {"subprocess", "multiprocessing", "threading", "signal"}:
            raise ImportError(name)

for name in ("subprocess", "threading", "signal"):
    sys.modules.pop(name, None)
sys.meta_path.insert(0, OnlyNumpy())
del time.thread_time, _thread.start_new_thread

from course_utils.assess.judging import judge
from course_utils.bank import catalog
from course_utils.bank.questions import loss_gap

exercise = catalog.exercise("running_gap")
(part,) = loss_gap.QUESTION.drawn(0)[1].parts
print(judge(exercise, lambda a, b: numpy.log(a / b).cumsum()).state)
print(judge(exercise, lambda a, b: numpy.log(a / b).cumprod()).state)
print(judge(exercise, lambda a, b: a.cumsum(dim=0)).state)
print(judge(part, f"{part.reference:.3f}".replace(".", ",")).state)
"""


def test_the_judge_needs_only_numpy_and_no_thread_process_or_clock():
    assert run(sys.executable, "-c", ONLY_NUMPY).split() == ["right", "wrong", "crashed", "right"]
