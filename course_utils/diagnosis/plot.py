"""The forced-prefix probe."""

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..plots.colours import FORCED, SELF_FED
from ..plots.style import Picture, new_picture
from .probe import Probe


def probe_curves(probe: Probe, title: str) -> Picture:
    picture, axes = new_picture(
        title,
        "Accuracy at each step when forced, and when self-fed after "
        f"{' or '.join(map(str, probe.after))} true tokens.",
    )
    steps = np.arange(1, len(probe.forced) + 1)
    axes.plot(steps, probe.forced, color=FORCED, linewidth=3, label="forced: the control")
    for (k, accuracy), marker in zip(probe.after.items(), "os^", strict=False):
        name = f"self-fed after {k} true token{'s' * (k > 1)}" if k else "self-fed from the start"
        axes.plot(steps, accuracy, "--", marker=marker, color=SELF_FED, mfc="white", label=name)
    axes.set(xlabel="step", ylabel="share of tokens right", ylim=(-0.03, 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, fontsize=9)  # the lines may all coincide, so labels would collide
    return picture
