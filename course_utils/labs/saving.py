"""A Jupyter server extension that saves each panel as the student last left it.

After a page is reloaded, its widgets still work, but the kernel can no longer update the still
that the notebook saves. So the kernel also leaves each still in a file, where the server finds it.
"""

import contextlib
import json
import re
import time
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_runtime_dir

from ..support.files import write_file

STILL_ID = "course_still"  # in an output's metadata
KEPT_FOR_SECONDS = 7 * 24 * 3600


def leave_still(name: str, data: dict[str, str]) -> None:
    with contextlib.suppress(OSError):  # the notebook then saves the still that the page has
        write_file(_folder() / f"{name}.json", json.dumps(data).encode())


def put_in_latest_stills(model: dict[str, Any], **_: Any) -> None:
    if model.get("type") != "notebook":
        return
    for cell in model.get("content", {}).get("cells", []):
        for output in cell.get("outputs", []):
            name = str(output.get("metadata", {}).get(STILL_ID))
            if re.fullmatch("[0-9a-f]{32}", name):
                with contextlib.suppress(OSError, ValueError):
                    output["data"] = json.loads((_folder() / f"{name}.json").read_bytes())


def _folder() -> Path:
    return Path(jupyter_runtime_dir(), "course-stills")


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(_: Any) -> None:
    for path in _folder().glob("*.json"):
        if path.stat().st_mtime < time.time() - KEPT_FOR_SECONDS:
            path.unlink(missing_ok=True)


async def _start_jupyter_server_extension(server: Any) -> None:
    # Only now, since jupytext replaces the contents manager while the extensions load.
    server.contents_manager.register_pre_save_hook(put_in_latest_stills)
