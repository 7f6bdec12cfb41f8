"""The ranges, the pins and the imports agree, and a student's packages are enough for a student."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from course_utils import bench
from course_utils.bench import setup
from course_utils.cli import main
from course_utils.support import layout
from tests.helpers.copies import replace_in

PROJECT = tomllib.loads((layout.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
GROUPS = {"student": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}
# The parts of the package that only an instructor runs.
INSTRUCTORS = ("authoring", "bench", "grading", "lessons", "site")


def by_name(lines):
    return {canonicalize_name(each.name): each.specifier for each in map(Requirement, lines)}


def declared(*groups):
    return by_name(line for group in groups for line in GROUPS[group])


@pytest.fixture(scope="module")
def modules_of():
    """A function from groups of dependencies to the modules that they install."""
    owners = packages_distributions() | {"transformers": ["transformers"]}

    def modules(*groups):
        names = declared(*groups).keys()
        return {module for module in owners if names & set(map(canonicalize_name, owners[module]))}

    return modules


def course_without(modules, *arguments, cwd=layout.ROOT):
    code = (
        f"import sys; sys.path.insert(0, {str(layout.ROOT)!r})\n"
        f"sys.modules.update(dict.fromkeys({sorted(modules)}))\n"
        "from course_utils.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-X", "utf8", "-c", code, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")


def test_each_range_has_one_pin_inside_it():
    lines = (layout.ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = by_name(line for line in lines if line[:1].isalpha())
    ranges = declared(*GROUPS)
    assert pins.keys() == ranges.keys()
    for name, (pin,) in pins.items():
        assert pin.operator == "==" and pin.version in ranges[name], name
        assert {bound.operator for bound in ranges[name]} in ({">="}, {">=", "<"}), name


def test_no_package_is_in_two_groups():
    # start.py leaves out whatever an unwanted extra names.
    assert len(declared(*GROUPS)) == sum(map(len, GROUPS.values()))


def test_every_import_is_declared(modules_of):
    for_all = {*sys.stdlib_module_names, "course_utils", *modules_of("student", "pretrained")}
    for_instructors = for_all | modules_of("teach", "site") | {"playwright"}  # in `bench site`
    for path in [*layout.PACKAGE.rglob("*.py"), *layout.lessons(layout.SOLUTIONS, ".py").values()]:
        room = path.relative_to(layout.ROOT).parts[1]
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        names = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
        names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
        allowed = for_instructors if room in INSTRUCTORS else for_all
        assert not {name.partition(".")[0] for name in names} - allowed, path


@pytest.mark.long
def test_a_students_commands_need_no_extra_and_no_torch(modules_of, tmp_path):
    # Jupyter itself brings some of what the extras name.
    absent = modules_of("teach", "site", "dev") - {"jinja2", "markupsafe", "dateutil", "yaml"}
    first = "work/1-by-hand/00-start.ipynb"
    for arguments in (
        ["start", "work", "--no-open"],
        ["check", first],
        ["pack", "work", "--out", "work.zip"],
        ["restore", "work.zip", "again"],
    ):
        done = course_without(absent | {"torch", "rdkit"}, *arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        if arguments[0] == "start":
            replace_in(tmp_path / first, "steps_needed = ...", "steps_needed = 8")


@pytest.mark.parametrize(
    ("absent", "arguments", "advice"),
    [
        ("nbgrader", ["build", "--check"], '".[teach]"'),
        ("jupytext", ["publish", "copy"], '".[teach]"'),
        ("openpyxl", ["grade", "--out", "marks"], '".[teach]"'),
        ("nbgrader", ["exam", "--roster", "class.csv", "--out", "exam"], '".[teach]"'),
        ("nbgrader", ["bench", "grading"], '".[teach]"'),
        ("furo", ["site"], '".[teach,site]"'),
        ("playwright", ["bench", "site"], '".[teach,site,dev]"'),
        ("torch", ["bench", "steps"], "docs/install.md"),
    ],
)
def test_a_missing_package_gets_one_sentence(tmp_path, absent, arguments, advice):
    done = course_without([absent], *arguments, cwd=tmp_path)
    (sentence,) = done.stderr.splitlines()
    assert done.returncode == 1 and f"needs {absent}," in sentence and advice in sentence


def test_the_set_up_benchmark_runs_only_when_it_is_named(monkeypatch):
    asked = []
    group = SimpleNamespace(compare=list)
    monkeypatch.setattr(bench, "import_module", lambda name, _: asked.append(name) or group)
    main(["bench"])
    assert asked and ".setup" not in asked
    main(["bench", "setup"])
    assert asked[-1] == ".setup"


@pytest.mark.skipif(sys.platform == "win32", reason="the benchmark refuses Windows first")
def test_the_set_up_benchmark_needs_a_checkout(monkeypatch, tmp_path):
    monkeypatch.setattr(layout, "ROOT", tmp_path)
    with pytest.raises(layout.CourseError, match="needs a git checkout"):
        setup.compare()
