"""Work that was on time stands against later work. docs/grading.md states the rule."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ...support.layout import CourseError
from .database import connected
from .folder import ResultsFolder
from .gradebook import UnitRows, registered
from .term import LATE, Entry, Term, Version


@dataclass(frozen=True)
class Timing:
    is_late: bool
    seconds: float = 0  # after the deadline, if that is known


def read_deadline(text: str) -> datetime:
    """In this computer's time zone, unless it has its own. A date alone means that day's end."""
    try:
        due = datetime.fromisoformat(text.strip())
        due += timedelta(days=1, seconds=-1) if len(text.strip()) <= 10 else timedelta()
        return due if due.tzinfo else due.astimezone()
    except (ValueError, OverflowError, OSError):
        raise CourseError(
            f'--due must be like "2027-03-15 17:00" or "2027-03-15 17:00+01:00", but is {text!r}.'
        ) from None


def now() -> datetime:
    return datetime.now(UTC)


def apply_deadlines(folder: ResultsFolder, term: Term) -> set[str]:
    """Make the right version of each notebook count. Returns the lessons where that changed."""
    changed = set()
    unit_of = {lesson: unit for lesson, unit in term.lessons.items() if lesson in term.due}
    with connected(folder) as book:
        needed = set(unit_of.values()) & set(registered(book).values())
        units = {unit: UnitRows(book, unit) for unit in needed}
        for lesson, unit in unit_of.items():
            due, rows = datetime.fromisoformat(term.due[lesson]), units.get(unit)
            for student in term.students:
                entry = student.entries.get(lesson, Entry())
                before = entry.notebook
                _choose(entry, due + (rows.extension(student.key) if rows else timedelta()))
                changed |= {lesson} if entry.notebook != before else set()
    return changed


def _choose(entry: Entry, due: datetime) -> None:
    if not entry.versions:
        return
    timings = [_timing(entry.versions[:at], each, due) for at, each in enumerate(entry.versions)]
    allowed = [at for at, each in enumerate(timings) if entry.accepts_late or not each.is_late]
    chosen = (allowed or [len(timings) - 1])[-1]
    entry.count(entry.versions[chosen])
    entry.notes = [note for note in entry.notes if note != LATE]
    entry.seconds_late = 0 if entry.accepts_late else timings[chosen].seconds
    if entry.versions[-1].notebook != entry.notebook:
        entry.deadline_note = (
            "Another version came after the deadline. It is kept, but the work that was on time "
            "counts."
        )
    elif timings[chosen].is_late:
        entry.deadline_note = f"Handed in late{', and accepted' if entry.accepts_late else ''}."
    else:
        entry.deadline_note = ""


def _timing(earlier: list[Version], version: Version, due: datetime) -> Timing:
    if version.attempt:
        time = datetime.fromisoformat(version.attempt)
        seconds = (time.replace(tzinfo=UTC if version.is_utc else due.tzinfo) - due).total_seconds()
        return Timing(seconds > 0, max(seconds, 0))
    if not was_received_after(version, due):
        return Timing(False)
    if version.is_late is not None:
        return Timing(version.is_late)
    # Nothing says when it was handed in. But it is new since a run that came after the deadline.
    return Timing(any(was_received_after(each, due) for each in earlier))


def was_received_after(version: Version, due: datetime) -> bool:
    return not version.received or datetime.fromisoformat(version.received) > due
