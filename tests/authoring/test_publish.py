import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from course_utils.authoring.banks import PRIVATE_BANK
from course_utils.authoring.launching import Repository
from course_utils.authoring.publish import publish
from course_utils.site.building import build_site
from course_utils.support import layout
from course_utils.support.layout import CourseError
from tests.helpers.copies import copy_course, module, replace_in, run
from tests.helpers.leaks import leaks_in


def text_files(folder):
    return [
        p for p in folder.rglob("*") if p.is_file() and p.suffix not in (".png", ".inv", ".npz")
    ]


def dead_links(page):
    text = page.read_text(encoding="utf-8")
    targets = re.findall(r"\]\((?!https?:|attachment:)([^)#\s]+)[^)]*\)", re.sub("`.*?`", "", text))
    return [target for target in targets if not (page.parent / target).exists()]


def test_no_link_in_the_course_is_dead():
    for pattern in ("README.md", "docs/*.md", "solutions/*/*.py"):
        assert not {page: dead for page in layout.ROOT.glob(pattern) if (dead := dead_links(page))}


def test_the_published_copy_holds_no_secret_and_no_dead_link(published):
    assert not any((published / name).exists() for name in ("solutions", "tests", ".git"))
    for path in text_files(published):
        assert not leaks_in(path.read_text("utf-8"), is_package="course_utils" in path.parts), path
    assert not {page: dead for page in published.rglob("*.md") if (dead := dead_links(page))}
    assert "mybinder" not in (published / "README.md").read_text(encoding="utf-8")
    ours = {p.relative_to(layout.ROOT) for p in text_files(layout.PACKAGE) if p.suffix != ".pyc"}
    assert all((published / path).exists() for path in ours)


def test_the_search_for_leaks_finds_each_question_of_the_exam():
    assert all(
        leaks_in(path.read_text("utf-8")) for path in (layout.ROOT / PRIVATE_BANK).glob("*.py")
    )


@pytest.mark.parametrize(
    "command", ["build", "site", "grade . --out ../out", "exam --roster ../class.csv --out ../out"]
)
def test_a_command_that_needs_the_solutions_says_so(published, command, tmp_path):
    published = shutil.copytree(published, tmp_path / "students")
    (tmp_path / "class.csv").write_text("id\nann\n")
    command = [sys.executable, "-m", "course_utils.cli", *command.split()]
    done = subprocess.run(command, cwd=published, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "needs the solutions" in done.stderr


def test_publishing_again_updates_but_never_overwrites_work(published, tmp_path):
    published = shutil.copytree(published, tmp_path / "students")
    (published / ".git").mkdir()
    (published / ".git/HEAD").write_text("kept")
    publish(published, "https://github.com/owner/course")
    assert "mybinder.org/v2/gh/owner/course/HEAD" in (published / "README.md").read_text("utf-8")
    assert (published / ".git/HEAD").read_text() == "kept"
    answered = published / "notebooks/1-by-hand/01-loss-curve.ipynb"
    replace_in(answered, "p_from_loss = ...", "p_from_loss = 0.3")
    with pytest.raises(CourseError, match="someone's work"):
        publish(published)
    assert "p_from_loss = 0.3" in answered.read_text(encoding="utf-8")


def test_a_lesson_that_was_edited_and_not_built_is_not_published(tmp_path):
    root = copy_course(tmp_path / "course", "01-*")
    shutil.copy(layout.ROOT / "start.py", root)
    publish(tmp_path / "fresh", root=root)
    with (root / "solutions/1-by-hand/01-loss-curve.py").open("a", encoding="utf-8") as source:
        source.write('\n# %% [markdown] written="more" points=1\n# Yes.\n')
    with pytest.raises(CourseError, match="stale .01-loss-curve"):
        publish(tmp_path / "stale", root=root)
    assert not (tmp_path / "stale").exists()


@pytest.mark.parametrize("write", [publish, build_site])
def test_a_folder_with_other_files_is_refused(write, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(CourseError, match="Choose"):
        write(tmp_path)
    assert list(tmp_path.iterdir()) == [tmp_path / "thesis.txt"]


@pytest.mark.parametrize(
    ("repo", "source"),
    [
        ("https://github.com/owner/course.git", "gh/owner/course/HEAD"),
        ("git@github.com:owner/course.git", "gh/owner/course/HEAD"),
        ("https://www.github.com/owner/course/tree/spring/", "gh/owner/course/spring"),
        ("https://example.org/a/b", "git/https%3A%2F%2Fexample.org%2Fa%2Fb/HEAD"),
    ],
)
def test_launch_links(repo, source):
    link = Repository(repo).binder("1-by-hand", "00-start")
    assert link.startswith(f"https://mybinder.org/v2/{source}?urlpath=lab")


@pytest.mark.parametrize(
    "repo", ["course", "https://github.com/owner", "https://a:b@example.org/c"]
)
def test_other_addresses_are_refused(repo):
    with pytest.raises(CourseError, match="--repo"):
        Repository(repo)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_clean_install_outside_the_checkout(route, tmp_path):
    if route == "wheel":
        module("pip", "wheel", "--no-deps", "-w", tmp_path, layout.ROOT)
        (package,) = tmp_path.glob("*.whl")
        with zipfile.ZipFile(package) as wheel:
            for name in (each for each in wheel.namelist() if not each.endswith(".npz")):
                assert not leaks_in(wheel.read(name).decode("utf-8"), "notebooks" not in name), name
    else:
        package = f"git+{layout.ROOT.as_uri()}"
    module("venv", tmp_path / "env")
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    env = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
    run(scripts / "python", "-m", "pip", "install", "--no-compile", package, cwd=tmp_path)
    run(scripts / "course", "start", "my course", "--no-open", cwd=tmp_path)
    lessons = layout.lessons(tmp_path / "my course")
    assert lessons.keys() == layout.lessons().keys()
    for lesson in ("02-cascade-and-gap", "08-write-the-decoder"):
        run(scripts / "jupyter", "execute", lessons[lesson], cwd=tmp_path, env=env)
    replace_in(lessons["00-start"], "steps_needed = ...", "steps_needed = 8")
    run(scripts / "course", "start", "my course", "--no-open", cwd=tmp_path)
    assert "steps_needed = 8" in lessons["00-start"].read_text(encoding="utf-8")
    assert "01-loss-curve" in run(scripts / "course", "check", "my course", cwd=tmp_path, env=env)
    shutil.rmtree(tmp_path / "env")  # over a gigabyte
