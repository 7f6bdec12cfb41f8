"""Papers and keys as pages to print."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import mistune
from markupsafe import Markup

from ..exam.folder import Exam
from ..exam.paper import RULES, TITLE, Paper, shown_key
from ..grading.reports.rendering import TEMPLATES
from ..support.files import write_file

_markdown = mistune.create_markdown(plugins=["table"])


def write_pages(folder: Path, papers: Mapping[str, Paper], exam: Exam) -> None:
    """One for each paper and key, and one with all the papers."""
    template, booklets = TEMPLATES.get_template("paper.html"), []
    shared = {"rules": RULES, "exam": exam, "shown_key": shown_key}
    for key, paper in papers.items():
        cells = {cell["id"]: cell for cell in paper.cells}
        booklets.append(
            exam.students[key]
            | {
                "extent": cells[TITLE]["source"].rpartition("\n")[2],
                "imports": cells["imports"]["source"].partition("import course_utils")[0].strip(),
                "questions": list(_questions(paper, cells)),
            }
        )
        for name in ("papers", "key"):
            page = template.render(booklets=booklets[-1:], is_key=name == "key", **shared)
            write_file(folder / name / f"{key}.html", page.encode())
    everybody = template.render(booklets=booklets, is_key=False, **shared)
    write_file(folder / "papers.html", everybody.encode())


def _questions(paper: Paper, cells: Mapping[str, Any]) -> Iterator[Any]:
    for number, question in enumerate(paper.questions, 1):
        parts = [(_html(cells[f"{part.name}-ask"]), part) for part in question.parts]
        yield _html(cells[f"question-{number}"]), parts


def _html(cell: Mapping[str, Any]) -> Markup:
    # mistune strikes out an attachment's address, and is slow to read a whole picture's.
    page = str(_markdown(cell["source"].replace("(attachment:", "(#")))
    for name, kinds in cell.get("attachments", {}).items():
        page = page.replace(f'"#{name}"', f'"data:image/png;base64,{kinds["image/png"]}"')
    return Markup(page)
