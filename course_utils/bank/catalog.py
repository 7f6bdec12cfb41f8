"""Look up what `course build` has put in built/: the part of each lesson that students may see."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..assess.parts import Part
from ..support.layout import ONE_SITTING

BUILT = Path(__file__).with_name("built")


@cache
def lessons() -> dict[str, dict[str, Any]]:
    """By id, in the order of the course."""
    built = {file.stem: json.loads(file.read_bytes()) for file in BUILT.glob("*.json")}
    return dict(sorted(built.items(), key=lambda item: (item[1]["unit"], item[0])))


def by_number() -> dict[str, dict[str, Any]]:
    """By the name that a question uses, such as "08". The one sitting has only its id."""
    return {name if name == ONE_SITTING else name[:2]: built for name, built in lessons().items()}


def units() -> dict[str, str]:
    """The unit of each numbered lesson, by its number."""
    return {name[:2]: built["unit"] for name, built in lessons().items() if name != ONE_SITTING}


def find(kind: str, name: str) -> tuple[str, Any]:
    """The lesson that has one of the "exercises" or "forecasts", and its entry there."""
    for lesson, built in lessons().items():
        if name in built[kind]:
            return lesson, built[kind][name]
    raise ValueError(f"name must be one of the course's {kind}, but is {name!r}")


def is_private(name: str) -> bool:
    return any(built["exercises"].get(name, True) is None for built in lessons().values())


def exercise(name: str) -> Part:
    _, lines = find("exercises", name)
    if lines is None:
        raise ValueError(f"{name} is private, so the package has no version of it")
    return load("\n".join(lines))


@cache
def load(program: str) -> Part:
    """Run only when it is asked for, because the exercises of later units need torch."""
    namespace: dict[str, Any] = {"__name__": "exercise"}
    exec(program, namespace)
    return replace(namespace["EXERCISE"], program=program)
