"""From a link to the first checked answer, against the same from a fresh clone."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import BrowserContext, sync_playwright

from ..site.building import build_site
from ..site.serving import Host, served
from ..support import chromium
from ..support.layout import CourseError
from .rows import Row
from .setup import clone_of, measure

PAGE = "1-by-hand/00-start.html"


def compare() -> list[Row]:
    if not (executable := chromium.browser_path()):
        raise CourseError(chromium.ABSENT)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        with contextlib.redirect_stdout(sys.stderr):  # the table or the JSON goes to stdout
            build_site(Path(scratch, "site"), ["00"])
        window = playwright.chromium.launch_persistent_context(
            Path(scratch, "profile"), executable_path=executable, args=chromium.QUIET
        )
        with served(Path(scratch, "site")) as host, window:
            cold, cold_bytes = _first_check(window, host)
            before_python = sum(size for path, size in host.sent if not is_python(path))
            warm, warm_bytes = _first_check(window, host)
        clone = clone_of("HEAD", Path(scratch))
        first, second = measure(clone), measure(clone)
    figures = [
        ("first check, on the first visit", first[0] + first[2], cold, "s"),
        ("first check, on the second visit", second[0] + second[2], warm, "s"),
        ("what a clone installs, and the site sends", first[-1], cold_bytes / 1e6, "MB"),
        ("the site's first visit, and its second", cold_bytes / 1e6, warm_bytes / 1e6, "MB"),
        ("the limit, and the page before Python", 1.0, before_python / 1e6, "MB"),
    ]
    return [
        Row(
            name=name,
            baseline=theirs,
            ours=ours,
            unit=unit,
            ratio=ours / theirs,
            target=1.0,
            met=ours <= theirs,
        )
        for name, theirs, ours, unit in figures
    ]


def is_python(path: str) -> bool:
    return "/pyodide/" in path or ".zip" in path


def _first_check(window: BrowserContext, host: Host) -> tuple[float, int]:
    """The seconds and the bytes. Python starts anew, as it does on every page."""
    host.sent.clear()
    with window.new_page() as page:
        began = time.perf_counter()
        page.goto(host.address + PAGE)
        page.get_by_label("Your answer to steps_needed").fill("steps_needed = 8")
        page.get_by_role("button", name="Check steps_needed").click()
        page.locator(".course-check", has_text="Right").wait_for(timeout=120_000)
        return time.perf_counter() - began, sum(size for _, size in host.sent)
