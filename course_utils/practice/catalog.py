"""Look up a lesson's practice: its words in text/, and its references in exercises/."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from .exercise import Exercise


@cache
def texts() -> dict[str, dict[str, Any]]:
    """Each lesson's id, and its parsed TOML file."""
    files = sorted(Path(__file__).with_name("text").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def find(kind: str, name: str) -> tuple[str, dict[str, Any]]:
    """The lesson that defines one of the "exercises", "mistakes" or "forecasts", and its words."""
    for lesson, text in texts().items():
        if name in text.get(kind, {}):
            return lesson, text[kind][name]
    raise ValueError(f"name must be one of the course's {kind}, but is {name!r}")


def exercise(name: str) -> Exercise:
    # Imported on demand, because the exercises of later units need torch.
    lesson, _ = find("exercises", name)
    return import_module(f"{__package__}.exercises.lesson_{lesson[:2]}").EXERCISES[name]


def is_mistake(name: str) -> bool:
    return any(name in text.get("mistakes", {}) for text in texts().values())


def pointer(kind: str, name: str) -> str:
    lesson, words = find(kind, name)
    return f"See “{words['see']}” in lesson {lesson[:2]}."


def explain(mistake: str) -> str:
    return f"{find('mistakes', mistake)[1]['says']} {pointer('mistakes', mistake)}"
