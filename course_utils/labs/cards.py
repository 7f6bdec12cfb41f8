"""A question on the screen, with a box to type each answer into."""

import html
from collections.abc import Callable
from string import ascii_lowercase

import ipywidgets as widgets
import mistune

from ..assess.judging import judge
from ..assess.parts import Part
from ..assess.questions import Variant
from .answer_box import AnswerBox
from .feedback import verdict_html
from .panel import button, notice, paragraph, prose

_markdown = mistune.create_markdown(escape=True, plugins=["table"])


class PartBox(widgets.VBox):
    """`on_first_try` hears whether the part was solved at once and unaided."""

    def __init__(self, heading: str, part: Part, on_first_try: Callable[[bool], None]) -> None:
        self.part, self.on_first_try, self.tried = part, on_first_try, False
        self.earlier: Callable[[], dict[str, str]] = dict  # the answers to the other parts
        choices = f" Type one of: {', '.join(part.choices)}." if part.choices else ""
        self.asked = paragraph(f"<b>{html.escape(heading)}</b> {_inline(part.ask + choices)}")
        box = AnswerBox(self.check)
        self.entry, self.checked = box.text, ""
        self.submit = button("Check", self.check)
        self.reveal = button("Show the calculation", self.show_steps)
        self.reply, self.steps = widgets.HTML(), widgets.HTML()
        row = widgets.HBox([box, self.submit, self.reveal])
        super().__init__([widgets.HTML(self.asked), row, self.reply, self.steps])

    def has_unchecked_answer(self) -> bool:
        return self.entry.value.strip() not in ("", self.checked)

    def check(self) -> None:
        self.checked = self.entry.value.strip()
        verdict = judge(self.part, self.checked, self.earlier())
        if verdict.doubt:  # it could not be read, which is no miss
            self.reply.value = notice("not attempted", "Not counted.", prose(verdict.message))
            return
        self.reply.value = verdict_html(verdict)
        self.reveal.disabled = False
        self._count(verdict.state == "right")

    def show_steps(self) -> None:
        if not self.reveal.disabled:
            self.steps.value = self._worked()
            self._count(right=False)

    def still(self) -> str:
        summary = "<summary>Answer, then open this</summary>"
        return f"{self.asked}{self.outcome()}<details>{summary}{self._worked()}</details>"

    def outcome(self) -> str:
        if not self.checked:
            return ""
        return paragraph(f"You answered {html.escape(self.checked)}.") + self.reply.value

    def _worked(self) -> str:
        return "<ol>" + "".join(f"<li>{prose(step)}</li>" for step in self.part.worked) + "</ol>"

    def _count(self, right: bool) -> None:
        if not self.tried:
            self.tried = True
            self.on_first_try(right)


class Card(widgets.VBox):
    """A whole question. `on_done` hears, once every part is tried, whether all were right."""

    def __init__(self, title: str, variant: Variant, on_done: Callable[[bool], None]) -> None:
        self.on_done, self.first_tries = on_done, list[bool]()
        self.opening = paragraph(f"<b>{html.escape(title)}</b>") + str(_markdown(variant.text))
        if variant.figure:
            self.opening += variant.figure.img()
        has_letters = len(variant.parts) > 1
        self.boxes = [
            PartBox(f"({ascii_lowercase[at]})" if has_letters else "", part, self._hear)
            for at, part in enumerate(variant.parts)
        ]
        for box in self.boxes:
            box.earlier = lambda: {each.part.name: each.checked for each in self.boxes}
        # JupyterLab gives this class the look of a Markdown cell, which a table needs.
        text = widgets.HTML(f'<div class="jp-RenderedHTMLCommon">{self.opening}</div>')
        super().__init__([text, *self.boxes])

    @property
    def is_done(self) -> bool:
        return len(self.first_tries) == len(self.boxes)

    def still(self) -> str:
        return self.opening + "".join(box.still() for box in self.boxes)

    def outcome(self) -> str:
        return self.opening + "".join(box.asked + box.outcome() for box in self.boxes)

    def _hear(self, right: bool) -> None:
        self.first_tries.append(right)
        if self.is_done:
            self.on_done(all(self.first_tries))


def _inline(text: str) -> str:
    return str(_markdown(text)).strip().removeprefix("<p>").removesuffix("</p>")
