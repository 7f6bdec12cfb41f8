"""What Canvas and Moodle do with an upload, by the rules in their source. No server is involved."""

import csv
import io
import re
import zipfile
from pathlib import PurePosixPath


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def canvas_import(export, upload):
    """The gradebook afterwards, as {column: {user's id or "maximum": cell}}."""

    def read(text):
        header, *rows = rows_of(text)
        at = 2 if header[:2] == ["LastName", "FirstName"] else 1
        assert at == 2 or "Student" in header[0]
        assert header[at] == "ID"
        first = header.index("Section") + 1
        assert header[at + 1 : first - 1] in ([], ["SIS Login ID"], ["SIS User ID", "SIS Login ID"])
        keys = ["maximum" if "Points Possible" in row[0] else row[at] for row in rows]
        return {
            title: {key: row[index] for key, row in zip(keys, rows, strict=True) if key}
            for index, title in enumerate(header)
            if index >= first
        }

    book = read(export)
    for title, cells in read(upload).items():
        titled = [each for each in book if re.sub(r" \(\d+\)$", "", each) == title]
        column = title if title in book else next(iter(titled), title)
        book[column] = book.get(column, {}) | cells  # an empty cell erases a mark
    return book


def moodle_import(worksheet, upload, grade, modified, comment, maximum):
    """Each participant's mark and comment afterwards. The arguments are headers in its language."""
    before, after = (list(csv.DictReader(io.StringIO(t, newline=""))) for t in (worksheet, upload))
    identifier = rows_of(worksheet)[0][0]
    assert {identifier, grade, modified} <= set(rows_of(upload)[0]), "Moodle refuses the file"
    book = {row[identifier]: row for row in before}
    for row in after:
        old = book[row[identifier]]
        # A zip of feedback may have gone up a moment ago, and PHP's strtotime reads only English.
        assert row[modified] == "now", "Moodle may skip the row"
        if row[grade] and float(row[grade]) <= float(old[maximum].replace(",", ".")):
            old[grade] = row[grade]
        old[comment] = row.get(comment, old[comment])
    return {re.sub(r"\D", "", key): (row[grade], row[comment]) for key, row in book.items()}


def canvas_feedback(path):
    """Each page, by the user and the attachment that Canvas reads out of its name."""
    with zipfile.ZipFile(path) as archive:
        return {
            tuple(filter(str.isdigit, PurePosixPath(name).name.split("_")))[:2]: archive.read(name)
            for name in archive.namelist()
        }


def moodle_feedback(path):
    """Each page, by the participant or the group that Moodle reads out of its folder's name."""
    pages = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            _, number, kind, plugin = name.split("/")[0].split("_")
            assert (kind, plugin) == ("assignsubmission", "file")
            pages[number] = archive.read(name)
    return pages
