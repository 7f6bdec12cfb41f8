# %% [markdown]
# # 09 · Two lanes
#
# **What happens if you take the teacher away while the model is still learning?**
#
# In this lab a real model trains in front of you, and ε is in your hand. You will run three
# experiments, learn to read the gap, and write the measures yourself. The lesson takes about <!--time 09-->90 minutes<!---->.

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
# The model and the task are those of lesson 08: a small encoder–decoder learns to reverse 6 to 12
# digits. ε is the chance that a step is fed the ground truth, and not the model's own last token.
# Run the cell, press **Train**, and for now leave ε at 1. **How does the model's first error change
# what comes after it, in each lane?**

# %%
# demo: the live lab
live_lab()

# %% [markdown]
# **The lanes** send one held-out example through the same weights twice. In the training lane a
# coin decides what each step is fed. The inference lane is always self-fed, as a model is when you
# use it. Once the model is good, pause it, type 538467, and plant a mistake at step 2. Then move ε,
# and watch the training lane turn into the inference lane.
#
# **The numbers and curves** come from 200 held-out examples, decoded greedily.
#
# | readout | what it counts |
# |---|---|
# | forced, at ε, self-fed | *token accuracy*: the share of steps whose output is the true token, under each way of feeding |
# | accuracy gap | forced minus self-fed accuracy, in percentage points. It compares by position, so a right tail that is one place out counts as wrong |
# | aligned gap | the same, after each output is lined up with its target |
# | exact match | the share of self-fed outputs with no error at all; also called *sequence success* |
# | recovery | our word for self-fed token accuracy after an output's first error, by position and aligned |
#
# **Reset** starts again from the same weights and batches, and leaves the old run as a faint line.
#
# For each experiment, make your forecast first, and then try it in the lab. To keep the lab in
# view, right-click beside it and choose *Create New View for Cell Output*. The cell under each
# forecast shows the same experiment from a script, with the same trainer.

# %%
# demo: the scripted experiments
task = models.Reversal()
seed = 0  # try others: a result that needs one seed is no result


def new_run(epsilon):
    """`epsilon` is a number, or a function from the updates made so far to a number."""
    return models.Run(
        models.Trainer(task, models.EncoderDecoder(task, seed=seed), epsilon=epsilon, seed=seed)
    )


# %% [markdown]
# ## Experiment 1: where the gap lives
#
# Train at ε = 1 for 1,000 updates. We will then count the examples that come out with no error at
# all, once forced and once self-fed.

# %% forecast="flawless-in-each-lane"
MultipleChoice(
    "Both runs decode greedily. Which has more examples with no error at all?",
    right=3,
    choices=[
        (
            "The forced run, by a wide margin",
            "It has fewer wrong tokens. But think about what each run has been fed up to its first error.",
        ),
        (
            "The forced run, by a little",
            "The teacher can only mend an error that has been made, and by then the example is spoilt.",
        ),
        (
            "They have the same number",
            "Until an error is made, the model's own token and the true token are the same thing.",
        ),
        ("The self-fed run", "Its own tokens are at best the true ones, so they give it no edge."),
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
last, null = record.readings[-1], models.evaluate_null(model, task, held_out)
print(f"aligned gap {100 * last.aligned_gap:z.1f} points; the null's {100 * null.aligned_gap:z.1f}")
plots.run_curves(
    f"After its first error, a self-fed run gets {last.self_fed_aligned_recovery:z.0%} right once "
    f"aligned, and a forced run {last.forced_aligned_recovery:z.0%}",
    {"ε = 1": record},
    "recovery",
    aligned=True,
)

# %% [markdown]
# <details><summary>What to make of it</summary>
#
# Until the first error, the model's own token *is* the true one, so the two lanes are one run. They
# make their first error at the same step, or neither makes any. Under greedy decoding, exact match
# can therefore never show a gap. All of the gap lies after the first error, and that is what
# recovery measures. The forced line is its control: the same measure, when the error is not fed
# back.
#
# </details>
#
# Compare the two panels. Alignment closes part of the band: those were right digits, out of line.
# What is left is no proof of compounding, because the null of lesson 08 has about as large a gap.
# ## Experiment 2: take the teacher away
#
# Reset. Train at ε = 1 until about update 500, and then, with training still running, drag ε to 0.
# Watch the next hundred updates.

# %% forecast="teacher-leaves"
MultipleChoice(
    "What will the held-out accuracies have done, a hundred updates after ε drops to 0?",
    right=2,
    choices=[
        (
            "Self-fed will have climbed to meet forced",
            "That is the hope, since the model now practises just what it will face. But it has a habit to lose first.",
        ),
        (
            "Both will have fallen",
            "The model's skill was built on trusting its last token, and the new loss punishes that.",
        ),
        (
            "Forced will have fallen, and self-fed will be unharmed",
            "Both lanes use the same weights, and the weights are what changes.",
        ),
        (
            "Both will have carried on rising much as before",
            "The data is the same, but the loss is not: most rows now hold inputs of a kind that the model has never seen.",
        ),
    ],
)

# %%
# demo: ε drops from 1 to 0 at update 500
dropped = new_run(lambda updates: 1.0 if updates < 500 else 0.0).train(750)
for reading in dropped.readings:
    if reading.step in (500, 600):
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
# <details><summary>What to make of it</summary>
#
# Moving ε changes the loss that is being minimised. The model had learned to trust its last token.
# Now that token is often wrong, and the model is punished for the very habit that its skill rested
# on. It loses much of that skill and has to learn the task again.
#
# So **a small gap does not mean a good model**. (The aligned gap may even dip below zero, since
# both runs of a poor model are lined up largely by chance.) Always read a gap beside the self-fed
# score. It is also the reason for a curriculum, which lowers ε gently, as the schedules of lesson
# 06 do.
#
# </details>
#
# ## Experiment 3: three ways to train
#
# Reset, and run each of the other two presets for 1,000 updates: **Scheduled sampling**, which
# lowers ε in a straight line to 0, and **No teacher**, which has ε = 0 throughout. Raise the pace
# if you like. Compare them with the run of experiment 1, which is now a faint line.

# %% forecast="what-own-tokens-buy"
MultipleChoice(
    "After 1,000 updates, what will the model trained at ε = 0 do clearly better than the teacher-forced one?",
    right=1,
    choices=[
        (
            "Get tokens right after an error",
            "That is what it has practised, and the other has not.",
        ),
        (
            "Get whole sequences right",
            "That needs a run with no error, and in such a run every input is a true one. The teacher-forced model has trained on nothing else.",
        ),
        ("Both of those", "Only one of the two has anything to do with being fed a wrong token."),
    ],
)

# %% [markdown]
# One run cannot rank the three, since seeds alone can move exact match by ten points. So here are
# five seeds of each, from *stored runs* of the same code. An update without a teacher takes over a
# quarter longer, so the fourth column gives teacher forcing that time too: 1,250 updates.

# %%
plots.presets_verdict()

# %% [markdown]
# A model that meets its own mistakes in training does get better at carrying on after one, and that
# is so even once the outputs are aligned. By position, training with no teacher may even give the
# best self-fed accuracy, and in your own run it may have.
#
# **So why use a teacher?** Compare exact match and aligned accuracy. Then see the same two ways of
# training on three other tasks: *pronunciation* turns a word's letters into its sounds, *captions*
# names the coloured shapes in a scene in any order, and *molecules* writes any valid chemical
# structure as a string, from no source at all.

# %%
print("Stored runs: outputs that are right, lowest to highest of five seeds")
print(f"{'':14}{'teacher forcing':>17}{'no teacher':>14}")
for name, setup in models.TRIAL.items():
    ways = [models.finals(setup.under(regime), "success") for regime in ("forced", "self-fed")]
    with_one, without = (f"{seeds.min():.0%} to {seeds.max():.0%}" for seeds in ways)
    print(f"{name:14}{with_one:>17}{without:>14}")

# %% [markdown]
# Textbooks say that teacher forcing makes training **converge** faster and more steadily, since an
# untrained model's own tokens are noise, and that its price is exposure bias. These runs give three
# answers.
#
# 1. **Recovering is not the same as slipping less.** A perfect output has no error to recover from,
#    and on average the teacher gives more of those.
# 2. **The teacher is cheaper.** All its inputs are known in advance, so an update needs no loop to
#    find them. Given the same time, teacher forcing has the best aligned accuracy too, on average.
# 3. **Reversal is the kindest case for doing without.** The right digit never depends on the digits
#    before it, so a model loses little by learning to ignore its prefix. Captions and molecules
#    need the prefix, and there training with no teacher fails almost completely. Lesson 12 shows
#    why.
#
# **A trap.** Under the second readout, the lab shows how far the accuracy at your ε lies above the
# self-fed accuracy. Pause any run and drag ε to 0. That number becomes exactly zero, though no
# weight has changed, because it now compares the self-fed run with itself. Both gaps stay put. Only
# they say something about the model.
#
# ## Another task, or your own
#
# The lab's **task** menu has all four tasks. Choose molecules, train for 500 updates with
# **Teacher forcing**, reset, and do the same with **No teacher**. In these strings, letters are
# atoms, and brackets and digits must come in pairs. **What has the model with no teacher still
# learned about molecules, and what has it not?**
#
# **Upload pairs** takes a CSV or TSV file of your own, with a source and its target on each line,
# such as `3 March 2021,2021-03-03`. Give it a thousand pairs or more. Does your task need a
# teacher, and does the answer change with the **model**?
#
# ## Write the measures
#
# You will write the measures that compare by position, step against step; lesson 10 adds alignment.
# The end token counts, and padding does not. As with the loss, every token of a batch has the same
# weight.
#
# ### Exercise: read the lanes
#
# *By hand · 4 minutes · 1 point.* Set `lanes_gap` to the accuracy gap of this one example, as a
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


# %% spec="lanes_gap" points=1
def gap_between(true, forced, own):
    return token_accuracy(forced, true) - token_accuracy(own, true)


Exercise(
    given={
        "true": [7, 4, 10, 10, 3, 6, 11, END],
        "forced": [7, 4, 5, 10, 3, 8, 11, END],
        "own": [7, 4, 5, 3, 6, 11, 11, 9],
    },
    hints=[
        (
            "Where do I start?",
            "For each run, count the steps at which it said the true token of that same step. There are eight steps.",
        ),
        (
            "Which from which?",
            "Turn each count into a share of the eight. The gap is the forced share minus the self-fed share.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda *rows: -gap_between(*rows),
            "The gap is the wrong way round. It is forced accuracy minus self-fed accuracy, so it is positive when self-feeding is worse.",
            see="The lab",
        ),
        Mistake(lambda *rows: 8 * gap_between(*rows), mistakes.COUNT_FOR_SHARE),
        Mistake(lambda *rows: 100 * gap_between(*rows), mistakes.PERCENT_FOR_SHARE),
        Mistake(
            lambda *rows: 1 - token_accuracy(rows[2], rows[0]),
            "This is the share of self-fed steps that are wrong. The gap is only the part of it that the forced run gets right.",
            see="The lab",
        ),
        Mistake(lambda *rows: gap_between(*(row[:-1] for row in rows)), mistakes.END_MASKED),
        Mistake(
            lambda true, forced, own: token_accuracy(forced, true),
            "This is the forced accuracy alone. The gap is that minus the self-fed accuracy.",
        ),
        Mistake(
            lambda true, forced, own: 1 - token_accuracy(forced, true),
            "Count the right steps of each lane again, each against the true row, with the end token. The gap is the difference of the two shares.",
        ),
        Mistake(
            lambda true, forced, own: token_accuracy(forced, own),
            "Count again. Score each lane against the true row, step by step, and not against the other lane. A self-fed step can be right after an error.",
        ),
    ],
    also_right=np.float32(5 - 2) / 8,
    convert=torch.tensor,
)

# %% [markdown]
# In the next three exercises, `said` and `target` are tensors of token ids, of shape (batch,
# steps). Where `target` is `PAD`, `said` may hold anything. A comparison gives a tensor of `True`
# and `False`, which you can combine with `&`, `|` and `~`, and count. To average or subtract them,
# first turn them into numbers with `.float()`.

# %%
target = torch.tensor([[7, 4, 2], [9, 2, PAD]])
print("real tokens in each row:", (target != PAD).sum(dim=1))
print("rows with no padding:", (target != PAD).all(dim=1))
print("real tokens so far:", (target != PAD).cumsum(dim=1).tolist())

# %% [markdown]
# ### Exercise: token accuracy
#
# *Code · 9 minutes · 1 point.* Return the share of the batch's real tokens that are right.


# %% answer="token_accuracy"
def token_accuracy(said, target):
    ### BEGIN SOLUTION
    # Keep the real places, and take the mean of their True (1) and False (0).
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
            "Which places count?",
            "Those where `target != PAD`. Count how many of them are right, and how many there are.",
        ),
        (
            "`mean` complains about the type",
            "PyTorch takes no mean of True and False. Call `.float()` first, or divide one `.sum()` by another.",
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
            "This counts whole rows. Token accuracy gives credit for each right token.",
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
            "This finds the padding in `said`. It is the target that says which places are real.",
        ),
        Mistake(lambda s, t: ((s == t) | (t == PAD)).float().mean(), mistakes.PADDING_COUNTED),
    ],
    also_right=token_accuracy_another_way,
    convert=torch.tensor,
)

# %% [markdown]
# ### Exercise: exact match
#
# *Code · 12 minutes · 2 points.* Write `sequence_success`, which returns the exact match: the share
# of rows in which every real token is right.


# %% answer="sequence_success"
def sequence_success(said, target):
    ### BEGIN SOLUTION
    # A place is fine if it is right or is padding. A row succeeds if all its places are fine.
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
            "First get one True or False for each row. Then take the share of rows that are True.",
        ),
        (
            "Short rows always fail",
            "Whatever is said on padding must not count against a row. A place is fine if it is right or its target is `PAD`; then use `.all(dim=1)`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda said, target: (said == target).all(1).float().mean(), mistakes.PADDING_COUNTED
        ),
        Mistake(
            token_accuracy,
            "This is the token accuracy. A row with even one error earns nothing here.",
            see="The lab",
        ),
        Mistake(
            lambda said, target: (said == target).any(1).float().mean(),
            "This counts a row if any of its tokens is right. All of them must be.",
        ),
        Mistake(lambda said, target: is_flawless(said, target).sum(), mistakes.COUNT_FOR_SHARE),
        Mistake(lambda s, t: ((s == t) | (t <= END)).all(1).float().mean(), mistakes.END_MASKED),
        Mistake(
            lambda s, t: sequence_success(s.T, t.T),
            "This works along the wrong axis: it asks whether a step is right in every row. A sequence is a row, so use `dim=1`.",
        ),
        Mistake(
            lambda s, t: ((s == t) & (t != PAD)).all(1).float().mean(),
            "This fails every row that has padding. A place is fine if it is right or if it is padding.",
        ),
    ],
    also_right=sequence_success_another_way,
    convert=torch.tensor,
)

# %% [markdown]
# ### Exercise: recovery
#
# *Code · 18 minutes · 3 points.* In each row, take the real tokens that come *after* the row's
# first error. A row with no error has none. Return the share of all these tokens that are right.
# You may assume that the batch has at least one. A plain loop is fine.


# %% answer="recovery"
def recovery(said, target):
    ### BEGIN SOLUTION
    # cumsum counts the errors up to and including each step; take off the step's own.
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
            "Go along each row with a flag that says whether there has been an error yet. Keep two counts for the whole batch: tokens counted, and tokens right.",
        ),
        (
            "My result is a little low",
            "The first error itself is not counted. Count the token if the flag is set, and only then update the flag. Skip padding.",
        ),
        (
            "Can it be done with no loop?",
            "With `wrong = (said != target).long()`, the errors before each step are `wrong.cumsum(dim=1) - wrong`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda s, t: share_of(s == t, ((s != t).cumsum(1) > 0) & (t != PAD)),
            "This counts the first error itself. That step still had a true prefix, so recovery starts one step later.",
            see="Experiment 1: where the gap lives",
        ),
        Mistake(
            token_accuracy,
            "This counts the steps before the first error too. Recovery looks only at the steps after it.",
            see="Experiment 1: where the gap lives",
        ),
        Mistake(lambda s, t: share_of(s == t, after_first_error(s, t)), mistakes.PADDING_COUNTED),
        Mistake(
            lambda s, t: mean_of_rows(s == t, after_first_error(s, t) & (t != PAD)),
            mistakes.MEAN_OF_ROW_MEANS,
        ),
        Mistake(
            straight_after_an_error,
            "This counts only the steps that come straight after an error. Count every step from the first error to the end of the row.",
            see="Experiment 1: where the gap lives",
        ),
        Mistake(
            lambda s, t: ((s == t) & after_first_error(s, t) & (t != PAD)).sum() / (t != PAD).sum(),
            "This divides by all the real tokens. Divide by those that come after a first error.",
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
            "An error in one row is carried into the next. Start each row afresh.",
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
        "A report says: “We trained at ε = 0, and accuracy under the training ε equals self-fed accuracy, so exposure does no harm.” What is wrong?",
        right=2,
        choices=[
            (
                "Nothing: the two numbers agree",
                "They would agree for any model at all, even an untrained one.",
            ),
            (
                "At ε = 0 the two numbers are one measurement",
                "To see what its own errors cost the model, compare with the fully forced run.",
            ),
            (
                "They should have compared losses, which are more sensitive than accuracies",
                "The two losses would be equal too, for the same reason.",
            ),
        ],
    ),
    MultipleChoice(
        "Model A scores 90% forced and 80% self-fed. Model B scores 55% and 52%. Which would you put to use?",
        right=1,
        choices=[
            (
                "A",
                "Users see only the self-fed score. The gap tells you why it is not higher, not which model is better.",
            ),
            (
                "B, since its gap is smaller",
                "B has little to lose. Which of the four numbers will a user meet?",
            ),
            (
                "It depends on the ε that each was trained with",
                "That explains the numbers, but does not change them.",
            ),
        ],
    ),
    MultipleChoice(
        "A change to training raises self-fed token accuracy, and leaves exact match as it was. What has most likely improved?",
        right=3,
        choices=[
            (
                "The chance of making no error",
                "That chance is exact match, which has not moved.",
            ),
            (
                "Nothing: the two must move together, so it is a bug",
                "One error spoils a sequence, but the tokens after it can still be right or wrong.",
            ),
            (
                "What the model does after an error",
                "As many outputs are spoilt as before, but each is spoilt less.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Under greedy decoding the lanes are one run until the first error. The gap lives after it.
# - Measure the gap between fully forced and self-fed, align it, and read it beside the null and
#   the self-fed score.
# - Training on its own tokens can teach a model to recover, which is not the same as slipping less.
#
# ## Further reading
#
# - Bengio et al. (2015, arXiv 1506.03099). Their experiments also try ε = 0 throughout, which they
#   call *always sampling*.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
