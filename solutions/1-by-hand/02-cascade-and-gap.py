# %% [markdown]
# # 02 · The cascade and the gap
#
# **How much harm does one wrong token do when the model reads it?**
#
# You will calculate one model's loss on one word twice: first forced, and then self-fed. You need a
# calculator. The lesson takes about <!--time 02-->35 minutes<!---->.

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
# *Case A: ε = 1.* A model spells HELLO, one letter at each step. Each step is fed the true previous
# letter, and $p$ is the probability that the model gives to the true next letter. To keep the
# calculations short, this unit leaves out the loss of the end token.
#
# | step | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | fed | start | H | E | L | L |
# | true letter | H | E | L | L | O |
# | $p$ | 0.7 | 0.8 | 0.9 | 0.85 | 0.95 |

# %% forecast="hello-total"
MultipleChoice(
    "Do not use a calculator. Which number is nearest to the total loss of these five steps?",
    right=2,
    choices=[
        (
            "0.5",
            "A total of 0.5 is too low. Each loss is a little more than 1 − p. The five values of 1 − p already add up to 0.8.",
        ),
        (
            "0.9",
            "When p is near 1, the loss is a little more than 1 − p. The five values of 1 − p add up to 0.8, so the total loss is a little more than 0.8.",
        ),
        (
            "3",
            "A total of 3 needs an average loss of 0.6 per step. A step has that loss when p is near 0.55. All five steps have a higher p.",
        ),
    ],
)

# %% [markdown]
# **1. Turn each probability into a loss,** $\ell_t = -\log p_t$. Try one or two on your calculator
# before you run the cell.

# %%
p_forced = np.array([0.7, 0.8, 0.9, 0.85, 0.95])
forced = -np.log(p_forced)
for step, loss in enumerate(forced, 1):
    print(f"forced loss at step {step}: {loss:.3f}")

# %% [markdown]
# **2. Add the losses.** By the chain rule, their sum is the loss of the whole word.

# %%
print(f"forced total: {forced.sum():.3f}")

# %% [markdown]
# **Verify.** Every $p$ lies between 0 and 1, so every loss must be positive and finite. The mean of
# the losses is called the *loss per token*. Which $p$ would give exactly this mean loss? The answer
# is exp(−mean loss). Our five values of $p$ lie between 0.7 and 0.95, so the answer must lie in
# that range too.

# %%
typical_p = np.exp(-forced.mean())
print(f"forced loss per token: {forced.mean():.2f}")
print(f"exp(-loss per token): {typical_p:.2f}")

assert np.all((forced > 0) & (forced < np.inf))
assert p_forced.min() < typical_p < p_forced.max()

# %% [markdown]
# An `assert` prints nothing when its condition is true, and raises an error when it is false.
#
# ### Exercise: another word
#
# *By hand · 4 minutes · 1 point.* The model spells WORLD with teacher forcing, and has $p$ = 0.55,
# 0.75, 0.9, 0.65, 0.98. Set `world_loss` to the total loss.

# %% answer="world_loss"
### BEGIN SOLUTION
# Each letter has the loss -log p. The word's loss is the sum of these losses.
# By hand: 0.598 + 0.288 + 0.105 + 0.431 + 0.020 = 1.442
world_loss = -np.log([0.55, 0.75, 0.9, 0.65, 0.98]).sum()
### END SOLUTION

# %% spec="world_loss" points=1
Exercise(
    given={"p": [0.55, 0.75, 0.9, 0.65, 0.98]},
    hints=[
        (
            "Where do I start?",
            "Follow example 1. Calculate one loss for each letter, and then combine the losses into one number for the word.",
        ),
        (
            "How do I check my steps?",
            "Each step's loss is −log p, which is a little more than 1 − p. The first loss is 0.598. Add all five losses.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_TOTAL,
        Mistake(
            lambda p: step_losses(p).prod(),
            "Your answer multiplies the losses. We multiply probabilities, but we add losses.",
        ),
        Mistake(
            lambda p: (1 - p).sum(),
            "Your answer uses 1 − p as each step's loss. The loss is −log p.",
        ),
        Mistake(
            lambda p: step_losses(1 - p).sum(),
            "Your answer takes the log of 1 − p. Use p itself, because p is already the probability of the true token.",
        ),
        Mistake(
            lambda p: step_losses(p[:-1]).sum(),
            "Your answer leaves out the last step. The loss of that step is small, but you must include it.",
        ),
        Mistake(
            lambda p: step_losses(p[1:]).sum(),
            "Your answer leaves out the first step. Every step has a loss.",
        ),
    ],
    also_right=0.598 + 0.288 + 0.105 + 0.431 + 0.020,
    tolerance=5 * THREE_DECIMALS,
)

# %% [markdown]
# ## Example 2: the model feeds itself
#
# *Case B: ε = 0.* The same model now spells HELLO self-fed, so it must choose a letter at each
# step. A rule for choosing is called a **decoding strategy**. **Greedy** decoding takes the most
# likely token. **Sampling** draws a token at random, according to the model's probabilities.
#
# This model samples. At step 2 it gives E a probability of 0.8, but it is unlucky and draws A. We
# still calculate each loss from the true letter of HELLO.
#
# | step | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | fed | start | H | **A** | its own letter | its own letter |
# | true letter | H | E | L | L | O |
# | $p$ | 0.7 | 0.8 | 0.6 | 0.35 | 0.2 |

# %% forecast="cascade-total"
MultipleChoice(
    "How does the total loss of this run compare with the total loss of example 1?",
    right=4,
    choices=[
        ("It is less", "No p is higher than in example 1, so no loss can be lower."),
        (
            "About one and a half times as much",
            "On average, the probabilities are about one and a half times smaller. But the loss does not change in proportion to p. The loss curve is steep where p is small.",
        ),
        ("About twice as much", "The loss of step 5 alone is nearly twice the total of example 1."),
        (
            "About four times as much",
            "The last two steps are on the steep part of the loss curve. Each of them has a larger loss than the total of example 1.",
        ),
    ],
)

# %% [markdown]
# **1. Before the error is read.** Steps 1 and 2 have the same inputs as in example 1, so they have
# the same losses.
#
# **2. The error is read.** Step 3 reads the prefix HA. The model was trained only on true prefixes,
# so it has never seen HA. It gives the true letter a lower probability.
#
# **3. More errors follow.** The model is now less certain, so it draws more wrong letters and reads
# them too. Each error makes the next error more likely. This is called **compounding**, *error
# propagation*, or a *cascade*.
#
# **4. Add the losses,** as before.

# %%
p_self_fed = np.array([0.7, 0.8, 0.6, 0.35, 0.2])
self_fed = -np.log(p_self_fed)
for step, loss in enumerate(self_fed, 1):
    print(f"self-fed loss at step {step}: {loss:.3f}")
print(f"self-fed total: {self_fed.sum():.3f}")

# %% [markdown]
# **Verify.** The two runs must have equal losses at steps 1 and 2. After that, the self-fed losses
# should be larger. Find the self-fed steps on the red loss curve.

# %%
assert np.all(self_fed[:2] == forced[:2]) and np.all(self_fed[2:] > forced[2:])
print(f"ratio to example 1: {self_fed.sum() / forced.sum():.1f}")
plots.loss_curve(p_forced, p_self_fed)

# %% [markdown]
# With the sliders below, lower $p$ at step 3 by 0.15. Then move that slider back. Next, lower $p$
# at step 5 by 0.15. **Which change adds more to the total loss, and why?** Then set the sliders so
# that the wrong letter does no harm.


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
# The change at step 5 adds far more loss, because it divides $p$ by 4. The change at step 3 divides
# $p$ by only 1.33. The wrong letter does no harm when the two bars of each step have the same
# height.
#
# </details>
#
# ## Example 3: measuring the harm
#
# *Case C.* We have a forced total and a self-fed total for the same word. How should we compare
# them?

# %% forecast="gap-kind"
MultipleChoice(
    "We can subtract one total from the other, or divide one by the other. Which result measures the harm better?",
    right=1,
    choices=[
        (
            "The difference of the two totals",
            "We can split the difference into one part for each step. The parts show which steps are harmed.",
        ),
        (
            "The ratio of the two totals",
            "A ratio of totals cannot be split into one part for each step. Also, the ratio becomes very large when the forced loss is near 0, even if the harm is small.",
        ),
    ],
)

# %% [markdown]
# **1. Subtract the forced total from the self-fed total.** This course calls the result the **loss
# gap**. Both runs have the same weights and the same target, so the gap comes only from their
# inputs.
#
# **2. Divide by the length,** so that you can compare words of different lengths.

# %%
gap = self_fed.sum() - forced.sum()
print(f"loss gap: {gap:.3f}")
print(f"gap per token: {gap / len(forced):.3f}")

# %% [markdown]
# **Verify.** Calculate the gap of each step. These gaps must add up to the gap of the whole word.

# %%
step_gaps = self_fed - forced
for step in (3, 4, 5):
    share = step_gaps[step - 1]
    print(
        f"gap at step {step}: {share:.3f}  (more exactly {share:.5f}, {share / gap:.0%} of the gap)"
    )
print(f"sum of the step gaps: {step_gaps.round(4).sum():.4f}")

assert np.isclose(step_gaps[2:].sum(), gap)

# %% [markdown]
# If you calculate these gaps or their sum by hand, your last digit may differ. You probably rounded
# before subtracting, but the computer rounded afterwards.

# %%
print(f"step 3, rounding first: {self_fed[2].round(3) - forced[2].round(3):.3f}")
print(f"step 3, rounding last: {step_gaps[2]:.3f}")

# %% [markdown]
# The checks in this course accept both results.
#
# ### Exercise: a gap of your own
#
# *By hand · 4 minutes · 1 point.* A model spells CAT. In the forced run, $p$ = 0.6, 0.9, 0.8. In
# the self-fed run, the model draws a wrong first letter, and $p$ = 0.6, 0.3, 0.15. Set `cat_gap` to
# the loss gap of the whole word.

# %% answer="cat_gap"
### BEGIN SOLUTION
# Calculate both totals, and subtract the forced total.
# By hand: (0.511 + 1.204 + 1.897) - (0.511 + 0.105 + 0.223) = 2.773
cat_gap = -np.log([0.6, 0.3, 0.15]).sum() + np.log([0.6, 0.9, 0.8]).sum()
### END SOLUTION

# %% spec="cat_gap" points=1
ONE_STEP_OF_THE_GAP = "Your answer is the gap of only one step. Add up the gaps of all the steps."

Exercise(
    given={"p_forced": [0.6, 0.9, 0.8], "p_self_fed": [0.6, 0.3, 0.15]},
    hints=[
        ("Where do I start?", "Calculate the total loss of each run separately."),
        (
            "Which total do I subtract?",
            "Subtract the forced total from the self-fed total. The first step has the same loss in both runs, so you may leave it out.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_GAP,
        Mistake(
            lambda forced, own: step_losses(forced).sum(),
            "Your answer is the forced loss alone. The gap is the self-fed loss minus the forced loss.",
        ),
        Mistake(
            lambda forced, own: step_losses(forced * own).sum(),
            "Your answer adds the two losses. The gap is the difference between the two losses, so check your signs and brackets.",
        ),
        Mistake(lambda forced, own: np.log(forced / own)[-1], ONE_STEP_OF_THE_GAP),
        Mistake(lambda forced, own: np.log(forced / own)[1], ONE_STEP_OF_THE_GAP),
        Mistake(lambda forced, own: forced.prod() - own.prod(), mistakes.GAP_OF_PROBABILITIES),
        Mistake(
            lambda forced, own: step_losses(own).sum() - step_losses(forced) @ [1, -1, -1],
            "Your answer subtracts the forced loss of step 1, but adds the forced losses of the other steps. Put the whole forced total in brackets.",
        ),
    ],
    also_right=(0.511 + 1.204 + 1.897) - (0.511 + 0.105 + 0.223),
    tolerance=4 * THREE_DECIMALS,
)

# %% [markdown]
# ### Exercise: watch the gap build up
#
# *Code · 6 minutes · 2 points.* Write `running_gap`. It takes two equally long numpy arrays of
# probabilities, and returns an array of the same length. The first entry is the loss gap of step 1.
# The second entry is the loss gap of steps 1 and 2 together, and so on. You can use a loop or
# `np.cumsum`.


# %% answer="running_gap"
def running_gap(p_forced, p_self_fed):
    ### BEGIN SOLUTION
    # Each step's gap is its self-fed loss minus its forced loss. cumsum adds up the gaps so far.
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
            "First make an array with the gap of each step. A step's gap is its self-fed loss minus its forced loss.",
        ),
        (
            "How do I add up the gaps so far?",
            "`np.cumsum([1, 2, 3])` gives `[1, 3, 6]`. The last entry of your result should be the gap of the whole sequence.",
        ),
    ],
    mistakes=[
        *mistakes.log_slips(running_gap, sign=mistakes.GAP_REVERSED),
        Mistake(
            lambda forced, own: step_losses(own) - step_losses(forced),
            "Your code returns the gap of each step separately. Each entry should also include the gaps of all the earlier steps.",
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
            "Your code takes the absolute value of each step's gap. Keep the sign, because a step can have a lower loss when it is self-fed.",
        ),
        Mistake(
            lambda forced, own: np.log(forced / own).clip(0).cumsum(),
            "Your code leaves out the negative gaps. A step can have a lower loss when it is self-fed, and then the total gap becomes smaller.",
        ),
        Mistake(
            lambda forced, own: np.r_[0, running_gap(forced, own)[:-1]],
            "In each entry of your result, the sum stops one step too early. An entry should include the gap of its own step.",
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
        "Examples 1 and 2 use the same weights. Why do their probabilities differ at steps 3, 4 and 5?",
        right=3,
        choices=[
            (
                "The model learned something from its error",
                "No weight changes during a run. What else does step 3 depend on?",
            ),
            ("The target changed", "Both runs have the target HELLO."),
            (
                "The model was fed different tokens",
                "The model is the same, but its inputs differ. This difference in the inputs is exposure bias.",
            ),
        ],
    ),
    MultipleChoice(
        "The model wrote the wrong token at step 2. Why is the gap at step 2 zero?",
        right=1,
        choices=[
            (
                "Both runs were fed the same token at step 2",
                "Both runs have read the same prefix, so they give the true token the same p. The token drawn at step 2 matters only when it is fed to step 3.",
            ),
            (
                "A step has no loss when its token is sampled",
                "Every step has a loss. At step 2, the loss is −log 0.8 in both runs. What had each run been fed before that prediction?",
            ),
            (
                "The gap is too small to show in three decimal places",
                "The gap is exactly zero, because both runs gave the true token the same p.",
            ),
        ],
    ),
    MultipleChoice(
        "One model has a forced loss of 0.1 and a self-fed loss of 0.4. A second model has a forced loss of 2.0 and a self-fed loss of 3.0. Which model has the larger loss gap?",
        right=2,
        choices=[
            ("The first", "The first model has the larger ratio, but the gap is a difference."),
            (
                "The second",
                "The second model's gap is 1.0, and the first model's gap is 0.3. The first model has a large ratio only because its forced loss is small.",
            ),
            (
                "We need the loss of each step to know",
                "The step losses show which steps the gap comes from. But the totals are enough to calculate the size of the gap.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - The same weights give different losses when the model is fed different tokens.
# - A wrong token adds no extra loss until the model reads it. Then it can harm every later step.
# - The loss gap is the self-fed loss minus the forced loss.
#
# ## Further reading
#
# - Bengio et al. (2015, arXiv 1506.03099), *Scheduled Sampling for Sequence Prediction with
#   Recurrent Neural Networks*. Its introduction describes compounding.
#
# The [glossary](glossary.md) explains the course's terms.
