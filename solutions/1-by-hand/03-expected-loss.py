# %% [markdown]
# # 03 · The expected loss
#
# **If a coin decides what a step is fed, what does the step cost?**
#
# You will work out a loss for any ε between 0 and 1, and check it by tossing the coin many times.
# The lesson takes about <!--time 03-->35 minutes<!---->.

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
# *Case D of the matrix: 0 < ε < 1.* Look at a single step, just after the model has made an error.
# Fed the true token, this step has a loss of 0.9. Fed the model's own wrong token, it has a loss of
# 1.6. The coin is fair: ε = 0.5.
#
# The **expected loss** is what the step would cost on average, if we could run it again and again.

# %% forecast="mixed-step"
MultipleChoice(
    "What is the exact expected loss of this step?",
    right=3,
    choices=[
        ("0.9", "That is the loss when the teacher wins the toss, which is only half of the time."),
        (
            "1.2",
            "That is the geometric mean of the two. Probabilities combine that way, but these are losses already.",
        ),
        (
            "1.25",
            "Half of the time it pays 0.9 and half of the time 1.6, so on average it pays the midpoint.",
        ),
        ("2.5", "That pays for both inputs, but a step is fed only one of them."),
    ],
)

# %% [markdown]
# <details><summary>Made your forecast? Open the working</summary>
#
# **1. Weight each loss by its chance,** because in the long run that is the share of the runs
# that pay it.
#
# **2. Add,** because every run goes one way or the other, and none goes both.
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
# **Verify.** An average must lie between the things averaged. And a coin that always falls one way
# must give us back the plain loss of that side.

# %%
print(f"at ε = 1: {expected(1):.1f}")
print(f"at ε = 0: {expected(0):.1f}")

assert loss_truth < expected(0.5) < loss_own
assert expected(1) == loss_truth and expected(0) == loss_own

# %% [markdown]
# Move ε. **What does each 0.1 less of the teacher cost?** Then find the loss for its own token at
# which ε stops mattering. What would a model have to learn to get there?


# %%
def line(epsilon, loss_own):
    return plots.expectation_line(loss_truth, loss_own, epsilon)


explore(line, epsilon=slider("ε", 0.8), loss_own=slider("loss if fed its own", 1.6, 0.5, 4, 0.1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Each 0.1 costs the same: a tenth of the gap between the two losses. The line is level when that
# gap is zero, which means that the model predicts as well after its own mistake as after the truth.
# Training with ε below 1 rewards it for just that.
#
# </details>
#
# ### Exercise: an unfair coin
#
# *By hand · 4 minutes · 1 point.* A step costs 0.45 if fed the true token, and 2.1 if fed the
# model's own. Set `mixed_loss` to its expected loss at ε = 0.7.

# %% answer="mixed_loss"
### BEGIN SOLUTION
# The true token comes with chance 0.7, and the model's own with the remaining 0.3.
mixed_loss = 0.7 * 0.45 + 0.3 * 2.1
### END SOLUTION

# %% spec="mixed_loss" points=1
ONE_WEIGHT = "Only one of the losses is weighted. Multiply each by its own chance."

Exercise(
    given={"loss_truth": 0.45, "loss_own": 2.1, "epsilon": 0.7},
    hints=[
        (
            "Where do I start?",
            "Write down the two things that can happen, and the chance of each. The chances add up to 1.",
        ),
        (
            "Which loss gets the 0.7?",
            "ε is the chance of the true token, so it weights that loss. Your answer should lie nearer to that loss than to the other.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_MIXTURE,
        Mistake(lambda truth, own, epsilon: epsilon * truth + own, ONE_WEIGHT),
        Mistake(lambda truth, own, epsilon: truth + (1 - epsilon) * own, ONE_WEIGHT),
        Mistake(
            lambda truth, own, epsilon: truth + own,
            "This adds the two losses. A step pays only one of them, so weight each by its chance.",
        ),
        Mistake(
            lambda truth, own, epsilon: epsilon * (truth + own),
            "This gives both losses the weight ε. The two chances must add up to 1.",
        ),
        Mistake(
            lambda truth, own, e: (e * truth + (1 - e) * own) / 2,
            "The chances already add up to 1, so there is nothing more to divide by.",
        ),
        Mistake(
            lambda truth, own, e: -e * np.log(truth) - (1 - e) * np.log(own),
            "These two numbers are losses already, so take no logarithm.",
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
# *Code · 6 minutes · 2 points.* Now go backwards. Write `epsilon_for`, which returns the ε at which
# a step's expected loss equals `wanted`. All three arguments are numbers. You may assume that
# `loss_truth` is less than `loss_own`, and that `wanted` lies between them.


# %% answer="epsilon_for"
def epsilon_for(loss_truth, loss_own, wanted):
    ### BEGIN SOLUTION
    # wanted = loss_own - ε (loss_own - loss_truth), solved for ε.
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
            "On paper: wanted = ε·loss_truth + (1 − ε)·loss_own. Multiply out the bracket, and gather the terms that hold ε.",
        ),
        (
            "I am stuck in the algebra",
            "You should reach wanted = loss_own − ε·(loss_own − loss_truth). Solve for ε, and test it: wanted = loss_truth must give 1.",
        ),
    ],
    mistakes=[
        Mistake(lambda *losses: 1 - epsilon_for(*losses), mistakes.EPSILON_SWAPPED),
        Mistake(
            lambda truth, own, wanted: own - wanted,
            "This is a difference of losses, in nats. ε is a share, so it still has to be divided by something.",
        ),
        Mistake(
            lambda truth, own, wanted: (own - wanted) / own,
            "This assumes that the true token costs nothing. From ε = 0 to ε = 1 the loss falls only by the difference of the two losses.",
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
# Training never computes this expectation. It tosses the coin, pays one of the two losses, and
# trusts the average to come out. Does it?

# %% forecast="tosses-needed"
MultipleChoice(
    "After 100 tosses, the mean loss is typically off by about 0.035. How many tosses bring that down to about 0.0035?",
    right=2,
    choices=[
        (
            "1,000",
            "That would be so if the error fell in step with the number of tosses. It falls more slowly.",
        ),
        (
            "10,000",
            "The error of a mean falls as one over the square root of the number of tosses. One more decimal costs a hundred times the work.",
        ),
        ("No number is enough", "It is never exactly right, but it comes as close as you like."),
    ],
)

# %% [markdown]
# `random.random()` draws a number between 0 and 1, so it falls below ε with probability ε. That
# comparison is the coin. The **seed** is the number that the generator starts from: the same seed
# gives the same tosses, and another seed gives new ones. We run eight series of tosses side by
# side. Watch how fast they close in.

# %%
random = np.random.default_rng(seed=0)
teacher_wins = random.random((8, 10_000)) < 0.5
paid = np.where(teacher_wins, loss_truth, loss_own)

for tosses in (100, 1_000, 10_000):
    errors = paid[:, :tosses].mean(axis=1) - expected(0.5)
    print(f"typical error after {tosses:>6,} tosses: {np.sqrt(np.mean(errors**2)):.4f}")
plots.running_means(paid, expected(0.5))

# %% [markdown]
# Eight series give only a rough measure of the error. Change the seed, and see what stays the same.
#
# ## One coin for each token
#
# In a sequence, every step that has a previous token gets a coin of its own.
#
# **Look closer.** The straight line belongs to one step. Over a sequence, one coin changes what the
# model says next, and so what the next coin chooses between. Take the target AAA and a model that
# sees only the last token. It gives A a probability of 0.4 at the start, 0.9 after A, and 0.2 after
# B, and it decodes greedily: B at the start, A after A, and B after B. Steps 2 and 3 have a coin
# each.
#
# | coin of step 2 | coin of step 3 | fed | chance |
# |---|---|---|---|
# | teacher | either | start, A, A | ε |
# | own | teacher | start, B, A | (1 − ε) ε |
# | own | own | start, B, B | (1 − ε)² |

# %%
row_losses = -np.log([[0.4, 0.9, 0.9], [0.4, 0.2, 0.9], [0.4, 0.2, 0.2]]).sum(axis=1)

for epsilon in (1, 0.5, 0):
    chances = np.array([epsilon, (1 - epsilon) * epsilon, (1 - epsilon) ** 2])
    print(f"ε = {epsilon}: {(chances * row_losses).sum():.3f}")
print(f"a straight line at 0.5: {(row_losses[0] + row_losses[2]) / 2:.3f}")

# %% [markdown]
# Half a teacher removes more than half of the harm here. Once this greedy model has been fed one A,
# it says A by itself, and needs no more help.
#
# ### Exercise: how often is the teacher there throughout?
#
# *Code · 6 minutes · 2 points.* Write `all_teacher_chance`. It returns the probability that, in a
# sequence of `steps` steps, no step is fed the model's own token. When it passes, try it with
# ε = 0.9 on 5 steps and on 50.


# %% answer="all_teacher_chance"
def all_teacher_chance(epsilon, steps):
    ### BEGIN SOLUTION
    # Step 1 is fed the start token. Each later step has a coin, and all must go the teacher's way.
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
            "Go through a sequence of three steps. Which of them have a previous token to toss a coin for?",
        ),
        (
            "How do chances combine?",
            "The chance that independent coins all fall one way is the product of their chances. In Python, a power is written `a ** b`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda epsilon, steps: epsilon**steps,
            "This tosses one coin too many. Step 1 is always fed the start token.",
        ),
        Mistake(
            lambda epsilon, steps: epsilon,
            "This is the chance if a single coin decided the whole sequence. Here each token has its own.",
        ),
        Mistake(lambda epsilon, steps: (1 - epsilon) ** (steps - 1), mistakes.EPSILON_SWAPPED),
        Mistake(lambda epsilon, steps: epsilon**steps - 1, mistakes.POWER_BRACKETS),
        Mistake(
            lambda epsilon, steps: epsilon * (steps - 1),
            "This adds the chances, and can exceed 1. The chance that all of several things happen is a product.",
        ),
        Mistake(
            lambda epsilon, steps: 1 - (1 - epsilon) ** (steps - 1),
            "This is the chance that at least one coin goes the teacher's way. All of them must.",
        ),
    ],
    also_right=all_teacher_chance_another_way,
)

# %% [markdown]
# ## The two objectives
#
# An **objective** is the quantity that training makes small. Expectations let us write down both
# ends of the dial. $\mathbb{E}_{y \sim \text{data}}$ means "the average over $y$ drawn from the
# data".
#
# **Teacher forcing,** at ε = 1, averages over the **data's prefixes**:
#
# $$L_\text{forced} = \mathbb{E}_{(x, y) \sim \text{data}} \sum_t -\log P(y_t \mid y_{<t}, x).$$
#
# **With no teacher,** at ε = 0, the model writes an output $\hat y$ ("y hat") of its own, and we
# average over the **model's prefixes**:
#
# $$L_\text{self-fed} = \mathbb{E}_{(x, y) \sim \text{data}} \; \mathbb{E}_{\hat y \sim \text{model}} \sum_t -\log P(y_t \mid \hat y_{<t}, x).$$
#
# Inside the sum only one thing has changed: $y_{<t}$ has become $\hat y_{<t}$. Scheduled sampling
# lies between the two, for its coins build each prefix from both.
#
# Exposure bias is the distribution shift between these two lines: we train on the data's prefixes,
# and inference runs on the model's. It is tempting to train on the second line instead. But only
# the first is a likelihood. The second still asks for the data's token $y_t$, even when the model
# has begun a different sequence, and lesson 12 shows what that can cost.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "At ε = 0.5, what is a step actually fed?",
        right=2,
        choices=[
            (
                "A blend of the true token and the model's own",
                "The losses are averaged over many tosses. A single step gets a single token.",
            ),
            (
                "One or the other, as the coin falls",
                "So no step ever pays the expected loss. It is a long-run average.",
            ),
            (
                "The true token in the first half of the sequence",
                "Position plays no part. Each step has a coin of its own.",
            ),
        ],
    ),
    MultipleChoice(
        "You lower ε in the middle of training, and the training loss jumps up at once. What does that tell you?",
        right=3,
        choices=[
            (
                "The model has become worse",
                "The weights have had no time to change. Something else in the loss did.",
            ),
            (
                "The model has begun to overfit its training data",
                "That would lower the training loss, and it takes many updates.",
            ),
            (
                "The test has become harder",
                "More of the steps now pay the larger loss. Losses measured at different ε cannot be compared.",
            ),
        ],
    ),
    MultipleChoice(
        "Why is the expected loss of a whole sequence not a straight line in ε?",
        right=1,
        choices=[
            (
                "A late step depends on several coins",
                "So powers of ε appear. What the model said last depends on what it was fed before that.",
            ),
            (
                "The logarithm in each step's loss is curved",
                "The logarithm is inside the losses, and the line for one step is straight in spite of it.",
            ),
            (
                "A simulation of the coins is always noisy",
                "The bend is in the exact expectation, with no simulation at all.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - One step's expected loss is
#   $\varepsilon \, \ell_\text{truth} + (1 - \varepsilon) \, \ell_\text{own}$.
# - Training tosses a coin for each token, and meets that expectation only on average.
# - The same model has a different loss at a different ε, so compare losses at one ε only.
#
# ## Further reading
#
# - Huszár (2015, arXiv 1511.05101), *How (not) to Train your Generative Model*. It works out which
#   model the mixed objective leads to.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
