"""From a fresh kernel to lesson 01's first figure, against a bare kernel that draws a line."""

import time
from collections.abc import Sequence
from functools import partial

import nbformat

from ..support import layout
from .kernels import fresh_kernel
from .rows import Row, side_by_side

BARE = ["import numpy, ipywidgets\nimport matplotlib.pyplot as plt", "plt.plot([0, 1]);"]


def seconds_to_a_figure(cells: Sequence[str]) -> float:
    start = time.perf_counter()
    with fresh_kernel() as run:
        for cell in cells:
            if {"image/png", "image/svg+xml"} & set(run(cell)):
                return time.perf_counter() - start
    raise layout.CourseError("The benchmark's cells ran to their end without a figure.")


def compare(rounds: int = 8) -> list[Row]:
    lesson = nbformat.read(layout.lessons()["01-loss-curve"], as_version=4)
    cells = [cell.source for cell in lesson.cells if cell.cell_type == "code"]
    bare, ours = partial(seconds_to_a_figure, BARE), partial(seconds_to_a_figure, cells)
    return [side_by_side("fresh kernel to lesson 01's first figure", bare, ours, "s", 1.2, rounds)]
