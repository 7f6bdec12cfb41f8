# %% [markdown]
# # 03 · The expected loss
#
# **If a coin chooses a step's input, what is the step's loss?**
#
# You will calculate the average loss for any ε between 0 and 1. Then you will check the result by
# tossing the coin many times. The lesson takes about <!--time 03-->35 minutes<!---->.

# %%
import numpy as np

import course_utils as course
from course_utils import explore, plots, slider

course.keep_your_work()

# %% for_specs=true
from fractions import Fraction

from course_utils.assess import Exercise, Mistake, MultipleChoice, mistakes

# %% [markdown]
# ## Example 4: a coin decides
#
# *Case D: 0 < ε < 1.* Look at one step, just after the model has made an error. If this step is fed
# the true token, its loss is 0.9. If it is fed the model's own wrong token, its loss is 1.6. Both
# inputs are equally likely, because ε = 0.5.
#
# Imagine running this step many times. Its average loss is called the **expected loss**.

# %% forecast="mixed-step"
MultipleChoice(
    "What is the exact expected loss of this step?",
    right=3,
    choices=[
        (
            "0.9",
            "The loss is 0.9 only when the step is fed the true token, which happens half of the time.",
        ),
        (
            "1.2",
            "1.2 is the square root of 0.9 × 1.6. To average two losses, add them instead of multiplying them.",
        ),
        (
            "1.25",
            "The loss is 0.9 half of the time, and 1.6 the other half of the time. The average is halfway between these two numbers.",
        ),
        ("2.5", "2.5 is the sum of both losses, but the step is fed only one of the two inputs."),
    ],
)

# %% [markdown]
# <details><summary>Open the calculation after your forecast</summary>
#
# **1. Multiply each loss by its probability.** With probability ε, the step is fed the true token.
# Call its loss $\ell_\text{truth}$. With probability 1 − ε, the step is fed the model's own token.
# Call that loss $\ell_\text{own}$.
#
# **2. Add the two products.** The symbol $\mathbb{E}$ means "expected value".
#
# $$\mathbb{E}[\ell] = \varepsilon \, \ell_\text{truth} + (1 - \varepsilon) \, \ell_\text{own}$$
#
# </details>

# %%
loss_truth, loss_own = 0.9, 1.6


def expected(epsilon):
    return epsilon * loss_truth + (1 - epsilon) * loss_own


print(f"true-token term: {0.5 * loss_truth:.2f}")
print(f"own-token term: {(1 - 0.5) * loss_own:.2f}")
print(f"expected loss: {expected(0.5):.2f}")

# %% [markdown]
# **Verify.** The expected loss must lie between the two losses. It must equal 0.9 at ε = 1, and 1.6
# at ε = 0.

# %%
print(f"at ε = 1: {expected(1):.1f}")
print(f"at ε = 0: {expected(0):.1f}")

assert loss_truth < expected(0.5) < loss_own
assert expected(1) == loss_truth and expected(0) == loss_own

# %% [markdown]
# Use the first slider below to lower ε by 0.1 a few times. **How much does the expected loss rise
# each time?** Then move the second slider until the line is flat. What does a flat line say about
# the model?


# %%
def line(epsilon, loss_own):
    return plots.expectation_line(loss_truth, loss_own, epsilon)


explore(line, epsilon=slider("ε", 0.8), loss_own=slider("loss after own token", 1.6, 0.5, 4, 0.1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The rise is always one tenth of the difference between the two losses. The line is flat when the
# two losses are equal. Such a model is not harmed by reading its own error. We train with ε below 1
# because we hope to get such a model.
#
# </details>
#
# ### Exercise: an unfair coin
#
# *By hand · 4 minutes · 1 point.* A step's loss is 0.45 after the true token, and 2.1 after the
# model's own token. Set `mixed_loss` to its expected loss at ε = 0.7.

# %% answer="mixed_loss"
### BEGIN SOLUTION
# The step is fed the true token with probability 0.7, and its own token with probability 0.3.
mixed_loss = 0.7 * 0.45 + 0.3 * 2.1
### END SOLUTION

# %% spec="mixed_loss" points=1
ONE_WEIGHT = "Your answer multiplies only one loss by its probability. Multiply each loss by its own probability."

Exercise(
    given={"loss_truth": 0.45, "loss_own": 2.1, "epsilon": 0.7},
    hints=[
        (
            "Where do I start?",
            "Write down the two things that can happen, and the probability of each. The two probabilities add up to 1.",
        ),
        (
            "Which loss do I multiply by 0.7?",
            "ε is the probability of feeding the true token, so multiply 0.45 by ε. Your answer should be nearer to 0.45 than to 2.1.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_MIXTURE,
        Mistake(lambda truth, own, epsilon: epsilon * truth + own, ONE_WEIGHT),
        Mistake(lambda truth, own, epsilon: truth + (1 - epsilon) * own, ONE_WEIGHT),
        Mistake(
            lambda truth, own, epsilon: truth + own,
            "Your answer adds the two losses. Each time that the step runs, it has only one of these losses. So first multiply each loss by its probability.",
        ),
        Mistake(
            lambda truth, own, epsilon: epsilon * (truth + own),
            "Your answer multiplies both losses by ε. The two probabilities must add up to 1.",
        ),
        Mistake(
            lambda truth, own, e: (e * truth + (1 - e) * own) / 2,
            "Do not divide by 2. The probabilities add up to 1, so the sum of the two products is already the average.",
        ),
        Mistake(
            lambda truth, own, e: -e * np.log(truth) - (1 - e) * np.log(own),
            "The two numbers are already losses, so do not take their logarithms.",
        ),
        Mistake(
            lambda truth, own, e: e * truth + 1 - e * own,
            "Python multiplies before it subtracts. Put 1 − ε in brackets.",
        ),
    ],
    also_right=Fraction(945, 1000),
)

# %% [markdown]
# ### Exercise: find the coin
#
# *Code · 6 minutes · 2 points.* Write `epsilon_for`, which returns the ε at which a step's expected
# loss equals `wanted`. All three arguments are numbers. You may assume that `loss_truth` is less
# than `loss_own`, and that `wanted` lies between them.


# %% answer="epsilon_for"
def epsilon_for(loss_truth, loss_own, wanted):
    ### BEGIN SOLUTION
    # Solve the equation wanted = loss_own - ε (loss_own - loss_truth) for ε.
    saving = loss_own - wanted
    return saving / (loss_own - loss_truth)
    ### END SOLUTION


# %% spec="epsilon_for" points=2
NO_BRACKETS = (
    "Python divides before it subtracts. Put the top and the bottom of the fraction in brackets."
)


def epsilon_for_another_way(truth, own, wanted):
    return np.interp(wanted, [truth, own], [1, 0])


Exercise(
    cases=[
        {"loss_truth": 1.0, "loss_own": 3.0, "wanted": 1.5},
        {"loss_truth": 0.2, "loss_own": 1.0, "wanted": 0.9},
        {"loss_truth": 0.5, "loss_own": 2.0, "wanted": 0.5},
    ],
    draw=lambda d: {
        "loss_truth": d.number(0, 0.9),
        "loss_own": d.number(3, 6),
        "wanted": d.number(1, 2.9),
    },
    hidden=[
        {"loss_truth": 0.35, "loss_own": 2.6, "wanted": 1.1},
        {"loss_truth": 1.2, "loss_own": 1.7, "wanted": 1.65},
    ],
    hints=[
        (
            "Where do I start?",
            "Start on paper with wanted = ε·loss_truth + (1 − ε)·loss_own. Expand the brackets, and collect the terms that contain ε.",
        ),
        (
            "I cannot solve the equation",
            "You should get the equation wanted = loss_own − ε·(loss_own − loss_truth). Solve this equation for ε. As a test, ε must be 1 when wanted equals loss_truth.",
        ),
    ],
    mistakes=[
        Mistake(lambda *losses: 1 - epsilon_for(*losses), mistakes.EPSILON_SWAPPED),
        Mistake(
            lambda truth, own, wanted: own - wanted,
            "Your result is a difference of two losses. ε is a fraction between 0 and 1, so you still need to divide by something.",
        ),
        Mistake(
            lambda truth, own, wanted: (own - wanted) / own,
            "Your code assumes that the loss after the true token is 0. When ε rises from 0 to 1, the expected loss does not fall to 0. It falls by the difference between the two losses.",
        ),
        Mistake(lambda truth, own, wanted: own - wanted / own - truth, NO_BRACKETS),
        Mistake(lambda truth, own, wanted: (own - wanted) / own - truth, NO_BRACKETS),
        Mistake(lambda truth, own, wanted: own - wanted / (own - truth), NO_BRACKETS),
        Mistake(lambda truth, own, wanted: wanted - own / truth - own, NO_BRACKETS),
    ],
    also_right=epsilon_for_another_way,
)

# %% [markdown]
# ## Toss the coin
#
# A real training program does not use our formula. The program tosses the coin, and gets one of the
# two losses. How close does the mean of many tosses come to the expected loss?

# %% forecast="tosses-needed"
MultipleChoice(
    "After 100 tosses, the mean loss typically differs from the expected loss by about 0.03. How many tosses reduce this difference to about 0.003?",
    right=2,
    choices=[
        (
            "1,000",
            "1,000 would be right if ten times as many tosses made the difference ten times smaller. But the difference falls more slowly than that.",
        ),
        (
            "10,000",
            "With n tosses, the typical difference between the mean loss and the expected loss is proportional to 1 / √n. To make this difference ten times smaller, you need a hundred times as many tosses.",
        ),
        (
            "No number is enough",
            "Some difference always remains. But with enough tosses, you can make the typical difference as small as you want.",
        ),
    ],
)

# %% [markdown]
# `random.random()` draws a number between 0 and 1. We feed the true token whenever that number is
# less than ε. This happens with probability ε. The **seed** is the number that the random generator
# starts from. The same seed always gives the same tosses.
#
# The next cell runs eight series of tosses. Watch their means approach the expected loss.

# %%
random = np.random.default_rng(seed=0)
teacher_wins = random.random((8, 10_000)) < 0.5
paid = np.where(teacher_wins, loss_truth, loss_own)

for tosses in (100, 1_000, 10_000):
    distances = paid[:, :tosses].mean(axis=1) - expected(0.5)
    print(f"average distance after {tosses:>6,} tosses: {np.abs(distances).mean():.4f}")
plots.running_means(paid, expected(0.5))

# %% [markdown]
# With 100 times as many tosses, the means are about 10 times closer to the expected loss. Does this
# also hold with `seed=1`?
#
# ## One coin for each token
#
# In a sequence, we toss a new coin for every step except the first. One toss can change what the
# model writes next, so a late step depends on several coins.
#
# For example, take the target AAA and a very simple model. Unlike a real decoder, this model looks
# only at the previous token. It knows the tokens A and B, and uses greedy decoding.
#
# | the model is fed | $p$ of A | the model writes |
# |---|---|---|
# | start | 0.4 | B |
# | A | 0.9 | A |
# | B | 0.2 | B |
#
# Steps 2 and 3 each have a coin. Suppose that step 2 is fed the true token, A. The model then
# writes A, so its own token equals the true token. In that case the coin of step 3 makes no
# difference. The next table lists all the cases.
#
# | coin of step 2 | coin of step 3 | inputs | probability |
# |---|---|---|---|
# | true token | either choice | start, A, A | ε |
# | own token | true token | start, B, A | (1 − ε) ε |
# | own token | own token | start, B, B | (1 − ε)² |
#
# The next cell multiplies each row's total loss by the row's probability, and adds the results.

# %%
row_losses = -np.log([[0.4, 0.9, 0.9], [0.4, 0.2, 0.9], [0.4, 0.2, 0.2]]).sum(axis=1)

for epsilon in (1, 0.5, 0):
    chances = np.array([epsilon, (1 - epsilon) * epsilon, (1 - epsilon) ** 2])
    print(f"ε = {epsilon}: {(chances * row_losses).sum():.3f}")
print(f"halfway between ε = 1 and ε = 0: {(row_losses[0] + row_losses[2]) / 2:.3f}")

# %% [markdown]
# For a single step, the expected loss at ε = 0.5 was halfway between the losses at ε = 0 and ε = 1.
# For this sequence, the halfway value is 2.631, but the expected loss is only 2.255. So our formula
# is right only for a single step.
#
# ### Exercise: how often does the teacher feed every step?
#
# *Code · 6 minutes · 2 points.* A sequence has `steps` steps. Write `all_teacher_chance`, which
# returns the probability that every coin chooses the true token.


# %% answer="all_teacher_chance"
def all_teacher_chance(epsilon, steps):
    ### BEGIN SOLUTION
    # Step 1 is fed the start token. At each later step, the coin must choose the true token.
    coins = steps - 1
    return epsilon**coins
    ### END SOLUTION


# %% spec="all_teacher_chance" points=2
def all_teacher_chance_another_way(epsilon, steps):
    return np.prod([epsilon for _ in range(1, steps)])


Exercise(
    cases=[
        {"epsilon": 0.8, "steps": 2},
        {"epsilon": 0.9, "steps": 5},
        {"epsilon": 0.3, "steps": 1},
        {"epsilon": 1.0, "steps": 3},
    ],
    draw=lambda d: {"epsilon": d.number(0.6, 1), "steps": d.size**2},
    hidden=[{"epsilon": 0.65, "steps": 4}, {"epsilon": 0.97, "steps": 30}],
    hints=[
        (
            "How many coins are there?",
            "Think about a sequence of three steps. Which steps have a previous token, and therefore need a coin?",
        ),
        (
            "How do I combine the probabilities?",
            "The coins are independent, so multiply their probabilities. In Python, a power is written `a ** b`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda epsilon, steps: epsilon**steps,
            "Your code counts one extra coin. Step 1 needs no coin, because it is always fed the start token.",
        ),
        Mistake(
            lambda epsilon, steps: epsilon,
            "Your result would be right if a single coin decided the whole sequence. Here each token has its own coin.",
        ),
        Mistake(lambda epsilon, steps: (1 - epsilon) ** (steps - 1), mistakes.EPSILON_SWAPPED),
        Mistake(lambda epsilon, steps: epsilon**steps - 1, mistakes.POWER_BRACKETS),
        Mistake(
            lambda epsilon, steps: epsilon * (steps - 1),
            "Your code adds the probabilities, so its result can be above 1. Multiply them to get the probability that every coin chooses the true token.",
        ),
        Mistake(
            lambda epsilon, steps: 1 - (1 - epsilon) ** (steps - 1),
            "Your result is the probability that at least one coin chooses the true token. The exercise asks for the probability that every coin chooses the true token.",
        ),
    ],
    also_right=all_teacher_chance_another_way,
)

# %% [markdown]
# ## The two objectives
#
# An **objective** is the quantity that training makes small. Our objective is the loss of a
# sequence, averaged over all the examples in the data. We write this average as
# $\mathbb{E}_\text{data}$.
#
# **At ε = 1,** every step reads the true prefix $y_{<t}$:
#
# $$L_\text{forced} = \mathbb{E}_\text{data} \sum_t -\log P(y_t \mid y_{<t}, x).$$
#
# **At ε = 0,** the model writes its own output $\hat y$ ("y hat"), and every step reads the model's
# prefix $\hat y_{<t}$. A model that samples writes a different output each time, and each output
# gives a different loss. $\mathbb{E}_\text{model}$ means the average of those losses:
#
# $$L_\text{self-fed} = \mathbb{E}_\text{data} \; \mathbb{E}_\text{model} \sum_t -\log P(y_t \mid \hat y_{<t}, x).$$
#
# The prefix is now $\hat y_{<t}$ instead of $y_{<t}$. This change is exposure bias: training uses
# true prefixes, but inference uses the model's prefixes. With ε between 0 and 1, a prefix mixes
# both kinds of token.
#
# Why not train with the second objective? Suppose that the target is CAT, and the model has written
# DO. Step 3 reads the prefix DO, but its loss still uses the third token of the target, T. So the
# model is trained to write DOT. But DOT may not be in the data at all. Lesson 12 shows the harm
# that this can do.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "At ε = 0.5, what is a step actually fed?",
        right=2,
        choices=[
            (
                "An average of the true token and the model's own token",
                "We average the losses over many tosses, but we never average tokens. A step is fed a single token.",
            ),
            (
                "Either the true token or the model's own token",
                "The coin chooses one token, so the step has one of the two losses. The expected loss is the average over many tosses.",
            ),
            (
                "The true token in the first half of the sequence",
                "The position in the sequence does not matter. Each step has its own coin.",
            ),
        ],
    ),
    MultipleChoice(
        "You lower ε in the middle of training, and the training loss rises immediately. What does the rise tell you?",
        right=3,
        choices=[
            (
                "The model has become worse",
                "The weights have had no time to change. What else does the loss depend on?",
            ),
            (
                "The model has begun to memorise its training data",
                "Memorising the data would lower the training loss. Also, a model needs many updates to memorise its data.",
            ),
            (
                "The inputs have become harder",
                "More steps are now fed the model's own token, which gives the larger loss. So lowering ε can raise the loss, even when the model has not changed.",
            ),
        ],
    ),
    MultipleChoice(
        "You plot the expected loss of a whole sequence against ε. Why is the graph not a straight line?",
        right=1,
        choices=[
            (
                "A late step depends on several coins",
                "The probabilities of these coins multiply, so the expected loss contains powers of ε.",
            ),
            (
                "The logarithm in each step's loss is curved",
                "The loss of a single step also contains a logarithm, but its graph against ε was a straight line.",
            ),
            (
                "Tossing coins always gives random results",
                "We calculate the exact expected loss without tossing any coins, and its graph is still a curve.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - One step's expected loss is
#   $\varepsilon \, \ell_\text{truth} + (1 - \varepsilon) \, \ell_\text{own}$.
# - Training tosses a coin for each token. The mean loss of many tosses is close to the expected
#   loss.
# - Changing ε changes the loss. To see whether a model has improved, compare its losses at the same
#   ε.
#
# ## Further reading
#
# - Huszár (2015, arXiv 1511.05101), *How (not) to Train your Generative Model*, analyses what a
#   model learns when ε is below 1.
#
# The [glossary](glossary.md) explains the course's terms.
