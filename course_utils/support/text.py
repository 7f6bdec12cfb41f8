"""Text on its way out of other people's files, and into their spreadsheets."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from bs4 import UnicodeDammit


def as_text(data: bytes) -> str:
    # It logs a warning if it gets no text, and Latin-1 makes text of any bytes.
    encodings = ["utf-8", "cp1252", "latin-1"]
    is_empty = data in (b"", BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)
    return "" if is_empty else UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""


def without_formulas(cell: str) -> str:
    # A spreadsheet that splits at semicolons would start a cell after each of them too.
    return re.sub(r"(^|;)(\s*\"*[=+@-].)", r"\1'\2", cell)
