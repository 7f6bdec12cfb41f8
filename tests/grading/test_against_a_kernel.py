"""A real kernel is the oracle: what its checks call right after Run All, the grader does too."""

import base64
import json
import os
import random
import re

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

from course_utils.grading import grade
from tests.helpers.classroom import (
    ESSAY,
    FILE,
    RIGHT,
    UNIT,
    Paper,
    make_course,
    read_rows,
    write_files,
    zipped,
)
from tests.helpers.copies import replace_in

pytestmark = pytest.mark.kernel
POINTS = {"world_loss": 1, "cat_gap": 1, "running_gap": 2}
GAP = RIGHT["running_gap"]
HELPER = b"import numpy as np\n\n\ndef gaps(a, b):\n    return np.log(a / b).cumsum()\n"
USES_HELPER = "def running_gap(a, b):\n    return helper.gaps(a, b)"
CHECK_WORLD = 'course.check("world_loss")'
# What the student's machine has, and the grader's lacks.
ONLY_THERE = {"only_there.py": b"ONE = 1\n"}


def notebooks(root):
    """Each student's files, and words that their note must have if the grader cannot agree."""

    def paper(**answers):
        return Paper(root, **RIGHT | answers)

    def mended(*sources):
        notebook = paper(world_loss="world_loss = 7")
        for source in sources:
            notebook.add(source, before="example-2-the-model-feeds-itself-1")
        return notebook

    def above(*sources, answer):
        notebook = paper(world_loss=answer)
        for source in sources:
            notebook.add(source, before="world_loss")
        return notebook

    forced = "example-1-the-teacher-feeds-every-step-4"
    assert "p_forced = " in paper().cell(forced)["source"]
    world = "p_forced = np.array([0.55, 0.75, 0.9, 0.65, 0.98])\nforced = -np.log(p_forced)"
    by_forced = "world_loss = forced.sum()"
    agree = {
        "plain": paper(),
        "wrong": paper(world_loss="world_loss = 7"),
        "mended-below": mended(f"world_loss = 1.442\n{CHECK_WORLD}"),
        "mended-twice": mended("world_loss = 8", CHECK_WORLD, "world_loss = 1.442", CHECK_WORLD),
        "mended-in-place": mended("world_loss -= 5.558", CHECK_WORLD),
        "mended-then-spoilt": mended("world_loss = 1.442", CHECK_WORLD, "world_loss = 0"),
        "check-in-a-loop": mended(f"for world_loss in (3, 1.442):\n    {CHECK_WORLD}"),
        "own-import-of-check": mended(
            "from course_utils import check\ncheck('world_loss')\nworld_loss = 1.442",
            "check('world_loss')",
        ),
        "underscore": above("0.721 * 2", answer="world_loss = _"),
        "two-underscores": above("1.442", "'no'", answer="world_loss = __"),
        "out": above("1.442", "'no'", answer="world_loss = Out[6]"),
        "underscore-number": above("1.442", answer="world_loss = _6"),
        "semicolon": above("1.442", "7;", answer="world_loss = _"),
        "writefile": above(
            "%%writefile mine.py\nX = 1.442", answer="from mine import X as world_loss"
        ),
        "run": above("%%writefile mine.py\nworld_loss = 1.442", answer="%run mine.py"),
        "star": above("%%writefile mine.py\nworld_loss = 1.442", answer="from mine import *"),
        "demo-answer": paper(running_gap=f"# demo: mine\n{GAP}"),
        "demo-helper": above(
            "# demo\ndef total():\n    return 1.442", answer="world_loss = total()"
        ),
        "demo-chain": above(
            "# demo\na = abs(0.721)", "# demo\nb = 2 * a", "c = b", answer="world_loss = c"
        ),
        "input": paper(running_gap=f"name = input('Who? ')\nprint(name)\n{GAP}"),
        "missing-package": paper(running_gap=f"import only_there\nonly_there.ONE\n{GAP}"),
        "missing-in-imports": paper(cat_gap="cat_gap = math.log(16)").edit(
            "top-2", source="import only_there\nimport math, numpy as np, course_utils as course"
        ),
        "timed": paper(world_loss="%%time\nworld_loss = 1.442"),
        "captured": paper(world_loss="%%capture\nworld_loss = 1.442"),
        "shell": above("said = !echo 1.442", answer="world_loss = float(said[0])"),
        "awaits": paper(world_loss="import asyncio\nworld_loss = await asyncio.sleep(0, 1.442)"),
        "streams": paper(
            world_loss="import sys\nsys.stdout.flush(), sys.stdout.name\n"
            "world_loss = float('1.442'.encode(sys.stdout.encoding).decode(sys.stderr.encoding))"
        ),
        "globals": paper(world_loss="globals()['world_loss'] = 1.442"),
        "walrus": paper(world_loss="print(world_loss := 1.442)"),
        "unpacked": paper(world_loss="world_loss, spare = 1.442, 0"),
        "edited-example": paper(world_loss=by_forced).edit(forced, source=world),
        "deleted-example": paper(world_loss=by_forced).add(world, before=forced).delete(forced),
        "moved-example": above(world, answer=by_forced).move(forced, before="top-1"),
        "own-file": above(
            "open('x.txt', 'w').write('1.442')", answer="world_loss = float(open('x.txt').read())"
        ),
        "early-answer": Paper(root)
        .add("\n".join(RIGHT.values()), before="world_loss")
        .delete("world_loss")
        .delete("cat_gap")
        .delete("running_gap"),
    }
    imports = paper(running_gap=f"import helper\n{USES_HELPER}")
    with_files = {
        "helper-beside": {FILE: imports, "helper.py": HELPER},
        "helper-of-helper": {FILE: imports, "helper.py": b"from more import *", "more.py": HELPER},
        "helper-in-unit": {f"{UNIT}/{FILE}": imports, f"{UNIT}/helper.py": HELPER},
        "helper-above": {
            f"{UNIT}/{FILE}": paper(
                running_gap=f"import sys\nsys.path.append('..')\nimport helper\n{USES_HELPER}"
            ),
            "helper.py": HELPER,
        },
        "helper-package": {
            FILE: paper(running_gap=f"from tools import helper\n{USES_HELPER}"),
            "tools/__init__.py": b"",
            "tools/helper.py": HELPER,
        },
        "data-beside": {
            FILE: paper(world_loss="import json\nworld_loss = json.load(open('p.json'))['x']"),
            "p.json": b'{"x": 1.442}',
        },
    }
    cannot = {
        "typed": (paper(world_loss="world_loss = float(input())"), "needs typed input"),
        "uses-missing": (
            paper(world_loss="import only_there\nworld_loss = 1.442 * only_there.ONE"),
            "needs a module (only_there)",
        ),
        "missing-inside": (
            paper(running_gap=GAP.replace("return", "import only_there; return")),
            "needs a module (only_there)",
        ),
        "own-setting": (
            paper(world_loss="import os\nworld_loss = float(os.environ['ONLY_THERE'])"),
            "saved check of world_loss says Right",
        ),
    }
    return (
        {name: ({FILE: each}, "") for name, each in (agree | mixtures(root)).items()}
        | {name: (files, "") for name, files in with_files.items()}
        | {name: ({FILE: each}, words) for name, (each, words) in cannot.items()}
    )


def mixtures(root, count=12):
    """Seeded notebooks in which several habits meet."""
    rng, found = random.Random(0), {}
    preambles = ["", "# demo\n", "import only_there\n", "input()\n", "%matplotlib inline\n"]
    for number in range(count):
        paper = Paper(root)
        for name, right in RIGHT.items():
            answer = rng.choice(preambles) + rng.choice([right, right, f"{name} = 7"])
            place = rng.choice(["own cell", "above the check", "at the end"])
            if place == "own cell":
                paper.edit(name, source=answer)
            elif place == "above the check":
                paper.add(answer, before=f"{name}-check")
            else:
                paper.edit(name, source=f"{name} = 7").add(f"{answer}\ncourse.check({name!r})")
        found[f"mixture-{number}"] = paper
    return found


class Kernel:
    """One real kernel, wiped between notebooks, with somebody at the keyboard."""

    def __init__(self, packages):
        path = os.pathsep.join([str(packages), os.environ.get("PYTHONPATH", "")])
        env = os.environ | {"PYTHONPATH": path.rstrip(os.pathsep), "ONLY_THERE": "1.442"}
        self.manager, self.client = start_new_kernel(env=env, startup_timeout=300)
        self.execute("import sys; sys.kept = list(sys.path); sys.dont_write_bytecode = True", False)

    def execute(self, source, counted=True):
        outputs = []
        reply = self.client.execute_interactive(
            source,
            store_history=counted,
            allow_stdin=True,
            stdin_hook=lambda _: self.client.input("1.442"),
            output_hook=lambda message: outputs.append(message["content"]),
            timeout=300,
        )
        # A lesson's own cell may fail once its example is edited. The student runs on past it.
        assert counted or reply["content"]["status"] == "ok"
        return [each["data"].get("text/plain", "") for each in outputs if "data" in each]

    def run_all(self, path):
        """Saves the notebook with what its checks said, and returns the names called right."""
        self.execute(
            "get_ipython().reset(new_session=True)\n"
            f"import os, sys; os.chdir({str(path.parent)!r}); sys.path[:] = sys.kept\n"
            "sys.path_importer_cache.clear()\n"
            "for _name in 'mine helper more tools tools.helper'.split():\n"
            "    sys.modules.pop(_name, None)\n"
            "del os, sys\n"
            # Drawing takes most of a lesson's time, and decides nothing.
            "from course_utils.plots.style import Picture; Picture.png = lambda self: ''",
            counted=False,
        )
        notebook, said = json.loads(path.read_bytes()), []
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                texts = self.execute(cell["source"])
                cell["outputs"] = [
                    nbformat.v4.new_output("display_data", {"text/plain": t}) for t in texts
                ]
                said += texts
        path.write_text(json.dumps(notebook), encoding="utf-8")
        return set(re.findall(r"^(\w+): Right\.", "\n".join(said), re.MULTILINE))


@pytest.mark.long
def test_the_grader_agrees_with_the_students_kernel_or_says_why_not(tmp_path):
    root = make_course(tmp_path / "course")
    students, seen = notebooks(root), {}
    kernel = Kernel(write_files(tmp_path / "packages", ONLY_THERE))
    try:
        for student, (files, _) in students.items():
            home = write_files(tmp_path / "homes" / student, files)
            seen[student] = kernel.run_all(next(home.rglob(FILE)))
            write_files(tmp_path / "in" / student, {n: (home / n).read_bytes() for n in files})
    finally:
        kernel.client.stop_channels()
        kernel.manager.shutdown_kernel(now=True)
    unsure = {name for name, right in seen.items() if right != set(POINTS)}
    assert {name for name in unsure if "mixture" not in name} == {"wrong"}

    grade(tmp_path / "in", tmp_path / "out", root=root)
    rows = {row["student"]: row for row in read_rows(tmp_path / "out/grades.csv")}
    deserved = {name: sum(POINTS[each] for each in right) for name, right in seen.items()}
    differing = {name for name in students if float(rows[name]["score"]) != deserved[name]}
    assert differing == {name for name, (_, words) in students.items() if words}
    for name, (_, words) in students.items():
        assert words in rows[name]["note"], name
        assert "no notebook uses it" not in rows[name]["note"], name


def test_what_could_not_be_used_always_gets_a_note(tmp_path):
    root = make_course(tmp_path / "course")
    paper, picture = Paper(root, **RIGHT), {"i.png": {"image/png": base64.b64encode(b"x").decode()}}
    pasted = Paper(root, ESSAY, why="![i.png](attachment:i.png)").edit("why", attachments=picture)
    students = {
        "script": ({"lesson2.py": b"world_loss = 1.442", "e.ipynb": pasted}, "lesson2.py is not"),
        "tar": ({FILE: paper, "rest.tar.gz": b"\x1f\x8b"}, "rest.tar.gz is not"),
        "packed": ({"w.zip": zipped({FILE: paper, "a/b.pdf": b"%PDF"})}, "w.zip/a/b.pdf is not"),
        "many": ({FILE: paper} | {f"{n}.docx": b"PK" for n in range(9)}, "8.docx"),
        "large": ({FILE: paper, "film.mp4": bytes(6_000_000)}, "film.mp4 is not"),
        "picture": ({"e.ipynb": pasted}, "why holds a picture"),
        "old-edition": (
            {
                FILE: Paper(root, world_loss="world_loss = 1")
                .delete("cat_gap")
                .delete("cat_gap-check")
                .delete("example-3-measuring-the-harm-9")
            },
            "not have cat_gap",
        ),
        "lab": ({FILE: paper, "two-lanes-1.csv": b"format\n"}, ""),
    }
    for student, (files, _) in students.items():
        write_files(tmp_path / "in" / student, files)
    grade(tmp_path / "in", tmp_path / "out", root=root)
    page = (tmp_path / "out/class.html").read_text("utf-8")
    for student, (_, words) in students.items():
        entry = re.search(rf"<dt>{student}</dt>.*?</ul>", page, re.DOTALL)
        assert (words in entry[0]) if words else not entry, student


def test_further_checks_are_not_further_guesses_where_the_tests_are_hidden(tmp_path):
    root = make_course(tmp_path / "course")
    paper = Paper(root, ESSAY, twice="twice = 1")
    for guess in range(2, 7):
        paper.add(f"twice = {guess}\ncourse.check('twice')")
    grade(write_files(tmp_path / "in", {"ann.ipynb": paper}), tmp_path / "out", root=root)
    assert read_rows(tmp_path / "out/grades.csv")[0]["score"] == "0"


def test_a_lessons_demonstration_runs_only_for_an_answer_that_needs_it(tmp_path):
    root = make_course(tmp_path / "course")
    demo = "# %%\n# demo\nopen('ran', 'w').close()\ntwo = 2\n\n# %% [markdown]\n# Set"
    replace_in(root / "solutions" / UNIT / f"{ESSAY}.py", "# %% [markdown]\n# Set", demo)
    answers = {"needs": "twice = 2 * two", "not": "import os\ntwice = 4 + os.path.exists('ran')"}
    files = {f"{name}.ipynb": Paper(root, ESSAY, twice=answer) for name, answer in answers.items()}
    grade(write_files(tmp_path / "in", files), tmp_path / "out", root=root)
    assert [row["score"] for row in read_rows(tmp_path / "out/grades.csv")] == ["1", "1"]
