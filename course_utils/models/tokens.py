"""Token ids, and the three that every vocabulary starts with."""

from collections.abc import Iterable

PAD, START, END = 0, 1, 2
UNKNOWN = 3  # only in a vocabulary that asks for it
Pair = tuple[list[int], list[int]]  # a source, and a target that ends in END and has no START


class Vocabulary:
    def __init__(self, symbols: Iterable[str], with_unknown: bool = False) -> None:
        self.with_unknown = with_unknown
        self.special = ["<pad>", "<start>", "<end>", *(["<unknown>"] if with_unknown else [])]
        self.symbols = [*self.special, *symbols]
        # Text that reads "<end>" is an ordinary symbol, with an id of its own.
        self.ids = {s: index for index, s in enumerate(self.symbols) if index >= len(self.special)}

    def __len__(self) -> int:
        return len(self.symbols)

    def encode(self, symbols: Iterable[str]) -> list[int]:
        if self.with_unknown:
            return [self.ids.get(symbol, UNKNOWN) for symbol in symbols]
        try:
            return [self.ids[symbol] for symbol in symbols]
        except KeyError as unknown:
            raise ValueError(f"{unknown} is not in this task's vocabulary.") from None

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.symbols[index] for index in ids]


class Prompt(list[int]):
    """Token ids that a report shows as their text."""

    def __init__(self, text: str, ids: Iterable[int], may_hold_unknown: bool = True) -> None:
        super().__init__(ids)
        self.text, self.may_hold_unknown = text, may_hold_unknown

    def __str__(self) -> str:
        return self.text


def until_end(ids: list[int]) -> list[int]:
    """The tokens up to and including the first end token."""
    return ids[: ids.index(END) + 1] if END in ids else ids
