# %% [markdown]
# # 08 · Write the decoder
#
# **Where, in real code, is the teacher?**
#
# So far we handed you the probabilities. Now a network will produce them. You will write the four
# small pieces that decide what it is fed and how it is scored, train it with them, and plant a
# mistake in its output. You need no experience of PyTorch. About 60 minutes.

# %%
import torch
from torch.nn.functional import cross_entropy

import course_utils as course
from course_utils.models.lanes import run_lanes
from course_utils.models.lstm import EncoderDecoder
from course_utils.models.runs import Run
from course_utils.models.tasks.reversal import Reversal
from course_utils.models.tokens import END, PAD, START
from course_utils.models.trainer import Pieces, Trainer
from course_utils.plots.lanes import LanesTable
from course_utils.plots.training import run_curves
from course_utils.practice.pieces import yours_or_ours

course.keep_your_work()

# %% [markdown]
# ## Tokens in a tensor
#
# The task is that of lesson 05: read some digits, and write them backwards. A network reads
# numbers, so each token has an **id**. Three ids are special, and the digits come after them. That
# is why a digit's id is not the digit itself.

# %%
task = Reversal()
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
# | make a copy | `a.copy()` | `a.clone()` |
# | turn `True` and `False` into numbers | not needed | `a.float()`, or `a.long()` for whole ones |
# | get a plain Python number | `a.item()` | `a.item()`, which forgets the gradient |
#
# ## The shift
#
# A decoder takes one token in at each step, and is scored on one token. Suppose that we are
# careless, and give it the same tensor as its inputs and as its targets.

# %%
course.forecast("unshifted-training")

# %% [markdown]
# Under teacher forcing each step is fed the true token of the step before, and the first step is
# fed the start token. Every input is known before the model runs, so we can build them all at once.
#
# | step | 1 | 2 | 3 | 4 |
# |---|---|---|---|---|
# | fed | start | 2 | 0 | 9 |
# | scored on | 2 | 0 | 9 | end |
#
# ### Exercise: build the inputs
#
# *Code · 6 minutes · 2 points.* Write `shift_right`. It takes a tensor of target ids, of shape
# (batch, steps), and returns the forced inputs as a new tensor of the same shape. Treat every row
# alike: padding moves along with the rest.


# %% answer="shift_right"
def shift_right(target):
    ### BEGIN SOLUTION
    # A column of start tokens goes in front. The last column is never fed, so it is dropped.
    starts = torch.full((len(target), 1), START)
    return torch.cat([starts, target[:, :-1]], dim=1)
    ### END SOLUTION


# %% check="shift_right" points=2
course.check("shift_right")
### BEGIN HIDDEN TESTS
course.mark("shift_right", target=[[11, 6, 6, 12, 2], [9, 4, 2, 0, 0], [2, 0, 0, 0, 0]])
course.mark("shift_right", target=[[2], [2]])
### END HIDDEN TESTS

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
# *Code · 10 minutes · 3 points.* Write `masked_loss`. `logits` has the shape
# (batch, steps, vocabulary), and `target` has the shape (batch, steps). Return the mean of $-\log p$
# over all the tokens of the batch that are not padding. Keep it a tensor, because we will train on
# it. Note that `cross_entropy` wants a table with one row of logits for each token.


# %% answer="masked_loss"
def masked_loss(logits, target):
    ### BEGIN SOLUTION
    # A mask picks out the real tokens, and leaves one row of logits for each.
    real = target != PAD
    return cross_entropy(logits[real], target[real])
    ### END SOLUTION


# %% check="masked_loss" points=3
course.check("masked_loss")
### BEGIN HIDDEN TESTS
course.mark(
    "masked_loss",
    logits=[
        [[0.3, -1, 0.5, 2.2, 1], [1, 0, -2, 0.4, 3.1], [0.2, 0.9, 1.7, -1, 0]],
        [[2, 0.1, -0.6, 1, 0.8], [3, 1, 0, 0, -1], [-1, 2, 0, 1, 0.5]],
    ],
    target=[[3, 4, 2], [2, 0, 0]],
)
course.mark("masked_loss", logits=[[[1.5, 0, -2], [0, 0.7, 4]]], target=[[2, 0]])
### END HIDDEN TESTS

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
# Each token gets a coin of its own. With one coin for a whole sentence, the model would see only
# perfect prefixes and wholly self-made ones, and never a good prefix with one slip in it.
#
# ### Exercise: toss them
#
# *Code · 5 minutes · 2 points.* Write `toss_coins`. Return a tensor of the given `shape`, in which
# each entry is `True` with probability `epsilon`, whatever the others are. Draw from `generator`,
# so that the same seed gives the same run.


# %% answer="toss_coins"
def toss_coins(shape, epsilon, generator):
    ### BEGIN SOLUTION
    # A number drawn evenly from 0 to 1 falls below ε with probability ε.
    return torch.rand(shape, generator=generator) < epsilon
    ### END SOLUTION


# %% check="toss_coins" points=2
course.check("toss_coins")
### BEGIN HIDDEN TESTS
course.mark("toss_coins", shape=(4, 5), epsilon=0.3)
course.mark("toss_coins", shape=(5, 2), epsilon=0.9)
### END HIDDEN TESTS

# %% [markdown]
# ## The free run
#
# In use there is no batch of inputs to prepare, so the decoder goes one step at a time. Its
# **state** is its memory: at first the encoder's context, and then also what it has been fed.
# The function `step(token, state)` feeds it one token id, and returns the logits for the next token
# together with the new state. This loop makes a *forced* run of one example.


# %%
def forced_run(step, state, target):
    token, output = START, []
    for true_token in target:
        logits, state = step(token, state)
        output.append(int(logits.argmax()))
        token = true_token
    return output


# %% [markdown]
# It leans on the target twice: for what to feed, and for when to stop. A model in use has neither.
#
# ### Exercise: take the teacher out
#
# *Code · 10 minutes · 3 points.* Write `free_run`, which decodes greedily with no teacher. Return
# the list of token ids that the model says, up to and including its first `END`. A model may never
# say `END`, so as a safety net stop at `2 * len(target)` tokens. Use `target` for nothing else.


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


# %% check="free_run" points=3
course.check("free_run")
### BEGIN HIDDEN TESTS
course.mark("free_run", the_model_says=[9, 11, 5, 5, 12, 2], target=[9, 6, 5, 2])
course.mark("free_run", the_model_says=[10, 2], target=[10, 7, 8, 3, 2])
course.mark("free_run", the_model_says=[8, 6, 8, 6, 8, 6, 8, 6], target=[8, 6, 2])
### END HIDDEN TESTS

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
# Three of them make the loss of a training step. Read the loop, and find the one line in which the
# teacher acts.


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
# No gradient passes through `argmax`: to the network, its own token is just another input. The
# course's `Trainer` uses that to save time. It first chooses all the inputs, and then makes one
# ordinary forced pass over them. At ε = 1 there is nothing to choose, so the loop disappears.
#
# **Verify** that, with the same coins, the short cut gives the loss of the plain loop. If the two
# differ, they did not get the same coins: does your `toss_coins` draw from `generator`?

# %%
# demo: the trainer against the plain loop
pieces = Pieces(shift_right=shift, toss_coins=toss, masked_loss=loss_of)
model = EncoderDecoder(task, seed=0)
trainer = Trainer(task, model, epsilon=1.0, pieces=pieces, seed=0)

batch = task.train.take(slice(64))
same_coins = trainer.coin_generator.clone_state()
print(f"plain loop: {plain_loss(model, batch, 0.5, same_coins):.5f}")
print(f"trainer:    {trainer.loss(batch, 0.5):.5f}")

# %% [markdown]
# The model is a small LSTM, a network that updates its state with each token that it reads. One
# LSTM encodes the digits, and a second decodes. Each training step draws 64 examples of 6 to 12
# digits, computes your loss, and nudges the weights to lower it.
#
# We train with teacher forcing, which takes about ten seconds. As it goes, we score **held-out**
# examples, which the model never trains on. Look at the distance between the two lines.

# %%
# demo: train
epsilon = 1.0
model = EncoderDecoder(task, seed=0)
trainer = Trainer(task, model, epsilon=epsilon, pieces=pieces, seed=0)
record = Run(trainer).train(1000)
run_curves(
    "The same weights do worse when they feed themselves", {f"ε = {epsilon:g}": record}, "loss"
)

# %% [markdown]
# The shaded band is the loss gap of lesson 02, on a model of your own. Now your free run decodes
# the held-out examples. Here are the first few that it gets wrong. See what follows the first error.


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

# %%
course.forecast("planted-nine")

# %%
# demo: plant the 9
source, target = task.pair("538467")
LanesTable(task, run_lanes(model, task, source, target, epsilon=1.0, plant=2))

# %% [markdown]
# The table shows only the likeliest token. Compare the probabilities at step 3 too. And since one
# example can mislead, plant a 9 in every held-out example whose second digit is something else.


# %%
# demo: step 3, with and without forcing
@torch.no_grad()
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
# ## Self-test

# %%
course.self_test("08-write-the-decoder")

# %% [markdown]
# ## Three lines to remember
#
# - In code, teacher forcing is a shift: the inputs are the targets, one step late.
# - The loss takes raw logits, counts the end token and leaves out the padding.
# - A free run may take nothing from the target: neither its tokens nor when to stop.
#
# Next: [09 · Two lanes](09-two-lanes.ipynb), where you move ε while the model trains.
