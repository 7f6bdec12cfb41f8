"""The built site, in Chromium. One file, so that one process builds the site once."""

import html
import json
import re
import shutil
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from playwright.sync_api import expect

from course_utils.bank import catalog
from course_utils.bench.site import is_python
from course_utils.browser.session import PageSession
from course_utils.exam.mock import mock_paper
from course_utils.grading import grade
from course_utils.lessons.source import read_specs
from course_utils.site.building import build_site
from course_utils.site.pages import runs_in_a_browser
from course_utils.site.serving import served
from course_utils.support import layout
from course_utils.support.layout import ONE_SITTING
from course_utils.work import progress
from course_utils.work.packing import pack, restore
from tests.helpers.classroom import read_rows
from tests.helpers.copies import copy_course, module, replace_in
from tests.helpers.leaks import leaks_in
from tests.released.fixtures import RELEASE_1, RELEASE_2
from tests.site import verdicts
from tests.site.reader import SITTING, Reader

pytestmark = [pytest.mark.kernel, pytest.mark.long]
CASCADE = "02-cascade-and-gap"
HOSTILE = '<img src=x onerror="document.title=1"></textarea></script> é'


def test_one_sitting_from_the_first_forecast_to_the_gradebook(reader, tmp_path):
    page = reader.open(ONE_SITTING)
    for question in page.locator(".course-question").all():
        question.get_by_role("button").first.click()
        expect(question.locator(".course-reply")).not_to_be_empty()
    for exercise, code in SITTING.items():
        expect(reader.check(exercise, code)).to_contain_text("Right")
    expect(page.get_by_text("run_alone: using your version")).to_be_visible()

    wrong = reader.check("word_loss", "def word_loss(p):\n    return -np.log(p)")
    expect(wrong).to_contain_text("Add them up")
    wrong.get_by_role("button", name="Hint 1 of 2").click()
    expect(wrong).to_contain_text("holds the loss of each step")
    endless = "def next_input(true_token, own_token, coin, epsilon):\n    while True:\n        pass"
    expect(reader.check("next_input", endless)).to_contain_text("still running after")
    reader.check("next_input", SITTING["next_input"])
    reader.check("dog_gap", "while True:\n    pass")
    expect(reader.cell("dog_gap")).to_have_class(re.compile("course-waiting"))
    page.get_by_role("textbox", name="Your written answer").fill(HOSTILE)  # the page still responds
    reader.stop("dog_gap")
    expect(reader.check("dog_gap", SITTING["dog_gap"])).to_contain_text("Right")

    reader.wait_for_python()
    for control in page.get_by_role("slider").all():
        picture = control.locator("xpath=ancestor::*[@class='course-output']//img")
        before = picture.get_attribute("src")
        control.press("ArrowLeft")
        expect(picture).not_to_have_attribute("src", before)
    expect(page.get_by_alt_text("ε = 0.4 and noise 1.5")).to_be_visible()
    expect(page.locator(".course-frame")).to_have_count(0)  # every picture was drawn live

    page.reload()
    expect(page.locator(".course-marks")).to_have_text("Checked here: 7 of 9 points")
    expect(page.locator(".course-question [aria-pressed=true]")).to_have_count(6)
    expect(page.get_by_role("textbox", name="Your written answer")).to_have_value(HOSTILE)
    (tmp_path / "in/ann").mkdir(parents=True)
    packed = reader.download(tmp_path / "in/ann")
    grade(tmp_path / "in", tmp_path / "out")
    assert [row["score"] for row in read_rows(tmp_path / "out/grades.csv")] == ["7"]

    root = copy_course(tmp_path / "course", "one-*")
    restore(packed.read_bytes(), packed.name, root / "submitted/ann")
    notebook = nbformat.read(layout.lessons(root / "submitted/ann")[ONE_SITTING], 4)
    nbformat.validate(notebook)
    assert HOSTILE in [cell.source for cell in notebook.cells]
    (remembered,) = (root / "submitted/ann").rglob(f"{progress.NAME}*.json")
    assert progress.read(remembered)["forecast/sitting-cascade"]["choice"] == 0
    for command in ("generate_assignment 0-one-sitting -f", "autograde 0-one-sitting", "export"):
        module("nbgrader", *command.split(), cwd=root)
    assert [float(row["score"]) for row in read_rows(root / "grades.csv")] == [7]


def test_before_python_a_page_is_small_and_its_controls_work(reader):
    reader.window.route("**/worker.js*", lambda route: route.abort())
    page = reader.open(ONE_SITTING)
    expect(page.locator(".course-alerts")).to_contain_text("Python could not start")
    assert 0 < sum(size for _, size in reader.host.sent) < 1e6
    frame = page.locator(".course-frame img").first
    before = frame.get_attribute("src")
    page.get_by_role("slider", name="sentence").press("ArrowLeft")
    expect(frame).not_to_have_attribute("src", before)
    held_back = page.locator(".course-output", has=page.get_by_alt_text("3.750"))
    expect(held_back).to_be_hidden()
    page.get_by_role("button", name="About the same").press("Enter")
    expect(page.get_by_text("three losses are higher")).to_be_visible()
    expect(held_back).to_be_visible()
    reader.window.unroute("**/worker.js*")
    expect(reader.check("dog_gap", SITTING["dog_gap"])).to_contain_text("Right")


def test_two_tabs_keep_each_others_answers(reader):
    first = reader.open(ONE_SITTING)
    reader.page = reader.window.new_page()
    reader.open(ONE_SITTING)
    reader.write("dog_gap", "dog_gap = 2")
    reader.page = first
    reader.write("word_loss", "word_loss = 1")
    for tab in reader.window.pages:
        reader.page = tab
        expect(reader.editor("dog_gap")).to_have_text("dog_gap = 2")
        reader.page.reload()
        expect(reader.editor("dog_gap")).to_have_text("dog_gap = 2")
        expect(reader.editor("word_loss")).to_have_text("word_loss = 1")
    reader.cell("dog_gap").get_by_role("button", name="Reset").click()
    expect(reader.editor("dog_gap")).to_contain_text("...")
    reader.cell("dog_gap").get_by_text("What you had here before").click()
    reader.cell("dog_gap").get_by_role("button", name="Use this again").click()
    expect(reader.editor("dog_gap")).to_have_text("dog_gap = 2")


def test_a_new_edition_keeps_answers_and_edits_of_cells_that_it_has_changed(
    browser, site, tmp_path
):
    folder = shutil.copytree(site, tmp_path / "course")
    with served(folder) as host:
        reader = Reader(browser, host)
        reader.open(ONE_SITTING)
        reader.write("dog_gap", "dog_gap = 2")
        key = reader.page.locator(".course-code", has_text="for epoch").get_attribute("data-key")
        reader.write(key, "print('my own schedule')")
        path = folder / "0-one-sitting/one-sitting.html"
        text = path.read_text("utf-8").replace(key, "rewritten-1").replace("the dots", "these dots")
        path.write_text(text, "utf-8")
        reader.open(ONE_SITTING, "?edition=2")
        expect(reader.editor("word_loss")).to_contain_text("these dots")
        expect(reader.editor("dog_gap")).to_have_text("dog_gap = 2")
        expect(reader.editor(key)).to_have_text("print('my own schedule')")
        expect(reader.editor("rewritten-1")).to_contain_text("for epoch")
        reader.window.close()


def test_work_that_the_browser_will_not_store_is_announced_and_can_be_downloaded(reader, tmp_path):
    reader.window.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page = reader.open(CASCADE)
    warning = page.get_by_text("This browser is not storing your work")
    expect(warning).to_be_hidden()
    reader.write("cat_gap", "cat_gap = 0.123")
    expect(warning).to_be_visible()
    with zipfile.ZipFile(reader.download(tmp_path)) as archive:
        assert b"cat_gap = 0.123" in archive.read(f"1-by-hand/{CASCADE}.ipynb")


def test_a_pack_from_jupyter_opens_and_loses_nothing_on_either_side(reader, tmp_path):
    work = shutil.copytree(layout.NOTEBOOKS, tmp_path / "work")
    replace_in(layout.lessons(work)[CASCADE], "cat_gap = ...", "cat_gap = 0.5")
    notebook = nbformat.read(layout.lessons(work)[CASCADE], 4)
    shown = f"from IPython.display import HTML\nHTML({HOSTILE!r})"
    notebook.cells[3:3] = [nbformat.v4.new_code_cell(shown), nbformat.v4.new_markdown_cell(HOSTILE)]
    nbformat.write(notebook, layout.lessons(work)[CASCADE])
    (tmp_path / "pack.zip").write_bytes(pack(work).content)
    (tmp_path / "other.zip").write_text("no archive")

    page = reader.open(CASCADE)
    reader.write("cat_gap", "cat_gap = 0.123")
    expect(reader.open_pack(tmp_path / "other.zip")).to_contain_text("other.zip is")
    with page.expect_navigation():
        reader.open_pack(tmp_path / "pack.zip")
    expect(reader.editor("cat_gap")).to_contain_text("cat_gap = 0.5")
    expect(reader.cell("cat_gap").locator("details")).to_contain_text("cat_gap = 0.123")
    reader.wait_for_python()
    assert page.title() != "1" and not page.locator("[onerror]").count()
    restore(reader.download(tmp_path).read_bytes(), "pack", tmp_path / "back")
    back = nbformat.read(layout.lessons(tmp_path / "back")[CASCADE], 4)
    assert sorted(c.source for c in back.cells) == sorted(c.source for c in notebook.cells)


@pytest.mark.parametrize("release", [RELEASE_1, RELEASE_2])
def test_a_released_pack_keeps_every_answer_through_the_site(reader, release, tmp_path):
    def answers(content, folder):
        restore(content, "pack", folder)
        cells = (
            c for path in layout.lessons(folder).values() for c in nbformat.read(path, 4).cells
        )
        return {c.source for c in cells if c.metadata.get("nbgrader", {}).get("solution")}

    page = reader.open(CASCADE)
    with page.expect_navigation():
        reader.open_pack(release / "pack.zip")
    before = answers((release / "pack.zip").read_bytes(), tmp_path / "before")
    assert before and before <= answers(reader.download(tmp_path).read_bytes(), tmp_path / "after")


def test_cards_and_drills_are_remembered(reader):
    page = reader.open("07-self-test")
    reader.wait_for_python()
    cards, drills = (page.locator(".course-cell", has_text=t) for t in ("recall_cards(", "Drills("))
    cards.get_by_role("textbox", name="Answer").first.fill("0,899")
    cards.get_by_role("textbox", name="Answer").first.press("Enter")
    expect(cards).to_contain_text("Card 2.")
    drills.get_by_role("textbox", name="Answer").fill("99")
    drills.get_by_role("button", name="Check").click()
    expect(drills).to_contain_text("too large")
    page.reload()
    reader.wait_for_python()
    expect(cards).to_contain_text("Card 2.")
    expect(drills).to_contain_text("missed")


def test_a_mock_exam_is_drawn_kept_and_marked(reader):
    page = reader.open("22-mock-exam")
    page.get_by_role("button", name="Create a mock exam").click()
    page.get_by_role("link", name="mock-exam-1.ipynb").click()
    name = page.locator(".course-answer").first.get_attribute("data-key")
    stored = page.evaluate("Object.keys(localStorage)")
    (seed,) = re.findall(r"mock-keys/(\w+)\.json", " ".join(stored))
    part = mock_paper(int(seed, 16)).parts[name]
    answer = part.reference if part.form == "function" else f"{name} = {part.reference!r}"
    expect(reader.check(name, answer)).to_contain_text("the right form")
    page.reload()
    page.get_by_role("button", name="Finish").click()
    page.get_by_role("button", name="Mark these answers").click()
    expect(page.get_by_text(f"Your mark: {part.points:g} of")).to_be_visible()


def test_an_exercise_that_needs_torch_links_to_colab_and_binder(reader):
    page = reader.open("08-write-the-decoder")
    note = page.locator(".course-answer", has_text="needs PyTorch").first
    assert "notebooks/2-train/08-" in note.get_by_role("link", name="Colab").get_attribute("href")
    expect(note.get_by_role("link", name="Binder")).to_be_visible()
    expect(note.get_by_role("button")).to_have_count(0)


def test_every_known_answer_gets_the_same_verdict_as_in_cpython(reader):
    sources = layout.lessons(layout.SOLUTIONS, ".py")
    calls = [f"on_the_questions({place!r}, {s})" for place in ("drill", "mock") for s in (0, 2**39)]
    for lesson, built in catalog.lessons().items():
        if names := list(filter(runs_in_a_browser, built["exercises"])):
            specs = read_specs(sources[lesson])
            calls += [f"on_an_exercise({specs.program(name)!r})" for name in names]
    assert len(calls) > 30
    reader.page.goto(reader.host.address)
    reader.python(Path(verdicts.__file__).read_text("utf-8"))
    assert reader.python("import numpy\nnumpy.array(1).itemsize") == "4"
    for call in calls:
        there = reader.python(
            f"import IPython, json\nIPython.display.Pretty(json.dumps([*{call}]))"
        )
        assert json.loads(there) == list(eval(call, vars(verdicts))), call


def assert_holds_no_secret(site):
    for path in site.rglob("*"):
        if path.suffix in (".html", ".js", ".json", ".txt"):
            markup = path.read_text("utf-8")
            assert not leaks_in(html.unescape(markup)), path
            assert not leaks_in(html.unescape(re.sub("<[^>]+>", "", markup))), path
    with zipfile.ZipFile(site / "_course/course.zip") as archive:
        for name in archive.namelist():
            assert not leaks_in(archive.read(name).decode(), "course_utils" in name), name


@pytest.mark.parametrize("lesson", layout.lessons())
def test_a_lessons_first_cell_does_not_stop_a_python_without_torch(lesson, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    session = SimpleNamespace(shell=SimpleNamespace(user_ns={}))
    cells = nbformat.read(layout.lessons()[lesson], 4).cells
    PageSession.prepare(session, next(cell.source for cell in cells if cell.cell_type == "code"))
    assert "course" in session.shell.user_ns and "torch" not in session.shell.user_ns


def test_it_holds_no_secret_and_can_be_searched(reader, site):
    assert_holds_no_secret(site)
    reader.page.goto(f"{reader.host.address}search.html?q=cascade")
    expect(reader.page.locator("#search-results")).to_contain_text("02")
    expect(reader.open(CASCADE).locator("math").first).to_be_visible()


def browser_solutions(lesson):
    cells = nbformat.read(layout.lessons(layout.SOLUTIONS)[lesson], 4).cells
    names = filter(runs_in_a_browser, catalog.lessons()[lesson]["exercises"])
    sources = {cell.id: cell.source for cell in cells}
    return {name: sources[name] for name in names}


@pytest.mark.slow
def test_every_page_of_the_whole_site(browser, tmp_path):
    build_site(tmp_path / "course")
    assert_holds_no_secret(tmp_path / "course")
    with served(tmp_path / "course") as host:
        for lesson in layout.lessons():
            host.sent.clear()
            reader = Reader(browser, host, viewport={"width": 375, "height": 700}, is_mobile=True)
            page = reader.open(lesson)
            page.wait_for_load_state("networkidle")
            assert sum(size for path, size in host.sent if not is_python(path)) < 1e6, lesson
            if page.locator(".course-actions").count():
                reader.wait_for_python()
            for name, solution in browser_solutions(lesson).items():
                expect(reader.check(name, solution)).to_contain_text("Right")
            assert page.locator(".course-error").all_inner_texts() == [], lesson
            assert page.evaluate("document.documentElement.scrollWidth") <= 375, lesson
            assert all(len(each.get_attribute("alt")) > 20 for each in page.locator("img").all())
            assert not reader.refused and not reader.errors, lesson
            reader.window.close()
