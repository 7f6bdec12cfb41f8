"""Controls that redraw a picture."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import ipywidgets as widgets

from ..support.kernel import is_grading
from .panel import Panel, notice, prose

FULL_LABEL = {"description_width": "initial"}


class Shown(Protocol):
    """A `Picture` or a `Drawing`."""

    def bundle(self) -> dict[str, str]: ...


def slider(
    label: str,
    value: float,
    low: float = 0,
    high: float = 1,
    step: float = 0.01,
    among: Sequence[float] = (),
    on_release: bool = False,  # for a slow picture, which is then not drawn during a drag
) -> widgets.Widget:
    """A slider of whole numbers if `step` is an int. With `among`, it stops at just those."""
    options: dict[str, Any] = {
        "description": label,
        "style": FULL_LABEL,
        "layout": {"width": "340px"},
    }
    options["continuous_update"] = not on_release
    if among:
        return widgets.SelectionSlider(value=value, options=list(among), **options)
    if isinstance(step, int):
        return widgets.IntSlider(value, low, high, step, **options)
    decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
    return widgets.FloatSlider(
        value=value, min=low, max=high, step=step, readout_format=f".{decimals}f", **options
    )


def menu(label: str, options: Iterable[Any]) -> widgets.Widget:
    """Buttons, because in a notebook JupyterLab takes the arrow keys away from a dropdown."""
    style = {**FULL_LABEL, "button_width": "auto"}
    apart = {"margin": "0 24px 4px 0"}
    return widgets.ToggleButtons(
        options=list(options), description=label, style=style, layout=apart
    )


class Explorer(Panel):
    def __init__(self, draw: Callable[..., Shown], controls: dict[str, widgets.Widget]) -> None:
        self.draw, self.controls = draw, controls
        first = self._current()
        self.view = widgets.HTML(first["text/html"])
        for control in controls.values():
            control.observe(self._redraw, "value")
        row = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
        super().__init__([row, self.view], first["text/plain"], first)
        self.keep_on_change(lambda: self.view.value, self.view)

    def _current(self) -> dict[str, str]:
        return self.draw(**{name: each.value for name, each in self.controls.items()}).bundle()

    def _redraw(self, _: object) -> None:
        try:
            self.view.value = self._current()["text/html"]
        except Exception as error:  # an error in a callback would otherwise vanish into the log
            self.view.value = notice("crashed", f"{type(error).__name__}.", prose(str(error)))


def explore(draw: Callable[..., Shown], **controls: widgets.Widget) -> Panel | None:
    """Show `draw(name=value, ...)`, and draw it again whenever a control moves."""
    return None if is_grading() else Explorer(draw, controls)
