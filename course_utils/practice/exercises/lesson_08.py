"""The four pieces of a decoder: the shift, the masked loss, the coins and the free run."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from ...arithmetic.arguments import plain
from ...models.forcing import masked_loss, shift_right, toss_coins
from ...models.tokens import END, PAD, START, until_end
from ..comparing import is_number, leaves, same, shape
from ..exercise import Exercise, Wrong
from .slips import Function, must_not_overwrite


def with_first_column(token: int, rest: Tensor) -> Tensor:
    return torch.cat([torch.full((len(rest), 1), token), rest], dim=1)


def observe_loss(function: Function, logits: Tensor, target: Tensor) -> Any:
    """A loss with the right value must also have the right gradient, or it trains nothing."""
    ours, theirs = (logits.float().clone().requires_grad_() for _ in range(2))
    want, loss = masked_loss(ours, target), function(theirs, target.clone())
    if same(loss, want, 1e-4):
        if not (isinstance(loss, Tensor) and loss.requires_grad):
            raise Wrong("no-gradient")
        want.backward()
        loss.backward()
        if not same(theirs.grad, ours.grad, 1e-4):
            raise Wrong("no-gradient")
    return loss


def token_losses(logits: Tensor, target: Tensor) -> Tensor:
    """−log p at each position, and 0 on padding."""
    return cross_entropy(logits.transpose(1, 2), target, ignore_index=PAD, reduction="none")


def observe_coins(function: Function, size: tuple[int, int], epsilon: float) -> str:
    """Judge coins by how they fall over many calls, so that any way of drawing them passes."""
    generator = torch.Generator().manual_seed(0)
    calls = [plain(function(size, epsilon, generator)) for _ in range(600)]
    if any(shape(coins) != size or len(leaves(coins)) != math.prod(size) for coins in calls):
        small = shape(calls[0])
        if small in ((), (1,), (1, 1)) and isinstance(leaves(calls[0])[0], bool):
            raise Wrong("one-coin-a-batch")
        if small in (size[:1], (size[0], 1)):
            raise Wrong("one-coin-a-sentence")
        if small in (size[1:], (1, size[1])):
            raise Wrong("one-coin-a-step")
        raise Wrong(f"The result should be a table of shape {size}, with one coin in each place.")
    if not all(type(coin) in (bool, int, float) and coin in (0, 1) for coin in leaves(calls)):
        raise Wrong("Each entry should be True or False. Compare your random numbers with ε.")
    if fault := _fault_in(np.array(calls, dtype=bool), epsilon):
        raise Wrong(fault)
    return "fair and independent"


def _fault_in(coins: np.ndarray, epsilon: float) -> str | None:
    """`coins` is (calls, sentences, steps)."""

    def occurs(events: np.ndarray, chance: float) -> bool:
        # Six standard errors: fair coins fail about once in a billion.
        return abs(events.mean() - chance) <= 6 * math.sqrt(chance * (1 - chance) / events.size)

    if 0 < epsilon < 1:
        along_sentences = (coins == coins[:, :, :1]).all()
        down_the_batch = (coins == coins[:, :1]).all()
        if (coins == coins[:1]).all() and not (along_sentences and down_the_batch):
            return "same-coins-each-call"
        if along_sentences and down_the_batch and coins.any() and not coins.all():
            return "one-coin-a-batch"
        if along_sentences != down_the_batch:
            return "one-coin-a-sentence" if along_sentences else "one-coin-a-step"
    if not occurs(coins, epsilon):
        if occurs(coins, 1 - epsilon):
            return "epsilon-swapped"
        if occurs(coins, (1 + math.erf(epsilon / math.sqrt(2))) / 2):
            return "normal-draws"
        return f"{coins.mean():.0%} of your coins are True, and about {epsilon:.0%} should be."
    places = coins.reshape(len(coins), -1).T
    if not all(occurs(place, epsilon) for place in places):
        return "Some places come up True more often than others. Each should have the chance ε."
    agreement = epsilon**2 + (1 - epsilon) ** 2
    pairs = len(places) // 2
    if not occurs(places[: 2 * pairs : 2] == places[1 : 2 * pairs : 2], agreement):
        return "Neighbouring coins depend on each other. Each should be tossed on its own."
    return None


def shared_coins(rows: bool, columns: bool) -> Function:
    def toss(size: tuple[int, int], epsilon: float, generator: torch.Generator) -> Tensor:
        fewer = (size[0] if rows else 1, size[1] if columns else 1)
        return toss_coins(fewer, epsilon, generator).expand(size)

    return toss


def free_run(step: Function, state: Any, target: list[int]) -> list[int]:
    token, output = START, list[int]()
    while token != END and len(output) < 2 * len(target):
        logits, state = step(token, state)
        token = int(logits.argmax())
        output.append(token)
    return output


def observe_run(function: Function, the_model_says: list[int], target: list[int]) -> Any:
    """Run the loop on a scripted model, whose state is the tokens that it has been fed."""
    limit = 2 * len(target)
    script = [START, *the_model_says, *[3] * (limit + 1) ** 2]
    calls = 0

    def step(token: Any, state: tuple[int, ...]) -> tuple[Tensor, tuple[int, ...]]:
        nonlocal calls
        calls, token, t = calls + 1, plain(token), len(state)
        if not is_number(token):
            raise Wrong("`step` takes one token id. `int(logits.argmax())` turns logits into one.")
        if calls > (limit + 1) ** 2:  # enough for a loop that replays the prefix at each step
            raise Wrong("no-stop-at-end" if END in the_model_says else "no-length-limit")
        if token != script[t]:
            if t == 0:
                raise Wrong("state-not-carried" if calls > 1 else "run-without-start")
            if target[t - 1 : t] == [token]:
                raise Wrong("true-token-at-inference")
            raise Wrong(f"Step {t + 1} should be fed the token that step {t} found likeliest.")
        logits = one_hot(torch.tensor(script[t + 1]), max(script + target) + 1)
        return logits.float(), (*state, token)

    output = plain(function(step, (), target))
    if isinstance(output, list) and all(map(is_number, output)) and output != until_end(output):
        raise Wrong("no-stop-at-end")
    return output


def faulty_run(
    first: int = START,
    forced: bool = False,
    stops: bool = True,
    carries: bool = True,
    limited: bool = True,
) -> Function:
    def run(step: Function, state: Any, target: list[int]) -> list[int]:
        token, output = first, list[int]()
        while not (stops and END in output) and not (limited and len(output) == 2 * len(target)):
            logits, after = step(token, state)
            output.append(int(logits.argmax()))
            token = target[len(output) - 1] if forced else output[-1]
            state = after if carries else state
        return output

    return run


EXERCISES = {
    "shift_right": Exercise(
        shift_right,
        [{"target": [[7, 4, END]]}, {"target": [[5, 9, 3, END], [8, END, PAD, PAD]]}],
        {
            "no-shift": lambda target: target,
            "shifted-twice": lambda target: shift_right(shift_right(target)),
            "shifted-left": lambda target: torch.cat([target[:, 1:], 0 * target[:, :1]], dim=1),
            "shift-wraps-round": lambda target: target.roll(1, dims=1),
            "start-replaces-first": lambda target: with_first_column(START, target[:, 1:]),
            "start-missing": lambda target: with_first_column(PAD, target[:, :-1]),
            "last-column-kept": lambda target: with_first_column(START, target),
            "target-overwritten": lambda target: target.copy_(shift_right(target)),
        },
        convert=torch.tensor,
        observe=must_not_overwrite("target-overwritten"),
    ),
    "masked_loss": Exercise(
        masked_loss,
        [
            {"logits": [[[0, 0, 1, 3], [0, 1, 2, 0]]], "target": [[3, END]]},
            {
                "logits": [[[0, 1, 0, 2], [1, 0, 3, 1]], [[0, 0, 1, 4], [2, 0, 1, 1]]],
                "target": [[3, END], [END, PAD]],
            },
        ],
        {
            "padding-counted": lambda x, y: cross_entropy(x.transpose(1, 2), y),
            "padding-in-the-divisor": lambda x, y: token_losses(x, y).mean(),
            "softmax-twice": lambda x, y: masked_loss(x.softmax(-1), y),
            "sum-for-token-mean": lambda x, y: token_losses(x, y).sum(),
            "mean-of-row-means": lambda x, y: (
                token_losses(x, y).sum(1) / (y != PAD).sum(1)
            ).mean(),
            "end-masked": lambda x, y: masked_loss(x, y.masked_fill(y == END, PAD)),
            "softmax-over-steps": lambda x, y: (
                -x.log_softmax(1).gather(2, y[..., None])[y != PAD].mean()
            ),
            "sign": lambda x, y: -masked_loss(x, y),
            "no-gradient": lambda x, y: masked_loss(x, y).item(),
        },
        convert=torch.tensor,
        observe=observe_loss,
    ),
    "toss_coins": Exercise(
        toss_coins,
        [
            {"shape": (2, 3), "epsilon": 1.0},
            {"shape": (2, 3), "epsilon": 0.0},
            {"shape": (3, 4), "epsilon": 0.75},
        ],
        {
            "epsilon-swapped": lambda size, epsilon, g: toss_coins(size, 1 - epsilon, g),
            "one-coin-a-sentence": shared_coins(rows=True, columns=False),
            "one-coin-a-step": shared_coins(rows=False, columns=True),
            "one-coin-a-batch": shared_coins(rows=False, columns=False),
            "normal-draws": lambda size, epsilon, g: torch.randn(size, generator=g) < epsilon,
            "same-coins-each-call": lambda size, e, g: toss_coins(size, e, g.manual_seed(0)),
        },
        observe=observe_coins,
    ),
    "free_run": Exercise(
        free_run,
        [
            {"the_model_says": [7, END], "target": [7, END]},
            {"the_model_says": [5, 8, END], "target": [4, 8, END]},
            {"the_model_says": [6, 9, 9, END], "target": [6, END]},
            {"the_model_says": [4, 4, 4, 4, 4, 4], "target": [4, END]},
        ],
        {
            "true-token-at-inference": faulty_run(forced=True),
            "no-stop-at-end": faulty_run(stops=False),
            "no-length-limit": faulty_run(limited=False),
            "state-not-carried": faulty_run(carries=False),
            "run-without-start": faulty_run(first=PAD),
            "stops-with-the-target": lambda *given: free_run(*given)[: len(given[2])],
            "end-left-out": lambda *given: [t for t in free_run(*given) if t != END],
            "start-in-output": lambda *given: [START, *free_run(*given)],
        },
        convert=list,
        observe=observe_run,
    ),
}
