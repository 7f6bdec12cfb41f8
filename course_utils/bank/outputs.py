"""For the drills that measure an output. An output is a string, with a letter for each token."""

from ..assess import Draw
from ..assess.working import WorkedStep, divided
from ..models.alignment import edit_distance, line_up

BY_POSITION = "Your answer compares by position. Align the output with its target first."
ACCURACY_GAP_REVERSED = (
    "You subtracted in the wrong order. The gap is forced accuracy minus self-fed accuracy."
)


def two_runs(rng: Draw, loses_its_place: bool = False) -> tuple[str, str, str]:
    """A target, a forced output and a self-fed one. They agree as far as their first error."""
    target = "".join(rng.some("ABCDEFGHKLMN", rng.whole(6, 8)))
    first = rng.whole(1, len(target) - 4)
    forced = _spoilt(rng, target, [first])
    later = rng.some(range(first + 1, len(target)), rng.whole(1, 2))
    own = _spoilt(rng, forced, later)
    if loses_its_place:  # the wrong token is an extra one, so all that follow come late
        own = own[: first + 1] + target[first] + own[first + 1 : -1]
    return target, forced, own


def spaced(tokens: str) -> str:
    return f"`{' '.join(tokens)}`"


def hits(output: str, target: str) -> int:
    return sum(said == true for said, true in zip(output, target, strict=True))


def accuracy_step(run: str, output: str, target: str) -> WorkedStep:
    return divided(f"{run} accuracy, right tokens over all", hits(output, target), len(target))


def edits_step(output: str, target: str) -> WorkedStep:
    fates = line_up([*map(ord, output)], [*map(ord, target)])
    verbs = {"right": "keep", "wrong": "replace", "extra": "delete", "missing": "insert"}
    moves = ", ".join(f"{verbs[fate]} {chr(token)}" for token, fate in fates)
    return f"{moves}. The number of edits", edit_distance(output, target)


def _spoilt(rng: Draw, tokens: str, positions: list[int]) -> str:
    return "".join(rng.pick("XYZ") if at in positions else t for at, t in enumerate(tokens))
