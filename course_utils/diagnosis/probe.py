"""Hand over after k true tokens, and compare what follows with the forced path."""

from dataclasses import dataclass
from statistics import median_low
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.waiting import progress
from .pairs import UserPair
from .paths import Paths
from .ranking import Ranking


@dataclass(frozen=True)
class Divergence:
    """Where generate first leaves what score would say after the same tokens."""

    t: int
    said: int
    ahead: list[int]  # the tokens that score prefers, best first

    @property
    def wanted(self) -> int:
        return self.ahead[0]


@dataclass(frozen=True)
class ProbeRun:
    """One pair, generated after its first `k` true tokens. Every list begins at position 0."""

    pair: int
    source: Any
    target: list[int]
    forced: Ranking  # of the true target
    k: int
    output: list[int]  # the true prefix, and what generate added
    after_end: list[int]
    end_supplied: bool  # it stopped short with no end token, and `output` has been given one
    disagreement: Divergence | None

    def right(self, said: list[int]) -> NDArray[np.bool_]:
        """From step k on. A position that the output does not reach counts as wrong."""
        hits = [said[t : t + 1] == [true] for t, true in enumerate(self.target)]
        return np.array(hits[self.k :])


@dataclass(frozen=True)
class Probe:
    """Accuracy at each position, from 0. It is NaN before a hand-over and where pairs are few."""

    forced: list[float]  # the control
    after: dict[int, list[float]]  # for each number of true tokens


def probe_runs(paths: Paths, pairs: dict[int, UserPair]) -> list[ProbeRun]:
    length = median_low(len(target) for _, target in pairs.values())
    runs = []
    for pair, (source, target) in progress(pairs.items(), "Probing"):
        forced = paths.score(source, target)
        for k in sorted({0, length // 4, length // 2} & set(range(len(target)))):
            added, after_end = paths.generate(source, target[:k])
            output, supplied = completed(paths, target[:k] + added, target)
            # No longer than the target, since the model is known to accept that length.
            own = output[: len(target)]
            history = paths.as_target([min(t, forced.vocabulary - 1) for t in own[:-1]], target)
            scores = forced if history == target else paths.score(source, history)
            choices = (
                Divergence(t, own[t], scores.ahead_of(t, own[t])) for t in range(k, len(own))
            )
            disagreement = next((choice for choice in choices if choice.ahead), None)
            runs.append(
                ProbeRun(pair, source, target, forced, k, output, after_end, supplied, disagreement)
            )
    return runs


def completed(paths: Paths, output: list[int], target: list[int]) -> tuple[list[int], bool]:
    """The output as it is compared with the target, and whether it had to be given an end."""
    if paths.eos not in output and len(output) < len(target):
        return [*output, paths.eos], True
    return output if paths.ends else output[: len(target)], False


def summarise(runs: list[ProbeRun]) -> Probe:
    length = max(len(run.target) for run in runs)

    def by_position(k: int, rows: list[NDArray[np.bool_]]) -> list[float]:
        columns = [[row[t] for row in rows if t < len(row)] for t in range(length - k)]
        enough = max(1, len(rows) // 5)
        return [np.nan] * k + [float(np.mean(c)) if len(c) >= enough else np.nan for c in columns]

    return Probe(
        forced=by_position(0, [run.right(run.forced.best) for run in runs if run.k == 0]),
        after={
            k: by_position(k, [run.right(run.output) for run in runs if run.k == k])
            for k in sorted({run.k for run in runs})
        },
    )
