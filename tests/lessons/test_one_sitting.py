"""The lesson that stands alone: its claims, its size, its marks and its slides."""

import json
import re
import sys

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from course_utils import models, plots
from course_utils.assess.judging import judge
from course_utils.authoring.slides import build_slides, deck_files
from course_utils.bank import catalog
from course_utils.grading import grade
from course_utils.plots.light import TYPICAL
from course_utils.support import layout
from course_utils.support.layout import ONE_SITTING, CourseError
from course_utils.work.start import copy_lessons, place_to_open
from tests.helpers.browsing import Lab
from tests.helpers.classroom import FILE, LESSON, RIGHT, Paper, read_rows, write_files
from tests.helpers.copies import replace_in, run
from tests.helpers.leaks import leaks_in
from tests.released.fixtures import RELEASE_1, RELEASE_2, unpack

BLANK = layout.lessons()[ONE_SITTING]
SOLUTION = layout.lessons(layout.SOLUTIONS)[ONE_SITTING]
UNSEEN_SEEDS = range(100, 105)  # the lesson shows 0 to 4


def accuracy(said, clips):
    return 100 * np.mean(said == clips.light)


def lanes(weights, clips):
    return [accuracy(said, clips) for said in models.light_runs(weights, clips).values()]


@pytest.mark.parametrize("seed", UNSEEN_SEEDS)
def test_the_claims_hold_on_other_seeds(seed):
    clips = models.light_clips(seed=seed)
    taught, cured = (models.train_light(epsilon, seed=seed) for epsilon in (1, 0))
    for weights in (taught, models.train_light(1, seed=seed, updates=3000)):
        assert lanes(weights, clips) == [pytest.approx(94, abs=1), pytest.approx(57, abs=2)]
        assert weights.last == pytest.approx(np.log(19), abs=0.05)
    assert accuracy(np.sign(clips.camera), clips) == pytest.approx(69, abs=1)
    assert lanes(cured, clips) == pytest.approx([90.5, 77.5], abs=1.5)
    assert 2.5 < taught.last / cured.last < 3.2
    decoded = accuracy(models.keep_both_colours(taught, clips), clips)
    best = accuracy(models.best_possible(clips), clips)
    assert (decoded, best) == pytest.approx((80.5, 81.5), abs=1)
    assert lanes(cured, clips)[1] < decoded < best

    by_hand = max(np.arange(0, 3, 0.1), key=lambda last: lanes((taught.camera, last), clips)[1])
    assert 0.8 < by_hand < 1.3
    half = lanes(models.train_light(0.5, seed=seed), clips)[1] - lanes(taught, clips)[1]
    assert 0 < half / (lanes(cured, clips)[1] - lanes(taught, clips)[1]) < 0.5
    clear = models.light_clips(noise=0.5, seed=seed)
    forced, self_fed = lanes(models.train_light(1, noise=0.5, seed=seed), clear)
    assert forced - self_fed < 0.5


def test_the_clips_that_are_drawn_are_typical():
    clips, shown = models.light_clips(), slice(TYPICAL - 1, TYPICAL + 2)
    for epsilon in (1, 0):
        for said in models.light_runs(models.train_light(epsilon), clips).values():
            right = said == clips.light
            assert right[shown].mean() == pytest.approx(right.mean(), abs=0.06)


def test_keeping_both_colours_sums_over_every_prefix():
    clips, (w_camera, w_last) = models.light_clips(50), (0.5, 2.9)
    said = models.keep_both_colours((w_camera, w_last), clips)
    for camera, row in zip(clips.camera, said, strict=True):
        prefixes = {(0,): 1.0}
        for t in range(7):
            prefixes = {
                (*prefix, colour): p
                / (1 + np.exp(-colour * (w_camera * camera[t] + w_last * prefix[-1])))
                for prefix, p in prefixes.items()
                for colour in (1, -1)
            }
            assert row[t] == np.sign(sum(p * prefix[-1] for prefix, p in prefixes.items()))


def test_the_readers_functions_are_those_of_the_package():
    next_input, run_alone = (catalog.exercise(n).reference for n in ("next_input", "run_alone"))
    weights = models.train_light(0.5, updates=20)
    assert models.train_light(0.5, updates=20, next_input=next_input) == weights
    assert models.train_light(0.5, updates=20, next_input=lambda true, *_: true) != weights
    clips = models.light_clips(20)
    theirs = [run_alone(camera, *weights) for camera in clips.camera]
    assert np.array_equal(theirs, models.light_runs(weights, clips)["self-fed"])


def test_it_is_short_and_its_feedback_needs_no_other_lesson():
    cells = nbformat.read(BLANK, 4).cells
    assert sum(len(cell.source.split()) for cell in cells if cell.cell_type == "markdown") <= 2500
    for name in catalog.lessons()[ONE_SITTING]["exercises"]:
        exercise = catalog.exercise(name)
        assert not any("lesson" in exercise.tell(each.advice) for each in exercise.mistakes)
    assert "lesson" not in judge(catalog.exercise("word_loss"), lambda p: None).message


def test_it_runs_without_torch_or_matplotlib():
    code = [c.source for c in nbformat.read(BLANK, 4).cells if c.cell_type == "code"]
    barred = "import sys; sys.modules.update(torch=None, matplotlib=None, rdkit=None)"
    assert "Angeles 50%" in run(sys.executable, "-c", "\n".join([barred, *code]))


def test_text_in_a_drawing_stays_text():
    sentence = models.stored_repetition()[0] | {"greedy": {"text": '<script>"&'}}
    assert "<script>" not in "".join(
        list(plots.predicts_and_writes(sentence).bundle().values())[:2]
    )


@pytest.mark.kernel
def test_the_solution_gets_full_marks_and_the_blank_none(tmp_path):
    files = {"ann/one-sitting.ipynb": SOLUTION.read_bytes(), "bob/x.ipynb": BLANK.read_bytes()}
    grade(write_files(tmp_path / "in", files), tmp_path / "out")
    rows = read_rows(tmp_path / "out/grades.csv")
    assert [(row["score"], row["max_score"]) for row in rows] == [("9", "9"), ("0", "9")]


@pytest.mark.long
@pytest.mark.parametrize("release", [RELEASE_1, RELEASE_2])
def test_an_older_results_folder_counts_it_only_by_name(release, tmp_path, capsys):
    out = next(unpack(release / "results.zip", tmp_path).rglob("gradebook.db")).parent
    files = {
        "zoe/one-sitting.ipynb": SOLUTION.read_bytes(),
        f"zoe/{FILE}": Paper(layout.ROOT, LESSON, **RIGHT),
    }
    folder = write_files(tmp_path / "in", files)

    def most():
        return {float(row["max_total"]) for row in read_rows(out / "upload.csv")}

    grade(None, out)
    (before,) = most()
    (tmp_path / "roster.csv").write_text("id\nzoe\n")
    grade(folder, out, tmp_path / "roster.csv")
    assert most() == {before} and "add --lessons one-sitting" in capsys.readouterr().out
    grade(folder, out, names=["0-one-sitting"])
    assert most() == {before + 11}
    assert json.loads((out / "term.json").read_bytes())["held_back"] == []


def test_start_opens_it_for_a_new_reader_and_the_last_lesson_for_another(tmp_path):
    copy_lessons(tmp_path)
    assert place_to_open(tmp_path) == "0-one-sitting/one-sitting.ipynb"
    replace_in(layout.lessons(tmp_path)[LESSON], "cat_gap = ...", "cat_gap = 1")
    copy_lessons(tmp_path)
    layout.lessons(tmp_path)["03-expected-loss"].write_text("{")
    assert place_to_open(tmp_path) == f"1-by-hand/{FILE}"


def test_the_slides_give_no_answer_away():
    deck = deck_files(nbformat.read(SOLUTION, 4), catalog.lessons()[ONE_SITTING])[
        "index.md"
    ].decode()
    assert not leaks_in(deck) and not re.search(r"def |1\.909|asleep", deck)
    assert deck.count("\n## ") == len(re.findall(r"\{revealjs-notes\}\n\w", deck)) > 10


def test_a_slide_that_has_no_output_to_show_is_refused():
    slide = nbformat.v4.new_markdown_cell("## Empty\n\n{output}", metadata={"slide": True})
    with pytest.raises(CourseError, match="needs a cell with an output"):
        deck_files(nbformat.v4.new_notebook(cells=[slide]), catalog.lessons()[ONE_SITTING])


@pytest.mark.kernel
def test_the_slides_open_from_disk_with_notes_and_print_one_to_a_page(tmp_path, browser):
    build_slides(SOLUTION.with_suffix(".py"), tmp_path)
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "index.html").as_uri() + "#/1")
    expect(page.get_by_alt_text("Stored outputs of DistilGPT-2")).to_be_visible()
    count = page.evaluate("Reveal.getTotalSlides()")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    expect(opened.value.locator(".speaker-controls-notes")).to_contain_text("Minutes 0 to 5")
    opened.value.close()
    page.goto((tmp_path / "index.html").as_uri() + "?print-pdf")
    expect(page.locator(".pdf-page")).to_have_count(count)
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == count
    assert all(url.startswith(("file:", "data:")) for url in asked)
    page.close()


@pytest.mark.kernel
def test_every_slider_redraws(tmp_path, browser):
    with Lab(browser, tmp_path / "work") as lab:
        page = lab.run_all(ONE_SITTING)
        panels = page.locator(".course-live", has=page.get_by_role("slider"))
        expect(panels).to_have_count(6)
        for panel in panels.all():
            for control in panel.get_by_role("slider").all():
                before = panel.locator("img").get_attribute("src")
                control.press("ArrowLeft")
                expect(panel.locator("img")).not_to_have_attribute("src", before)
