"""ε over the course of training."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

from ..arithmetic.arguments import numbers, probabilities, same_length
from .chart import LEFT, RIGHT, Chart, even_ticks
from .colours import MIXED
from .drawing import DASHED, DOTTED, Drawing

LINES = ["", DASHED, DOTTED, f"{DASHED} {DOTTED}"]


def schedule_curves(title: str, epochs: Any, schedules: Mapping[str, Any]) -> Drawing:
    """One line for each named series of ε."""
    epochs = numbers("epochs", epochs, 0)
    chart = Chart(title, f"Lines show ε in each epoch ({', '.join(schedules)}).", height=300)
    ticks = even_ticks(epochs.min(), epochs.max())
    chart.axes("epoch k", ticks, "ε, the probability of the true token", even_ticks(0, 1), top=52)
    for index, (name, dashes) in enumerate(zip(schedules, cycle(LINES))):
        epsilon = probabilities(name, schedules[name])
        same_length(epochs=epochs, **{name: epsilon})
        chart.curve(epochs, epsilon, MIXED, 2.5, dashes)
        # The sliders make the lines cross anywhere, so labels on the lines would collide.
        chart.key(LEFT + index * (RIGHT - LEFT) / len(schedules), 12, name, MIXED, dashes)
    return chart
