"""Which columns of a file hold the source, and which holds the target."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from .pair_headers import (
    SOURCE_NAMES,
    TARGET_NAMES,
    FileRow,
    as_name,
    columns_called,
    is_numbered,
    names_both_sides,
    usual_width,
    without_comments,
)

ColumnName = str | int  # as the header has it, or its number, from 1
INDEX_NAMES = r"|#|id|idx|index|no\.?|nr\.?|row|unnamed: \d+"
CREDIT_NAMES = "credit|attribution|licen[cs]e|copyright"
CREDIT = re.compile(r"(?i)\bCC[- ]?(BY|0)\b|attribution:|©|\bcopyright\b")
MOST_LISTED = 12


def as_list(side: str, chosen: Any) -> list[ColumnName]:
    names = [] if chosen is None else list(chosen) if isinstance(chosen, list | tuple) else [chosen]
    if any(isinstance(name, bool) or not isinstance(name, str | Integral) for name in names):
        raise ValueError(f"{side} must be a column's name or number, but is {chosen!r:.80}")
    if side == "target" and len(names) > 1:
        raise ValueError(f"The target must be one column, but is {chosen!r:.80}.")
    return [name if isinstance(name, str) else int(name) for name in names]


class Columns:
    """The columns of the `rows` below a `header`, which may be empty."""

    def __init__(self, header: list[str], rows: Sequence[FileRow]) -> None:
        self.header = FileRow(0, header)
        self.rows = without_comments(rows)
        self.width = max(len(header), usual_width(rows), 2)
        filled = {at for row in rows for at, cell in enumerate(row.cells[: self.width]) if cell}
        self.used = sorted(filled)

    def choose(self, source: list[ColumnName], target: list[ColumnName]) -> list[int]:
        """The columns of the source, and last that of the target."""
        sources, targets = [*map(self._find, source)], [*map(self._find, target)]
        if len({*sources, *targets}) < len(sources + targets):
            raise ValueError(f"A column was chosen twice. {self._list()}")
        if sources and targets:
            return sources + targets
        names = self.header.cells
        if names_both_sides(names) and len(names) == self.width:
            sources = sources or columns_called(SOURCE_NAMES, names)
            targets = targets or columns_called(TARGET_NAMES, names)
            if targets[0] not in sources:
                return sources + targets
            raise self._doubt()
        free = [at for at in self.used if at not in sources + targets]
        needed = (not sources) + (not targets)
        if len(free) > needed:
            free = [at for at in free if not (self._is_index(at) or self._is_credit(at))]
        if len(self.used) < 2 and needed == 2:
            return [0, 1]  # and the first row will say what it lacks
        if len(free) != needed:
            raise self._doubt()
        return (sources or free[:1]) + (targets or free[-1:])

    def describe(self, columns: Sequence[int]) -> str:
        """Each column by its number, and by its name or else its first cell."""

        def shown(at: int) -> str:
            cells = (row.cell(at) for row in (self.header, *self.rows))
            return f"{at + 1} ({next(filter(None, cells), '')[:30]!r})"

        more = f" and {len(columns) - MOST_LISTED} more" * (len(columns) > MOST_LISTED)
        return ", ".join(map(shown, columns[:MOST_LISTED])) + more

    def _find(self, name: ColumnName) -> int:
        if isinstance(name, str):
            found = [
                i for i, cell in enumerate(self.header.cells) if as_name(cell) == as_name(name)
            ]
        else:
            found = [name - 1] if 1 <= name <= self.width else []
        if len(found) != 1:
            how_many = "more than one" if found else "no"
            raise ValueError(f"The file has {how_many} column {name!r:.40}. {self._list()}")
        return found[0]

    def _is_index(self, at: int) -> bool:
        """With no header, a column that counts could be the source, as in 1,I,one."""
        is_called_so = re.fullmatch(INDEX_NAMES, as_name(self.header.cell(at)))
        is_headed = len(self.header.cells) == self.width
        return is_headed and bool(is_called_so) and is_numbered(self.rows, at)

    def _is_credit(self, at: int) -> bool:
        credits = sum(bool(CREDIT.search(row.cell(at))) for row in self.rows)
        return at in columns_called(CREDIT_NAMES, self.header.cells) or 2 * credits > len(self.rows)

    def _list(self) -> str:
        return f"Its columns are {self.describe(self.used)}." if self.used else "It has no pairs."

    def _doubt(self) -> ValueError:
        return ValueError(
            f"It is not clear which columns of the file to use. {self._list()} Choose one or more "
            "source columns, and a target column. In code, give Task.from_file their names or "
            "numbers, such as source=1, target=2 or source=[1, 3], target=2."
        )
