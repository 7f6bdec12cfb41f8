"""Pairs of text, from a CSV or TSV file as people save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from . import pair_headers as headers
from .pair_columns import ColumnName, Columns, as_list
from .pair_headers import FileRow
from .text import as_text, is_unicode

MOST_BYTES = 5_000_000
MOST_PAIRS = 50_000
MOST_ROWS = MOST_PAIRS + 5_000  # with titles and comments
SAMPLE_CHARACTERS = 20_000  # enough to tell what parts the columns
JOIN = "|"  # stands between the columns of a source
QUOTED_IN_TSV = re.compile(r'(?<![^\t\n])"((?:[^"\t]|"")*+)"(?![^\t\n])')
_TOO_MANY = f"The file has more than the limit of {MOST_PAIRS:,} pairs."


class TextPair(NamedTuple):
    line: int
    source: str
    target: str


@dataclass(frozen=True)
class PairFile:
    pairs: list[TextPair]
    is_joined: bool  # whether a source is several columns
    notes: list[str]  # on what was left out, or assumed


def tidy(text: str) -> str:
    """Text that looks the same is the same, however its accents and spaces were typed."""
    visible = re.sub("[\u200b\ufeff]", "", text).replace("\xa0", " ")
    return unicodedata.normalize("NFC", visible).strip()


def read_pairs(
    data: bytes,
    header: bool | None = None,
    source: ColumnName | Sequence[ColumnName] | None = None,
    target: ColumnName | None = None,
    first_line: int | None = None,
) -> PairFile:
    sources, targets = as_list("source", source), as_list("target", target)
    if first_line is not None and (type(first_line) is not int or first_line < 1):
        raise ValueError(f"first_line must be a line's number, from 1, but is {first_line!r:.80}")
    rows, notes = _read_rows(data, sources + targets)
    names = {headers.as_name(name) for name in sources + targets if isinstance(name, str)}
    head, body = _head_and_body(rows, names, header, first_line)
    columns = Columns(head, body)
    chosen = columns.choose(sources, targets)
    may_guess = header is None and first_line is None
    is_header = headers.is_second_header if head else headers.starts_with_header
    if may_guess and body and is_header(body, chosen):
        body = body[1:]
    if may_guess and headers.names_columns(head):  # files that were joined repeat their header
        body = [row for row in body if row.cells != head]
    comments = _comments(body, chosen, columns.width, may_guess)
    pairs = [_pair(row, chosen, columns.width) for row in body if row.line not in comments]
    if len(pairs) > MOST_PAIRS:
        raise ValueError(_TOO_MANY)
    if left_out := [column for column in columns.used if column not in chosen]:
        notes.append(
            f"These columns were left out: {columns.describe(left_out)}. The source is "
            f"{columns.describe(chosen[:-1])}, and the target is {columns.describe(chosen[-1:])}."
        )
    return PairFile(pairs, len(chosen) > 2, notes + _about_lines(rows, head, pairs))


def _read_rows(data: bytes, chosen: list[ColumnName]) -> tuple[list[FileRow], list[str]]:
    if len(data) > MOST_BYTES:
        raise ValueError(f"The file is larger than the limit of {MOST_BYTES // 10**6} MB.")
    text = re.sub("\r\n?", "\n", as_text(data)).rstrip("\x1a")
    if "\0" in text:
        raise ValueError("This is not a text file. Save it as CSV or TSV, in UTF-8.")
    text = re.sub(r"\Asep=.\n", "\n", text)  # a hint to Excel
    text = re.sub(r"(?s)\A```\w*(\n.*\n)```\s*\Z", r"\1", text)  # as copied from a chat
    delimiter, notes = _delimiter(text.lstrip()[:SAMPLE_CHARACTERS], chosen)
    rows = list(islice(_rows(text, delimiter, strict=True), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise ValueError(_TOO_MANY)
    if not is_unicode(data):
        notes.append("The file was read as Windows-1252. If letters look wrong, save it as UTF-8.")
    return rows, notes


def _head_and_body(
    rows: list[FileRow], names: set[str], header: bool | None, first_line: int | None
) -> tuple[list[str], list[FileRow]]:
    """The cells of the header, if there is one, and the rows that may be pairs."""
    if first_line is not None:
        above = [row for row in rows if row.line < first_line]
        if rows and len(above) == len(rows):
            raise ValueError(f"The file has no pair on line {first_line}, or below it.")
        at = headers.find_header(above, names)
        at = len(above) - 1 if at is None and above and len(above[-1].cells) > 1 else at
        return [] if at is None or header is False else above[at].cells, rows[len(above) :]
    titles = headers.count_titles(rows, may_guess=header is None)
    at = None if header is False else headers.find_header(rows, names)
    if at is None and header is not False and names:  # so that the message has the file's names
        at = headers.find_header(rows, set())
    if at is None and header and rows:
        at = titles
    if at is None:
        return [], rows[titles:]
    if rows[at + 1 :] and not (header or names or headers.names_both_sides(rows[at].cells)):
        at += {"source", "target"} <= set(map(headers.as_name, rows[at + 1].cells))
    return rows[at].cells, rows[at + 1 :]


def _comments(rows: list[FileRow], chosen: list[int], width: int, may_guess: bool) -> set[int]:
    """A line that starts with # may be a pair, as in #tag,tag. Then other lines must decide."""
    marked = [row for row in rows if row.has_hash]
    sure = {row.line for row in marked if len(row.cells) > width or not row.cell(max(chosen))}
    likely = {row.line for row in marked if row.reads_as_comment} - sure
    return sure | likely if may_guess and sure and 5 * len(likely) < len(rows) else sure


def _about_lines(rows: list[FileRow], head: list[str], pairs: list[TextPair]) -> list[str]:
    notes, read = [], {pair.line for pair in pairs}
    skipped = [row for row in rows if row.line not in read and row.cells != head]
    if skipped and pairs:
        line, source, target = pairs[0]
        notes.append(
            f"These lines were left out as titles, headers or comments: {_some(skipped)}. "
            f"The first pair is on line {line}: {source[:40]!r}, {target[:40]!r}."
        )
    kept = [row for row in rows if row.line in read]
    doubtful = [row for row in kept if row.reads_as_comment]
    doubtful += [row for row in kept[:3] if headers.names_columns(row.cells)]
    if doubtful:
        notes.append(
            f"These lines look like comments or headers, but are pairs: {_some(doubtful)}."
        )
    return notes


def _some(rows: list[FileRow]) -> str:
    shown = ", ".join(f"{row.line} ({', '.join(row.cells)[:30]!r})" for row in rows[:3])
    return shown + f" and {len(rows) - 3:,} more" * (len(rows) > 3)


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[FileRow]:
    """Each row that is not blank, with the line it starts on and without empty cells at its end."""
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quotechar='"' if delimiter != "\t" or _quotes_its_cells(text) else None,
        skipinitialspace=True,
        strict=strict,
    )
    line = 1
    try:
        for row in reader:
            cells = [cell and tidy(cell) for cell in row] if any(row) else []
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield FileRow(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise ValueError(
                f"Line {line} has a quotation mark that does not close at the end of its cell, or "
                'a cell that is far too long. Inside a quoted cell, write " as "".'
            ) from None


def _quotes_its_cells(tsv: str) -> bool:
    """Spreadsheets quote the cells that need it, and R quotes all. Elsewhere a " is only text."""
    quoted = QUOTED_IN_TSV.findall(tsv)
    has_reason = any(re.search('[",;\n]', cell) for cell in quoted)
    is_habit = len(quoted) >= len(re.findall(r"(?m)^.*\S", tsv)) if quoted else False
    return (has_reason or is_habit) and '"' not in QUOTED_IN_TSV.sub("", tsv)


def _delimiter(text: str, chosen: list[ColumnName]) -> tuple[str, list[str]]:
    """Most rows decide, so that one bad row is named and does not change how the rest are read."""
    samples = {mark: list(_rows(text, mark)) for mark in "\t,;|"}
    least = max([2, len(chosen), *(name for name in chosen if isinstance(name, int))])
    names = {headers.as_name(name) for name in chosen if isinstance(name, str)}

    def most_rows_have(mark: str, widths: range) -> bool:
        rows = headers.without_comments(samples[mark])
        return 2 * sum(len(row.cells) in widths for row in rows) > len(rows)

    def regular_rows(mark: str) -> int:
        width = headers.usual_width(samples[mark])
        return sum(len(row.cells) == width for row in headers.without_comments(samples[mark]))

    splitting = [mark for mark in samples if most_rows_have(mark, range(2, len(text)))]
    splitting = [m for m in splitting if most_rows_have(m, range(least, len(text)))] or splitting
    if "\t" in splitting:
        return "\t", []
    if named := [m for m in splitting if headers.find_header(samples[m], names) is not None]:
        return named[0], []
    in_two = [mark for mark in splitting if most_rows_have(mark, range(2, 3))]
    if len(in_two) > 1:
        raise ValueError(
            f"Either {in_two[0]!r} or {in_two[1]!r} could part the columns. "
            f"Add a first line such as source{in_two[1]}target, or part them with tabs."
        )
    best = max(in_two + splitting, key=regular_rows, default=max(samples, key=text.count))
    rivals = [m for m in splitting if m != best and regular_rows(m) == regular_rows(best)]
    note = "The columns were parted at {!r}, and not at {!r}. If that is wrong, add a header."
    return best, [note.format(best, rival) for rival in rivals]


def _pair(row: FileRow, chosen: list[int], width: int) -> TextPair:
    if len(row.cells) > width:
        raise ValueError(
            f"Line {row.line} has {len(row.cells)} columns, not {width}. Put quotation marks "
            "around a cell that holds the separator, or name every column in a header."
        )
    *parts, target = map(row.cell, chosen)
    source = JOIN.join(parts)
    if not any(parts):
        raise ValueError(f"Line {row.line} has no source.")
    if not target:
        raise ValueError(
            f"Line {row.line} has no target after {source[:40]!r}. Each line needs two cells, "
            "with a tab, a comma or a semicolon between them."
        )
    return TextPair(row.line, source, target)
