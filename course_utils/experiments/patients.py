"""The clinic's patients. Each is a sound pipeline with one method changed.

If you are doing lesson 14, do not read on: this file holds the answers.
"""

import inspect
import random
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from ..models.forcing import masked_loss, shift_right
from ..models.lstm import EncoderDecoder
from ..models.network import Network
from ..models.tasks.base import Batch, Task
from ..models.tokens import END, PAD, START, Prompt
from ..models.trainer import Pieces, Trainer
from ..models.transformer import Transformer
from ..support.waiting import progress
from .patient_tasks import reversal, running_total

PADDED_WIDTH = 64


class Patient:
    """A trained model that reverses digits, with the two paths that `diagnose` asks for."""

    cause = "nothing is wrong"

    def __init__(self, seed: int = 0) -> None:
        self.task = self.job()
        self.held_out = self.task.held_out
        self.pairs = [
            (Prompt(self.decode(source), source), target)
            for source, target in self.held_out.pairs()
        ]
        self.model = self.build(seed)
        pieces = Pieces(shift_right=self.forced_inputs, masked_loss=self.loss)
        trainer = Trainer(self.task, self.model, seed=seed, batch_size=32, pieces=pieces)
        for _ in progress(range(self.steps() // 10)):
            trainer.train(10)
            if self.is_good_enough():
                break
        self.model.requires_grad_(False)

    def __repr__(self) -> str:
        return "<a patient>"

    def job(self) -> Task:
        return reversal()

    def build(self, seed: int) -> Network:
        return EncoderDecoder(self.task, attention=True, seed=seed)

    def steps(self) -> int:
        return 500

    def is_good_enough(self) -> bool:
        return False  # so training runs to its end

    def forced_inputs(self, target: Tensor) -> Tensor:
        return shift_right(target)

    def loss(self, logits: Tensor, target: Tensor) -> Tensor:
        return masked_loss(logits, target)

    def first_token(self) -> int:
        return START

    def prepare(self, digits: str) -> list[int]:
        return self.task.source_vocabulary.encode(digits)

    def limit(self) -> int:
        return self.task.max_length

    def advance(self, fed: list[int], state: Any) -> tuple[Tensor, Any]:
        logits, new_state = self.model.decode(torch.tensor([fed]), state)
        return logits[0, -1], new_state

    def choose(self, logits: Tensor, said: list[int]) -> int:
        return int(logits.argmax())

    def predictions(self) -> list[list[int]]:
        return [self.generate(source, []) for source, _ in self.pairs]

    def counted(self, target: Tensor) -> Tensor:
        return target != PAD

    def score(self, source: list[int], target: list[int]) -> Tensor:
        return self.model(torch.tensor([source]), self.forced_inputs(torch.tensor([target])))[0]

    def generate(self, source: list[int], prefix: list[int]) -> list[int]:
        """Serving starts from the text, and has a loop of its own, as it would in a product."""
        state = self.model.encode(torch.tensor([self.prepare(self.decode(source))]))
        fed, said = [self.first_token(), *prefix], list(prefix)
        while END not in said and len(said) < self.limit():
            logits, state = self.advance(fed, state)
            fed = [self.choose(logits, said)]
            said += fed
        return said[len(prefix) :]

    def decode(self, ids: list[int]) -> str:
        return "".join(self.task.target_vocabulary.decode(ids))

    def validation_loss(self) -> float:
        source, target = self.held_out.source, self.held_out.target
        return self.loss(self.model(source, self.forced_inputs(target)), target).item()

    def forced_accuracy(self) -> float:
        source, target = self.held_out.source, self.held_out.target
        said = self.model(source, self.forced_inputs(target)).argmax(-1)
        return (said == target)[target != PAD].float().mean().item()

    def reported_accuracy(self) -> float:
        """What the owner's evaluation says of the generated tokens."""
        said, target = _table(self.predictions()), _table([target for _, target in self.pairs])
        return (said == target)[self.counted(target)].float().mean().item()

    def faulty_lines(self) -> list[tuple[str, str]]:
        """The source of each method that makes the fault, and of the one that it replaces."""
        kind = type(self)
        if kind.cause == Patient.cause:
            return []
        return [
            (inspect.getsource(method), inspect.getsource(getattr(kind.__base__, name)))
            for name, method in vars(kind).items()
            if inspect.isfunction(method)
        ]


class Adder(Patient):
    """Also sound: a transformer that writes running totals."""

    def job(self) -> Task:
        return running_total()

    def build(self, seed: int) -> Network:
        return Transformer(self.task, width=32, causal=True, seed=seed)

    def steps(self) -> int:
        return 300


class LongReverser(Patient):
    """Also sound. Its sources are longer, and full of doubled digits."""

    def job(self) -> Task:
        return reversal(digits=16, longest_run=2)


class NotShifted(Patient):
    cause = "the targets are not shifted"

    def forced_inputs(self, target: Tensor) -> Tensor:
        inputs = target.clone()
        inputs[:, 0] = START
        return inputs


class ShiftedTwice(Patient):
    cause = "the labels are shifted twice"

    def loss(self, logits: Tensor, target: Tensor) -> Tensor:
        return masked_loss(logits[:, :-1], target[:, 1:])


class NoCausalMask(Adder):
    cause = "there is no causal mask"

    def build(self, seed: int) -> Network:
        return Transformer(self.task, width=32, causal=False, seed=seed)


class EndMasked(Adder):
    cause = "the end token is left out of the loss"

    def loss(self, logits: Tensor, target: Tensor) -> Tensor:
        return masked_loss(logits, target.masked_fill(target == END, PAD))


class SourceLost(Adder):
    cause = "the source does not reach the decoder"

    def build(self, seed: int) -> Network:
        class Model(Transformer):
            def encode(self, source: Tensor) -> Any:
                return super().encode(torch.ones_like(source[:, :1]))

        return Model(self.task, width=32, causal=True, seed=seed)


class WrongStart(Adder):
    cause = "generation starts from another token than training did"

    def first_token(self) -> int:
        return PAD


class OtherPreparation(Patient):
    cause = "the text is prepared differently when serving"

    def prepare(self, digits: str) -> list[int]:
        return [END + 1 + "1234567890".index(digit) for digit in digits]


class StateDropped(Patient):
    cause = "generation does not carry its state along"

    def advance(self, fed: list[int], state: Any) -> tuple[Tensor, Any]:
        logits, new_state = self.model.decode(torch.tensor([fed]), state)
        return logits[0, -1], state


class CutShort(Adder):
    cause = "the length limit is too low"

    def limit(self) -> int:
        return 9


class RepeatsBanned(Adder):
    cause = "generation may not repeat itself"

    def choose(self, logits: Tensor, said: list[int]) -> int:
        banned = [second for first, second in pairwise(said) if first == said[-1]]
        return int(logits.index_fill(0, torch.tensor(banned).long(), -torch.inf).argmax())


class ExposureBias(Adder):
    cause = "real exposure bias: its errors compound"

    def is_good_enough(self) -> bool:
        # No bug. It still slips now and then, and adds to the wrong total ever after.
        return self.forced_accuracy() > 0.85


class SlipsOutOfLine(LongReverser):
    cause = "it drops or adds a token, and is right after that"

    def is_good_enough(self) -> bool:
        # No bug. It still miscounts a doubled digit now and then, but keeps its place.
        return self.forced_accuracy() > 0.975


class Undertrained(Patient):
    cause = "too little training"

    def steps(self) -> int:
        return 30


class ForcedEvaluation(ExposureBias):
    cause = "forcing is left on in evaluation"

    def predictions(self) -> list[list[int]]:
        return [self.score(source, target).argmax(-1).tolist() for source, target in self.pairs]


class PaddingCounted(Undertrained):
    cause = "padding is counted in the accuracy"

    def counted(self, target: Tensor) -> Tensor:
        return torch.ones_like(target, dtype=torch.bool)


KINDS = [
    *(ForcedEvaluation, PaddingCounted),
    *(NotShifted, ShiftedTwice, NoCausalMask, EndMasked, SourceLost),
    *(WrongStart, OtherPreparation, StateDropped, CutShort, RepeatsBanned),
    *(ExposureBias, SlipsOutOfLine, Undertrained, Patient),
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
