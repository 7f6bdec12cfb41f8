"""The shape of course_utils: what is public, and which way imports run."""

import ast
import graphlib
import importlib
import re
import sys

import nbformat
import pytest

from course_utils.support import layout
from tests.helpers.copies import run

LAYERS = [
    *("support", "arithmetic", "models", "plots", "diagnosis", "experiments", "assess", "bank"),
    *("work", "exam", "labs", "browser", "lessons", "grading", "authoring", "site"),
    *("bench", "cli"),
]
BARRED = {
    "arithmetic": {"torch", "matplotlib", "ipywidgets", "nbgrader"},
    "models": {"matplotlib", "ipywidgets", "nbgrader"},
    "plots": {"ipywidgets", "nbgrader"},
    "bank": {"ipywidgets", "nbgrader"},
    "work": {"ipywidgets", "nbgrader"},
    "labs": {"nbgrader"},
}


def listed_names():
    page = (layout.ROOT / "docs/api.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(course_utils[\w.]*)` \| (.+?) \|", page, re.MULTILINE)
    return {(module, name) for module, names in rows for name in re.findall(r"`(\w+)`", names)}


def imports(path):
    """Each absolute module that a file imports, with each name that it takes from it."""
    package = ".".join(path.parent.relative_to(layout.ROOT).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((module, alias.name) for alias in node.names)


@pytest.mark.parametrize("source", layout.lessons(layout.SOLUTIONS, ".py"))
def test_a_lesson_takes_the_package_in_three_short_lines(source):
    cells = nbformat.read(layout.lessons()[source], 4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    lines = [line for line in code.splitlines() if "course_utils" in line]
    assert len(lines) <= 3
    for line in lines:
        assert re.fullmatch(
            r"import course_utils as course|from course_utils(.models)? import [\w, ]+", line
        )


@pytest.mark.parametrize("package", ["course_utils", "course_utils.models", "course_utils.plots"])
def test_each_short_name_is_listed_and_is_the_one_at_its_long_path(package):
    short = importlib.import_module(package)
    for name in short.__all__:
        if (package, name) in listed_names():  # a name that has no long path
            continue
        homes = [m for m, listed in listed_names() if listed == name and m.startswith(package)]
        found = [getattr(importlib.import_module(home), name) for home in homes]
        assert found and all(each is getattr(short, name) for each in found), name


def test_every_listed_name_exists():
    missing = [(m, n) for m, n in listed_names() if not hasattr(importlib.import_module(m), n)]
    assert listed_names() and not missing


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    above = LAYERS[LAYERS.index(layer) + 1 :]
    for path in (layout.PACKAGE / layer).rglob("*.py"):
        for module, name in imports(path):
            top, second, *_ = f"{module}.{name}".split(".")
            assert top not in BARRED.get(layer, ()), path
            assert not (top == "course_utils" and second in above), path


def modules():
    paths = {path.relative_to(layout.ROOT): path for path in layout.PACKAGE.rglob("*.py")}
    names = (".".join(each.with_suffix("").parts).removesuffix(".__init__") for each in paths)
    return dict(zip(names, paths.values(), strict=True))


def test_no_imports_run_in_a_circle():
    """Even those inside a function count."""
    known, graph = modules(), {}
    for name, path in known.items():
        used = {f"{m}.{n}" if f"{m}.{n}" in known else m for m, n in imports(path)}
        graph[name] = used & known.keys() - {name}
    assert "course_utils.grading.marks.folder" in graph["course_utils.grading.command"]
    graphlib.TopologicalSorter(graph).prepare()  # raises, and names the circle


def test_every_room_has_its_place():
    rooms = {path.parent.name for path in layout.PACKAGE.glob("*/__init__.py")}
    assert rooms == {*LAYERS, "released"}


def type_names(path):
    """The classes and type aliases that a file defines."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign):
            yield from re.findall(r"^[A-Z]+[a-z]\w*$", ast.unparse(node.targets[0]))


def test_one_name_means_one_thing():
    names = [name for path in modules().values() for name in type_names(path) if name[0] != "_"]
    assert "Run" in names and not {name for name in names if names.count(name) > 1}


def test_importing_the_package_is_light():
    code = "import sys; from course_utils import check, diagnose; print(*sys.modules)"
    assert not {"torch", "nbgrader", "rdkit"} & set(run(sys.executable, "-c", code).split())


def test_the_page_of_cures_needs_no_torch():
    code = (
        "import sys; from course_utils import plots; plots.cures_at_a_glance(); print(*sys.modules)"
    )
    assert "torch" not in run(sys.executable, "-c", code).split()
