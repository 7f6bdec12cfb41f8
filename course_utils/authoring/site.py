"""`course site`: the executed lessons as a static site, built by Sphinx and MyST-NB."""

import base64
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..support import layout
from ..support.layout import CourseError
from ..work.glossary import GLOSSARY
from .build import staleness
from .syllabus import routes, unit_title

MARKER = ".course-site"
INDEX = f"""# Teacher forcing

A course on training a sequence model on the true previous token, and on what happens when it must
live on its own output.

{routes("", ".ipynb")}
![The live lab: a slider for ε, two lanes of tokens, and curves of held-out accuracy](lab.png)

These pages are a stored run of the lessons. A picture stands where a notebook has a slider or a
lab, and the exercises are left blank. To move the controls and have your answers checked, run the
notebooks.
"""


def build_site(folder: Path) -> None:
    layout.require_solutions("site")
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise CourseError(f"{folder} holds files that are not the site's. Choose another folder.")
    with tempfile.TemporaryDirectory() as scratch:
        pages, built = Path(scratch, "pages"), Path(scratch, "built")
        _write_pages(pages)
        command = [sys.executable, "-m", "sphinx", "-q", "-W", "-d", str(Path(scratch, "cache"))]
        if subprocess.call([*command, pages, built]):
            raise CourseError("Sphinx could not build the site. Its reasons are above.")
        shutil.copytree(built, folder, dirs_exist_ok=True)
    for name in (MARKER, ".nojekyll"):  # GitHub Pages would otherwise drop the _static folder
        (folder / name).touch()
    print(f"Open {folder / 'index.html'}")


def _write_pages(pages: Path) -> None:
    contents: dict[str, list[str]] = {}
    for lesson, source in layout.lessons(layout.SOLUTIONS, ".py").items():
        if reason := staleness(source):
            raise CourseError(f"{lesson} is stale: {reason}. Run `course build` first.")
        unit = source.parent.name
        (pages / unit).mkdir(parents=True, exist_ok=True)
        executed = nbformat.read(source.with_suffix(".ipynb"), as_version=4)
        released = nbformat.read(layout.lessons()[lesson], as_version=4)
        nbformat.write(_page(released, executed, pages / unit), pages / unit / f"{lesson}.ipynb")
        contents.setdefault(unit_title(unit), []).append(f"{unit}/{lesson}")
    contents["Reference"] = ["cheat-sheet"]
    trees = "".join(
        f"\n```{{toctree}}\n:caption: {caption}\n:maxdepth: 1\n\n" + "\n".join(names) + "\n```\n"
        for caption, names in contents.items()
    )
    (pages / "index.md").write_text(INDEX + trees, encoding="utf-8")
    for name in ("cheat-sheet.md", "lab.png"):
        shutil.copy(layout.ROOT / "docs" / name, pages)
    shutil.copy(Path(__file__).with_name("site_conf.py"), pages / "conf.py")


def _page(released: NotebookNode, executed: NotebookNode, folder: Path) -> NotebookNode:
    """The student's cells, which hold no solution, with the outputs of the stored run."""
    outputs = {cell.id: cell.get("outputs", []) for cell in executed.cells}
    released.cells = [c for c in released.cells if not c.metadata.get("nbgrader", {}).get("grade")]
    released.cells = [c for c in released.cells if not c.source.startswith("course.model_answer(")]
    for cell in released.cells:
        cell.source = cell.source.replace(f"]({GLOSSARY}", "](../cheat-sheet.md")
        if cell.cell_type == "code" and "nbgrader" not in cell.metadata:
            cell.outputs = outputs.get(cell.id, [])
            for output in cell.outputs:
                if output.get("data", {}).keys() & {"image/png", "image/svg+xml"}:
                    alt = output.data.get("text/plain", "").removeprefix("Figure: ")
                    cell.metadata["mystnb"] = {"image": {"alt": alt}}
            if cell.source.startswith(("course.forecast(", "course.self_test(")):
                cell.metadata["tags"] = ["remove-input"]
        for name, bundle in cell.pop("attachments", {}).items():
            (folder / name).write_bytes(base64.b64decode(bundle["image/png"]))
            cell.source = cell.source.replace(f"attachment:{name}", name)
    released.metadata.language_info.pygments_lexer = "ipython3"
    return released
