"""Several cases in one table, for a question that asks which case is which."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..assess import Draw, choice, table
from ..assess.parts import Part

MADE_UP = "The numbers are invented for this paper."


class Lineup:
    """Each case has the cells of its row, and a sentence on what is true of it.

    The cases get drawn names and stand in alphabetical order, so neither a name nor a place gives
    the answer away. Exam folders keep questions that use this, so what a seed gives must stay.
    """

    def __init__(self, rng: Draw, cases: Mapping[str, tuple[Sequence[Any], str]]) -> None:
        self.names = dict(zip(cases, rng.names(len(cases)), strict=True))
        self._cells = {self.names[case]: cells for case, (cells, _) in cases.items()}
        self._truths = {self.names[case]: truth for case, (_, truth) in cases.items()}

    def table(self, *header: str) -> str:
        """The first column holds the names. A float is shown with two decimals."""
        rows = [[name, *map(_shown, cells)] for name, cells in sorted(self._cells.items())]
        return table(header, rows)

    def which(self, name: str, ask: str, case: str) -> Part:
        """A choice among all the names, whose key is the name of `case`."""
        replies = {each: f"{each}: {truth}" for each, truth in self._truths.items()}
        return choice(name, ask, self.names[case], replies)


def _shown(cell: Any) -> str:
    return f"{cell:.2f}" if isinstance(cell, float) else str(cell)
