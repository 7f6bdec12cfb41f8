"""What the trainer, the metrics and the lab need from a task."""

import sys
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from ...support.pair_columns import ColumnName
from ...support.pair_files import JOIN, MOST_BYTES, read_pairs
from ..corpus import Corpus, TokenKind
from ..network import Network
from ..tokens import END, PAD, UNKNOWN, Pair, Vocabulary

Choice = Literal["argmax", "sample"]
Example = tuple[list[int], list[int] | None]  # like a Pair, but the answer may not be known
OTHER_VOCABULARY = (
    "This model was made for a task with another vocabulary, so it would misread these pairs. "
    "Another file, seed or `by` gives another vocabulary. Use the task that the model was trained "
    "on. For a saved model, that is the task that load_model returns."
)


@dataclass(frozen=True)
class Batch:
    """Sources and targets, one example to a row, padded on the right."""

    source: Tensor  # (B, S)
    target: Tensor  # (B, T)

    def __post_init__(self) -> None:
        # With nothing to attend to, or nothing to score, the loss would be 0 / 0.
        for side, rows in (("source", self.source), ("target", self.target)):
            if empty := (rows == PAD).all(1).nonzero().tolist():
                raise ValueError(f"pairs[{empty[0][0]}] has an empty {side}, or only padding")

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> "Batch":
        if not pairs:
            raise ValueError("pairs is empty: a batch needs at least one example")
        return cls(_padded([pair[0] for pair in pairs]), _padded([pair[1] for pair in pairs]))

    def __len__(self) -> int:
        return len(self.source)

    def take(self, rows: Tensor | slice | list[int]) -> "Batch":
        """Some rows, without the columns that hold only padding."""
        source, target = self.source[rows], self.target[rows]
        return Batch(source[:, (source != PAD).any(0)], target[:, (target != PAD).any(0)])

    def pairs(self) -> list[Pair]:
        return [
            ([token for token in source if token != PAD], [t for t in target if t != PAD])
            for source, target in zip(self.source.tolist(), self.target.tolist(), strict=True)
        ]


class Task:
    """Subclass this, set the attributes, and override `is_right` if many outputs are right."""

    name: str = "your task"
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    train: Batch
    held_out: Batch
    max_length: int  # a free run is cut off here
    decoding: Choice = "argmax"  # how outputs are chosen in use
    verb = "Write the target of"  # in the lab, what stands before an example
    typed_name = "example"  # and before the box to type one in

    @staticmethod
    def from_file(
        path: str | Path,
        by: TokenKind | tuple[TokenKind, TokenKind] = "characters",
        header: bool | None = None,
        seed: int = 0,
        *,
        source: ColumnName | Sequence[ColumnName] | None = None,
        target: ColumnName | None = None,
        first_line: int | None = None,
    ) -> "Task":
        """A task from a CSV or TSV file of sources and targets. See docs/own-pairs.md."""
        with Path(path).expanduser().open("rb") as opened:
            file = read_pairs(opened.read(MOST_BYTES + 1), header, source, target, first_line)
        for note in file.notes:
            print(f"{Path(path).name}: {note}", file=sys.stderr)
        return FileTask(Path(path).name, Corpus.of(file, by, seed), file.notes)

    def is_right(self, source: list[int], output: list[int], target: list[int]) -> bool:
        """`output` ends in END unless it was cut off."""
        return output == target

    @cached_property
    def has_source(self) -> bool:
        return _varies(self.train.source)

    @property
    def open_share(self) -> float:
        """The share of held-out examples for which more than one output may be right."""
        has_own_rule = type(self).is_right is not Task.is_right
        return float(has_own_rule or (not self.has_source and _varies(self.train.target)))

    def check(self) -> None:
        """Name the first pair that holds a token which its vocabulary does not have."""
        for part, batch in (("train", self.train), ("held_out", self.held_out)):
            sides = (batch.source, self.source_vocabulary), (batch.target, self.target_vocabulary)
            for ids, vocabulary in sides:
                if strays := ((ids < 0) | (ids >= len(vocabulary))).nonzero()[:1].tolist():
                    row, column = strays[0]
                    raise ValueError(
                        f"pairs[{row}] of {part} has the id {int(ids[row, column])}, "
                        f"but its vocabulary ends at {len(vocabulary) - 1}"
                    )

    def check_model(self, model: Network) -> None:
        """Warn if the model's ids stand for other tokens than this task's ids do."""

    def source_text(self, source: list[int]) -> str:
        return " ".join(self.source_vocabulary.decode(source))

    def example(self, text: str) -> Example:
        """For what a person types: a source, or a target if the task has no source."""
        vocabulary = self.source_vocabulary if self.has_source else self.target_vocabulary
        words = text.split()
        letters = text.strip() if " " in vocabulary.ids else "".join(words)
        ids = vocabulary.encode(words if any(len(s) > 1 for s in vocabulary.ids) else letters)
        if not self.has_source:
            require_length(ids, self.max_length - 1, "tokens")
            return self.train.take([0]).pairs()[0][0], [*ids, END]
        require_length(ids, self.longest_source, "tokens")
        known = self.held_out.pairs() + self.train.pairs()
        return ids, next((target for source, target in known if source == ids), None)

    @property
    def longest_source(self) -> int:
        return max(self.train.source.shape[1], self.held_out.source.shape[1])


class FileTask(Task):
    """What `Task.from_file` makes. Any target that the file gives a source is right."""

    typed_name = "source"

    def __init__(self, name: str, corpus: Corpus, notes: Sequence[str] = ()) -> None:
        self.name, self.corpus, self.notes = name, corpus, notes
        self.has_source = True
        self.source_vocabulary = corpus.source_vocabulary
        self.target_vocabulary = corpus.target_vocabulary
        self.train = Batch.of([corpus.encode(*pair) for pair in corpus.train])
        self.held_out = Batch.of([corpus.encode(*pair) for pair in corpus.held_out])
        self.max_length = max(self.train.target.shape[1], self.held_out.target.shape[1]) + 4
        # Sources that differ only in unknown symbols share their ids, but not their answers.
        self.answers: dict[tuple[int, ...], list[set[tuple[int, ...]]]] = defaultdict(list)
        for source, targets in corpus.targets.items():
            if len(targets) > 1:
                right = {tuple(corpus.encode("", target)[1]) for target in targets}
                self.answers[tuple(corpus.encode(source, "")[0])].append(right)

    def is_right(self, source: list[int], output: list[int], target: list[int]) -> bool:
        both = {tuple(output), tuple(target)}
        is_listed = any(both <= right for right in self.answers.get(tuple(source), []))
        return UNKNOWN not in output and (output == target or is_listed)

    @cached_property
    def open_share(self) -> float:
        return fmean(len(self.corpus.targets[source]) > 1 for source, _ in self.corpus.held_out)

    def fits(self, model: Network) -> bool:
        ours = self.source_vocabulary.symbols, self.target_vocabulary.symbols
        return getattr(model, "symbols", ours) == ours

    def check_model(self, model: Network) -> None:
        if not self.fits(model):
            warnings.warn(OTHER_VOCABULARY, stacklevel=2)

    def source_text(self, source: list[int]) -> str:
        return self.corpus.source.text(self.source_vocabulary.decode(source))

    def target_text(self, target: list[int]) -> str:
        written = target[:-1] if target[-1:] == [END] else target
        return self.corpus.target.text(self.target_vocabulary.decode(written))

    def example(self, text: str) -> Example:
        tokenizer = self.corpus.source
        if tokenizer.is_joined and text.strip() and JOIN not in text:
            shown = self.corpus.train[0][0]
            raise ValueError(f"Put {JOIN} between the columns of the source, as in {shown!r}.")
        text = tokenizer.as_read(text)
        known = min(self.corpus.targets.get(text, [""]))
        source, target = self.corpus.encode(text, known)
        require_length(source, self.longest_source, tokenizer.by)
        return source, target if known else None


def with_its_file(model: Network, task: Task) -> FileTask:
    """The task, if it came from a file and is the one that the model was made for."""
    if not isinstance(task, FileTask):
        raise TypeError(f"task must come from Task.from_file, but is {task!r:.80}")
    if not task.fits(model):
        raise ValueError(OTHER_VOCABULARY)
    return task


def require_length(typed: Sequence[object], most: int, unit: str) -> None:
    if not 1 <= len(typed) <= most:
        raise ValueError(f"Type 1 to {most} {unit}; this has {len(typed)}.")


def _varies(rows: Tensor) -> bool:
    return bool((rows != rows[0]).any())


def _padded(rows: list[list[int]]) -> Tensor:
    table = np.full((len(rows), max(map(len, rows))), PAD, dtype=np.int64)  # (B, longest row)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return torch.from_numpy(table)
