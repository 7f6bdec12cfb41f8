"""Binder's settings in real JupyterLab."""

import json

import pytest
from playwright.sync_api import expect

from course_utils.work.start import copy_lessons
from tests.helpers.browsing import Binder


@pytest.mark.kernel
def test_it_opens_on_the_first_lesson_and_closing_it_ends_its_kernel(browser, tmp_path):
    copy_lessons(tmp_path / "home/work")
    with Binder(browser, tmp_path / "home") as lab:

        def wait_for_kernels(count):
            for _ in range(300):
                if len(json.loads(lab.api("kernels"))) == count:
                    return
                lab.page.wait_for_timeout(200)
            pytest.fail(f"there were never {count} kernels")

        lab.page.goto(f"{lab.url}/?token={lab.token}")
        expect(
            lab.page.get_by_role("heading", name="Teacher forcing in one sitting")
        ).to_be_visible()
        wait_for_kernels(1)
        expect(lab.page.get_by_text("| Idle")).to_be_visible()
        lab.command("docmanager:save")
        lab.command("application:close")
        wait_for_kernels(0)
