"""The live lab's curves. They are SVG, because matplotlib would take longer than the training."""

import base64
import html
import math
import re
from collections.abc import Callable, Sequence
from functools import partial

from ..models.runs import Record
from .colours import CORRECT, ERROR, FORCED, MIXED, SELF_FED
from .lanes import themed

Points = Sequence[tuple[float, float]]

MOST_POINTS = 150  # in a line, so that a long run draws as fast as a short one
COLUMN, LEFT, PLOT = 410, 36, 318  # widths: of a column, its margin, and its plots
DASHED, DOTTED = 'stroke-dasharray="6 3"', 'stroke-dasharray="1 4" stroke-linecap="round"'


def thinned(count: int) -> list[int]:
    """Evenly spaced indices, and the last one."""
    stride = max(1, math.ceil(count / MOST_POINTS))
    return [*range(0, count - 1, stride), count - 1] if count else []


def measure(record: Record, name: str) -> Points:
    readings = [record.readings[index] for index in thinned(len(record.readings))]
    points = [(reading.step, getattr(reading, name)) for reading in readings]
    return [(step, value) for step, value in points if math.isfinite(value)]


def epsilon_used(record: Record) -> Points:
    return [(index + 1, record.epsilons[index]) for index in thinned(record.steps)]


class Plot:
    def __init__(
        self, title: str, x: int, y: int, height: int, span: int, top: float, form: str
    ) -> None:
        self.x, self.y, self.height, self.span, self.top = x + LEFT, y, height, span, top
        self.marks = [_text(self.x, y - 7, title, 'font-weight="600" font-size="11.5"')]
        for value in (0, top / 2, top) if height > 60 else (0, top):
            level = self.level(value)
            self.marks.append(f'<path d="M{self.x} {level}h{PLOT}" stroke="#8884"/>')
            label = format(value, form)
            self.marks.append(
                _text(self.x - 4, level + 3, label, 'text-anchor="end" opacity=".75"')
            )

    def across(self, step: float) -> float:
        return round(self.x + PLOT * step / self.span, 1)

    def level(self, value: float) -> float:
        return round(self.y + self.height * (1 - max(-0.1, value / self.top)), 1)

    def line(self, points: Points, colour: str, style: str = "", faint: bool = False) -> None:
        # An earlier run is told by its thinness. Any paler, it is lost on a dark page.
        weight = 'stroke-width="1" opacity=".85"' if faint else 'stroke-width="2"'
        paint = f'style="fill:none;stroke:{themed(colour)}" stroke-linejoin="round"'
        self.marks.append(f'<polyline points="{self._path(points)}" {paint} {weight} {style}/>')

    def number(self, points: Points, record: Record) -> None:
        """An earlier run's number, just under the end of its line."""
        step, value = points[-1]
        x, y = self.across(step) - 3, self.level(value) + 11
        self.marks.append(_text(x, y, record.about.get("run", ""), 'text-anchor="end"'))

    def area(self, outline: Points, colour: str) -> None:
        self.marks.append(f'<polygon points="{self._path(outline)}" fill="{colour}30"/>')

    def name_ends(self, ends: Sequence[tuple[tuple[float, float], str, str]]) -> None:
        """A dot and a name at the end of each line. Names that would collide are moved apart."""
        floor = -math.inf
        for place, ((step, value), name, colour) in enumerate(sorted(ends, key=lambda e: -e[0][1])):
            x, y, paint = self.across(step), self.level(value), f'style="fill:{themed(colour)}"'
            lowest = self.y + self.height + 2 - 12 * (len(ends) - 1 - place)  # above the next title
            floor = min(max(y + 2, floor + 12), lowest)
            self.marks.append(f'<circle cx="{x}" cy="{y}" r="3" {paint}/>')
            self.marks.append(_text(x + 6, floor, name, f'{paint} font-weight="600"'))

    def _path(self, points: Points) -> str:
        return " ".join(f"{self.across(step)},{self.level(value)}" for step, value in points)


def live_curves(record: Record, earlier: Sequence[Record], plan: Callable[[int], float]) -> str:
    """Accuracy and loss, each above its gap and the ε used. `plan` gives the ε still to come."""
    records = [*earlier, record]
    span, ceiling = _span(records), partial(_ceiling, records)
    marks, widest_gap = [], ceiling(0.3, "accuracy_gap", "aligned_gap")
    for x, kind, title, top, gap_top, form in (
        (0, "accuracy", "Held-out token accuracy", 1.0, widest_gap, ".0%"),
        (COLUMN, "loss", "Held-out loss per token", ceiling(3, "self_fed_loss"), 0, "g"),
    ):
        main = Plot(title, x, 20, 104, span, top, form)
        gap_top = gap_top or ceiling(1, "loss_gap")
        heading = "Accuracy gap, by position and aligned" if kind == "accuracy" else "Loss gap"
        gap = Plot(heading, x, 150, 36, span, gap_top, form)
        for each in records:
            forced, own = measure(each, f"forced_{kind}"), measure(each, f"self_fed_{kind}")
            gaps, faint = measure(each, f"{kind}_gap"), each is not record
            if not faint:
                main.area([*forced, *reversed(own)], SELF_FED)
                gap.area([(0, 0), *gaps, (gaps[-1][0], 0)], SELF_FED)
            main.line(forced, FORCED, faint=faint)
            main.line(own, SELF_FED, DASHED, faint)
            gap.line(gaps, SELF_FED, faint=faint)
            if faint:
                main.number(own, each)
            if kind == "accuracy":
                gap.line(measure(each, "aligned_gap"), ERROR, DOTTED, faint)
        main.name_ends([(forced[-1], "forced", FORCED), (own[-1], "self-fed", SELF_FED)])
        if kind == "accuracy":
            aligned = measure(record, "aligned_gap")[-1]
            gap.name_ends([(gaps[-1], "position", SELF_FED), (aligned, "aligned", ERROR)])
        marks += main.marks + gap.marks + _epsilon_plot(records, x, plan)
    last = record.readings[-1]
    shares = f"{last.forced_accuracy:.0%} forced and {last.self_fed_accuracy:.0%} self-fed"
    return _svg(marks, records, f"the accuracy is {shares}")


def curves_without_gaps(
    record: Record, earlier: Sequence[Record], plan: Callable[[int], float]
) -> str:
    """For a task with many right outputs, where only these two measures mean anything."""
    records, marks = [*earlier, record], []
    highest_loss = _ceiling(records, 3, "forced_loss")
    for x, title, name, label, colour, top, form in (
        (0, "Self-fed outputs that are right", "success", "right", CORRECT, 1.0, ".0%"),
        (
            COLUMN,
            "Held-out loss per token",
            "forced_loss",
            "forced",
            FORCED,
            highest_loss,
            "g",
        ),
    ):
        plot = Plot(title, x, 20, 166, _span(records), top, form)
        for each in records:
            plot.line(measure(each, name), colour, faint=each is not record)
        for each in earlier:
            plot.number(measure(each, name), each)
        plot.name_ends([(measure(record, name)[-1], label, colour)])
        marks += plot.marks + _epsilon_plot(records, x, plan)
    return _svg(marks, records, f"{record.readings[-1].success:.0%} of outputs are right")


def _span(records: Sequence[Record]) -> int:
    return 1500 * max(1, math.ceil(max(each.steps for each in records) / 1500))


def _ceiling(records: Sequence[Record], unit: float, *names: str) -> float:
    highest = max(y for each in records for name in names for _, y in measure(each, name))
    return unit * max(1, math.ceil(highest / unit))


def _epsilon_plot(records: Sequence[Record], x: int, plan: Callable[[int], float]) -> list[str]:
    """The foot of a column, with the axis of updates. The last record is the present run."""
    span = _span(records)
    used = Plot("ε used (dotted: to come)", x, 212, 28, span, 1, "g")
    for each in records:
        used.line(epsilon_used(each), MIXED, faint=each is not records[-1])
    ahead = range(records[-1].steps, span + 1, span // 60)
    used.line([(step, plan(step)) for step in ahead], MIXED, DOTTED)
    for step in range(0, span + 1, span // 3):
        used.marks.append(_text(used.across(step), 255, f"{step:,}", 'text-anchor="middle"'))
    return [*used.marks, _text(used.across(span) + 17, 255, "updates", "")]


def _svg(marks: list[str], records: Sequence[Record], finding: str) -> str:
    alt = (
        f"Training curves. At update {records[-1].readings[-1].step} {finding}. "
        f"Earlier runs, as faint lines: {len(records) - 1}."
    )
    for row, each in enumerate(records[:-1]):
        marks = [*marks, _text(LEFT, 274 + 13 * row, html.escape(_described(each)), "")]
    height = 260 + (13 * len(records) - 6 if records[1:] else 0)
    frame = (
        f'viewBox="0 0 {2 * COLUMN + 8} {height}" width="100%" font-size="10.5" fill="currentColor"'
    )
    return f'<svg role="img" aria-label="{alt}" {frame}>{"".join(marks)}</svg>'


def _described(record: Record) -> str:
    """The key to an earlier run's thin lines."""
    first, last, lowest = record.epsilons[0], record.epsilons[-1], min(record.epsilons)
    epsilon = (
        f"{first:.2g}" if lowest == max(record.epsilons) else f"from {first:.2g} to {last:.2g}"
    )
    run, model, seed = (record.about.get(key, "?") for key in ("run", "model", "seed"))
    return f"Thin lines marked {run}: {model}, seed {seed}, ε {epsilon}, {record.steps:,} updates"


def as_image(curves: str) -> str:
    """An untrusted notebook drops inline SVG. An image knows no theme, so it is drawn on white."""
    alt = re.findall('aria-label="(.*?)"', curves)[0]
    file = curves.replace(
        "<svg", '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif"'
    )
    source = f"data:image/svg+xml;base64,{base64.b64encode(file.encode()).decode()}"
    return (
        f'<img src="{source}" alt="{alt}" width="{2 * COLUMN}" style="background-color:white"><br>'
    )


def _text(x: float, y: float, text: str, style: str) -> str:
    return f'<text x="{x}" y="{y}" {style}>{text}</text>'
