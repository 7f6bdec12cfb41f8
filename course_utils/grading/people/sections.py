"""Several rosters: the sections of one class, and one section's list from week to week."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...support.console import say
from ...support.text import as_text
from ..marks.term import Student, Term
from ..text import some, words
from .identity import link
from .names import Person, Roster
from .roster import read_roster, roster_from


def read_rosters(paths: Sequence[Path], encoding: str | None) -> list[Roster]:
    rosters = [read_roster(path, encoding) for path in dict.fromkeys(paths)]
    for note in (note for roster in rosters for note in roster.notes):
        say(note)
    return rosters


def joined(rosters: Sequence[Roster]) -> Roster:
    """One list to match submissions with. Whoever is in two sections is on it once."""
    first, *others = rosters
    people = list(first.people)
    for roster in others:
        known = link(_as_students(people), roster)
        people += [person for person in roster.people if person not in known]
    is_one_platform = all(roster.platform == first.platform for roster in others)
    return Roster(first.table, first.kinds, people, first.platform if is_one_platform else "")


def new_ids(before: Roster, now: Roster) -> Iterator[tuple[Person, Person]]:
    """Each person who left a class's list just as somebody of the same name joined it."""
    stayed = link(_as_students(before.people), now)
    places = {int(student.key) for student in stayed.values()}
    left = _by_name([each for at, each in enumerate(before.people) if at not in places])
    came = _by_name([each for each in now.people if each not in stayed])
    pairs = [(left[name], came[name]) for name in came if name in left]
    is_same_class = 2 * (len(stayed) + len(pairs)) > len(before.people)
    for old, new in pairs if is_same_class else ():
        # With two emails or two of Canvas's numbers, they are two people.
        if not old.ids.keys() & new.ids.keys() & {"email", "canvas"}:
            yield old, new


def correct_names(students: Sequence[Student], roster: Roster, encoding: str | None) -> None:
    """A name that was once read in the wrong encoding must not pass for somebody else's."""
    for person in roster.people if encoding else ():
        misread = as_text(person.name.encode(encoding or "", errors="ignore"))
        for student in (each for each in students if each.ids == person.ids):
            if student.name.split() == misread.split():
                student.name = person.name


def follow_roster(term: Term, now: Roster) -> list[str]:
    """Bring the term's students up to a new roster. Returns what the instructor should know."""
    lines, links = [], link(term.students, now)
    for before in map(roster_from, term.latest_rosters):
        known = link(term.students, before)
        for old, new in new_ids(before, now):
            if new in links:  # known already, and perhaps as a student of another section
                continue
            if old not in known:
                known[old] = term.add(new.id)
                known[old].update(old)
            if not any(known[old] is student for student in links.values()):
                known[old].update(new)
                links[new] = known[old]
                lines.append(f"{new.name} had the id {old.id}, and now has {new.id}.")
    listed = {student.key for student in links.values()}
    dropped = [s for s in term.students if s.is_listed and s.has_marks and s.key not in listed]
    if dropped:
        lines.append(
            f"Not on this roster, and their marks are kept: {some([s.id for s in dropped], 20)}. "
            "If they are another section, give --roster once for each section."
        )
    return lines


def _as_students(people: Sequence[Person]) -> list[Student]:
    return [Student(str(at), p.id, p.name, p.ids, is_listed=True) for at, p in enumerate(people)]


def _by_name(people: list[Person]) -> dict[tuple[str, ...], Person]:
    """Those whose name nobody else here has."""
    names = [tuple(sorted(words(person.name))) for person in people]
    counts = Counter(names)
    return {n: person for n, person in zip(names, people, strict=True) if n and counts[n] == 1}
