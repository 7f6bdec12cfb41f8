"""Run a lesson into its solution notebook, and release that through nbgrader."""

import logging
import re
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import PyFileConfigLoader

from ..labs.stills import without_widgets
from ..lessons.source import read_source
from ..support.files import write_file
from ..support.layout import CourseError
from ..work.stamps import stamp


def execute(source: Path) -> None:
    notebook = read_source(source)
    metadata = nbformat.from_dict(notebook.metadata)
    with tempfile.TemporaryDirectory() as scratch:
        client = NotebookClient(
            notebook, timeout=900, record_timing=False, store_widget_state=False
        )
        client.coalesce_streams = True
        try:
            client.execute(cwd=scratch)
        except CellExecutionError as error:
            raise CourseError(f"{source.name} does not run:\n{error}") from None
    notebook.metadata = metadata
    for cell in notebook.cells:
        if cell.cell_type == "code":  # a progress bar leaves an empty output behind
            cell.outputs = without_widgets([o for o in cell.outputs if o.get("data") != {}])
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            # An untrusted notebook would hide a picture that is inside HTML.
            if data.keys() & {"image/png", "image/svg+xml"} and re.fullmatch(
                "<img [^>]*>", data.get("text/html", "")
            ):
                del data["text/html"]
        if cell.cell_type == "markdown":
            _attach_diagrams(cell)
    stamp(notebook, source.stem, with_roles=True)
    write_file(source.with_suffix(".ipynb"), f"{nbformat.writes(notebook)}\n".encode())


def _attach_diagrams(cell: NotebookNode) -> None:
    """`attachment:NAME.png` is drawn by `diagrams.NAME()`. It shows without a kernel or trust."""
    for name in re.findall(r"\(attachment:(\w+)\.png\)", cell.source):
        from ..plots import diagrams, networks

        draw = getattr(diagrams, name, None) or getattr(networks, name, None)
        if draw is None:
            raise CourseError(f"A lesson shows {name}.png, but plots/diagrams.py has no {name}().")
        cell.setdefault("attachments", {})[f"{name}.png"] = {"image/png": draw().png()}


def release(source: Path, root: Path, scratch: Path) -> Path:
    """Run nbgrader's generate_assignment on one lesson, as nbgrader_config.py sets it up."""
    config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    config.SaveCells.enabled = False
    config.GenerateAssignment.no_database = True
    config.CourseDirectory.update(
        root=str(root),
        release_directory=str(scratch),
        assignment_id=source.parent.name,
        notebook_id=source.stem,
    )
    converter = GenerateAssignment(CourseDirectory(config=config), config=config)
    converter.log = logging.getLogger("course.build")
    converter.log.setLevel(logging.ERROR)
    try:
        converter.start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not release {source.stem}: {error}") from None
    return scratch / source.parent.name / f"{source.stem}.ipynb"
