"""One trainer for every task and every model: an iterator that reads ε afresh at each step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import torch
from torch import Tensor

from ..arithmetic.arguments import probability
from ..support.waiting import progress
from . import forcing
from .network import Network
from .tasks.base import Batch, Choice, Task
from .threads import one_thread

Schedule = Callable[[int], Any]  # from the number of steps already taken to ε
Objective = Callable[[Network, Task, Batch, torch.Generator], Tensor]  # see objectives.py


@dataclass(frozen=True)
class Pieces:
    """The parts of a step that a lesson may swap for its own."""

    shift_right: Callable[..., Tensor] = forcing.shift_right
    toss_coins: Callable[..., Tensor] = forcing.toss_coins
    choose_inputs: Callable[..., Tensor] = forcing.choose_inputs
    masked_loss: Callable[..., Tensor] = forcing.masked_loss


class Step(NamedTuple):
    number: int
    epsilon: float
    loss: float


class Trainer:
    def __init__(
        self,
        task: Task,
        model: Network,
        *,
        epsilon: float | Schedule = 1.0,
        feedback: Choice = "argmax",
        seed: int = 0,
        batch_size: int = 64,
        learning_rate: float = 5e-3,
        pieces: Pieces | None = None,
        objective: Objective | None = None,  # a loss in place of the usual one
    ) -> None:
        if feedback not in get_args(Choice):
            raise ValueError(f"feedback must be 'argmax' or 'sample', but is {feedback!r}")
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, but is {batch_size}")
        task.check()
        task.check_model(model)
        self.task, self.model, self.pieces = task, model, pieces or Pieces()
        self.epsilon, self.feedback, self.batch_size = epsilon, feedback, batch_size
        self.objective, self.steps_taken = objective, 0
        self.current_epsilon()  # a bad ε is refused now, not at the first step
        # Two generators, so that runs with different ε still see the same batches.
        self.batch_generator = torch.Generator().manual_seed(2 * seed)
        self.coin_generator = torch.Generator().manual_seed(2 * seed + 1)
        self.weights = list(model.parameters())
        self.optimiser = torch.optim.Adam(self.weights, lr=learning_rate, fused=True)

    def current_epsilon(self) -> float:
        setting = self.epsilon
        value = probability("epsilon", setting(self.steps_taken) if callable(setting) else setting)
        if self.objective and value != 1:
            raise ValueError(f"an objective chooses its own inputs, so epsilon cannot be {value}")
        return value

    def loss(self, batch: Batch, epsilon: float) -> Tensor:
        """Choose the inputs first, then make one ordinary forced pass over them."""
        if self.objective:
            return self.objective(self.model, self.task, batch, self.coin_generator)
        state = self.model.encode(batch.source)  # from (B, S)
        true_inputs = self.pieces.shift_right(batch.target)  # (B, T)
        coins = self.pieces.toss_coins(tuple(true_inputs.shape), epsilon, self.coin_generator)
        inputs = self.pieces.choose_inputs(
            self.model, state, true_inputs, coins, self.feedback, self.coin_generator
        )
        logits, _ = self.model.decode(inputs, state)  # (B, T) to (B, T, V)
        return self.pieces.masked_loss(logits, batch.target)  # one number

    def __iter__(self) -> "Trainer":
        return self

    @one_thread()
    def __next__(self) -> Step:
        epsilon = self.current_epsilon()
        examples = self.task.train
        rows = torch.randint(len(examples), (self.batch_size,), generator=self.batch_generator)
        loss = self.loss(examples.take(rows), epsilon)  # rows is (B,)
        if not loss.isfinite():
            raise FloatingPointError(f"the loss is {loss.item()} at step {self.steps_taken + 1}")
        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0, foreach=True)
        self.optimiser.step()
        self.steps_taken += 1
        return Step(self.steps_taken, epsilon, loss.item())

    def train(self, steps: int) -> list[Step]:
        taken = []
        for _ in progress(range(steps)):  # in a comprehension, an error would leave the bar up
            taken.append(next(self))
        return taken
