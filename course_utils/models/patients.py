"""The clinic's patients. Each is the sound pipeline below with one method changed.

If you are doing lesson 14, do not read on: this file holds the answers.
"""

import inspect
import random
from functools import cache

import torch
from torch import Tensor

from .forcing import masked_loss, shift_right
from .lstm import EncoderDecoder
from .network import Network
from .tasks.base import Batch
from .tasks.reversal import Reversal
from .tokens import END, PAD, START
from .trainer import Pieces, Trainer
from .transformer import Transformer

PAIRS = 150
PADDED_WIDTH = 64


@cache
def reversal() -> Reversal:
    return Reversal(shortest=8, longest=12)


class Patient:
    """A trained model that reverses digits, with the two paths that `diagnose` asks for."""

    cause = "nothing is wrong"

    def __init__(self, seed: int = 0) -> None:
        self.task = reversal()
        self.held_out = self.task.held_out.take(slice(PAIRS))
        self.pairs = self.held_out.pairs()
        self.model = self.build(seed)
        pieces = Pieces(shift_right=self.forced_inputs)
        Trainer(self.task, self.model, seed=seed, batch_size=32, pieces=pieces).train(self.steps())
        self.model.requires_grad_(False)

    def __repr__(self) -> str:
        return "<a patient>"

    def build(self, seed: int) -> Network:
        return EncoderDecoder(self.task, attention=True, seed=seed)

    def steps(self) -> int:
        return 800

    def forced_inputs(self, target: Tensor) -> Tensor:
        return shift_right(target)

    def first_token(self) -> int:
        return START

    def prepare(self, digits: str) -> list[int]:
        return self.task.source_vocabulary.encode(digits)

    def predictions(self) -> list[list[int]]:
        return [self.generate(source, []) for source, _ in self.pairs]

    def counted(self, target: Tensor) -> Tensor:
        return target != PAD

    def score(self, source: list[int], target: list[int]) -> Tensor:
        return self.model(torch.tensor([source]), self.forced_inputs(torch.tensor([target])))[0]

    def generate(self, source: list[int], prefix: list[int]) -> list[int]:
        """Serving starts from the text, and has a loop of its own, as it would in a product."""
        digits = "".join(self.task.source_vocabulary.decode(source))
        state = self.model.encode(torch.tensor([self.prepare(digits)]))
        fed, output = [self.first_token(), *prefix], list[int]()
        while END not in output and len(output) < self.task.max_length:
            logits, state = self.model.decode(torch.tensor([fed]), state)
            fed = [int(logits[0, -1].argmax())]
            output += fed
        return output

    def validation_loss(self) -> float:
        source, target = self.held_out.source, self.held_out.target
        return masked_loss(self.model(source, self.forced_inputs(target)), target).item()

    def reported_accuracy(self) -> float:
        """What the owner's evaluation says of the generated tokens."""
        said, target = _table(self.predictions()), _table([target for _, target in self.pairs])
        return (said == target)[self.counted(target)].float().mean().item()

    def faulty_lines(self) -> list[tuple[str, str]]:
        """The source of each method that differs from the sound pipeline, and of the sound one."""
        changed = [name for name, value in vars(type(self)).items() if inspect.isfunction(value)]
        return [
            (
                inspect.getsource(getattr(type(self), name)),
                inspect.getsource(getattr(Patient, name)),
            )
            for name in changed
        ]


class NotShifted(Patient):
    cause = "the targets are not shifted"

    def forced_inputs(self, target: Tensor) -> Tensor:
        return target


class NoCausalMask(Patient):
    cause = "there is no causal mask"

    def build(self, seed: int) -> Network:
        return Transformer(self.task, width=32, causal=False, seed=seed)


class WrongStart(Patient):
    cause = "generation starts from another token than training did"

    def first_token(self) -> int:
        return END


class OtherPreparation(Patient):
    cause = "the text is prepared differently when serving"

    def prepare(self, digits: str) -> list[int]:
        return [END + 1 + "1234567890".index(digit) for digit in digits]


class ExposureBias(Patient):
    cause = "real exposure bias"

    def build(self, seed: int) -> Network:
        # No bug. Without attention it leans on its prefix to keep its place in the source.
        return EncoderDecoder(self.task, attention=False, seed=seed)

    def steps(self) -> int:
        return 1200


class Undertrained(Patient):
    cause = "too little training"

    def steps(self) -> int:
        return 25


class ForcedEvaluation(ExposureBias):
    cause = "forcing is left on in evaluation"

    def predictions(self) -> list[list[int]]:
        return [self.score(source, target).argmax(-1).tolist() for source, target in self.pairs]


class PaddingCounted(Undertrained):
    cause = "padding is counted in the accuracy"

    def counted(self, target: Tensor) -> Tensor:
        return torch.ones_like(target, dtype=torch.bool)


KINDS = [
    *(NotShifted, NoCausalMask, WrongStart, OtherPreparation, ForcedEvaluation, PaddingCounted),
    *(ExposureBias, Undertrained, Patient),
]


def deal(count: int = 3, seed: int | None = None) -> list[Patient]:
    """Train patients of different kinds. With no seed, each deal is new."""
    if not 1 <= count <= len(KINDS):
        raise ValueError(f"count must be from 1 to {len(KINDS)}, but is {count}")
    dealer = random.Random(seed)
    return [kind(seed=dealer.randrange(5)) for kind in dealer.sample(KINDS, count)]


def _table(rows: list[list[int]]) -> Tensor:
    padded = Batch.of([(row, row) for row in rows]).target
    return torch.nn.functional.pad(padded, (0, PADDED_WIDTH - padded.shape[1]))
