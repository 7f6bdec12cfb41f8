"""Read a question's figures out of its text."""

import re


def numbers(text):
    return [float(x) for x in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?:e-\d+)?", text)]


def rows(text):
    """A table's body, with numbers as numbers."""
    lines = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("|")]
    return [[float(c) if re.fullmatch(r"-?[\d.]+", c) else c for c in line] for line in lines[2:]]


def found(pattern, text):
    """The numbers that stand where the pattern has #. Whole ones are of type int."""
    match = re.search(pattern.replace("#", r"(\d+(?:\.\d+)?)"), text)
    assert match, pattern
    values = [float(each) if "." in each else int(each) for each in match.groups()]
    return values if len(values) > 1 else values[0]


def only(text, holds):
    """The name of the one row whose cells pass the test. A second such row is a flaw."""
    (name,) = (name for name, *cells in rows(text) if holds(*cells))
    return name


def lowest(text, measure):
    """The name of the row with the lowest measure, which must not be a tie."""
    (first, name), (second, _), *_ = sorted((measure(*cells), name) for name, *cells in rows(text))
    assert second > first + 1e-6
    return name
