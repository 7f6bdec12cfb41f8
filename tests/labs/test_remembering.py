"""Answers outside the answer cells, across reloads, restarts and days, in real JupyterLab."""

import json
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from course_utils.support import layout
from course_utils.work.start import copy_lessons
from tests.helpers.browsing import Binder
from tests.helpers.copies import replace_in
from tests.labs.test_coming_back import visible

pytestmark = pytest.mark.kernel
LESSON = "07-self-test"


def choose(lab, cell, letter):
    lab.controls(cell).get_by_role("button", name=letter, exact=True).first.click()
    expect(lab.controls(cell)).to_contain_text(f"{letter} is")


def miss_a_drill(lab):
    entry = lab.controls("Drills()").get_by_role("textbox")
    entry.fill("99")
    entry.press("Enter")
    expect(lab.controls("Drills()")).to_contain_text("✗ missed")


def next_day(lab, lesson):
    lab.command("docmanager:save")
    lab.page.evaluate("() => window.jupyterapp.serviceManager.sessions.shutdownAll()")
    lab.page.goto("about:blank")
    lab.open(lesson)


@pytest.fixture
def lab(lab):
    lab.page.set_viewport_size({"width": 1280, "height": 5000})  # Jupyter draws only what shows
    return lab


def test_answers_given_after_a_reload_are_there_next_day(lab):
    lab.run_all(LESSON)
    lab.command("docmanager:save")
    lab.open(LESSON)  # a reload: the kernel lives on
    choose(lab, "course.self_test(", "B")
    miss_a_drill(lab)
    next_day(lab, LESSON)
    expect(visible(lab, "B is right")).to_have_count(1)
    expect(visible(lab, "You answered 99")).to_have_count(1)
    lab.command("notebook:run-all-cells")
    expect(lab.controls("course.self_test(")).to_contain_text("B is right")

    # A week later, with one drill that was right then.
    file = lab.folder / "1-by-hand/course-progress.json"
    stored = json.loads(file.read_bytes())
    week_ago = stored["entries"]["drill/forced_loss"]["at"] - 7 * 86_400
    stored["entries"]["drill/schedule"] = {"streak": 2, "at": week_ago}
    file.write_text(json.dumps(stored))
    lab.command("notebook:run-all-cells")
    drills = lab.controls("Drills()")
    expect(drills).to_contain_text("↻ due again")
    expect(drills).to_contain_text("Review first")
    drills.get_by_role("button", name="Next problem").click()
    expect(drills).to_contain_text("ε(k) = max(")


def test_after_a_restart_a_control_gives_way_to_advice(lab):
    page = lab.run_all("00-start")
    choose(lab, "course.forecast(", "C")
    expect(page.get_by_role("slider")).to_be_visible()
    page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(visible(lab, "run this cell again")).to_have_count(page.locator(".course-live").count())
    expect(page.get_by_role("slider")).to_be_hidden()
    lab.command("notebook:run-all-cells")
    expect(lab.controls("course.forecast(")).to_contain_text("C is right")
    expect(visible(lab, "run this cell again")).to_have_count(0)


@pytest.mark.long
def test_on_binder_the_pack_holds_all_that_was_touched(browser, tmp_path):
    course = tmp_path / "course"
    (course / layout.PACKAGE.name).mkdir(parents=True)
    shutil.copytree(layout.NOTEBOOKS, course / "notebooks")
    copy_lessons(course / "work")
    replace_in(course / "notebooks/1-by-hand/02-cascade-and-gap.ipynb", "gap = ...", "gap = 1")
    with Binder(browser, course / "work") as lab:
        lab.run_all("00-start")
        choose(lab, "course.forecast(", "A")
        lab.command("docmanager:save")
        page = lab.run_all(LESSON)
        miss_a_drill(lab)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download my work").click()
        with zipfile.ZipFile(download.value.path()) as pack:
            lessons = {name.partition("/")[2][:2] for name in pack.namelist() if ".ipynb" in name}
            entries = json.loads(pack.read("1-by-hand/course-progress.json"))["entries"]
    assert lessons == {"00", "02", "07"}
    assert set(entries) == {"forecast/flawless-outputs", "drill/forced_loss"}
