"""`course bench`: each measure beside its baseline. docs/performance.md gives the method."""

import json
from collections.abc import Sequence
from importlib import import_module

from ..support.layout import CourseError
from .rows import Row

# Each group's module has a `compare()` that returns its rows.
GROUPS = {
    "steps": ".steps",
    "lab": ".lab",
    "startup": ".startup",
    "lessons": ".lessons",
    "grading": ".grading",
    "exam": ".exam",
    "setup": ".setup",
    "site": ".site",
}
DEFAULT_GROUPS = [group for group in GROUPS if group not in ("setup", "site")]  # these install


def bench(groups: Sequence[str] = (), as_json: bool = False) -> None:
    for group in groups:
        if group not in GROUPS:
            raise CourseError(f"No benchmark is called {group!r}. Try {', '.join(GROUPS)}.")
    rows: list[Row] = []
    if not as_json:
        print(f"{'':48} {'baseline':>9} {'ours':>9} {'':8} {'ratio':>6}  target", flush=True)
    for group in dict.fromkeys(groups or DEFAULT_GROUPS):
        measured = import_module(GROUPS[group], __package__).compare()
        rows += measured
        if not as_json:
            print(*map(_line, measured), sep="\n", flush=True)
    if as_json:
        print(json.dumps(rows, indent=2))


def _line(row: Row) -> str:
    verdict = f"{row['target']}, {'met' if row['met'] else 'MISSED'}" if row["target"] else ""
    name = row["name"] if len(row["name"]) <= 48 else f"{row['name']}\n{'':48}"
    figures = f"{row['baseline']:9.2f} {row['ours']:9.2f} {row['unit']:8} {row['ratio']:6.2f}"
    return f"{name:48} {figures}  {verdict}".rstrip()
