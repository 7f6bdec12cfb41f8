"""Faults in the labels of one batch from the user's own collator."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from ...arithmetic.arguments import plain
from ..findings import Finding, finding
from .encoding import Tokenizing

IGNORED = -100


@dataclass(frozen=True)
class LabelRow:
    source: list[int]  # input_ids, without the padding
    read: list[int]  # what the decoder reads at each step
    labels: list[int]  # what it is asked for at that step, after the model's own shift
    is_padding: list[bool]  # of each label

    @property
    def counted(self) -> list[int]:
        both = zip(self.labels, self.is_padding, strict=True)
        return [label for label, is_padding in both if label != IGNORED and not is_padding]


def check_labels(batch: Any, model: Any, tokenizing: Tokenizing) -> list[Finding]:
    rows = list(_rows(batch, model, tokenizing))
    if shift := _wrong_shift(rows):
        return [shift]  # the other checks rely on the shift
    checks = (_lacking_end, _counted_padding, _empty, _doubled_start, _counted_prompt)
    return [found for check in checks for found in check(rows, tokenizing)]


def _table(batch: Any, name: str) -> list[list[int]]:
    if not isinstance(batch, Mapping) or batch.get(name) is None:
        raise ValueError(f"training_batch must be a dict from your collator, with {name!r} in it")
    table = plain(batch[name])
    if (
        not isinstance(table, list)
        or not table
        or not all(isinstance(r, list) and r for r in table)
    ):
        raise ValueError(f"training_batch[{name!r}] must have one row of ids for each example")
    return table


def _rows(batch: Any, model: Any, tokenizing: Tokenizing) -> Iterator[LabelRow]:
    inputs, labels = _table(batch, "input_ids"), _table(batch, "labels")
    is_causal = tokenizing.is_causal
    if len(inputs) != len(labels) or (is_causal and [*map(len, inputs)] != [*map(len, labels)]):
        raise ValueError("In training_batch, the labels do not have the shape of the input_ids")
    masks, decoder_inputs = (
        _table(batch, name) if batch.get(name) is not None else None
        for name in ("attention_mask", "decoder_input_ids")
    )
    for n, (ids, wanted) in enumerate(zip(inputs, labels, strict=True)):
        padding = [not seen for seen in masks[n]] if masks else _padding(ids, tokenizing)
        source = [token for token, is_padding in zip(ids, padding, strict=True) if not is_padding]
        if is_causal:
            yield LabelRow(source, ids[:-1], wanted[1:], padding[1:])
        else:
            start: Any = getattr(model.config, "decoder_start_token_id", None)
            read = decoder_inputs[n] if decoder_inputs else [start, *wanted[:-1]]
            padding = _padding(wanted, tokenizing)
            padding[0] &= any(row[0] != wanted[0] for row in labels)  # T5 starts with a pad token
            yield LabelRow(source, read, wanted, padding)


def _padding(ids: list[int], tokenizing: Tokenizing) -> list[bool]:
    """Pad tokens at either side. If the end token pads, the first at the right is a real end."""
    pad = tokenizing.tokenizer.pad_token_id
    real = [t for t, token in enumerate(ids) if token not in (pad, IGNORED)]
    if not real:
        return [t > 0 or pad not in tokenizing.ends for t in range(len(ids))]
    last = real[-1] + (pad in tokenizing.ends)
    return [not real[0] <= t <= last for t in range(len(ids))]


def _wrong_shift(rows: list[LabelRow]) -> Finding | None:
    def share(ahead: int) -> float:
        same = [
            label == row.read[t + ahead]
            for row in rows
            for t, label in enumerate(row.labels)
            if label != IGNORED and not row.is_padding[t] and t + ahead < len(row.read)
        ]
        return fmean(same or [0])

    ahead = max((1, 0, 2), key=share)
    if ahead == 1 or share(ahead) < 0.8:
        return None
    name, label = {
        0: ("labels-not-shifted", "the token that it has just read"),
        2: ("labels-shifted-twice", "the token after the next one"),
    }[ahead]
    return finding(name, f"In your batch, the model is trained to predict {label}.")


def _lacking_end(rows: list[LabelRow], tokenizing: Tokenizing) -> Iterator[Finding]:
    ends = set(tokenizing.ends)
    # The end of a chat's earlier turn does not count. A newline or a tag may follow the last one.
    lacking = [row for row in rows if row.counted and ends.isdisjoint(row.counted[-3:])]
    is_packed = all(ends & set(row.counted) and not any(row.is_padding) for row in rows)
    if len(lacking) > len(rows) / 2 and not is_packed:
        is_masked = tokenizing.is_causal and all(ends & set(row.source[-3:]) for row in lacking)
        why = (
            "It is in the input, but its label is -100."
            if is_masked
            else "It is left out or masked."
        )
        yield finding("labels-lack-end", f"{_rows_of(lacking, rows)} count no end token. {why}")


def _counted_padding(rows: list[LabelRow], tokenizing: Tokenizing) -> Iterator[Finding]:
    def counts_padding(row: LabelRow) -> bool:
        counted = [
            p for label, p in zip(row.labels, row.is_padding, strict=True) if label != IGNORED
        ]
        return any(counted)

    if faulty := list(filter(counts_padding, rows)):
        yield finding(
            "labels-count-padding", f"{_rows_of(faulty, rows)} count padding in the loss."
        )


def _empty(rows: list[LabelRow], tokenizing: Tokenizing) -> Iterator[Finding]:
    no_text = {*tokenizing.ends, tokenizing.tokenizer.bos_token_id}
    if empty := [row for row in rows if no_text.issuperset(row.counted)]:
        found = finding("labels-empty", f"{_rows_of(empty, rows)} have no text in their labels.")
        yield found if len(empty) >= len(rows) / 4 else replace(found, verdict=None)


def _doubled_start(rows: list[LabelRow], tokenizing: Tokenizing) -> Iterator[Finding]:
    start = tokenizing.tokenizer.bos_token_id
    if doubled := [row for row in rows if [start, start] in (row.source[:2], row.labels[:2])]:
        evidence = f"{_rows_of(doubled, rows)} begin with {tokenizing.name(start)} twice."
        yield finding("start-token-doubled", evidence)
    elif not tokenizing.is_causal and all(row.read[0] == row.labels[0] for row in rows):
        # A model that is trained like this writes the second one itself, and can still work.
        evidence = (
            "Your labels begin with the decoder's start token, so the decoder reads it twice."
        )
        yield replace(finding("start-token-doubled", evidence), verdict=None)


def _counted_prompt(rows: list[LabelRow], tokenizing: Tokenizing) -> Iterator[Finding]:
    def counts_everything(row: LabelRow) -> bool:
        text = [token for token in row.source[1:] if token not in tokenizing.ends]
        return 0 < len(text) <= sum(token not in tokenizing.ends for token in row.counted)

    if tokenizing.is_causal and all(map(counts_everything, rows)):
        yield finding("labels-count-prompt", "In your batch, the loss counts the prompt too.")


def _rows_of(some: list[LabelRow], rows: list[LabelRow]) -> str:
    return f"In your batch, {len(some)} of {len(rows)} rows"
