"""What goes back to a learning platform: one column of marks, and a zip of feedback."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...support.files import write_file
from ...support.layout import CourseError, number_of
from ..answers.lessons import Lesson
from ..marks.results import Transcript
from ..marks.term import Column, Term
from ..people.identity import link
from ..people.names import Person, Roster
from ..people.platforms import PLATFORMS
from ..people.platforms.base import Target
from ..tables import as_csv
from ..text import as_number, number, some


def column_for(term: Term, graded: list[Lesson], is_exact: bool, course: list[Lesson]) -> Column:
    """Late work on some of an earlier column's lessons belongs in it. Anything else is new."""
    lessons = [lesson.id for lesson in graded]
    fitting = [each for each in term.columns if set(lessons) <= set(each.lessons)]
    column = min(reversed(fitting), key=lambda each: len(each.lessons), default=None)
    if column is None or (is_exact and column.lessons != lessons):
        return Column(lessons, f"Teacher forcing: {_named(lessons, course)}")
    return column


def require_target(rosters: list[Roster], title: str | None) -> None:
    """Refuse a column that cannot take marks, before anything is graded."""
    if title is None:
        return
    if not title.strip() or {roster.platform for roster in rosters} != {"canvas"}:
        raise CourseError("--column takes a title, and needs Canvas's export as the --roster.")
    for roster in rosters:
        PLATFORMS[roster.platform].target(roster, title)


def write_uploads(
    folder: Path, transcripts: list[Transcript], column: Column, rosters: list[Roster]
) -> list[str]:
    """One for each section. Returns what the instructor should know before they upload them."""
    paths = [
        folder / f"upload-{roster.platform}{f'-{count}' * (count > 1)}.csv"
        for count, roster in enumerate(rosters, 1)
    ]
    for path in set(folder.glob("upload-*.csv")) - set(paths):
        if re.fullmatch(rf"upload-({'|'.join(PLATFORMS)})(-\d+)?", path.stem):
            path.unlink()  # it would hold the marks of an earlier run
    if not any(roster.platform for roster in rosters):
        names = [each.student.feedback_names.get(column.key) for each in transcripts]
        return [
            f"There is no sheet for {platform.title()}, since the roster is not its own export."
            for platform in sorted({name[0] for name in names if name})
        ]
    exports = [(path, each) for path, each in zip(paths, rosters, strict=True) if each.platform]
    return [line for path, each in exports for line in _upload(path, transcripts, column, each)]


def _upload(path: Path, transcripts: list[Transcript], column: Column, roster: Roster) -> list[str]:
    ours, platform = roster.platform, PLATFORMS[roster.platform]
    try:
        target = platform.target(roster, column.title)
    except CourseError as error:
        path.unlink(missing_ok=True)
        return [f"{path.name} was not written. {error}"]
    by_key = {each.student.key: each.of(column.lessons) for each in transcripts}
    links = link([each.student for each in transcripts], roster)
    theirs = {person: by_key[links[person].key] for person in roster.people if person in links}
    graded = {p: each.score for p, each in theirs.items() if _was_graded(each, _held(p, target))}
    marks = {person: mark for person, mark in graded.items() if not _is_excused(person, target)}
    points = next(iter(by_key.values())).points if by_key else 0
    write_file(path, as_csv(platform.upload(roster, target, marks, points)))
    new = "" if target.index is not None else f", which {ours.title()} will offer to make"
    where = f"{path.name} has {len(marks)} marks for the column {target.header!r}{new}."
    return [where, *_warnings(ours.title(), target, graded, points), *platform.advice(roster)]


def write_feedback_zips(
    folder: Path, transcripts: list[Transcript], column: Column, page: Callable[[Transcript], bytes]
) -> list[str]:
    """Under the names that came with the download. A group has one name, and gets one page."""
    pages: dict[str, dict[str, list[Transcript]]] = defaultdict(lambda: defaultdict(list))
    for each in transcripts:
        if found := each.student.feedback_names.get(column.key):
            platform, name = found
            pages[platform][name].append(each.of(column.lessons))
    for platform in PLATFORMS.keys() - pages.keys():
        (folder / f"feedback-{platform}.zip").unlink(missing_ok=True)
    for platform, named in pages.items():
        files = {name: page(_shared(members)) for name, members in named.items()}
        write_file(folder / f"feedback-{platform}.zip", zipped(files))
    return [f"feedback-{name}.zip has {len(named)} pages." for name, named in pages.items()]


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _shared(members: list[Transcript]) -> Transcript:
    """The page of the member whose copy a person has marked, under all their names."""
    chosen = min(members, key=lambda each: each.waiting)
    names = ", ".join(each.student.name or each.student.id for each in members)
    return replace(chosen, student=replace(chosen.student, name=names))


def _named(lessons: list[str], course: list[Lesson]) -> str:
    """Such as "1-by-hand", or "lessons 01 02"."""
    left_out = {each.unit for each in course if each.has_points and each.id not in lessons}
    whole = [each for each in course if each.id in lessons and each.unit not in left_out]
    numbers = [number_of(lesson) for lesson in lessons if lesson not in {each.id for each in whole}]
    parts = list(dict.fromkeys(each.unit for each in whole))
    if numbers:
        parts.append(" ".join(["lessons" if numbers[1:] else "lesson", *numbers]))
    return " and ".join(parts)


def _held(person: Person, target: Target) -> str:
    return "" if target.index is None else person.row[target.index]


def _is_excused(person: Person, target: Target) -> bool:
    return _held(person, target).casefold() in ("ex", "excused")


def _was_graded(transcript: Transcript, held: str) -> bool:
    """A blank is worth 0, but not in place of a mark that somebody gave."""
    statuses = {result.status for result in transcript.results.values()}
    marks = [mark for result in transcript.results.values() for mark in result.marks.values()]
    if statuses & {"graded", "damaged"} or any(mark.by_person is not None for mark in marks):
        return True
    return "blank" in statuses and "unreadable" not in statuses and not held


def _warnings(
    platform: str, target: Target, graded: dict[Person, float], points: float
) -> list[str]:
    warnings, excused, replaced = [], [], []
    if target.maximum is not None and target.maximum != points:
        warnings.append(
            f"{platform}'s maximum is {number(target.maximum)}, and ours is {number(points)}. "
            f"Marks are not scaled, so set it to {number(points)} before you upload."
        )
    for person, mark in graded.items():
        held = _held(person, target)
        if _is_excused(person, target):
            excused.append(person.name or person.id)
        elif held and as_number(held) not in (0, round(mark, 2)):
            replaced.append(f"{person.name or person.id} ({held} to {number(mark)})")
    if excused:
        warnings.append(f"Excused in {platform}, and so left out: {some(excused, 20)}.")
    if replaced:
        warnings.append(f"It replaces marks that {platform} holds: {some(replaced, 20)}.")
    return warnings
