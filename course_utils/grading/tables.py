"""Rows in and out of CSV files and workbooks. Whatever a student wrote stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import openpyxl

from ..support.layout import CourseError
from ..support.text import as_text, without_formulas
from ..work.zips import Zip
from . import limits
from .text import number

Table = list[list[str]]
SheetRow = Sequence[str | float]
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\ufffe\uffff]+")


def readings(path: Path, encoding: str | None = None) -> Iterator[Table]:
    """A sheet's rows, in each way that they might be meant."""
    data = path.read_bytes()
    if is_workbook(data):
        yield from sheets(path).values()
        return
    try:
        text = as_text(data, encoding).replace("\0", "").rstrip("\x1a")
    except ValueError as error:
        raise CourseError(f"The file {path} cannot be read. {error}") from None
    if text.count('"') % 2:  # it would swallow the rows after it
        raise CourseError(f"The file {path} has a quotation mark that is never closed.")
    for delimiter in ",;\t|":
        lines = io.StringIO(text, newline="")
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        yield [[_clean(cell) for cell in row] for row in rows]


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def sheets(path: Path) -> dict[str, Table]:
    """The sheets that a person sees when they open the workbook, by their titles."""
    data, tables = path.read_bytes(), {}
    Zip(io.BytesIO(data), path.name, 1_000, 10 * limits.ROSTER_BYTES).close()
    try:
        for sheet in openpyxl.load_workbook(io.BytesIO(data), data_only=True).worksheets:
            rows = sheet.iter_rows(
                max_row=min(sheet.max_row, 100_000), max_col=min(sheet.max_column, 500)
            )
            if sheet.sheet_state == "visible":
                tables[sheet.title] = [[_shown(c.value, c.number_format) for c in r] for r in rows]
    except Exception:  # openpyxl raises many kinds of error for another kind of zip
        raise CourseError(f"The file {path} is not an .xlsx file. Save it as CSV.") from None
    return tables


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, int | float) and value == int(value):
        width = len(number_format) if set(number_format) == {"0"} else 0
        return str(int(value)).zfill(width)
    return "" if value is None else _clean(str(value))


def _clean(cell: str) -> str:
    """Without the marks that keep a spreadsheet from reading it as a number."""
    cell = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", cell)).strip(" \t\xa0\r\n")
    return re.sub(r"^=\"(.*)\"$|^'([\d=+@-].*)$", lambda found: found[1] or found[2] or "", cell)


def as_csv(rows: Sequence[SheetRow]) -> bytes:
    def cell(value: str | float) -> str:
        if not isinstance(value, str):
            return number(value)
        return without_formulas(_one_line(value))

    text = io.StringIO()
    csv.writer(text).writerows([cell(value) for value in row] for row in rows)
    return text.getvalue().encode()


def as_workbook(sheets: dict[str, list[SheetRow]]) -> bytes:
    """CSV has no way to say that 007 is text, nor that the file is UTF-8."""
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for column in "ABCDEFGHIJKLMNOPQRST":
            sheet.column_dimensions[column].width = 22
        for row in rows:
            sheet.append([_workbook_cell(sheet, value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _workbook_cell(sheet: object, value: str | float) -> object:
    if not isinstance(value, str):
        return value
    cell = openpyxl.cell.WriteOnlyCell(sheet, _one_line(value))
    cell.data_type, cell.number_format = "s", "@"
    return cell


def _one_line(value: str) -> str:
    return _CONTROLS.sub(" ", value)[:5_000]
