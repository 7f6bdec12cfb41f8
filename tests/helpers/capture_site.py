"""Make docs/site.png from a built site: python -m tests.helpers.capture_site SITE"""

import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from course_utils.site.serving import served
from course_utils.support import chromium, layout
from tests.site.reader import SITTING, Reader

if __name__ == "__main__":
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright, served(Path(sys.argv[1]).resolve()) as host:
        browser = playwright.chromium.launch(
            executable_path=chromium.browser_path(), args=chromium.QUIET
        )
        reader = Reader(browser, host, viewport={"width": 1140, "height": 640})
        page = reader.open("one-sitting")
        page.locator('[data-question*="sitting-alone"] button').last.click()
        expect(reader.check("run_alone", SITTING["run_alone"])).to_contain_text("Right")
        reader.wait_for_python()
        # Below the exercise, so that the picture gives no answer away.
        cell = page.locator(".course-cell", has_text="def show_clips")
        cell.evaluate("cell => cell.scrollIntoView({behavior: 'instant'})")
        page.screenshot(path=layout.ROOT / "docs" / "site.png")
