# %% [markdown]
# # 09 · Two lanes
#
# **What happens if you take the teacher away while the model is still learning?**
#
# In this lesson you control ε while a real model trains. You will run three experiments, and then
# write the code that measures the results. The lesson takes about <!--time 09-->95 minutes<!---->.

# %%
import torch

import course_utils as course
from course_utils import live_lab, models, plots
from course_utils.models import PAD

course.keep_your_work()

# %% for_specs=true
import numpy as np

from course_utils.assess import Exercise, Mistake, MultipleChoice, mistakes
from course_utils.models.tokens import END

# %% [markdown]
# ## The lab
#
# As in lesson 08, a small encoder–decoder learns to reverse digits. The lab runs this model twice
# on one held-out example. It shows the two runs one above the other, and we call them **lanes**.
#
# - In the *training lane*, each step is fed the true previous token with probability ε.
# - In the *inference lane*, each step is fed the model's own previous token.
#
# Run the cell, leave ε at 1, and press **Train**. **In each lane, what happens after the model's
# first error?**

# %%
# demo: the live lab
live_lab()

# %% [markdown]
# After about 500 updates, press **Pause**. Type 538467 in the text box, and press Enter. Set the
# slider “plant a mistake at” to 2. The lab replaces the output of step 2 with a wrong token. Then
# lower ε to 0, and watch the two lanes become the same. When you have finished, set ε to 1 again,
# and switch off the planted mistake.
#
# The lab also shows the measures below. They come from 200 held-out examples, decoded greedily.
#
# | measure | meaning |
# |---|---|
# | token accuracy | the fraction of tokens that are right |
# | accuracy gap | forced accuracy minus self-fed accuracy, counted by position, in percentage points (pts) |
# | aligned gap | the same difference, after each output is aligned with its target |
# | exact match | the fraction of self-fed outputs with no error, also called *sequence success* |
# | recovery | our word for the token accuracy after an output's first error |
#
# **Reset** restarts training with the same initial weights and batches. The curves from before the
# reset stay as faint lines, with labels.
#
# For each experiment, answer the forecast question first, and then try it in the lab. To keep the
# lab visible, right-click beside it and choose *Create New View for Cell Output*. The code cells
# show the same experiments without the lab.

# %%
# demo: prepare the experiments
task = models.Reversal()
seed = 0  # try other seeds too, because a result from one seed may be luck


def new_run(epsilon):
    """`epsilon` is a number, or a function that takes the update count and returns ε."""
    return models.Run(
        models.Trainer(task, models.EncoderDecoder(task, seed=seed), epsilon=epsilon, seed=seed)
    )


# %% [markdown]
# ## Experiment 1: where the gap begins
#
# Press **Reset**, train at ε = 1, and pause after about 1,000 updates. The cell below does the
# same, and then counts the outputs that have no error, first in a forced run and then in a self-fed
# run.

# %% forecast="flawless-in-each-lane"
MultipleChoice(
    "Both runs decode greedily. Which run has more outputs with no error at all?",
    right=3,
    choices=[
        (
            "The forced run has many more",
            "The forced run has fewer wrong tokens, but we are counting whole outputs. What is each run fed before its first error?",
        ),
        (
            "The forced run has a few more",
            "The teacher's token helps only after an error. By then the output already has an error, so we do not count that output.",
        ),
        (
            "They have the same number",
            "Until the first error, the model's own token is the same as the true token.",
        ),
        (
            "The self-fed run has more",
            "The model's own tokens differ from the true tokens only when the model makes an error. So feeding them cannot give more outputs with no error.",
        ),
    ],
)

# %%
# demo: teacher forcing throughout
teacher_forced = new_run(1.0)
record = teacher_forced.train(1000)
model, held_out = teacher_forced.trainer.model, teacher_forced.held_out

forced_outputs = model(held_out.source, models.shift_right(held_out.target)).argmax(dim=-1).tolist()
free_outputs = models.generate(model, held_out.source, task.max_length)
targets = [target for _, target in held_out.pairs()]
for name, outputs in {"forced": forced_outputs, "self-fed": free_outputs}.items():
    flawless = sum(out[: len(true)] == true for out, true in zip(outputs, targets, strict=True))
    print(f"{name:>8}: {flawless} of {len(targets)} have no error")

# %%
# demo: the steps after the first error
last = record.readings[-1]  # `readings` lists the scores that were measured during training
null = models.evaluate_null(model, task, held_out)
print(f"aligned gap of our model:      {100 * last.aligned_gap:z.1f} points")
print(f"aligned gap of the null model: {100 * null.aligned_gap:z.1f} points")
plots.run_curves(
    "With alignment, the accuracy after the first error is "
    f"{last.self_fed_aligned_recovery:z.0%} self-fed "
    f"and {last.forced_aligned_recovery:z.0%} forced",
    {"ε = 1": record},
    "recovery",
    aligned=True,
)

# %% [markdown]
# <details><summary>What the result means</summary>
#
# Until the first error, the model's own token *is* the true token. The two lanes are therefore
# identical up to that error. With greedy decoding, they always have the same number of perfect
# outputs.
#
# The whole gap comes from the steps after the first error. The figure shows the accuracy on those
# steps, which is the recovery. The forced run is our **baseline**, which means the result that we
# compare against.
#
# </details>
#
# Each part of a figure is called a *panel*. The two lines are closer in the aligned panel, because
# some right digits only came too early or too late.
#
# Even after alignment, a gap remains. But the cell also printed the null model's gap, which is
# usually larger than our model's gap. So this gap does not prove that errors compound.
#
# ## Experiment 2: take the teacher away
#
# Press **Reset**, and train at ε = 1. At about update 500, drag ε to 0 while training continues.
# Watch the next hundred updates.

# %% forecast="teacher-leaves"
MultipleChoice(
    "What will happen to the two held-out accuracies in the hundred updates after ε drops to 0?",
    right=2,
    choices=[
        (
            "Self-fed accuracy will rise until it equals forced accuracy",
            "Training now feeds the model in the same way as inference does, so we might hope for this result. But the model must first learn to stop relying on the previous token.",
        ),
        (
            "Both accuracies will fall",
            "The model has learned to rely on the previous token. That token is now often wrong, so the model has to learn the task again.",
        ),
        (
            "Forced accuracy will fall, but self-fed accuracy will not fall",
            "Both lanes use the same weights, so a change in the weights affects both lanes.",
        ),
        (
            "Both accuracies will keep rising as before",
            "The targets are the same, but the inputs have changed. Most prefixes now contain errors, and the model has never trained on such prefixes.",
        ),
    ],
)

# %%
# demo: ε drops from 1 to 0 at update 500
dropped = new_run(lambda updates: 1.0 if updates < 500 else 0.0).train(750)
for reading in dropped.readings:
    if reading.step in (500, 600):  # here `step` counts updates
        print(
            f"update {reading.step}: forced {reading.forced_accuracy:.0%},",
            f"self-fed {reading.self_fed_accuracy:z.0%}; gap {100 * reading.accuracy_gap:z.0f} points",
            f"by position, {100 * reading.aligned_gap:z.0f} aligned",
        )
plots.run_curves(
    f"Self-fed accuracy ends at {dropped.readings[-1].self_fed_accuracy:.0%}",
    {"ε drops to 0": dropped},
)

# %% [markdown]
# <details><summary>What the result means</summary>
#
# The model had learned to rely on the previous token. At ε = 0 that token is often wrong, so
# relying on it raises the loss. The model loses much of its skill, and has to learn the task again.
# The schedules of lesson 06 avoid this sudden change.
#
# The gap became smaller while the model became worse. **A small gap does not mean a good model**,
# so always look at the self-fed accuracy too.
#
# </details>
#
# ## Experiment 3: three ways to train
#
# Press **Reset**, and press the button **Scheduled sampling**, which lowers ε steadily to 0. Train
# for 1,000 updates. Then do the same with **No teacher**, which keeps ε at 0. Compare the results
# with the faint line from ε = 1.

# %% forecast="what-own-tokens-buy"
MultipleChoice(
    "One model is trained at ε = 0 and another with teacher forcing, each for 1,000 updates. What will the ε = 0 model do clearly better?",
    right=1,
    choices=[
        (
            "Write correct tokens after an error",
            "The ε = 0 model has practised continuing after an error. The teacher-forced model has never practised continuing after an error.",
        ),
        (
            "Get whole sequences right",
            "In an output with no error, every step is fed a true token. The teacher-forced model has had the most practice with true tokens.",
        ),
        (
            "Both of those",
            "Training at ε = 0 gives practice with wrong inputs. Only one of the two skills involves wrong inputs.",
        ),
    ],
)

# %% [markdown]
# Changing only the seed can change exact match by more than ten percentage points. The figure
# therefore shows five *stored runs* of each method. Here a *run* is one whole training, with its
# own seed. (An instructor can make all the stored runs again, with the command `course sweep`.)
#
# Teacher forcing needs less time for each update. To make the comparison fair, the figure also
# shows “longer teacher forcing”, which uses the saved time for 250 extra updates.

# %%
plots.presets_verdict()

# %% [markdown]
# Look at the recovery panel. Models that were fed their own errors in training recover better, even
# after alignment.
#
# But “longer teacher forcing” has the best self-fed accuracy, on average. “Scheduled sampling” does
# poorly here, and lesson 12 tries other schedules.
#
# **So why use a teacher?** Look at the exact match panel. Then look at the next table, which adds
# three other tasks:
#
# - *Pronunciation:* turn a word's letters into its sounds.
# - *Captions:* name the coloured shapes in a scene, in any order.
# - *Molecules:* write any valid chemical structure as a string. This task has no source.

# %%
print("Percentage of outputs that are right: lowest to highest of five stored runs")
print(f"{'':14}{'teacher forcing':>17}{'no teacher':>14}")
for name, setup in models.TRIAL.items():
    ways = [models.finals(setup.under(way), "success") for way in ("forced", "self-fed")]
    with_one, without = (f"{seeds.min():.0%} to {seeds.max():.0%}" for seeds in ways)
    print(f"{name:14}{with_one:>17}{without:>14}")

# %% [markdown]
# Textbooks say that teacher forcing makes training **converge** faster, which means that the model
# needs fewer updates to learn. An untrained model writes nonsense, and it learns little from
# reading that nonsense. We did not see a clear difference on reversal. But there are three other
# reasons to use a teacher.
#
# 1. **Teacher forcing gives higher exact match, on average.** An output with no error has only true
#    prefixes, and teacher forcing gives the most practice on those prefixes.
# 2. **Its updates are faster,** because all the inputs are known in advance. The time that you save
#    can be used for longer training.
# 3. **Some tasks need the prefix.** With no teacher, the prefix is often wrong, so a model learns
#    to ignore it. Reversal can still be learned in this way, because the source alone decides each
#    digit. In captions and molecules, the next token depends on what the model has already written.
#    On those tasks, training with no teacher fails almost completely. Lesson 12 shows why.
#
# The lab also shows the accuracy of the training lane, labelled “At ε”. Pause training, and drag ε
# to 0. Both lanes are now self-fed, so the gap seems to be gone. But the model has not improved.
#
# ## Another task, or your own
#
# Choose molecules in the lab's **task** menu. Train for 500 updates with **Teacher forcing**. Then
# reset, and do the same with **No teacher**. In a molecule's string, letters stand for atoms. There
# are two rules. Every opening bracket needs a closing bracket. Digits come in pairs: if a 1
# appears, another 1 must appear later, as in `C1CCCC1`. Press **Next example** several times, and
# read the inference lane. **Does the model follow these rules when it is trained with no teacher?**
#
# If you have data of your own, press **Upload pairs** and choose a CSV file with at least a
# thousand lines. Each line holds a source and its target, such as `3 March 2021,2021-03-03`. Train
# with and without a teacher, and compare the exact match.
#
# ## Write the measures
#
# You will now write the measures that count errors by position. Include the end token, but not the
# padding. Take one mean over all the real tokens of the batch.
#
# ### Exercise: read the lanes
#
# *By hand · 4 minutes · 1 point.* Set `lanes_gap` to the accuracy gap of this one example, as a
# fraction, and not in percentage points.
#
# | step | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 |
# |---|---|---|---|---|---|---|---|---|
# | true | 4 | 1 | 7 | 7 | 0 | 3 | 8 | end |
# | said, forced | 4 | 1 | 2 | 7 | 0 | 5 | 8 | end |
# | said, self-fed | 4 | 1 | 2 | 0 | 3 | 8 | 8 | 6 |

# %% answer="lanes_gap"
### BEGIN SOLUTION
# The forced run gets 6 of the 8 steps right. The self-fed run gets only steps 1, 2 and 7 right.
lanes_gap = 6 / 8 - 3 / 8
### END SOLUTION


# %% spec="lanes_gap" points=1
def share_right(said, true):
    return np.mean(said == true)


def gap_between(true, forced, own):
    return share_right(forced, true) - share_right(own, true)


Exercise(
    given={
        "true": [7, 4, 10, 10, 3, 6, 11, END],
        "forced": [7, 4, 5, 10, 3, 8, 11, END],
        "own": [7, 4, 5, 3, 6, 11, 11, 9],
    },
    hints=[
        (
            "Where do I start?",
            "For each run, count the steps where its token equals the true token. There are eight steps.",
        ),
        (
            "What do I subtract?",
            "Divide each count by 8 to get an accuracy. The gap is the forced accuracy minus the self-fed accuracy.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda *rows: -gap_between(*rows),
            "You subtracted in the wrong order. The gap is forced accuracy minus self-fed accuracy, so it is positive when the self-fed run is worse.",
            see="The lab",
        ),
        Mistake(lambda *rows: 8 * gap_between(*rows), mistakes.COUNT_FOR_SHARE),
        Mistake(lambda *rows: 100 * gap_between(*rows), mistakes.PERCENT_FOR_SHARE),
        Mistake(
            lambda *rows: 1 - share_right(rows[2], rows[0]),
            "Your answer is the fraction of self-fed steps that are wrong. The forced run makes errors too. Subtract the self-fed accuracy from the forced accuracy.",
            see="The lab",
        ),
        Mistake(lambda *rows: gap_between(*(row[:-1] for row in rows)), mistakes.END_MASKED),
        Mistake(
            lambda true, forced, own: share_right(forced, true),
            "Your answer is only the forced accuracy. Subtract the self-fed accuracy from it.",
        ),
        Mistake(
            lambda true, forced, own: 1 - share_right(forced, true),
            "Compare each lane with the true row again, and count the right steps. Include the end token. The gap is the difference between the two accuracies.",
        ),
        Mistake(
            lambda true, forced, own: share_right(forced, own),
            "Compare each lane with the true row, and not with the other lane. Remember that a self-fed step can be right after an error.",
        ),
    ],
    also_right=np.float32(5 - 2) / 8,
    convert=np.array,
)

# %% [markdown]
# In the next three exercises, `said` holds the model's output ids and `target` holds the true ids.
# Both are tensors of shape (batch, steps). Ignore every position at which `target` is `PAD`.
#
# A comparison gives a tensor of `True` and `False`. You can combine such tensors with `&` (and),
# `|` (or) and `~` (not). Call `.float()` before you average or subtract them.

# %%
target = torch.tensor([[7, 4, 2], [9, 2, PAD]])
print("real tokens in each row:", (target != PAD).sum(dim=1))
print("rows with no padding:", (target != PAD).all(dim=1))
print("running count of real tokens:", (target != PAD).cumsum(dim=1).tolist())

# %% [markdown]
# ### Exercise: token accuracy
#
# *Code · 9 minutes · 1 point.* Return the fraction of the batch's real tokens that are right.


# %% answer="token_accuracy"
def token_accuracy(said, target):
    ### BEGIN SOLUTION
    # Keep only the real tokens, and take the mean. True counts as 1, and False counts as 0.
    return (said == target)[target != PAD].float().mean()
    ### END SOLUTION


# %% spec="token_accuracy" points=1
def share_of(right, counted):
    return (right & counted).sum() / counted.sum()


def mean_of_rows(right, counted):
    return ((right & counted).sum(1) / counted.sum(1)).nanmean()


def rows(said, target):
    for outputs, truths in zip(said.tolist(), target.tolist(), strict=True):
        yield [output == true for output, true in zip(outputs, truths, strict=True) if true]


def token_accuracy_another_way(said, target):
    return np.mean([right for row in rows(said, target) for right in row])


Exercise(
    cases=[
        {"said": [[7, 5, END]], "target": [[7, 4, END]]},
        {
            "said": [[7, 4, 4, END], [8, END, PAD, 6]],
            "target": [[7, 4, 5, END], [9, END, 0, 0]],
        },
        {"said": [[6, END, 6], [3, 5, END]], "target": [[6, END, PAD], [3, 5, END]]},
    ],
    draw=lambda d: d.said_and_target(),
    hidden=[
        {
            "said": [[8, 3, 3, 9, 2], [5, 2, 0, 7, 7], [4, 6, 2, 0, 0]],
            "target": [[8, 3, 6, 9, 2], [5, 2, 0, 0, 0], [6, 4, 2, 0, 0]],
        },
        {"said": [[3, 3, 3, 3, 3]], "target": [[3, 4, 5, 6, 2]]},
    ],
    hints=[
        (
            "Which positions count?",
            "Use only the positions where `target != PAD`. Count the right tokens at those positions. Then divide that count by the number of those positions.",
        ),
        (
            "`mean` raises an error about the type",
            "PyTorch cannot take the mean of True and False values. Call `.float()` first, or divide one `.sum()` by another.",
        ),
    ],
    mistakes=[
        Mistake(lambda said, target: (said == target).float().mean(), mistakes.PADDING_COUNTED),
        Mistake(
            lambda s, t: ((s == t) & (t != PAD)).float().mean(), mistakes.PADDING_IN_THE_DIVISOR
        ),
        Mistake(
            lambda said, target: mean_of_rows(said == target, target != PAD),
            mistakes.MEAN_OF_ROW_MEANS,
        ),
        Mistake(lambda s, t: (s == t).sum() / (t != PAD).sum(), mistakes.PADDING_COUNTED),
        Mistake(
            lambda said, target: sequence_success(said, target),
            "Your code counts the rows that are completely right. Token accuracy counts each right token.",
            see="The lab",
        ),
        Mistake(
            lambda said, target: ((said == target) & (target != PAD)).sum(),
            mistakes.COUNT_FOR_SHARE,
        ),
        Mistake(
            lambda said, target: 100 * token_accuracy(said, target), mistakes.PERCENT_FOR_SHARE
        ),
        Mistake(lambda said, target: share_of(said == target, target > END), mistakes.END_MASKED),
        Mistake(
            lambda s, t: share_of(s == t, s != PAD),
            "Your code looks for padding in `said`. Use `target` to find which positions are padding.",
        ),
        Mistake(lambda s, t: ((s == t) | (t == PAD)).float().mean(), mistakes.PADDING_COUNTED),
    ],
    also_right=token_accuracy_another_way,
    convert=torch.tensor,
)

# %% [markdown]
# ### Exercise: exact match
#
# *Code · 12 minutes · 2 points.* Write `sequence_success`, which returns the exact match. This is
# the fraction of rows in which every real token is right.


# %% answer="sequence_success"
def sequence_success(said, target):
    ### BEGIN SOLUTION
    # `fine` is True for right tokens and for padding. A row is right if it has only True.
    fine = (said == target) | (target == PAD)
    return fine.all(dim=1).float().mean()
    ### END SOLUTION


# %% spec="sequence_success" points=2
def is_flawless(said, target):
    return ((said == target) | (target == PAD)).all(-1)


def sequence_success_another_way(said, target):
    return sum(map(all, rows(said, target))) / len(target)


Exercise(
    cases=[
        {"said": [[7, END], [5, END]], "target": [[7, END], [4, END]]},
        {
            "said": [[6, END, 6], [3, 5, END], [4, 4, 4]],
            "target": [[6, END, PAD], [3, 5, END], [4, END, PAD]],
        },
    ],
    draw=lambda d: d.said_and_target(),
    hidden=[
        {
            "said": [[8, 3, 9, 2], [5, 2, 7, 7], [4, 6, 6, 0], [9, 9, 2, 0], [3, 2, 0, 0]],
            "target": [[8, 3, 9, 2], [5, 2, 0, 0], [4, 6, 2, 0], [9, 8, 2, 0], [3, 2, 0, 0]],
        },
        {"said": [[6, 2]], "target": [[6, 2]]},
    ],
    hints=[
        (
            "Where do I start?",
            "First get one True or False for each row. Then find the fraction of rows that are True.",
        ),
        (
            "My code counts every short row as wrong",
            "Ignore the output wherever the target is padding. Mark a position as True if its token is right or its target is `PAD`. Then use `.all(dim=1)`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda said, target: (said == target).all(1).float().mean(), mistakes.PADDING_COUNTED
        ),
        Mistake(
            token_accuracy,
            "Your code returns the token accuracy. For exact match, a row with even one error counts as wrong.",
            see="The lab",
        ),
        Mistake(
            lambda said, target: (said == target).any(1).float().mean(),
            "Your code counts a row if at least one of its tokens is right. Count a row only if all its real tokens are right.",
        ),
        Mistake(lambda said, target: is_flawless(said, target).sum(), mistakes.COUNT_FOR_SHARE),
        Mistake(lambda s, t: ((s == t) | (t <= END)).all(1).float().mean(), mistakes.END_MASKED),
        Mistake(
            lambda s, t: sequence_success(s.T, t.T),
            "Your code uses the wrong axis, so it checks whether a step is right in every row. Each sequence is a row, so use `dim=1`.",
        ),
        Mistake(
            lambda s, t: ((s == t) & (t != PAD)).all(1).float().mean(),
            "Your code counts every row with padding as wrong. Accept a position if its token is right or its target is `PAD`.",
        ),
    ],
    also_right=sequence_success_another_way,
    convert=torch.tensor,
)

# %% [markdown]
# ### Exercise: recovery
#
# *Code · 18 minutes · 3 points.* In each row, take the real tokens that come *after* the first
# error. Skip rows with no error. Return the fraction of all these tokens that are right. You may
# assume that the batch has at least one such token. You may use a loop.


# %% answer="recovery"
def recovery(said, target):
    ### BEGIN SOLUTION
    # cumsum includes each step's own error. Subtract `wrong` to count only the earlier errors.
    wrong = (said != target).long()
    errors_before = wrong.cumsum(dim=1) - wrong
    counted = (errors_before > 0) & (target != PAD)
    return (said == target)[counted].float().mean()
    ### END SOLUTION


# %% spec="recovery" points=3
def after_first_error(said, target):
    wrong = (said != target).long()
    return wrong.cumsum(1) - wrong > 0


def straight_after_an_error(said, target):
    return share_of((said == target)[:, 1:], (said != target)[:, :-1] & (target != PAD)[:, 1:])


def recovery_another_way(said, target):
    tails = [row[row.index(False) + 1 :] for row in rows(said, target) if not all(row)]
    return sum(map(sum, tails)) / sum(map(len, tails))


def draw_with_an_error(d):
    case = d.said_and_target()
    full = next(at for at, row in enumerate(case["target"]) if row[-1] == END)
    case["said"][full][d.whole(0, d.size)] = 9
    return case


Exercise(
    cases=[
        {"said": [[7, 5, 9, END]], "target": [[7, 4, 8, END]]},
        {
            "said": [[5, 4, 8, 8, END], [3, END, 6, 6, 6], [9, 7, END, 3, 3]],
            "target": [[7, 4, 8, 6, END], [3, END, 0, 0, 0], [9, 6, END, 0, 0]],
        },
    ],
    draw=draw_with_an_error,
    hidden=[
        {
            "said": [[8, 4, 6, 5, 7, 2], [5, 9, 2, 7, 7, 7], [3, 4, 4, 2, 2, 2]],
            "target": [[8, 3, 6, 9, 7, 2], [5, 9, 2, 0, 0, 0], [6, 4, 5, 2, 0, 0]],
        },
        {"said": [[3, 9, 9, 9, 2]], "target": [[4, 5, 6, 7, 2]]},
        {"said": [[3, 4, 2], [5, 5, 2]], "target": [[3, 4, 2], [6, 7, 2]]},
    ],
    hints=[
        (
            "Where do I start?",
            "Loop over the tokens of each row. Use a flag (a True or False variable) to record whether that row has had an error yet. Keep two totals for the whole batch. The first total counts the tokens after a first error. The second total counts how many of those tokens are right.",
        ),
        (
            "My result is a little low",
            "Do not count the first error itself. Do two things at each token, in this order. First, if the flag is True, count the token. Second, if the token is wrong, set the flag to True. Skip padding.",
        ),
        (
            "Can I solve the exercise without a loop?",
            "Let `wrong = (said != target).long()`. Then `wrong.cumsum(dim=1) - wrong` is the number of errors before each step.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda s, t: share_of(s == t, ((s != t).cumsum(1) > 0) & (t != PAD)),
            "Your code counts the first error itself. The step with that error still had a true prefix, so recovery starts one step later.",
            see="Experiment 1: where the gap begins",
        ),
        Mistake(
            token_accuracy,
            "Your code counts the steps before the first error too. Recovery counts only the steps after the first error.",
            see="Experiment 1: where the gap begins",
        ),
        Mistake(lambda s, t: share_of(s == t, after_first_error(s, t)), mistakes.PADDING_COUNTED),
        Mistake(
            lambda s, t: mean_of_rows(s == t, after_first_error(s, t) & (t != PAD)),
            mistakes.MEAN_OF_ROW_MEANS,
        ),
        Mistake(
            straight_after_an_error,
            "Your code counts only the steps that directly follow an error. Count every real token that comes after the row's first error.",
            see="Experiment 1: where the gap begins",
        ),
        Mistake(
            lambda s, t: ((s == t) & after_first_error(s, t) & (t != PAD)).sum() / (t != PAD).sum(),
            "Your code divides by the number of all real tokens. Divide by the number of real tokens that come after a first error.",
        ),
        Mistake(
            lambda s, t: ((s == t) & after_first_error(s, t) & (t != PAD)).sum(),
            mistakes.COUNT_FOR_SHARE,
        ),
        Mistake(
            lambda s, t: share_of(s == t, after_first_error(s, t) & (t > END)), mistakes.END_MASKED
        ),
        Mistake(
            lambda s, t: share_of(
                s == t, (torch.arange(t.shape[1]) > (s != t).long().argmax(1)[:, None]) & (t != PAD)
            ),
            "In a row with no error, `argmax` gives 0, as if step 1 were wrong. Such a row has no tokens to count.",
        ),
        Mistake(
            lambda s, t: recovery(s[t != PAD][None], t[t != PAD][None]),
            "An error in one row affects your count for the next row. Treat each row separately.",
        ),
    ],
    also_right=recovery_another_way,
    convert=torch.tensor,
)

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A team trains a model at ε = 0. The model's accuracy at ε = 0 equals its self-fed accuracy. The team concludes that the model's own errors do it no harm. What is wrong with this argument?",
        right=2,
        choices=[
            (
                "Nothing is wrong, because the two numbers agree",
                "The two numbers would agree for any model, even an untrained one.",
            ),
            (
                "At ε = 0, both numbers measure the same run",
                "A run at ε = 0 is a self-fed run. To measure the harm, compare the self-fed run with a forced run, at ε = 1.",
            ),
            (
                "The team should have compared losses, which show smaller changes than accuracies do",
                "The two losses would be equal too, because a run at ε = 0 is a self-fed run.",
            ),
        ],
    ),
    MultipleChoice(
        "Model A has a forced accuracy of 90% and a self-fed accuracy of 80%. Model B has a forced accuracy of 55% and a self-fed accuracy of 52%. Which model would you use?",
        right=1,
        choices=[
            (
                "A",
                "A model is self-fed when people use it, so the self-fed accuracy is what matters. Model A has a much higher self-fed accuracy. The gap does not tell you which model is better.",
            ),
            (
                "B, since its gap is smaller",
                "B has a small gap, but both of its accuracies are low. Which accuracy matters to a user?",
            ),
            (
                "It depends on the ε that each model was trained with",
                "The ε used in training may explain the accuracies. But you can choose a model without knowing that ε.",
            ),
        ],
    ),
    MultipleChoice(
        "A change to training raises self-fed token accuracy, but exact match stays the same. What has most likely improved?",
        right=3,
        choices=[
            (
                "The chance of making no error",
                "Exact match measures that chance, and exact match has not changed.",
            ),
            (
                "Nothing, because the two measures must change together",
                "One measure can change while the other stays the same. Exact match ignores the tokens after an error, but token accuracy counts them.",
            ),
            (
                "What the model does after an error",
                "The number of outputs with an error has not changed. But those outputs now have more right tokens.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - With greedy decoding, the two lanes are identical until the first error.
# - Before you judge a gap, align the outputs. Also look at the null model's gap and the self-fed
#   accuracy.
# - A model that trains on its own tokens can learn to recover from errors. But recovery cannot
#   improve exact match, because one error already makes an output wrong.
#
# ## Further reading
#
# - Bengio et al. (2015, arXiv 1506.03099) also try training with no teacher, which they call
#   *always sampling*.
#
# The [glossary](glossary.md) explains the course's terms.
