"""One of our models, in the form that `diagnose` asks for."""

from collections.abc import Callable

import torch
from torch import Tensor

from .decoding import generate
from .forcing import shift_right
from .network import Network
from .tasks.base import Task
from .tokens import UNKNOWN, Pair, Prompt


def two_paths(model: Network, task: Task) -> tuple[Callable, Callable, list[Pair]]:
    """The forced path, the greedy path and the held-out pairs: `score`, `generate` and `pairs`."""

    @torch.no_grad()
    def score(source: list[int], target: list[int]) -> Tensor:
        return model(torch.tensor([source]), shift_right(torch.tensor([target])))[0]  # (T, V)

    def continue_after(source: list[int], prefix: list[int]) -> list[int]:
        return generate(model, torch.tensor([source]), task.max_length, torch.tensor([prefix]))[0]

    def shown(source: list[int]) -> Prompt:
        is_known = task.source_vocabulary.with_unknown and UNKNOWN not in source
        return Prompt(task.source_text(source), source, may_hold_unknown=not is_known)

    return score, continue_after, [(shown(s), target) for s, target in task.held_out.pairs()]
