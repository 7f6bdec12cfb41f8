"""`course bench exam`: making papers beside grading them, as a class grows."""

import csv
import tempfile
from pathlib import Path

from ..support.layout import CourseError
from .grading import measure, ratio_row
from .rows import Row


def compare(sizes: tuple[int, int] = (30, 300)) -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        (making, grading), (making_all, grading_all) = (_times(Path(scratch), n) for n in sizes)
    few, many = sizes
    growth = f"exam, {few} then {many} students"
    return [
        ratio_row(f"exam, {many} students: grading, then making", grading_all, making_all, "s", 1),
        ratio_row(f"{growth}: making each", making / few, making_all / many, "s", 1),
        ratio_row(f"{growth}: grading each", grading / few, grading_all / many, "s", 1),
    ]


def _times(scratch: Path, size: int) -> tuple[float, float]:
    """Seconds to make the papers, and to grade their keys."""
    roster, exam, marks = f"class-{size}.csv", f"exam-{size}", f"marks-{size}"
    (scratch / roster).write_text("id\n" + "".join(f"s{n}\n" for n in range(size)), "utf-8")
    # All of unit 1's questions, so that both classes get the same questions.
    arguments = ["exam", "--roster", roster, "--out", exam, "--lessons", "1-by-hand"]
    making, _ = measure(scratch, "course_utils.cli", *arguments)
    arguments = ["grade", f"{exam}/key", "--out", marks, "--exam", exam, "--jobs", "2"]
    grading, _ = measure(scratch, "course_utils.cli", *arguments)
    with (scratch / marks / "grades.csv").open(encoding="utf-8", newline="") as stream:
        if sum(row["score"] == row["max_score"] for row in csv.DictReader(stream)) != size:
            raise CourseError("A key did not get full marks.")
    return making, grading
