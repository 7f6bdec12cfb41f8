"""Small conversions of text that the whole grader shares."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any


def words(text: str) -> list[str]:
    """In lower case, and without accents or punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(c if c.isalnum() or _is_vowel(c) else " " for c in letters).casefold().split()


def _is_vowel(character: str) -> bool:
    """Indian scripts and Thai write a vowel as a mark, and मीना is not मोना."""
    is_mark = unicodedata.category(character).startswith("M")
    return is_mark and "VARIATION" not in unicodedata.name(character, "")


def squashed(text: str) -> str:
    return "".join(words(text))


def names_agree(one: str, other: str) -> bool:
    """Whether one name is the other, or part of it. Canvas runs "Doe, Jane" into doejane."""

    def holds(whole: str, part: str) -> bool:
        return all(word in squashed(whole) for word in words(part) if len(word) > 1)

    return holds(one, other) or holds(other, one)


def naming(lesson: str) -> re.Pattern[str]:
    """A lesson's id in a file's name. The exam's is a word, and example.org does not name it."""
    return re.compile(rf"(?<![a-z]){lesson}(?![a-z])" if lesson.isalpha() else re.escape(lesson))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def number(value: float) -> str:
    return f"{round(value, 4):g}"


def as_number(cell: str) -> float | None:
    """A mark as a platform writes it, with a decimal point or a decimal comma."""
    return float(cell.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", cell) else None


def some(items: Sequence[str], most: int = 5) -> str:
    more = f", and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
