"""Which rows of a file stand above its pairs: a title, comments, and one header or two."""

import re
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

SOURCE_NAMES = "source|src|input|question|prompt"
TARGET_NAMES = "target|tgt|trg|output|answer|response|completion|label|translation|reference"
USUAL_NAMES = (
    f"{SOURCE_NAMES}|{TARGET_NAMES}|"
    "text|word|sentence|spelling|pronunciation|singular|plural|english|french|german|spanish"
)
# These are common in pairs too, so it takes two different names to make a header.
ALL_NAMES = f"{USUAL_NAMES}|lemma|form|tag|feature|inflection|credit|attribution|licen[cs]e"
KIND_OF_CELL = re.compile(r"(?i)str|string|text|object|\(.*\)|\[.*\]|(---+)?")
ROWS_ABOVE_A_HEADER = 8  # besides titles and comments
HOW_TO_SETTLE = "Say on which line the first pair is. In code, give Task.from_file first_line="


class FileRow(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at its end

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def has_hash(self) -> bool:
        return self.cells[0].startswith("#")

    @property
    def reads_as_comment(self) -> bool:
        return self.cells[0].startswith("# ")


def as_name(cell: str) -> str:
    return cell.removeprefix("# ").strip().casefold()


def columns_called(names: str, cells: Sequence[str]) -> list[int]:
    pattern = re.compile(f"({names})s?([ _]text)?")
    return [column for column, cell in enumerate(cells) if pattern.fullmatch(as_name(cell))]


def names_both_sides(cells: Sequence[str]) -> bool:
    return all(len(columns_called(names, cells)) == 1 for names in (SOURCE_NAMES, TARGET_NAMES))


def names_columns(cells: Sequence[str]) -> bool:
    """The row word,words is a pair."""
    return (
        len({as_name(cells[at]).removesuffix("s") for at in columns_called(ALL_NAMES, cells)}) > 1
    )


def without_comments(rows: Sequence[FileRow]) -> Sequence[FileRow]:
    """The rows that show a file's shape. One such as #tag,tag is among them."""
    lines = ((row, ",".join(row.cells)) for row in rows)
    kept = [row for row, line in lines if not re.match(r"# |#[^,;|\t]*$", line)]
    return kept if len(kept) > 1 else rows


def usual_width(rows: Sequence[FileRow]) -> int:
    rows = without_comments(rows)
    return mode(len(row.cells) for row in reversed(rows)) if rows else 0


def is_numbered(rows: Sequence[FileRow], column: int) -> bool:
    cells = [row.cell(column) for row in rows if not row.has_hash]
    return bool(cells) and all(map(str.isdigit, cells))


def count_titles(rows: Sequence[FileRow], may_guess: bool) -> int:
    """The rows at the top that have one cell, or are comments."""
    width = usual_width(rows)
    block = next((at for at, row in enumerate(rows) if not _is_title_or_hash(row)), 0)
    may_be_pairs = not may_guess or any(row.reads_as_comment for row in rows[block:][1:])
    for at, row in enumerate(rows[:block]):
        is_whole = len(row.cells) == width > 1
        if is_whole and (may_be_pairs or not row.reads_as_comment):
            return at
    return block


def find_header(rows: Sequence[FileRow], wanted: set[str]) -> int | None:
    """The row that surely names the columns. `wanted` are names that the user has given."""
    first = next((at for at, row in enumerate(rows) if not _is_title_or_hash(row)), 0)
    for at, (line, cells) in enumerate(rows[: first + ROWS_ABOVE_A_HEADER + 1]):
        names = set(map(as_name, cells))
        if wanted:
            is_header = wanted <= names
        elif at <= first:
            is_from_pandas = not cells[0] and len(cells) > 2 and is_numbered(rows[at + 1 :], 0)
            is_header = is_from_pandas or names_columns(cells)
        else:  # it could be a pair, such as question,answer in a list of opposites
            lines = [row.line for row in rows[at - 1 : at + 2]]
            starts_a_block = lines[0] < line - 1 and lines[-1] == line + 1
            is_header = {"source", "target"} <= names or (starts_a_block and names_columns(cells))
        if is_header:
            return at
    return None


def is_second_header(rows: Sequence[FileRow], columns: Sequence[int]) -> bool:
    """Whether the first of the rows below a header has more names, or says what the cells hold."""
    cells = [rows[0].cell(column) for column in columns]
    below = [row.cell(columns[0]) for row in rows[1:]]
    says_kinds = all(map(KIND_OF_CELL.fullmatch, cells)) and any(cells)
    is_alone = not any(KIND_OF_CELL.fullmatch(cell) for cell in below if cell[:1] in "([")
    if set(cells) == {"", "-"}:  # a row of units, for columns that have none
        return True
    return names_columns(cells) or (says_kinds and is_alone) or _looks_foreign(rows, columns)


def starts_with_header(rows: Sequence[FileRow], columns: Sequence[int]) -> bool:
    """For rows in which `find_header` has found none."""
    cells = [rows[0].cell(column) for column in columns]
    names = len(columns_called(USUAL_NAMES, cells))
    if all(cells) and (names == 1 or (names == 0 and _looks_foreign(rows, columns))):
        shown = ", ".join(repr(cell[:40]) for cell in cells)
        line = rows[0].line
        raise ValueError(
            f"Line {line} may be a header or a pair: {shown}. "
            f"{HOW_TO_SETTLE}{line} or first_line={line + 1}."
        )
    return names > 1


def _is_title_or_hash(row: FileRow) -> bool:
    return len(row.cells) == 1 or row.has_hash


def _looks_foreign(rows: Sequence[FileRow], columns: Sequence[int]) -> bool:
    """Whether a cell of the first row shares no letter with the rest of its column."""

    def is_foreign(column: int) -> bool:
        letters = re.findall("[a-z]", rows[0].cell(column).lower())
        below = set("".join(row.cell(column) for row in rows[1:]).lower())
        return len(letters) > 1 and below.isdisjoint(letters)

    # In a short file, any row may have letters of its own.
    return len(rows) > 20 and any(map(is_foreign, columns))
