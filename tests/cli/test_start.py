import ast
import builtins
import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import nbformat
import pytest

from course_utils.support import layout
from course_utils.support.layout import CourseError
from course_utils.work.stamps import stamp
from course_utils.work.start import copy_lessons
from tests.helpers.copies import copy_course, replace_in, run

TOOLS = {"nbgrader", "sphinx", "pytest", "nbval", "playwright", "ruff", "mypy"}


@pytest.fixture
def script(tmp_path, monkeypatch):
    """start.py in a folder with a space in its name. venv, pip and the command are only noted."""
    spec = importlib.util.spec_from_file_location("start", layout.ROOT / "start.py")
    start = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(start)
    start.root = tmp_path / "my [course]"
    for folder in ("solutions", "tests"):
        (start.root / folder).mkdir(parents=True)
    for name in ("requirements.txt", "pyproject.toml"):
        shutil.copy(layout.ROOT / name, start.root)
    start.ROOT, start.calls = str(start.root), []
    start.library = "Lib/site-packages" if os.name == "nt" else "lib/python3.11/site-packages"

    def create(*_, **__):
        start.calls.append("venv")
        Path(start.in_venv(start.library)).mkdir(parents=True)
        Path(start.venv_python()).parent.mkdir()
        Path(start.venv_python()).touch()

    def succeeds(*command):
        if "pip" not in command:
            start.calls.append("compile")
            Path(start.in_venv("compiled")).touch()
            return True
        start.calls.append("course" if "-e" in command else "torch" if "-i" in command else "pins")
        for name, _, version in (word.partition("==") for word in command if "==" in word):
            folder = f"{name.replace('-', '_')}-{version}.dist-info"
            Path(start.in_venv(start.library, folder)).mkdir(exist_ok=True)
        return True

    def start_py(*arguments):
        start.calls.clear()
        start.main(list(arguments))
        return list(start.calls)

    monkeypatch.setattr("venv.create", create)
    monkeypatch.setattr(os, "execv", lambda *_: None)
    monkeypatch.setenv("PATH", os.environ["PATH"])
    start.signal = Mock()
    start.subprocess = Mock(CalledProcessError=subprocess.CalledProcessError)
    start.subprocess.Popen = lambda *_, **__: start.calls.append("compile behind")
    start.succeeds, start.run = succeeds, start_py
    start.really_reachable, start.is_reachable = start.is_reachable, lambda _: True
    simulate(start)
    return start


def simulate(script, system="linux", machine="x86_64", release="6.1", python=(3, 11)):
    script.sys = SimpleNamespace(platform=system, version_info=python, exit=sys.exit)
    script.say = print
    script.platform = SimpleNamespace(machine=lambda: machine, release=lambda: release)
    script.sysconfig = SimpleNamespace(get_platform=lambda: f"{system[:3]}-{machine}")


def repin(script, name):
    replace_in(script.root / "requirements.txt", f"\n{name}==", f"\n{name}==1!")


AFRESH = ["venv", "torch", "pins", "course", "compile behind"]


def test_a_student_gets_no_tools_and_does_not_wait_for_bytecode(script):
    assert script.run() == AFRESH
    assert {"torch", "rdkit", "jupyterlab", "beautifulsoup4", "psutil"} <= script.installed()
    assert not TOOLS & script.installed()


def test_compiling_is_taken_up_again_until_it_has_finished(script):
    script.run()
    assert script.run("check") == ["compile behind"]
    Path(script.in_venv("compiled")).touch()
    assert script.run() == []


@pytest.mark.parametrize("workers", ["0", "1"])
def test_compiling_passes_over_a_broken_file(script, tmp_path, workers):
    venv.EnvBuilder(symlinks=os.name != "nt").create(script.in_venv())
    folder = Path(sysconfig.get_path("purelib", "venv", {"base": script.in_venv()}))
    (folder / "broken.py").write_text("print 1")
    (folder / "sound.py").write_text("print(1)")
    run(script.venv_python(), "-I", "-c", script.COMPILE, tmp_path / "marker", workers)
    assert list(folder.glob("__pycache__/sound.*.pyc")) and (tmp_path / "marker").exists()


@pytest.mark.parametrize(
    ("command", "tools"),
    [
        *((command, {"nbgrader"}) for command in ("grade", "exam", "publish", "bench")),
        *((command, {"nbgrader", "sphinx"}) for command in ("build", "site")),
        ("test", TOOLS),
    ],
)
def test_a_tool_comes_with_the_first_command_that_needs_it(script, command, tools):
    script.run()
    Path(script.in_venv("compiled")).touch()
    assert script.run(command) == ["pins", "compile"]
    assert TOOLS & script.installed() == tools
    assert script.run() == script.run(command) == script.run("grade") == []


def test_help_and_a_students_copy_bring_no_tools(script):
    script.run("grade", "--help")
    (script.root / "solutions").rmdir()
    script.run("grade")
    assert not TOOLS & script.installed()


def test_a_new_pin_also_updates_the_tools_that_are_there(script):
    script.run("grade")
    repin(script, "mypy")
    assert script.run() == []
    repin(script, "torch")
    repin(script, "nbgrader")
    assert script.run() == ["torch", "pins", "compile behind"]
    assert any(each.startswith("nbgrader-1!") for each in script.site_packages())
    assert "mypy" not in script.installed()


def test_the_releases_environment_is_kept(script):
    script.run("test")
    script.record([script.ROOT, "the hash of its requirements.txt"])
    assert script.run() == ["pins", "course", "compile behind"]
    assert script.run("test") == ["compile"]


@pytest.mark.parametrize("stop", [KeyboardInterrupt, False])
@pytest.mark.parametrize("had_begun_to_write", [True, False])
def test_a_stopped_pip_costs_the_environment_only_if_it_wrote(script, stop, had_begun_to_write):
    def stopped(*_):
        if had_begun_to_write:
            Path(script.in_venv(script.library, "nbgrader")).mkdir()
        if stop:
            raise stop
        return False

    script.run()
    working, script.succeeds = script.succeeds, stopped
    with pytest.raises(SystemExit, match="interrupted" if stop else "could not install"):
        script.run("grade")
    script.succeeds = working
    assert script.run() == (AFRESH if had_begun_to_write else ["compile behind"])
    assert script.run("grade") == ["pins", "compile"]


def test_a_first_set_up_that_was_interrupted_is_finished(script):
    working, script.succeeds = script.succeeds, Mock(side_effect=KeyboardInterrupt)
    with pytest.raises(SystemExit, match="interrupted"):
        script.run()
    script.succeeds = working
    assert script.run() == AFRESH[1:]


def test_a_moved_folder_gets_a_new_environment(script):
    script.run()
    script.ROOT = str(script.root.rename(script.root.with_name("moved")))
    assert script.run() == AFRESH


def test_a_silent_index_is_given_up_on(script, capsys):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        script.CPU_INDEX, script.PATIENCE = f"http://127.0.0.1:{silent.getsockname()[1]}", 0.2
        script.is_reachable = script.really_reachable
        assert "torch" not in script.run()
    assert "torch" in script.installed() and "default index" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("platform", "named"),
    [
        ({"system": "darwin", "machine": "x86_64", "release": "24.1.0"}, "Intel Macs"),
        ({"system": "darwin", "machine": "arm64", "release": "22.6.0"}, "macOS 13"),
        ({"system": "win32", "machine": "arm64"}, "Windows on ARM"),
        ({"python": (3, 15, 0)}, "Python 3.15"),
    ],
)
def test_a_platform_without_torch_gets_unit_1(script, capsys, platform, named):
    simulate(script, **platform)
    assert script.run() == ["venv", "pins", "course", "compile behind"]
    assert "jupyterlab" in script.installed() and not {"torch", "rdkit"} & script.installed()
    is_pinned = any(line.startswith("numpy==") for line in script.recorded())
    assert is_pinned == ("python" not in platform)
    first = capsys.readouterr().out.splitlines()[0]
    assert named in first and "only unit 1" in first and "Binder" in first
    assert script.run() == ["compile behind"]


@pytest.mark.parametrize(
    "platform",
    [
        {"system": "darwin", "machine": "arm64", "release": "23.0.0"},
        {"system": "win32", "machine": "amd64"},
        {"machine": "aarch64", "python": (3, 14, 2)},
    ],
)
def test_the_platforms_next_to_those_get_everything(script, platform):
    simulate(script, **platform)
    script.LONGEST_WINDOWS_FOLDER = len(script.ROOT)
    script.run()
    assert {"torch", "rdkit"} <= script.installed()


def test_the_environment_of_the_python_that_has_torch_wins(script, capsys):
    simulate(script, python=(3, 15))
    script.run()
    simulate(script, python=(3, 14))
    assert script.run() == AFRESH
    capsys.readouterr()
    simulate(script, python=(3, 15))
    assert script.run() == ["compile behind"] and not capsys.readouterr().out


@pytest.mark.parametrize(
    ("length", "setting", "refused"),
    [(67, [(0, 4)], False), (68, [(0, 4)], True), (68, OSError, True), (68, [(1, 4)], False)],
)
def test_a_long_folder_on_windows_is_refused_first(script, monkeypatch, length, setting, refused):
    monkeypatch.chdir(script.root.parent)
    script.ROOT = script.root.rename(script.root.with_name("c" * length)).name
    monkeypatch.setitem(sys.modules, "winreg", MagicMock(QueryValueEx=Mock(side_effect=setting)))
    simulate(script, system="win32", machine="amd64")
    with pytest.raises(SystemExit, match="68 characters") if refused else nullcontext():
        script.run()
    assert Path(script.in_venv()).exists() != refused


def test_a_missing_venv_module_gets_a_sentence(script, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match="no venv module"):
        script.run()


def test_an_old_python_gets_a_sentence(monkeypatch):
    tree = ast.parse((layout.ROOT / "start.py").read_text(encoding="utf-8"), feature_version=(3, 4))
    assert not any(isinstance(node, ast.JoinedStr) for node in ast.walk(tree))
    code = compile(tree, "start.py", "exec")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="this is 3.9"):
        patch.setattr(sys, "version_info", (3, 9, 0))
        builtins.exec(code, {})


def test_an_upgrade_keeps_work_and_updates_the_rest(tmp_path):
    notebooks, work = copy_course(tmp_path, "0[0-2]-*") / "notebooks", tmp_path / "work"
    copy_lessons(work, notebooks)
    damaged, answered, untouched = layout.lessons(work).values()
    damaged.write_text("{")
    replace_in(answered, "p_from_loss = ...", "p_from_loss = 0.3")
    before = answered.read_bytes()
    for lesson, path in layout.lessons(notebooks).items():
        notebook = nbformat.read(path, 4)
        notebook.cells[0].source += "\nSecond edition."
        stamp(notebook, lesson)
        nbformat.write(notebook, path)
    copy_lessons(work, notebooks)
    assert (damaged.read_text(), answered.read_bytes()) == ("{", before)
    assert "Second edition" in untouched.read_text(encoding="utf-8")


def test_the_course_is_not_a_work_folder():
    with pytest.raises(CourseError, match="belongs to the course"):
        copy_lessons(layout.SOLUTIONS)
