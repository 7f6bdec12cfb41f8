"""Read a bank: a folder in which each file sets `QUESTION`."""

import traceback
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..assess.questions import KINDS, PLACES, Question, Variant
from ..support.layout import CourseError
from . import catalog

PUBLIC = Path(__file__).with_name("questions")
# The first drills had letters. Those from A to H are the cases of lesson 01's matrix.
LETTERS = {
    "A": "forced_loss",
    "B": "self_fed_loss",
    "C": "loss_gap",
    "D": "expected_loss",
    "E": "one_token",
    "F": "clamped_loss",
    "G": "perplexity",
    "H": "schedule",
    "I": "shift",
    "J": "masked_loss",
    "K": "accuracy_gap",
    "L": "exact_match",
    "M": "recovery",
    "N": "edit_distance",
    "O": "aligned_gap",
    "P": "repeats",
    "Q": "no_error",
    "R": "expected_errors",
    "S": "two_token_optimum",
    "T": "causal_mask",
    "U": "chat_labels",
    "V": "hidden_padding",
    "W": "beam_of_two",
    "X": "temperature",
    "Y": "reverse_kl",
    "Z": "reinforce_term",
}


def load_bank(folder: Path) -> list[Question]:
    return [_load(path) for path in sorted(folder.glob("[!._]*.py"))]


@cache
def public_questions(place: str) -> list[Question]:
    """Those that are asked in a "drill", a "mock" or an "exam"."""
    return [question for question in load_bank(PUBLIC) if place in question.asked_in]


def drills_of(unit: int) -> list[Question]:
    """In the order of the lessons. A drill belongs to the unit of its last lesson."""
    units = catalog.units()
    letter_of = {name: letter for letter, name in LETTERS.items()}
    drills = [
        drill
        for drill in public_questions("drill")
        if units.get(max(drill.lessons), "").startswith(f"{unit}-")
    ]
    return sorted(drills, key=lambda drill: (max(drill.lessons), letter_of.get(drill.id, drill.id)))


def drills_named(names: Sequence[str]) -> list[Question]:
    known = {drill.id: drill for drill in public_questions("drill")}
    ids = [LETTERS.get(name, name) for name in names]
    for name in ids:
        if name not in known:
            raise ValueError(
                f"a drill must be one of {', '.join(known)}, but is {name!r}. A question is a "
                'drill only if its asked_in holds "drill"'
            )
    return [known[name] for name in dict.fromkeys(ids)]


def draw_question(question: Question, seed: int) -> tuple[str, Variant]:
    """As `Question.drawn`, but a fault in the question's file becomes one sentence."""
    try:
        return question.drawn(seed)
    except Exception as error:
        raise _broken(question.id, error) from None


def points_of(question: Question) -> float:
    """As `Question.points`, but a fault in the question's file becomes one sentence."""
    try:
        return question.points
    except Exception as error:
        raise _broken(question.id, error) from None


def _load(path: Path) -> Question:
    namespace: dict[str, Any] = {"__name__": path.stem}
    try:
        exec(compile(path.read_bytes(), path, "exec"), namespace)
    except Exception as error:
        raise _broken(path.stem, error) from None
    question = namespace.get("QUESTION")
    if not isinstance(question, Question):
        raise CourseError(f"{path} must set QUESTION to a Question.")
    if question.kind not in KINDS:
        raise CourseError(f"In {path}, kind must be one of: {', '.join(KINDS)}.")
    if not question.asked_in or not set(question.asked_in) <= set(PLACES):
        raise CourseError(f"In {path}, asked_in must be a list with some of: {', '.join(PLACES)}.")
    return replace(question, id=path.stem)


def _broken(question: str, error: Exception) -> CourseError:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).stem == question]
    where = f" at line {lines[-1]}" if lines else ""
    return CourseError(f"The question {question} fails{where}: {error!r}")
