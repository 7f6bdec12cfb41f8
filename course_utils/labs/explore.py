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


def explore(draw: Callable[..., Shown], **controls: widgets.Widget) -> Panel | None:
    """Show `draw(name=value, ...)`, and draw it again whenever a control moves."""
    if is_grading():
        return None

    def current() -> dict[str, str]:
        return draw(**{name: control.value for name, control in controls.items()}).bundle()

    def redraw(_: object) -> None:
        try:
            view.value = current()["text/html"]
        except Exception as error:  # an error in a callback would otherwise vanish into the log
            view.value = notice("crashed", f"{type(error).__name__}.", prose(str(error)))

    first = current()
    view = widgets.HTML(first["text/html"])
    for control in controls.values():
        control.observe(redraw, "value")
    row = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
    panel = Panel([row, view], first["text/plain"], first)
    panel.keep_on_change(lambda: view.value, view)
    return panel
