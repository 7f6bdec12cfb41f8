"""The smallest task with two right outputs: half of the data is 00, and half is 11."""

import torch
from torch import Tensor

from ..network import Network
from ..tokens import END, START, Vocabulary
from .base import Batch, Task


class Twins(Task):
    name = "twins"
    source_vocabulary = Vocabulary(["twins"])
    target_vocabulary = Vocabulary("01")
    max_length = 3
    decoding = "sample"

    def __init__(self) -> None:
        source = self.source_vocabulary.encode(["twins"])
        pairs = [(source, [*self.target_vocabulary.encode(text), END]) for text in ("00", "11")]
        self.train = self.held_out = Batch.of(pairs)

    def is_right(self, source: list[int], output: list[int], target: list[int]) -> bool:
        return output in self.train.target.tolist()

    @torch.no_grad()
    def joint(self, model: Network) -> Tensor:
        """The model's probability of each string: row x₁, column x₂."""
        digits = self.target_vocabulary.encode("01")
        inputs = torch.tensor([[START, digit] for digit in digits])
        q = model(self.train.source, inputs).softmax(-1)[..., digits]
        return q[0, 0].unsqueeze(1) * q[:, 1]
