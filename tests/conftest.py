import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_utils.authoring.publish import publish
from course_utils.support import kernel
from course_utils.work import progress
from tests.helpers.browsing import Lab, launch_browser


@pytest.fixture(scope="session")
def browser():
    with launch_browser() as running:
        yield running


@pytest.fixture(autouse=True)
def own_progress(monkeypatch, tmp_path_factory, request):
    """A test that clicks a button in this process must not remember it for the next test."""
    if "tests/labs" in request.path.as_posix():
        folder = tmp_path_factory.mktemp("progress")
        monkeypatch.setattr(progress, "_folder", lambda: folder)


@pytest.fixture
def lab(browser, tmp_path):
    """Real JupyterLab, serving a fresh copy of the student notebooks from `lab.folder`."""
    with Lab(browser, tmp_path / "work") as running:
        yield running


@pytest.fixture
def shell(monkeypatch):
    """IPython in this process, with the course's hook on each cell."""
    monkeypatch.setattr(kernel, "cell_errors", {})
    monkeypatch.setattr(kernel, "typed", {})
    monkeypatch.setattr(kernel, "last_run", {})
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))
    shell.events.register("post_run_cell", kernel.remember_cell)
    return shell


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The students' copy. Tests share it, so one that changes it must work on a copy."""
    folder = tmp_path_factory.mktemp("students")
    publish(folder)
    return folder
