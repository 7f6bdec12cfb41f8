"""The box that every widget of the course is shown in."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
from IPython.display import DisplayHandle, display

from ..plots.colours import CORRECT, ERROR, FAINT
from ..support.kernel import is_colab
from ..support.markup import with_code
from ..work import progress
from .saving import STILL_ID, leave_still
from .stills import LIVE, WIDGET_VIEW, framed, live_half

SIGNS = {
    "right": ("✓", CORRECT),
    "wrong": ("✗", ERROR),
    "crashed": ("!", ERROR),
    "answered": ("●", FAINT),
    "not attempted": ("○", FAINT),
}


class Panel(widgets.VBox):
    """Widgets, with a still version for a reader who has no kernel.

    `summary` is the text that nbval compares. `still` maps a MIME type to its data.
    """

    def __init__(
        self, children: Sequence[widgets.Widget], summary: str, still: dict[str, str] | None = None
    ) -> None:
        super().__init__(children, layout={"max_width": "860px"})
        self.summary, self.still = summary, still or {}
        self.saved: DisplayHandle | None = None
        self.add_class(LIVE)

    def keep(self, markup: str) -> None:
        """Make this the still, so that it is what the notebook saves."""
        self.still = {"text/html": markup}
        if self.saved:
            self.saved.update(self._still_output(), raw=True, metadata=self._still_metadata())
            leave_still(self.saved.display_id, self._still_output())

    def keep_on_change(self, draw: Callable[[], str], *parts: widgets.Widget) -> None:
        for part in parts:
            part.observe(lambda _: self.keep(draw()), "value")

    def _still_output(self) -> dict[str, str]:
        markup = framed(self.still.get("text/html", prose(self.summary)))
        return {**self.still, "text/html": markup, "text/plain": self.summary}

    def _still_metadata(self) -> dict[str, str]:
        return {STILL_ID: self.saved.display_id} if self.saved else {}

    def _ipython_display_(self) -> None:
        if is_colab():  # which saves widgets itself, and knows nothing of Jupyter's styles
            display({WIDGET_VIEW: self._view(), "text/plain": self.summary}, raw=True)
            return
        self.saved = self.saved or DisplayHandle()
        self.saved.display(self._still_output(), raw=True, metadata=self._still_metadata())
        display(live_half(self._view()), raw=True)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {WIDGET_VIEW: self._view(), **self.still, "text/plain": self.summary}

    def _view(self) -> dict[str, Any]:
        """Written out, because ipywidgets 7 has no method that gives it."""
        return {"version_major": 2, "version_minor": 0, "model_id": self.model_id}


def prose(text: str) -> str:
    return f'<span style="white-space:pre-wrap">{with_code(text)}</span>'


def paragraph(markup: str) -> str:
    return f'<div style="line-height:1.5;padding:3px 0">{markup}</div>'


def preformatted(text: str) -> str:
    return f'<pre style="line-height:1.4;white-space:pre-wrap">{html.escape(text)}</pre>'


def notice(state: str, heading: str, markup: str = "") -> str:
    """A message with a coloured edge. Its text keeps the theme's colour, so both themes work."""
    sign, colour = SIGNS[state]
    edge = f"border-left:4px solid {colour};padding:4px 10px;line-height:1.5"
    return f'<div role="status" style="{edge}"><b>{sign} {html.escape(heading)}</b> {markup}</div>'


def remembered(key: str, **entry: Any) -> str:
    """Keep an answer for the next visit. Returns a notice if that was not possible."""
    try:
        progress.remember(key, **entry)
    except OSError as error:
        return notice("crashed", "This answer will not be remembered.", prose(str(error)))
    return ""


def button(text: str, action: Callable[[], Any], **options: Any) -> widgets.Button:
    made = widgets.Button(description=text, layout={"width": "auto", "flex": "none"}, **options)
    made.on_click(lambda _: action())
    return made
