"""One set of measures for every task and every model, taken on held-out data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import torch
from torch import Tensor

from ..arithmetic.arguments import probability
from .alignment import aligned, edit_distance
from .decoding import generate
from .forcing import choose_inputs, masked_loss, shift_right, toss_coins
from .network import Network
from .tasks.base import Batch, Task
from .threads import one_thread
from .tokens import END, PAD, START


@dataclass(frozen=True)
class Scores:
    """The same weights on the same examples, forced and self-fed."""

    # Step against step, with greedy feedback.
    forced_loss: float  # nats per token
    self_fed_loss: float  # not a likelihood, so its exponential is no perplexity
    forced_accuracy: float
    self_fed_accuracy: float
    forced_recovery: float  # accuracy after a row's first error; NaN if no step follows one
    self_fed_recovery: float
    # Of free runs, decoded as the task is in use.
    success: float  # the share that the task judges right
    edit_distance: float  # edits a free run, to the reference
    mean_length: float
    repeats: float  # the share in which some 3-gram occurs twice
    # Accuracy and recovery again, after each greedy output is lined up with its target.
    forced_aligned_accuracy: float = math.nan
    self_fed_aligned_accuracy: float = math.nan
    forced_aligned_recovery: float = math.nan
    self_fed_aligned_recovery: float = math.nan

    @property
    def perplexity(self) -> float:
        return math.exp(self.forced_loss)

    @property
    def loss_gap(self) -> float:
        return self.self_fed_loss - self.forced_loss

    @property
    def accuracy_gap(self) -> float:
        """By position, so a right tail that is one place out counts as wrong."""
        return self.forced_accuracy - self.self_fed_accuracy

    @property
    def aligned_gap(self) -> float:
        """The further edits that self-feeding costs, for each token of the target."""
        return self.forced_aligned_accuracy - self.self_fed_aligned_accuracy


@dataclass(frozen=True)
class Pass:
    """A batch run against its targets under one ε."""

    loss: float
    right: Tensor  # (B, T)
    scored: Tensor  # (B, T); false on padding
    said: Tensor  # (B, T); the likeliest token at each step

    @property
    def outputs(self) -> list[list[int]]:
        """What each row said, for as many steps as its target has."""
        rows = zip(self.said.tolist(), self.scored.sum(1).tolist(), strict=True)
        return [said[:steps] for said, steps in rows]

    @property
    def accuracy(self) -> float:
        return self.right[self.scored].float().mean().item()

    @property
    def recovery(self) -> float:
        wrong = (~self.right).long()  # (B, T)
        after_first_error = wrong.cumsum(1) - wrong > 0  # (B, T)
        return self.right[after_first_error & self.scored].float().mean().item()


@torch.no_grad()
@one_thread()
def run_pass(model: Network, batch: Batch, epsilon: float, seed: int = 0) -> Pass:
    """Score each position, with greedy feedback wherever the coin withholds the true token."""
    state, true_inputs = model.encode(batch.source), shift_right(batch.target)
    generator = torch.Generator().manual_seed(seed)
    coins = toss_coins(true_inputs.shape, probability("epsilon", epsilon), generator)
    inputs = choose_inputs(model, state, true_inputs, coins)  # (B, T)
    logits, _ = model.decode(inputs, state)  # (B, T, V)
    # In use the output is over once the model has said END, so later steps cannot be right.
    running = (inputs == END).cumsum(1) == 0  # (B, T)
    said = logits.argmax(-1)  # (B, T)
    right = (said == batch.target) & running  # (B, T)
    return Pass(masked_loss(logits, batch.target).item(), right, batch.target != PAD, said)


def repeated_ngrams(tokens: Sequence[object], n: int) -> int:
    """How many n-grams have already occurred earlier in the sequence."""
    if n < 1:
        raise ValueError(f"n must be at least 1, but is {n}")
    ngrams = [tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1)]
    return len(ngrams) - len(set(ngrams))


@one_thread()
def evaluate(model: Network, task: Task, batch: Batch | None = None, seed: int = 0) -> Scores:
    """Forced and self-fed results for the same weights on the same examples."""
    task.check_model(model)
    batch = task.held_out if batch is None else batch
    forced, self_fed = run_pass(model, batch, 1.0), run_pass(model, batch, 0.0)
    outputs = greedy = generate(model, batch.source, task.max_length)
    if task.decoding != "argmax":
        outputs = generate(model, batch.source, task.max_length, choice=task.decoding, seed=seed)
    sources, targets = zip(*batch.pairs(), strict=True)
    forced_aligned, self_fed_aligned = aligned(forced.outputs, targets), aligned(greedy, targets)
    return Scores(
        forced_loss=forced.loss,
        self_fed_loss=self_fed.loss,
        forced_accuracy=forced.accuracy,
        self_fed_accuracy=self_fed.accuracy,
        forced_recovery=forced.recovery,
        self_fed_recovery=self_fed.recovery,
        forced_aligned_accuracy=forced_aligned.accuracy,
        self_fed_aligned_accuracy=self_fed_aligned.accuracy,
        forced_aligned_recovery=forced_aligned.recovery,
        self_fed_aligned_recovery=self_fed_aligned.recovery,
        success=fmean(map(task.is_right, sources, outputs, targets)),
        edit_distance=fmean(map(edit_distance, outputs, targets)),
        mean_length=fmean(len(output) - (END in output) for output in outputs),
        repeats=fmean(repeated_ngrams(output, 3) > 0 for output in outputs),
    )


def evaluate_null(model: Network, task: Task, batch: Batch | None = None, seed: int = 0) -> Scores:
    """The scores against references that the model itself has sampled, for which it is perfect."""
    batch = task.held_out if batch is None else batch
    drawn = generate(model, batch.source, task.max_length, choice="sample", seed=seed)
    pairs = [
        (source, reference)
        for (source, _), reference in zip(batch.pairs(), drawn, strict=True)
        if END in reference and not {PAD, START} & set(reference)  # others could not be scored
    ]
    if not pairs:
        raise ValueError("the model samples no output that ends, so train it first")
    return evaluate(model, task, Batch.of(pairs), seed)
