"""The published lessons on Colab. docs/authoring.md says how to make COURSE_COLAB_PYTHON."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from course_utils.authoring.launching import Repository
from course_utils.authoring.publish import publish
from course_utils.grading import grade
from course_utils.support import layout
from course_utils.work.stamps import is_edited
from tests.helpers.classroom import LESSON, RIGHT, read_rows, write_files
from tests.helpers.colab import classic_page, environment
from tests.helpers.copies import run

REPO = "https://github.com/owner/course"
COLABS_OWN = ["torch", "numpy", "ipywidgets", "ipython", "ipykernel"]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("github") / "course-HEAD"
    publish(folder, REPO)
    return folder


def lesson_in(copy, lesson):
    return nbformat.read(layout.lessons(copy / "notebooks")[lesson], 4)


def set_up_cell(notebook):
    return next(cell for cell in notebook.cells if cell.cell_type == "code")


def test_each_lesson_links_to_itself_on_colab_and_counts_as_untouched(copy):
    for path in layout.lessons(copy / "notebooks").values():
        notebook, place = nbformat.read(path, 4), path.relative_to(copy).as_posix()
        nbformat.validate(notebook)
        assert f"google.com/github/owner/course/blob/main/{place})" in notebook.cells[1].source
        assert "attachment:" not in json.dumps(notebook) and not is_edited(path)


def test_the_set_up_cell_does_nothing_elsewhere(copy, monkeypatch):
    calls, source = [], set_up_cell(lesson_in(copy, LESSON)).source
    monkeypatch.setattr("subprocess.run", lambda command, **_: calls.append(command))
    exec(source, {})
    assert not calls
    monkeypatch.setitem(sys.modules, "google.colab", None)
    exec(source, {})
    assert calls[0][-2:] == ["--no-deps", f"{REPO}/archive/HEAD.zip"]
    assert not set(COLABS_OWN) & set(calls[1])


@pytest.mark.kernel
def test_a_notebook_saved_by_colab_is_graded_like_any_other(copy, tmp_path):
    notebook = lesson_in(copy, LESSON)
    for cell in notebook.cells:
        cell.source = RIGHT.get(cell.id, cell.source)
        cell.metadata["id"] = cell.pop("id")
    notebook.metadata |= {"colab": {"provenance": []}, "widgets": {"a/b+json": {"model": {}}}}
    notebook.nbformat_minor = 0
    files = {f"ann/Copy_of_{LESSON.replace('-', '_')}.ipynb": json.dumps(notebook).encode()}
    grade(write_files(tmp_path / "in", files), tmp_path / "out")
    (row,) = read_rows(tmp_path / "out/grades.csv")
    assert (row["lesson"], row["score"], row["status"], row["note"]) == (LESSON, "4", "graded", "")


@pytest.fixture(scope="module")
def python(copy):
    """After the set-up cell has run there, with a zip on disk in place of GitHub's."""
    if "COURSE_COLAB_PYTHON" not in os.environ:
        pytest.skip("set COURSE_COLAB_PYTHON to an environment that is like Colab's")
    python = Path(os.environ["COURSE_COLAB_PYTHON"])
    archive = shutil.make_archive(str(copy), "zip", copy.parent, copy.name)
    source = set_up_cell(lesson_in(copy, LESSON)).source
    source = source.replace(Repository(REPO).package(), archive)
    report = f"from importlib.metadata import version; print(*map(version, {COLABS_OWN}))"
    run(python, "-m", "pip", "uninstall", "-y", "teacher-forcing-course", cwd=copy.parent)
    before = run(python, "-c", report)
    env = environment(python, copy.parent / "private")
    run(python, "-m", "IPython", "-c", source, env=env, cwd=copy.parent)
    assert run(python, "-c", report) == before and " 7.7." in before
    return python


def alone(copy, lesson, folder):
    """With no neighbours, and without the set-up cell, which has run already."""
    notebook = lesson_in(copy, lesson)
    notebook.cells.remove(set_up_cell(notebook))
    nbformat.write(notebook, folder / "lesson.ipynb")
    return folder / "lesson.ipynb"


@pytest.mark.slow
@pytest.mark.parametrize("lesson", layout.lessons())
def test_every_lesson_runs(copy, python, lesson, tmp_path):
    path, env = alone(copy, lesson, tmp_path), environment(python, tmp_path / ".private")
    run(python, "-m", "jupyter", "execute", "--inplace", path, env=env, cwd=tmp_path)
    outputs = [o for cell in nbformat.read(path, 4).cells for o in cell.get("outputs", [])]
    assert "Save a copy in Drive" in outputs[0].text
    assert not [o.text for o in outputs if o.get("name") == "stderr"]


def run_until(page, text):
    page.evaluate(
        """text => { const cells = Jupyter.notebook.get_cells()
            const last = cells.findIndex(c => c.cell_type == 'code' && c.get_text().includes(text))
            Jupyter.notebook.execute_cell_range(0, last + 1) }""",
        text,
    )
    return page.locator(".code_cell", has_text=text).first.locator(".output")


@pytest.mark.slow
def test_a_forecast_a_slider_a_check_and_a_hint(copy, python, browser, tmp_path):
    with classic_page(browser, python, alone(copy, "00-start", tmp_path)) as page:
        check = run_until(page, 'check("steps_needed")')
        check.get_by_role("button", name="Hint 1 of 2").click()
        expect(check).to_contain_text("delete the three dots")
        forecast = page.locator(".code_cell", has_text="flawless-outputs")
        forecast.get_by_role("button", name="A", exact=True).click()
        expect(forecast).to_contain_text("0.13")
        toy = page.locator(".code_cell", has_text="count_with_an_error").first
        toy.locator(".ui-slider-handle").press("ArrowRight")
        expect(toy.locator("img")).to_have_attribute("alt", re.compile("4 when self-fed"))


@pytest.mark.slow
def test_cards_and_drills(copy, python, browser, tmp_path):
    with classic_page(browser, python, alone(copy, "07-self-test", tmp_path)) as page:
        drills = run_until(page, "Drills()")
        drills.locator("input").fill("99")
        drills.get_by_role("button", name="Check").click()
        expect(drills).to_contain_text("too large")
        cards = page.locator(".code_cell", has_text="recall_cards()").locator(".output")
        cards.locator("input").first.fill("0,899")
        cards.locator("input").first.press("Enter")
        expect(cards).to_contain_text("Card 2.")


@pytest.mark.slow
def test_the_lab_trains_with_no_thread_and_takes_a_file(copy, python, browser, tmp_path):
    notebook = nbformat.read(path := alone(copy, "09-two-lanes", tmp_path), 4)
    set_up_cell(notebook).source += "\nfrom course_utils.labs.live.worker import Worker"
    set_up_cell(notebook).source += "\ndel Worker._work  # what its thread would run"
    nbformat.write(notebook, path)
    with classic_page(browser, python, path) as page:
        lab = run_until(page, "live_lab()")
        lab.get_by_role("button", name="Train").first.click()
        expect(lab).to_contain_text("update 100")
        lab.get_by_role("button", name="No teacher").click()
        expect(lab).to_contain_text("At ε = 0.00")
        lab.get_by_role("button", name=re.compile("Train|Resume")).first.click()
        expect(lab).to_contain_text("update 200")
        (tmp_path / "mine.tsv").write_text("".join(f"{n}\t{n + 1}\n" for n in range(1000)))
        with page.expect_file_chooser() as chooser:
            lab.locator(".widget-upload").click()
        chooser.value.set_files(tmp_path / "mine.tsv")
        expect(lab).to_contain_text("mine.tsv: 800 pairs to train on")


@pytest.mark.slow
def test_the_clinic(copy, python, browser, tmp_path):
    with classic_page(browser, python, alone(copy, "14-clinic", tmp_path)) as page:
        clinic = run_until(page, "clinic(patients)")
        clinic.get_by_role("button", name="Run diagnose").first.click()
        expect(clinic).to_contain_text("Verdict:")
        expect(clinic).to_contain_text("Patient 2")
