# %% [markdown]
# # 03 · The expected loss
#
# **If a coin decides what a step is fed, what does the step cost?**
#
# You will work out a loss for any ε between 0 and 1, and check it by tossing the coin many times.
# About 30 minutes.

# %%
import numpy as np

import course_utils as course
from course_utils.labs.explore import explore, slider
from course_utils.plots.losses import expectation_line, running_means

course.keep_your_work()

# %% [markdown]
# ## Example 4: a coin decides
#
# *Case D of the matrix: 0 < ε < 1.* Look at a single step, just after the model has made an error.
# Fed the true token, this step has a loss of 0.9. Fed the model's own wrong token, it has a loss of
# 1.6. The coin is fair: ε = 0.5.
#
# The **expected loss** is what the step would cost on average, if we could run it again and again.

# %%
course.forecast("mixed-step")

# %% [markdown]
# <details><summary>Made your forecast? Open the steps</summary>
#
# **Step 1. Weight each loss by its chance,** because in the long run that is the share of the runs
# that pay it.
#
# **Step 2. Add,** because every run goes one way or the other, and none goes both.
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
    return expectation_line(loss_truth, loss_own, epsilon)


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
# *By hand · 2 minutes · 1 point.* A step costs 0.45 if fed the true token, and 2.1 if fed the
# model's own. Set `mixed_loss` to its expected loss at ε = 0.7.

# %% answer="mixed_loss"
### BEGIN SOLUTION
# The true token comes with chance 0.7, and the model's own with the remaining 0.3.
mixed_loss = 0.7 * 0.45 + 0.3 * 2.1
### END SOLUTION

# %% check="mixed_loss" points=1
course.check("mixed_loss")
### BEGIN HIDDEN TESTS
course.mark("mixed_loss", equals=0.945)
### END HIDDEN TESTS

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


# %% check="epsilon_for" points=2
course.check("epsilon_for")
### BEGIN HIDDEN TESTS
course.mark("epsilon_for", loss_truth=0.35, loss_own=2.6, wanted=1.1)
course.mark("epsilon_for", loss_truth=1.2, loss_own=1.7, wanted=1.65)
### END HIDDEN TESTS

# %% [markdown]
# ## Toss the coin
#
# Training never computes this expectation. It tosses the coin, pays one of the two losses, and
# trusts the average to come out. Does it?

# %%
course.forecast("tosses-needed")

# %% [markdown]
# `random.random()` draws a number between 0 and 1, so it falls below ε with probability ε. That
# comparison is the coin. We run eight series of tosses side by side. Watch how fast they close in.

# %%
random = np.random.default_rng(seed=0)
teacher_wins = random.random((8, 10_000)) < 0.5
paid = np.where(teacher_wins, loss_truth, loss_own)

for tosses in (100, 1_000, 10_000):
    errors = paid[:, :tosses].mean(axis=1) - expected(0.5)
    print(f"typical error after {tosses:>6,} tosses: {np.sqrt(np.mean(errors**2)):.4f}")
running_means(paid, expected(0.5))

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
# B, and it decodes greedily: B at the start, A after A, and B after B. Steps 2 and 3 have a coin each.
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
# *Code · 5 minutes · 2 points.* Write `all_teacher_chance`. It returns the probability that, in a
# sequence of `steps` steps, no step is fed the model's own token. When it passes, try it with
# ε = 0.9 on 5 steps and on 50.


# %% answer="all_teacher_chance"
def all_teacher_chance(epsilon, steps):
    ### BEGIN SOLUTION
    # Step 1 is fed the start token. Each later step has a coin, and all must go the teacher's way.
    coins = steps - 1
    return epsilon**coins
    ### END SOLUTION


# %% check="all_teacher_chance" points=2
course.check("all_teacher_chance")
### BEGIN HIDDEN TESTS
course.mark("all_teacher_chance", epsilon=0.65, steps=4)
course.mark("all_teacher_chance", epsilon=0.97, steps=30)
### END HIDDEN TESTS

# %% [markdown]
# ## Self-test

# %%
course.self_test("03-expected-loss")

# %% [markdown]
# ## Three lines to remember
#
# - One step's expected loss is $\varepsilon \, \ell_\text{truth} + (1 - \varepsilon) \, \ell_\text{own}$.
# - Training tosses a coin for each token, and meets that expectation only on average.
# - The same model has a different loss at a different ε, so compare losses at one ε only.
#
# Next: [04 · Edge cases](04-edge-cases.ipynb).
