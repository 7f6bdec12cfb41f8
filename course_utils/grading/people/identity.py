"""Know a student again next week, under another roster or another platform's number."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from ...support.layout import CourseError
from ..marks.term import Student, Term, safe_key
from ..submissions.senders import Submission
from ..text import names_agree, some, words
from .matching import match
from .names import Person, Roster, Sender

# Moodle numbers its participants afresh for each assignment.
_CHANGES_WEEKLY = {"moodle"}
_SURE_ALONE = {"canvas", "email"}  # any other id could be another list's id for somebody else


def link(students: Sequence[Student], roster: Roster | None) -> dict[Person, Student]:
    """The people of a roster who are known from earlier runs."""
    if roster is None:
        return {}
    links: dict[Person, Student] = {}
    listed = [student for student in students if student.is_listed]
    _link_by(_all_ids, listed, roster, links)
    _link_by(lambda each: {" ".join(sorted(words(each.name)))} - {""}, listed, roster, links)
    linked = {student.key for student in links.values()}
    # The rest are known only by the names of their files, or were on another kind of list.
    senders = {each: s for s in students if s.key not in linked for each in s.senders}
    for sender, (person, *others) in match(roster, list(senders), is_current=False).items():
        student = senders[sender]
        if not (others or person in links or student.key in linked or _differ(student, person)):
            links[person] = student
            linked.add(student.key)
    return links


def assign(
    term: Term, submissions: Sequence[Submission], roster: Roster | None, is_current: bool
) -> list[tuple[Student, list[Submission]]]:
    """Whose each submission is. A group's is each member's, and a newcomer joins the term."""
    links = link(term.students, roster)
    for person, student in links.items() if is_current else ():
        student.update(person)
    senders = [submission.sender for submission in submissions]
    matches = match(roster, senders, is_current) if roster else {}
    by_label = {each.label: student for student in term.students for each in student.senders}
    theirs: dict[str, list[Submission]] = defaultdict(list)
    for submission in submissions:
        sender, people = submission.sender, matches.get(submission.sender, [])
        submission.note = _group_note(sender, people)
        if len(people) > 1:
            owners = [_student_of(person, person.id, None, links, term) for person in people]
        else:
            # A folder of format 1 has a student's key in place of their label.
            known = by_label.get(sender.label) or by_label.get(safe_key(sender.label, set()))
            if people:
                known = _student_of(people[0], sender.label, known, links, term)
            owner = known or term.add(sender.label)
            owner.name = owner.name or sender.name
            owner.senders = list(dict.fromkeys([*owner.senders, sender]))
            owners = [owner]
        for owner in owners:
            theirs[owner.key].append(submission)
    return [(student, theirs[student.key]) for student in term.students if student.key in theirs]


def students_for(term: Term, roster: Roster, people: list[Person]) -> list[Student]:
    """The student that each of these people is. A newcomer joins the term."""
    links = link(term.students, roster)
    return [_student_of(person, person.id, None, links, term) for person in people]


def find(term: Term, name: str) -> Student:
    """The one student who goes by this id, name or file name."""
    found = [student for student in term.students if name in (student.id, student.key)] or [
        student
        for student in term.students
        if name.casefold() in {each.casefold() for each in _known_as(student)}
    ]
    if not found:
        raise CourseError(f"No student here is called {name!r}. Use an id from grades.csv.")
    if len(found) > 1:
        raise CourseError(f"{name!r} could be {some([each.key for each in found])}. Name one.")
    return found[0]


def _known_as(student: Student) -> list[str]:
    labels = [sender.label for sender in student.senders]
    return [student.id, student.name, *_all_ids(student), *labels]


def _all_ids(somebody: Person | Student) -> set[str]:
    former = somebody.former_ids if isinstance(somebody, Student) else []
    return {value.casefold() for value in [*somebody.ids.values(), *former]}


def _student_of(
    person: Person, label: str, namesake: Student | None, links: dict[Person, Student], term: Term
) -> Student:
    """`namesake` has handed in under the same label before."""
    if person not in links:
        is_taken = any(namesake is student for student in links.values())
        if namesake is None or is_taken or _differ(namesake, person):
            namesake = term.add(label)
        namesake.update(person)
        links[person] = namesake
    return links[person]


def _group_note(sender: Sender, people: list[Person]) -> str:
    if len(people) > 1:
        return f"Handed in by the group {sender.name or sender.label}."
    # Canvas puts a group's name and one member's number on its file.
    if sender.platform == "canvas" and people and not names_agree(people[0].name, sender.name):
        return (
            f"Handed in as {sender.name}. If that is a group, its other members get the marks "
            "once the roster names it in a Group column."
        )
    return ""


def _link_by(
    clues: Callable[[Person | Student], set[str]],
    students: Sequence[Student],
    roster: Roster,
    links: dict[Person, Student],
) -> None:
    """Link the pairs that share a clue, where neither could be anybody else."""
    index = defaultdict(set)
    for person in (each for each in roster.people if each not in links):
        for clue in clues(person):
            index[clue].add(person)
    linked = {student.key for student in links.values()}
    pairs = []
    for student in (each for each in students if each.key not in linked):
        candidates = {person for clue in clues(student) for person in index[clue]}
        pairs += [(person, student) for person in candidates if not _differ(student, person)]
    pairs_of_person = Counter(person for person, _ in pairs)
    pairs_of_student = Counter(student.key for _, student in pairs)
    for person, student in pairs:
        if pairs_of_person[person] == pairs_of_student[student.key] == 1:
            links[person] = student


def _differ(student: Student, person: Person) -> bool:
    """Whether the two cannot be one. A name may change, and so may one id among several."""
    kinds = student.ids.keys() & person.ids.keys()
    same = {kind for kind in kinds if student.ids[kind].casefold() == person.ids[kind].casefold()}
    if not same and any(person.ids[kind] in student.former_ids for kind in kinds):
        return not names_agree(student.name, person.name)
    if same & (_SURE_ALONE | _CHANGES_WEEKLY):
        return False
    if same:  # two lists may use one number for two people, so the names must not clash
        both_are_named = bool(student.name and person.name)
        return both_are_named and not _share_a_word(student.name, person.name)
    a_lasting_id_differs = bool(kinds - _CHANGES_WEEKLY)
    return a_lasting_id_differs or not names_agree(student.name, person.name)


def _share_a_word(one: str, other: str) -> bool:
    return names_agree(one, other) or bool(set(words(one)) & set(words(other)))
