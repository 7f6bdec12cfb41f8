"""What is kept of a table of logits, which at a large vocabulary is tens of megabytes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .findings import Broken

KEPT = 16
AT_ONCE = 100_000  # logits
NEAR_TIE = 0.15  # nats; within this, rounding alone can change which token is likeliest
STEPS = 3  # in 16 bits, two runs can differ by this many of the smallest steps of a logit
FLOOR = -20.0  # below this a log-probability is mostly rounding, and may be −inf


@dataclass(frozen=True)
class Ranking:
    top: list[dict[int, float]]  # each row's likeliest tokens, best first, with their log p
    true: list[float]  # each row's log p of the token that it was scored on
    vocabulary: int
    rounding: float  # how far rounding to 16 bits can move one logit against another

    @classmethod
    def of(cls, logits: Any, target: list[int]) -> "Ranking":
        top: list[dict[int, float]] = []
        true: list[float] = []
        vocabulary, step = logits.shape[1], 0.0
        rows, kept = max(1, AT_ONCE // vocabulary), min(KEPT, vocabulary)
        for first in range(0, len(target), rows):
            block = logits[first : first + rows].astype(np.float64)
            if not np.isfinite(best := block.max(1, keepdims=True)).all():
                raise Broken("not-finite", "score returns NaN or infinite logits.")
            block -= best + np.log(np.exp(block - best).sum(1, keepdims=True))
            # Among equals, argmax takes the first, and so must we.
            tokens = np.c_[block.argmax(1), np.argpartition(-block, kept - 1)[:, :kept]]
            step = max(step, _step(np.take_along_axis(logits[first : first + rows], tokens, 1)))
            log_p = np.maximum(np.take_along_axis(block, tokens, 1), FLOOR)
            order = np.argsort(-log_p, kind="stable")
            ranked = (np.take_along_axis(each, order, 1).tolist() for each in (tokens, log_p))
            top += map(dict, map(zip, *ranked))
            true += np.maximum(
                block[range(len(block)), target[first : first + rows]], FLOOR
            ).tolist()
        return cls(top, true, vocabulary, STEPS * step)

    @property
    def best(self) -> list[int]:
        return [next(iter(row)) for row in self.top]

    def at_most(self, t: int, token: int) -> float:
        """The token's log p, or if it was not kept, that of the last one that was."""
        return self.top[t].get(token, next(reversed(self.top[t].values())))

    def ahead_of(self, t: int, token: int) -> list[int]:
        """The tokens that are clearly likelier than this one."""
        tie = max(NEAR_TIE, self.rounding)
        bar = self.at_most(t, token) + tie if 0 <= token < self.vocabulary else -np.inf
        return [other for other, log_p in self.top[t].items() if log_p > bar]

    def distance(self, other: "Ranking", rows: int) -> float:
        """The most that a likely token's log p differs between the two, in the first rows."""
        return max(
            log_p - second.at_most(t, token)
            for first, second in ((self, other), (other, self))
            for t in range(rows)
            for token, log_p in first.top[t].items()
        )


def _step(likeliest: Any) -> float:
    """The distance between neighbouring 16-bit numbers near the best logit, or 0 in 32 bits.

    It goes by the values, because many models turn their 16-bit logits into 32-bit ones.
    """
    fractions, _ = np.frexp(likeliest[np.isfinite(likeliest)])
    if len(set(fractions.tolist())) < 4:  # a table that was written by hand
        return 0.0
    _, exponent = np.frexp(np.abs(likeliest[:, 0]).max())
    for bits in (8, 11):  # bfloat16 and float16
        if not (fractions * 2**bits % 1).any():
            return 2.0 ** (int(exponent) - bits)
    return 0.0
