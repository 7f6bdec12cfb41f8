"""The browser that the tests and the site's benchmark drive."""

import os
import shutil

NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"]
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
ABSENT = "There is no Chromium or Chrome on PATH. Set COURSE_BROWSER to one."


def browser_path() -> str | None:
    return os.environ.get("COURSE_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)
