"""Say what to install, when a command needs a package that a student's set-up leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from ..support import layout
from ..support.layout import CourseError

EXTRAS = dict.fromkeys(["build", "exam", "grade", "publish", "bench"], "[teach]") | {
    "site": "[teach,site]"
}
SPHINX_MODULES = ["sphinx", "myst_parser", "furo", "latex2mathml"]


@contextmanager
def explain_missing_packages(command: str) -> Iterator[None]:
    if command == "site":  # Sphinx runs in another process, whose errors cannot be caught here
        for module in SPHINX_MODULES:
            if not find_spec(module):
                raise _missing(command, module)
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        if module in ("", "course_utils"):
            raise
        raise _missing(command, module) from None


def _missing(command: str, module: str) -> CourseError:
    if module in ("torch", "rdkit"):
        advice = "docs/install.md says which platforms have it, and how to install it"
    elif module == "playwright":
        advice = 'in the course\'s folder, run `pip install -e ".[teach,site,dev]"`'
    else:
        if command in EXTRAS:
            layout.require_solutions(command)  # or the install would be in vain
        pip = f'pip install -e ".{EXTRAS.get(command, "")}"'
        advice = f"in the course's folder, use `python start.py {command}` or run `{pip}`"
    return CourseError(f"`course {command}` needs {module}, which is not installed: {advice}.")
