"""Type a word, and see both lanes and the attention."""

import html

import ipywidgets as widgets

from ..models.decoding import generate
from ..models.lanes import run_lanes
from ..models.lstm import EncoderDecoder
from ..models.tasks.pronunciation import Pronunciation, dictionary, plain_word
from ..plots.lanes import STYLE, LanesTable
from ..plots.words import attention_map
from ..support.kernel import is_grading
from .explore import FULL_LABEL
from .panel import Panel, button, notice, paragraph, prose


class WordLab(Panel):
    def __init__(self, model: EncoderDecoder, task: Pronunciation) -> None:
        self.model, self.task, self.row = model, task, -1
        self.typed = widgets.Text(
            description="word",
            placeholder="type, then Enter",
            continuous_update=False,
            style=FULL_LABEL,
        )
        self.another = button("Next held-out word with an error", self.show_next_error)
        self.refusal, self.view = widgets.HTML(), widgets.HTML()
        self.show_next_error()
        self.typed.observe(lambda change: self.show(change.new), "value")
        controls = widgets.HBox([self.typed, self.another], layout={"flex_flow": "row wrap"})
        summary = "Type a word, and see both lanes and the attention"
        super().__init__(
            [controls, self.refusal, self.view], summary, {"text/html": self.view.value}
        )
        self.keep_on_change(lambda: self.view.value, self.view)

    def show_next_error(self) -> None:
        words = self.task.held_out_words
        for _ in words:
            self.row = (self.row + 1) % len(words)
            example = self.task.held_out.take([self.row])
            if (
                generate(self.model, example.source, self.task.max_length)
                != example.target.tolist()
            ):
                self.typed.value = words[self.row]
                self.show(words[self.row], ". We chose it because the model pronounces it wrongly")
                return
        self.refusal.value = notice("right", "The model gets every held-out word right.")

    def show(self, text: str, why: str = "") -> None:
        try:
            word = plain_word(text)
        except ValueError as error:
            self.refusal.value = notice("wrong", "", prose(str(error)))
            return
        task = self.task
        target = task.pair(word)[1] if word in dictionary() else None
        lanes = run_lanes(self.model, task, task.source_vocabulary.encode(word), target)
        if target is None:
            status = "is not in our dictionary, so there is no teacher and no training lane"
        elif word in task.train_words:
            status = "is in the training set, but training may never have picked it"
        else:
            status = "is not in the training set"
        caption = paragraph(f"<b>{html.escape(word)}</b> {status}{why}.")
        table = STYLE + LanesTable(task, lanes).html()
        self.refusal.value, self.view.value = "", caption + table + attention_map(task, lanes).img()


def word_lab(model: EncoderDecoder, task: Pronunciation) -> WordLab | None:
    if getattr(model, "combine", None) is None:
        raise ValueError("model must have attention: build it with attention=True")
    return None if is_grading() else WordLab(model, task)
