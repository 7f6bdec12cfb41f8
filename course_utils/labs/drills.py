"""The recall cards of lesson 07, and the endless drills of each unit."""

from collections.abc import Sequence
from functools import partial
from random import Random

import ipywidgets as widgets

from ..bank import recall
from ..bank.loading import draw_question, drills_named, drills_of
from ..plots.colours import CORRECT, ERROR, FAINT
from ..support.kernel import is_grading
from ..work import progress
from .cards import Card, PartBox
from .choices import QuestionBox
from .mastery import Mastery
from .panel import Panel, button, paragraph, prose, remembered

LOOKS = {
    "not tried": ("○", FAINT, "00"),
    "due again": ("↻", FAINT, "22"),
    "missed": ("✗", ERROR, "22"),
    "right once": ("◐", CORRECT, "22"),
    "mastered": ("✓", CORRECT, "66"),
}


def recall_cards() -> Panel | None:
    """The five cards of the drill sheet. Each keeps its answer until one has been given."""
    if is_grading():
        return None
    last = QuestionBox("Card 5.", recall.LAST_CARD, one_try=True, key="card/5")
    cards = [last]
    # A card comes only after the one before it, since card 2 quotes the answer to card 1.
    for number, part in reversed(list(enumerate(recall.cards(), 1))):
        cards[0].layout.display = "none"
        card = PartBox(f"Card {number}.", part, partial(_turn_up, cards[0]))
        card.reveal.disabled = True
        cards.insert(0, card)
    for number, card in enumerate(cards[:-1], 1):
        _remember_answer(card, f"card/{number}")

    def still() -> str:
        markup = last.still()
        for card in reversed(cards[:-1]):
            folded = f"<details><summary>Next card</summary>{markup}</details>"
            markup = card.still() + (markup if card.checked else folded)
        return markup

    panel = Panel(cards, "Five recall cards", {"text/html": still()})
    panel.keep_on_change(still, *(card.reply for card in cards))
    return panel


def _remember_answer(card: PartBox, key: str) -> None:
    if earlier := progress.recall().get(key, {}).get("answer"):
        card.entry.value = str(earlier)
        card.check()

    def keep(_: object) -> None:
        card.steps.value += remembered(key, answer=card.checked)

    card.reply.observe(keep, "value")


def _turn_up(card: widgets.Widget, _: bool) -> None:
    card.layout.display = None


class Drills(Panel):
    """Fresh problems under a map of what is mastered. With no seed, each visit has new numbers.

    `only` names the drills to practise, in place of a whole unit's.
    """

    def __init__(
        self, seed: int | None = None, unit: int = 1, only: str | Sequence[str] = ()
    ) -> None:
        names = [only] if isinstance(only, str) else only
        drills = drills_named(names) if names else drills_of(unit)
        if not drills:
            raise ValueError(f"unit must be 1, 2, 3 or 4, but is {unit!r}")
        self.drills = {drill.id: drill for drill in drills}
        entries = progress.recall()
        earlier = {
            name: entries[f"drill/{name}"] for name in self.drills if f"drill/{name}" in entries
        }
        self.random, self.mastery = Random(seed), Mastery(self.drills, earlier)
        self.map, self.slot, self.previous = widgets.HTML(), widgets.VBox(), widgets.HTML()
        self.next = button("Next problem", self.next_problem, button_style="primary")
        super().__init__([self.map, self.slot, widgets.HBox([self.next]), self.previous], "Drills")
        self.keep_on_change(self._still, self.map)
        self.is_unread = False  # whether this button gave the verdict, and may be double-clicked
        self._deal()

    def next_problem(self) -> None:
        if unchecked := [box for box in self.card.boxes if box.has_unchecked_answer()]:
            for box in unchecked:
                box.check()
            self.is_unread = True
            return
        if self.is_unread:
            self.previous.value = paragraph("<b>The problem before.</b>") + self.card.outcome()
        elif self.card.is_done:
            self.previous.value = ""
        if not self.card.is_done:
            self.mastery.postpone(self.name)
        self.is_unread = False
        self._deal()
        self.card.boxes[0].entry.focus()

    def _deal(self) -> None:
        self.name = self.mastery.next_drill()
        drill = self.drills[self.name]
        _, variant = draw_question(drill, self.random.getrandbits(40))
        self.card = Card(drill.title, variant, self._record)
        self.slot.children = [self.card]
        self._draw_map()
        self.keep(self._still())
        self.keep_on_change(self._still, *(box.reply for box in self.card.boxes))

    def _still(self) -> str:
        return self.map.value + self.card.still()

    def _record(self, right: bool) -> None:
        self.mastery.record(self.name, right)
        self.previous.value += remembered(
            f"drill/{self.name}", streak=self.mastery.streak[self.name]
        )
        self._draw_map()

    def _draw_map(self) -> None:
        tiles = ""
        for name, drill in self.drills.items():
            state = self.mastery.state(name)
            sign, colour, opacity = LOOKS[state]
            style = f"border:2px solid {colour};background:{colour}{opacity};padding:4px 8px"
            label = f"<b>{prose(drill.title)}</b><br><small><code>{name}</code></small>"
            tiles += f'<div style="{style}">{label}<br>{sign} {state}</div>'
        grid = (
            "display:grid;grid-template-columns:repeat(auto-fill,minmax(150px,1fr));"
            "gap:6px;line-height:1.5"
        )
        titles = "; ".join(self.drills[name].title for name in self.mastery.review)
        review = "<b>Review first.</b> You missed these last time, or they are due again:"
        reminder = paragraph(f"{review} {prose(titles)}.") if titles else ""
        self.map.value = f'<div style="{grid}">{tiles}</div>{reminder}'
