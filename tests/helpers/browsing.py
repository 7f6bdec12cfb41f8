"""Drive real JupyterLab in Chromium."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright

from course_utils.support import chromium, layout

expect.set_options(timeout=120_000)


@contextlib.contextmanager
def launch_browser():
    path = chromium.browser_path()
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(chromium.ABSENT)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=chromium.QUIET)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Lab:
    flags = ("--LabApp.expose_app_in_browser=True",)

    def __init__(self, browser, folder, env=None, height=900):
        self.browser, self.folder, self.env, self.height = browser, folder, env or {}, height
        self.port, self.token = free_port(), secrets.token_hex(8)
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        if not self.folder.exists():
            shutil.copytree(layout.NOTEBOOKS, self.folder)
        private = self.folder.parent / "jupyter"
        kinds = [
            "JUPYTER_CONFIG",
            "JUPYTER_RUNTIME",
            "JUPYTERLAB_SETTINGS",
            "JUPYTERLAB_WORKSPACES",
        ]
        env = os.environ | {f"{kind}_DIR": str(private / kind) for kind in kinds} | self.env
        # Cells off the screen are otherwise not in the page, and cannot be found.
        tracker = private / "JUPYTERLAB_SETTINGS/@jupyterlab/notebook-extension"
        tracker.mkdir(parents=True, exist_ok=True)
        (tracker / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
        # COURSE_LAB_PYTHON points the browser tests at another environment, such as Binder's.
        python = os.environ.get("COURSE_LAB_PYTHON", sys.executable)
        self.server = subprocess.Popen(
            [
                *(python, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
                f"--port={self.port}",
                f"--IdentityProvider.token={self.token}",
                *self.flags,
                "--LabApp.news_url=None",
                "--LabApp.extension_manager=readonly",
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            ],
            cwd=self.folder,
            env=env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for _ in range(600):
            with contextlib.suppress(OSError):
                self.api("status")
                break
            time.sleep(0.2)
        self.window = self.browser.new_context(viewport={"width": 1280, "height": self.height})
        self.window.set_default_timeout(120_000)
        self.page = self.window.new_page()
        return self

    def __exit__(self, *_):
        self.window.close()
        self.server.terminate()
        self.server.wait(60)

    def api(self, path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}/api/{path}?token={self.token}") as reply:
            return reply.read()

    def command(self, name, arguments=None):
        """Run a JupyterLab command, such as "notebook:run-all-cells", and wait for it."""
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments or {}])

    def open(self, lesson, route="lab/tree"):
        """The route "notebooks" opens the lesson in Notebook 7."""
        path = layout.lessons(self.folder)[lesson].relative_to(self.folder).as_posix()
        self.page.goto(f"{self.url}/{route}/{path}?token={self.token}&reset")
        self.wait_for_kernel(path)
        return self.page

    def wait_for_kernel(self, path):
        self.page.wait_for_function(
            """path => { const lesson = window.jupyterapp?.shell.currentWidget?.sessionContext
                return lesson?.path === path && lesson.session?.kernel?.status === 'idle' }""",
            arg=path,
        )

    def run_all(self, lesson):
        self.open(lesson)
        self.command("notebook:run-all-cells")
        return self.page

    def cell(self, text):
        """The first code cell whose source or output holds `text`."""
        return self.page.locator(".jp-CodeCell", has_text=text).first

    def controls(self, text):
        """That cell's widget, without the hidden still that repeats its words."""
        return self.cell(text).locator(".course-live")

    def run(self, code):
        """Run code in the open notebook's kernel, and return what it printed."""
        return self.page.evaluate(
            """async code => {
                const { kernel } = window.jupyterapp.shell.currentWidget.sessionContext.session
                const future = kernel.requestExecute({ code })
                let text = ''
                future.onIOPub = ({ content }) => text += content.text ?? content.evalue ?? ''
                await future.done
                return text }""",
            code,
        )


class Binder(Lab):
    """With only the settings in binder/. With COURSE_LAB_PYTHON, those that postBuild installed."""

    flags = ()

    def __init__(self, browser, folder):
        super().__init__(browser, folder, {"BINDER_REPO_URL": "a-repository"})
        if "COURSE_LAB_PYTHON" not in os.environ:
            config = folder.parent / "jupyter/JUPYTER_CONFIG"
            (config / "labconfig").mkdir(parents=True)
            shutil.copy(layout.ROOT / "binder/jupyter_lab_config.json", config)
            overrides = config / "labconfig/default_setting_overrides.json"
            shutil.copy(layout.ROOT / "binder/overrides.json", overrides)
