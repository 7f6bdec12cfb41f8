"""`course bench grading`: `course grade` beside stock `nbgrader autograde`, and as a class grows.

`python -m course_utils.teaching.grading.benchmark` grows the class from 30 to 300.
"""

import contextlib
import csv
import os
import shutil
import sys
import sysconfig
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import psutil
from nbgrader.api import Gradebook

from ... import layout
from ...labs.zips import MB
from .lessons import Lesson, solution_lessons
from .sample_class import write_class

UNIT, LESSON = "1-by-hand", "02-cascade-and-gap"
Marks = dict[tuple[str, str], float]


def compare(students: int = 5, sizes: tuple[int, int] = (10, 100)) -> list[dict[str, Any]]:
    unit = [lesson for lesson in solution_lessons(layout.ROOT) if lesson.unit == UNIT]
    with tempfile.TemporaryDirectory() as scratch:
        lesson = [each for each in unit if each.id == LESSON]
        return [
            _against_stock(Path(scratch), unit, students),
            *_growth(Path(scratch), lesson, sizes),
        ]


def _against_stock(scratch: Path, unit: list[Lesson], students: int) -> dict[str, Any]:
    course = scratch / "stock"
    shutil.copytree(layout.SOLUTIONS / UNIT, course / "solutions" / UNIT)
    shutil.copy(layout.ROOT / "nbgrader_config.py", course)
    # Lessons without points are left out, since `course grade` would not run them.
    marked = [lesson for lesson in unit if lesson.tests]
    deserved = write_class(course / "submitted", marked, students)
    _measure(course, "nbgrader", "generate_assignment", UNIT, "--force")
    stock, _ = _measure(course, "nbgrader", "autograde", UNIT)
    with (
        warnings.catch_warnings(action="ignore"),
        Gradebook(f"sqlite:///{course / 'gradebook.db'}", "teacher-forcing") as book,
    ):
        theirs = {
            (student, lesson): book.find_submission_notebook(lesson, UNIT, student).code_score
            for student, lesson in deserved
        }
    ours, _, marks = _grade(course / "submitted", scratch / "ours")
    name = f"grade unit 1 for {students} students, against nbgrader autograde"
    is_met = stock / ours >= 3 and marks == theirs == deserved
    return _row(name, stock, ours, "s", "3× as fast, with the same marks", is_met)


def _growth(scratch: Path, lessons: list[Lesson], sizes: tuple[int, int]) -> list[dict[str, Any]]:
    seconds, memory, are_right = [], [], True
    for size in sizes:
        deserved = write_class(scratch / f"class-{size}", lessons, size)
        took, peak, marks = _grade(scratch / f"class-{size}", scratch / f"out-{size}")
        seconds.append(took / size)
        memory.append(peak / MB)
        are_right &= marks == deserved
    classes = f"{sizes[1]} students on lesson 02, against {sizes[0]}"
    is_linear, is_level = seconds[1] <= seconds[0], memory[1] <= 1.15 * memory[0]
    return [
        _row(
            f"time for each of {classes}",
            seconds[0],
            seconds[1],
            "s",
            "no more",
            is_linear and are_right,
        ),
        _row(f"peak memory for {classes}", memory[0], memory[1], "MB", "within 15%", is_level),
    ]


def _row(
    name: str, baseline: float, ours: float, unit: str, target: str, met: bool
) -> dict[str, Any]:
    measured = {"name": name, "baseline": baseline, "ours": ours, "unit": unit}
    return measured | {"ratio": baseline / ours, "target": target, "met": met}


def _grade(submissions: Path, out: Path) -> tuple[float, int, Marks]:
    arguments = ["grade", str(submissions), "--out", str(out), "--jobs", "2"]
    seconds, peak = _measure(out.parent, "course_utils.teaching.cli", *arguments)
    with (out / "grades.csv").open(encoding="utf-8", newline="") as stream:
        marks = {(r["student"], r["lesson"]): float(r["score"]) for r in csv.DictReader(stream)}
    return seconds, peak, marks


def _measure(folder: Path, module: str, *arguments: str) -> tuple[float, int]:
    """Wall time, and the peak of the resident memory of all the command's processes together."""
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, "-m", module, *arguments]
        env = os.environ | {"PATH": path}
        process = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        if process.returncode:
            log.seek(0)
            raise layout.CourseError(f"{module} failed:\n{log.read().decode(errors='replace')}")
    return time.perf_counter() - start, peak


if __name__ == "__main__":
    for row in compare(10, (30, 300)):
        print("{name}: {baseline:.3g} → {ours:.3g} {unit}, {ratio:.2f}×, met: {met}".format(**row))
