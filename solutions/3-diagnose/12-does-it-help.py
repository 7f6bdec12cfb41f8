# %% [markdown]
# # 12 · Does scheduled sampling help?
#
# **A teacher-forced model never reads its own mistakes. Should we always let it read some of its
# own mistakes in training?**
#
# You will work out what scheduled sampling teaches a model, and compare it with teacher forcing on
# four tasks. You need a calculator. The lesson takes about <!--time 12-->60 minutes<!---->, plus 10
# minutes for your own experiment.

# %%
from dataclasses import replace

import numpy as np

import course_utils as course
from course_utils import explore, models, plots, slider

course.keep_your_work()

# %% for_specs=true
from statistics import fmean

from course_utils.assess import THREE_DECIMALS, Exercise, Mistake, MultipleChoice, mistakes

# %% [markdown]
# ## What the gap measures
#
# At ε = 0, training makes the self-fed loss as low as it can. Is a low self-fed loss a good goal?
# Two small examples will help us to decide. In this lesson, $q$ is a probability given by the
# model. For example, $q(A \mid B)$ is the model's probability of writing A after it is fed B.
#
# **Example 1.** There are two tokens, A and B, and the target is AA. The model uses greedy
# decoding. At step 1, it has $q(A) = 0.4$. At step 2, it has $q(A \mid A) = 0.5$ and
# $q(A \mid B) = 0.9$.

# %% forecast="gap-sign"
MultipleChoice(
    "What is the sign of this model's loss gap?",
    right=3,
    choices=[
        (
            "Positive",
            "The gap is usually positive. But check which token greedy decoding feeds to step 2. What probability does the true token get after that input?",
        ),
        (
            "Zero",
            "The gap would be zero if step 2 were fed A in both runs. But greedy decoding picks B, which has probability 0.6.",
        ),
        (
            "Negative",
            "Greedy decoding picks B. This model gives the true token a higher probability after B than after A.",
        ),
    ],
)

# %%
forced = -np.log([0.4, 0.5]).sum()
self_fed = -np.log([0.4, 0.9]).sum()  # greedy picks B at step 1
print(f"forced {forced:z.3f}, self-fed {self_fed:z.3f}, loss gap {self_fed - forced:z.3f}")

# %% [markdown]
# <details><summary>What it means</summary>
#
# The model wrote BA, which is wrong. But this model gives A a higher probability after B than after
# A, so its error made the loss *lower*. A low self-fed loss therefore does not show that the output
# is good.
#
# </details>
#
# **Example 2.** The data consists of sequences of two tokens. The first token is 0 or 1 with equal
# probability. The second token repeats the first with probability 0.9. A *perfect* model knows
# these probabilities exactly.
#
# We take one sequence from the data as the reference. Its second token is the target of step 2. In
# the forced run, step 2 is fed the reference's first token. In the self-fed run, step 2 is fed a
# first token that the model has sampled.

# %% forecast="perfect-model-gap"
MultipleChoice(
    "How does the perfect model's expected self-fed loss at step 2 compare with its forced loss?",
    right=2,
    choices=[
        (
            "They are equal, since the model is perfect",
            "The model's samples have the same probabilities as the data. But we score step 2 against a reference, and the model samples its first token independently of that reference.",
        ),
        (
            "It is several times as large",
            "Half of the time, the model's first token differs from the reference's first token. The model then usually gives the target a low probability.",
        ),
        (
            "It is about a tenth larger",
            "The model's first token differs from the reference's first token half of the time, and not only one time in ten.",
        ),
    ],
)

# %% [markdown]
# <details><summary>Open the reasoning after your forecast</summary>
#
# The loss of step 2 is $-\log 0.9$ if the target equals the input. Otherwise it is $-\log 0.1$. In
# the forced run, the target equals the input 90% of the time. In the self-fed run, the input is
# independent of the reference, so they are equal only 50% of the time.
#
# </details>
#
# In the next cell, the operator `@` multiplies each loss by its probability, and adds the results.

# %%
costs = -np.log([0.9, 0.1])  # the loss if the target equals the input, and the loss otherwise
print(f"expected loss at step 2, forced:   {costs @ [0.9, 0.1]:.3f}")
print(f"expected loss at step 2, self-fed: {costs @ [0.5, 0.5]:.3f}")

# %% [markdown]
# <details><summary>What it means</summary>
#
# This model cannot be improved, but it has a large gap. In the forced run, the teacher tells the
# model how the reference began. In the self-fed run, the model cannot know that. The cause of the
# gap is **missing information**.
#
# </details>
#
# The **null model** of lesson 08 measures how large such a gap can be. The next figure compares the
# real gap with the null model's gap on three tasks.

# %%
plots.null_gaps()

# %% [markdown]
# On each task, the real gap is smaller than the null model's gap, or close to it. So we must judge
# a training method by its outputs, and not by its gap.
#
# ### Exercise: the gap of a perfect model
#
# *By hand · 4 minutes · 1 point.* Take the data of example 2 again, but let the second token repeat
# the first with probability 0.8. Set `perfect_gap` to the expected loss gap at step 2 of a perfect
# model.

# %% answer="perfect_gap"
### BEGIN SOLUTION
# The two losses are -ln 0.8 and -ln 0.2. In the self-fed run, each has probability 0.5.
# In the forced run, their probabilities are 0.8 and 0.2.
# By hand: (0.5 × 0.223 + 0.5 × 1.609) - (0.8 × 0.223 + 0.2 × 1.609) = 0.416
perfect_gap = -np.log([0.8, 0.2]) @ [0.5, 0.5] + np.log([0.8, 0.2]) @ [0.8, 0.2]
### END SOLUTION


# %% spec="perfect_gap" points=1
def forced_cost(stay):
    return -stay * np.log(stay) - (1 - stay) * np.log(1 - stay)


def self_fed_cost(stay):
    return -(np.log(stay) + np.log(1 - stay)) / 2


def gap_at(stay):
    return self_fed_cost(stay) - forced_cost(stay)


Exercise(
    given={"stay": 0.8},
    hints=[
        (
            "Where do I start?",
            "Step 2 has one loss if its target equals its input, and another loss if they differ. Calculate both losses.",
        ),
        (
            "How often does each loss occur?",
            "In the forced run, the target equals the input whenever the data repeats its first token. In the self-fed run, the target equals the input half of the time. Find the expected loss of each run, and then subtract.",
        ),
    ],
    mistakes=[
        *mistakes.log_slips(gap_at, sign=mistakes.GAP_REVERSED),
        Mistake(self_fed_cost, mistakes.NO_BASELINE),
        Mistake(lambda stay: self_fed_cost(stay) / forced_cost(stay), mistakes.GAP_AS_RATIO),
        Mistake(
            lambda stay: self_fed_cost(stay) + np.log(stay),
            "Your forced loss assumes that the second token always repeats the first. Even in the forced run, the target sometimes differs from the input, and then the loss is larger.",
        ),
        Mistake(
            lambda stay: 0,
            "A perfect model can still have a gap. Its own first token matches the reference only half of the time, but step 2 is always scored against the reference.",
        ),
        Mistake(
            forced_cost,
            "Your answer is the forced loss alone. The gap is the self-fed loss minus the forced loss.",
        ),
        Mistake(
            lambda stay: np.log(stay / (1 - stay)),
            "Your answer is the gap for only one of the possible cases. The question asks for the expected gap. In both runs, multiply each loss by its probability.",
        ),
        Mistake(
            lambda stay: np.log(2) - forced_cost(stay),
            "Your answer averages the probabilities before taking the logarithm. The model is fed one token at a time, so average the two losses instead.",
        ),
    ],
    also_right=(0.5 * 0.223 + 0.5 * 1.609) - (0.8 * 0.223 + 0.2 * 1.609),
    tolerance=4 * THREE_DECIMALS,
)

# %% [markdown]
# ## What scheduled sampling aims at
#
# Now let half of the strings in the data be 00, and the other half 11. We train with a fixed
# ε = 0.5, and the model samples its own tokens. With unlimited data, training reaches the
# **optimum**, which is the model with the lowest possible loss.

# %% forecast="twins-optimum"
MultipleChoice(
    "We then let this best model sample many strings. How often does it write 01 or 10?",
    right=3,
    choices=[
        (
            "Never, since neither is in the data",
            "Neither string is in the data. But in training, step 2 is sometimes fed one digit while its target is the other digit.",
        ),
        (
            "One time in eight",
            "The model writes 01 or 10 more often than that. Count how often step 2 is fed one digit while its target is the other digit.",
        ),
        (
            "One time in four",
            "Half of the inputs to step 2 are the model's own tokens. Half of those tokens differ from the target.",
        ),
        (
            "One time in two",
            "One time in two is the result at ε = 0. At ε = 0.5, step 2 is still fed the true token half of the time.",
        ),
    ],
)

# %% [markdown]
# Try to work out the best value of $q(1 \mid 0)$ on paper. Suppose that step 2 is fed a 0. Where
# can that 0 come from, and what is the target in each case?
#
# <details><summary>The solution</summary>
#
# Step 1 learns to write 0 and 1 equally often. Step 2 cannot see where its input came from. There
# are two cases:
#
# | the 0 came from | how often | the target is then |
# |---|---|---|
# | the teacher | ε | always 0 |
# | the model's own sample | 1 − ε | 0 or 1 equally often, because the sample is independent of the reference |
#
# The target can be 1 only in the second case. That case has probability 1 − ε, and then the target
# is 1 half of the time. So the target is 1 with probability (1 − ε) / 2.
#
# A model's loss is lowest when its probabilities match how often each target occurs. So
# $q(1 \mid 0) = (1 - ε) / 2$. The same reasoning gives $q(0 \mid 1) = (1 - ε) / 2$.
#
# </details>
#
# To check, we try many values of $q(1 \mid 0)$, and keep the value with the lowest loss.

# %%
epsilon = 0.5
q = np.linspace(0.001, 0.999, 999)
fed_by_teacher = -np.log(1 - q)
fed_by_itself = -(np.log(1 - q) + np.log(q)) / 2
loss = epsilon * fed_by_teacher + (1 - epsilon) * fed_by_itself
print(f"best q(1|0): {q[loss.argmin()]:.3f}; the formula gives {(1 - epsilon) / 2:.3f}")

# %% [markdown]
# Move the slider. **For which ε does the best model match the data? At ε = 0, does the first token
# affect the second?**


# %%
def best_model(epsilon):
    switch = (1 - epsilon) / 2
    second_step = np.array([[1 - switch, switch], [switch, 1 - switch]])
    return plots.four_strings(0.5 * second_step)


explore(best_model, epsilon=slider("ε", 0.5, step=0.05))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The model matches the data only at ε = 1. At ε = 0, all four strings are equally likely. The model
# has learned to **ignore its prefix**.
#
# </details>
#
# More data or a larger model cannot fix this, because the problem is in the loss itself. An
# objective is called **inconsistent** if its optimum does not match the data. Huszár (2015) showed
# that scheduled sampling is inconsistent. Suppose that each sequence is two tokens long, with $y_1$
# first and $y_2$ second. Then the optimum is
#
# $$q(y_2 \mid y_1) = ε \, P(y_2 \mid y_1) + (1 - ε) \, P(y_2).$$
#
# $P(y_2 \mid y_1)$ is how often $y_2$ follows $y_1$ in the data. $P(y_2)$ is how often $y_2$ is the
# second token, whatever came first. If the model chooses its own tokens greedily, the formula
# changes, but the problem remains.
#
# Does real training reach this optimum? We train an LSTM at five values of ε, and measure its
# probability of writing 01 or 10.

# %%
# demo: about ten seconds
twins, impossible = models.Twins(), {}
for epsilon in (0, 0.25, 0.5, 0.75, 1):
    model = models.EncoderDecoder(twins, width=16)
    trainer = models.Trainer(
        twins, model, epsilon=epsilon, feedback="sample", batch_size=512, learning_rate=0.01
    )
    trainer.train(250)
    joint = twins.joint(model)
    impossible[epsilon] = (joint[0, 1] + joint[1, 0]).item()
plots.against_theory(impossible)

# %% [markdown]
# ### Exercise: the optimum for any data
#
# *Code · 8 minutes · 2 points.* In the square numpy array `joint`, `joint[i, j]` is the fraction of
# strings with first token `i` and second token `j`. No row is all zeros. Write `best_second_step`,
# which uses the formula above. Return an array whose entry `[i, j]` is $q(y_2 = j \mid y_1 = i)$.
# Each row must add up to 1.


# %% answer="best_second_step"
def best_second_step(joint, epsilon):
    ### BEGIN SOLUTION
    # A row divided by its total is P(y2 | y1). The totals of the columns are P(y2).
    given_first = joint / joint.sum(axis=1, keepdims=True)
    alone = joint.sum(axis=0)
    return epsilon * given_first + (1 - epsilon) * alone
    ### END SOLUTION


# %% spec="best_second_step" points=2
def conditional(joint):
    return joint / joint.sum(1, keepdims=True)


def blend(given_first, alone, epsilon):
    return epsilon * given_first + (1 - epsilon) * alone


def best_second_step_another_way(joint, epsilon):
    alone = [sum(column) for column in zip(*joint, strict=True)]
    return [
        [epsilon * p / sum(row) + (1 - epsilon) * q for p, q in zip(row, alone, strict=True)]
        for row in joint
    ]


def draw_joint(d):
    tokens = 2 + d.size // 3
    counts = np.array(d.table(lambda: d.whole(1, 9), tokens, tokens))
    return {"joint": counts / counts.sum(), "epsilon": d.probability()}


Exercise(
    cases=[
        {"joint": [[0.75, 0.0], [0.0, 0.25]], "epsilon": 0.8},
        {"joint": [[0.1, 0.3], [0.4, 0.2]], "epsilon": 0.25},
        {"joint": [[0.1, 0.2, 0.0], [0.0, 0.1, 0.1], [0.3, 0.0, 0.2]], "epsilon": 0.6},
    ],
    draw=draw_joint,
    hidden=[
        {"joint": [[0.05, 0.65], [0.2, 0.1]], "epsilon": 0.7},
        {"joint": [[0.3, 0, 0.1], [0.05, 0.05, 0], [0.1, 0.4, 0]], "epsilon": 0.15},
    ],
    hints=[
        (
            "Where do I start?",
            "First compute two things from `joint`. P(y₂ | y₁) is a table, and P(y₂) is a single row.",
        ),
        (
            "How do I get these two things from `joint`?",
            "P(y₂ | y₁) is each row divided by its own total. P(y₂) is the total of each column.",
        ),
        (
            "My rows do not add up to 1",
            "`joint.sum(axis=1, keepdims=True)` keeps the row totals as a column. Then each row is divided by its own total.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda joint, epsilon: best_second_step(joint, 1 - epsilon), mistakes.EPSILON_SWAPPED
        ),
        Mistake(
            lambda joint, epsilon: blend(joint, joint.sum(0), epsilon),
            "Your answer uses `joint` itself as P(y₂ | y₁), but `joint` holds the probabilities of whole strings. Divide each row by its total first.",
        ),
        Mistake(
            lambda j, epsilon: blend(conditional(j), j.sum(1), epsilon),
            "Your answer uses the totals of the rows, which are P(y₁). The formula needs the totals of the columns, which are P(y₂).",
        ),
        Mistake(
            lambda j, epsilon: blend(conditional(j), 1 / len(j), epsilon),
            "Your answer assumes that all second tokens are equally common, as they were for 00 and 11. In general, you must compute P(y₂) from `joint`.",
        ),
        Mistake(
            lambda j, epsilon: blend(j / j.sum(1), j.sum(0), epsilon),
            "Your answer divides each column by a row's total. Sum with `keepdims=True`, so that each row is divided by its own total.",
        ),
        Mistake(
            lambda j, epsilon: blend(j / j.sum(0), j.sum(0), epsilon),
            "Your answer divides by the totals of the columns. To get P(y₂ | y₁), divide each row by its own total.",
        ),
        Mistake(
            lambda j, epsilon: blend(conditional(j), j.sum(0)[:, None], epsilon),
            "Your answer adds the same number to every entry of a row. But column `j` stands for the second token `j`, so add P(y₂ = j) to column `j`.",
        ),
        Mistake(
            lambda j, epsilon: blend(conditional(j), conditional(j).mean(0), epsilon),
            "Your answer averages the rows as if every first token were equally common. P(y₂) is the total of a column of `joint`.",
        ),
        Mistake(
            lambda j, epsilon: conditional(blend(j, j.sum(0), epsilon)),
            "Your code adds the two terms of the formula first, and divides by the row totals afterwards. That order changes how much each term counts. Turn `joint` into P(y₂ | y₁) before you add the terms.",
        ),
    ],
    also_right=best_second_step_another_way,
    tolerance=2 * THREE_DECIMALS,
)

# %% [markdown]
# ## The trial
#
# Scheduled sampling lets a model practise on prefixes with errors. But it also teaches the model to
# trust its prefix less. Which effect matters more? We compare three ways of training on four tasks.
#
# | way of training | ε |
# |---|---|
# | teacher forcing | always 1 |
# | scheduled sampling | falls linearly from 1 to 0.5 in the first half of training, and then stays at 0.5 |
# | no teacher | always 0 |
#
# Each run has 1,000 updates. We did not search for the best settings of any method. Runs with the
# same seed use the same starting weights and batches. For molecules, the model samples its own
# tokens. For the other tasks, it chooses them greedily.
#
# The figures show stored runs with five seeds. We checked the conclusions with five more seeds.
#
# The first panel of each figure counts the right outputs on held-out data. But scheduled sampling
# aims to improve **recovery**, which is the accuracy after the first error. A count of right
# outputs cannot show recovery, because one error already makes an output wrong. So the other panels
# show the edit distance to the reference, the recovery and the accuracy gap.
#
# Before each forecast, ask: *does the right next token depend on what the model has already
# written?*
#
# **Reversal.** Write 6 to 12 digits backwards.

# %% forecast="trial-reversal"
MultipleChoice(
    "Compared with teacher forcing, what does scheduled sampling do on reversal?",
    right=1,
    choices=[
        (
            "Better recovery after an error, and about as many perfect outputs",
            "If we align the outputs, recovery improves in all ten runs. If we count errors by position, recovery improves in nine runs. The number of perfect outputs rises in some runs and falls in others.",
        ),
        (
            "Better recovery after an error, and far more perfect outputs",
            "Recovery helps only after an error, and an output with an error is no longer perfect.",
        ),
        (
            "Worse recovery after an error, and far fewer perfect outputs",
            "The source alone decides the next digit, so it does little harm if the model trusts its prefix less.",
        ),
    ],
)

# %%
plots.verdict("reversal")

# %% [markdown]
# **Pronunciation.** Turn a word's spelling into its sounds, as in lesson 10.

# %% forecast="trial-pronunciation"
MultipleChoice(
    "How many words does scheduled sampling get entirely right, compared with teacher forcing?",
    right=2,
    choices=[
        (
            "More, by over five percentage points",
            "Scheduled sampling lets the model practise the steps that come after an error. At those steps, the word is already wrong.",
        ),
        (
            "About the same (a difference of at most three points)",
            "Recovery is a little better. On average, slightly fewer words are entirely right. Neither change is large.",
        ),
        (
            "About half as many",
            "The spelling still tells the model which sound comes next, so the harm is small.",
        ),
    ],
)

# %%
plots.verdict("pronunciation")

# %% [markdown]
# **Captions.** Name each object in a scene once, in any order. Each reference lists the objects in
# a random order.

# %% forecast="trial-captions"
MultipleChoice(
    "Teacher forcing gets about 90% of captions right. How many captions does scheduled sampling get right?",
    right=4,
    choices=[
        (
            "Nearly 100%",
            "Suppose that the model names an object that is in the scene, but the reference names that object later. What are the later targets?",
        ),
        (
            "About 90%",
            "The right next object depends on which objects the model has already named. This makes captions different from reversal.",
        ),
        (
            "About 75%",
            "Fewer than 75% of the captions are right. In most captions, the model chooses a different order from the reference.",
        ),
        (
            "About 45%",
            "After scheduled sampling, about half of the model's captions name an object twice.",
        ),
    ],
)

# %%
plots.verdict("captions")

# %% [markdown]
# **Molecules.** Write any valid molecule as a string of symbols, as in lesson 11. There is no
# source, so an output has no reference. We therefore cannot measure edits, recovery or gaps.
# Instead, the second panel shows the forced loss on real molecules.

# %% forecast="trial-molecules"
MultipleChoice(
    "After teacher forcing, about 70% of the model's molecules are valid. How many are valid after scheduled sampling?",
    right=1,
    choices=[
        (
            "Under 10%",
            "There is no source, so the prefix is the model's only information. Scheduled sampling teaches the model not to trust that prefix.",
        ),
        (
            "About 35%",
            "On captions, scheduled sampling halved the number of right outputs, although the caption model could still read the scene. The molecule model has only its prefix.",
        ),
        (
            "About 70%",
            "The model must close the rings and brackets that it opened itself. But the targets close the rings and brackets of the reference.",
        ),
        (
            "About 85%",
            "Practice on wrong prefixes would help if the targets showed how to continue those prefixes. But the targets belong to a different molecule.",
        ),
    ],
)

# %%
plots.verdict("molecules")

# %% [markdown]
# Go back to the figure for captions, and cover its first panel. **Which way of training looks best
# in the other three panels?**
#
# "No teacher" looks best, although almost none of its captions are right. This model ignores its
# prefix, so it has almost no gap. At each step, it writes the token that is most common at that
# position. Such an output often matches many tokens of the reference. A right caption may list the
# objects in a different order, so it often matches the reference less well.
#
# **If each source has one right answer,** as in reversal and pronunciation, the model can find the
# next token without trusting its prefix. Scheduled sampling improved recovery clearly on reversal,
# and very slightly on pronunciation. But with this schedule, it did not give clearly fewer edits or
# more right outputs.
#
# **If a source has many right answers,** the model needs its prefix to know which output it is
# writing. Suppose that the reference is "red star and blue circle". The model begins "blue circle
# and", which is equally good. But the next targets still come from the reference, and they are
# "blue circle". So the model is trained to write "blue circle and blue circle", which is wrong.
#
# ### The control: one right order
#
# We think that scheduled sampling harms captions because the references have a random order. If so,
# a fixed order should remove the harm. As a **control**, we train again with references in one
# fixed order: red objects first, then blue objects, and so on.
#
# With a fixed order, the task is so easy that the model has almost no errors to recover from. We
# therefore also try a weaker model, which has no attention.

# %%
plots.caption_order()

# %%
before, after = (
    models.finals(models.ORDERED_FORGETFUL.under(regime), "success")
    for regime in ("forced", "scheduled")
)
print(
    "Stored runs, fixed order, no attention. Change in the fraction of right captions, by seed:",
    *(f"{by:+z.2f}" for by in after - before),
)

# %% [markdown]
# With a fixed order, the harm disappears. On average, scheduled sampling even helps the weaker
# model, although the gain varies greatly between runs.
#
# Bengio et al. used scheduled sampling to describe photographs, and their model won a competition
# in 2015. Why did the method not harm their captions? One possible reason is that people do not
# describe a photograph in a random order. We have not run their task, so we cannot be sure.
#
# We used small models, short training and one schedule. The numbers for your own task may be very
# different.
#
# ### Exercise: is the difference real?
#
# *Code · 6 minutes · 2 points.* Two averages can differ by luck, so we compare runs that have the
# same seed. The numpy array `before` has the baseline's score for each seed. The array `after` has
# a new method's scores for the same seeds. Write `paired_change`, which finds the change for each
# seed. Return three numbers: the mean, the lowest and the highest change. An increase counts as
# positive.


# %% answer="paired_change"
def paired_change(before, after):
    ### BEGIN SOLUTION
    # Find each seed's change first. If some are positive and some negative, the runs disagree.
    changes = after - before
    return changes.mean(), changes.min(), changes.max()
    ### END SOLUTION


# %% spec="paired_change" points=2
WRONG_ORDER = "The three numbers are right, but they must be in this order: mean, lowest, highest."


def summary(changes):
    return [changes.mean(), changes.min(), changes.max()]


def paired_change_another_way(before, after):
    changes = sorted(a - b for b, a in zip(before, after, strict=True))
    return [fmean(after) - fmean(before), changes[0], changes[-1]]


Exercise(
    cases=[
        {"before": [0.5, 0.7], "after": [0.6, 0.75]},
        {"before": [0.4, 0.62, 0.5], "after": [0.58, 0.55, 0.52]},
    ],
    draw=lambda d: {name: d.table(d.probability, d.size + 1) for name in ("before", "after")},
    hidden=[
        {"before": [0.61, 0.48, 0.55, 0.7, 0.52], "after": [0.5, 0.66, 0.57, 0.68, 0.59]},
        {"before": [0.9, 0.8, 0.85], "after": [0.4, 0.55, 0.5]},
    ],
    hints=[
        ("Where do I start?", "First make one array that holds each seed's change."),
        (
            "What do I return?",
            "Return the `mean`, the `min` and the `max` of that array, in that order, separated by commas.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda before, after: summary(before - after),
            "The changes have the wrong sign. An increase is positive, so subtract `before` from `after`.",
        ),
        Mistake(
            lambda b, a: [(a - b).mean(), a.min() - b.min(), a.max() - b.max()],
            "Your answer subtracts one array's lowest score from the other array's lowest score. Those two scores may come from different seeds. First calculate the change for each seed.",
        ),
        Mistake(
            lambda before, after: summary(abs(after - before)),
            "Your answer takes the absolute value of each change. Keep the sign, because we want to see whether any run got worse.",
        ),
        Mistake(
            lambda before, after: summary(after),
            "Your answer describes the scores in `after`, but the question asks how much the scores changed.",
        ),
        Mistake(
            lambda before, after: summary((after - before) / before),
            "Your answer divides each change by the old score. The question asks only for the difference between the scores.",
        ),
        Mistake(lambda b, a: [summary(a - b)[at] for at in (0, 2, 1)], WRONG_ORDER),
        Mistake(lambda b, a: sorted(summary(a - b)), WRONG_ORDER),
        Mistake(
            lambda b, a: [np.median(a - b), *summary(a - b)[1:]],
            "The first number is the median, and the question asks for the mean.",
        ),
        Mistake(
            lambda b, a: [(a - b).mean(), a.min() - b.max(), a.max() - b.min()],
            "Your code compares scores that come from different seeds. First calculate the change for each seed.",
        ),
    ],
    also_right=paired_change_another_way,
)

# %% [markdown]
# ## A run of your own
#
# Would another schedule do better? The next cell trains a model, and marks its result with a star.
# Guess the result, run the cell, and then change the settings. One good result may be luck, so try
# several seeds.
#
# | setting | meaning |
# |---|---|
# | `models.TRIAL["…"]` | `reversal`, `pronunciation`, `captions` or `molecules` |
# | `floor` | the lowest ε |
# | `decay` | the fraction of the training during which ε falls |
# | `steps` | the number of updates (the stored runs have 1,000) |
# | `seed` | the seed of the starting weights, the batches and the coins |

# %%
# demo: about twenty seconds
mine = replace(models.TRIAL["reversal"], floor=0.9, decay=0.5, steps=1000, seed=0)
plots.verdict(mine.task, yours=models.run(mine))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# With `floor=0.9`, scheduled sampling usually gets more reversals right than teacher forcing. So
# the schedule matters, and feeding only a few of the model's own tokens can help. But scheduled
# sampling takes more time than teacher forcing. In our tests with ten seeds, teacher forcing caught
# up after 1,250 updates. You can try that with `floor=1` and `steps=1250`.
#
# </details>
#
# ## What else to try
#
# With teacher forcing, about 10% of captions are still wrong. The usual error is naming an object
# twice. We can try two changes that keep the same objective: longer training, and sampling instead
# of greedy decoding.

# %% forecast="other-remedies"
MultipleChoice(
    "Which of these two changes increases the fraction of right captions?",
    right=2,
    choices=[
        ("Sampling only", "Sampling can end an endless loop, but this model has no endless loops."),
        (
            "Training longer only",
            "Training three times as long removes most of the errors. Sampling adds errors, because it sometimes draws an unlikely token.",
        ),
        (
            "Both",
            "One of the two changes does harm. Sampling sometimes draws a token that has a low probability.",
        ),
        (
            "Neither, so we need a new objective",
            "The model had not finished learning, so a new objective is not needed.",
        ),
    ],
)

# %%
plots.remedies()

# %% [markdown]
# Lessons [18](../4-cure/18-ask-the-expert.ipynb) and [19](../4-cure/19-reward.ipynb) show safer
# ways to train a model on its own outputs.
#
# ### Written answer: advise a colleague
#
# *In words · 8 minutes · 2 points.* A colleague's model writes short programs from a description,
# and chooses its own variable names. With scheduled sampling, the loss gap falls by half. Your
# colleague now wants to release the model. Give your advice in four or five sentences.
#
# *Rubric.* You get one point for saying what scheduled sampling will teach this model, with an
# example. You get one point for saying what the smaller gap shows, and which comparison would show
# whether the model is better.

# %% [markdown] written="advise_a_colleague" points=2
# Many programs are right, and later tokens must agree with the model's own earlier choices. If the
# model writes `total = 0` where the reference has `s = 0`, the later target is still `return s`. So
# the model learns to ignore the names that it chose. The smaller gap does not show that the
# programs are better, because a model that ignores its prefix has no gap at all. I would train with
# and without scheduled sampling, for equally many updates and with several seeds, and compare how
# many programs for held-out descriptions pass their tests.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "The data contains only 00 and 11. But a model that is trained at ε = 0.5 also writes 01 and 10. Why does more data not fix this problem?",
        right=3,
        choices=[
            (
                "The model is too small to use more data",
                "Two numbers are enough to describe this data, and the same model learns them at ε = 1.",
            ),
            (
                "Training stops before it reaches the lowest loss",
                "Training does reach the lowest loss. The problem is the loss that we chose.",
            ),
            (
                "The optimum of this loss does not match the data",
                "More data only brings the model closer to the optimum, and the optimum itself writes 01 and 10.",
            ),
        ],
    ),
    MultipleChoice(
        "After a change to training, the accuracy gap falls from 0.30 to 0.01. What do you know about the outputs?",
        right=1,
        choices=[
            (
                "Nothing yet",
                "The model may have learned to recover, or it may have learned to ignore its prefix. Look at its self-fed outputs.",
            ),
            (
                "They are better",
                "The caption model that was trained with no teacher has almost no gap, and almost no right captions.",
            ),
            (
                "They are worse",
                "The outputs may be worse. But a model that makes no errors also has no gap.",
            ),
        ],
    ),
    MultipleChoice(
        "On which task is scheduled sampling least likely to do harm?",
        right=2,
        choices=[
            (
                "Writing a rhyming poem",
                "A rhyme must match the line that the model wrote earlier. But the target rhymes with the reference's line.",
            ),
            (
                "Reading the digits in a photograph",
                "Only one output is right. The photograph decides the next digit, whatever the model wrote before.",
            ),
            (
                "Listing a recipe's ingredients, in any order",
                "This is like the caption task. The right next ingredient depends on what the model has already listed.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Scheduled sampling changes the prefix but takes its targets from the reference. If several
#   outputs are right, its optimum does not match the data.
# - It can help when the source alone decides the next token. It can do harm when the next token
#   depends on what the model has already written.
# - A smaller gap does not prove that a model is better. Compare the outputs, using equally many
#   updates and several seeds.
#
# ## Further reading
#
# - Bengio et al. (2015, arXiv 1506.03099) introduce scheduled sampling.
# - Huszár (2015, arXiv 1511.05101) shows why it is inconsistent.
#
# The [glossary](glossary.md) explains the course's terms.
