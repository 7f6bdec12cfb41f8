# %% [markdown]
# # 02 · The cascade and the gap
#
# **What does one wrong token cost, once the model has to read it back?**
#
# You will score the same model on the same word twice, once fed by the teacher and once fed by
# itself, and put a number on the harm. Keep a pencil and a calculator at hand. The lesson takes about <!--time 02-->35 minutes<!---->.

# %%
import numpy as np

import course_utils as course
from course_utils import explore, plots, slider

course.keep_your_work()

# %% for_specs=true
import math

from course_utils.arithmetic import step_losses
from course_utils.assess import THREE_DECIMALS, Exercise, Mistake, MultipleChoice, mistakes

# %% [markdown]
# ## Example 1: the teacher feeds every step
#
# *Case A of the matrix: ε = 1.* A model spells HELLO, one letter at each step. Each step is fed the
# true letter before it, and gives the true next letter the probability $p$. To keep the sums
# short, this unit does not score the end token.
#
# | step | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | fed | start | H | E | L | L |
# | true letter | H | E | L | L | O |
# | $p$ | 0.7 | 0.8 | 0.9 | 0.85 | 0.95 |

# %% forecast="hello-total"
MultipleChoice(
    "Without a calculator: the total loss of these five steps is nearest to which number?",
    right=2,
    choices=[
        (
            "0.5",
            "Too hopeful. Each loss is a little more than 1 − p, and those five shortfalls already add up to 0.8.",
        ),
        (
            "0.9",
            "On the flat part of the curve a loss is a little more than 1 − p. The five shortfalls add up to 0.8, so the total is a little more.",
        ),
        (
            "3",
            "That would need an average loss of 0.6, which means p near 0.55. All five steps do better than that.",
        ),
    ],
)

# %% [markdown]
# **1. Turn each probability into a loss,** $\ell_t = -\log p_t$, because the loss of step $t$
# looks only at the true token. Do one or two on your calculator before you run the cell.

# %%
p_forced = np.array([0.7, 0.8, 0.9, 0.85, 0.95])
forced = -np.log(p_forced)
for step, loss in enumerate(forced, 1):
    print(f"forced loss at step {step}: {loss:.3f}")

# %% [markdown]
# **2. Add them,** because by the chain rule the word's probability is the product of the five,
# and the log of a product is a sum.

# %%
print(f"forced total: {forced.sum():.3f}")

# %% [markdown]
# **Verify.** Every $p$ lies strictly between 0 and 1, so every loss must be positive and finite.
# And if we turn the *mean* loss back into a probability, we should get a typical $p$: one between
# the least and the greatest.

# %%
typical_p = np.exp(-forced.mean())
print(f"forced loss per token: {forced.mean():.2f}")
print(f"exp(-per token): {typical_p:.2f}")

assert np.all((forced > 0) & (forced < np.inf))
assert p_forced.min() < typical_p < p_forced.max()

# %% [markdown]
# An `assert` says nothing when its claim is true, and stops with an error when it is false.
#
# ### Exercise: another word
#
# *By hand · 4 minutes · 1 point.* The model spells WORLD under teacher forcing, with
# $p$ = 0.55, 0.75, 0.9, 0.65, 0.98. Set `world_loss` to the total loss.

# %% answer="world_loss"
### BEGIN SOLUTION
# One loss, -ln p, for each letter; the word's loss is their sum.
# By hand: 0.598 + 0.288 + 0.105 + 0.431 + 0.020 = 1.442
world_loss = -np.log([0.55, 0.75, 0.9, 0.65, 0.98]).sum()
### END SOLUTION

# %% spec="world_loss" points=1
Exercise(
    given={"p": [0.55, 0.75, 0.9, 0.65, 0.98]},
    hints=[
        (
            "Where do I start?",
            "Follow example 1: one loss for each letter, then one number for the word.",
        ),
        (
            "How do I check my steps?",
            "Each step's loss is −ln p, and is a little more than 1 − p. The first is 0.598. Add all five.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_TOTAL,
        Mistake(
            lambda p: step_losses(p).prod(),
            "This multiplies the losses. Probabilities multiply, and losses add.",
        ),
        Mistake(lambda p: (1 - p).sum(), "This treats each loss as 1 − p. It is −log p."),
        Mistake(
            lambda p: step_losses(1 - p).sum(),
            "This takes the log of 1 − p. Each p is already the probability of the true token.",
        ),
        Mistake(
            lambda p: step_losses(p[:-1]).sum(),
            "This leaves out the last step. Its loss is small, but it counts.",
        ),
        Mistake(
            lambda p: step_losses(p[1:]).sum(),
            "This leaves out the first step. Every step has a loss.",
        ),
    ],
    also_right=0.598 + 0.288 + 0.105 + 0.431 + 0.020,
    tolerance=5 * THREE_DECIMALS,
)

# %% [markdown]
# ## Example 2: the model feeds itself
#
# *Case B: ε = 0.* Same word, same weights, no teacher. The model now **samples** each letter from
# its own probabilities, and is fed what it drew. (Sampling is one **decoding strategy**, a rule for
# choosing a token from the probabilities. Another is **greedy** decoding, which always takes the
# likeliest. **Beam search** keeps the few likeliest prefixes at every step, and returns the
# likeliest whole output.) At step 2 it gives E a healthy 0.8, but the draw lands in the other 0.2
# and it writes A. We go on scoring it against HELLO.
#
# | step | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | fed | start | H | **A** | its own | its own |
# | true letter | H | E | L | L | O |
# | $p$ | 0.7 | 0.8 | 0.6 | 0.35 | 0.2 |

# %% forecast="cascade-total"
MultipleChoice(
    "How does the total loss of this run compare with that of example 1?",
    right=4,
    choices=[
        ("It is less", "No p has gone up, so no loss can have gone down."),
        (
            "About one and a half times as much",
            "The probabilities have fallen by about that factor on average, but the loss is not a straight line in p.",
        ),
        ("About twice as much", "Step 5 alone costs nearly twice as much as all of example 1."),
        (
            "About four times as much",
            "The last two steps have slid onto the steep part of the curve. Each costs more than the whole of example 1.",
        ),
    ],
)

# %% [markdown]
# **1. Before the error is read.** Steps 1 and 2 are fed just what they were fed in example 1, so
# they cost the same. The bad draw has not been read back yet.
#
# **2. The collapse.** Step 3 reads HA, a prefix that never led to HELLO in training.
#
# **3. The cascade.** A less certain model draws worse letters, and reads those back too. Each error
# makes the next one likelier. This is called **compounding**, or *error propagation*.
#
# **4. Add,** as before.

# %%
p_self_fed = np.array([0.7, 0.8, 0.6, 0.35, 0.2])
self_fed = -np.log(p_self_fed)
for step, loss in enumerate(self_fed, 1):
    print(f"self-fed loss at step {step}: {loss:.3f}")
print(f"self-fed total: {self_fed.sum():.3f}")

# %% [markdown]
# **Verify.** The runs must agree until the wrong letter is fed, and not after. Compare the totals,
# then find the self-fed steps on the red curve.

# %%
assert np.all(self_fed[:2] == forced[:2]) and np.all(self_fed[2:] > forced[2:])
print(f"ratio to example 1: {self_fed.sum() / forced.sum():.1f}")
plots.loss_curve(p_forced, p_self_fed)

# %% [markdown]
# Now take the cascade in hand. Lower $p$ at step 3 by 0.15, put it back, and lower $p$ at step 5 by
# the same amount. **Which move adds more to the total, and why?** Then find the settings at which
# the model has fully recovered from its mistake.


# %%
def cascade(p3, p4, p5):
    return plots.loss_bars(p_forced, [0.7, 0.8, p3, p4, p5], tokens="HELLO")


explore(
    cascade,
    p3=slider("p at step 3", 0.6, low=0.01),
    p4=slider("p at step 4", 0.35, low=0.01),
    p5=slider("p at step 5", 0.2, low=0.01),
)

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The move at step 5 adds far more: it divides $p$ by four, while the move at step 3 only takes off
# a quarter. The model has recovered when each pair of bars is level, that is, when the wrong letter
# no longer changes what it predicts.
#
# </details>
#
# ## Example 3: putting a number on the harm
#
# *Case C.* We have two totals for one model on one word. How should we compare them? Only HELLO is
# right here. Where many outputs are right, even a perfect model has a gap, as lesson 12 shows.

# %% forecast="gap-kind"
MultipleChoice(
    "Which is the better measure of the harm that its own tokens do?",
    right=1,
    choices=[
        (
            "The difference of the two totals",
            "Totals are sums, so their difference is the sum of the step differences. And a difference of logs already is a ratio, of probabilities.",
        ),
        (
            "The ratio of the two totals",
            "A ratio of sums does not split into steps. It also blows up when the forced loss is near 0, however small the harm.",
        ),
    ],
)

# %% [markdown]
# **1. Set the two totals side by side.** The weights and the target are the same, so whatever
# separates them is due to the inputs alone. We call the self-fed total minus the forced total the
# **loss gap**. That name is our own.
#
# **2. Divide by the length,** so that words of different lengths can be compared.

# %%
gap = self_fed.sum() - forced.sum()
print(f"loss gap: {gap:.3f}")
print(f"gap per token: {gap / len(forced):.3f}")

# %% [markdown]
# **Verify** by another route: find the gap of each step, and add those up. We keep four decimals
# here, because three rounded terms can be off in the last place.

# %%
step_gaps = self_fed - forced
for step in (3, 4, 5):
    share = step_gaps[step - 1]
    print(f"gap at step {step}: {share:.3f}  (finer: {share:.4f}, {share / gap:.0%} of the gap)")
print(f"sum of the finer gaps: {step_gaps.round(4).sum():.4f}")

assert np.isclose(step_gaps[2:].sum(), gap)

# %% [markdown]
# **Look closer.** If you found the gap at step 3 by hand, your last digit may differ from the one
# above. Neither is a slip. You subtracted two numbers that were already rounded, and the computer
# rounded after subtracting.

# %%
print(f"step 3, rounding first: {self_fed[2].round(3) - forced[2].round(3):.3f}")
print(f"step 3, rounding last: {step_gaps[2]:.3f}")

# %% [markdown]
# The checks in this course accept either way of working.
#
# ### Exercise: a gap of your own
#
# *By hand · 4 minutes · 1 point.* A model spells CAT. Forced, it has $p$ = 0.6, 0.9, 0.8. Self-fed,
# it draws a wrong first letter and has $p$ = 0.6, 0.3, 0.15. Set `cat_gap` to the loss gap of the
# whole word.

# %% answer="cat_gap"
### BEGIN SOLUTION
# The self-fed total, minus the forced total.
# By hand: (0.511 + 1.204 + 1.897) - (0.511 + 0.105 + 0.223) = 2.773
cat_gap = -np.log([0.6, 0.3, 0.15]).sum() + np.log([0.6, 0.9, 0.8]).sum()
### END SOLUTION

# %% spec="cat_gap" points=1
ONE_STEP_OF_THE_GAP = "This is the gap of one step. Add up the gaps of all the steps of the word."

Exercise(
    given={"p_forced": [0.6, 0.9, 0.8], "p_self_fed": [0.6, 0.3, 0.15]},
    hints=[
        ("Where do I start?", "Work out the total loss of each run on its own."),
        (
            "Which from which?",
            "The gap is positive when self-feeding is worse: self-fed total minus forced total. The first step is the same in both, so you may leave it out.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_GAP,
        Mistake(
            lambda forced, own: step_losses(forced).sum(),
            "This is the forced loss alone. The gap is the self-fed loss minus this.",
        ),
        Mistake(
            lambda forced, own: step_losses(forced * own).sum(),
            "This adds the two losses. The gap is their difference, so look at your signs and brackets.",
        ),
        Mistake(lambda forced, own: np.log(forced / own)[-1], ONE_STEP_OF_THE_GAP),
        Mistake(lambda forced, own: np.log(forced / own)[1], ONE_STEP_OF_THE_GAP),
        Mistake(lambda forced, own: forced.prod() - own.prod(), mistakes.GAP_OF_PROBABILITIES),
        Mistake(
            lambda forced, own: step_losses(own).sum() - step_losses(forced) @ [1, -1, -1],
            "Only the first forced loss has been subtracted. Put the whole forced total in brackets.",
        ),
    ],
    also_right=(0.511 + 1.204 + 1.897) - (0.511 + 0.105 + 0.223),
    tolerance=4 * THREE_DECIMALS,
)

# %% [markdown]
# ### Exercise: watch the gap build up
#
# *Code · 6 minutes · 2 points.* Write `running_gap`. It takes two numpy arrays of probabilities, of
# the same length. It returns an array of that length, whose first entry is the loss gap of step 1,
# whose second is the loss gap of steps 1 and 2 together, and so on. A loop will do; so will
# numpy's `np.cumsum`.


# %% answer="running_gap"
def running_gap(p_forced, p_self_fed):
    ### BEGIN SOLUTION
    # Each step's gap is its self-fed loss minus its forced loss; cumsum keeps the running total.
    gaps = -np.log(p_self_fed) + np.log(p_forced)
    return np.cumsum(gaps)
    ### END SOLUTION


# %% spec="running_gap" points=2
def running_gap_another_way(forced, own):
    return [math.log(math.prod(forced[:t]) / math.prod(own[:t])) for t in range(1, len(own) + 1)]


Exercise(
    cases=[
        {"p_forced": [0.8], "p_self_fed": [0.4]},
        {"p_forced": [0.5, 0.9], "p_self_fed": [0.25, 0.3]},
        {"p_forced": [0.9, 0.5, 0.7, 0.6], "p_self_fed": [0.9, 0.2, 0.8, 0.1]},
    ],
    draw=lambda d: {name: d.table(d.probability, d.size) for name in ("p_forced", "p_self_fed")},
    hidden=[
        {"p_forced": [0.62, 0.91, 0.77], "p_self_fed": [0.62, 0.34, 0.08]},
        {"p_forced": [0.3, 0.45, 1.0, 0.2, 0.9], "p_self_fed": [0.3, 0.8, 0.5, 0.6, 0.7]},
    ],
    hints=[
        (
            "Where do I start?",
            "First get the gap of each step, as an array: the self-fed step losses minus the forced ones.",
        ),
        (
            "How do I keep a running total?",
            "`np.cumsum([1, 2, 3])` gives `[1, 3, 6]`. The last entry of your result should be the gap of the whole sequence.",
        ),
    ],
    mistakes=[
        *mistakes.log_slips(running_gap, sign=mistakes.GAP_REVERSED),
        Mistake(
            lambda forced, own: step_losses(own) - step_losses(forced),
            "These are the gaps of the single steps. Each entry should also include all the steps before it.",
        ),
        Mistake(
            lambda f, own: step_losses(own).cumsum() / step_losses(f).cumsum(),
            mistakes.GAP_AS_RATIO,
        ),
        Mistake(lambda forced, own: (forced - own).cumsum(), mistakes.GAP_OF_PROBABILITIES),
        Mistake(lambda forced, own: step_losses(own).cumsum(), mistakes.NO_BASELINE),
        Mistake(
            lambda forced, own: running_gap(forced, own) / np.arange(1, len(own) + 1),
            mistakes.GAP_PER_TOKEN,
        ),
        Mistake(lambda forced, own: np.log(forced.cumsum() / own.cumsum()), mistakes.LOG_OF_SUM),
        Mistake(
            lambda forced, own: abs(np.log(forced / own)).cumsum(),
            "This takes the size of each step's gap. Keep its sign: a step can be better when self-fed.",
        ),
        Mistake(
            lambda forced, own: np.log(forced / own).clip(0).cumsum(),
            "This drops the negative gaps. A step can be better when self-fed, and then the total falls.",
        ),
        Mistake(
            lambda forced, own: np.r_[0, running_gap(forced, own)[:-1]],
            "Each entry stops one step short. It should include the gap of its own step.",
        ),
    ],
    also_right=running_gap_another_way,
    tolerance=6 * THREE_DECIMALS,
)

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Examples 1 and 2 use the same weights. Why do their probabilities differ from step 3 on?",
        right=3,
        choices=[
            (
                "The model learned something from its mistake",
                "No weight changes during a run. Something else that reaches step 3 must differ.",
            ),
            ("The target changed", "Both runs are scored against HELLO."),
            (
                "The model was fed different tokens",
                "Same function, different input. That is all there is to exposure bias.",
            ),
        ],
    ),
    MultipleChoice(
        "The wrong token came out at step 2. Why is the gap at step 2 zero?",
        right=1,
        choices=[
            (
                "Both runs were fed the same token there",
                "So both give the true token the same p. What was drawn at step 2 matters only when it is fed to step 3.",
            ),
            (
                "A sampled token is not scored, only a chosen one",
                "Every step is scored: both runs pay −log 0.8 there. Ask what each run had been fed up to then.",
            ),
            (
                "It is too small to show at three decimals",
                "It is exactly zero, since both runs gave the true token the same p.",
            ),
        ],
    ),
    MultipleChoice(
        "One model has a forced loss of 0.1 and a self-fed loss of 0.4. A second has 2.0 and 3.0. Which has the larger loss gap?",
        right=2,
        choices=[
            ("The first", "It has the larger ratio, but the gap is a difference."),
            (
                "The second",
                "1.0 against 0.3. The first one's large ratio comes from its small forced loss.",
            ),
            (
                "We cannot tell without the steps",
                "The steps tell you where the gap arises. For its size, the totals are enough.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - The same weights give different losses when they are fed different tokens.
# - A wrong token costs nothing extra until it is read back; then it can spoil every later step.
# - The loss gap is the self-fed loss minus the forced loss, and it splits into steps.
#
# ## Further reading
#
# - Bengio et al. (2015, arXiv 1506.03099), *Scheduled Sampling for Sequence Prediction with
#   Recurrent Neural Networks*. Its introduction describes this cascade.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
