# %% [markdown]
# # 12 · Does scheduled sampling help?
#
# **If the trouble is that a model never sees its own mistakes, why not always show it some?**
#
# You will work out by hand what scheduled sampling asks a model to learn, check that a trained
# model learns just that, and then judge a trial on four tasks. By the end you can say, for a
# task of your own, whether it is worth a try. Keep a calculator at hand. The lesson takes about <!--time 12-->65 minutes<!---->,
# and 10 more for a run of your own.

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
# The lower ε is, the nearer the training loss comes to the self-fed loss. Before we push the
# self-fed loss down, we should know what it is. Two small models will tell us. To keep the model
# apart from the data, this lesson writes $q$ for the model's probabilities and $P$ for the data's,
# so $q(A \mid B)$ is the probability of A after being fed B.
#
# **The first** has the target AA and decodes greedily. It has $q(A) = 0.4$ at step 1, and then
# $q(A \mid A) = 0.5$ and $q(A \mid B) = 0.9$. The only other token is B.

# %% forecast="gap-sign"
MultipleChoice(
    "What is the sign of this model's loss gap?",
    right=3,
    choices=[
        (
            "Positive",
            "It usually is. But see which token greedy decoding feeds to step 2, and what p the true token gets after it.",
        ),
        (
            "Zero",
            "That would need step 2 to be fed A in both runs. Greedy decoding picks B, at 0.6.",
        ),
        (
            "Negative",
            "Greedy decoding picks B, and after B the true token happens to be likelier than after A.",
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
# The model wrote BA, which is wrong, and was rewarded for it. Its self-fed loss takes the
# probability of A at step 1, and then the probability of A *after B*. The first belongs to the
# string AA and the second to BA, so their product is the probability of neither. The self-fed loss
# is not a likelihood.
#
# </details>
#
# **The second** is a *perfect* model. The data is a *chain* of two tokens, each 0 or 1: the first
# is a fair coin, and the second repeats it with probability 0.9. The model knows this exactly. We
# score step 2, once fed the data's first token and once fed the model's own sample.

# %% forecast="perfect-model-gap"
MultipleChoice(
    "How does the perfect model's expected self-fed loss at step 2 compare with its forced loss?",
    right=2,
    choices=[
        (
            "They are equal, since the model is perfect",
            "Its samples are perfect. But we score them against a string that was drawn separately.",
        ),
        (
            "It is several times as large",
            "Half of the time the model starts another string than the reference, and is punished for continuing its own.",
        ),
        (
            "It is about a tenth larger",
            "The model's first token differs from the reference's half of the time, not a tenth of the time.",
        ),
    ],
)

# %% [markdown]
# <details><summary>Made your forecast? Open the reasoning</summary>
#
# Step 2 costs $-\log 0.9$ if its target equals what it was fed, and $-\log 0.1$ if not. Forced, the
# two are equal nine times in ten. Self-fed, the model's first token is another toss of the coin,
# which has nothing to do with the data's, so they are equal only half of the time.
#
# </details>
#
# In the next cell, `@` multiplies two lists entry by entry and adds up: each cost times its chance.

# %%
costs = -np.log([0.9, 0.1])  # the target equals the input; it does not
print(f"expected loss at step 2, forced:   {costs @ [0.9, 0.1]:.3f}")
print(f"expected loss at step 2, self-fed: {costs @ [0.5, 0.5]:.3f}")

# %% [markdown]
# <details><summary>What it means</summary>
#
# This model cannot be improved, and its samples are just like the data. Yet it has a large gap.
# The teacher's token tells it how the coin fell, and no model could know that alone. This is cause
# 2, and **it is no fault**. Any training that closes this gap must make the model worse.
#
# </details>
#
# The null of lesson 08 is such a perfect model. Here it is on three tasks of this lesson's trial.

# %%
plots.null_gaps()

# %% [markdown]
# No model's gap is much above its null's. So we must judge a cure by the outputs.
#
# ### Exercise: the gap of a perfect model
#
# *By hand · 4 minutes · 1 point.* Another chain starts on a fair coin, and repeats its first token
# with probability 0.8. A perfect model of it is fed its own sample. Set `perfect_gap` to the
# expected loss gap at step 2.

# %% answer="perfect_gap"
### BEGIN SOLUTION
# The costs are -ln 0.8 and -ln 0.2. Self-fed they are equally likely; forced, 0.8 and 0.2.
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
            "Step 2 has two possible costs: one if its target equals its input, and one if not. Find both.",
        ),
        (
            "How often is each paid?",
            "Forced, the target equals the input as often as the chain repeats. Self-fed, it does half of the time. Find each expected loss, then subtract.",
        ),
    ],
    mistakes=[
        *mistakes.log_slips(gap_at, sign=mistakes.GAP_REVERSED),
        Mistake(self_fed_cost, mistakes.NO_BASELINE),
        Mistake(lambda stay: self_fed_cost(stay) / forced_cost(stay), mistakes.GAP_AS_RATIO),
        Mistake(
            lambda stay: self_fed_cost(stay) + np.log(stay),
            "The forced loss here is that of a chain that always repeats. Even when forced, the target sometimes differs from the input, and then the step pays the larger cost.",
        ),
        Mistake(
            lambda stay: 0,
            "A perfect model can still have a gap. Its own first token is a fair sample, but only half the time is it the target's, and step 2 is scored against the target.",
        ),
        Mistake(
            forced_cost, "This is the forced loss alone. The gap is the self-fed loss minus this."
        ),
        Mistake(
            lambda stay: np.log(stay / (1 - stay)),
            "This is the gap of a single case, and the question asks for an expectation. Weight each cost by its chance, in both runs.",
        ),
        Mistake(
            lambda stay: np.log(2) - forced_cost(stay),
            "This averages the probabilities before the log. The model is fed one token, so average the two losses.",
        ),
    ],
    also_right=(0.5 * 0.223 + 0.5 * 1.609) - (0.8 * 0.223 + 0.2 * 1.609),
    tolerance=4 * THREE_DECIMALS,
)

# %% [markdown]
# ## What scheduled sampling aims at
#
# Make the data simpler still: half of the strings are 00, and half are 11. We train with
# a fixed ε = 0.5. Whenever a step is fed the model's own token, that token is sampled from the
# model's probabilities. We go on, with endless data, until the model is the best that the loss
# allows.

# %% forecast="twins-optimum"
MultipleChoice(
    "We then sample from that best model. How often does it write 01 or 10?",
    right=3,
    choices=[
        (
            "Never, since neither is in the data",
            "Neither is in the data, but step 2 has been trained on both. The working below shows how.",
        ),
        (
            "One time in eight",
            "More often. Count how often step 2 is fed one digit and asked for the other.",
        ),
        (
            "One time in four",
            "Half of the inputs to step 2 are the model's own, and half of those disagree with the target.",
        ),
        (
            "One time in two",
            "That is what ε = 0 gives. Here the teacher still feeds half of the steps.",
        ),
    ],
)

# %% [markdown]
# Work it out on paper. When the model is fed a 0 and asked for the second token, who may have sent
# that 0, and what is the target in each case? Then open the working.
#
# <details><summary>The working</summary>
#
# **1. The first token** always follows the start token, so it is learned truly: a fair coin.
#
# **2. List the targets that follow an input of 0.** The model cannot see who sent that 0.
#
# | the 0 came from | how often | the target is then |
# |---|---|---|
# | the teacher | ε | 0, always |
# | the model's own sample | 1 − ε | 0 or 1, evenly: the target belongs to the data's string, which the sample knows nothing of |
#
# **3. Match the frequencies,** because $-\log p$ is least, on average, when the model's
# probabilities equal the frequencies of the targets. So $q(1 \mid 0) = (1 - ε) / 2$, and by
# symmetry so is $q(0 \mid 1)$.
#
# </details>
#
# **Verify** by brute force: try every value of $q(1 \mid 0)$, and keep the one with the least loss.

# %%
epsilon = 0.5
q = np.linspace(0.001, 0.999, 999)
fed_by_teacher = -np.log(1 - q)
fed_by_itself = -(np.log(1 - q) + np.log(q)) / 2
loss = epsilon * fed_by_teacher + (1 - epsilon) * fed_by_itself
print(f"best q(1|0): {q[loss.argmin()]:.3f}; the formula gives {(1 - epsilon) / 2:.3f}")

# %% [markdown]
# Move ε. **For which values does the best model match the data? At ε = 0, what use does it make of
# the token that it is fed?**


# %%
def best_model(epsilon):
    switch = (1 - epsilon) / 2
    second_step = np.array([[1 - switch, switch], [switch, 1 - switch]])
    return plots.four_strings(0.5 * second_step)


explore(best_model, epsilon=slider("ε", 0.5, step=0.05))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Only ε = 1 gives back the data. At ε = 0 all four strings are equally likely: the model has
# learned to **ignore its prefix**, and to predict from the position alone.
#
# </details>
#
# More data will not move this optimum, nor will a larger model: it belongs to the loss itself.
# An objective whose optimum is not the data is called *inconsistent*, and
# Huszár (2015, arXiv 1511.05101) showed that
# scheduled sampling is one. For any data $P$ on two tokens, the same reasoning gives
#
# $$q(y_2 \mid y_1) = ε \, P(y_2 \mid y_1) + (1 - ε) \, P(y_2).$$
#
# Here $y_1$ and $y_2$ are the two tokens. $P(y_2 \mid y_1)$ is how often $y_2$ follows $y_1$ in the
# data, and $P(y_2)$ is how often it comes second, whatever came first.
#
# If the model's own token is chosen greedily, the formula changes but the flaw stays: that token
# still knows nothing of the reference, so step 2 is still fed one digit and asked for the other.
#
# That was about an ideal model. Does a real one go there? We train an LSTM at each of five values
# of ε, with the course's usual trainer, and read off how likely it is to write 01 or 10.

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
# *Code · 8 minutes · 2 points.* `joint` is a square numpy array: `joint[i, j]` is the share of the
# data whose first token is `i` and whose second is `j`. Every token occurs first in some string.
# Write `best_second_step`, which returns the array whose entry `[i, j]` is the optimum
# $q(y_2 = j \mid y_1 = i)$. Each of its rows adds up to 1.


# %% answer="best_second_step"
def best_second_step(joint, epsilon):
    ### BEGIN SOLUTION
    # A row over its own total is P(x2 | x1). The column totals are P(x2), the same for each row.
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
            "The formula needs two things that `joint` does not hold directly: P(y₂ | y₁), a table, and P(y₂), one row.",
        ),
        (
            "How do I get them from the table?",
            "P(y₂ | y₁) is each row divided by its own total. P(y₂) is the total of each column.",
        ),
        (
            "My rows do not add up to 1",
            "`joint.sum(axis=1, keepdims=True)` keeps the row totals as a column, so that each divides its own row.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda joint, epsilon: best_second_step(joint, 1 - epsilon), mistakes.EPSILON_SWAPPED
        ),
        Mistake(
            lambda joint, epsilon: blend(joint, joint.sum(0), epsilon),
            "This uses the share of the whole string, P(y₁, y₂), for P(y₂ | y₁). Divide each row by its total first.",
        ),
        Mistake(
            lambda j, epsilon: blend(conditional(j), j.sum(1), epsilon),
            "This mixes in P(y₁), the totals of the rows. The formula needs P(y₂), the totals of the columns.",
        ),
        Mistake(
            lambda j, epsilon: blend(conditional(j), 1 / len(j), epsilon),
            "This takes every second token to be equally common, as it was for 00 and 11. In general P(y₂) comes from the data.",
        ),
        Mistake(
            lambda j, epsilon: blend(j / j.sum(1), j.sum(0), epsilon),
            "The row totals were applied to the columns. Sum with `keepdims=True`, so that each total divides its own row.",
        ),
        Mistake(
            lambda j, epsilon: blend(j / j.sum(0), j.sum(0), epsilon),
            "This divides by the totals of the columns. P(y₂ | y₁) divides each row by its own total.",
        ),
        Mistake(
            lambda j, epsilon: blend(conditional(j), j.sum(0)[:, None], epsilon),
            "P(y₂) is added down the rows. It belongs to the second token, so each column gets its own.",
        ),
        Mistake(
            lambda j, epsilon: blend(conditional(j), conditional(j).mean(0), epsilon),
            "This averages the rows as if every first token were equally common. P(y₂) is the total of a column of `joint`.",
        ),
        Mistake(
            lambda j, epsilon: conditional(blend(j, j.sum(0), epsilon)),
            "This mixes first and divides afterwards, which changes the shares. Turn `joint` into P(y₂ | y₁) before you mix.",
        ),
    ],
    also_right=best_second_step_another_way,
    tolerance=2 * THREE_DECIMALS,
)

# %% [markdown]
# ## The trial
#
# So scheduled sampling offers a trade: practice on damaged prefixes, for less trust in the prefix.
# Whether that is a good trade depends on the task. We try three ways of training on four tasks.
#
# | way of training | ε |
# |---|---|
# | teacher forcing | 1 throughout |
# | scheduled sampling | falls in a line from 1 to 0.5 over the first half of training, then stays. This is gentler than lesson 09's schedule, which fell to 0 |
# | no teacher | 0 throughout |
#
# Each run has 1,000 updates. For a given seed, all three start from the same weights and see the
# same batches. The model's own tokens are chosen as they will be at inference: sampled for
# molecules, greedy for the rest. Nothing was tuned. These are stored runs, five seeds of each. We
# then tested every claim on five more seeds, and say so where one of the ten disagrees.
#
# One measure would not be fair to the method. It aims to teach recovery, and a count of right
# outputs cannot reward that, since an output with one error is as wrong as one with ten. So each
# figure also shows the edit distance to the reference, which can. Below them are recovery and the
# accuracy gap, each by position and aligned. All are measured on held-out data.
#
# Forecast each result before you look. Ask yourself: *does the right next token depend on what the
# model itself has written?*
#
# **Reversal.** Write 6 to 12 digits backwards.

# %% forecast="trial-reversal"
MultipleChoice(
    "Against teacher forcing, what does scheduled sampling do on reversal?",
    right=1,
    choices=[
        (
            "Better recovery after an error; about as many perfect outputs",
            "Once aligned, every seed recovers better; by position, nine of ten do. On perfect outputs, the seeds disagree.",
        ),
        (
            "Better recovery after an error, and far more perfect outputs",
            "A perfect output has no error to recover from.",
        ),
        (
            "Worse recovery after an error, and far fewer perfect outputs",
            "The source alone says which digit comes next, so doubting the prefix costs little.",
        ),
    ],
)

# %%
plots.verdict("reversal")

# %% [markdown]
# **Pronunciation.** Turn a word's spelling into its sounds, as in lesson 10.

# %% forecast="trial-pronunciation"
MultipleChoice(
    "Against teacher forcing, how many words does scheduled sampling get wholly right?",
    right=2,
    choices=[
        (
            "Over five points more",
            "It practises what follows an error, and by then the word is already wrong.",
        ),
        (
            "Within three points of it",
            "Recovery is a little better and whole words, on average, a little worse. Neither change is large.",
        ),
        ("About half as many", "The spelling still says what comes next, so the harm is small."),
    ],
)

# %%
plots.verdict("pronunciation")

# %% [markdown]
# **Captions.** Name each object in a scene once, in any order. Each reference in the data has a
# random order.

# %% forecast="trial-captions"
MultipleChoice(
    "Teacher forcing gets about 90% of captions right, and on its worst seed of ten about 80%. What does scheduled sampling get?",
    right=4,
    choices=[
        (
            "Nearly 100%",
            "Think what the target is after the model has named a true object, but not the reference's.",
        ),
        (
            "About 90%",
            "Unlike a digit in reversal, the right next object depends on which ones the model has named.",
        ),
        (
            "About 75%",
            "It is worse than that. The model's order differs from the reference's in most captions.",
        ),
        ("About 45%", "About half of its captions now name an object twice."),
    ],
)

# %%
plots.verdict("captions")

# %% [markdown]
# **Molecules.** Write any valid SMILES string. With no source, an output has no reference of its
# own, so edits, recovery and gaps mean nothing here. We show the forced loss instead, which asks
# how well the model still knows real molecules.

# %% forecast="trial-molecules"
MultipleChoice(
    "Teacher forcing writes about 70% valid molecules. What does scheduled sampling write?",
    right=1,
    choices=[
        (
            "Under 10%",
            "There is no source. The prefix was all that the model had, and it has been taught to doubt it.",
        ),
        (
            "About 35%",
            "Captions lost half, but they still had a scene to go by. Here there is only the prefix.",
        ),
        (
            "About 70%",
            "A valid string must close the very rings and brackets that it opened, and the targets close the reference's.",
        ),
        (
            "About 85%",
            "Practice on odd prefixes would help if the targets repaired them. The targets belong to another molecule.",
        ),
    ],
)

# %%
plots.verdict("molecules")

# %% [markdown]
# Now go back to the figure for captions, and cover its first panel. **If you had watched only the
# other three, which way of training would you have chosen?**
#
# You would have chosen the worst. As the right captions fall from nine in ten to almost none, the
# edit distance to the reference *improves*, and so do recovery and both gaps. A model that ignores
# its prefix has no gap. It says at each step whatever is most common there, and when the
# reference's order cannot be guessed, that safe bet shares more tokens with it than a right caption
# in another order does.
#
# **Where one output is right,** the source says what comes next, and the prefix can be doubted at
# little cost. Scheduled sampling teaches recovery: clearly on reversal, and barely on
# pronunciation. In these runs that does not add up to clearly fewer edits, or to more exact
# matches.
#
# **Where many are right,** the prefix is the only record of which one is being written. Suppose
# that the reference is "red star and blue circle", and the model begins "blue circle and", which is
# just as good. Its next target is "blue circle": we are training it to repeat itself. In a
# molecule, we ask it to close brackets that it never opened. It is the same flaw that made the
# two-token model write 01.
#
# ### The control: one right order
#
# If that is the cause, the harm should go when the model's own choices agree with the reference. A
# random order is the method's worst case, so we train again on the same scenes, with every
# reference in one fixed order: red objects first, then blue, and so on. With attention that task is
# so easy that the model hardly errs, so we also try the model without attention, which has errors
# to recover from.

# %%
plots.caption_order()

# %%
before, after = (
    models.finals(models.ORDERED_FORGETFUL.under(regime), "success")
    for regime in ("forced", "scheduled")
)
print(
    "Stored runs, fixed order, no attention. Each seed's change:",
    *(f"{by:+z.2f}" for by in after - before),
)

# %% [markdown]
# In a fixed order the harm is gone. And for the model that still makes errors, scheduled sampling
# helps on average, though by very different amounts from seed to seed.
#
# Bengio et al. used scheduled sampling in their winning entry to the 2015 MSCOCO image captioning
# challenge. That and our ruined captions can both be true, for two reasons that you have just seen.
# People do not describe a photograph in random order, so real captions lie somewhere between our
# first case and our last. And captions are commonly scored by their overlap with references, the
# kind of measure that improved even in our worst case. We have not run their task, so we cannot say
# how much each reason gave.
#
# These are small models, stopped early, under one schedule. Take the reasoning to your own task,
# and leave the numbers here.
#
# ### Exercise: is the difference real?
#
# *Code · 6 minutes · 2 points.* Two means can differ by luck. Since our runs share their seeds, we
# can compare them in pairs. `before` and `after` are numpy arrays with one score for each seed,
# without a treatment and with it. Write `paired_change`, which returns three numbers: the mean, the
# lowest and the highest change that the treatment made to a seed's score. A rise is positive.


# %% answer="paired_change"
def paired_change(before, after):
    ### BEGIN SOLUTION
    # Subtract seed by seed first. If the lowest and highest differ in sign, the seeds disagree.
    changes = after - before
    return changes.mean(), changes.min(), changes.max()
    ### END SOLUTION


# %% spec="paired_change" points=2
WRONG_ORDER = "The three numbers are right, but their order is not: mean, lowest, highest."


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
            "Its mean, its `min` and its `max`, in that order, separated by commas.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda before, after: summary(before - after),
            "The changes are the wrong way round. A rise is positive, so subtract `before` from `after`.",
        ),
        Mistake(
            lambda b, a: [(a - b).mean(), a.min() - b.min(), a.max() - b.max()],
            "This compares lowest with lowest and highest with highest, which may be different seeds. Subtract seed by seed first.",
        ),
        Mistake(
            lambda before, after: summary(abs(after - before)),
            "This takes the size of each change. Keep its sign: a seed that got worse is the thing to look for.",
        ),
        Mistake(
            lambda before, after: summary(after),
            "This describes the scores after the treatment, and the question asks how much they changed.",
        ),
        Mistake(
            lambda before, after: summary((after - before) / before),
            "This is the relative change. The question asks for the plain difference of the scores.",
        ),
        Mistake(lambda b, a: [summary(a - b)[at] for at in (0, 2, 1)], WRONG_ORDER),
        Mistake(lambda b, a: sorted(summary(a - b)), WRONG_ORDER),
        Mistake(
            lambda b, a: [np.median(a - b), *summary(a - b)[1:]],
            "The first number is the median, and the question asks for the mean.",
        ),
        Mistake(
            lambda b, a: [(a - b).mean(), a.min() - b.max(), a.max() - b.min()],
            "This compares scores of different seeds. Subtract seed by seed first.",
        ),
    ],
    also_right=paired_change_another_way,
)

# %% [markdown]
# ## A run of your own
#
# One schedule is not the whole method. Perhaps a gentler one would do better? The cell below trains
# a run and adds it to the trial as a star. Guess where it will land, run it, and then change it.
#
# | setting | meaning |
# |---|---|
# | `models.TRIAL["…"]` | `reversal`, `pronunciation`, `captions` or `molecules` |
# | `floor` | the lowest ε |
# | `decay` | the share of training over which ε falls to the floor; 0 starts there |
# | `steps` | the number of updates; keep it at 1,000 to compare like with like |
# | `seed` | try a second one before you believe a small difference |

# %%
# demo: about twenty seconds
mine = replace(models.TRIAL["reversal"], floor=0.9, decay=0.5, steps=1000, seed=0)
plots.verdict(mine.task, yours=models.run(mine))

# %% [markdown]
# ## What else to try
#
# With teacher forcing, the captioner still gets about one caption in ten wrong, and on nine seeds
# of ten it is mostly by naming an object twice. Two remedies leave the objective alone: train for
# longer, or sample in place of greedy decoding.

# %% forecast="other-remedies"
MultipleChoice(
    "Which of the two raises the share of right captions?",
    right=2,
    choices=[
        ("Sampling only", "Sampling breaks endless loops, but this model has none."),
        (
            "Training longer only",
            "Three times the updates removes most of the errors. Sampling adds some.",
        ),
        (
            "Both",
            "One of them makes it worse. Sampling sometimes draws a token that the model thinks unlikely.",
        ),
        ("Neither: only a new objective can", "The model had simply not finished learning."),
    ],
)

# %%
plots.remedies()

# %% [markdown]
# <details><summary>How to read it</summary>
#
# More of the same training removes most of the errors. Sampling avoided the loops of lesson
# 11, but it sometimes draws a token that the model itself thought unlikely.
#
# </details>
#
# Do not conclude that a model cannot learn from its own outputs. What failed here is one way of
# doing it. [Lesson 18](../4-cure/18-ask-the-expert.ipynb) feeds this captioner its own prefixes with
# better targets, and [lesson 19](../4-cure/19-reward.ipynb) trains the writer of molecules on its own
# samples. Both are safe, and the second beats more teacher forcing.
#
# ### Written answer: advise a colleague
#
# *In words · 8 minutes · 2 points.* A colleague's model writes short programs from a description.
# It is free to choose its own variable names. They turn on scheduled sampling, see the loss gap
# fall by half, and want to ship. In four or five sentences, advise them.
#
# *Rubric.* One point for saying what scheduled sampling will teach on this task, with a concrete
# example. One point for saying what their evidence shows, and which comparison would settle it.

# %% [markdown] written="advise_a_colleague" points=2
# Many programs are right, and later tokens must agree with the model's own earlier choices. If it
# writes `total = 0` where the reference has `s = 0`, scheduled sampling still trains it to write
# `return s`, so it learns to ignore the names that it declared. The smaller gap is no evidence of
# better programs, because a model that ignores its prefix has no gap at all. I would train with and
# without scheduled sampling for the same number of updates, on several seeds, and compare the share
# of freely generated programs that pass their tests on held-out descriptions.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Why does more data not mend the two-token model trained at ε = 0.5?",
        right=3,
        choices=[
            (
                "The model is too small to use it",
                "Two numbers describe this data, and the same model learns them at ε = 1.",
            ),
            (
                "Training gets stuck in a poor local optimum",
                "It finds the best model that there is, by the loss that we gave it.",
            ),
            (
                "The loss is least at the wrong model",
                "More data only takes the model closer to that wrong optimum.",
            ),
        ],
    ),
    MultipleChoice(
        "After a change to training, the accuracy gap falls from 0.30 to 0.01. What do you know about the outputs?",
        right=1,
        choices=[
            (
                "Nothing yet",
                "The model may have learned to recover, or to ignore its prefix. Look at the free runs.",
            ),
            (
                "They are better",
                "The captioner trained with no teacher has almost no gap, and almost no right captions.",
            ),
            (
                "They are worse",
                "They may be. But a model that has stopped making errors has no gap either.",
            ),
        ],
    ),
    MultipleChoice(
        "On which task is scheduled sampling least likely to do harm?",
        right=2,
        choices=[
            (
                "Writing a rhyming poem",
                "The rhyme must match the model's own earlier line, and the target matches the reference's.",
            ),
            (
                "Reading the digits on a meter",
                "One output is right, and the picture says what comes next whatever was written before.",
            ),
            (
                "Listing a recipe's ingredients, in any order",
                "This is the caption task again: what remains depends on what the model has listed.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Scheduled sampling changes the prefix and keeps the reference's targets, so where more than one
#   output is right, its optimum is not the data.
# - It can help where the source settles what comes next, and can wreck a model where the prefix
#   does.
# - A smaller gap is not a better model. Judge the outputs, at equal updates, over several seeds.
#
# ## Further reading
#
# - Bengio et al. (2015, arXiv 1506.03099), for the method and the tasks on which it won.
# - Huszár (2015, arXiv 1511.05101), for why it is inconsistent.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
