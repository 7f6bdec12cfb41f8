"""Text on its way out of other people's files, and into their spreadsheets."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from bs4 import UnicodeDammit

# Latin-1 makes text of any bytes.
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]
_EMPTY = (b"", BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)  # UnicodeDammit logs a warning about these


def as_text(data: bytes, encoding: str | None = None) -> str:
    """`encoding` is for a file that is not Unicode. A wrong or unknown one is a ValueError."""
    if encoding is not None:
        try:
            "a".encode(encoding)
        except (LookupError, ValueError):
            raise ValueError(
                f"There is no encoding called {encoding!r}. Try windows-1251, windows-1250 or gbk."
            ) from None
    if encoding is None or is_unicode(data):
        return "" if data in _EMPTY else _decoded(data).unicode_markup or ""
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"Line {line} is not in the encoding {encoding}.") from None


def is_unicode(data: bytes) -> bool:
    return data in _EMPTY or (_decoded(data).original_encoding or "").startswith("utf")


def _decoded(data: bytes) -> UnicodeDammit:
    return UnicodeDammit(data, user_encodings=_ENCODINGS)


def without_formulas(cell: str) -> str:
    # A spreadsheet that splits at semicolons would start a cell after each of them too.
    return re.sub(r"(^|;)(\s*\"*[=+@-].)", r"\1'\2", cell)
