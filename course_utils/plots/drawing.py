"""A figure as SVG. It needs no matplotlib, which Python in a browser does not have."""

import base64
import html
import math
import textwrap
from collections.abc import Iterable
from typing import Any

from ..support.kernel import is_grading
from .colours import INK

WIDTH = 720
LINE_HEIGHT = 20
DASHED, DOTTED = "7 5", "2 4"


class Drawing:
    """Shapes on white, under a title that states the finding. y = 0 is just below the title."""

    def __init__(self, title: str, alt: str, height: float) -> None:
        self.alt = f"{title}. {alt}"
        self.shapes: list[str] = []
        lines = textwrap.wrap(title, 80)
        self.top = LINE_HEIGHT * len(lines) + 12
        self.height = self.top + height
        for row, line in enumerate(lines, 1):
            self.text(10, row * LINE_HEIGHT - self.top + 2, line, size=15, bold=True)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        colour: str = INK,
        anchor: str = "start",
        size: int = 14,
        bold: bool = False,
    ) -> None:
        style = f'fill="{colour}" text-anchor="{anchor}" font-size="{size}"'
        weight = ' font-weight="bold"' if bold else ""
        self.shapes.append(
            f'<text x="{x:.1f}" y="{y:.1f}" {style}{weight}>{html.escape(words)}</text>'
        )

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, edge: str = "none"
    ) -> None:
        place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
        self.shapes.append(f'<rect {place} fill="{fill}" stroke="{edge}"/>')

    def line(
        self,
        points: Iterable[tuple[float, float]],
        colour: str = INK,
        width: float = 1,
        dashes: str = "",
    ) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        pattern = f' stroke-dasharray="{dashes}"' if dashes else ""
        self.shapes.append(
            f'<polyline points="{path}" fill="none" stroke="{colour}" '
            f'stroke-width="{width}"{pattern}/>'
        )

    def arrow(
        self,
        start: tuple[float, float],
        end: tuple[float, float],
        colour: str = INK,
        dashes: str = "",
    ) -> None:
        angle = math.atan2(end[1] - start[1], end[0] - start[0])
        left, right = (
            (end[0] - 7 * math.cos(angle + turn), end[1] - 7 * math.sin(angle + turn))
            for turn in (-0.45, 0.45)
        )
        self.line([start, end], colour, 1.5, dashes)
        self.line([left, end, right], colour, 1.5)

    def dot(self, x: float, y: float, colour: str = INK) -> None:
        self.shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="6" fill="{colour}"/>')

    def hatching(self, colour: str) -> str:
        """A striped fill for `box`, so that colour is not the only signal."""
        name = f"stripes-{colour.lstrip('#')}"
        self.shapes.append(
            f'<pattern id="{name}" width="6" height="6" patternUnits="userSpaceOnUse" '
            f'patternTransform="rotate(45)"><rect width="4" height="6" fill="{colour}"/></pattern>'
        )
        return f"url(#{name})"

    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{self.height}" '
            f'viewBox="0 0 {WIDTH} {self.height}" font-family="Helvetica, Arial, sans-serif">'
            f'<rect width="100%" height="100%" fill="white"/>'
            f'<g transform="translate(0 {self.top})">{"".join(self.shapes)}</g></svg>'
        )

    def img(self) -> str:
        source = f"data:image/svg+xml;base64,{base64.b64encode(self.svg().encode()).decode()}"
        return f'<img src="{source}" alt="{html.escape(self.alt)}" style="max-width:100%">'

    def bundle(self) -> dict[str, str]:
        """What a notebook stores, by MIME type."""
        return {"text/html": self.img(), "image/svg+xml": self.svg(), "text/plain": repr(self)}

    def png(self) -> str:
        """The drawing as base64. This and `savefig` need matplotlib."""
        return str(self._picture().png())

    def savefig(self, *arguments: Any, **options: Any) -> None:
        self._picture().savefig(*arguments, **options)

    def _picture(self) -> Any:
        from .raster import as_picture

        return as_picture(self.shapes, self.alt, (WIDTH, self.height), self.top)

    def __repr__(self) -> str:
        return f"Figure: {self.alt}"

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if not is_grading():
            display(self.bundle(), raw=True)
