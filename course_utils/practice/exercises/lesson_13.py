"""The shift and the mask as large models use them, and two-pass scheduled sampling."""

from typing import Any

import torch
from torch import Tensor

from ..exercise import Exercise
from .slips import must_not_overwrite

IGNORED = -100


def same_sequence(owners: Tensor) -> Tensor:
    return owners.unsqueeze(1) == owners


def labels(tokens: Tensor, shift: int, unscored: int) -> Tensor:
    shifted = torch.cat([tokens[shift:], torch.full((shift,), IGNORED)])
    return shifted.masked_fill(torch.arange(len(tokens)) < unscored, IGNORED)


def own_inputs(true_inputs: Tensor, logits: Tensor) -> Tensor:
    return torch.cat([true_inputs[:1], logits.argmax(-1)[:-1]])


def second_pass_inputs(true_inputs: Tensor, logits: Tensor, coins: Any) -> Tensor:
    return torch.where(coins, true_inputs, own_inputs(true_inputs, logits))


EXERCISES = {
    "packed_mask": Exercise(
        lambda owners: same_sequence(owners).tril(),
        [{"owners": [0, 0]}, {"owners": [0, 0, 1]}, {"owners": [0, 1, 1, 1, 2, 2]}],
        {
            "future-readable": same_sequence,
            "neighbour-readable": lambda owners: torch.ones(len(owners), len(owners)).tril(),
            "own-input-hidden": lambda owners: same_sequence(owners).tril(-1),
            "mask-transposed": lambda owners: same_sequence(owners).triu(),
            "mask-inverted": lambda owners: ~same_sequence(owners).tril(),
        },
        convert=torch.tensor,
    ),
    "reply_labels": Exercise(
        lambda tokens, prompt_length: labels(tokens, 1, prompt_length - 1),
        [
            {"tokens": [7, 4, 2], "prompt_length": 1},
            {"tokens": [7, 8, 9, 4, 5, 2], "prompt_length": 3},
        ],
        {
            "labels-not-shifted": lambda tokens, prompt: labels(tokens, 0, prompt),
            "labels-shifted-twice": lambda tokens, prompt: labels(tokens, 2, prompt - 1),
            "prompt-scored": lambda tokens, prompt: labels(tokens, 1, 0),
            "first-reply-token-unscored": lambda tokens, prompt: labels(tokens, 1, prompt),
        },
        convert=torch.tensor,
        observe=must_not_overwrite(
            "This changes `tokens`, which still has to be fed. Work on `tokens.clone()`."
        ),
    ),
    "second_pass_inputs": Exercise(
        second_pass_inputs,
        [
            {
                "true_inputs": [1, 3],
                "logits": [[0.0, 0, 0, 1, 2], [0, 0, 3, 0, 1]],
                "coins": [True, False],
            },
            {
                "true_inputs": [1, 3, 3, 4],
                "logits": [[0.0, 0, 0, 1, 2], [0, 0, 0, 1, 3], [0, 0, 0, 2, 1], [0, 0, 3, 0, 1]],
                "coins": [False, True, False, False],
            },
        ],
        {
            "guesses-not-shifted": lambda true, logits, coins: torch.cat(
                [true[:1], torch.where(coins, true, logits.argmax(-1))[1:]]
            ),
            "guesses-in-place": lambda true, logits, coins: true.where(coins, logits.argmax(-1)),
            "coins-read-backwards": lambda t, logits, coins: second_pass_inputs(t, logits, ~coins),
            "start-token-replaced": lambda true, logits, coins: torch.where(
                coins, true, logits.argmax(-1).roll(1)
            ),
        },
        convert=torch.tensor,
    ),
}
