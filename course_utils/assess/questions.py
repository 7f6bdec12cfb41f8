"""A question has fresh numbers for every seed. It may be a drill, or be in a mock or an exam."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from .drawing import Draw
from .parts import Part

# In the order of a paper.
KINDS = ("by hand", "read a result", "write a function", "mend a program", "explain")
PLACES = ("drill", "mock", "exam")
IMPORTS = "import math\n\nimport numpy as np\n"
TORCH_IMPORTS = "import torch\nfrom torch.nn.functional import cross_entropy\n"
_LAZY_TYPES = "from __future__ import annotations\n"  # so that a trial may have annotations
_MOST_DRAWS = 1000


class DrawAgain(Exception):
    """Raised while a question is drawn, if these numbers would make a poor question."""


@dataclass(frozen=True)
class Variant:
    """A question with its numbers filled in."""

    text: str
    parts: Sequence[Part]
    figure: Any = None  # a `Picture`


@dataclass(frozen=True, kw_only=True)
class Question:
    title: str
    kind: str
    lessons: Sequence[str]  # the numbers of those that it needs
    minutes: int
    draw: Callable[[Draw], Variant]
    asked_in: Sequence[str] = ("exam",)
    variants: Sequence[str] = ("",)  # forms that may differ in difficulty
    needs_torch: bool = False
    judgement_points: float = 0  # those that need judgement on a case that no lesson showed
    id: str = ""  # the name of its file

    @property
    def lesson(self) -> str:
        """The last that it needs. Its points count towards that lesson."""
        return max(self.lessons)

    @cached_property
    def points(self) -> float:
        return sum(part.points for part in self.drawn(0)[1].parts)

    def drawn(self, seed: int) -> tuple[str, Variant]:
        """Which of `variants` came up, and the question itself."""
        rng = Draw(seed, self.variants)
        obstacle = "`draw` always raises DrawAgain"
        for _ in range(_MOST_DRAWS):
            try:
                variant = self.draw(rng)
            except DrawAgain:
                continue
            if lucky := next(filter(_rewards_a_mistake, variant.parts), None):
                obstacle = f"in {lucky.name}, a slip always gives the right answer"
                continue
            parts = [self._with_imports(part) for part in variant.parts]
            return rng.variant, replace(variant, parts=parts)
        raise ValueError(obstacle)

    def _with_imports(self, part: Part) -> Part:
        if not part.trial:
            return part
        imports = IMPORTS + TORCH_IMPORTS if self.needs_torch else IMPORTS
        return replace(part, trial=_LAZY_TYPES + imports + part.trial)


def _rewards_a_mistake(part: Part) -> bool:
    """Whether a named mistake gives about the right number by chance."""
    if part.form != "number":
        return False
    distances = (abs(mistake.answer - part.reference) for mistake in part.mistakes)
    return not all(distance > 3 * part.tolerance for distance in distances)
