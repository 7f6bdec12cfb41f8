"""Read a class list as spreadsheets and learning platforms save it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ...support.layout import CourseError
from ...support.text import is_unicode
from .. import limits
from ..tables import Table, is_workbook, readings, sheets
from ..text import some, squashed, words
from .names import Person, Roster
from .platforms import PLATFORMS

# The kinds of column that hold an id. The first that a row has is shown in the sheets.
IDS = [
    *("canvas", "id", "studentid", "studentnumber", "idnumber", "moodle", "identifier", "userid"),
    *("sisuserid", "username", "login", "sisloginid", "lmsuserid", "email", "netid", "otherid"),
]
# Other headers for a kind of column, with only their letters.
HEADERS = {
    "studentnumber": "studentno orgdefinedid sid matrikelnummer matrikelnr studentnummer "
    "nralbumu numeralbumu 学号",
    "netid": "networkid uniqname loginid loginname benutzername логин",
    "idnumber": "idnummer",
    "email": "emailaddress emailadresse",
    "name": "fullname studentname student vollstandigername nom nomcomplet nombre naam "
    "фио imieinazwisko 姓名",
    "first": "firstname givenname forename vorname prenom voornaam imie jmeno имя",
    "last": "lastname surname familyname nachname familienname apellido apellidos achternaam "
    "nazwisko prijmeni фамилия",
    "group": "groupname team gruppe groupe grupo groep grupa группа",
}
_KINDS = {header: kind for kind, headers in HEADERS.items() for header in headers.split()}
_TELLING = {*IDS, "name", "first", "last"}
# A footer says one of these, and otherwise holds only numbers and words such as "students".
_TOTAL = re.compile(
    r"(sub)?total(s|e|es)?|totaal|sum|summe|gesamt|anzahl|count|average|mean|median|students"
    r"|razem|celkem|итого|всего|合计|总计"
)
_BESIDE_A_TOTAL = {"grand", "class", "number", "no", "of", "student", "rows", "records", "enrolled"}
_HEADER_ROWS, _SAMPLE_ROWS = 30, 500
_SHORT_LIST = 10  # a sheet with fewer people may be a cover, or a list of the staff


@dataclass(frozen=True)
class _List:
    """The part of a table that lists people."""

    table: Table  # from the header down
    header_row: int
    columns: int  # the kinds of column that tell who somebody is
    people: int


def read_roster(path: Path, encoding: str | None = None) -> Roster:
    """`encoding` is for a CSV file that is neither Unicode nor Windows-1252."""
    if not path.is_file():
        raise CourseError(f"The roster {path} is not a file.")
    if path.stat().st_size > limits.ROSTER_BYTES:
        raise CourseError(
            f"The roster {path} is larger than {limits.ROSTER_BYTES // limits.MB} MB."
        )
    data = path.read_bytes()
    is_guess = encoding is None and not is_workbook(data) and not is_unicode(data)
    advice = "give --encoding, such as windows-1251, windows-1250 or gbk."
    found, notes = _in_workbook(path) if is_workbook(data) else (_in(readings(path, encoding)), [])
    if found is None:
        raise CourseError(
            f"The roster {path} has no header that names its students. Give it a column called "
            "id, student id, username, email or name, and save it as CSV or .xlsx."
            + f" If it has one, {advice}"
            * is_guess
        )
    roster = roster_from(found.table, path.name, found.header_row)
    if is_guess and (names := [each.name for each in roster.people if not each.name.isascii()]):
        notes.append(
            f"{path.name} was read as Windows-1252, with names such as {some(names[:3])}. "
            f"If these look wrong, {advice}"
        )
    return replace(roster, notes=(*notes, *roster.notes))


def _in_workbook(path: Path) -> tuple[_List | None, list[str]]:
    lists = {title: found for title, table in sheets(path).items() if (found := _in([table]))}
    if not lists:
        return None, []
    best = max(lists, key=lambda each: (min(lists[each].people, _SHORT_LIST), lists[each].columns))
    others = [repr(title) for title in lists if title != best and lists[title].people]
    note = (
        f"Read the sheet {best!r} of {path.name}, and not {some(others)}. "
        "To use another sheet, save it as a file of its own."
    )
    return lists[best], [note] if others else []


def _in(tables: Iterable[Table]) -> _List | None:
    """The header is the first row that names the most kinds of telling column."""
    best = None
    for table in tables:
        body = _without_totals(table)
        for start in range(min(len(body), _HEADER_ROWS)):
            sample = body[start : start + _SAMPLE_ROWS]
            _, kinds = _kinds(sample)
            columns = len(set(kinds) & _TELLING - {"otherid"})
            if columns > (best.columns if best else 0):
                telling = [index for index, kind in enumerate(kinds) if kind in _TELLING]
                people = sum(any(row[i] for i in telling if i < len(row)) for row in sample[1:])
                best = _List(table[start:], start + 1, columns, people)
    return best


def _without_totals(table: Table) -> Table:
    end = len(table)
    while end > 1 and (not any(table[end - 1]) or _is_total(table[end - 1])):
        end -= 1
    return table[:end]


def _is_total(row: list[str]) -> bool:
    said = {word for word in words(" ".join(row)) if not word.isdigit()} - _BESIDE_A_TOTAL
    return bool(said) and all(map(_TOTAL.fullmatch, said))


def roster_from(table: Table, label: str = "the roster", header_row: int = 1) -> Roster:
    """`table` starts with its header."""
    body = _without_totals(table)
    notes = tuple(
        f"Row {line} of {label} was taken for totals, and left out: {some([*filter(None, row)])}."
        for line, row in enumerate(table[len(body) :], header_row + len(body))
        if any(row)
    )
    header, (platform, kinds) = table[0], _kinds(body)
    people: dict[str, Person] = {}
    for line, row in enumerate(body[1:], header_row + 1):
        where = f"Row {line} of {label}"
        if any(row[len(header) :]):
            raise CourseError(f"{where} has more cells than the header. Quote a name with a comma.")
        person = _person((row + [""] * len(header))[: len(header)], kinds, platform)
        is_somebody = PLATFORMS[platform].is_student(person) if platform else words(person.id)
        if is_somebody and row != header:
            _require_distinct(person, people.get(person.id), where)
            people.setdefault(person.id, person)
    if not people:
        raise CourseError(f"The roster {label} lists no students.")
    return Roster(table, kinds, list(people.values()), platform, notes)


def _kinds(table: Table) -> tuple[str, list[str]]:
    """The platform that exported a table, if any did, and what each column holds."""
    guessed = [_KINDS.get(header, header) for header in map(squashed, table[0])]
    guessed = ["" if kind in PLATFORMS else kind for kind in guessed]
    for platform in PLATFORMS.values():
        if kinds := platform.kinds(table, guessed):
            return platform.name, kinds
    return "", ["otherid" if _is_other_id(table, i, k) else k for i, k in enumerate(guessed)]


def _is_other_id(table: Table, index: int, kind: str) -> bool:
    """Such as "Campus ID", which differs in each row, unlike "Course ID"."""
    if kind in _TELLING or not re.search(r"(I[Dd]|[ _-]id)$", table[0][index]):
        return False
    cells = [row[index] for row in table[1:] if any(row[index : index + 1])]
    return len(set(cells)) == len(cells) > 1


def _person(row: list[str], kinds: list[str], platform: str) -> Person:
    cells: dict[str, str] = {}
    for kind, cell in zip(kinds, row, strict=True):
        cells[kind] = cells.get(kind) or cell
    ids = {kind: _id(cells[kind]) for kind in IDS if cells.get(kind)}
    name = _name(*(cells.get(kind, "") for kind in ("first", "name", "last")))
    number = re.sub(r"\D", "", ids.get(platform, ""))
    groups = tuple(cell for kind, cell in zip(kinds, row, strict=True) if kind == "group")
    return Person(next(iter(ids.values()), name), name, ids, number, groups, row)


def _id(cell: str) -> str:
    """Without Brightspace's # in front, or the .0 that a spreadsheet adds."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.removeprefix("#"))


def _name(first: str, name: str, last: str) -> str:
    """Beside a first name alone, as in Name;Vorname, a column called name holds the surname."""
    is_whole = (first and last) or set(words(f"{first} {last}")) < set(words(name))
    return " ".join((name if name and is_whole else f"{first} {name} {last}").split())


def _require_distinct(person: Person, namesake: Person | None, where: str) -> None:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", person.id, re.IGNORECASE):
        raise CourseError(
            f"{where} has the id {person.id}, whose digits a spreadsheet has rounded away. "
            "Export the roster again, with that column as text."
        )
    if namesake and not person.ids:
        raise CourseError(
            f"{where} has a second {person.name}, and no id that tells the two apart. Head a "
            "column of student numbers or usernames `id`."
        )
    if namesake and (namesake.name, namesake.ids) != (person.name, person.ids):
        raise CourseError(f"{where} gives the id {person.id} to a second student.")
