"""The figure that every plot in matplotlib starts from."""

import base64
import html
import io
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..support.kernel import is_grading

# The questions that an issued exam has stored take their colours from here.
from .colours import CORRECT, ERROR, FAINT, FORCED, INK, MIXED, SELF_FED, TEACHER  # noqa: F401


class Picture(Figure):
    """A figure with alt text. It is opaque white, so it reads the same in both themes.

    It does not go through pyplot, so it is never left open and any thread may draw it.
    """

    alt = ""

    def png(self) -> str:
        """The picture as base64."""
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=self.dpi, metadata={"Software": None})
        return base64.b64encode(buffer.getvalue()).decode()

    def img(self, png: str | None = None) -> str:
        """An HTML tag for a widget. Pass `png` if the picture is drawn already."""
        source = f"data:image/png;base64,{png or self.png()}"
        return f'<img src="{source}" alt="{html.escape(self.alt)}" style="max-width:100%">'

    def bundle(self) -> dict[str, str]:
        """What a notebook stores. JupyterLab gives an image its alt text only by way of HTML."""
        png = self.png()
        return {"text/html": self.img(png), "image/png": png, "text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"Figure: {self.alt}"

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if not is_grading():
            display(self.bundle(), raw=True, metadata={"image/png": {"alt": self.alt}})


def new_picture(
    title: str, alt: str, size: tuple[float, float] = (7.2, 3.4), **grid: Any
) -> tuple[Picture, Any]:
    """A picture and its axes. The title states the finding; `grid` goes to `subplots`."""
    picture = Picture(figsize=size, dpi=100, facecolor="white", layout="constrained")
    picture.alt = f"{title}. {alt}"
    heading = textwrap.fill(title, int(size[0] * 10.5))
    picture.suptitle(heading, x=0.01, ha="left", fontsize=11, fontweight="bold", color=INK)
    axes = picture.subplots(**grid)
    for panel in picture.axes:
        panel.spines[["top", "right"]].set_visible(False)
    return picture, axes


def label(
    axes: Axes,
    text: str,
    at: tuple[float, float],
    colour: str = INK,
    offset: tuple[float, float] = (5, 0),
    **style: Any,
) -> None:
    """Write beside a point, so that lines are named where they run and need no legend."""
    style = {"va": "center", "fontsize": 9.5, "annotation_clip": False, **style}
    axes.annotate(text, at, xytext=offset, textcoords="offset points", color=colour, **style)
