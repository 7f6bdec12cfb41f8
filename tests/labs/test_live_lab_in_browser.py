"""The live lab in real JupyterLab."""

import re
import time

import pytest
from playwright.sync_api import expect

from course_utils import models

pytestmark = pytest.mark.kernel
LAST_RUN = "from course_utils.labs.live.state import history; record = history[-1][0]; "


def open_the_lab(lab):
    page = lab.open("09-two-lanes")
    for _ in range(4):
        lab.command("notebook:run-cell-and-select-next")
    panel = page.locator(".tf-lab")
    expect(panel).to_contain_text("Ready")
    return page, panel


def steps(lab):
    return int(lab.run(LAST_RUN + "print(record.steps)"))


def wait_for_steps(lab, more):
    goal, deadline = steps(lab) + more, time.monotonic() + 60
    while steps(lab) < goal:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def assert_stopped(lab, panel):
    expect(panel).to_contain_text("Paused")
    before = steps(lab)
    time.sleep(0.5)
    assert steps(lab) == before


@pytest.mark.long
def test_steer_pause_resume_reset_plant_and_interrupt(lab):
    page, panel = open_the_lab(lab)

    def press(name):
        panel.get_by_role("button", name=name).first.click()

    expect(panel).to_contain_text("chosen because it has an error")
    press("Train")
    expect(panel).to_contain_text("Training: update")
    track = panel.locator(".tf-epsilon .noUi-base")
    track.click(position={"x": track.bounding_box()["width"] / 2, "y": 1})
    expect(panel).to_contain_text("At ε = 0.50")
    wait_for_steps(lab, 30)
    assert lab.run(LAST_RUN + "print(record.epsilons[0], record.epsilons[-1])") == "1.0 0.5\n"
    assert len(panel.locator("svg polyline").first.get_attribute("points").split()) > 1

    press("Pause")
    assert_stopped(lab, panel)
    press("Resume")
    wait_for_steps(lab, 3)
    lab.command("notebook:interrupt-kernel")  # while no cell is running
    assert_stopped(lab, panel)

    press("Resume")
    wait_for_steps(lab, 3)
    busy = "import pathlib, time; pathlib.Path('busy').touch(); time.sleep(100)"
    page.evaluate(
        """code => { window.jupyterapp.shell.currentWidget.sessionContext.session.kernel
            .requestExecute({ code }) }""",
        busy,
    )
    while not (lab.folder / "2-train" / "busy").exists():
        time.sleep(0.1)
    lab.command("notebook:interrupt-kernel")  # and while one is
    assert_stopped(lab, panel)

    panel.get_by_label("digits").fill("538467")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("typed by you")
    for _ in range(2):
        panel.locator(".tf-plant").get_by_role("slider").press("ArrowRight")
    expect(panel.locator("table .planted")).to_have_text(["9!", "9!"])

    press("Reset")
    expect(panel).to_contain_text("Ready: update 0")
    expect(panel.get_by_role("img", name="faint lines: 1")).to_be_visible()

    # A schedule moves the slider, and that must not count as the student taking over.
    press("Scheduled sampling")
    press("Train")
    expect(panel).to_contain_text(re.compile(r"At ε = 0\.8"))
    expect(panel.locator(".mod-active").first).to_have_text("linear")


def test_the_keyboard_alone_works_it(lab):
    page, panel = open_the_lab(lab)

    def tab_to(control):
        for _ in range(25):
            if control.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail("Tab never reached the control")

    panel.get_by_role("button", name="Train").focus()
    page.keyboard.press("Space")
    expect(panel).to_contain_text("Training: update")
    tab_to(panel.get_by_role("button", name="Pause"))
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("Paused")
    tab_to(panel.locator(".tf-epsilon").get_by_role("slider"))
    page.keyboard.press("ArrowLeft")
    expect(panel).to_contain_text("At ε = 0.99")
    tab_to(panel.get_by_role("button", name="No teacher"))
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("At ε = 0.00")
    tab_to(panel.get_by_role("button", name="exponential"))
    page.keyboard.press("Space")
    expect(panel).to_contain_text("At ε = 1.00")
    tab_to(panel.get_by_role("button", name="CSV"))
    page.keyboard.press("Space")
    expect(panel).to_contain_text("Saved two-lanes-1.csv")
    with page.expect_download() as download:
        tab_to(panel.get_by_role("link", name="Download"))
        page.keyboard.press("Enter")
    assert (
        download.value.path().read_bytes() == (lab.folder / "2-train/two-lanes-1.csv").read_bytes()
    )
    tab_to(panel.get_by_label("digits"))
    page.keyboard.type("538467\n")
    expect(panel).to_contain_text("typed by you")
    tab_to(panel.locator(".tf-plant").get_by_role("slider"))
    page.keyboard.press("ArrowRight")
    expect(panel.locator("table .planted")).to_have_count(2)


def upload(page, panel, name, content):
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Upload pairs").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})


def test_it_trains_on_an_uploaded_file(lab):
    page, panel = open_the_lab(lab)
    prices = "".join(f"${n} or $é\t<b>{n}\r\n" for n in range(1000)).encode("utf-16")

    def press(name):
        panel.get_by_role("button", name=name).first.click()

    upload(page, panel, "prices.txt", prices)
    expect(panel).to_contain_text("prices.txt: 800 pairs to train on")
    press("LSTM with attention")
    press("Train")
    expect(panel).to_contain_text(re.compile(r"Exact match(9\d|100)\.\d%"))
    press("Pause")
    expect(panel).to_contain_text("Paused")
    panel.get_by_label("source", exact=True).fill("$12 or $é")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("$12 or $é (typed by you)")
    expect(panel.locator("table tr").nth(1)).to_have_text("true<b>12end")
    expect(page.locator(".course-still", has_text="$12 or $é")).to_have_count(1)

    trained = steps(lab)
    upload(page, panel, "bad.csv", b"a,b\n,c\nd,e")
    expect(panel).to_contain_text("Line 2 has no source")
    expect(panel).to_contain_text(f"Paused: update {trained:,}")
    for _ in range(2):  # the second time, the very same file is sent again
        press("reversal")
        expect(panel).to_contain_text("Ready: update 0")
        upload(page, panel, "prices.txt", prices)
        expect(panel).to_contain_text(f"Paused: update {trained:,}")
    panel.get_by_label("source", exact=True).fill("$123 or $é")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("$123 or $é (typed by you)")
    panel.locator(".tf-plant").get_by_role("slider").press("End")
    expect(panel.locator(".tf-plant")).to_contain_text("step 7")


def test_no_upload_or_setting_loses_anything(lab):
    page, panel = open_the_lab(lab)
    ends = {"V;PST": "ed", "V;3SG": "s"}
    rows = (f"v{n},v{n}{end},{tags}\n" for n in range(100) for tags, end in ends.items())
    verbs = ("lemma,form,tags\n" + "".join(rows)).encode()
    sources_by = panel.locator(".widget-toggle-buttons", has_text="read sources by")

    upload(page, panel, "huge.csv", b"a,b\n" * 3_000_000)  # more than Jupyter carries
    expect(panel).to_contain_text("huge.csv could not be used. The file is larger than the limit")
    upload(page, panel, "verbs.csv", verbs)
    expect(panel).to_contain_text("Its columns are 1 ('lemma'), 2 ('form'), 3 ('tags')")
    panel.get_by_label("source columns").fill("lemma, tags")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("verbs.csv: 160 pairs to train on")
    panel.get_by_role("button", name="Train").click()
    expect(panel).to_contain_text(re.compile(r"Training: update [1-9]"))
    panel.get_by_role("button", name="Pause").click()
    expect(panel).to_contain_text("Paused")
    trained = steps(lab)

    upload(page, panel, "bad.csv", b"a,b\n,c\nd,e")
    expect(panel).to_contain_text("Line 2 has no source")
    sources_by.get_by_role("button", name="words").click()
    expect(panel).to_contain_text(re.compile("verbs.csv: .* Sources are read by words"))
    expect(panel).to_contain_text(f"Your run of {trained} updates is kept")
    sources_by.get_by_role("button", name="characters").click()
    expect(panel).to_contain_text(f"Paused: update {trained}")

    panel.get_by_label("source", exact=True).fill("v7 | V;PST")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("v7|V;PST (typed by you)")
    panel.get_by_role("button", name="Save model").click()
    with page.expect_download() as download:
        panel.get_by_role("link", name="Download two-lanes-1.model").click()
    model, task = models.load_model(download.value.path())
    last_reading = lab.run(LAST_RUN + "print(record.readings[-1].forced_loss)")
    assert models.evaluate(model, task).forced_loss == pytest.approx(float(last_reading))
