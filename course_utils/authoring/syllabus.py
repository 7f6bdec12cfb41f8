"""The list of lessons, for the README and the published copy."""

import json
import re
from pathlib import Path

from ..lessons.built import built_folder
from ..lessons.timing import spoken

_IN_README = re.compile(r"(?<=<!-- syllabus -->\n).*(?=<!-- /syllabus -->)", re.DOTALL)


def routes(prefix: str, suffix: str) -> str:
    """The three ways to take the course, with links to the lessons under `prefix`."""
    sitting = f"{prefix}0-one-sitting/one-sitting{suffix}"
    start = f"{prefix}1-by-hand/00-start{suffix}"
    return f"""| choose | you will |
|---|---|
| [**One sitting**]({sitting}) | train a small model, watch it fail, and cure it, in one notebook |
| [**The drill sheet**]({start}) | work eight examples by hand, in unit 1 |
| [**The whole course**]({start}) | go on to build, diagnose and cure real sequence models |
"""


def unit_title(unit: str) -> str:
    return unit.partition("-")[2].replace("-", " ").capitalize()


def syllabus(root: Path) -> str:
    lessons = [
        (json.loads(file.read_bytes()), file.stem) for file in built_folder(root).glob("*.json")
    ]
    rows, last_unit = ["| unit | lesson | asks | time |", "|---|---|---|---|"], ""
    for built, lesson in sorted(lessons, key=lambda each: (each[0]["unit"], each[1])):
        unit = built["unit"]
        link = f"[{built['title']}](notebooks/{unit}/{lesson}.ipynb)"
        cells = [unit_title(unit) if unit != last_unit else "", link, built["question"]]
        cells.append(spoken(built["minutes"]))
        rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        last_unit = unit
    return "\n".join(rows) + "\n"


def with_syllabus(readme: str, root: Path) -> str:
    return _IN_README.sub(lambda _: syllabus(root), readme)
