"""Put the site together: Sphinx makes the pages, and the rest goes into their folder `_course`."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..authoring.build import build
from ..authoring.launching import Repository
from ..authoring.syllabus import routes, unit_title
from ..support import layout
from ..support.layout import CourseError
from .pages import ASSETS, PAPER, Page
from .recording import recorded_frames
from .runtime import install_runtime

MARKER = ".course-site"
CACHE = layout.ROOT / "build" / "site"
INDEX = """# Teacher forcing

**Why can a model pass every test in training, and then fail when you use it?**

A sequence model is usually trained on the true previous token, but in use it must read its own
output. This course shows what can go wrong, how to find the cause, and how to cure it.

{routes}
There is nothing to install. You write and check Python on these pages, and your work stays in this
browser. The button *Download my work*, at the top of each lesson, gives you one file to hand in.

Units 2 to 4 train neural networks with PyTorch, which does not run in a browser. Their pages show
a stored run. You can still move the sliders, answer the questions, and do the exercises that need
only numpy.
"""


def build_site(
    folder: Path, names: Sequence[str] = (), repo: str | None = None, solutions: bool = False
) -> None:
    """`names` chooses lessons or units. With `solutions`, readers can open the worked ones."""
    layout.require_solutions("site")
    if folder.is_file() or (any(folder.glob("[!.]*")) and not (folder / MARKER).exists()):
        raise CourseError(f"{folder} holds files that are not the site's. Choose another folder.")
    repository = Repository(repo) if repo else None
    sources = layout.lessons(layout.SOLUTIONS, ".py")
    units = {lesson: source.parent.name for lesson, source in sources.items()}
    chosen = layout.choose(names, units) or list(sources)
    if stale := build(chosen, check=True):
        raise CourseError(f"The lessons are stale ({stale[0]}). Run `course build` first.")
    with tempfile.TemporaryDirectory() as scratch:
        pages, built = Path(scratch, "pages"), Path(scratch, "built")
        edition = install_runtime(built / ASSETS, CACHE, solutions)
        for lesson, frames in recorded_frames(chosen, CACHE).items():
            shutil.copytree(frames, built / ASSETS / "frames" / lesson)
            Page(lesson, frames, chosen, repository, solutions).write(pages)
        _write_other_pages(pages, {lesson: units[lesson] for lesson in chosen})
        command = [sys.executable, "-m", "sphinx", "-q", "-W", "-d", str(Path(scratch, "cache"))]
        if subprocess.call([*command, "-A", f"edition={edition}", pages, built]):
            raise CourseError("Sphinx could not build the site. Its reasons are above.")
        # An earlier edition may hold a lesson or a solution that is now withheld.
        for name in {ASSETS, "_images", *units.values()}:
            shutil.rmtree(folder / name, ignore_errors=True)
        shutil.copytree(built, folder, dirs_exist_ok=True)
    for name in (MARKER, ".nojekyll"):  # GitHub Pages would otherwise drop the _static folder
        (folder / name).touch()
    print(f"The site is in {folder}. To try it, run: python -m http.server --directory {folder}")


def _write_other_pages(pages: Path, units: dict[str, str]) -> None:
    contents: dict[str, list[str]] = {}
    for lesson, unit in units.items():
        contents.setdefault(unit_title(unit), []).append(f"{unit}/{lesson}")
    contents["Reference"] = ["cheat-sheet"]
    trees = "".join(
        f"\n```{{toctree}}\n:caption: {caption}\n:maxdepth: 1\n\n" + "\n".join(names) + "\n```\n"
        for caption, names in contents.items()
    )
    choices = routes("", ".md") if len(units) == len(layout.lessons()) else ""
    (pages / "index.md").write_text(INDEX.format(routes=choices) + trees, encoding="utf-8")
    (pages / "paper.md").write_text(PAPER, encoding="utf-8")
    shutil.copy(layout.ROOT / "docs" / "cheat-sheet.md", pages)
    shutil.copy(Path(__file__).with_name("conf.py"), pages)
