"""What a saved notebook shows in place of a widget, which dies with its kernel.

A panel is two outputs: its still, and then its widget. Where the notebook is trusted, the still's
style shows the widget if it has come alive, and the still if not. Where it is not trusted, Jupyter
drops both the style and the widget, which leaves the still.
"""

from typing import Any

from .saving import STILL_ID

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
LIVE = "course-live"
_ALIVE = f".{LIVE}:not(.jupyter-widgets-disconnected)"  # a restart of the kernel disconnects it
_OUTPUT = ".jp-OutputArea-child"
# The first rule is for other front ends, which would show the still beside the widget.
_BEFORE = f"""<style>
.course-still {{display:none}}
{_OUTPUT} .course-still {{display:block}}
{_OUTPUT}:has(.course-still):has(+ * {_ALIVE}),
{_OUTPUT}:has(.course-still) + {_OUTPUT}:not(:has({_ALIVE})) {{display:none}}
</style><div class="course-still" style="max-width:860px">"""
_AFTER = """<div style="padding:4px 0"><small><i>This is a saved view. To bring the controls back,
run this cell again. After a restart, run the cells above it first.</i></small></div></div>"""


def framed(markup: str) -> str:
    return _BEFORE + markup + _AFTER


def without_widgets(outputs: list[Any]) -> list[Any]:
    """For a stored run, which never has a kernel behind it: each still alone, with no frame."""
    kept = [output for output in outputs if not _is_live_half(output.get("data", {}))]
    for output in kept:
        output.get("metadata", {}).pop(STILL_ID, None)
    for data in (output.get("data", {}) for output in kept):
        data.pop(WIDGET_VIEW, None)  # of a widget that is not the course's
        if data.get("text/html", "").startswith(_BEFORE):
            data["text/html"] = data["text/html"].removeprefix(_BEFORE).removesuffix(_AFTER)
    return kept


def live_half(view: dict[str, Any]) -> dict[str, Any]:
    """With no HTML to fall back on, an untrusted notebook would complain of the widget."""
    return {WIDGET_VIEW: view, "text/html": ""}


def _is_live_half(data: dict[str, Any]) -> bool:
    return data == live_half(data.get(WIDGET_VIEW, {}))
