"""What the pages load: their script, Pyodide, the libraries, and the students' package."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..bank import catalog
from ..browser.cells import grade_id, is_answer
from ..support import layout
from ..support.layout import CourseError

WEB = Path(__file__).with_name("web")
LIBRARIES = Path(__file__).with_name("libraries.txt")
PLATFORM = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32"]
# RapidFuzz has no build for the browser. Without its compiled parts it falls back on plain Python.
COMPILED_ELSEWHERE = ["--platform", "manylinux_2_28_x86_64"]
UNNEEDED = re.compile(r"/tests?/|^bin/|linux-gnu\.so$|\.(pyi|pyc|h|c|a|pxd|f90)$|^numpy/f2py/")
PYODIDE = ["pyodide.mjs", "pyodide.asm.*", "python_stdlib.zip", "pyodide-lock.json"]
NOT_FOR_BROWSERS = {"authoring", "bench", "cli", "diagnosis", "grading", "lessons", "site"}


def install_runtime(folder: Path, cache: Path, solutions: bool) -> str:
    """Returns a digest, which keeps a browser from mixing two editions."""
    modules = _node_modules(cache)
    (folder / "pyodide").mkdir(parents=True)
    for path in (each for name in PYODIDE for each in (modules / "pyodide").glob(name)):
        shutil.copy(path, folder / "pyodide")
    shutil.copy(_libraries(cache), folder / "libraries.zip")
    _write_zip(folder / "course.zip", dict(_course_files(solutions)))
    _bundle(modules, folder)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return digest(*(path.read_bytes() for path in files))


def digest(*contents: bytes) -> str:
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]


def _node_modules(cache: Path) -> Path:
    pins = [WEB / "package.json", WEB / "package-lock.json"]
    home = cache / f"node-{digest(*(path.read_bytes() for path in pins))}"
    if not (home / "ready").exists():
        print("Fetching Pyodide and the editor", flush=True)
        home.mkdir(parents=True, exist_ok=True)
        for path in pins:
            shutil.copy(path, home)
        _run([_npm(), "ci", "--ignore-scripts", "--no-audit", "--no-fund"], home)
        (home / "ready").touch()
    return home / "node_modules"


def _bundle(modules: Path, folder: Path) -> None:
    # Beside node_modules, where the bundler looks for what the scripts import.
    with tempfile.TemporaryDirectory(dir=modules.parent) as scripts:
        shutil.copytree(WEB, scripts, dirs_exist_ok=True)
        options = ["--bundle", "--splitting", "--format=esm", "--minify", f"--outdir={folder}"]
        esbuild = str(shutil.which("esbuild", path=modules / ".bin"))
        _run([esbuild, "page.js", "worker.js", "page.css", *options], Path(scripts))
    licences = sorted([*modules.glob("*/LICENSE*"), *modules.glob("@*/*/LICENSE*")])
    notices = [f"{path.parent.name}\n\n{path.read_text('utf-8')}" for path in licences]
    notices.append("Pyodide is under the Mozilla Public License 2.0.")
    (folder / "licences.txt").write_text("\n\n".join(notices), encoding="utf-8")


def _libraries(cache: Path) -> Path:
    archive = cache / f"libraries-{digest(LIBRARIES.read_bytes(), UNNEEDED.pattern.encode())}.zip"
    if not archive.exists():
        print("Fetching numpy and the other libraries", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--only-binary=:all:"]
            options = [*PLATFORM, *COMPILED_ELSEWHERE, "--no-compile", "--target", scratch]
            _run([*pip, *options, "--ignore-requires-python", "-r", str(LIBRARIES)], cache)
            paths = {p.relative_to(scratch).as_posix(): p for p in Path(scratch).rglob("*")}
            kept = {n: p for n, p in paths.items() if p.is_file() and not UNNEEDED.search(n)}
            _write_zip(archive, {name: path.read_bytes() for name, path in kept.items()})
    return archive


def _course_files(solutions: bool) -> Iterator[tuple[str, bytes]]:
    """No more than a published copy holds, unless the worked solutions are asked for."""
    package = [p for kind in ("py", "json") for p in layout.PACKAGE.rglob(f"*.{kind}")]
    package = [p for p in package if p.relative_to(layout.PACKAGE).parts[0] not in NOT_FOR_BROWSERS]
    for path in [*package, *layout.lessons().values()]:
        yield path.relative_to(layout.ROOT).as_posix(), path.read_bytes()
    for path in layout.lessons(layout.SOLUTIONS).values() if solutions else ():
        cells = json.loads(path.read_bytes())["cells"]
        answers = [c for c in cells if is_answer(c) and not catalog.is_private(grade_id(c))]
        yield path.relative_to(layout.ROOT).as_posix(), json.dumps({"cells": answers}).encode()


def _write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    """With no dates in it, so that the same files give the same bytes."""
    unfinished = path.with_suffix(".part")
    with zipfile.ZipFile(unfinished, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    unfinished.replace(path)


def _npm() -> str:
    if not (npm := shutil.which("npm")):
        raise CourseError("`course site` needs npm, to fetch Pyodide. Install Node.js 18 or newer.")
    return npm


def _run(command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise CourseError(f"The site's runtime could not be made:\n{done.stderr[-2000:]}")
