"""Two ways to draw a measure together with its spread over seeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..arithmetic.arguments import Floats
from .colours import INK
from .style import Picture

Groups = Mapping[str, Floats]  # by name, with one entry or row for each seed
BANDS = "A band goes from the lowest run to the highest."
DOTS = "Each dot is one run."


def band(axes: Axes, x: Any, values: Floats, colour: str, style: str = "-") -> None:
    """The mean of (seeds, points), in a band from the lowest seed to the highest."""
    axes.fill_between(x, values.min(0), values.max(0), color=colour, alpha=0.18, linewidth=0)
    axes.plot(x, values.mean(0), style, color=colour, linewidth=2)


def dots(axes: Axes, groups: Groups, colours: Sequence[str] = ()) -> None:
    """A dot for each seed, and a dash at each group's mean."""
    for place, values in enumerate(groups.values()):
        colour = colours[place] if colours else INK
        offsets = 0.07 * (np.arange(len(values)) - (len(values) - 1) / 2)
        marker, size = ("o", 4.5) if len(values) > 1 else ("*", 13)
        axes.plot(place + offsets, values, marker, color=colour, markersize=size, clip_on=False)
        if len(values) > 1:
            axes.hlines(values.mean(), place - 0.3, place + 0.3, color=colour, linewidth=1.2)
    axes.set_xticks(range(len(groups)), list(groups), fontsize=8.5)
    axes.set_xlim(-0.55, len(groups) - 0.45)


def both_ways(
    axes: Axes,
    by_position: Groups,
    aligned: Groups,
    colours: Sequence[str],
) -> None:
    """Like `dots`, for a measure taken by position, in rings, and once aligned, in full dots."""
    for side, groups in ((-0.2, by_position), (0.2, aligned)):
        for place, (values, colour) in enumerate(zip(groups.values(), colours, strict=False)):
            offsets = 0.05 * (np.arange(len(values)) - (len(values) - 1) / 2)
            marker, size = ("o", 4.5) if len(values) > 1 else ("*", 11)
            fill = colour if side > 0 else "white"
            axes.plot(
                place + side + offsets, values, marker, c=colour, mfc=fill, ms=size, clip_on=False
            )
    axes.set_xticks(range(len(aligned)), list(aligned), fontsize=8.5)
    axes.set_xlim(-0.55, len(aligned) - 0.45)
    axes.set_title("○ by position   ● aligned", loc="right", fontsize=8.5, pad=2)


def as_percent(axes: Axes, top: float | None = 1.0) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))  # no tick at 2.5%
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_ylim(min(0, axes.dataLim.y0), top or axes.dataLim.y1 * 1.12)


def stored_note(picture: Picture, spread: str, seeds: str = "five") -> None:
    note = f"Stored runs with {seeds} seeds. {spread}"
    picture.supxlabel(note, x=0.01, ha="left", fontsize=8.5, color="#555555")


def means(groups: Groups) -> str:
    """For alt text."""
    return "; ".join(f"{' '.join(name.split())}: {v.mean():z.0%}" for name, v in groups.items())
