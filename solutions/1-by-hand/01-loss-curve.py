# %% [markdown]
# # 01 · The loss curve
#
# **How wrong is a prediction?**
#
# You will turn a probability into a loss, score a whole sequence, and meet the one dial that this
# course is about. About 25 minutes.

# %%
import numpy as np

import course_utils as course
from course_utils.labs.explore import explore, slider
from course_utils.plots.losses import loss_curve

course.keep_your_work()

# %% [markdown]
# ## The loss of one step
#
# At each step a decoder gives a probability to every token that it knows. We look up just one of
# them: $p$, **the probability that it gave to the true token.** The **loss** of the step is
#
# $$\ell = -\log p.$$
#
# The logarithm is always the natural one, `ln` on a calculator and `np.log` in Python, and the unit
# of loss is called the *nat*. A model's **weights** are the adjustable numbers inside it, and
# training changes them to make the loss smaller.

# %%
course.forecast("curve-ends")

# %% [markdown]
# Test your forecast on the curve. Then halve $p$ a few times, from 0.8 to 0.4 to 0.2 to 0.1.
# **What does each halving cost?**

# %%
explore(loss_curve, p=slider("p", 0.8, low=0.01))

# %% [markdown]
# Every example in this unit comes back to this red curve. Here are the halvings, worked out.

# %%
p = np.array([0.8, 0.4, 0.2, 0.1])
losses = -np.log(p)
print("losses:", losses.round(3))
print("cost of each halving:", np.diff(losses).round(3))

# %% [markdown]
# ### Exercise: score one step
#
# *By hand · 2 minutes · 1 point.* A model gives *cat* 0.65, *dog* 0.22 and *bird* 0.13. The true
# token is *dog*. Set `one_step_loss` to the loss of this step.

# %% answer="one_step_loss"
### BEGIN SOLUTION
# Only the true token's probability counts.
one_step_loss = -np.log(0.22)
### END SOLUTION

# %% check="one_step_loss" points=1
course.check("one_step_loss")
### BEGIN HIDDEN TESTS
course.mark("one_step_loss", equals=1.514128)
### END HIDDEN TESTS

# %% [markdown]
# ### Exercise: read the curve backwards
#
# *By hand · 2 minutes · 1 point.* A step has a loss of 1.4. Set `p_from_loss` to the probability
# that the model gave to the true token.

# %% answer="p_from_loss"
### BEGIN SOLUTION
# loss = -log p, so log p = -loss, and exp undoes log.
p_from_loss = np.exp(-1.4)
### END SOLUTION

# %% check="p_from_loss" points=1
course.check("p_from_loss")
### BEGIN HIDDEN TESTS
course.mark("p_from_loss", equals=0.246597)
### END HIDDEN TESTS

# %% [markdown]
# ## The loss of a sequence
#
# Take a sequence of $T$ tokens, and let $p_t$ be the probability of the true token at step $t$,
# given all the true tokens before it. To write the whole sequence, the model must get the first
# token, *and* then the second, *and* so on. So the probabilities multiply. This is the **chain
# rule**:
#
# $$P(\text{sequence}) = p_1 \, p_2 \cdots p_T.$$
#
# A logarithm turns a product into a sum, so the loss of the sequence is the sum of its step losses:
#
# $$L = -\log P(\text{sequence}) = \ell_1 + \ell_2 + \dots + \ell_T.$$
#
# The two routes should agree.

# %%
p = np.array([0.6, 0.9, 0.5])
print(f"log of the product: {-np.log(p.prod()):.3f}")
print(f"sum of the losses:  {(-np.log(p)).sum():.3f}")

# %% [markdown]
# Notice the words "given all the *true* tokens before it". Teacher forcing is not a trick that
# someone added. It is what the chain rule asks for.
#
# If the two routes agree, why prefer the sum? Try a longer text.

# %%
course.forecast("long-product")

# %%
p = np.full(2000, 0.5)
print("product:", p.prod())
print(f"sum of the losses: {(-np.log(p)).sum():.1f}")

# %% [markdown]
# Models are trained on a **batch** of sequences at a time, held in a table. numpy can work on a
# whole table, or along one of its two *axes*.

# %%
table = np.array([[1, 2, 3], [40, 50, 60]])
print("largest of all:", table.max())
print("down each column:", table.max(axis=0))
print("along each row:", table.max(axis=1))

# %% [markdown]
# ### Exercise: a batch at once
#
# *Code · 5 minutes · 2 points.* Write `batch_losses`. It takes a table `p`, with a row for each
# sequence and a column for each step. It returns the loss of each sequence. A sequence may be
# thousands of steps long.


# %% answer="batch_losses"
def batch_losses(p):
    ### BEGIN SOLUTION
    # -log p for every entry, then add along each row (axis 1 runs over the steps).
    return -np.log(p).sum(axis=1)
    ### END SOLUTION


# %% check="batch_losses" points=2
course.check("batch_losses")
### BEGIN HIDDEN TESTS
course.mark("batch_losses", p=[[0.31, 0.77, 0.58], [0.92, 0.14, 0.66], [1.0, 0.45, 0.03]])
course.mark("batch_losses", p=[[0.27], [0.84]])
course.mark("batch_losses", p=[[0.3, 0.6] * 900])
### END HIDDEN TESTS

# %% [markdown]
# ## The dial ε
#
# Between "always the teacher" and "never the teacher" lies a whole range. Before each step we toss
# a coin. With probability $\varepsilon$ (epsilon) the step is fed the true previous token, and
# otherwise the model's own. We call $\varepsilon$ the **teacher-forcing ratio**.
#
# | ε | each step is fed | its name |
# |---|---|---|
# | 1 | the true token | teacher forcing, or *forced* |
# | between | one or the other, by the coin | scheduled sampling |
# | 0 | the model's own token | *self-fed*, or free running |
#
# Whatever a step is fed, it is scored on the true token. The dial changes the input, never the
# target.
#
# ## The matrix
#
# Teacher forcing can put you in eight situations. We call this table of them *the matrix*, and each
# a *case*. The next five lessons work an example of each, and lesson 07 drills all eight.
#
# | case | situation | the question | example | lesson |
# |---|---|---|---|---|
# | A | ε = 1 | What does a good run cost? | 1 | [02](02-cascade-and-gap.ipynb) |
# | B | ε = 0, one error | What does the error lead to? | 2 | [02](02-cascade-and-gap.ipynb) |
# | C | A against B | How do we measure the harm? | 3 | [02](02-cascade-and-gap.ipynb) |
# | D | 0 < ε < 1 | What does a coin cost on average? | 4 | [03](03-expected-loss.ipynb) |
# | E | $T$ = 1 | What happens in the shortest output? | 5 | [04](04-edge-cases.ipynb) |
# | F | $p$ → 0 | What happens at the far left of the curve? | 6 | [04](04-edge-cases.ipynb) |
# | G | a translation | What changes when there is a source? | 7 | [05](05-translation.ipynb) |
# | H | ε falls over time | When has it finished falling? | 8 | [06](06-schedules.ipynb) |
#
# ## Self-test

# %%
course.self_test("01-loss-curve")

# %% [markdown]
# ## Three lines to remember
#
# - A step's loss is $-\log p$: flat where the model is sure and right, steep where it is surprised.
# - A sequence's loss is the sum of its step losses, because its probability is their product.
# - ε is the probability that a step is fed the true previous token.
#
# Next: [02 · The cascade and the gap](02-cascade-and-gap.ipynb).
