"""A small decoder-only transformer. The source is its prompt, and the target follows."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from .network import Network
from .tasks.base import Task
from .threads import one_thread
from .tokens import PAD

HEADS = 4


class TransformerState(NamedTuple):
    past: list[Tensor | None]  # (B, R, 2W) a layer: keys and values of the R tokens read so far
    readable: Tensor  # (B, R); false on the source's padding
    steps: int  # how many decoder inputs have been read


def causal_mask(steps: int) -> Tensor:
    """Row t is true in the columns that step t may read: its own input, and the earlier ones."""
    return torch.ones(steps, steps, dtype=torch.bool).tril()  # (T, T)


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.key_and_value = nn.Linear(width, 2 * width)
        self.mix = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor, past: Tensor | None, may_read: Tensor) -> tuple[Tensor, Tensor]:
        normed = self.norm(x)  # (B, T, W)
        new = self.key_and_value(normed)  # (B, T, 2W)
        past = new if past is None else torch.cat([past, new], dim=1)  # (B, R + T, 2W)
        # The query is (B, HEADS, T, W/HEADS). The key and the value have R + T in place of T.
        query, key, value = (
            part.unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for part in (self.query(normed), *past.chunk(2, dim=-1))
        )
        read = scaled_dot_product_attention(query, key, value, may_read.unsqueeze(1))  # as query
        x = x + self.mix(read.transpose(1, 2).flatten(2))  # (B, T, W)
        return x + self.feed_forward(x), past


class Transformer(Network):
    """`causal=False` leaves out the causal mask, to show what goes wrong without it."""

    def __init__(self, task: Task, width: int = 48, seed: int = 0, causal: bool = True) -> None:
        super().__init__()
        if width < HEADS or width % HEADS:
            raise ValueError(f"width must be a positive multiple of {HEADS}, but is {width}")
        self.causal = causal
        # Room for a whole forced prefix and a whole free run after it.
        positions = max(task.longest_source, 2 * task.max_length) + 1
        with torch.device("meta"):
            self.source_embedding = nn.Embedding(len(task.source_vocabulary), width)
            self.target_embedding = nn.Embedding(len(task.target_vocabulary), width)
            self.source_position = nn.Embedding(positions, width)
            self.target_position = nn.Embedding(positions, width)
            self.layers = nn.ModuleList([Layer(width), Layer(width)])
            self.norm = nn.LayerNorm(width)
            self.output = nn.Linear(width, len(task.target_vocabulary))
        self.initialise(seed)
        self.symbols = task.source_vocabulary.symbols, task.target_vocabulary.symbols

    @one_thread()
    def encode(self, source: Tensor) -> TransformerState:
        """The source is known in full, so each of its tokens may read all the others."""
        x = self.source_embedding(source) + _rows(self.source_position, 0, source.shape[1])
        readable = source != PAD  # (B, S)
        _, past = self._read(x, [None] * len(self.layers), readable.unsqueeze(1))
        return TransformerState(past, readable, 0)

    @one_thread()
    def decode(self, inputs: Tensor, state: TransformerState) -> tuple[Tensor, TransformerState]:
        rows, steps = inputs.shape  # B, T
        x = self.target_embedding(inputs) + _rows(self.target_position, state.steps, steps)
        among_new = causal_mask(steps) if self.causal else torch.ones(steps, steps).bool()
        earlier = state.readable.unsqueeze(1).expand(-1, steps, -1)  # (B, T, R)
        may_read = torch.cat([earlier, among_new.expand(rows, -1, -1)], dim=2)  # (B, T, R + T)
        x, past = self._read(x, state.past, may_read)  # x is (B, T, W)
        logits = self.output(self.norm(x))  # (B, T, V)
        return logits, TransformerState(past, may_read[:, -1], state.steps + steps)

    def _read(
        self, x: Tensor, past: list[Tensor | None], may_read: Tensor
    ) -> tuple[Tensor, list[Tensor | None]]:
        past = list(past)
        for index, layer in enumerate(self.layers):
            x, past[index] = layer(x, past[index], may_read)
        return x, past


def _rows(positions: nn.Embedding, first: int, count: int) -> Tensor:
    if first + count > positions.num_embeddings:
        raise ValueError(
            f"this model reads at most {positions.num_embeddings} tokens, but got {first + count}"
        )
    return positions.weight[first : first + count]  # (count, W)
