"""The measures of the live lab."""

import torch
from torch import Tensor

from ...models.tokens import END, PAD
from ..exercise import Exercise


def share(right: Tensor, counted: Tensor) -> Tensor:
    return (right & counted).sum() / counted.sum()


def token_accuracy(said: Tensor, target: Tensor) -> Tensor:
    return share(said == target, target != PAD)


def lanes_gap(true: Tensor, forced: Tensor, own: Tensor) -> Tensor:
    return token_accuracy(forced, true) - token_accuracy(own, true)


def flawless(said: Tensor, target: Tensor) -> Tensor:
    return ((said == target) | (target == PAD)).all(-1)


def sequence_success(said: Tensor, target: Tensor) -> Tensor:
    return flawless(said, target).float().mean()


def after_first_error(said: Tensor, target: Tensor) -> Tensor:
    wrong = (said != target).long()
    return wrong.cumsum(1) - wrong > 0


def recovery(said: Tensor, target: Tensor) -> Tensor:
    return share(said == target, after_first_error(said, target) & (target != PAD))


def mean_of_rows(right: Tensor, counted: Tensor) -> Tensor:
    return ((right & counted).sum(1) / counted.sum(1)).nanmean()


def straight_after_an_error(said: Tensor, target: Tensor) -> Tensor:
    return share((said == target)[:, 1:], (said != target)[:, :-1] & (target != PAD)[:, 1:])


EXERCISES = {
    "lanes_gap": Exercise(
        lanes_gap,
        [  # as ids: a digit plus 3
            {
                "true": [7, 4, 10, 10, 3, 6, 11, END],
                "forced": [7, 4, 5, 10, 3, 8, 11, END],
                "own": [7, 4, 5, 3, 6, 11, 11, 9],
            }
        ],
        {
            "accuracy-gap-reversed": lambda *rows: -lanes_gap(*rows),
            "count-for-share": lambda *rows: 8 * lanes_gap(*rows),
            "percent-for-share": lambda *rows: 100 * lanes_gap(*rows),
            "one-lane-only": lambda *rows: 1 - token_accuracy(rows[2], rows[0]),
            "end-masked": lambda *rows: lanes_gap(*(row[:-1] for row in rows)),
        },
        by_hand=True,
        convert=torch.tensor,
    ),
    "token_accuracy": Exercise(
        token_accuracy,
        [
            {"said": [[7, 5, END]], "target": [[7, 4, END]]},
            {
                "said": [[7, 4, 4, END], [8, END, PAD, 6]],
                "target": [[7, 4, 5, END], [9, END, 0, 0]],
            },
            {"said": [[6, END, 6], [3, 5, END]], "target": [[6, END, PAD], [3, 5, END]]},
        ],
        {
            "padding-counted": lambda said, target: (said == target).float().mean(),
            "padding-in-the-divisor": lambda s, t: ((s == t) & (t != PAD)).float().mean(),
            "mean-of-row-means": lambda said, target: mean_of_rows(said == target, target != PAD),
            "padding-counted/hits": lambda s, t: (s == t).sum() / (t != PAD).sum(),
            "sequences-for-tokens": sequence_success,
            "count-for-share": lambda said, target: ((said == target) & (target != PAD)).sum(),
            "percent-for-share": lambda said, target: 100 * token_accuracy(said, target),
            "end-masked": lambda said, target: share(said == target, target > END),
        },
        convert=torch.tensor,
    ),
    "sequence_success": Exercise(
        sequence_success,
        [
            {"said": [[7, END], [5, END]], "target": [[7, END], [4, END]]},
            {
                "said": [[6, END, 6], [3, 5, END], [4, 4, 4]],
                "target": [[6, END, PAD], [3, 5, END], [4, END, PAD]],
            },
        ],
        {
            "padding-counted": lambda said, target: (said == target).all(1).float().mean(),
            "tokens-for-sequences": token_accuracy,
            "any-for-all": lambda said, target: (said == target).any(1).float().mean(),
            "count-for-share": lambda said, target: flawless(said, target).sum(),
            "end-masked": lambda s, t: ((s == t) | (t <= END)).all(1).float().mean(),
        },
        convert=torch.tensor,
    ),
    "recovery": Exercise(
        recovery,
        [
            {"said": [[7, 5, 9, END]], "target": [[7, 4, 8, END]]},
            {
                "said": [[5, 4, 8, 8, END], [3, END, 6, 6, 6], [9, 7, END, 3, 3]],
                "target": [[7, 4, 8, 6, END], [3, END, 0, 0, 0], [9, 6, END, 0, 0]],
            },
        ],
        {
            "first-error-included": lambda s, t: share(
                s == t, ((s != t).cumsum(1) > 0) & (t != PAD)
            ),
            "clean-prefix-included": token_accuracy,
            "padding-counted": lambda s, t: share(s == t, after_first_error(s, t)),
            "mean-of-row-means": lambda s, t: mean_of_rows(
                s == t, after_first_error(s, t) & (t != PAD)
            ),
            "next-step-only": straight_after_an_error,
        },
        convert=torch.tensor,
    ),
}
