"""Two lanes as an HTML table, which a screen reader can read and either theme can colour."""

import html
from collections.abc import Sequence
from typing import Any

from ..models.alignment import edit_distance, line_up
from ..models.lanes import Lanes, Moment
from ..models.tasks.base import Task
from .colours import CORRECT, ERROR, FORCED, MIXED, SELF_FED, TEACHER


def themed(colour: str) -> str:
    """A colour drawn towards that of the text, so it stands out on light and on dark."""
    return f"color-mix(in srgb,{colour} 78%,var(--jp-content-font-color0,#000))"


NO_MATH = "mathjax_ignore tex2jax_ignore"  # classes, so that $5 to $6 is not set as a formula
VISIBLE = str.maketrans({" ": "␣", "\n": "↵", "\t": "⇥"})
STYLE = f"""<style>
.tf-lanes {{overflow-x:auto;line-height:1.35;font-size:13px}}
div.tf-lanes table {{border-collapse:collapse;margin:0;table-layout:auto;font-size:13px}}
div.tf-lanes table tbody tr:nth-child(n) {{background:none}}
div.tf-lanes table :is(td,th) {{padding:2px;text-align:center;border:0;white-space:nowrap}}
div.tf-lanes table th {{font-weight:400;font-size:12px}}
div.tf-lanes table tbody tr th[scope=col] {{text-align:center}}
div.tf-lanes table th[scope=row] {{text-align:right;padding-right:6px;opacity:.8}}
div.tf-lanes table th[scope=rowgroup] {{text-align:left;padding:0 8px;border-left:4px solid}}
div.tf-lanes table tbody.lane {{border-top:1px solid #8885}}
div.tf-lanes table tbody.lane tr:first-child td {{padding-top:5px}}
div.tf-lanes table tbody.lane tr:last-child td {{padding-bottom:5px}}
.tf-chip {{display:inline-block;box-sizing:border-box;min-width:36px;padding:0 3px;
  border:1.5px solid transparent;border-radius:5px;text-align:center;line-height:20px;
  font:600 13px/20px var(--jp-code-font-family,monospace)}}
.tf-chip small {{font-size:10px;font-weight:400;margin-left:2px}}
.tf-chip.word {{font-size:11px}}
.tf-chip.special {{font-size:10px;font-weight:400;font-style:italic}}
.tf-chip.teacher {{background:{TEACHER}44;border-color:{TEACHER}}}
.tf-chip.own {{border:1.5px dashed {themed(SELF_FED)}}}
.tf-chip.start, .tf-chip.unknown {{background:#8882}}
.tf-chip.correct {{background:{CORRECT}30}}
.tf-chip.error {{background:{ERROR}38;border-color:{themed(ERROR)}}}
.tf-chip.planted {{background:{ERROR};color:white}}
.tf-chip.extra {{background:{ERROR}38;border-color:{themed(ERROR)}}}
.tf-chip.missing {{border:1.5px dotted {themed(ERROR)}}}
.tf-aligned {{border-top:1px solid #8885;padding:5px 0 2px;font-size:12px}}
.tf-aligned .tf-chip {{margin:1px 2px}}
.tf-key {{font-size:11px;padding:3px 0 6px}}
.tf-key .tf-chip {{min-width:20px;line-height:14px;margin-right:3px}}
.tf-key .tf-chip small {{margin:0}}
.tf-key > span {{margin-right:12px;white-space:nowrap}}
</style>"""
MARKS = {
    "teacher": ("★", "the teacher's token"),
    "own": ("↻", "its own token"),
    "correct": ("✓", "correct"),
    "error": ("✗", "error"),
    "planted": ("!", "planted"),
    "extra": ("+", "one too many"),
    "missing": ("−", "left out"),
}


class LanesTable:
    def __init__(self, task: Task, lanes: Lanes) -> None:
        self.task, self.lanes = task, lanes
        self.steps = max(len(lanes.target or []), len(lanes.inference))
        # Where another output would do as well, to leave the reference is no error.
        said = [moment.said for moment in lanes.inference]
        is_another_answer = said != lanes.target and lanes.is_right(task)
        self.is_judged_whole = task.open_share == 1 or is_another_answer

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": STYLE + self.html(), "text/plain": repr(self)}

    def __repr__(self) -> str:
        source = " ".join(self.task.source_vocabulary.decode(self.lanes.source))
        said = " ".join(self._symbol(moment.said) for moment in self.lanes.inference)
        return f"The source is {source}. Self-fed, the model says {said}"

    def html(self) -> str:
        lanes = self.lanes
        numbers = "".join(f'<th scope="col">{step + 1}</th>' for step in range(self.steps))
        body = f'<tr><td></td><th scope="row">step</th>{numbers}</tr>'
        if lanes.target is not None:
            true = [self._chip(token, "true") for token in lanes.target]
            name = "reference" if self.is_judged_whole else "true"
            body += f"<tr><td></td>{self._row(name, true)}</tr>"
        body = f"<tbody>{body}</tbody>"
        if lanes.training:
            colour = {1: FORCED, 0: SELF_FED}.get(lanes.epsilon, MIXED)  # type: ignore[call-overload]
            body += self._lane("Training", f"ε = {lanes.epsilon:.2f}", colour, lanes.training)
        body += self._lane("Inference", "self-fed", SELF_FED, lanes.inference)
        body = f"<table>{body}</table>"
        if lanes.target:
            body += self._judgement() if self.is_judged_whole else self._aligned(lanes.target)
        shown = [kind for kind in MARKS if f"tf-chip {kind}" in body]
        key = "".join(f"<span>{_chip('', kind)}{MARKS[kind][1]}</span> " for kind in shown)
        return f'<div class="tf-lanes {NO_MATH}">{body}<div class="tf-key">{key}</div></div>'

    def _lane(self, name: str, rule: str, colour: str, moments: Sequence[Moment]) -> str:
        fed = [self._chip(moment.fed, moment.origin) for moment in moments]
        said = [self._chip(m.said, self._verdict(t, m)) for t, m in enumerate(moments)]
        if not self.is_judged_whole:  # it may have ended early
            said += [_chip("–", "error")] * (len(self.lanes.target or []) - len(said))
        edge = f'style="border-left-color:{themed(colour)}"'
        heading = f'<th scope="rowgroup" rowspan="2" {edge}><b>{name}</b><br>{rule}</th>'
        rows = f"<tr>{heading}{self._row('fed', fed)}</tr><tr>{self._row('said', said)}</tr>"
        return f'<tbody class="lane">{rows}</tbody>'

    def _aligned(self, target: list[int]) -> str:
        """The free run lined up with the target, and both ways of counting each lane's errors."""
        trained, own = ([m.said for m in ms] for ms in (self.lanes.training, self.lanes.inference))
        kinds = {"right": "correct", "wrong": "error"}
        chips = [self._chip(t, kinds.get(fate, fate)) for t, fate in line_up(own, target)]
        wrong = [
            sum(said[step : step + 1] != [true] for step, true in enumerate(target))
            for said in (trained, own)
        ]
        edits = [edit_distance(said, target) for said in (trained, own)]
        return (
            f'<div class="tf-aligned"><b>Inference, aligned</b> {"".join(chips)}<br>'
            f"Errors at the target's positions: "
            f"{wrong[0]} in training, <b>{wrong[1]}</b> in inference. "
            f"In edits: {edits[0]} and <b>{edits[1]}</b>.</div>"
        )

    def _judgement(self) -> str:
        verdict = "✓ right" if self.lanes.is_right(self.task) else "✗ not right"
        # In full, since a long lane scrolls out of sight.
        said = html.escape(" ".join(self._symbol(moment.said) for moment in self.lanes.inference))
        return (
            f'<div class="tf-aligned"><b>Inference, judged whole: {verdict}.</b> '
            f"It need not match the reference.<br>{said}</div>"
        )

    def _verdict(self, step: int, moment: Moment) -> str:
        if moment.planted:
            return "planted"
        if self.lanes.target is None or self.is_judged_whole:
            return "unknown"
        return "correct" if self.lanes.target[step : step + 1] == [moment.said] else "error"

    def _row(self, name: str, chips: list[str]) -> str:
        cells = chips + [""] * (self.steps - len(chips))
        return f'<th scope="row">{name}</th>' + "".join(f"<td>{cell}</td>" for cell in cells)

    def _symbol(self, token: int) -> str:
        symbol = self.task.target_vocabulary.symbols[token]
        return symbol.strip("<>") if self._is_special(token) else symbol.translate(VISIBLE)

    def _is_special(self, token: int) -> bool:
        return token < len(self.task.target_vocabulary.special)

    def _chip(self, token: int, kind: str) -> str:
        return _chip(self._symbol(token), kind, self._is_special(token))


def _chip(symbol: str, kind: str, is_special: bool = False) -> str:
    mark, meaning = MARKS.get(kind, ("", kind))
    size = " special" if is_special else " word" if len(symbol) > 2 else ""
    text = html.escape(symbol) + (f"<small>{mark}</small>" if mark else "")
    return f'<span class="tf-chip {kind}{size}" title="{html.escape(meaning)}">{text}</span>'
