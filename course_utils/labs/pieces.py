"""Train with the student's own pieces, and stand in for any that does not pass its check."""

import sys
from collections.abc import Callable
from typing import Any

from ..arithmetic.arguments import plain
from ..bank import catalog
from .checking import verdict_on

# A check accepts more than one form of a result, such as 0 and 1 for coins. Training needs one.
FORMS: dict[str, Callable[[Any], Any]] = {
    "shift_right": lambda result: result.long(),
    "toss_coins": lambda result: _tensor(result).bool(),
    "free_run": lambda result: [int(token) for token in result],
}
REASONS = {"not attempted": "not written yet", "crashed": "raising an error"}


def yours_or_ours(name: str) -> Callable[..., Any]:
    """The student's function if it passes its check, or else the course's. Prints which."""
    namespace = sys._getframe(1).f_globals
    state = verdict_on(name, namespace).state
    if state != "right":
        print(f"○ {name}: using the course's version, because yours is {REASONS.get(state, state)}")
        return catalog.exercise(name).reference
    print(f"✓ {name}: using your version")
    function, form = namespace[name], FORMS.get(name, lambda result: result)
    return lambda *inputs: form(function(*inputs))


def _tensor(result: Any) -> Any:
    import torch  # here, because `one-sitting` runs without it

    return result if isinstance(result, torch.Tensor) else torch.tensor(plain(result))
