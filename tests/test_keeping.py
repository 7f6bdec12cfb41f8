"""The reminder on Binder: silent elsewhere, and one click downloads even unsaved work."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from browsing import Lab
from playwright.sync_api import expect

from course_utils import layout
from course_utils.labs.download import BINDER_VARIABLES

BINDER = {"BINDER_REPO_URL": "a-repository"}
LESSON = "02-cascade-and-gap"


@pytest.mark.parametrize("extra", [{}, BINDER | {"NBGRADER_EXECUTION": "autograde"}])
def test_off_binder_and_under_grading_it_shows_nothing_and_imports_next_to_nothing(extra):
    code = (
        "import sys, course_utils as course; before = set(sys.modules);"
        "assert course.keep_your_work() is None; print(*sorted(set(sys.modules) - before))"
    )
    env = {name: value for name, value in os.environ.items() if name not in BINDER_VARIABLES}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env | extra, text=True)
    assert printed.split() == ["course_utils.labs", "course_utils.labs.download"]


def open_reminder(lab):
    page = lab.open(LESSON)
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Binder keeps nothing")).to_be_visible()
    return page


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download my work").click()
    return started.value


def answer_in(text):
    return next("".join(c["source"]) for c in json.loads(text)["cells"] if c["id"] == "world_loss")


@pytest.mark.kernel
def test_one_click_downloads_unsaved_work_and_a_new_binder_restores_it(browser, tmp_path):
    saved = tmp_path / "download.zip"
    with Lab(browser, tmp_path / "first" / "work", BINDER) as lab:
        page = open_reminder(lab)
        page.get_by_role("button", name="Download my work").click()
        expect(page.get_by_text("There is nothing to pack")).to_be_visible()
        for answer in ("world_loss = 1.0", "world_loss = 1.442"):
            lab.cell("world_loss = ").locator(".cm-content").fill(answer)
            download(page).save_as(saved)
            with zipfile.ZipFile(saved) as archive:
                assert answer_in(archive.read(f"1-by-hand/{LESSON}.ipynb")) == answer

        (lab.folder / "notes.txt").write_text("")
        lab.command("docmanager:open", {"path": "notes.txt"})
        page.locator(".jp-FileEditor .cm-content").fill("unsaved, in another tab")
        page.get_by_role("tab", name=LESSON).click()
        download(page).save_as(saved)
        with zipfile.ZipFile(saved) as archive:
            assert archive.read("notes.txt") == b"unsaved, in another tab"

    with Lab(browser, tmp_path / "second" / "work", BINDER) as lab:
        page = open_reminder(lab)
        (tmp_path / "other.zip").write_text("not a zip")
        for file, reply in [
            (tmp_path / "other.zip", "is not a zip file"),
            (saved, ".ipynb: restored"),
        ]:
            with page.expect_file_chooser() as chooser:
                page.get_by_role("button", name="Restore from a file").click()
            chooser.value.set_files(file)
            expect(page.get_by_text(reply)).to_be_visible()
        page.get_by_role("menuitem", name="File").click()
        page.get_by_role("menuitem", name="Reload Notebook from Disk").click()
        page.locator(".jp-Dialog").get_by_role("button", name="Reload").click()
        expect(lab.cell("world_loss = 1.442")).to_be_attached()
        on_disk = layout.lessons(lab.folder)[LESSON].read_text("utf-8")
        assert answer_in(on_disk) == "world_loss = 1.442"
