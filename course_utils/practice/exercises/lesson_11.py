"""Compounding errors, greedy loops and broken brackets."""

from typing import Any

from ..exercise import Exercise


def chances_of_error(slip: float, stay: float, steps: int) -> list[float]:
    chances = [0.0]  # the start token
    for _ in range(steps):
        chances.append(chances[-1] * stay + (1 - chances[-1]) * slip)
    return chances[1:]


def greedy_walk(table: Any, stops: bool = True) -> list[int]:
    """From token 0, until the last token of the table or a token's second visit."""
    walk = [0]
    while walk[-1] not in walk[:-1] and not (stops and walk[-1] == len(table) - 1):
        walk.append(int(table[walk[-1]].argmax()))
    return walk


def loop_length(table: Any, stops: bool = True) -> int:
    walk = greedy_walk(table, stops)
    return len(walk) - 1 - walk.index(walk[-1])


def open_brackets(text: str) -> tuple[list[int], int | None]:
    """Where the unclosed "(" are, and where the first ")" with no partner is."""
    opened: list[int] = []
    for index, character in enumerate(text):
        if character == "(":
            opened.append(index)
        elif character == ")":
            if not opened:
                return opened, index
            opened.pop()
    return opened, None


def first_fatal(text: str) -> int:
    opened, stray = open_brackets(text)
    if stray is not None:
        return stray
    return len(text) if opened else -1


def _unless_left_open(text: str, instead: Any) -> int:
    return instead(open_brackets(text)[0]) if first_fatal(text) == len(text) else first_fatal(text)


def expected_errors(slip: float, stay: float, steps: int) -> float:
    return sum(chances_of_error(slip, stay, steps))


EXERCISES = {
    "expected_errors": Exercise(
        expected_errors,
        [
            {"slip": 0.1, "stay": 0.7, "steps": 1},
            {"slip": 0.1, "stay": 0.7, "steps": 2},
            {"slip": 0.05, "stay": 0.8, "steps": 20},
        ],
        {
            "errors-independent": lambda slip, stay, steps: slip * steps,
            "never-recovers": lambda slip, stay, steps: expected_errors(slip, 1, steps),
            "stay-swapped": lambda slip, stay, n: expected_errors(slip, 1 - stay, n),
            "last-step-only": lambda *given: chances_of_error(*given)[-1],
            "first-step-skipped": lambda slip, stay, n: expected_errors(slip, stay, n + 1) - slip,
            "first-step-safe": lambda slip, stay, n: expected_errors(slip, stay, n - 1),
        },
    ),
    "loop_length": Exercise(
        loop_length,
        [
            {"table": [[0, 0.3, 0.7], [0, 0.6, 0.4], [0, 0, 1]]},
            {"table": [[0, 0.8, 0.2], [0, 0.6, 0.4], [0, 0, 1]]},
            {"table": [[0, 1, 0, 0], [0, 0.1, 0.9, 0], [0, 0.55, 0, 0.45], [0, 0, 0, 1]]},
            {"table": [[0, 0, 1, 0], [0, 0.7, 0, 0.3], [0, 0.6, 0.1, 0.3], [0, 0, 0, 1]]},
        ],
        {
            "end-as-loop": lambda table: loop_length(table, stops=False),
            "lead-in-counted": lambda table: loop_length(table) and len(greedy_walk(table)) - 1,
            "loop-closed-twice": lambda table: loop_length(table) and loop_length(table) + 1,
        },
    ),
    "first_fatal": Exercise(
        first_fatal,
        [{"text": text} for text in ("C(O)C", "C)", "C(O", "C)O(C", "C(C(O)C", "C(O))C)")],
        {
            "open-bracket-blamed": lambda text: _unless_left_open(text, min),
            "early-end-missed": lambda text: _unless_left_open(text, lambda _: -1),
            "last-character-blamed": lambda text: _unless_left_open(text, lambda _: len(text) - 1),
            "brackets-only-counted": lambda text: (
                -1 if text.count("(") == text.count(")") else first_fatal(text)
            ),
        },
    ),
}
