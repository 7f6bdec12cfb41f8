"""An LSTM encoder–decoder, with or without attention."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .network import Network
from .tasks.base import Task
from .threads import one_thread
from .tokens import PAD

Hidden = tuple[Tensor, Tensor]  # the LSTM's output and its cell, each (1, B, W)


class LSTMState(NamedTuple):
    hidden: Hidden
    memory: Tensor  # (B, S, W); the encoder's output at each source position
    padding: Tensor  # (B, S); true where the source is padding
    attention: Tensor | None = None  # where the last call looked: (B, T, S)


class EncoderDecoder(Network):
    def __init__(self, task: Task, width: int = 64, attention: bool = False, seed: int = 0) -> None:
        super().__init__()
        with torch.device("meta"):
            self.source_embedding = nn.Embedding(len(task.source_vocabulary), width // 2)
            self.target_embedding = nn.Embedding(len(task.target_vocabulary), width // 2)
            # With attention the encoder reads both ways, so each position knows what follows it.
            size = width // 2 if attention else width
            self.encoder = nn.LSTM(width // 2, size, batch_first=True, bidirectional=attention)
            self.decoder = nn.LSTM(width // 2, width, batch_first=True)
            self.combine = nn.Linear(2 * width, width) if attention else None
            self.output = nn.Linear(width, len(task.target_vocabulary))
        self.initialise(seed)
        self.symbols = task.source_vocabulary.symbols, task.target_vocabulary.symbols
        # A fixed width keeps a source's encoding the same whatever else is in its batch.
        self.source_width = task.longest_source

    @one_thread()
    def encode(self, source: Tensor) -> LSTMState:
        source = nn.functional.pad(source, (0, max(0, self.source_width - source.shape[1])))
        padding = source == PAD  # (B, S)
        memory, _ = self.encoder(self.source_embedding(source))  # (B, S, W)
        last = (~padding).sum(1) - 1  # (B,)
        context = memory[torch.arange(len(source)), last].unsqueeze(0)  # (1, B, W)
        return LSTMState((context, context), memory, padding)

    @one_thread()
    def decode(self, inputs: Tensor, state: LSTMState) -> tuple[Tensor, LSTMState]:
        embedded = self.target_embedding(inputs)  # (B, T) to (B, T, W/2)
        features, hidden = self._recur(embedded, state.hidden)  # (B, T, W)
        attention = None
        if self.combine is not None:
            match = features @ state.memory.transpose(1, 2)  # (B, T, S)
            match = match.masked_fill(state.padding.unsqueeze(1), -torch.inf)
            attention = match.softmax(-1)  # (B, T, S)
            read = attention @ state.memory  # (B, T, W)
            features = self.combine(torch.cat([features, read], -1)).tanh()  # (B, T, W)
        logits = self.output(features)  # (B, T, V)
        return logits, LSTMState(hidden, state.memory, state.padding, attention)

    def _recur(self, embedded: Tensor, hidden: Hidden) -> tuple[Tensor, Hidden]:
        if embedded.shape[1] > 1 or torch.is_grad_enabled():
            return self.decoder(embedded, hidden)
        return self._one_step(embedded, hidden)

    def _one_step(self, embedded: Tensor, hidden: Hidden) -> tuple[Tensor, Hidden]:
        """The same sums, without the set-up for a sequence, which is half of one step's time."""
        weights: Any = self.decoder.all_weights[0]
        output, cell = torch.lstm_cell(embedded[:, 0], (hidden[0][0], hidden[1][0]), *weights)
        return output[:, None], (output[None], cell[None])  # (B, 1, W), and twice (1, B, W)
