"""A drawing with a pair of axes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .colours import INK
from .drawing import Drawing

LEFT, RIGHT = 60, 690
Ticks = Mapping[float, str] | Mapping[int, str]


def even_ticks(low: float, high: float) -> dict[float, str]:
    """About five round numbers that span the range."""
    rough = (high - low or 1) / 5
    power = 10 ** np.floor(np.log10(rough))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough * 0.999)
    first, last = np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9)
    return {n * step: f"{n * step:g}" for n in range(int(first), int(max(last, first + 1)) + 1)}


class Chart(Drawing):
    def axes(self, across: str, xs: Ticks, up: str, ys: Ticks, top: float = 25) -> None:
        """Each axis runs from its first tick to its last. For a log scale, plot the logarithms."""
        self.xs, self.ys = (min(xs), max(xs)), (min(ys), max(ys))
        self.rows = (self.height - self.top - 48, top)
        bottom = self.rows[0]
        self.line([(LEFT, top), (LEFT, bottom), (RIGHT, bottom)])
        for x, name in xs.items():
            self.text(self.at(x, 0)[0], bottom + 20, name, anchor="middle")
        for y, name in ys.items():
            self.text(LEFT - 10, self.at(0, y)[1] + 5, name, anchor="end")
        self.text((LEFT + RIGHT) / 2, bottom + 40, across, anchor="middle")
        self.text(10, top - 14, up)

    def at(self, x: float, y: float) -> tuple[float, float]:
        """Where a point of the data lies. One that is out of range lies at the edge."""
        return float(np.interp(x, self.xs, (LEFT, RIGHT))), float(np.interp(y, self.ys, self.rows))

    def curve(
        self, xs: Any, ys: Any, colour: str = INK, width: float = 2.5, dashes: str = ""
    ) -> None:
        self.line(map(self.at, xs, ys), colour, width, dashes)

    def label(
        self, x: float, y: float, words: str, colour: str, right: float = 0, up: float = 0
    ) -> None:
        """Write beside a point. Words to the left of it end there."""
        across, down = self.at(x, y)
        self.text(across + right, down - up, words, colour, "end" if right < 0 else "start")

    def key(self, left: float, top: float, words: str, colour: str, dashes: str = "") -> None:
        self.line([(left, top - 5), (left + 30, top - 5)], colour, 2.5, dashes)
        self.text(left + 38, top, words)
