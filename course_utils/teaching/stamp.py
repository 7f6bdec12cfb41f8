"""The stamp in a notebook's metadata, which tells whether its cells were edited since."""

from nbformat import NotebookNode

from ..edits import fingerprint, is_edited, stamped

__all__ = ["fingerprint", "is_edited", "stamp", "stamped"]

FORMAT = 1  # of the "course" entry in a notebook's metadata


def stamp(notebook: NotebookNode, lesson: str, with_roles: bool = False) -> None:
    digest = fingerprint(notebook, with_roles)
    notebook.metadata["course"] = {"format": FORMAT, "lesson": lesson, "fingerprint": digest}
