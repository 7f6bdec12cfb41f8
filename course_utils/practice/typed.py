"""Read a number as a person types it. The text is matched, and never run as code."""

import math
import re

LONGEST = 40
_NUMBER = r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)"
_ANSWER = re.compile(rf"{_NUMBER}(?: */ *{_NUMBER})? *(%)?", re.ASCII)


def read_number(text: str) -> float:
    """.899, 0,899, 9/10, 70% and 1e-4 all work. No answer reaches 1,000, so a comma is a point."""
    text = text.strip()
    if len(text) > LONGEST:
        raise ValueError(f"That is longer than {LONGEST} characters. Type one number.")
    tidy = text.lower().replace(",", ".").replace("−", "-")
    found = _ANSWER.fullmatch(" ".join(tidy.split()))
    if not found:
        raise ValueError("Type one number, such as 0.25, 1/4, 25% or 2.5e-1.")
    top, bottom, percent = found.groups()
    if bottom and float(bottom) == 0:
        raise ValueError("That divides by zero.")
    value = float(top) / float(bottom or 1) / (100 if percent else 1)
    if not math.isfinite(value):
        raise ValueError("That number is too large.")
    return value
