# %% [markdown]
# # 08 · Write the decoder
#
# **Which line of real code does the teacher forcing?**
#
# Until now, we gave you the probabilities. In this lesson a real network produces them. You will
# write four small functions, and use them to train and run that network. We use the library
# PyTorch, but you need no experience of it. The lesson takes about <!--time 08-->2 hours<!---->.

# %%
import torch
from torch import nn
from torch.nn.functional import cross_entropy

import course_utils as course
from course_utils import models, plots, yours_or_ours
from course_utils.models import END, PAD, START

course.keep_your_work()
torch.set_num_threads(1)  # a network this small runs fastest on one processor core

# %% for_specs=true
import math

import numpy as np
from torch.nn.functional import one_hot

from course_utils.arithmetic.arguments import plain
from course_utils.assess import Advice, Exercise, Mistake, MultipleChoice, Wrong, mistakes
from course_utils.assess.comparing import is_number, leaves, same, shape
from course_utils.assess.observing import ids_from, must_not_overwrite, trainable_loss
from course_utils.models.tokens import until_end

# %% [markdown]
# ## Tokens in a tensor
#
# The task is to read some digits and write them backwards. Each digit is a token. The list of all
# tokens is the **vocabulary**, and a token's **id** is its position in that list. The list begins
# with three special tokens: `PAD` (explained below), the start token `START` and the end token
# `END`. The digit 0 therefore has the id 3.

# %%
task = models.Reversal()
print(f"PAD = {PAD}, START = {START}, END = {END}")
for digits in ("538467", "902"):
    source, target = task.pair(digits)
    print(f"{digits:>6}: source ids {source}, target ids {target}")

# %% [markdown]
# We train on a **batch** of several examples, with one example in each row. Rows must be equally
# long, so we fill short rows with the token `PAD`. This is **padding**. We call all other tokens
# *real* tokens.

# %%
targets = torch.tensor([[10, 9, 7, 11, 6, 8, END], [5, 3, 12, END, PAD, PAD, PAD]])
print("shape (batch, steps):", tuple(targets.shape))
print("the first step of each row:", targets[:, 0])
print("the real tokens:", targets[targets != PAD])

# %% [markdown]
# A **tensor** is PyTorch's version of a numpy array. It also remembers how it was computed, so that
# PyTorch can find gradients. You will need these tools.
#
# | to do this | write |
# |---|---|
# | fill a table with 7s | `torch.full((2, 3), 7)` |
# | join tables side by side (`dim` is numpy's `axis`) | `torch.cat([a, b], dim=1)` |
# | find the position of the largest entry (`dim=-1` is the last axis) | `a.argmax(dim=-1)` |
# | turn 2 rows of 7 steps into one list of 14 steps | `a.flatten(0, 1)` |
# | take entries from `a` where the table `c` is `True`, and from `b` elsewhere | `torch.where(c, a, b)` |
# | draw numbers between 0 and 1 from a random number generator, called `generator` | `torch.rand((2, 3), generator=generator)` |
# | make a copy | `a.clone()` |
# | turn `True` and `False` into numbers | `a.float()`, or `a.long()` for integers |
# | get a Python number or a numpy array, without its gradient | `a.item()`, or `a.detach().numpy()` |
#
# ## The network
#
# The encoder–decoder of lesson 05 is built from three kinds of **layer**. A layer is a function
# with weights that training adjusts.
#
# - An **embedding** replaces each token id with a list of 32 learned numbers.
# - An **LSTM** (long short-term memory) is a common kind of RNN. At each step it reads the 32
#   numbers of one token, and makes a new hidden state of 64 numbers. It also keeps a second memory,
#   the *cell state*, which helps it to remember for longer. In the code, `state` holds both
#   memories.
# - A **linear layer** turns the hidden state into a score for each of the 13 tokens. Each token has
#   its own 64 weights. To get that token's score, the layer multiplies each number of the hidden
#   state by one weight, and adds the results. These scores are the **logits**. Softmax turns them
#   into probabilities.
#
# ![Source ids pass through an embedding and the encoder LSTM, which gives the context. Input ids pass through another embedding and the decoder LSTM, which starts from the context. A linear layer gives the logits. The logits and the target give the cross-entropy loss.](attachment:layers.png)
#
# In PyTorch, a network is a subclass of `nn.Module`. `__init__` makes the layers, with random
# weights. `forward` runs when you call the network like a function. PyTorch calls the weights
# *parameters*.
#
# The comments give the shape of each result. B is the number of examples, S is the number of source
# tokens, and T is the number of steps.


# %%
class Seq2Seq(nn.Module):
    def __init__(self, vocabulary=13):
        super().__init__()
        self.source_embedding = nn.Embedding(vocabulary, 32)
        self.encoder = nn.LSTM(32, 64, batch_first=True)
        self.target_embedding = nn.Embedding(vocabulary, 32)
        self.decoder = nn.LSTM(32, 64, batch_first=True)
        self.output = nn.Linear(64, vocabulary)

    def encode(self, source):  # (B, S)
        embedded = self.source_embedding(source)  # (B, S, 32)
        hidden, _ = self.encoder(embedded)  # (B, S, 64): the hidden state after each token
        rows, last = torch.arange(len(source)), (source != PAD).sum(dim=1) - 1  # (B,), (B,)
        context = hidden[rows, last]  # (B, 64): the hidden state after the last real token
        return context[None], context[None]  # both memories of the decoder start as the context

    def decode(self, inputs, state):  # (B, T), where T may be 1
        embedded = self.target_embedding(inputs)  # (B, T, 32)
        hidden, state = self.decoder(embedded, state)  # (B, T, 64), and the state after step T
        return self.output(hidden), state  # (B, T, 13): the logits

    def forward(self, source, inputs):
        logits, _ = self.decode(inputs, self.encode(source))
        return logits


# %% [markdown]
# Three details of this code need an explanation.
#
# - `batch_first=True` tells an LSTM that each row of its input is one example.
# - The context is the hidden state after the last real token. Suppose that `rows` is [0, 1] and
#   `last` is [5, 2]. Then `hidden[rows, last]` takes the hidden state at position 5 of row 0, and
#   the hidden state at position 2 of row 1.
# - `context[None]` adds an axis that the LSTM requires, so (B, 64) becomes (1, B, 64).
#
# The next cell runs the untrained network for one step, on four examples. (Cells that begin with
# `# demo` are not graded.) **What shape will the logits have? Roughly what probability will each
# token get?**

# %%
# demo: the shapes
torch.manual_seed(0)  # the same random weights each time
network = Seq2Seq()
four = task.train.take(slice(4))  # the first four examples
first_logits = network(four.source, torch.full((4, 1), START))

print("source:", tuple(four.source.shape), " logits:", tuple(first_logits.shape))
print("probabilities:", first_logits[0, 0].softmax(dim=-1).detach().numpy().round(2))
print("weights:", sum(weights.numel() for weights in network.parameters()))

# %% [markdown]
# Each token gets about 1/13, because the network knows nothing yet. Notice that the class contains
# no teacher. `decode` reads whatever `inputs` we give it.
#
# ## The shift
#
# At each step, a decoder is fed one input token, and should predict one target token. Suppose that
# we carelessly use the same tensor for the inputs and the targets.

# %% forecast="unshifted-training"
MultipleChoice(
    "Each step is fed the same token that it must predict. What will the training loss do?",
    right=1,
    choices=[
        (
            "It will quickly fall almost to 0",
            "The model only has to copy its input. At inference there is no answer to copy, so the model fails. If a loss is surprisingly low, look for a bug.",
        ),
        (
            "It will stay high, because the inputs are wrong",
            "The inputs are wrong, but they make the task easy. Each input is the answer for its step.",
        ),
        (
            "There will be no loss, because PyTorch will raise an error",
            "The shapes match, so PyTorch raises no error. Without an error message, the bug is hard to notice.",
        ),
    ],
)

# %% [markdown]
# <details><summary>What happens</summary>
#
# The model learns to copy its input, so its loss falls almost to 0. At inference there is no answer
# to copy, and the model fails.
#
# </details>
#
# Under teacher forcing, the first step is fed the start token. Every later step is fed the target
# of the previous step. The inputs are therefore the targets, **shifted** one step to the right.
#
# | step | 1 | 2 | 3 | 4 |
# |---|---|---|---|---|
# | fed | start | 2 | 0 | 9 |
# | target | 2 | 0 | 9 | end |
#
# ### Exercise: build the inputs
#
# *Code · 12 minutes · 2 points.* Write `shift_right`. It takes a tensor of target ids, of shape
# (batch, steps). Return the inputs as a new tensor of the same shape. Shift the padding like any
# other token.


# %% answer="shift_right"
def shift_right(target):
    ### BEGIN SOLUTION
    # A column of start tokens goes in front. The last column is never fed, so it is dropped.
    starts = torch.full((len(target), 1), START)
    return torch.cat([starts, target[:, :-1]], dim=1)
    ### END SOLUTION


# %% spec="shift_right" points=2
TARGET_OVERWRITTEN = Advice(
    "Your code changes `target` itself, but the loss still needs the original. Build a new tensor, or work on a copy made by `target.clone()`.",
    see="The shift",
)


def with_first_column(token, rest):
    return torch.cat([torch.full((len(rest), 1), token), rest], dim=1)


def shift_right_another_way(target):
    return torch.tensor([[START, *row[:-1]] for row in target.tolist()])


Exercise(
    cases=[{"target": [[7, 4, END]]}, {"target": [[5, 9, 3, END], [8, END, PAD, PAD]]}],
    draw=lambda d: {"target": d.targets()},
    hidden=[
        {"target": [[11, 6, 6, 12, 2], [9, 4, 2, 0, 0], [2, 0, 0, 0, 0]]},
        {"target": [[2], [2]]},
    ],
    hints=[
        (
            "What should each column hold?",
            "The first column of the result is all `START`. The other columns come from `target`, but one column of `target` is left out. Which true token is never fed?",
        ),
        (
            "How do I write that in PyTorch?",
            "`target[:, :-1]` is every column except the last. `torch.full((len(target), 1), START)` is one column of start tokens. Join these two tensors with `torch.cat` and `dim=1`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda target: target,
            "Nothing has moved, so each step would be fed the token that it must predict. Move the tokens one step to the right.",
        ),
        Mistake(
            lambda target: shift_right(shift_right(target)),
            "Your code shifts the tokens twice, so each step is fed the token from two steps earlier. One start token is enough.",
        ),
        Mistake(
            lambda target: torch.cat([target[:, 1:], 0 * target[:, :1]], dim=1),
            "Your code shifts the tokens to the left, so each step is fed a token from a later step. Move the tokens to the right.",
        ),
        Mistake(
            lambda target: target.roll(1, dims=1),
            "The last column has moved to the front. The first step should be fed `START`.",
        ),
        Mistake(
            lambda target: with_first_column(START, target[:, 1:]),
            "`START` has replaced the first token, and the other tokens have not moved. Keep the first token, and remove the last column.",
        ),
        Mistake(
            lambda target: with_first_column(PAD, target[:, :-1]),
            "The tokens have moved, but the first column holds 0, which is `PAD`. It should hold `START`.",
        ),
        Mistake(
            lambda target: with_first_column(START, target),
            "Your result has one extra column. No step comes after the last token, so that token is never fed.",
        ),
        Mistake(lambda target: target.copy_(shift_right(target)), TARGET_OVERWRITTEN),
        Mistake(lambda target: shift_right(target).float(), mistakes.IDS_AS_FLOATS),
        Mistake(lambda target: shift_right(target).tolist(), mistakes.IDS_NOT_A_TENSOR),
        Mistake(
            lambda target: shift_right(target.T).T,
            "Your code moves whole rows down. Move the tokens within each row, along `dim=1`.",
        ),
        Mistake(
            lambda target: with_first_column(END, target[:, :-1]),
            "The first column holds `END`. It should hold `START`.",
        ),
        Mistake(
            lambda target: shift_right(target).masked_fill(target == PAD, PAD),
            "The padding has stayed where it was. Shift the padding like any other token.",
        ),
    ],
    also_right=shift_right_another_way,
    convert=torch.tensor,
    observe=ids_from(must_not_overwrite(TARGET_OVERWRITTEN)),
)

# %% [markdown]
# In code, teacher forcing is just this shift.
#
# ## The masked loss
#
# The loss of a step is $-\log p$, where $p$ is the true token's probability. PyTorch's
# `cross_entropy` applies softmax itself, so you must give it **logits, not probabilities**. Here
# are three steps, with a vocabulary of four tokens.

# %%
logits = torch.tensor([[0.0, 0.0, 1.0, 2.0], [0.0, 1.0, 3.0, 0.0], [4.0, 0.0, 0.0, 0.0]])
true_tokens = torch.tensor([3, END, PAD])

for step_logits, token in zip(logits, true_tokens, strict=True):
    print(f"true token {token}: loss {-step_logits.log_softmax(dim=-1)[token]:.3f}")
print(f"cross_entropy, their mean: {cross_entropy(logits, true_tokens):.3f}")

# %% [markdown]
# The third step is padding. Its loss tells us nothing about the task, but it has lowered the mean.
# A **masked loss** leaves the padding out. The end token must still count, or the model will never
# learn to stop.
#
# ### Exercise: score the real tokens
#
# *Code · 12 minutes · 3 points.* Write `masked_loss`. `logits` has the shape (batch, steps,
# vocabulary), and `target` has the shape (batch, steps). Return the mean of $-\log p$ over all the
# real tokens of the batch. Return it as a tensor, because training needs its gradient.
#
# `cross_entropy` needs logits of shape (tokens, vocabulary), and true ids of shape (tokens,). You
# can get these shapes with `flatten`. Your function must also work when a logit is as large as
# 1000.


# %% answer="masked_loss"
def masked_loss(logits, target):
    ### BEGIN SOLUTION
    # `real` is True for the real tokens. `logits[real]` has one row for each real token.
    real = target != PAD
    return cross_entropy(logits[real], target[real])
    ### END SOLUTION


# %% spec="masked_loss" points=3
NO_GRADIENT = Advice(
    "Your loss has the right value, but its gradient is lost. Without the gradient, we cannot use this loss to train a model. Do not use `.item()`, `float()`, `.detach()` or a new `torch.tensor(...)` on anything that you compute from the logits.",
    see="Tokens in a tensor",
)


SOFTMAX_THEN_LOG = Advice(
    "Your code works only for small logits. With large logits, one of two problems happens before you take the log. Either a probability is rounded to 0, or the result of `exp` is too large for a float. Use `cross_entropy` or `log_softmax`, which avoid both problems.",
    see="Example 6: a probability near zero",
    lesson="04",
)


def observe_loss(function, logits, target):
    def loss_by(way):
        return lambda logits: way(logits, target.clone())

    loss = trainable_loss(loss_by(function), loss_by(masked_loss), logits, NO_GRADIENT)
    if logits.max() > 100 and not same(loss, masked_loss(logits.float(), target), 0.01):
        raise Wrong(SOFTMAX_THEN_LOG)
    return loss


def token_losses(logits, target):
    """−log p at each position, and 0 on padding."""
    return cross_entropy(logits.transpose(1, 2), target, ignore_index=PAD, reduction="none")


def masked_loss_another_way(logits, target):
    losses = logits.logsumexp(-1) - logits.gather(-1, target.unsqueeze(-1)).squeeze(-1)
    return (losses * (target != PAD)).sum() / (target != PAD).sum()


def draw_batch(d):
    """The last few have logits that lie far apart."""
    target, scale = d.targets(), 40 if d.size > 5 else 1
    logits = d.table(lambda: scale * d.logit(), len(target), len(target[0]), 7)
    return {"logits": logits, "target": target}


Exercise(
    cases=[
        {"logits": [[[0, 0, 1, 3], [0, 1, 2, 0]]], "target": [[3, END]]},
        {
            "logits": [[[0, 1, 0, 2], [1, 0, 3, 1]], [[0, 0, 1, 4], [2, 0, 1, 1]]],
            "target": [[3, END], [END, PAD]],
        },
    ],
    draw=draw_batch,
    hidden=[
        {
            "logits": [
                [[0.3, -1, 0.5, 2.2, 1], [1, 0, -2, 0.4, 3.1], [0.2, 0.9, 1.7, -1, 0]],
                [[2, 0.1, -0.6, 1, 0.8], [3, 1, 0, 0, -1], [-1, 2, 0, 1, 0.5]],
            ],
            "target": [[3, 4, 2], [2, 0, 0]],
        },
        {"logits": [[[1.5, 0, -2], [0, 0.7, 4]]], "target": [[2, 0]]},
        {"logits": [[[0, 0, 1, 120]]], "target": [[2]]},
    ],
    hints=[
        (
            "Which tokens count?",
            "`target != PAD` is a table of True and False with the shape of `target`. Such a table is called a mask. This mask is True for the real tokens, including the end token.",
        ),
        (
            "`cross_entropy` raises an error about sizes",
            "`cross_entropy` needs logits of shape (tokens, vocabulary) and targets of shape (tokens,). You can use a mask as the index of a tensor. The result keeps only the entries where the mask is True, one after another.",
        ),
        (
            "How do I finish?",
            "If `real` is your mask, `logits[real]` and `target[real]` have the shapes that `cross_entropy` needs. `cross_entropy` takes the mean for you.",
        ),
    ],
    mistakes=[
        Mistake(lambda x, y: cross_entropy(x.transpose(1, 2), y), mistakes.PADDING_COUNTED),
        Mistake(lambda x, y: token_losses(x, y).mean(), mistakes.PADDING_IN_THE_DIVISOR),
        Mistake(
            lambda x, y: masked_loss(x.softmax(-1), y),
            "Your code applies softmax, and then `cross_entropy` applies softmax again. Pass the logits unchanged.",
        ),
        Mistake(
            lambda x, y: token_losses(x, y).sum(),
            "Your code returns the total loss. The exercise asks for the mean loss of the real tokens.",
        ),
        Mistake(
            lambda x, y: (token_losses(x, y).sum(1) / (y != PAD).sum(1)).mean(),
            mistakes.MEAN_OF_ROW_MEANS,
        ),
        Mistake(lambda x, y: masked_loss(x, y.masked_fill(y == END, PAD)), mistakes.END_MASKED),
        Mistake(
            lambda x, y: -x.log_softmax(1).gather(2, y[..., None])[y != PAD].mean(),
            "Your code applies softmax along the axis of the steps. Apply softmax along the axis of the vocabulary, which is `dim=-1`.",
        ),
        Mistake(lambda x, y: -masked_loss(x, y), mistakes.SIGN),
        Mistake(lambda x, y: masked_loss(x, y).item(), NO_GRADIENT),
        Mistake(
            lambda x, y: -x.softmax(-1).gather(2, y[..., None])[y != PAD].log().mean(),
            SOFTMAX_THEN_LOG,
        ),
        Mistake(
            lambda x, y: -x.gather(2, y[..., None])[y != PAD].mean(),
            "Your code uses the logits as if they were the logs of probabilities. Apply `log_softmax` to the logits first.",
        ),
        Mistake(
            lambda x, y: -x.softmax(-1).gather(2, y[..., None])[y != PAD].mean(), mistakes.NO_LOG
        ),
        Mistake(
            lambda x, y: token_losses(x, y).sum() / len(y),
            "Your code divides by the number of rows. Divide by the number of real tokens.",
        ),
        Mistake(
            lambda x, y: cross_entropy(x.transpose(1, 2), y, reduction="sum") / (y != PAD).sum(),
            mistakes.PADDING_COUNTED,
        ),
        Mistake(
            lambda x, y: cross_entropy(x[y != PAD], x[y != PAD].argmax(-1)),
            mistakes.FAVOURITE_TOKEN,
        ),
    ],
    also_right=masked_loss_another_way,
    convert=torch.tensor,
    observe=observe_loss,
)

# %% [markdown]
# ## The coins
#
# When ε is below 1, we toss a coin to decide what each step is fed. `True` means the teacher's
# token, and `False` means the model's own token. This example uses fixed coins.

# %%
teachers = torch.tensor([[10, 9, 7, 11], [5, 3, 12, 4]])
own = torch.tensor([[-1, -1, -1, -1], [-1, -1, -1, -1]])  # −1 is not an id, but it is easy to see
coins = torch.tensor([[True, False, True, True], [True, True, False, False]])
print(torch.where(coins, teachers, own))

# %% [markdown]
# We toss a separate coin for each token, so one prefix can mix true tokens with the model's own.
# Some tutorials toss one coin for a whole sentence, which is a different method.
#
# ### Exercise: toss them
#
# *Code · 9 minutes · 2 points.* Write `toss_coins`. Return a tensor of the given `shape`. Each
# entry must be `True` with probability `epsilon`, independently of the other entries. Draw your
# random numbers from `generator`, so that the same seed gives the same coins.


# %% answer="toss_coins"
def toss_coins(shape, epsilon, generator):
    ### BEGIN SOLUTION
    # `torch.rand` draws numbers between 0 and 1. Each number is below ε with probability ε.
    return torch.rand(shape, generator=generator) < epsilon
    ### END SOLUTION


# %% spec="toss_coins" points=2
ONE_COIN_A_SENTENCE = Advice(
    "Your code tosses one coin for each row, so a row is either completely forced or completely self-fed. Toss one coin for each token.",
    see="The coins",
)
ONE_COIN_A_STEP = Advice(
    "Your code tosses one coin for each step, and all the rows share that coin. Toss one coin for each token of each row.",
    see="The coins",
)
ONE_COIN_A_BATCH = Advice(
    "Your code tosses one coin for the whole batch. Draw one random number for each entry of a tensor with the given `shape`.",
    see="The coins",
)
NORMAL_DRAWS = Advice(
    "Your random numbers seem to come from `randn`. That function uses a normal distribution, so its numbers can be below 0 or above 1. Use `rand`, whose numbers are spread evenly between 0 and 1.",
    see="The coins",
)
SAME_COINS_EACH_CALL = Advice(
    "Every call of your function gives the same coins. Draw your numbers from `generator`, and do not set its seed inside the function.",
    see="The coins",
)
GENERATOR_IGNORED = Advice(
    "The probabilities are right, but the same seed does not give the same coins. Draw from `generator`, by passing `generator=generator`.",
    see="The coins",
)


def observe_coins(function, size, epsilon):
    """Judge coins by how they fall over many calls, so that any use of the generator passes."""
    generator = torch.Generator().manual_seed(0)
    calls = [plain(function(size, epsilon, generator)) for _ in range(600)]
    if any(shape(coins) != size or len(leaves(coins)) != math.prod(size) for coins in calls):
        small = shape(calls[0])
        if small in ((), (1,), (1, 1)) and isinstance(leaves(calls[0])[0], bool):
            raise Wrong(ONE_COIN_A_BATCH)
        if small in (size[:1], (size[0], 1)):
            raise Wrong(ONE_COIN_A_SENTENCE)
        if small in (size[1:], (1, size[1])):
            raise Wrong(ONE_COIN_A_STEP)
        raise Wrong(f"The result should be a table of shape {size}, with one coin in each place.")
    if not all(type(coin) in (bool, int, float) and coin in (0, 1) for coin in leaves(calls)):
        raise Wrong("Each entry should be True or False. Compare your random numbers with ε.")
    if fault := fault_in(np.array(calls, dtype=bool), epsilon):
        raise Wrong(fault)
    generator = torch.Generator().manual_seed(0)
    if calls[:20] != [plain(function(size, epsilon, generator)) for _ in range(20)]:
        raise Wrong(GENERATOR_IGNORED)
    return "fair and independent"


def fault_in(coins, epsilon):
    """`coins` is (calls, sentences, steps)."""

    def occurs(events, chance):
        # Six standard errors: fair coins fail about once in a billion.
        return abs(events.mean() - chance) <= 6 * math.sqrt(chance * (1 - chance) / events.size)

    if 0 < epsilon < 1:
        along_sentences = (coins == coins[:, :, :1]).all()
        down_the_batch = (coins == coins[:, :1]).all()
        if (coins == coins[:1]).all() and not (along_sentences and down_the_batch):
            return SAME_COINS_EACH_CALL
        if along_sentences and down_the_batch and coins.any() and not coins.all():
            return ONE_COIN_A_BATCH
        if along_sentences != down_the_batch:
            return ONE_COIN_A_SENTENCE if along_sentences else ONE_COIN_A_STEP
    if not occurs(coins, epsilon):
        if occurs(coins, 1 - epsilon):
            return mistakes.EPSILON_SWAPPED
        if occurs(coins, (1 + math.erf(epsilon / math.sqrt(2))) / 2):
            return NORMAL_DRAWS
        return (
            f"{coins.mean():z.0%} of your coins are True, but about {epsilon:z.0%} should be True."
        )
    places = coins.reshape(len(coins), -1).T
    if not all(occurs(place, epsilon) for place in places):
        return "Some entries are True more often than others. Each entry should be True with probability ε."
    agreement = epsilon**2 + (1 - epsilon) ** 2
    pairs = len(places) // 2
    if not occurs(places[: 2 * pairs : 2] == places[1 : 2 * pairs : 2], agreement):
        return (
            "Neighbouring coins depend on each other. Draw a separate random number for each coin."
        )
    return None


def shared_coins(rows, columns):
    def toss(size, epsilon, generator):
        fewer = (size[0] if rows else 1, size[1] if columns else 1)
        return toss_coins(fewer, epsilon, generator).expand(size)

    return toss


def toss_coins_another_way(shape, epsilon, generator):
    return 1 - torch.bernoulli(torch.full(shape, 1 - epsilon), generator=generator)


Exercise(
    cases=[
        {"shape": (2, 3), "epsilon": 1.0},
        {"shape": (2, 3), "epsilon": 0.0},
        {"shape": (3, 4), "epsilon": 0.75},
        {"shape": (5, 2), "epsilon": 0.13},
    ],
    hidden=[{"shape": (4, 5), "epsilon": 0.3}, {"shape": (5, 2), "epsilon": 0.9}],
    hints=[
        (
            "Where do the random numbers come from?",
            "The table in “Tokens in a tensor” shows how to draw random numbers between 0 and 1. Draw a tensor of such numbers with the given `shape`.",
        ),
        (
            "How does a number become a coin?",
            "The random numbers are spread evenly between 0 and 1. What fraction of them is below 0.8? Comparing a tensor with a number gives a tensor of True and False.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda size, epsilon, g: toss_coins(size, 1 - epsilon, g), mistakes.EPSILON_SWAPPED
        ),
        Mistake(shared_coins(rows=True, columns=False), ONE_COIN_A_SENTENCE),
        Mistake(shared_coins(rows=False, columns=True), ONE_COIN_A_STEP),
        Mistake(shared_coins(rows=False, columns=False), ONE_COIN_A_BATCH),
        Mistake(lambda size, epsilon, g: torch.randn(size, generator=g) < epsilon, NORMAL_DRAWS),
        Mistake(lambda size, e, g: toss_coins(size, e, g.manual_seed(0)), SAME_COINS_EACH_CALL),
        Mistake(lambda size, epsilon, g: torch.rand(size) < epsilon, GENERATOR_IGNORED),
    ],
    also_right=toss_coins_another_way,
    observe=observe_coins,
)

# %% [markdown]
# ## The free run
#
# At inference the inputs are not known in advance, so the decoder runs one step at a time. The
# function `step(token, state)` feeds the decoder one token id. It returns the logits for the next
# token, and the new state. The loop below uses `step` to make a *forced* run.


# %%
def forced_run(step, state, target):
    token, output = START, []
    for true_token in target:
        logits, state = step(token, state)
        output.append(int(logits.argmax()))
        token = true_token
    return output


# %% [markdown]
# The loop uses the target for two decisions: what to feed, and when to stop. A self-fed run feeds
# the model's own token, and stops when the model writes `END`. Papers also call it a **free run**.
#
# ### Exercise: take the teacher out
#
# *Code · 30 minutes · 3 points.* Write `free_run`, which decodes greedily with no teacher. Return
# the list of token ids that the model writes, up to and including its first `END`.
#
# Some models never write `END`, so the loop needs a length limit. Real systems use the same limit
# for every output, such as 100 tokens. In this exercise, write at most `2 * len(target)` tokens. Do
# not use `target` for anything else.


# %% answer="free_run"
def free_run(step, state, target):
    ### BEGIN SOLUTION
    token, output = START, []
    for _ in range(2 * len(target)):
        logits, state = step(token, state)
        token = int(logits.argmax())  # this output is also the next input
        output.append(token)
        if token == END:  # the model decides when to stop
            break
    return output
    ### END SOLUTION


# %% spec="free_run" points=3
TRUE_TOKEN_AT_INFERENCE = Advice(
    "After the model made an error, your loop fed it the true token. At inference nobody knows the true token. Feed the token that the model wrote.",
    see="The free run",
)
NO_STOP_AT_END = Advice(
    "The loop continues after the model has written `END`. Stop at the first `END`.",
    see="The free run",
)
NO_LENGTH_LIMIT = Advice(
    "The model in this check never writes `END`, so your loop would never stop. Stop when the output has `2 * len(target)` tokens.",
    see="The free run",
)
STATE_NOT_CARRIED = Advice(
    "Your loop gives the first state to every step, so the model forgets what it has read. Give each step the state that the previous step returned.",
    see="The free run",
)
RUN_WITHOUT_START = Advice("The first step should be fed `START`.", see="The free run")


def observe_run(function, the_model_says, target):
    """Run the loop on a scripted model, whose state is the tokens that it has been fed."""
    limit = 2 * len(target)
    script = [START, *the_model_says, *[3] * (limit + 1) ** 2]
    calls = 0

    def step(token, state):
        nonlocal calls
        calls, token, t = calls + 1, plain(token), len(state)
        if not is_number(token):
            raise Wrong(
                "`step` takes one token id. `int(logits.argmax())` turns the logits into a token id."
            )
        if calls > (limit + 1) ** 2:  # enough for a loop that replays the prefix at each step
            raise Wrong(NO_STOP_AT_END if END in the_model_says else NO_LENGTH_LIMIT)
        if token != script[t]:
            if t == 0:
                raise Wrong(STATE_NOT_CARRIED if calls > 1 else RUN_WITHOUT_START)
            if target[t - 1 : t] == [token]:
                raise Wrong(TRUE_TOKEN_AT_INFERENCE)
            raise Wrong(
                f"Step {t + 1} should be fed the token that had the largest logit at step {t}."
            )
        logits = one_hot(torch.tensor(script[t + 1]), max(script + target) + 1)
        return logits.float(), (*state, token)

    output = plain(function(step, (), target))
    if isinstance(output, list) and all(map(is_number, output)) and output != until_end(output):
        raise Wrong(NO_STOP_AT_END)
    return output


def faulty_run(
    first=START,
    forced=False,
    stops=True,
    carries=True,
    limited=True,
):
    def run(step, state, target):
        token, output = first, []
        while not (stops and END in output) and not (limited and len(output) == 2 * len(target)):
            logits, after = step(token, state)
            output.append(int(logits.argmax()))
            token = target[len(output) - 1] if forced else output[-1]
            state = after if carries else state
        return output

    return run


def free_run_another_way(step, context, target):
    """Replays the whole prefix at each step, and keeps its tokens as tensors."""
    output = []
    while END not in output and len(output) < 2 * len(target):
        state = context
        for token in [START, *output]:
            logits, state = step(token, state)
        output.append(logits.softmax(-1).argmax())
    return output


def draw_script(d):
    target = [*d.table(d.token, d.size - 1), END]
    return {"the_model_says": [*d.table(d.token, d.whole(0, 2 * d.size)), END], "target": target}


Exercise(
    cases=[
        {"the_model_says": [7, END], "target": [7, END]},
        {"the_model_says": [5, 8, END], "target": [4, 8, END]},
        {"the_model_says": [6, 9, 9, END], "target": [6, END]},
        {"the_model_says": [4, 4, 4, 4, 4, 4], "target": [4, END]},
    ],
    draw=draw_script,
    hidden=[
        {"the_model_says": [9, 11, 5, 5, 12, 2], "target": [9, 6, 5, 2]},
        {"the_model_says": [10, 2], "target": [10, 7, 8, 3, 2]},
        {"the_model_says": [8, 6, 8, 6, 8, 6, 8, 6], "target": [8, 6, 2]},
    ],
    hints=[
        (
            "Where do I start?",
            "Copy `forced_run`, and find the two lines that use the target's tokens. You must change both lines.",
        ),
        (
            "What is fed next?",
            "The next step is fed the token that you have just added to the output.",
        ),
        (
            "When does the loop stop?",
            "Loop over `range(2 * len(target))`. Add the token to the output first, and then `break` if that token is `END`.",
        ),
    ],
    mistakes=[
        Mistake(faulty_run(forced=True), TRUE_TOKEN_AT_INFERENCE),
        Mistake(faulty_run(stops=False), NO_STOP_AT_END),
        Mistake(faulty_run(limited=False), NO_LENGTH_LIMIT),
        Mistake(faulty_run(carries=False), STATE_NOT_CARRIED),
        Mistake(faulty_run(first=PAD), RUN_WITHOUT_START),
        Mistake(
            lambda *given: free_run(*given)[: len(given[2])],
            "Your loop stops at the target's length, so it would hide outputs that are too long. Allow `2 * len(target)` tokens.",
        ),
        Mistake(
            lambda *given: [t for t in free_run(*given) if t != END],
            "The output should include the model's `END`. This token shows that the model stopped by itself, and was not stopped by the length limit.",
        ),
        Mistake(
            lambda *given: [START, *free_run(*given)],
            "`START` is fed to the model, but the model does not write it. Leave it out of the output.",
        ),
        Mistake(
            lambda step, state, target: (free_run(step, state, [*target, END]))[
                : 2 * len(target) + 1
            ],
            "Your length limit allows one extra token. Stop when the output has `2 * len(target)` tokens.",
        ),
    ],
    also_right=free_run_another_way,
    convert=list,
    observe=observe_run,
)

# %% [markdown]
# ## Train with your functions
#
# We now use your four functions. If one fails its check, the next cell uses the course's version
# instead, and tells you. Run that cell again after you fix a function.

# %%
# demo: choose the functions
shift = yours_or_ours("shift_right")
loss_of = yours_or_ours("masked_loss")
toss = yours_or_ours("toss_coins")
run_freely = yours_or_ours("free_run")

# %% [markdown]
# ### The training loop
#
# Training repeats one **update** of the weights many times. Papers call an update a *gradient
# step*. An update has four parts.
#
# 1. We run the network on a batch, and compute the loss.
# 2. `zero_grad()` clears the gradients of the previous update.
# 3. `backward()` goes backwards through the computation, and finds the gradient of the loss for
#    every weight. This is **backpropagation**.
# 4. The **optimiser** changes every weight a little, in the direction that lowers the loss. Our
#    optimiser is called Adam. Its **learning rate**, `lr`, sets the size of the change.
#
# In an RNN, each hidden state is computed from the previous one. Backpropagation must therefore go
# back through all the earlier steps, which is called **backpropagation through time**. Over many
# steps a gradient can shrink almost to zero, or *vanish*. The LSTM's cell state is designed to
# prevent this.
#
# The loop below trains with teacher forcing. Its loss should start near 2.56, which is
# $-\log(1/13)$. **Which part of the code is the teacher?**

# %%
# demo: 200 updates
torch.manual_seed(0)
network = Seq2Seq()
optimiser = torch.optim.Adam(network.parameters(), lr=0.005)

for update in course.progress(range(201)):
    batch = task.train.take(torch.randint(len(task.train), (64,)))  # 64 examples, at random
    logits = network(batch.source, shift(batch.target))
    loss = loss_of(logits, batch.target)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()  # the optimiser changes the weights
    if update % 50 == 0:
        print(f"after {update:3} updates: loss {loss.item():.2f}")

# %% [markdown]
# The teacher is `shift(batch.target)`, which makes the decoder's inputs from the ground truth.
#
# From now on we use the course's `models.EncoderDecoder`. The next cell gives it our weights, and
# checks that it produces the same logits.

# %%
# demo: the course's network is the same as ours
model = models.EncoderDecoder(task)
model.load_state_dict(network.state_dict())
ours, theirs = (each(batch.source, shift(batch.target)) for each in (network, model))
print("the same logits:", torch.allclose(ours, theirs, atol=1e-5))

# %% [markdown]
# ### With coins
#
# When ε is below 1, some inputs are the model's own tokens, so the decoder must run step by step.
# `plain_loss` computes the loss in this way. `coins[:, [t]]` is column `t`, with the shape (B, 1).


# %%
def plain_loss(model, batch, epsilon, generator):
    state = model.encode(batch.source)
    true_inputs = shift(batch.target)
    coins = toss(tuple(true_inputs.shape), epsilon, generator)
    own, all_logits = true_inputs[:, :1], []  # the first step is always fed START
    for t in range(true_inputs.shape[1]):
        fed = torch.where(coins[:, [t]], true_inputs[:, [t]], own)
        logits, state = model.decode(fed, state)
        own = logits.argmax(dim=-1)
        all_logits.append(logits)
    return loss_of(torch.cat(all_logits, dim=1), batch.target)


# %% [markdown]
# No gradient passes through `argmax`, because a tiny change of the weights does not change which
# token is chosen. We say that the choice is *not differentiable*. The network treats its own token
# like any other input.
#
# The course's `Trainer` runs the same training loop for us, with faster code.
#
# With the same coins, `Trainer` and `plain_loss` should give the same loss. If the losses differ,
# check that your `toss_coins` draws from `generator`.

# %%
# demo: compare the trainer with plain_loss
pieces = models.Pieces(shift_right=shift, toss_coins=toss, masked_loss=loss_of)
model = models.EncoderDecoder(task, seed=0)
trainer = models.Trainer(task, model, epsilon=1.0, pieces=pieces, seed=0)

batch = task.train.take(slice(64))
same_coins = trainer.coin_generator.clone_state()
print(f"plain loop: {plain_loss(model, batch, 0.5, same_coins):.5f}")
print(f"trainer:    {trainer.loss(batch, 0.5):.5f}")

# %% [markdown]
# Now we train with teacher forcing for 1,000 updates, which takes about fifteen seconds. The figure
# shows the loss on **held-out** examples, which the model never trains on. Look at the distance
# between the two lines.

# %%
# demo: train
epsilon = 1.0
model = models.EncoderDecoder(task, seed=0)
trainer = models.Trainer(task, model, epsilon=epsilon, pieces=pieces, seed=0)
record = models.Run(trainer).train(1000)
plots.run_curves(
    "The same model has a higher loss when it is self-fed", {f"ε = {epsilon:g}": record}, "loss"
)

# %% [markdown]
# The shaded band is the loss gap of lesson 02. Next, your `free_run` decodes the held-out examples.
# We print three wrong outputs. Notice that the two runs are the same up to the first error.


# %%
# demo: decode with the free run
def step(token, state):
    logits, state = model.decode(torch.tensor([[token]]), state)
    return logits[0, 0], state


def show(name, ids):
    print(f"{name:>9}:", *task.target_vocabulary.decode(ids))


wrong = []
with torch.no_grad():  # we are not training, so no gradients are needed
    for source, target in task.held_out.pairs():
        context = model.encode(torch.tensor([source]))
        output = run_freely(step, context, target)
        if output != target:
            wrong.append((target, forced_run(step, context, target), output))

print(f"{len(wrong)} of {len(task.held_out)} outputs have an error")
for runs in wrong[:3]:
    print()
    for name, ids in zip(("true", "forced", "self-fed"), runs, strict=True):
        show(name, ids)

# %% [markdown]
# ## Planting an error
#
# In lesson 05 we imagined a model that reverses 5 3 8 4 6 7, and wrongly writes 9 at step 2. Now we
# **plant** that error: we replace our model's output at step 2 with a 9. At step 3, the forced run
# is still fed the true 6, but the self-fed run is fed the 9.

# %% forecast="planted-nine"
MultipleChoice(
    "Step 3 is fed the wrong 9, but the model still knows the source. What happens to the probability of the true digit at step 3?",
    right=3,
    choices=[
        (
            "It stays the same, because the source is the same",
            "The model could ignore the previous token, but training gave it no reason to ignore that token.",
        ),
        (
            "It rises, because the model notices the error and is more careful",
            "The model was never fed an error in training, so it has not learned how to respond to one.",
        ),
        (
            "It falls by a large amount",
            "The model uses all the information that helped it in training. In training, the previous token was always the true token, so the model relies on the previous token.",
        ),
    ],
)

# %%
# demo: plant the 9
source, target = task.pair("538467")
plots.LanesTable(task, models.run_lanes(model, task, source, target, epsilon=1.0, plant=2))

# %% [markdown]
# In the table, *Training* is the forced run, and *Inference* is the self-fed run. The lines below
# the table count the errors in two ways, which the next section explains.
#
# One example can mislead us. So we now plant a 9 at step 2 of every held-out example, unless the
# true digit there is 9. Then we compare the probability of the true digit at step 3, with and
# without the planted 9.


# %%
# demo: step 3, with and without forcing
@torch.no_grad()  # this line turns off gradients for the function below it
def p_at_step_3(source, target, fed):
    inputs = torch.tensor([[START, target[0], fed]])
    return model(torch.tensor([source]), inputs)[0, 2].softmax(dim=-1)[target[2]].item()


[nine] = task.target_vocabulary.encode("9")
others = [pair for pair in task.held_out.pairs() if pair[1][1] != nine]
print("p of the true digit at step 3   forced   fed 9")
for name, pairs in {"5 3 8 4 6 7": [(source, target)], f"mean of {len(others)}": others}.items():
    forced = sum(p_at_step_3(s, t, fed=t[1]) for s, t in pairs) / len(pairs)
    planted = sum(p_at_step_3(s, t, fed=nine) for s, t in pairs) / len(pairs)
    print(f"{name:>29} {forced:8.3f} {planted:7.3f}")

# %% [markdown]
# <details><summary>What the result means</summary>
#
# On average, the wrong 9 makes the true digit much less likely. This is surprising, because the
# source contains everything that the model needs. But in training, the previous token was always
# true. So the model learned to depend on that token.
#
# A model that is trained at ε = 0.5 suffers somewhat less from the 9.
#
# </details>
#
# ## One error, or many?
#
# After a planted 9, a model often writes something like this. Your model's output may differ.
#
# | step | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 |
# |---|---|---|---|---|---|---|---|---|
# | true | 7 | 6 | 4 | 8 | 3 | 5 | end | |
# | said | 7 | 9 ✗ | 6 ✗ | 4 ✗ | 8 ✗ | 3 ✗ | 5 ✗ | end |

# %% forecast="crosses-or-errors"
MultipleChoice(
    "Six steps are marked ✗. Suppose that you delete the 9. How many more tokens must you add, remove or change to make the output right?",
    right=1,
    choices=[
        (
            "None",
            "Without the 9, the output is perfect. The model wrote the right digits one step late.",
        ),
        ("One", "Cover the 9, and compare the remaining tokens with the true row."),
        (
            "Five",
            "Five more steps are marked ✗, but their tokens may be right digits that come late. Cover the 9, and compare the remaining tokens with the true row.",
        ),
    ],
)

# %% [markdown]
# There are two ways to count errors.
#
# - **By position**, we compare each output token with the target token at the same step. The output
#   above has six errors, because the 9 makes every later token one step late.
# - To **align** an output, we find the fewest **edits** that turn it into the target. An edit adds,
#   removes or changes one token, and counts as one error. The output above needs only one edit.
#
# If a target has 10 tokens and the output has 2 errors, the **token accuracy** is 80%. Suppose that
# the forced run has an accuracy of 90%, and the self-fed run has 80%. We then say that the gap is
# 10 percentage points. If we count the errors by position, we call this difference the **accuracy
# gap**. If we count edits, we call it the **aligned gap**.
#
# **How much of your model's gap is left after alignment?**

# %%
# demo: both gaps
scores = models.evaluate(model, task)
print("held out       forced  self-fed   gap")
for way, forced, own in [
    ("by position", scores.forced_accuracy, scores.self_fed_accuracy),
    ("aligned", scores.forced_aligned_accuracy, scores.self_fed_aligned_accuracy),
]:
    print(f"{way:13} {forced:z7.1%} {own:z9.1%} {100 * (forced - own):z5.1f} points")

# %% [markdown]
# ## Even a perfect model has a gap
#
# More than half of the gap is left. Does this show that errors compound? An example shows why we
# cannot be sure.
#
# Suppose that half of the targets are 3 5, and the other half are 5 3. The source does not say
# which. We call a model *perfect* if its probabilities are exactly right. Here, a perfect model
# gives 3 and 5 a probability of 0.5 each, so it must guess the first digit. After that, it always
# writes the other digit. In this table, its guess is wrong.
#
# | | step 1 | step 2 |
# |---|---|---|
# | target | 5 | 3 |
# | forced | writes 3 ✗ | is fed the true 5, and writes 3 ✓ |
# | self-fed | writes 3 ✗ | is fed its own 3, and writes 5 ✗ |
#
# The forced run makes fewer errors, because the teacher tells it how the target began. So this
# perfect model has a gap.
#
# How large can such a gap be? To find out, we need targets for which we have a perfect model. We
# can make them. For each source, our model samples one output, and we use that output as a new
# target.
#
# Suppose that the model gives the digit 7 a probability of 0.6 at some step. Then the new target
# has a 7 there with probability 0.6. So for the new targets, our model's probabilities are exactly
# right. When we test our model on these new targets, we call it the **null model**. The test shows
# how large the gap is when a model has nothing more to learn.

# %%
# demo: the real targets, and the null model's new targets
for name, each in {"real targets": scores, "null model": models.evaluate_null(model, task)}.items():
    errors = 1 - each.forced_aligned_accuracy
    print(
        f"{name:12} forced errors {errors:5.1%}, aligned gap {100 * each.aligned_gap:z4.1f} points"
    )

# %% [markdown]
# The new targets are partly random, so the model must guess, as in the 3 5 example. The null
# model's gap is usually even larger than the gap on the real targets. **A large gap therefore does
# not prove that errors compound.**
#
# ## Four causes of a gap
#
# Later lessons show how to distinguish these four causes. Several can occur together.
#
# | cause | what happens | an example |
# |---|---|---|
# | 1. A harmless difference | The tokens are right, but they come early or late. Or the output is a different answer that is also right. | right digits that are one step late |
# | 2. Missing information | The model has to guess a token. The forced run is then told the true token, but the self-fed run is not. | the order of 3 and 5 above |
# | 3. A shortcut | The model relies on the teacher's token, although the source has all the information. | a reversal model that needs the true previous digit |
# | 4. Compounding | An error makes the prefix unfamiliar, so more errors follow. | a car that leaves its usual path (lesson 18) |
#
# In [lesson 15](../4-cure/15-from-an-empty-file.ipynb) you write the network and the training loop
# yourself. You already know enough to do that lesson.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Why is an update faster at ε = 1 than at ε = 0.9?",
        right=2,
        choices=[
            ("Fewer tokens are scored", "Every real token is scored, at any ε."),
            (
                "All the inputs are known in advance",
                "At ε = 1, all the inputs are known in advance, so one call of the network is enough. At ε = 0.9, some inputs are the model's own tokens. The decoder must first run step by step to find those tokens.",
            ),
            (
                "No gradient has to pass through the model's own tokens",
                "No gradient passes through the model's own tokens at any ε, because `argmax` chooses those tokens. So this fact cannot explain the difference in speed.",
            ),
        ],
    ),
    MultipleChoice(
        "You add more padding to every row of a batch, and the loss goes down. What does that tell you?",
        right=3,
        choices=[
            (
                "The extra steps help the model to predict",
                "Padding comes after the real tokens, so the padding cannot change the decoder's predictions for the real tokens.",
            ),
            (
                "The shift is missing",
                "A missing shift would lower the loss, but it would not make the loss depend on the padding.",
            ),
            (
                "The loss includes the padding",
                "Adding padding never changes a masked loss. This loss changed, so it must include the padding.",
            ),
        ],
    ),
    MultipleChoice(
        "A colleague measures a model's token accuracy with `forced_run`. How will the result compare with the token accuracy at inference?",
        right=1,
        choices=[
            (
                "It will be higher",
                "In a forced run, the next step is fed the true token even after an error. Also, the output of a forced run always has the right length.",
            ),
            (
                "It will be the same, because both runs take the likeliest token",
                "Both runs choose tokens in the same way, but after an error they are fed different tokens.",
            ),
            (
                "It will be lower, because the model cannot continue its own output",
                "The model was trained on true prefixes, and `forced_run` feeds it true prefixes.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - In code, teacher forcing shifts the targets one step to make the inputs. The loss counts the end
#   token, and leaves out the padding.
# - A self-fed run is fed its own tokens, and stops at its own end token or at a length limit.
# - A gap does not show that errors compound. Even a perfect model can have a gap, as the null model
#   shows.
#
# ## Further reading
#
# - Hochreiter and Schmidhuber (1997), *Long Short-Term Memory*, introduced the LSTM.
# - Zhang, Lipton, Li and Smola, *Dive into Deep Learning*, applies our design to real sentences.
#   See the chapter *Modern Recurrent Neural Networks*.
#
# The [glossary](glossary.md) explains the course's terms.
