# %% [markdown]
# # 08 · Write the decoder
#
# **Where, in real code, is the teacher?**
#
# So far we handed you the probabilities. Now a network will produce them. You will see all of that
# network, write the four small pieces that decide what it is fed and how it is scored, train it
# with them, and plant a mistake in its output. You need no experience of PyTorch. The lesson takes about <!--time 08-->2 hours<!---->; *Train with your pieces* makes a good start for a second sitting.

# %%
import torch
from torch import nn
from torch.nn.functional import cross_entropy

import course_utils as course
from course_utils import models, plots, yours_or_ours
from course_utils.models import END, PAD, START

course.keep_your_work()
torch.set_num_threads(1)  # so small a network runs best on one core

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
# The task is that of lesson 05: read some digits, and write them backwards. Each digit is a token,
# and the list of all the tokens that a model knows is its **vocabulary**. A network reads numbers,
# so each token has an **id**, its place in that list. Three ids are special, and the digits come
# after them. That is why a digit's id is not the digit itself.

# %%
task = models.Reversal()
print(f"PAD = {PAD}, START = {START}, END = {END}")
for digits in ("538467", "902"):
    source, target = task.pair(digits)
    print(f"{digits:>6}: source ids {source}, target ids {target}")

# %% [markdown]
# We train on a **batch** of examples at once, one to a row. Rows must be equally long, so the short
# ones are filled up with `PAD`. Every target ends in `END`, and none holds `START`.

# %%
targets = torch.tensor([[10, 9, 7, 11, 6, 8, END], [5, 3, 12, END, PAD, PAD, PAD]])
print("shape (batch, steps):", tuple(targets.shape))
print("the first step of each row:", targets[:, 0])
print("the real tokens:", targets[targets != PAD])

# %% [markdown]
# A **tensor** is PyTorch's array. It is indexed like numpy's, but it also remembers how it was
# computed, so that PyTorch can find gradients. These are the tools that you will need.
#
# | to do this | numpy | PyTorch |
# |---|---|---|
# | fill a table | `np.full((2, 3), 7)` | `torch.full((2, 3), 7)` |
# | join tables side by side | `np.concatenate([a, b], axis=1)` | `torch.cat([a, b], dim=1)` |
# | find the largest entry's place | `a.argmax(axis=-1)` | `a.argmax(dim=-1)` |
# | choose entry by entry | `np.where(mask, a, b)` | `torch.where(mask, a, b)` |
# | draw evenly from 0 to 1 | `generator.random((2, 3))` | `torch.rand((2, 3), generator=generator)` |
# | make a table (B·T, V) of a tensor (B, T, V) | `a.reshape(-1, V)` | `a.flatten(0, 1)` |
# | make a copy | `a.copy()` | `a.clone()` |
# | turn `True` and `False` into numbers | not needed | `a.float()`, or `a.long()` for whole ones |
# | get a plain Python number | `a.item()` | `a.item()`, which forgets the gradient |
# ## The network
#
# Here is the encoder–decoder of lesson 05 as it is really built. It has three kinds of layer.
#
# - An **embedding** is a table with a row of 32 numbers for each token. It swaps each id for its
#   row. An id is only a name, but rows can be alike or unlike, and training chooses them.
# - An **LSTM** is the usual kind of RNN. At each step it reads one such row and makes a new hidden
#   state, here of 64 numbers. It also carries a second list of 64, the *cell*, which helps it to
#   remember for longer. In code, `state` is the pair of them.
# - A **linear layer** turns each hidden state into 13 weighted sums, one for each token of the
#   vocabulary. These scores are the **logits** of lesson 04, and softmax makes probabilities of
#   them.
#
# ![Source ids pass through an embedding and the encoder LSTM, which gives the context. Input ids pass through another embedding and the decoder LSTM, which starts from the context. A linear layer gives the logits, and cross-entropy with the target gives the loss.](attachment:layers.png)
#
# In PyTorch a network is a class built on `nn.Module`. `__init__` makes the layers, whose weights
# start at random. `forward` says how data flows through them, and runs when you call the network
# like a function. Each comment gives the shape of what its line makes, for B examples with S source
# tokens and T steps. Three pieces of notation are new:
#
# - `batch_first=True` tells an LSTM that the first axis of its input counts the examples, and the
#   second the steps.
# - `context[None]` adds an axis of length 1 in front, so (B, 64) becomes (1, B, 64). An LSTM wants
#   that axis, which counts its layers.
# - `hidden[rows, last]` takes one step from each row: step `last[0]` of row 0, step `last[1]` of
#   row 1, and so on.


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
        context = hidden[rows, last]  # (B, 64): the one after the last real token
        return context[None], context[None]  # the decoder's first hidden state and cell

    def decode(self, inputs, state):  # (B, T), where T may be 1
        embedded = self.target_embedding(inputs)  # (B, T, 32)
        hidden, state = self.decoder(embedded, state)  # (B, T, 64), and the state after step T
        return self.output(hidden), state  # (B, T, 13): the logits

    def forward(self, source, inputs):
        logits, _ = self.decode(inputs, self.encode(source))
        return logits


# %% [markdown]
# To keep things short, the decoder's hidden state and its cell both start from the context. Most
# code hands over the encoder's own pair.
#
# Run it, untrained, for the first step of four examples. **Before you do: what shape will the
# logits have, and about what probability will each token get?**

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
# Each token gets about 1/13, for the network knows nothing yet. Notice that the class has no
# teacher in it. `decode` reads whatever `inputs` it is given, so it is we who decide.
#
#
# ## The shift
#
# A decoder takes one token in at each step, and is scored on one token. Suppose that we are
# careless, and give it the same tensor as its inputs and as its targets.

# %% forecast="unshifted-training"
MultipleChoice(
    "Each step is fed the very token that it is scored on. What will the training loss do?",
    right=1,
    choices=[
        (
            "Fall almost to 0, and fast",
            "The model only has to copy its input. The curve looks splendid, and at inference, with nothing to copy, the model is helpless. Distrust a loss that seems too good.",
        ),
        (
            "Stay high, since inputs and targets are out of step",
            "They are too well in step: the answer is in the input.",
        ),
        (
            "Nothing: PyTorch will stop with an error",
            "The shapes match, so nothing complains. That is what makes this bug dangerous.",
        ),
    ],
)

# %% [markdown]
# <details><summary>What happens</summary>
#
# The model learns to copy its input. Its loss falls almost to 0, and at inference, with nothing to
# copy, it is helpless.
#
# </details>
#
# Under teacher forcing each step is fed the ground truth of the step before, and the first step is
# fed the start token. Every input is known before the model runs, so we can build them all at once.
#
# | step | 1 | 2 | 3 | 4 |
# |---|---|---|---|---|
# | fed | start | 2 | 0 | 9 |
# | scored on | 2 | 0 | 9 | end |
#
# ### Exercise: build the inputs
#
# *Code · 12 minutes · 2 points.* Write `shift_right`. It takes a tensor of target ids, of shape
# (batch, steps), and returns the forced inputs as a new tensor of ids of the same shape. Treat
# every row alike: padding moves along with the rest.


# %% answer="shift_right"
def shift_right(target):
    ### BEGIN SOLUTION
    # A column of start tokens goes in front. The last column is never fed, so it is dropped.
    starts = torch.full((len(target), 1), START)
    return torch.cat([starts, target[:, :-1]], dim=1)
    ### END SOLUTION


# %% spec="shift_right" points=2
TARGET_OVERWRITTEN = Advice(
    "This changes `target` itself, which the loss still needs. Build a new tensor, or work on `target.clone()`.",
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
            "What goes where?",
            "The first column of the result is all `START`. After it come the columns of `target`, except for one. Which true token is never fed?",
        ),
        (
            "How do I say that in PyTorch?",
            "`target[:, :-1]` is every column but the last. `torch.full((len(target), 1), START)` is one column of start tokens. Join the two along `dim=1`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda target: target,
            "Nothing has moved, so each step would be fed the token that it must predict. The inputs run one step behind the targets.",
        ),
        Mistake(
            lambda target: shift_right(shift_right(target)),
            "This is shifted twice, so each step is fed the token from two steps back. One start token is enough.",
        ),
        Mistake(
            lambda target: torch.cat([target[:, 1:], 0 * target[:, :1]], dim=1),
            "This is shifted to the left, so each step is fed a token from the future. Move the tokens to the right.",
        ),
        Mistake(
            lambda target: target.roll(1, dims=1),
            "The last column has wrapped round to the front. The first step should be fed `START`.",
        ),
        Mistake(
            lambda target: with_first_column(START, target[:, 1:]),
            "`START` has replaced the first token, and the rest have not moved. It is the last column that should go.",
        ),
        Mistake(
            lambda target: with_first_column(PAD, target[:, :-1]),
            "The tokens have moved, but the first column holds 0, which is `PAD`. It should hold `START`.",
        ),
        Mistake(
            lambda target: with_first_column(START, target),
            "This is one column too long. No step comes after the last token, so that token is never fed.",
        ),
        Mistake(lambda target: target.copy_(shift_right(target)), TARGET_OVERWRITTEN),
        Mistake(lambda target: shift_right(target).float(), mistakes.IDS_AS_FLOATS),
        Mistake(lambda target: shift_right(target).tolist(), mistakes.IDS_NOT_A_TENSOR),
        Mistake(
            lambda target: shift_right(target.T).T,
            "This moves whole rows down. The steps run along each row, which is `dim=1`.",
        ),
        Mistake(
            lambda target: with_first_column(END, target[:, :-1]),
            "The first column holds `END`. It should hold `START`.",
        ),
        Mistake(
            lambda target: shift_right(target).masked_fill(target == PAD, PAD),
            "The padding has stayed where it was. Treat every row alike, so that it moves along with the rest.",
        ),
    ],
    also_right=shift_right_another_way,
    convert=torch.tensor,
    observe=ids_from(must_not_overwrite(TARGET_OVERWRITTEN)),
)

# %% [markdown]
# Those few lines are all there is to teacher forcing. You will not find the word in most training
# code, only the shift.
#
# ## The masked loss
#
# At each step the model gives one logit for each token of the vocabulary. As in lesson 04,
# log-softmax turns logits into $\log p$, and the loss picks out the true token's entry. PyTorch's
# `cross_entropy` does both jobs, so it must be given **raw logits**. Here are three steps, with a
# vocabulary of four tokens.

# %%
logits = torch.tensor([[0.0, 0.0, 1.0, 2.0], [0.0, 1.0, 3.0, 0.0], [4.0, 0.0, 0.0, 0.0]])
true_tokens = torch.tensor([3, END, PAD])

for step_logits, token in zip(logits, true_tokens, strict=True):
    print(f"true token {token}: loss {-step_logits.log_softmax(dim=-1)[token]:.3f}")
print(f"cross_entropy, their mean: {cross_entropy(logits, true_tokens):.3f}")

# %% [markdown]
# The third step is padding. It is easy to predict and it means nothing, yet it has pulled the mean
# down. If we count it, the loss depends on which examples happen to share a batch. The end token
# is different: a model that is not scored on it never learns to stop.
#
# ### Exercise: score the real tokens
#
# *Code · 12 minutes · 3 points.* Write `masked_loss`. `logits` has the shape (batch, steps,
# vocabulary), and `target` has the shape (batch, steps). Return the mean of $-\log p$ over all the
# tokens of the batch that are not padding. Keep it a tensor, because we will train on it. Note that
# `cross_entropy` wants a table with one row of logits for each token, and a flat list of the true
# ids. Its `ignore_index=` names an id to leave out. The logits may be large, as in lesson 04.


# %% answer="masked_loss"
def masked_loss(logits, target):
    ### BEGIN SOLUTION
    # A mask picks out the real tokens, and leaves one row of logits for each.
    real = target != PAD
    return cross_entropy(logits[real], target[real])
    ### END SOLUTION


# %% spec="masked_loss" points=3
NO_GRADIENT = Advice(
    "The value is right, but its gradient is lost, so it cannot train a model. Stay with tensors: no `.item()`, `float()`, `.detach()` or new `torch.tensor(...)` on the way from the logits.",
    see="Tokens in a tensor",
)


SOFTMAX_THEN_LOG = Advice(
    "This works for small logits. With large ones, a probability rounds to 0 or `exp` overflows before the log is taken. `cross_entropy` and `log_softmax` work from the logits, and stay exact.",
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
            "`target != PAD` is a table of True and False with the shape of `target`. It is True for the tokens that count, the end token among them.",
        ),
        (
            "`cross_entropy` complains about sizes",
            "It wants logits of shape (tokens, vocabulary) and targets of shape (tokens,). Indexing a tensor with a mask keeps the True places and lays them out in one list.",
        ),
        (
            "Nearly there",
            "If `real` is your mask, `logits[real]` and `target[real]` have just those shapes. `cross_entropy` takes the mean for you.",
        ),
    ],
    mistakes=[
        Mistake(lambda x, y: cross_entropy(x.transpose(1, 2), y), mistakes.PADDING_COUNTED),
        Mistake(lambda x, y: token_losses(x, y).mean(), mistakes.PADDING_IN_THE_DIVISOR),
        Mistake(
            lambda x, y: masked_loss(x.softmax(-1), y),
            "This applies softmax before `cross_entropy`, which applies it again. Pass the raw logits.",
        ),
        Mistake(
            lambda x, y: token_losses(x, y).sum(),
            "This is the total, and the question asks for the mean over the real tokens.",
        ),
        Mistake(
            lambda x, y: (token_losses(x, y).sum(1) / (y != PAD).sum(1)).mean(),
            mistakes.MEAN_OF_ROW_MEANS,
        ),
        Mistake(lambda x, y: masked_loss(x, y.masked_fill(y == END, PAD)), mistakes.END_MASKED),
        Mistake(
            lambda x, y: -x.log_softmax(1).gather(2, y[..., None])[y != PAD].mean(),
            "The softmax runs across the steps. It should run across the vocabulary, which is `dim=-1`.",
        ),
        Mistake(lambda x, y: -masked_loss(x, y), mistakes.SIGN),
        Mistake(lambda x, y: masked_loss(x, y).item(), NO_GRADIENT),
        Mistake(
            lambda x, y: -x.softmax(-1).gather(2, y[..., None])[y != PAD].log().mean(),
            SOFTMAX_THEN_LOG,
        ),
        Mistake(
            lambda x, y: -x.gather(2, y[..., None])[y != PAD].mean(),
            "This takes the logits for log-probabilities. They still need `log_softmax`.",
        ),
        Mistake(
            lambda x, y: -x.softmax(-1).gather(2, y[..., None])[y != PAD].mean(), mistakes.NO_LOG
        ),
        Mistake(
            lambda x, y: token_losses(x, y).sum() / len(y),
            "This divides by the number of rows. Divide by the number of real tokens.",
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
# With ε below 1, a coin decides what each step is fed. `True` means the teacher's token, and
# `False` means the model's own. Here the coins are fixed, so that you can see them act.

# %%
teachers = torch.tensor([[10, 9, 7, 11], [5, 3, 12, 4]])
own = torch.tensor([[-1, -1, -1, -1], [-1, -1, -1, -1]])  # −1 stands out; it is no real id
coins = torch.tensor([[True, False, True, True], [True, True, False, False]])
print(torch.where(coins, teachers, own))

# %% [markdown]
# Each token gets a coin of its own, as in Bengio and colleagues' paper. Some tutorials toss one
# coin for a whole sentence. That is another method: each prefix is then wholly true or wholly the
# model's, and never a mixture. Either way the model meets its own slips. But with a coin for each
# token, the teacher may step in after one, so a poor model is less often lost for the whole row.
#
# ### Exercise: toss them
#
# *Code · 9 minutes · 2 points.* Write `toss_coins`. Return a tensor of the given `shape`, in which
# each entry is `True` with probability `epsilon`, whatever the others are. Draw from `generator`,
# so that the same seed gives the same run.


# %% answer="toss_coins"
def toss_coins(shape, epsilon, generator):
    ### BEGIN SOLUTION
    # A number drawn evenly from 0 to 1 falls below ε with probability ε.
    return torch.rand(shape, generator=generator) < epsilon
    ### END SOLUTION


# %% spec="toss_coins" points=2
ONE_COIN_A_SENTENCE = Advice(
    "This tosses one coin for each sentence, so a row is all forced or all self-fed. Toss one for each token.",
    see="The coins",
)
ONE_COIN_A_STEP = Advice(
    "This tosses one coin for each step, and all the rows share it. Toss one for each token of each row.",
    see="The coins",
)
ONE_COIN_A_BATCH = Advice(
    "This tosses one coin for the whole batch. Draw as many random numbers as `shape` has entries.",
    see="The coins",
)
NORMAL_DRAWS = Advice(
    "These numbers come from a bell curve, as `randn` draws them. `rand` draws evenly from 0 to 1.",
    see="The coins",
)
SAME_COINS_EACH_CALL = Advice(
    "Every call gives the same coins. Draw from `generator` as it is, and do not seed it inside the function.",
    see="The coins",
)
GENERATOR_IGNORED = Advice(
    "The coins are fair, but the same seed does not give the same coins. Draw from `generator`, by passing `generator=generator`.",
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
        return f"{coins.mean():z.0%} of your coins are True, and about {epsilon:z.0%} should be."
    places = coins.reshape(len(coins), -1).T
    if not all(occurs(place, epsilon) for place in places):
        return "Some places come up True more often than others. Each should have the chance ε."
    agreement = epsilon**2 + (1 - epsilon) ** 2
    pairs = len(places) // 2
    if not occurs(places[: 2 * pairs : 2] == places[1 : 2 * pairs : 2], agreement):
        return "Neighbouring coins depend on each other. Each should be tossed on its own."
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
            "Where does the chance come from?",
            "The table of tools shows how to draw numbers evenly from 0 to 1. Draw one for each entry of `shape`.",
        ),
        (
            "How does a number become a coin?",
            "What share of such numbers falls below 0.8? Comparing a tensor with a number gives a tensor of True and False.",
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
# At inference there is no batch of inputs to prepare, so the decoder goes one step at a time, and
# carries its state from each to the next. The function `step(token, state)` feeds it one token id,
# and returns the logits for the next token together with the new state. (It is one step of the
# decoder. The optimiser's `step()`, further down, is PyTorch's name for something else.) This loop
# makes a *forced* run of one example.


# %%
def forced_run(step, state, target):
    token, output = START, []
    for true_token in target:
        logits, state = step(token, state)
        output.append(int(logits.argmax()))
        token = true_token
    return output


# %% [markdown]
# It leans on the target twice: for what to feed, and for when to stop. At inference there is no
# target.
#
# ### Exercise: take the teacher out
#
# *Code · 30 minutes · 3 points.* Write `free_run`, which decodes greedily with no teacher. Return
# the list of token ids that the model says, up to and including its first `END`. A model may never
# say `END`, so every real loop has a length limit. In a product that is a fixed number, chosen with
# no sight of the target. Here, so that the check can vary it, the limit is `2 * len(target)`
# tokens. Use `target` for nothing else: its tokens are never fed, and a run that says `END` early
# or late must be allowed to.


# %% answer="free_run"
def free_run(step, state, target):
    ### BEGIN SOLUTION
    token, output = START, []
    for _ in range(2 * len(target)):
        logits, state = step(token, state)
        token = int(logits.argmax())  # what it says now is what it is fed next
        output.append(token)
        if token == END:  # the model decides when to stop
            break
    return output
    ### END SOLUTION


# %% spec="free_run" points=3
TRUE_TOKEN_AT_INFERENCE = Advice(
    "After the model slipped, your loop fed it the true token. In use nobody knows that token: feed what the model said.",
    see="The free run",
)
NO_STOP_AT_END = Advice(
    "The loop goes on after the model has said `END`. Stop there.", see="The free run"
)
NO_LENGTH_LIMIT = Advice(
    "This model never says `END`, and your loop would run for ever. Stop at `2 * len(target)` tokens.",
    see="The free run",
)
STATE_NOT_CARRIED = Advice(
    "Each step gets the first state again, so the model forgets what it has read. Pass on the state that `step` returns.",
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
            raise Wrong("`step` takes one token id. `int(logits.argmax())` turns logits into one.")
        if calls > (limit + 1) ** 2:  # enough for a loop that replays the prefix at each step
            raise Wrong(NO_STOP_AT_END if END in the_model_says else NO_LENGTH_LIMIT)
        if token != script[t]:
            if t == 0:
                raise Wrong(STATE_NOT_CARRIED if calls > 1 else RUN_WITHOUT_START)
            if target[t - 1 : t] == [token]:
                raise Wrong(TRUE_TOKEN_AT_INFERENCE)
            raise Wrong(f"Step {t + 1} should be fed the token that step {t} found likeliest.")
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
            "Copy `forced_run`, and find the two lines that use the target's tokens. Both must change.",
        ),
        ("What is fed next?", "The token that you have just added to the output."),
        (
            "When does it stop?",
            "Loop over `range(2 * len(target))`. Add the token to the output first, and then `break` if it is `END`.",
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
            "The run is cut off at the target's length, which hides outputs that are too long. Allow `2 * len(target)` tokens.",
        ),
        Mistake(
            lambda *given: [t for t in free_run(*given) if t != END],
            "The output should include the model's `END`. That is how we tell a finished run from one that was cut off.",
        ),
        Mistake(
            lambda *given: [START, *free_run(*given)],
            "`START` is fed to the model, but the model does not say it. Leave it out of the output.",
        ),
        Mistake(
            lambda step, state, target: (free_run(step, state, [*target, END]))[
                : 2 * len(target) + 1
            ],
            "The length limit lets one token too many through. Stop when the output has `2 * len(target)` tokens.",
        ),
    ],
    also_right=free_run_another_way,
    convert=list,
    observe=observe_run,
)

# %% [markdown]
# ## Train with your pieces
#
# From here on your own functions do the work. If one does not pass its check, the course's version
# stands in for it, and the next cell says so. Run the cell again whenever you mend one. A cell
# that opens with `# demo` carries no marks, and is skipped when the notebook is graded.

# %%
# demo: choose the pieces
shift = yours_or_ours("shift_right")
loss_of = yours_or_ours("masked_loss")
toss = yours_or_ours("toss_coins")
run_freely = yours_or_ours("free_run")

# %% [markdown]
# ### The training loop
#
# Training repeats one **update** of the weights, which papers call a *gradient step*. It has four
# parts.
#
# 1. **The loss.** Run the network on a batch, and score it. PyTorch records each operation.
# 2. `zero_grad()` clears the last update's gradients, since PyTorch would add the new ones to them.
# 3. `backward()` goes back through the record, and finds the gradient of the loss for every weight:
#    would raising it a little raise the loss, and how fast? This is **backpropagation**.
# 4. `step()` moves every weight a little way against its gradient. The **optimiser** does that;
#    ours is called Adam, and its **learning rate**, `lr`, sets how far.
#
# In an RNN the record runs along the sequence, since each hidden state was made from the one
# before. So the loss of a late step sends its gradient back through every earlier step, and through
# the context into the encoder. That is **backpropagation through time**. On a long way back a
# gradient can shrink to nothing, the *vanishing gradient*; the LSTM's cell is there to prevent it.
#
# This loop is all of training by teacher forcing. **Find the teacher.** A blind guess among 13
# tokens has a loss of 2.56.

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
    optimiser.step()
    if update % 50 == 0:
        print(f"after {update:3} updates: loss {loss.item():.2f}")

# %% [markdown]
# The teacher is `shift(batch.target)`: the decoder's inputs come from the ground truth.
#
# From here on we use the course's `models.EncoderDecoder`, which can also take attention.
# **Verify** that it is the network above: give it the same weights, and compare the logits.

# %%
# demo: the course's network is this one
model = models.EncoderDecoder(task)
model.load_state_dict(network.state_dict())
ours, theirs = (each(batch.source, shift(batch.target)) for each in (network, model))
print("the same logits:", torch.allclose(ours, theirs, atol=1e-5))

# %% [markdown]
# ### With coins
#
# Below ε = 1 the inputs are not known in advance, so the decoder must go step by step. This
# function would take the place of the two lines that make `logits` and `loss`. `coins[:, [t]]` is
# column `t`, kept as a table of shape (B, 1); `coins[:, t]` would drop that second axis.


# %%
def plain_loss(model, batch, epsilon, generator):
    state = model.encode(batch.source)
    true_inputs = shift(batch.target)
    coins = toss(tuple(true_inputs.shape), epsilon, generator)
    own, all_logits = true_inputs[:, :1], []  # the first step gets START, whatever its coin says
    for t in range(true_inputs.shape[1]):
        fed = torch.where(coins[:, [t]], true_inputs[:, [t]], own)
        logits, state = model.decode(fed, state)
        own = logits.argmax(dim=-1)
        all_logits.append(logits)
    return loss_of(torch.cat(all_logits, dim=1), batch.target)


# %% [markdown]
# No gradient passes through `argmax`, nor through a sampled token. A token id is a whole number
# that a small change of the weights does not move, so the choice is *not differentiable*. To the
# network, its own token is just another input. To sample in place of greedy decoding, you would
# write `own = torch.multinomial(logits[:, 0].softmax(dim=-1), 1)`, which draws one id for each row
# with those probabilities.
#
# The course's `Trainer` does what the training loop and `plain_loss` do, by a short cut. Since
# choosing needs no gradient, it first chooses all the inputs with gradients turned off, and then
# makes one ordinary forced pass over them. At ε = 1 there is nothing to choose, so our Python loop
# over steps disappears. Inside, the LSTM still takes its steps in order; only a transformer
# computes them all at once. (It also shrinks any very large gradient, which is called *clipping*.)
#
# **Verify** that, with the same coins, the short cut gives the loss of the plain loop. If the two
# differ, they did not get the same coins: does your `toss_coins` draw from `generator`?

# %%
# demo: the trainer against the plain loop
pieces = models.Pieces(shift_right=shift, toss_coins=toss, masked_loss=loss_of)
model = models.EncoderDecoder(task, seed=0)
trainer = models.Trainer(task, model, epsilon=1.0, pieces=pieces, seed=0)

batch = task.train.take(slice(64))
same_coins = trainer.coin_generator.clone_state()
print(f"plain loop: {plain_loss(model, batch, 0.5, same_coins):.5f}")
print(f"trainer:    {trainer.loss(batch, 0.5):.5f}")

# %% [markdown]
# Now for a longer run: 1,000 updates under teacher forcing, which take about fifteen seconds. As it
# goes, we score **held-out** examples, which the model never trains on. Look at the distance
# between the two lines.

# %%
# demo: train
epsilon = 1.0
model = models.EncoderDecoder(task, seed=0)
trainer = models.Trainer(task, model, epsilon=epsilon, pieces=pieces, seed=0)
record = models.Run(trainer).train(1000)
plots.run_curves(
    "The same weights do worse when they feed themselves", {f"ε = {epsilon:g}": record}, "loss"
)

# %% [markdown]
# The shaded band is the loss gap of lesson 02, on a model of your own. Now your free run decodes
# the held-out examples. Here are the first few that it gets wrong. See what follows the first
# error.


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
# ## The reversal trace, for real
#
# In lesson 05 we imagined a model that reverses 5 3 8 4 6 7 and wrongly says 9 at step 2. Now we
# can do it: we put a 9 in the model's mouth. At step 3 the true digit is 4. Both runs have the same
# context, but the forced run is fed 6 and the free run is fed 9.

# %% forecast="planted-nine"
MultipleChoice(
    "The context holds the whole source, so the right digit does not depend on the last one. Over many examples, what does being fed a wrong 9 do to p of the true digit at step 3?",
    right=3,
    choices=[
        (
            "Nothing, since the context is the same",
            "The model could ignore its input, but nothing in training asked it to.",
        ),
        (
            "It raises p, since the model notices the slip and takes care",
            "It has never been fed a slip, so it has learned no way to respond to one.",
        ),
        (
            "It lowers p by a good deal",
            "The model uses whatever helped in training, and there the last token was always true.",
        ),
    ],
)

# %%
# demo: plant the 9
source, target = task.pair("538467")
plots.LanesTable(task, models.run_lanes(model, task, source, target, epsilon=1.0, plant=2))

# %% [markdown]
# The table shows only the likeliest token; we come to its last lines in a moment. Compare the
# probabilities at step 3 too. And since one example can mislead, plant a 9 in every held-out
# example whose second digit is something else.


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
# <details><summary>What to make of it</summary>
#
# On average the true digit loses much of its probability, though any one example may get off
# lightly. Nothing in the task calls for that: the third digit of the answer follows from the source
# alone. But in training the previous token was always true, so it was a safe clue to where in the
# source the model had got to, and the model came to lean on it.
#
# To see the other side, set `epsilon = 0.5` in the cell that trains, and run the cells from there
# again. Now your coins matter, and the 9 does somewhat less harm.
#
# </details>
#
# ## One slip, or many?
#
# After a planted 9, a model often writes something like the second row here. Yours may differ,
# since training rounds differently on each processor.
#
# | step | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 |
# |---|---|---|---|---|---|---|---|---|
# | true | 7 | 6 | 4 | 8 | 3 | 5 | end | |
# | said | 7 | 9 ✗ | 6 ✗ | 4 ✗ | 8 ✗ | 3 ✗ | 5 ✗ | end |

# %% forecast="crosses-or-errors"
MultipleChoice(
    "Six steps have a cross. Apart from the 9, how many tokens would you have to add, remove or change to make this output right?",
    right=1,
    choices=[
        (
            "None",
            "Strike out the 9, and the rest is perfect. The model wrote the right digits one place late.",
        ),
        ("One", "Strike out the 9, and read what is left."),
        ("Five", "That is the count step against step. Strike out the 9, and read what is left."),
    ],
)

# %% [markdown]
# There are two ways to count errors. **By position**, step is compared with step, and one token too
# many puts the whole tail out of line. **Aligned**, we first line the output up with the target,
# and count the fewest **edits** that mend it: tokens to add, remove or change. The run above has
# six errors by position, and one edit. The last lines of your own table count in both ways.
#
# *Token accuracy* is the share of the target's tokens that are right. Each way of counting gives a
# gap between the forced and the self-fed accuracy. Both names are our own.
#
# | | forced minus self-fed accuracy, when | it holds |
# |---|---|---|
# | **accuracy gap** | errors are counted by position | the further errors of the self-fed run, *and* right tokens that are out of line |
# | **aligned gap** | each edit costs one token | only the further errors |
#
# **How much of your model's accuracy gap is left once it is aligned?**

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
# On reversal, more than half of the gap is left. Does that show that errors compound? First ask
# what gap a *perfect* model would have.
#
# We can make one. Let the model sample an output for each source, and use that sample as the
# reference. For these references the model's probabilities are exactly right, and no prefix is
# unfamiliar to it. We call this baseline the **null**, because it shows what we would measure if
# nothing were wrong.

# %%
# demo: the model beside its null
for name, each in {"the model": scores, "its null": models.evaluate_null(model, task)}.items():
    errors = 1 - each.forced_aligned_accuracy
    print(
        f"{name:10} forced errors {errors:5.1%}, aligned gap {100 * each.aligned_gap:z4.1f} points"
    )

# %% [markdown]
# The null has an aligned gap too, and usually a larger one. When a model is unsure, the teacher's
# token tells it what the reference chose. A free run is never told. So **the size of a gap does
# not show that errors compound.**
#
# ## Four causes of a gap
#
# The rest of the course tells these four causes apart. Several can occur together.
#
# | cause | what happens | an example |
# |---|---|---|
# | 1. A harmless difference | the output is only out of line, or it is another right answer | one extra digit, and then the right digits one place late |
# | 2. Missing information | the teacher's token told the model something that it cannot know alone, or has not learned yet | the null |
# | 3. A shortcut | the model leans on the teacher's token, although it could do without | the planted 9, since the source alone gives the next digit |
# | 4. Compounding | an error leads to a prefix unlike any in training, where errors are likelier | the car in lesson 18 |
#
# Here you read the network and wrote the pieces around it. In
# [lesson 15](../4-cure/15-from-an-empty-file.ipynb) you write all of it, from the embedding to the
# training loop. It needs only this lesson, so you may go there now.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Why is an update faster at ε = 1 than at ε = 0.9?",
        right=2,
        choices=[
            ("Fewer tokens are scored", "Every real token is scored, whatever it was fed."),
            (
                "All the inputs are known in advance",
                "So one pass does it. As soon as one input is the model's own, the steps before it must be run to find it.",
            ),
            (
                "No gradient has to flow back through the model's own tokens",
                "None flows through them at any ε: `argmax` has no useful gradient.",
            ),
        ],
    ),
    MultipleChoice(
        "You add more padding to every row of a batch, and the loss goes down. What does that tell you?",
        right=3,
        choices=[
            (
                "The model does better with more steps to think",
                "Padding comes after the real tokens, so it cannot change what the decoder said before.",
            ),
            ("The shift is missing", "That would lower the loss at any amount of padding."),
            (
                "Padding is being counted",
                "A masked loss is the same however much padding there is.",
            ),
        ],
    ),
    MultipleChoice(
        "A colleague measures the quality of generation with `forced_run`. How will the token accuracy compare with that at inference?",
        right=1,
        choices=[
            (
                "It will look better",
                "Each error is mended before the next step, and the output always has the right length.",
            ),
            (
                "It will be the same, because both take the argmax",
                "They choose in the same way, but after an error they are fed different tokens.",
            ),
            (
                "It will look worse, because the model cannot follow its own plan",
                "It was trained on true prefixes, and those are what `forced_run` feeds it.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - In code, teacher forcing is a shift: the inputs are the targets, one step late. The loss takes
#   raw logits, counts the end token and leaves out the padding.
# - A free run is fed its own tokens, and stops at its own end token or at a length limit.
# - A gap does not show that errors compound. Align the outputs, and compare with the null.
#
# ## Further reading
#
# - Hochreiter and Schmidhuber (1997), *Long Short-Term Memory*. The LSTM, and why it has a cell.
# - Zhang, Lipton, Li and Smola, *Dive into Deep Learning*, the chapter *Modern Recurrent Neural
#   Networks*. The same design, on real sentences.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
