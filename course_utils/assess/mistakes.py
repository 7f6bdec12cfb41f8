"""The mistakes that several lessons share, or that the drills and every check know."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arithmetic import expected_loss, loss_gap, sequence_loss, step_losses
from .parts import Advice, Mistake

Function = Callable[..., Any]

PRINTS = Advice(
    "Your answer prints the result, so the check receives `None`. Give it the value itself: "
    "`return` it from a function, or assign it without `print`.",
    "How an exercise works",
    "00",
)
RETURNS_NOTHING = Advice(
    "Your function ends without a value. Its last step should be a `return`.",
    "How an exercise works",
    "00",
)
TYPED_AS_TEXT = Advice(
    "The quotes turn your answer into text. Type a decimal number without quotes, such as `1.5`.",
    "How an exercise works",
    "00",
)
DECIMAL_COMMA = Advice(
    "Python reads a comma as two separate numbers. Use a point for the decimals, such as `1.5`.",
    "How an exercise works",
    "00",
)
TRUTH_VALUE = "Your answer is `True` or `False`, and the question asks for a number."
NOT_CALLED = Advice(
    "Your answer is a function, and not its result. Call it with brackets, as in `x.sum()`.",
    "How an exercise works",
    "00",
)
COARSE_ROUNDING = Advice(
    "Your answer is close, but you rounded too early. Keep at least three decimal places in every "
    "calculation.",
    "How an exercise works",
    "00",
)
NOT_A_NUMBER = Advice(
    "The result holds NaN, “not a number”. It comes from a step such as 0 / 0, 0 × inf, inf − "
    "inf or the log of a negative number.",
    "How an exercise works",
    "00",
)
LOG_BASE_10 = Advice(
    "Your answer is the base-10 logarithm. The course uses the natural one: `ln` on a calculator, "
    "`np.log` in Python.",
    "The loss of one step",
    "01",
)
LOG_BASE_2 = Advice(
    "Your answer is the base-2 logarithm, which gives bits. The course uses the natural one, "
    "`np.log`, which gives nats.",
    "The loss of one step",
    "01",
)
SIGN = Advice(
    "The sign is wrong. The log of a probability is negative, so the loss is −log p.",
    "The loss of one step",
    "01",
)
FAVOURITE_TOKEN = Advice(
    "Your answer uses the probability of the model's likeliest token. The loss uses the "
    "probability of the true token.",
    "The loss of one step",
    "01",
)
MEAN_FOR_SUM = Advice(
    "Your answer is the mean over the steps, and the question asks for the sum.",
    "The loss of a sequence",
    "01",
)
SUMMED_PROBABILITIES = Advice(
    "Your answer adds up the probabilities. Turn each into a loss first, and add the losses.",
    "The loss of a sequence",
    "01",
)
LOG_OF_SUM = Advice(
    "Your answer takes the log of the sum of the probabilities. Take the log of each probability "
    "first, and then add the logs.",
    "The loss of a sequence",
    "01",
)
NO_LOG = Advice(
    "Your answer is still a probability. The loss is its negative logarithm.",
    "The loss of a sequence",
    "01",
)
EPSILON_SWAPPED = Advice(
    "ε and 1 − ε have changed places. ε is the chance of being fed the true token.",
    "The teacher-forcing ratio ε",
    "01",
)
GAP_REVERSED = Advice(
    "You subtracted in the wrong order. The gap is the self-fed loss minus the forced loss, so it "
    "is positive when self-feeding is worse.",
    "Example 3: measuring the harm",
    "02",
)
GAP_AS_RATIO = Advice(
    "Your answer is the ratio of the two losses. The gap is their difference.",
    "Example 3: measuring the harm",
    "02",
)
GAP_OF_PROBABILITIES = Advice(
    "Your answer subtracts probabilities. The gap is a difference of losses, so take −log p first.",
    "Example 3: measuring the harm",
    "02",
)
NO_BASELINE = Advice(
    "Your answer is the self-fed loss itself. Subtract the forced loss from it to get the gap.",
    "Example 3: measuring the harm",
    "02",
)
GAP_PER_TOKEN = Advice(
    "Your answer is the mean gap per token. The question asks for the total gap of the whole "
    "sequence.",
    "Example 3: measuring the harm",
    "02",
)
PLAIN_AVERAGE = Advice(
    "Your answer is the plain average of the two losses, which is right only at ε = 0.5. Multiply "
    "each loss by its probability.",
    "Example 4: a coin decides",
    "03",
)
ONE_BRANCH = Advice(
    "Your answer counts only one side of the coin. The expected loss adds the terms of both sides.",
    "Example 4: a coin decides",
    "03",
)
POWER_BRACKETS = Advice(
    "Python calculates `**` first. If the exponent contains a calculation, put it in "
    "brackets: `a ** (b + c)`.",
    "One coin for each token",
    "03",
)
EPSILON_AT_ONE_TOKEN = Advice(
    "Your answer multiplies the loss by a probability. With one token there is no coin to toss, "
    "so the whole loss counts.",
    "Example 5: an output of one token",
    "04",
)
MIN_FOR_MAX = Advice(
    "Your answer takes the smaller of the value and the floor. A floor stops a value from going "
    "lower, so take the larger of the two, with `max`.",
    "Example 6: a probability near zero",
    "04",
)
SUM_FOR_MEAN = Advice(
    "Your answer uses the total loss, which grows with length. Divide by the number of tokens "
    "first.",
    "Example 7: a translation",
    "05",
)
EXP_LEFT_OUT = Advice(
    "Your answer is the loss per token. One step is missing: take its exponential.",
    "Perplexity",
    "05",
)
TYPICAL_P_FOR_PERPLEXITY = Advice(
    "Your answer is exp(−mean loss). The perplexity is 1 divided by that number.",
    "Perplexity",
    "05",
)
AVERAGED_PROBABILITIES = Advice(
    "Your answer averages the probabilities themselves. Take the loss of each probability first, "
    "and average the losses.",
    "Perplexity",
    "05",
)
EPOCH_OFF_BY_ONE = Advice(
    "Your answer is one epoch too early or too late. Epochs count from 0, so ε has fallen k times "
    "at epoch k.",
    "Example 8: a straight line with a floor",
    "06",
)
SOLVED_FOR_ZERO = Advice(
    "Your answer is the epoch at which the line would reach 0. The line meets the floor before "
    "that.",
    "Example 8: a straight line with a floor",
    "06",
)
FLOOR_AS_DISTANCE = Advice(
    "Your answer uses the floor as the distance that ε falls. ε starts at 1 and falls to the "
    "floor, so the distance is 1 − floor.",
    "Example 8: a straight line with a floor",
    "06",
)
FLOOR_AS_CEILING = Advice(
    "Your answer takes the smaller of the line and the floor, as `min` does. ε is the larger of "
    "the two, so use `max`.",
    "Example 8: a straight line with a floor",
    "06",
)
PADDING_COUNTED = Advice(
    "The padding is counted as if it were real tokens. Leave out every position whose target is "
    "`PAD`.",
    "The masked loss",
    "08",
)
PADDING_IN_THE_DIVISOR = Advice(
    "The padding is left out of the sum, but you still divide by all the positions. Divide by the "
    "number of real tokens.",
    "The masked loss",
    "08",
)
MEAN_OF_ROW_MEANS = Advice(
    "Your answer averages each row first, so a token in a short row has a larger effect. Take one "
    "mean over the tokens of the whole batch.",
    "The masked loss",
    "08",
)
END_MASKED = Advice(
    "Your answer leaves out the end token too. Saying “stop” is a real prediction, so it is "
    "scored.",
    "The masked loss",
    "08",
)
IDS_AS_FLOATS = Advice(
    "Token ids must be integers, but your tensor holds floats. `torch.zeros` and `torch.ones` "
    "make floats unless you pass `dtype=torch.long`. `torch.Tensor` with a capital T also makes "
    "floats.",
    "Tokens in a tensor",
    "08",
)
IDS_NOT_LONG = Advice(
    "The ids are right, but `cross_entropy` and `nn.Embedding` need them as `torch.long`. Leave "
    "out your `dtype=`, or call `.long()`.",
    "Tokens in a tensor",
    "08",
)
IDS_NOT_A_TENSOR = Advice(
    "Token ids are a tensor of integers, and yours is not a tensor. `torch.tensor(...)` makes one "
    "from a list.",
    "Tokens in a tensor",
    "08",
)
LONG_PRODUCT = Advice(
    "Your answer multiplies the probabilities first. That is right on paper, but a long product "
    "rounds to 0. Take the logs first, and add.",
    "The loss of a sequence",
    "01",
)
COUNT_FOR_SHARE = Advice(
    "Your answer is a count. Divide it by the total number, to get a fraction between 0 and 1.",
    "Write the measures",
    "09",
)
PERCENT_FOR_SHARE = Advice(
    "Your answer is a percentage. Give it as a fraction, so that 100% is 1.",
    "Write the measures",
    "09",
)


def log_slips(right: Function, sign: Advice = SIGN) -> list[Mistake]:
    """For a result that is a sum of logarithms, a wrong base or sign is a constant factor."""

    def scaled(factor: float) -> Function:
        return lambda *inputs: factor * np.asarray(right(*inputs))

    return [
        Mistake(scaled(1 / math.log(10)), LOG_BASE_10),
        Mistake(scaled(1 / math.log(2)), LOG_BASE_2),
        Mistake(scaled(-1), sign),
    ]


def clamped_total(p: Any, floor: float) -> float:
    return step_losses(p, floor).sum()


def perplexity(p: Any) -> float:
    return np.exp(step_losses(p).mean())


def floor_epoch(rate: float, floor: float) -> float:
    return (1 - floor) / rate


# For an exercise of unit 1, and for the drill of the same kind.
IN_A_TOTAL = [
    *log_slips(sequence_loss),
    Mistake(lambda p: step_losses(p).mean(), MEAN_FOR_SUM),
    Mistake(lambda p: p.sum(), SUMMED_PROBABILITIES),
    Mistake(lambda p: -np.log(p.sum()), LOG_OF_SUM),
    Mistake(lambda p: p.prod(), NO_LOG),
]
IN_A_GAP = [
    *log_slips(loss_gap, sign=GAP_REVERSED),
    Mistake(lambda forced, own: sequence_loss(own) / sequence_loss(forced), GAP_AS_RATIO),
    Mistake(lambda forced, own: loss_gap(forced, own) / len(own), GAP_PER_TOKEN),
    Mistake(lambda forced, own: (forced - own).sum(), GAP_OF_PROBABILITIES),
    Mistake(lambda forced, own: sequence_loss(own), NO_BASELINE),
]
IN_A_MIXTURE = [
    Mistake(lambda truth, own, epsilon: expected_loss(truth, own, 1 - epsilon), EPSILON_SWAPPED),
    Mistake(lambda truth, own, epsilon: (truth + own) / 2, PLAIN_AVERAGE),
    Mistake(lambda truth, own, epsilon: epsilon * truth, ONE_BRANCH),
    Mistake(lambda truth, own, epsilon: (1 - epsilon) * own, ONE_BRANCH),
]
IN_A_CLAMP = [
    *log_slips(clamped_total),
    Mistake(lambda p, floor: step_losses(np.minimum(p, floor)).sum(), MIN_FOR_MAX),
]
IN_A_PERPLEXITY = [
    Mistake(lambda p: np.exp(sequence_loss(p)), SUM_FOR_MEAN),
    Mistake(lambda p: step_losses(p).mean(), EXP_LEFT_OUT),
    Mistake(lambda p: 1 / perplexity(p), TYPICAL_P_FOR_PERPLEXITY),
    Mistake(lambda p: 1 / p.mean(), AVERAGED_PROBABILITIES),
    Mistake(lambda p: np.exp(-np.log10(p).mean()), LOG_BASE_10),
]
IN_A_FLOOR_EPOCH = [
    Mistake(lambda rate, floor: floor_epoch(rate, floor) + 1, EPOCH_OFF_BY_ONE),
    Mistake(lambda rate, floor: floor_epoch(rate, floor) - 1, EPOCH_OFF_BY_ONE),
    Mistake(lambda rate, floor: 1 / rate, SOLVED_FOR_ZERO),
    Mistake(lambda rate, floor: floor / rate, FLOOR_AS_DISTANCE),
]
