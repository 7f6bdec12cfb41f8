"""From a fresh clone to the open lesson, against the first release. It needs git and a network."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from ..support import layout
from ..support.layout import CourseError
from .lessons import TORCH
from .rows import Row

RELEASE = "9f61d1c"
LESSON, TOKEN = "1-by-hand/00-start.ipynb", "benchmark"
# Each measure's name, its unit, and the target for its ratio.
MEASURES = [
    ("fresh clone to the open lesson", "s", 0.67),
    ("the same, in processor time", "s", None),
    ("then the first lesson, from top to bottom", "s", None),
    ("then torch's first import, with an optimiser", "s", None),
    ("set-up's processor time, with all compiling", "s", None),
    (".venv, with all bytecode", "MB", None),
]


def compare() -> list[Row]:
    if os.name == "nt":
        raise CourseError("`course bench setup` runs on Linux and macOS only.")
    # Ours goes first, so that a cache between here and the index can only favour the release.
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        clones = [clone_of("HEAD", Path(first)), clone_of(RELEASE, Path(second))]
        ours, release = map(measure, clones)
    return [
        Row(
            name=name,
            baseline=theirs,
            ours=mine,
            unit=unit,
            ratio=mine / theirs,
            target=target,
            met=None if target is None else mine / theirs <= target,
        )
        for (name, unit, target), theirs, mine in zip(MEASURES, release, ours, strict=True)
    ]


def clone_of(commit: str, scratch: Path) -> Path:
    clone = scratch / "course"
    for step in (
        ["clone", "-n", str(layout.ROOT), str(clone)],
        ["-C", str(clone), "checkout", commit],
    ):
        if subprocess.run(["git", *step], capture_output=True).returncode:
            raise CourseError(f"`course bench setup` needs a git checkout that has {commit}.")
    return clone


def measure(clone: Path) -> list[float]:
    """The figures of MEASURES, for `python start.py` in this clone."""
    scratch, python = clone.parent, clone / ".venv/bin/python"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Each side starts with empty caches, and sees nothing of the course that measures it.
    private = [
        "PIP_CACHE_DIR",
        "MPLCONFIGDIR",
        "IPYTHONDIR",
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
    ]
    env = os.environ | {name: str(scratch / name) for name in private}
    env |= {"JUPYTER_PORT": str(port), "JUPYTER_TOKEN": TOKEN, "BROWSER": "true"}
    env |= {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    env["PATH"] = f"{python.parent}{os.pathsep}{env['PATH']}"

    def seconds_for(*arguments: str) -> float:
        began = time.perf_counter()
        done = subprocess.run([python, *arguments], cwd=clone, env=env, capture_output=True)
        if done.returncode:
            raise CourseError(f"A lesson failed after set-up:\n{done.stderr.decode()[-2000:]}")
        return time.perf_counter() - began

    def wait_until(ready: Callable[[], bool]) -> None:
        while not ready():
            if start.poll() is not None:
                raise CourseError(f"start.py failed:\n{log.read_text('utf-8')[-2000:]}")
            time.sleep(0.2)

    log, began = scratch / "start.log", time.perf_counter()
    with log.open("wb") as output:
        start = psutil.Popen(
            [sys.executable, "start.py"],
            cwd=clone,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        wait_until(lambda: _serves_the_lesson(port))
        figures = [time.perf_counter() - began, _processor_seconds(start)]
        figures.append(seconds_for("-m", "jupyter", "execute", f"work/{LESSON}"))
        figures.append(seconds_for("-c", TORCH))
        wait_until(lambda: not _is_compiling(start))
        size = sum(path.lstat().st_size for path in (clone / ".venv").rglob("*"))
        return [*figures, _processor_seconds(start), size / 1e6]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(start.pid, signal.SIGKILL)
        start.wait()


def _serves_the_lesson(port: int) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for page in ("lab/tree", "api/contents"):
            direct.open(
                f"http://127.0.0.1:{port}/{page}/{LESSON}?token={TOKEN}", timeout=30
            ).close()
    except OSError:
        return False
    return True


def _is_compiling(start: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return any("compileall" in " ".join(child.cmdline()) for child in start.children())
    return False


def _processor_seconds(start: psutil.Process) -> float:
    """Its own, that of the children that it has waited for, and that of the others."""
    total = 0.0
    for process in [start, *start.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
