"""Lesson 18's cars."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from ..arithmetic.arguments import Floats
from ..models.driving import EDGE
from .colours import CORRECT, ERROR, FORCED, INK, SELF_FED
from .spread import BANDS, as_percent, band, stored_note
from .style import Picture, label, new_picture

TRACKS = "Each car's distance from the middle, step by step."


def cars_on_the_road(states: Any, who: str) -> Picture:
    """`states` is (cars, steps, 3). A car is drawn until it first leaves the road."""
    picture, axes = new_picture(f"{who}: {_lost(states)} leave the road", TRACKS, (7.8, 2.8))
    _draw_tracks(axes, states)
    return picture


def cars_side_by_side(heading: str, drives: Mapping[str, Any]) -> Picture:
    lost = "; ".join(f"{name} loses {_lost(states)}" for name, states in drives.items())
    picture, panels = new_picture(
        f"{heading}: {lost}", TRACKS, (8.4, 2.9), ncols=len(drives), sharey=True
    )
    for axes, (name, states) in zip(panels, drives.items(), strict=True):
        _draw_tracks(axes, states)
        axes.set_title(name, fontsize=10)
        axes.label_outer()
    return picture


def planted_error(rates: Mapping[str, Sequence[Any]]) -> Picture:
    """For each driver, its wrong turns step by step: first with no error planted, then with one."""
    rises = [f"{name} from {a[0]:.0%} to {b[0]:.0%}" for name, (a, b) in rates.items()]
    picture, panels = new_picture(
        f"After one planted error, more of the next turns are wrong: {'; '.join(rises)}",
        "The share of wrong turns at each step after the network takes over.",
        (8.4, 3.2),
        ncols=len(rates),
        sharey=True,
        squeeze=False,
    )
    for axes, (name, (clean, planted)) in zip(panels[0], rates.items(), strict=True):
        steps = range(1, len(clean) + 1)
        axes.plot(steps, clean, "--", color=SELF_FED, label="with no planted error")
        axes.plot(steps, planted, ":", color=ERROR, linewidth=2, label="after a planted error")
        axes.set(
            xlabel="steps since the network took over",
            ylabel="wrong turns",
            xticks=[1, *steps[4::5]],
        )
        axes.set_title(name, fontsize=10)
        axes.legend(frameon=False, fontsize=9, loc="lower right")
        as_percent(axes, 1.04)
        axes.label_outer()
    return picture


def draw_fog_range(fogs: Sequence[float], clone: Floats, dagger: Floats) -> Picture:
    """Each array has the share of cars on the road, as (seeds, fogs)."""
    pairs = zip(fogs, clone.mean(0), dagger.mean(0), strict=True)
    picture, axes = new_picture(
        "DAgger wins in moderate fog. With no fog both succeed, and in thick fog both fail",
        "; ".join(f"at {fog:g}, the clone {a:.0%} and DAgger {b:.0%}" for fog, a, b in pairs) + ".",
        (7.8, 3.0),
    )
    band(axes, fogs, clone, FORCED, "o-")
    band(axes, fogs, dagger, SELF_FED, "s--")
    label(axes, "the clone", (fogs[2], clone[:, 2].mean()), FORCED, (8, 12))
    label(axes, "DAgger", (fogs[5], dagger[:, 5].mean()), SELF_FED, (10, 8))
    axes.set(xlabel="fog", ylabel="cars still on the road")
    as_percent(axes, 1.04)
    stored_note(picture, BANDS)
    return picture


def cars_lost(drives: Mapping[str, Any]) -> Picture:
    lost = {
        name: np.maximum.accumulate(abs(np.asarray(states)[..., 0]) > EDGE, axis=1).mean(0)
        for name, states in drives.items()
    }
    picture, axes = new_picture(
        "The longer the drive, the more cars have left the road",
        "By the end: " + ", ".join(f"{name} {share[-1]:.0%}" for name, share in lost.items()) + ".",
        (7.2, 3.0),
    )
    looks = cycle([(FORCED, "-"), (SELF_FED, "--"), (INK, ":")])
    for (name, share), (colour, style) in zip(lost.items(), looks, strict=False):
        axes.plot(range(1, len(share) + 1), share, style, color=colour)
        label(axes, name, (len(share), share[-1]), colour)
    axes.set(xlabel="horizon, in steps", ylabel="cars that have left the road")
    as_percent(axes)
    return picture


def _lost(states: Any) -> str:
    is_off = abs(np.asarray(states)[..., 0]) > EDGE
    return f"{is_off.any(1).sum()} of {len(is_off)} cars"


def _draw_tracks(axes: Any, states: Any) -> None:
    offsets = np.asarray(states)[..., 0]
    axes.axhspan(-EDGE, EDGE, color="#EEEEEE")
    for track in offsets:
        is_off = abs(track) > EDGE
        if is_off.any():
            end = is_off.argmax()
            axes.plot(track[: end + 1], color=ERROR, linewidth=0.7, alpha=0.7)
            axes.plot(end, track[end], "x", color=ERROR, markersize=8, markeredgewidth=2)
        else:
            axes.plot(track, color=CORRECT, linewidth=0.7, alpha=0.5)
    axes.set_yticks([-EDGE, 0, EDGE], ["edge", "middle", "edge"])
    axes.set(xlabel="step", ylabel="place on the road", xlim=(0, offsets.shape[1]))
    axes.set_ylim(-1.5 * EDGE, 1.5 * EDGE)
