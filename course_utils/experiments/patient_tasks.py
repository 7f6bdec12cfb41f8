"""The jobs of the clinic's patients. Each turns some digits into others."""

from collections.abc import Callable
from functools import cache
from itertools import accumulate
from random import Random

from ..models.tasks.base import Batch, Pair, Task
from ..models.tokens import END, Vocabulary

EXAMPLES, HELD_OUT = 5000, 100


class DigitJob(Task):
    source_vocabulary = target_vocabulary = Vocabulary("0123456789")

    def __init__(
        self,
        name: str,
        draw: Callable[[Random], list[int]],
        answer: Callable[[list[int]], list[int]],
    ) -> None:
        def pair(digits: list[int]) -> Pair:
            source, target = (
                self.source_vocabulary.encode(map(str, each)) for each in (digits, answer(digits))
            )
            return source, [*target, END]

        chance = Random(0)
        drawn = dict.fromkeys(tuple(draw(chance)) for _ in range(EXAMPLES))
        pairs = [pair(list(digits)) for digits in drawn]
        self.held_out, self.train = Batch.of(pairs[:HELD_OUT]), Batch.of(pairs[HELD_OUT:])
        self.name, self.max_length = name, self.train.target.shape[1] + 3


@cache
def reversal(digits: int = 10, longest_run: int = 1) -> DigitJob:
    """About so many digits, each written up to `longest_run` times over."""

    def draw(chance: Random) -> list[int]:
        drawn = chance.choices(range(10), k=chance.randint(digits - 2, digits + 2))
        return [digit for digit in drawn for _ in range(chance.randint(1, longest_run))]

    return DigitJob("write the digits backwards", draw, lambda source: source[::-1])


@cache
def running_total() -> DigitJob:
    def draw(chance: Random) -> list[int]:
        # With all digits equally common, a network takes far longer to begin to add.
        weights = [1 / rank for rank in range(1, 10)]
        return chance.choices([3, 7, 1, 9, 5, 2, 8, 4, 6], weights, k=chance.randint(8, 12))

    def answer(digits: list[int]) -> list[int]:
        return [total % 10 for total in accumulate(digits)]

    return DigitJob("write, at each step, the last digit of the sum so far", draw, answer)
