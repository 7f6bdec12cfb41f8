"""The buttons on Binder, under its settings. They are silent elsewhere."""

import json
import os
import random
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from course_utils.labs.binder import BINDER_VARIABLES
from course_utils.work.start import copy_lessons
from tests.helpers.browsing import Binder
from tests.helpers.classroom import FILE, LESSON, UNIT, zipped

BINDER = {"BINDER_REPO_URL": "a-repository"}
PATH = f"{UNIT}/{FILE}"
OTHER_LESSON = "01-loss-curve"
OTHER_PATH = f"{UNIT}/{OTHER_LESSON}.ipynb"
ANSWERS = {PATH: "world_loss", OTHER_PATH: "p_from_loss"}
NOTEBOOK_7 = "notebooks"


@pytest.mark.parametrize("extra", [{}, BINDER | {"NBGRADER_EXECUTION": "autograde"}])
def test_off_binder_and_under_grading_it_shows_nothing_and_imports_next_to_nothing(extra):
    code = (
        "import sys, course_utils as course; before = set(sys.modules);"
        "assert course.keep_your_work() is None; print(*sorted(set(sys.modules) - before))"
    )
    env = {name: value for name, value in os.environ.items() if name not in BINDER_VARIABLES}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env | extra, text=True)
    assert printed.split() == ["course_utils.labs", "course_utils.labs.binder"]


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with Binder(browser, tmp_path_factory.mktemp("binder") / "work") as running:
        yield running


@pytest.fixture
def binder(server):
    """The one server, with blank lessons and no page or kernel left from another test."""
    for page in server.window.pages:
        page.close()
    for session in json.loads(server.api("sessions")):
        server.window.request.delete(
            f"{server.url}/api/sessions/{session['id']}?token={server.token}"
        )
    for path in server.folder.rglob("*.*"):
        if path.is_file():
            path.unlink()
    copy_lessons(server.folder)
    server.page = server.window.new_page()
    return server


def run_first_cell(page):
    page.locator(".jp-CodeCell .cm-content:visible").first.click()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("button", name="Download my work")).to_be_visible()
    return page


def open_both(binder, route):
    """The pages of the lesson and of the other lesson. JupyterLab has both in one."""
    other = run_first_cell(binder.open(OTHER_LESSON, route))
    if route == NOTEBOOK_7:
        binder.page = binder.window.new_page()
        binder.open(LESSON, route)
    else:
        binder.command("docmanager:open", {"path": PATH})
        binder.wait_for_kernel(PATH)
    return run_first_cell(binder.page), other


def answer_cell(page, path, action, value=None):
    """Act on the answer as an open lesson holds it, whether or not it is on the screen."""
    script = """([path, id, action, value]) => {
        const panel = [...jupyterapp.shell.widgets('main')].find(w => w.context?.path === path)
        return panel.model.sharedModel.cells.find(cell => cell.id === id)[action](value) }"""
    return page.evaluate(script, [path, ANSWERS[path], action, value])


def write(page, path, source):
    answer_cell(page, path, "setSource", source)


def shown(page, path):
    return answer_cell(page, path, "getSource")


def answer_in(notebook):
    cells = json.loads(notebook)["cells"]
    return next("".join(cell["source"]) for cell in cells if cell["id"] in ANSWERS.values())


def pack_of(folder, answers, extra=None):
    files = {"course-pack.json": b'{"format": 1}'} | (extra or {})
    for path, source in answers.items():
        notebook = json.loads((folder / path).read_bytes())
        next(cell for cell in notebook["cells"] if cell["id"] == ANSWERS[path])["source"] = source
        files[path] = json.dumps(notebook).encode()
    return zipped(files)


def status(page):
    return page.locator("#course-work-status")


def download(page, words="✓ Packed."):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download my work").click()
    expect(status(page)).to_contain_text(words)
    with zipfile.ZipFile(started.value.path()) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def restore(page, content, words="✓ Restored.", name="pack.zip"):
    if status(page).count():
        status(page).get_by_role("button", name="Close").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Restore from a file").click()
    chooser.value.set_files({"name": name, "mimeType": "application/zip", "buffer": content})
    expect(page.locator("#course-work-status:not(.course-busy)")).to_be_visible()
    assert words in status(page).inner_text()


def restart_kernel(page):
    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")


@pytest.mark.kernel
@pytest.mark.parametrize("route", ["lab/tree", NOTEBOOK_7])
@pytest.mark.long
def test_work_comes_and_goes_whatever_became_of_the_kernel_and_the_page(binder, route):
    page, other = open_both(binder, route)
    restart_kernel(page)
    assert {PATH, OTHER_PATH} <= download(page).keys()  # a lesson that was run counts as begun

    page.reload()
    binder.wait_for_kernel(PATH)
    restore(page, pack_of(binder.folder, {PATH: "world_loss = 1", OTHER_PATH: "p_from_loss = 2"}))
    assert (shown(page, PATH), shown(other, OTHER_PATH)) == ("world_loss = 1", "p_from_loss = 2")

    write(page, PATH, "world_loss = 3")
    autosaved = "!jupyterapp.shell.currentWidget.model.dirty"
    page.wait_for_function(f"document.querySelector('.jp-Dialog') || {autosaved}", polling=200)
    assert not page.locator(".jp-Dialog").count()
    assert answer_in((binder.folder / PATH).read_bytes()) == "world_loss = 3"

    page.evaluate(
        """() => { jupyterapp.shell.currentWidget.sessionContext.session.kernel
            .requestExecute({code: 'import time; time.sleep(1000)'}) }"""
    )
    write(page, PATH, "world_loss = 4")
    write(other, OTHER_PATH, "p_from_loss = 5")
    files = download(page)
    assert [answer_in(files[path]) for path in ANSWERS] == ["world_loss = 4", "p_from_loss = 5"]

    if route == NOTEBOOK_7:
        a_tab_without_buttons_is_named(binder, page, other)


def a_tab_without_buttons_is_named(binder, page, other):
    # A lesson from elsewhere is not trusted, so the script in its output does not run.
    foreign = (binder.folder / OTHER_PATH).read_text("utf-8").replace("loss = 5", "loss = 6")
    (binder.folder / UNIT / "01-copy.ipynb").write_text(foreign, "utf-8")
    binder.page = other
    binder.open("01-copy", NOTEBOOK_7)
    expect(other.get_by_text("Run this cell to get the buttons")).to_be_visible()
    download(page, f"may be missing.{UNIT}/01-copy.ipynb is open in another browser tab")
    packed = pack_of(binder.folder, {}, {"notes.txt": b"mine"})
    restore(page, packed, "is open in another browser tab")
    assert not (binder.folder / "notes.txt").exists()
    other.close()
    restore(page, packed, "notes.txt: restored")


@pytest.mark.kernel
@pytest.mark.long
def test_nothing_unsaved_is_lost_and_each_failure_is_named(binder):
    page = binder.open(LESSON)
    page.evaluate("window.app = jupyterapp; delete window.jupyterapp")  # as without the setting
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("If none appear")).to_be_visible()
    expect(page.get_by_role("button", name="Download my work")).to_be_hidden()
    page.evaluate("() => { window.jupyterapp = app }")

    run_first_cell(page)
    restore(page, b"text", '<b>"a".zip is not a zip file', name='<b>"a".zip')

    write(page, PATH, "world_loss = 1")
    large = random.Random(0).randbytes(8_000_000)  # in base64, more than one message holds
    packed = pack_of(binder.folder, {PATH: "world_loss = 2"}, {"large.bin": large})
    restore(page, packed, f"{LESSON} (restored).ipynb")
    assert (binder.folder / "large.bin").read_bytes() == large
    (binder.folder / "large.bin").unlink()
    assert shown(page, PATH) == "world_loss = 1"
    beside = binder.folder / UNIT / f"{LESSON} (restored).ipynb"
    assert answer_in(beside.read_bytes()) == "world_loss = 2"

    # The file changes under an open lesson, as by `course restore` in a terminal.
    binder.command("docmanager:toggle-autosave")
    (binder.folder / "notes.txt").write_text("")
    binder.command("docmanager:open", {"path": "notes.txt"})
    page.locator(".jp-FileEditor .cm-content").fill("unsaved")
    page.get_by_role("tab", name=LESSON).click()
    write(page, PATH, "world_loss = 3")
    beside.replace(binder.folder / PATH)
    files = download(page, "changed on disk")
    binder.command("docmanager:toggle-autosave")
    answers = {answer_in(data) for name, data in files.items() if LESSON in name}
    assert answers == {"world_loss = 2", "world_loss = 3"}
    assert files["notes.txt"] == b"unsaved"

    run_first_cell(page).route("**/api/**", lambda request: request.abort())
    page.get_by_role("button", name="Download my work").dispatch_event("click")
    expect(status(page)).to_contain_text("The server does not answer")
