"""ε over the course of training."""

from collections.abc import Mapping
from typing import Any

from ..arithmetic.arguments import numbers, probabilities, same_length
from .colours import MIXED
from .style import Picture, label, new_picture

LINES = ["-", "--", ":", "-."]


def schedule_curves(title: str, epochs: Any, schedules: Mapping[str, Any]) -> Picture:
    """One line for each named series of ε."""
    epochs = numbers("epochs", epochs, 0)
    picture, axes = new_picture(title, f"ε against the epoch, for: {', '.join(schedules)}.")
    for index, (name, values) in enumerate(schedules.items()):
        epsilon = probabilities(name, values)
        same_length(epochs=epochs, **{name: epsilon})
        axes.plot(epochs, epsilon, LINES[index % len(LINES)], color=MIXED, linewidth=2, label=name)
    if len(schedules) > 1:  # the sliders make the lines cross anywhere, so labels on them collide
        axes.legend(frameon=False, handlelength=3)
    else:
        label(axes, name, (epochs[-1], epsilon[-1]), MIXED, (0, 11), ha="right")
    axes.set(xlabel="epoch k", ylabel="ε, the chance of the true token", ylim=(-0.03, 1.08))
    axes.grid(alpha=0.25)
    return picture
