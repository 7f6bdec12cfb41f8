"""Multiple-choice questions: a forecast takes one commitment, a self-test lets you try again."""

from functools import partial
from string import ascii_uppercase

import ipywidgets as widgets

from ..assess.judging import judge
from ..assess.writing import MultipleChoice
from ..bank import catalog
from ..support.kernel import is_grading
from ..work import progress
from .panel import Panel, button, notice, paragraph, prose, remembered


class QuestionBox(widgets.VBox):
    def __init__(self, heading: str, question: MultipleChoice, one_try: bool, key: str) -> None:
        """The choice is remembered under `key`."""
        self.key = key
        self.part, self.one_try = question.part(), one_try
        self.choices = self.part.choices
        self.right_letter = ascii_uppercase[self.choices.index(self.part.reference)]
        self.asked = paragraph(f"<b>{heading}</b> {prose(question.ask)}")
        self.reply = widgets.HTML()
        self.buttons = [
            button(ascii_uppercase[index], partial(self.choose, index), tooltip=text)
            for index, text in enumerate(self.choices)
        ]
        rows = [
            widgets.HBox([letter, widgets.HTML(paragraph(prose(text)))])
            for letter, text in zip(self.buttons, self.choices, strict=True)
        ]
        super().__init__([widgets.HTML(self.asked), *rows, self.reply])
        earlier = progress.recall().get(key, {}).get("choice", -1)
        if earlier in range(len(self.choices)):
            self.reply.value = self.reply_to(int(earlier))

    def choose(self, index: int) -> None:
        if not (self.one_try and self.reply.value):
            self.reply.value = self.reply_to(index) + remembered(self.key, choice=index)

    def reply_to(self, index: int) -> str:
        for position, letter in enumerate(self.buttons):
            letter.button_style = "primary" if position == index else ""
        verdict = judge(self.part, self.choices[index])
        if verdict.state == "right":
            # Neither "Yes" nor "No", which may be among the choices.
            return self._answer(f"{ascii_uppercase[index]} is right.")
        reply = notice("wrong", f"{ascii_uppercase[index]} is not right.", prose(verdict.message))
        if self.one_try:
            reply += self._answer(f"It is {self.right_letter}.")
        return reply

    def _answer(self, heading: str) -> str:
        return notice("right", heading, prose(self.part.worked[0]))

    def still(self) -> str:
        options = "".join(f"<li>{prose(text)}</li>" for text in self.choices)
        answer = self._answer(f"It is {self.right_letter}.")
        reveal = f"<details><summary>Choose one, then open this</summary>{answer}</details>"
        lettered = 'style="list-style-type:upper-alpha"'  # JupyterLab overrides the type
        return f'{self.asked}<ol type="A" {lettered}>{options}</ol>{self.reply.value or reveal}'


def forecast(name: str) -> Panel | None:
    """Ask for a guess. The answer appears only after a choice, and the choice is final."""
    question = MultipleChoice(**catalog.find("forecasts", name)[1])
    return _ask(
        f"Forecast: {question.ask}", [QuestionBox("Forecast.", question, True, f"forecast/{name}")]
    )


def self_test(lesson: str) -> Panel | None:
    """The questions that close a lesson. Each wrong choice says why it is wrong."""
    if lesson not in catalog.lessons():
        raise ValueError(f"lesson must be a lesson's id, such as '00-start', but is {lesson!r}")
    questions = catalog.lessons()[lesson]["self_test"]
    boxes = [
        QuestionBox(f"{number}.", MultipleChoice(**each), False, f"self-test/{lesson}/{number}")
        for number, each in enumerate(questions, 1)
    ]
    return _ask(f"Self-test: {len(boxes)} questions", boxes)


def _ask(summary: str, questions: list[QuestionBox]) -> Panel | None:
    if is_grading():
        return None

    def still() -> str:
        return "".join(each.still() for each in questions)

    panel = Panel(questions, summary, {"text/html": still()})
    panel.keep_on_change(still, *(each.reply for each in questions))
    return panel
