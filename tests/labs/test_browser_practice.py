"""A student's first minutes, in real JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.kernel


def test_a_picture_a_forecast_a_slider_a_hint_a_card_and_a_drill(lab):
    page = lab.open("00-start")
    picture = page.get_by_alt_text("Two runs of a decoder")
    expect(picture).to_have_js_property("naturalWidth", 720)  # nothing was run or trusted
    lab.command("notebook:run-all-cells")

    forecast = lab.controls("flawless-outputs")
    expect(forecast).to_contain_text("About half")
    expect(forecast).not_to_contain_text("0.13")
    forecast.get_by_role("button", name="A", exact=True).click()
    expect(forecast).to_contain_text("0.13")

    toy = lab.controls("count_with_an_error")
    expect(toy.locator("img")).to_have_attribute("alt", re.compile("5 when self-fed"))
    toy.get_by_role("slider").press("ArrowRight")
    expect(toy.locator("img")).to_have_attribute("alt", re.compile("4 when self-fed"))

    check = lab.controls('course.check("steps_needed")')
    expect(check).to_contain_text("Not attempted")
    check.get_by_role("button", name="Hint 1 of 2").click()
    expect(check).to_contain_text("delete the three dots")
    expect(check).not_to_contain_text("Each letter written")
    lab.command("docmanager:save")

    lab.run_all("07-self-test")
    cards = lab.controls("recall_cards()")
    cards.get_by_role("textbox", name="Answer").first.fill("0,899")
    cards.get_by_role("textbox", name="Answer").first.press("Enter")
    expect(cards).to_contain_text("Right.")
    expect(cards.get_by_text("Card 2.")).to_be_visible()

    drills = lab.controls("Drills()")
    drills.get_by_role("textbox", name="Answer").fill("99")
    drills.get_by_role("button", name="Check").click()
    expect(drills).to_contain_text("too large")
    expect(drills).to_contain_text("missed")
    drills.get_by_role("button", name="Show the calculation").click()
    expect(drills).to_contain_text("their sum")
    drills.get_by_role("button", name="Next problem").click()
    expect(drills).to_contain_text("Case B: ε = 0")
