"""Where the lessons are: in a checkout, in a published copy, or inside the installed package."""

from collections.abc import Mapping, Sequence
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parent
SOLUTIONS = ROOT / "solutions"
NOTEBOOKS = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else ROOT / "notebooks"
ONE_SITTING = "one-sitting"  # the one lesson without a number. It stands alone
CHECK_SUFFIX = "-check"  # the exercise `name` is checked by the cell `name-check`


class CourseError(Exception):
    """A problem that the user can mend. The command line prints it without a traceback."""


def lessons(folder: Path = NOTEBOOKS, suffix: str = ".ipynb") -> dict[str, Path]:
    """Each lesson's id and file, in the order of the course."""
    patterns = [f"[0-9]*/{ONE_SITTING}{suffix}", f"[0-9]*/[0-9][0-9]-*{suffix}"]
    return {path.stem: path for pattern in patterns for path in sorted(folder.glob(pattern))}


def number_of(lesson: str) -> str:
    """Such as "02". A lesson with no number, and the exam, go by their whole id."""
    return lesson[:2] if lesson[:2].isdigit() else lesson


def choose(names: Sequence[str], units: Mapping[str, str]) -> list[str]:
    """The lessons that these ids, numbers and units stand for. `units` has each lesson's unit."""
    called = {lesson: {lesson, number_of(lesson), unit} for lesson, unit in units.items()}
    for name in names:
        if not any(name in each for each in called.values()):
            raise CourseError(f"No lesson or unit is called {name!r}. Try 02, or 1-by-hand.")
    return [lesson for lesson in units if called[lesson] & set(names)]


def require_solutions(command: str, folder: Path = SOLUTIONS) -> None:
    if not lessons(folder, ".py"):
        raise CourseError(
            f"`course {command}` needs the solutions, and this copy of the course has none. "
            "Run it from a full checkout."
        )
