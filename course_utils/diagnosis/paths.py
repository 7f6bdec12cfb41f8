"""A user's functions, checked and put into one form."""

import contextlib
import ctypes
import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arithmetic.arguments import plain
from .pairs import token_ids
from .ranking import Ranking

LONGEST_OUTPUT = 10_000
PAST_THE_END = 8  # tokens read after an end token
STOPPED = -1  # marks where an output stops short, if the model has no end token


class TooSlow(TimeoutError, ValueError):
    """One call took longer than `timeout`."""


@dataclass(frozen=True)
class Paths:
    user_score: Callable[[Any, list[int]], Any]
    user_generate: Callable[[Any, list[int]], Any]
    ends: list[int]  # they all mean the same, so the first stands for the others
    timeout: float
    generate_batch: Callable[[list[Any]], Any] | None = None
    decode: Callable[[list[int]], Any] | None = None
    is_right: Callable[[Any, list[int], list[int]], Any] | None = None
    given: int = 0  # the first tokens of a target that serving supplies

    @property
    def eos(self) -> int:
        return self.ends[0] if self.ends else STOPPED

    def ending_like(self, targets: list[list[int]]) -> "Paths":
        """Put first the end token that the targets use most."""
        uses = Counter(target[-1] for target in targets)
        return replace(self, ends=sorted(set(self.ends), key=lambda end: -uses[end]))

    def one_end(self, tokens: list[int]) -> list[int]:
        return [self.eos if token in self.ends else token for token in tokens]

    def written(self, output: list[int]) -> list[int]:
        return [token for token in output if token != STOPPED]

    def as_target(self, prefix: list[int], target: list[int]) -> list[int]:
        """A target that begins with `prefix`. Without an end token, it must keep its length."""
        return [*prefix, self.eos] if self.ends else [*prefix, *target[len(prefix) :]]

    def score(self, source: Any, target: list[int]) -> Ranking:
        with self.time_limit("score"):
            result = self.user_score(source, list(target))
        if hasattr(result, "detach"):
            result = result.detach().cpu().float()
        try:
            logits = np.asarray(result if hasattr(result, "shape") else plain(result), np.float32)
        except (TypeError, ValueError):
            raise TypeError(f"score must return logits, but returned {result!r:.80}") from None
        if logits.ndim != 2 or len(logits) != len(target):
            raise ValueError(
                f"score must return logits of shape (len(target), vocabulary) = "
                f"({len(target)}, V), with no batch axis and no row for a start token, "
                f"but returned {logits.shape}"
            )
        if max(target) >= logits.shape[1]:
            raise ValueError(f"score returned {logits.shape[1]} columns for token {max(target)}")
        others = [end for end in self.ends[1:] if end < logits.shape[1]]
        if others or self.given:
            logits = logits.copy()  # the user may keep this table
        if others:
            logits[:, self.eos] = logits[:, [self.eos, *others]].max(1)
            logits[:, others] = -np.inf
        for t, token in enumerate(target[: self.given]):
            logits[t] = -np.inf
            logits[t, token] = 0
        return Ranking.of(logits, target)

    def generate(self, source: Any, prefix: list[int]) -> tuple[list[int], list[int]]:
        """The continuation up to its end token, and the first few tokens after that."""
        with self.time_limit("generate"):
            return self._split(self.user_generate(source, list(prefix)), "generate")

    def generate_together(self, sources: list[Any]) -> list[list[int]]:
        assert self.generate_batch
        with self.time_limit("generate_batch"):
            outputs = plain(self.generate_batch(sources))
            outputs = list(outputs) if isinstance(outputs, Iterable) else []
            if len(outputs) != len(sources):
                raise ValueError(
                    f"generate_batch must return one output for each source, but returned "
                    f"{len(outputs)} for {len(sources)}"
                )
            return [self._split(output, "generate_batch")[0] for output in outputs]

    def text(self, tokens: list[int]) -> str:
        """For people to read. An id that `decode` does not know is shown as a number."""
        tokens = self.written(tokens)
        with contextlib.suppress(LookupError, OverflowError):
            if self.decode:
                return str(self.decode(tokens))
        return " ".join(map(str, tokens))

    def name(self, token: int) -> str:
        word = "the end token" if token == self.eos else "token"
        return f"{word} {token}" + (f" ({self.text([token])!r})" if self.decode else "")

    def _split(self, result: Any, caller: str) -> tuple[list[int], list[int]]:
        tokens, output = token_ids(result, f"{caller}'s result"), []
        for token in tokens:
            if token in self.ends:
                output.append(self.eos)
                break
            output.append(token)
            if len(output) > LONGEST_OUTPUT:
                raise ValueError(
                    f"{caller} never ends: it gave no end token in {LONGEST_OUTPUT:,} "
                    "tokens. Check eos, and give its loop a greatest length."
                )
        after = []
        with contextlib.suppress(TypeError):  # padding need not be an id, and is often −100
            after = list(itertools.islice(tokens, PAST_THE_END))
        return output, self.one_end(after)

    @contextlib.contextmanager
    def time_limit(self, caller: str) -> Iterator[None]:
        # Unlike an alarm signal, this works on Windows and off the main thread.
        interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
        arguments = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(_Interrupted)
        timer = threading.Timer(min(self.timeout, threading.TIMEOUT_MAX), interrupt, arguments)
        timer.start()
        try:
            yield
        except _Interrupted:
            raise TooSlow(
                f"One call of {caller} took longer than timeout = {self.timeout:g} seconds. If "
                "your model is that slow, pass a larger timeout. If not, check that its loop has "
                "a greatest length."
            ) from None
        finally:
            timer.cancel()


class _Interrupted(BaseException):
    """Not an Exception, so that the user's own `except Exception` does not swallow it."""
