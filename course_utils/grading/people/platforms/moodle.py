"""Moodle, by mod/assign's downloader.php, gradingtable.php and its two importers.

A download has `Jane Doe_71_assignsubmission_file/work.zip`, or a group's name and number.
A worksheet's headers are translated, so its columns are told by what they hold.
"""

import re
from itertools import zip_longest

from ....support.layout import CourseError
from ...submissions.listing import File
from ...tables import SheetRow, Table
from ...text import as_number, names_agree, squashed
from ..names import Person, Roster, Sender
from .base import Origin, Platform, Target

_NAME = re.compile(r"(?P<label>(?P<name>.*?)(_(?P<id>\d+))?)_assignsubmission_[a-z]*_?(?P<file>.*)")
_PARTICIPANT = re.compile(r"(\D{3,})\d+")
_DATE = re.compile(r"-|.*\d{4}.*\d ?[:.h時时시] ?\d\d.*")


class Moodle(Platform):
    name = "moodle"

    def origins(self, files: list[File]) -> dict[str, Origin]:
        names = filter(None, map(_NAME.match, {file.top for file in files}))
        return {found.string: self._origin(found) for found in names}

    def _origin(self, found: re.Match[str]) -> Origin:
        # The importer splits a name at its underscores.
        folder = f"{found['name'].replace('_', ' ')}_{found['id']}_assignsubmission_file"
        return Origin(
            senders=(Sender(found["label"], found["name"], self.name, found["id"] or ""),),
            file_name=found["file"],
            feedback_name=f"{folder}/feedback.html" if found["id"] else "",
        )

    def kinds(self, table: Table, guessed: list[str]) -> list[str] | None:
        if {"identifier", "grade"} <= set(guessed):
            return [self.name if kind == "identifier" else kind for kind in guessed]
        columns = _columns(table)
        grade = _grade_column(columns)
        if grade is None or not _lists_participants(columns[0]) or guessed[0][-1:].isdigit():
            return None
        kinds = [self.name, *guessed[1:grade], "grade", "maximumgrade"]
        # Under blind marking there are no names, and the second column holds a few statuses.
        if grade > 2 and 2 * len(set(columns[1])) > len(columns[1]):
            kinds[1] = "name"
        for index in range(2, grade):
            if all("@" in cell for cell in columns[index]):
                kinds[index] = "email"
            elif index >= grade - 2 and kinds[index] != "idnumber":
                kinds[index] = "group"  # or a status or a marker, which no file is named after
        return kinds + [""] * (len(guessed) - len(kinds))

    def is_from(self, person: Person, sender: Sender) -> bool:
        """A group's number may equal a participant's."""
        is_blind = not person.name or squashed(person.ids[self.name]) == squashed(sender.label)
        return is_blind or names_agree(person.name, sender.name)

    def target(self, roster: Roster, title: str) -> Target:
        if "scale" in roster.kinds:
            raise CourseError("Moodle marks this assignment on a scale. Set it to points.")
        index, first = roster.kinds.index("grade"), roster.people[0].row
        maximum = dict(zip(roster.kinds, first, strict=True)).get("maximumgrade", "")
        return Target(roster.header[index], index, as_number(maximum))

    def upload(
        self, roster: Roster, target: Target, marks: dict[Person, float], points: float
    ) -> list[SheetRow]:
        """Moodle saves any comment that differs, so no comment goes back.

        It skips a row whose mark is newer than the row's date, and a zip of feedback makes every
        mark newer. It reads only English dates, and "now" is one.
        """
        grade, dates = roster.kinds.index("grade"), _dates(roster)
        maximum = [index for index, kind in enumerate(roster.kinds) if kind == "maximumgrade"]

        def row(cells: list[str], mark: str | float, when: list[str]) -> SheetRow:
            return [*cells[:grade], mark, *(cells[index] for index in maximum), *when]

        header = row(roster.header, target.header, [roster.header[index] for index in dates])
        return [header, *(row(p.row, mark, ["now"] * len(dates)) for p, mark in marks.items())]

    def advice(self, roster: Roster) -> list[str]:
        if not _dates(roster):
            return [
                "Moodle will refuse it, because the worksheet has no column "
                '"Last modified (grade)". Download the worksheet again, and do not edit it.'
            ]
        return ["It also replaces any mark that was given in Moodle after your download."]


def _dates(roster: Roster) -> list[int]:
    """The column "Last modified (grade)". In another language, any column that it might be."""
    if "lastmodifiedgrade" in roster.kinds:
        return [roster.kinds.index("lastmodifiedgrade")]
    dates = [
        index
        for index in range(roster.kinds.index("grade") + 1, len(roster.header))
        if all(_DATE.fullmatch(person.row[index]) for person in roster.people)
    ]
    # Comments may look like dates, but their header has no bracket.
    return [index for index in dates if re.search("[(（]", roster.header[index])] or dates


def _columns(table: Table) -> list[tuple[str, ...]]:
    rows = [row for row in table[1:] if any(map(str.isalnum, "".join(row)))]
    return list(zip_longest(*rows, fillvalue=""))[: len(table[0])]


def _lists_participants(cells: tuple[str, ...]) -> bool:
    """Such as Teilnehmer/in71: one word, and then each person's number."""
    found = [_PARTICIPANT.fullmatch(cell) for cell in cells]
    return all(found) and len({each[1] for each in found if each}) == 1


def _grade_column(columns: list[tuple[str, ...]]) -> int | None:
    """It holds marks or nothing, and the next holds the same maximum for everybody."""
    for index in reversed(range(1, len(columns) - 1)):
        marks, maxima = columns[index], set(columns[index + 1])
        are_marks = all(not cell or as_number(cell) is not None for cell in marks)
        if are_marks and len(maxima) == 1 and as_number(*maxima):
            return index
    return None
