"""Write each lesson's time wherever the lessons and the docs mention it."""

from pathlib import Path

from ..lessons import timing
from ..lessons.source import read_specs
from ..support import layout
from ..support.files import write_file


def write_times(root: Path, check: bool) -> list[Path]:
    """Returns the files in which a time was out of date."""
    sources = layout.lessons(root / "solutions", ".py")
    cells = {path: read_specs(path).cells for path in sources.values()}
    lessons = {
        lesson: {"unit": path.parent.name, "minutes": timing.lesson_minutes(cells[path])}
        for lesson, path in sources.items()
    }
    outdated = []
    for path in [*cells, *root.glob("README.md"), *sorted(root.glob("docs/*.md"))]:
        text = path.read_text(encoding="utf-8-sig")
        fresh = timing.with_times(
            timing.with_exercise_times(text, cells[path]) if path in cells else text, lessons
        )
        if fresh != text:
            outdated.append(path)
            if not check:
                write_file(path, fresh.encode())
    return outdated
