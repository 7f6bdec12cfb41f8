# %% [markdown]
# # 09 · Two lanes
#
# **What happens if you take the teacher away while the model is still learning?**
#
# In this lab a real model trains in front of you, and ε is in your hand. You will run three
# experiments, learn to read the gap, and write the measures yourself. About 50 minutes.

# %%
import torch

import course_utils as course
from course_utils.arithmetic import linear_decay
from course_utils.labs.live import live_lab
from course_utils.models.decoding import generate
from course_utils.models.forcing import shift_right
from course_utils.models.lstm import EncoderDecoder
from course_utils.models.runs import Run
from course_utils.models.tasks.reversal import Reversal
from course_utils.models.tokens import PAD
from course_utils.models.trainer import Trainer
from course_utils.plots.training import run_curves

course.keep_your_work()

# %% [markdown]
# ## The lab
#
# The model and the task are those of lesson 08: reverse 6 to 12 digits. Run the cell, press
# **Train**, and for now leave ε at 1. **How does the model's first error change what comes after it,
# in each lane?**

# %%
# demo: the live lab
live_lab()

# %% [markdown]
# **The lanes** send one held-out example through the same weights twice. In the training lane a
# coin decides what each step is fed. The inference lane is always self-fed, as the model is in use.
# Once the model is good, pause it, type 538467, and plant a mistake at step 2. Then move ε, and watch
# the training lane turn into the inference lane.
#
# **The numbers and curves** come from 200 held-out examples, decoded greedily.
#
# | readout | what it counts |
# |---|---|
# | forced, at ε, self-fed | *token accuracy*: the share of steps whose output is the true token, under each way of feeding |
# | accuracy gap | forced minus self-fed accuracy, in percentage points: the harm that exposure does |
# | sequence success | the share of self-fed outputs with no error at all |
# | recovery | self-fed token accuracy on the steps after an output's first error |
#
# **Reset** starts again from the same weights and batches, and leaves the old run as a faint line.
#
# For each experiment, make your forecast first, and then try it in the lab. To keep the lab in
# view, right-click beside it and choose *Create New View for Cell Output*. The cell under each
# forecast runs the same experiment from a script, with the same trainer, in about ten seconds.

# %%
# demo: the scripted experiments
task = Reversal()
seed = 0  # try others: a result that needs one seed is no result


def new_run(epsilon):
    """`epsilon` is a number, or a function from the steps taken so far to a number."""
    return Run(Trainer(task, EncoderDecoder(task, seed=seed), epsilon=epsilon, seed=seed))


# %% [markdown]
# ## Experiment 1: where the gap lives
#
# Train at ε = 1 for 1,000 steps. We will then count the examples that come out with no error at
# all, once forced and once self-fed.

# %%
course.forecast("flawless-in-each-lane")

# %%
# demo: teacher forcing throughout
teacher_forced = new_run(1.0)
record = teacher_forced.train(1000)
model, held_out = teacher_forced.trainer.model, teacher_forced.held_out

forced_outputs = model(held_out.source, shift_right(held_out.target)).argmax(dim=-1).tolist()
free_outputs = generate(model, held_out.source, task.max_length)
targets = [target for _, target in held_out.pairs()]
for name, outputs in {"forced": forced_outputs, "self-fed": free_outputs}.items():
    flawless = sum(out[: len(true)] == true for out, true in zip(outputs, targets, strict=True))
    print(f"{name:>8}: {flawless} of {len(targets)} have no error")

# %%
# demo: the steps after the first error
run_curves("After its first error, a self-fed run is far worse off", {"ε = 1": record}, "recovery")

# %% [markdown]
# <details><summary>What to make of it</summary>
#
# Until the first error, the model's own token *is* the true one, so the two lanes are one run. They
# make their first error at the same step, or neither makes any. Under greedy decoding, sequence
# success can therefore never show a gap. All of the gap lies after the first error, and that is
# what recovery measures. The forced line is its control: the same measure, when the error is not fed
# back.
#
# </details>
#
# ## Experiment 2: take the teacher away
#
# Reset. Train at ε = 1 until about step 500, and then, with training still running, drag ε to 0.
# Watch the next hundred steps.

# %%
course.forecast("teacher-leaves")

# %%
# demo: ε drops from 1 to 0 at step 500
dropped = new_run(lambda steps: 1.0 if steps < 500 else 0.0).train(750)
for reading in dropped.readings:
    if reading.step in (500, 600):
        print(
            f"step {reading.step}: forced {reading.forced_accuracy:.0%},",
            f"self-fed {reading.self_fed_accuracy:.0%}, gap {100 * reading.accuracy_gap:.0f} points",
        )
run_curves(
    f"Self-fed accuracy ends at {dropped.readings[-1].self_fed_accuracy:.0%}",
    {"ε drops to 0": dropped},
)

# %% [markdown]
# <details><summary>What to make of it</summary>
#
# Moving ε changes the loss that is being minimised. The model had learned to trust its last token.
# Now that token is often wrong, and the model is punished for the very habit that its skill rested
# on. It loses much of that skill and has to learn the task again.
#
# So **a small gap does not mean a good model**. Always read the gap beside the self-fed score. This
# is also a reason to lower ε gently, as the schedules of lesson 06 do.
#
# </details>
#
# ## Experiment 3: three ways to train
#
# Reset, and run each of the other two presets for 1,000 steps: **Scheduled sampling**, which lowers
# ε in a straight line, and **Self-feeding**. Raise the pace if you like. Compare them with the run of
# experiment 1, which is now a faint line.

# %%
course.forecast("what-own-tokens-buy")

# %%
# demo: the other two regimes
records = {
    "teacher forcing": record,
    "scheduled sampling": new_run(lambda steps: linear_decay(steps, rate=0.001)).train(1000),
    "self-feeding": new_run(0.0).train(1000),
}
print(f"{'at step 1,000':18} {'self-fed':>9} {'gap':>6} {'recovery':>9} {'success':>8}")
for name, each in records.items():
    last = each.readings[-1]
    print(
        f"{name:18} {last.self_fed_accuracy:9.0%} {100 * last.accuracy_gap:6.1f}",
        f"{last.self_fed_recovery:9.0%} {last.success:8.0%}",
    )
best = max(records, key=lambda name: records[name].readings[-1].self_fed_recovery)
run_curves(f"In this run, {best} recovers best", records, "recovery")

# %% [markdown]
# <details><summary>What to make of it</summary>
#
# A model that meets its own mistakes in training gets better at carrying on after one. That is no
# help in avoiding the first, and at this point sequence success is about the same or lower. Such a
# model also learns more slowly at the start: compare the forced curves over the first hundred steps.
# How much scheduled sampling gains varies a good deal from seed to seed, and is sometimes very little.
#
# One run cannot rank the three on success: seeds alone can move it by ten points or more, and lesson 12
# has five of each.
#
# Do not carry this result too far. The right digit never depends on the digits before it, so a
# model loses nothing by ignoring a wrong one. Lesson 12 tries tasks where that is not so.
#
# </details>
#
# **A trap.** Under the second readout, the lab shows how far the accuracy at your ε lies above the
# self-fed accuracy. Pause any run and drag ε to 0. That number becomes exactly zero, though no
# weight has changed, because it now compares the self-fed run with itself. The accuracy gap stays
# put. Only the gap says something about the model.
#
# ## Write the measures
#
# All of them compare what the model said with the target, step by step. The end token counts, and
# padding does not. As with the loss, every token of a batch has the same weight.
#
# ### Exercise: read the lanes
#
# *By hand · 3 minutes · 1 point.* Set `lanes_gap` to the accuracy gap of this one example, as a
# number between −1 and 1.
#
# | step | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 |
# |---|---|---|---|---|---|---|---|---|
# | true | 4 | 1 | 7 | 7 | 0 | 3 | 8 | end |
# | said, forced | 4 | 1 | 2 | 7 | 0 | 5 | 8 | end |
# | said, self-fed | 4 | 1 | 2 | 0 | 3 | 8 | 8 | 6 |

# %% answer="lanes_gap"
### BEGIN SOLUTION
# Forced, 6 of the 8 steps are right. Self-fed, only steps 1, 2 and 7 are.
lanes_gap = 6 / 8 - 3 / 8
### END SOLUTION

# %% check="lanes_gap" points=1
course.check("lanes_gap")
### BEGIN HIDDEN TESTS
course.mark("lanes_gap", equals=0.375)
### END HIDDEN TESTS

# %% [markdown]
# In the next three exercises, `said` and `target` are tensors of token ids, of shape (batch, steps).
# Where `target` is `PAD`, `said` may hold anything. A comparison gives a tensor of `True` and
# `False`, which you can combine with `&`, `|` and `~`, and count. To average or subtract them, first
# turn them into numbers with `.float()`.

# %%
target = torch.tensor([[7, 4, 2], [9, 2, PAD]])
print("real tokens in each row:", (target != PAD).sum(dim=1))
print("rows with no padding:", (target != PAD).all(dim=1))
print("real tokens so far:", (target != PAD).cumsum(dim=1).tolist())

# %% [markdown]
# ### Exercise: token accuracy
#
# *Code · 4 minutes · 1 point.* Return the share of the batch's real tokens that are right.


# %% answer="token_accuracy"
def token_accuracy(said, target):
    ### BEGIN SOLUTION
    # Keep the real places, and take the mean of their True (1) and False (0).
    return (said == target)[target != PAD].float().mean()
    ### END SOLUTION


# %% check="token_accuracy" points=1
course.check("token_accuracy")
### BEGIN HIDDEN TESTS
course.mark(
    "token_accuracy",
    said=[[8, 3, 3, 9, 2], [5, 2, 0, 7, 7], [4, 6, 2, 0, 0]],
    target=[[8, 3, 6, 9, 2], [5, 2, 0, 0, 0], [6, 4, 2, 0, 0]],
)
course.mark("token_accuracy", said=[[3, 3, 3, 3, 3]], target=[[3, 4, 5, 6, 2]])
### END HIDDEN TESTS

# %% [markdown]
# ### Exercise: sequence success
#
# *Code · 5 minutes · 2 points.* Return the share of rows in which every real token is right.


# %% answer="sequence_success"
def sequence_success(said, target):
    ### BEGIN SOLUTION
    # A place is fine if it is right or is padding. A row succeeds if all its places are fine.
    fine = (said == target) | (target == PAD)
    return fine.all(dim=1).float().mean()
    ### END SOLUTION


# %% check="sequence_success" points=2
course.check("sequence_success")
### BEGIN HIDDEN TESTS
course.mark(
    "sequence_success",
    said=[[8, 3, 9, 2], [5, 2, 7, 7], [4, 6, 6, 0], [9, 9, 2, 0], [3, 2, 0, 0]],
    target=[[8, 3, 9, 2], [5, 2, 0, 0], [4, 6, 2, 0], [9, 8, 2, 0], [3, 2, 0, 0]],
)
course.mark("sequence_success", said=[[6, 2]], target=[[6, 2]])
### END HIDDEN TESTS

# %% [markdown]
# ### Exercise: recovery
#
# *Code · 10 minutes · 3 points.* In each row, take the real tokens that come *after* the row's first
# error. A row with no error has none. Return the share of all these tokens that are right. You may
# assume that the batch has at least one. A plain loop is fine.


# %% answer="recovery"
def recovery(said, target):
    ### BEGIN SOLUTION
    # cumsum counts the errors up to and including each step; take off the step's own.
    wrong = (said != target).long()
    errors_before = wrong.cumsum(dim=1) - wrong
    counted = (errors_before > 0) & (target != PAD)
    return (said == target)[counted].float().mean()
    ### END SOLUTION


# %% check="recovery" points=3
course.check("recovery")
### BEGIN HIDDEN TESTS
course.mark(
    "recovery",
    said=[[8, 4, 6, 5, 7, 2], [5, 9, 2, 7, 7, 7], [3, 4, 4, 2, 2, 2]],
    target=[[8, 3, 6, 9, 7, 2], [5, 9, 2, 0, 0, 0], [6, 4, 5, 2, 0, 0]],
)
course.mark("recovery", said=[[3, 9, 9, 9, 2]], target=[[4, 5, 6, 7, 2]])
### END HIDDEN TESTS

# %% [markdown]
# ## Self-test

# %%
course.self_test("09-two-lanes")

# %% [markdown]
# ## Three lines to remember
#
# - Under greedy decoding the lanes are one run until the first error. The gap lives after it.
# - Measure the gap between fully forced and self-fed, and read it beside the self-fed score.
# - Training on its own tokens can teach a model to recover, which is not the same as slipping less.
#
# Next: [10 · Real words](10-real-words.ipynb), where the data is no toy.
