"""A stand-in for Colab: its versions of the packages, a lone notebook, and a classic page."""

import contextlib
import os
import secrets
import subprocess
import time
import urllib.request

from tests.helpers.browsing import free_port

PRETEND = 'import sys, types\nsys.modules["google.colab"] = types.ModuleType("google.colab")\n'


def environment(python, private):
    """In which a kernel is that Python's own, and believes that it is on Colab."""
    (private / "profile_default/startup").mkdir(parents=True, exist_ok=True)
    (private / "profile_default/startup/colab.py").write_text(PRETEND)
    folders = dict.fromkeys(["IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(private))
    return os.environ | folders | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}


@contextlib.contextmanager
def classic_page(browser, python, notebook):
    port, token = free_port(), secrets.token_hex(8)
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    server = subprocess.Popen(
        [python, "-m", "notebook", *flags, f"--NotebookApp.token={token}"],
        cwd=notebook.parent,
        env=environment(python, notebook.parent / ".private"),
        stderr=subprocess.DEVNULL,
    )
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(120_000)
    try:
        address = f"http://127.0.0.1:{port}/notebooks/{notebook.name}?token={token}"
        for _ in range(300):
            with contextlib.suppress(OSError):
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).close()
                break
            time.sleep(0.2)
        # The page drops any widget that is made before it has asked the kernel for old ones.
        with page.expect_console_message(lambda message: "jupyter.widget.control" in message.text):
            page.goto(address)
        page.wait_for_timeout(2000)
        yield page
    finally:
        page.close()
        server.terminate()
        server.wait(60)
