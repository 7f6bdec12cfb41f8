"""A lecture's slides: a lesson's cells marked `slide`, with the outputs of its stored run."""

import base64
import hashlib
import html
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import nbformat
from nbformat import NotebookNode

from ..lessons.source import read_specs
from ..lessons.specs import kind_of
from ..support.layout import CourseError

OUTPUT, QUESTION, NOTES = "{output}", "\nAsk: ", "\nNotes: "
MARKER = ".course-slides"  # holds a digest of what the deck was made from
CONFIGURATION = Path(__file__).with_name("slides_conf.py")
STYLE = Path(__file__).with_name("slides.css")


def build_slides(source: Path, folder: Path) -> None:
    """Make the lesson's deck in `folder`, if it has slides and they have changed."""
    notebook = nbformat.read(source.with_suffix(".ipynb"), as_version=4)
    if not any("slide" in cell.metadata for cell in notebook.cells):
        return
    if not (find_spec("sphinx_revealjs") and find_spec("myst_parser")):
        print('The slides were not made. Use `python start.py build`, or install ".[site]".')
        return
    files = deck_files(notebook, read_specs(source).built(source.parent.name))
    files |= {"conf.py": CONFIGURATION.read_bytes(), f"static/{STYLE.name}": STYLE.read_bytes()}
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()
    if (folder / MARKER).exists() and (folder / MARKER).read_text("utf-8") == digest:
        return
    with tempfile.TemporaryDirectory() as scratch:
        pages, built = Path(scratch, "pages"), Path(scratch, "built")
        (pages / "static").mkdir(parents=True)
        for name, content in files.items():
            (pages / name).write_bytes(content)
        options = ["-q", "-W", "-b", "revealjs", "-d", str(Path(scratch, "cache"))]
        if subprocess.call([sys.executable, "-m", "sphinx", *options, pages, built]):
            raise CourseError("Sphinx could not build the slides. Its reasons are above.")
        shutil.copytree(built, folder, dirs_exist_ok=True)
    (folder / MARKER).write_text(digest, encoding="utf-8")
    print(f"Made the slides in {folder / 'index.html'}")


def deck_files(notebook: NotebookNode, built: dict[str, Any]) -> dict[str, bytes]:
    """The deck as MyST Markdown, and its pictures."""
    slides = [f"# {built['title']}\n\n{built['question']}"]
    files: dict[str, bytes] = {}
    above = NotebookNode()  # the nearest cell that students run or answer
    for cell in notebook.cells:
        for name, picture in cell.get("attachments", {}).items():
            files[name] = base64.b64decode(picture["image/png"])
        if "slide" in cell.metadata:
            slides.append(_slide(cell.source.replace("(attachment:", "("), above, built))
        elif "forecast" in cell.metadata or (cell.get("outputs") and not kind_of(cell)):
            is_asked = cell.source.startswith("course.forecast(")
            above = above if is_asked else cell
    return files | {"index.md": "\n\n".join(slides).encode()}


def _slide(source: str, above: NotebookNode, built: dict[str, Any]) -> str:
    text, _, notes = source.partition(NOTES)
    text, _, question = text.partition(QUESTION)
    if OUTPUT in text and "forecast" in above.get("metadata", {}):
        forecast = built["forecasts"][above.metadata.forecast]
        choices = zip(ascii_uppercase, forecast["choices"], strict=False)
        lines = [f"- **{letter}.** {choice}" for letter, (choice, _) in choices]
        text = text.replace(OUTPUT, "\n".join([forecast["ask"], "", *lines]))
        notes += f" The answer is {ascii_uppercase[forecast['right'] - 1]}."
    elif OUTPUT in text:
        text = text.replace(OUTPUT, _shown(above, source.partition("\n")[0]))
    asked = f'<p class="ask">{html.escape(" ".join(question.split()))}</p>' if question else ""
    return f"{text}\n\n{asked}\n\n```{{revealjs-notes}}\n{notes}\n```"


def _shown(cell: NotebookNode, heading: str) -> str:
    if not cell.get("outputs") or "nbgrader" in cell.metadata:
        raise CourseError(f"The slide {heading!r} needs a cell with an output above it.")
    output = cell.outputs[-1]
    data = output.get("data", {})
    alt = html.escape(data.get("text/plain", "").removeprefix("Figure: "))
    if "image/svg+xml" in data:
        picture = "svg+xml;base64," + base64.b64encode(data["image/svg+xml"].encode()).decode()
    elif "image/png" in data:
        picture = "png;base64," + data["image/png"].strip()
    else:
        return f"<pre>{html.escape(output.get('text') or data['text/plain']).strip()}</pre>"
    return f'<img src="data:image/{picture}" alt="{alt}">'
