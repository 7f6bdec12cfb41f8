"""The results folder: an nbgrader course directory, with the term's records beside it."""

import contextlib
import errno
import json
import shutil
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory

from ...support.files import write_file
from ...support.layout import CourseError
from ..answers.solutions import read_config
from ..submissions.notebooks import Cell, Notebook
from ..text import digest
from .term import Entry, Student, Term

FORMAT = 3  # of term.json and received/. Format 2 has fewer fields, and format 1 has neither.
VERDICTS_FORMAT = 1  # of the files in runs/
WRITTEN_TO = ("autograded", "feedback", "received", "runs")
_OURS = ".written-by-course-grade"
_CONFIG = '''"""Written by `course grade`. Start JupyterLab in this folder to use Formgrader."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = {course_id!r}
c.ExportPlugin.to = "export.csv"  # the default would replace grades.csv
'''


@contextlib.contextmanager
def opened(path: Path, root: Path) -> Iterator["ResultsFolder"]:
    """The folder, for this run alone. The lock ends with its process, however that ends."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / ".grading.lock", blocking=False):
            yield ResultsFolder(path, root)
    except Timeout:
        raise CourseError(f"Another `course grade` is using {path}: wait for it to end.") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise disk_is_full(path) from None


def disk_is_full(path: Path) -> CourseError:
    return CourseError(f"The disk that holds {path} is full: make room, and grade again.")


class ResultsFolder:
    def __init__(self, path: Path, root: Path) -> None:
        self.path, self.is_checkout = path, path.resolve() == root.resolve()
        if not (path / "nbgrader_config.py").exists():
            course_id = read_config(root).CourseDirectory.get("course_id", "teacher-forcing")
            write_file(path / "nbgrader_config.py", _CONFIG.format(course_id=course_id).encode())
        self.config = config = read_config(path)
        config.CourseDirectory.root = str(path.resolve())
        self.course = CourseDirectory(config=config)

    def nbgrader_folder(self, step: str, key: str, unit: str) -> Path:
        """`step` is source, submitted, autograded or feedback."""
        return Path(self.course.format_path(getattr(self.course, f"{step}_directory"), key, unit))

    def marked_copy(self, key: str, unit: str, lesson: str) -> Path:
        return self.nbgrader_folder("autograded", key, unit) / f"{lesson}.ipynb"

    def feedback_page(self, key: str) -> Path:
        return self.path / "feedback" / f"{key}.html"

    def load_term(self) -> Term | None:
        path = self.path / "term.json"
        if not path.exists():
            return None
        with _reading(path):
            return Term.of(_of_format(path))

    def save_term(self, term: Term) -> None:
        _write(self.path / "term.json", FORMAT, asdict(term))

    def keep_notebook(self, key: str, lesson: str, notebook: Notebook) -> str:
        """Under a digest of the work, so that a later one never takes an earlier one's place."""
        name = work_digest(notebook)
        _write(self._received(key, lesson, name), FORMAT, asdict(notebook))
        return name

    def notebook(self, key: str, lesson: str, name: str) -> Notebook:
        path = self._received(key, lesson, name)
        with _reading(path):
            notebook = Notebook(**(stored := _of_format(path)))
            return replace(notebook, cells=[Cell(**cell) for cell in stored["cells"]])

    def verdicts(self, key: str, lesson: str) -> dict[str, Any]:
        """Empty if they are missing or damaged, since they can be had again."""
        return self._stored(self.path / "runs" / key / f"{lesson}.json")

    def verdicts_of(self, student: Student, lesson: str) -> dict[str, Any]:
        has_notebook = student.entries.get(lesson, Entry()).notebook
        return self.verdicts(student.key, lesson) if has_notebook else {}

    def save_verdicts(self, key: str, lesson: str, record: dict[str, Any]) -> None:
        _write(self.path / "runs" / key / f"{lesson}.json", VERDICTS_FORMAT, record)

    def seen_answers(self) -> dict[str, str]:
        """A digest of each written answer, as it was when the gradebook was last brought up."""
        return self._stored(self.path / "runs" / ".written.json").get("answers", {})

    def save_seen_answers(self, answers: dict[str, str]) -> None:
        _write(self.path / "runs" / ".written.json", VERDICTS_FORMAT, {"answers": answers})

    def scores_before(self) -> dict[str, dict[str, dict[str, float]]]:
        """By student and lesson, from before a run that did not end well. Usually it is empty."""
        return self._stored(self.path / "runs" / ".before.json").get("scores", {})

    def save_scores_before(self, scores: dict[str, dict[str, dict[str, float]]]) -> None:
        _write(self.path / "runs" / ".before.json", VERDICTS_FORMAT, {"scores": scores})

    def list_for_formgrader(self, key: str, unit: str) -> None:
        """Formgrader counts the folders in submitted/. One that holds real work is left alone."""
        place = self.nbgrader_folder("submitted", key, unit)
        top = self.path / self.course.submitted_directory
        if not self.is_checkout and (not top.exists() or (top / _OURS).exists()):
            write_file(top / _OURS, b"")
            place.mkdir(parents=True, exist_ok=True)

    def forget(self, key: str, lessons: dict[str, str]) -> None:
        """Remove a student's files of these lessons. `lessons` has each one's unit."""
        for lesson, unit in lessons.items():
            self.marked_copy(key, unit, lesson).unlink(missing_ok=True)
            shutil.rmtree(self.nbgrader_folder("feedback", key, unit), ignore_errors=True)
            (self.path / "runs" / key / f"{lesson}.json").unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # it is removed only if it is empty
                self.nbgrader_folder("submitted", key, unit).rmdir()
            for path in self._received(key, lesson, "").parent.glob(f"{lesson}-{'?' * 12}.json"):
                path.unlink()
        self.feedback_page(key).unlink(missing_ok=True)

    def _received(self, key: str, lesson: str, name: str) -> Path:
        return self.path / "received" / key / f"{lesson}-{name}.json"

    def _stored(self, path: Path) -> dict[str, Any]:
        with contextlib.suppress(OSError, ValueError):
            record = json.loads(path.read_bytes())
            if isinstance(record, dict) and record.get("format") == VERDICTS_FORMAT:
                return record
        return {}


def work_digest(notebook: Notebook) -> str:
    cells = [[cell.kind, cell.source, cell.pictures] for cell in notebook.cells]
    return digest([cells, notebook.helpers])[:12]


def _write(path: Path, version: int, record: dict[str, Any]) -> None:
    write_file(path, json.dumps({"format": version} | record).encode())


def _of_format(path: Path) -> dict[str, Any]:
    record = json.loads(path.read_bytes())
    if (version := record.pop("format")) not in (2, FORMAT):
        raise CourseError(
            f"{path} has format {version}, and this course reads up to {FORMAT}: update it."
        )
    return record


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        raise CourseError(
            f"{path} is missing or damaged: put it back from a backup, or grade into a new folder."
        ) from None
