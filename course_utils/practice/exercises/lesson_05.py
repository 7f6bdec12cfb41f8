"""Per-token scores, and the reversal trace."""

from typing import Any

import numpy as np

from ...arithmetic import sequence_loss, step_losses
from ..exercise import Exercise


def perplexity(p: Any) -> float:
    return np.exp(step_losses(p).mean())


PERPLEXITY_MISTAKES = {
    "sum-for-mean": lambda p: np.exp(sequence_loss(p)),
    "exp-left-out": lambda p: step_losses(p).mean(),
    "typical-p-for-perplexity": lambda p: 1 / perplexity(p),
    "averaged-probabilities": lambda p: 1 / p.mean(),
    "log-base-10": lambda p: np.exp(-np.log10(p).mean()),
}


def steps_off_track(output: list[int], target: list[int]) -> int:
    return sum(output[:t] != target[:t] for t in range(len(target)))


def _errors(output: list[int], target: list[int]) -> int:
    return sum(said != true for said, true in zip(output, target, strict=True))


def _on_all_tokens(function: Any) -> Any:
    return lambda sentences: function(np.concatenate(sentences))


EXERCISES = {
    "sentence_perplexity": Exercise(
        perplexity,
        [{"p": [0.5, 0.8, 0.25, 0.4]}],
        PERPLEXITY_MISTAKES,
        by_hand=True,
        tolerance=0.003,
    ),
    "corpus_perplexity": Exercise(
        _on_all_tokens(perplexity),
        [
            {"sentences": [[0.5, 0.2]]},
            {"sentences": [[0.1], [0.9, 0.8, 0.7]]},
            {"sentences": [[0.6, 0.3], [0.95], [0.4, 0.5, 0.8, 0.9]]},
        ],
        {
            **{name: _on_all_tokens(slip) for name, slip in PERPLEXITY_MISTAKES.items()},
            "sentences-weighted-equally": lambda rows: np.mean([perplexity(p) for p in rows]),
            "sentences-weighted-equally/losses": lambda rows: np.exp(
                np.mean([step_losses(p).mean() for p in rows])
            ),
        },
        tolerance=0.003,
        convert=lambda rows: [np.array(row) for row in rows],
    ),
    "steps_off_track": Exercise(
        steps_off_track,
        [
            {"output": [4, 1], "target": [4, 1]},
            {"output": [4, 9], "target": [4, 1]},
            {"output": [9, 1, 3], "target": [4, 1, 3]},
            {"output": [2, 9, 5, 9, 8, 1], "target": [2, 7, 5, 3, 8, 1]},
        ],
        {
            "error-step-counted": lambda out, true: steps_off_track(out, true) + (out != true),
            "errors-counted": _errors,
            "only-last-token": lambda output, target: _errors(output[:-1], target[:-1]),
        },
        convert=list,
    ),
}
