"""Canvas, by its lib/content_zipper.rb and lib/gradebook_importer.rb.

A download has `doejane_LATE_12_901_work.zip`: the user's number, and then the attachment's.
"""

import re

from ....support.layout import CourseError
from ...submissions.listing import File
from ...tables import SheetRow, Table
from ...text import as_number, some, squashed, words
from ..names import Person, Roster, Sender
from .base import Origin, Platform, Target

_WORD = r"(?!\d+_)[\w\x80-\U0010ffff]+?"  # Canvas keeps the marks of Hindi or Thai, which \w lacks
_DIGITS = r"\d+(?!_\d+_\d\d?_)"  # a name may be a number, but 2026_10_11_ann.zip begins with a date
_NAME = re.compile(
    rf"(?:(?:LATE_)?(?P<anonymous>anon_[^\W_]+)|(?P<name>{_WORD}|{_DIGITS})_(?:LATE_)?(?P<user>\d+))"
    r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)$"
)
_ABOUT_THE_STUDENT = ["name", "last", "first", "canvas", "sisuserid", "sisloginid", "section"]


class Canvas(Platform):
    name = "canvas"

    def origins(self, files: list[File]) -> dict[str, Origin]:
        names = [found for file in files if file.is_loose and (found := _NAME.match(file.top))]
        attachments = [found["attachment"] for found in names if found["attachment"]]
        if len(attachments) > len(set(attachments)):
            return {}  # Canvas numbers each file, so these only look like its names
        return {found.string: self._origin(found) for found in names if found["name"] != "LATE"}

    def _origin(self, found: re.Match[str]) -> Origin:
        name, user = found["name"] or "", "user" if found["user"] else "anonymous"
        label = f"{name}_{found[user]}" if name else found[user]
        # Canvas takes the first two numbers in a returned file's name for the user and the file.
        returned = f"{'student' * name.isdigit()}{label}_{found['attachment']}_feedback.html"
        return Origin(
            senders=(Sender(label, name, self.name, found[user]),),
            # Canvas calls a second upload of helper.py helper-1.py, which nothing can import.
            file_name=re.sub(r"-\d+\.py$", ".py", found["file"] or ""),
            is_late="LATE_" in found.string[: found.end(user)],
            feedback_name=returned if found["attachment"] and found["user"] else "",
        )

    def kinds(self, table: Table, guessed: list[str]) -> list[str] | None:
        is_export = "sisloginid" in guessed or _points_possible(table)
        if is_export and {"id", "section"} <= set(guessed):
            return [self.name if kind == "id" else kind for kind in guessed]
        return None

    def is_student(self, person: Person) -> bool:
        return bool(person.number) and sorted(words(person.name)) != ["student", "test"]

    def target(self, roster: Roster, title: str) -> Target:
        """An export heads a column `Title (id)`, and only that header is sure to find it again."""
        wanted = re.compile(rf"{re.escape(title.strip())}( \(\d+\))?", re.IGNORECASE)
        found = [index for index, header in enumerate(roster.header) if wanted.fullmatch(header)]
        if not found:
            return Target(title)
        headers = [roster.header[index] for index in found]
        if len(found) > 1:
            raise CourseError(f"Canvas has {some(headers)}. Give --column one of them, in full.")
        maximum = "".join(_points_possible(roster.table)[found[0] :][:1])
        if "read only" in maximum or roster.kinds[found[0]] in _ABOUT_THE_STUDENT:
            raise CourseError(f"Canvas's column {headers[0]!r} takes no marks. Name an assignment.")
        return Target(headers[0], found[0], as_number(maximum))

    def upload(
        self, roster: Roster, target: Target, marks: dict[Person, float], points: float
    ) -> list[SheetRow]:
        kept = [roster.kinds.index(kind) for kind in _ABOUT_THE_STUDENT if kind in roster.kinds]
        rows: list[SheetRow] = [[*(roster.header[index] for index in kept), target.header]]
        if target.index is None:  # this row would change the maximum of a column that exists
            rows.append(["Points Possible", *[""] * (len(kept) - 1), points])
        return rows + [[*(person.row[i] for i in kept), mark] for person, mark in marks.items()]


def _points_possible(table: Table) -> list[str]:
    return next((row for row in table[1:4] if "pointspossible" in map(squashed, row)), [])
