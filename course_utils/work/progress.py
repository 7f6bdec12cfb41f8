"""What a student answered outside an exercise's cell: forecasts, self-tests, cards and drills.

It lies beside the lesson, so that it is packed and handed in with it. Each entry has its time, so
the files of several units or of a restored pack are read together, and the newest entry counts.
"""

import itertools
import json
import re
import time
from pathlib import Path
from typing import Any

from ..support.files import write_file

FORMAT = 1
NAME = "course-progress"
Entries = dict[str, dict[str, Any]]


def recall() -> Entries:
    """Each entry has "at", in seconds since 1970, and what was passed to `remember`."""
    here = _folder()
    units = here.parent.glob("[0-9]-*") if re.match(r"\d-", here.name) else [here]
    files = [path for unit in units for path in unit.glob(f"{NAME}*.json")]
    entries = [item for path in files for item in (read(path) or {}).items()]
    return dict(sorted(entries, key=lambda item: item[1]["at"]))


def remember(key: str, **entry: Any) -> None:
    """A file that is damaged, or is of a later format, is left as it is. Raises OSError."""
    names = itertools.chain([NAME], (f"{NAME}-{count}" for count in itertools.count(2)))
    for path in (_folder() / f"{name}.json" for name in names):
        entries = read(path) if path.exists() else {}
        if entries is not None:
            # Later than any entry that it replaces, even one from a machine whose clock is ahead.
            at = max(time.time(), recall().get(key, {}).get("at", 0) + 1)
            stored = {"format": FORMAT, "entries": entries | {key: entry | {"at": at}}}
            write_file(path, json.dumps(stored, indent=1).encode())
            return


def _folder() -> Path:
    return Path.cwd()


def read(path: Path) -> Entries | None:
    """None if the file is damaged, or is of a later format."""
    try:
        stored = json.loads(path.read_bytes())
        entries = {key: e | {"at": float(e["at"])} for key, e in stored["entries"].items()}
        return entries if stored["format"] == FORMAT else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
