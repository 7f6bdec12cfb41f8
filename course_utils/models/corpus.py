"""Pairs of text as token ids: the split, the vocabularies, and the limits of size."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..support.pair_files import JOIN, PairFile, tidy
from .tokens import END, Pair, Vocabulary

TokenKind = Literal["characters", "words"]
TextPairs = list[tuple[str, str]]
# These keep training within 1 GB: the logits hold pairs × tokens × vocabulary numbers.
MOST_HELD_OUT = 200
MOST_TOKENS = {"characters": 60, "words": 30}
LARGEST_VOCABULARY = {"characters": 1_000, "words": 3_000}


@dataclass(frozen=True)
class Tokenizer:
    """How the text of one side is cut into symbols, and put together again."""

    side: str  # "source" or "target"
    by: TokenKind
    is_joined: bool = False  # whether the text is several columns

    def symbols(self, text: str) -> list[str]:
        if self.is_joined:
            between = f" {JOIN} " if self.by == "words" else JOIN
            text = between.join(part.strip() for part in text.split(JOIN))
        return text.split() if self.by == "words" else list(text)

    def text(self, symbols: list[str]) -> str:
        return (" " if self.by == "words" else "").join(symbols)

    def as_read(self, text: str) -> str:
        return self.text(self.symbols(tidy(text)))

    def checked(self, cell: str, line: int) -> str:
        symbols, most = self.symbols(cell), MOST_TOKENS[self.by]
        if len(symbols) > most:
            other_way = f", or read the {self.side}s by words" if self.by != "words" else ""
            raise ValueError(
                f"Line {line} has a {self.side} of {len(symbols):,} {self.by}, "
                f"and the limit is {most}. Shorten it{other_way}."
            )
        return self.text(symbols)

    def vocabulary(self, cells: Iterable[str]) -> Vocabulary:
        symbols = {symbol for cell in cells for symbol in self.symbols(cell)}
        if len(symbols) > (most := LARGEST_VOCABULARY[self.by]):
            other_way = ", or read them by characters" if self.by == "words" else ""
            raise ValueError(
                f"The {self.side}s have {len(symbols):,} different {self.by}, "
                f"and the limit is {most:,}. Use fewer pairs{other_way}."
            )
        return Vocabulary(sorted(symbols), with_unknown=True)


@dataclass
class Corpus:
    source: Tokenizer
    target: Tokenizer
    targets: dict[str, set[str]]  # of each source
    train: TextPairs
    held_out: TextPairs
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary

    @classmethod
    def of(
        cls, file: PairFile, by: TokenKind | tuple[TokenKind, TokenKind], seed: int = 0
    ) -> "Corpus":
        source, target = tokenizers(by, file.is_joined)
        targets: dict[str, set[str]] = defaultdict(set)
        for pair in file.pairs:
            known = targets[source.checked(pair.source, pair.line)]
            known.add(target.checked(pair.target, pair.line))
        if len(targets) < 2:
            raise ValueError(
                "It takes two different sources, one to train on and one to hold out, "
                f"but the file has {len(targets)}."
            )
        train, held_out = _split(targets, seed)
        source_vocabulary = source.vocabulary(text for text, _ in train)
        target_vocabulary = target.vocabulary(text for _, text in train)
        return cls(source, target, targets, train, held_out, source_vocabulary, target_vocabulary)

    def encode(self, source: str, target: str) -> Pair:
        return (
            self.source_vocabulary.encode(self.source.symbols(source)),
            [*self.target_vocabulary.encode(self.target.symbols(target)), END],
        )


def tokenizers(
    by: TokenKind | tuple[TokenKind, TokenKind], is_joined: bool
) -> tuple[Tokenizer, Tokenizer]:
    kinds = by if isinstance(by, tuple | list) else (by, by)
    if len(kinds) != 2 or any(kind not in list(MOST_TOKENS) for kind in kinds):
        raise ValueError(
            "by must be 'characters' or 'words', or one for each side, as in "
            f"('words', 'characters'), but is {by!r:.80}"
        )
    return Tokenizer("source", kinds[0], is_joined), Tokenizer("target", kinds[1])


def _split(targets: dict[str, set[str]], seed: int) -> tuple[TextPairs, TextPairs]:
    """A source goes to one side with all its targets. The order of the rows plays no part."""

    def pairs_of(sources: list[str]) -> TextPairs:
        return [(source, target) for source in sources for target in sorted(targets[source])]

    sources = sorted(targets)
    random.Random(seed).shuffle(sources)
    wanted = min(MOST_HELD_OUT, max(1, sum(map(len, targets.values())) // 5))
    held_out: TextPairs = []
    while len(held_out) < wanted and len(sources) > 1:
        held_out += pairs_of([sources.pop()])
    return pairs_of(sources), held_out[:MOST_HELD_OUT]
