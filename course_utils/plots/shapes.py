"""The boxes and arrows that diagrams are made of."""

from matplotlib.axes import Axes

from .colours import FAINT, INK


def box(axes: Axes, at: tuple[float, float], text: str, colour: str) -> None:
    frame = {"boxstyle": "round,pad=0.3", "fc": (colour, 0.15), "ec": colour, "lw": 1.6}
    axes.text(*at, text, ha="center", va="center", bbox=frame, color=INK, fontsize=10)


def arrow(
    axes: Axes,
    start: tuple[float, float],
    end: tuple[float, float],
    colour: str = FAINT,
    line: str = "-",
) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "ls": line, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)
