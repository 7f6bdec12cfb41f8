# %% [markdown]
# # 01 · The loss curve
#
# **How wrong is a prediction?**
#
# You will calculate the loss, a number that measures how bad a prediction is. The lesson takes
# about <!--time 01-->30 minutes<!---->.

# %%
import numpy as np

import course_utils as course
from course_utils import explore, plots, slider

course.keep_your_work()

# %% for_specs=true
import math
from decimal import Decimal

from course_utils.arithmetic import step_losses
from course_utils.assess import Advice, Exercise, Mistake, MultipleChoice, mistakes

# %% [markdown]
# ## The loss of one step
#
# At each step, a decoder gives a probability to every token that it knows. Let $p$ be **the
# probability that it gives to the true token.** The **loss** of the step is
#
# $$\ell = -\log p.$$
#
# We always use the natural logarithm: `ln` on a calculator, and `np.log` in Python. The unit of
# loss is called the *nat*. This loss has two standard names, **cross-entropy** and **negative
# log-likelihood**.
#
# A model contains adjustable numbers, called **weights**. Training changes the weights a little at
# a time to make the loss smaller. Each change is an **update**. The examples that we train on are
# the **data**.

# %% forecast="curve-ends"
MultipleChoice(
    "In one case, p falls from 0.99 to 0.90. In another case, p falls from 0.10 to 0.01. Both falls are 0.09. Which fall adds more to the loss?",
    right=3,
    choices=[
        (
            "The first",
            "After the first fall, p is still about nine tenths of its old value. So log p changes very little.",
        ),
        (
            "They add the same amount",
            "The two falls would add the same amount if the loss were a straight line, such as 1 − p. But −log p is a curve.",
        ),
        (
            "The second",
            "The first fall divides p by 1.1, and the second fall divides p by 10. Dividing by a larger number adds more loss.",
        ),
    ],
)

# %% [markdown]
# Test your forecast on the red curve below, which shows the loss for each $p$. Then halve $p$ a few
# times, from 0.8 to 0.4 to 0.2 to 0.1. **How much loss does each halving add?**

# %%
explore(plots.loss_curve, p=slider("p", 0.8, low=0.01))

# %% [markdown]
# Each halving adds the same loss, as the next cell shows.

# %%
p = np.array([0.8, 0.4, 0.2, 0.1])
losses = -np.log(p)
print("losses:", losses.round(3))
print("loss added by each halving:", np.diff(losses).round(3))

# %% [markdown]
# ### Exercise: score one step
#
# *By hand · 4 minutes · 1 point.* A model gives probabilities of 0.65 to *cat*, 0.22 to *dog* and
# 0.13 to *bird*. The true token is *dog*. Set `one_step_loss` to the loss of this step.

# %% answer="one_step_loss"
### BEGIN SOLUTION
# Only the true token's probability counts.
one_step_loss = -np.log(0.22)
### END SOLUTION

# %% spec="one_step_loss" points=1
ONE_MINUS_P = Advice(
    "Your answer uses 1 − p as the loss. The loss is −log p, which keeps growing as p approaches 0.",
    see="The loss of one step",
)


def true_token_loss(p_true, p_favourite):
    return step_losses(p_true)


Exercise(
    given={"p_true": 0.22, "p_favourite": 0.65},
    hints=[
        (
            "Which of the three numbers?",
            "Only the probability of the true token matters, even if another token has a higher probability.",
        ),
        (
            "Which logarithm?",
            "Use the natural logarithm: `ln` on a calculator, or `np.log` in Python. Put a minus sign in front.",
        ),
    ],
    mistakes=[
        *mistakes.log_slips(true_token_loss),
        Mistake(lambda p_true, p_favourite: step_losses(p_favourite), mistakes.FAVOURITE_TOKEN),
        Mistake(lambda p_true, p_favourite: 1 - p_true, ONE_MINUS_P),
        Mistake(lambda p_true, p_favourite: p_true, mistakes.NO_LOG),
        Mistake(
            lambda p_true, p_favourite: step_losses(1 - p_true),
            "Your answer takes the log of 1 − p, which is the total probability of the other tokens. The loss uses p itself.",
        ),
        Mistake(
            lambda p_true, p_favourite: step_losses(1 - p_true - p_favourite),
            "Your answer uses the probability of *bird*. The loss uses the probability of the true token.",
        ),
        Mistake(
            lambda p_true, p_favourite: p_true * step_losses(p_true),
            "Your answer multiplies the loss by p. The loss is simply −log p, with no other factor.",
        ),
        Mistake(
            lambda p, top: step_losses([p, top, 1 - p - top]).sum(),
            "Your answer adds a loss for every token. The loss of a step uses only the true token.",
        ),
    ],
    also_right=1.514,
)

# %% [markdown]
# ### Exercise: read the curve backwards
#
# *By hand · 4 minutes · 1 point.* A step has a loss of 1.4. Set `p_from_loss` to the probability
# that the model gave to the true token.

# %% answer="p_from_loss"
### BEGIN SOLUTION
# loss = -log p, so log p = -loss, and exp undoes log.
p_from_loss = np.exp(-1.4)
### END SOLUTION

# %% spec="p_from_loss" points=1
ANOTHER_LOG = (
    "Your answer takes a logarithm again. To get p from a loss, undo the logarithm with `np.exp`."
)

Exercise(
    given={"loss": 1.4},
    hints=[
        ("Where do I start?", "Write the equation 1.4 = −log p, and solve it for p."),
        (
            "How do I undo a log?",
            "`np.exp` undoes `np.log`. First move the minus sign to the other side of the equation. The result must lie between 0 and 1.",
        ),
    ],
    mistakes=[
        Mistake(lambda loss: 10**-loss, mistakes.LOG_BASE_10),
        Mistake(lambda loss: 2**-loss, mistakes.LOG_BASE_2),
        Mistake(np.exp, mistakes.SIGN),
        Mistake(lambda loss: 1 - loss, ONE_MINUS_P),
        Mistake(
            lambda loss: 1 / loss,
            "Your answer is 1 divided by the loss. The loss is calculated with a logarithm, so use `np.exp` to undo that logarithm.",
        ),
        Mistake(np.log, ANOTHER_LOG),
        Mistake(lambda loss: -np.log(loss), ANOTHER_LOG),
        Mistake(
            lambda loss: -np.exp(loss),
            "The minus sign belongs inside the exponential. A probability is never negative.",
        ),
    ],
    also_right=Decimal("0.247"),
)

# %% [markdown]
# ## The loss of a sequence
#
# Take a sequence of $T$ tokens. Let $p_t$ be the probability of the true token at step $t$, in a
# forced run. To write the whole sequence, the model must get every token right, so we multiply the
# probabilities. This is the **chain rule** of probability:
#
# $$P(\text{sequence}) = p_1 \, p_2 \cdots p_T.$$
#
# A logarithm turns a product into a sum, so the loss $L$ of the sequence is the sum of its step
# losses:
#
# $$L = -\log P(\text{sequence}) = \ell_1 + \ell_2 + \dots + \ell_T.$$
#
# The next cell calculates $L$ in both ways.

# %%
p = np.array([0.6, 0.9, 0.5])
print(f"-log of the product: {-np.log(p.prod()):.3f}")
print(f"sum of the losses:   {(-np.log(p)).sum():.3f}")

# %% [markdown]
# The results agree. Now try a longer text.

# %% forecast="long-product"
MultipleChoice(
    "A model gives p = 0.5 to each of 2,000 tokens. What does the computer get when it multiplies these probabilities?",
    right=1,
    choices=[
        (
            "Exactly 0",
            "The exact product has about 600 zeros after the decimal point. A Python float cannot store a number with more than about 320 such zeros, so the product is rounded to 0. Adding the losses avoids this problem.",
        ),
        (
            "A tiny positive number",
            "The exact product is a tiny positive number, but a Python float cannot store such a small number.",
        ),
        (
            "An error message",
            "An error message would be useful. But the computer gives no warning about the problem.",
        ),
    ],
)

# %%
p = np.full(2000, 0.5)
print("product:", p.prod())
print(f"sum of the losses: {(-np.log(p)).sum():.1f}")

# %% [markdown]
# The product is too small for the computer to store, so it was rounded to 0. The sum of the losses
# has no such problem.
#
# Each update uses a group of sequences, called a **batch**. We keep a batch in a table, with one
# sequence in each row. numpy can work on the whole table, down each column (`axis=0`), or along
# each row (`axis=1`).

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
    # Calculate -log p for every entry. Then add along each row, which is axis 1.
    return -np.log(p).sum(axis=1)
    ### END SOLUTION


# %% spec="batch_losses" points=2
def batch_losses_another_way(table):
    return [sum(math.log(1 / p) for p in row) for row in table]


Exercise(
    cases=[
        {"p": [[0.5, 0.2]]},
        {"p": [[0.9, 0.4], [0.3, 0.1]]},
        {"p": [[0.9, 0.8, 0.6], [1.0, 0.05, 0.7]]},
        {"p": [[0.5] * 2000]},
        {"p": [[0.002], [0.999]]},
    ],
    draw=lambda d: {"p": d.table(d.probability, d.size, d.size + d.whole(1, 2))},
    hidden=[
        {"p": [[0.31, 0.77, 0.58], [0.92, 0.14, 0.66], [1.0, 0.45, 0.03]]},
        {"p": [[0.27], [0.84]]},
        {"p": [[0.3, 0.6] * 900]},
    ],
    hints=[
        (
            "What shape should the result have?",
            "Return one number for each row. `np.log` works on a whole table at once, and its result has the same shape as the table.",
        ),
        (
            "I get one number for the whole table",
            "`.sum()` adds up everything. `.sum(axis=1)` adds along each row, and `.sum(axis=0)` adds down each column.",
        ),
    ],
    mistakes=[
        *mistakes.log_slips(batch_losses),
        Mistake(lambda p: step_losses(p).mean(axis=1), mistakes.MEAN_FOR_SUM),
        Mistake(lambda p: p.sum(axis=1), mistakes.SUMMED_PROBABILITIES),
        Mistake(lambda p: -np.log(p.sum(axis=1)), mistakes.LOG_OF_SUM),
        Mistake(
            lambda p: -np.log(p.prod(axis=1)),
            mistakes.LONG_PRODUCT,
        ),
        Mistake(
            lambda p: step_losses(p).sum(axis=0),
            "Your code adds down the columns, which mixes the sequences. Each sequence is a row.",
        ),
        Mistake(
            lambda p: step_losses(p).sum(),
            "Your code gives one number for the whole table. Return one number for each row.",
        ),
        Mistake(lambda p: p.prod(axis=1), mistakes.NO_LOG),
    ],
    also_right=batch_losses_another_way,
    tolerance=0.002,
)

# %% [markdown]
# ## Teacher forcing is maximum likelihood
#
# Papers use these symbols:
#
# - $x$ is the **source**: what the model reads before it starts writing, such as a sentence to
#   translate.
# - $y$ is the target, and $y_t$ is its token at step $t$.
# - $y_{<t}$ is the true prefix: all the target's tokens before step $t$.
#
# Our $p_t$ becomes $P(y_t \mid y_{<t}, x)$, where the vertical bar means "given". The sign $\prod$
# means a product over the steps, and $\sum$ means a sum. The chain rule becomes
#
# $$P(y \mid x) = \prod_{t=1}^{T} P(y_t \mid y_{<t}, x).$$
#
# This probability of the whole target is called the **likelihood**. Training that makes the
# likelihood as large as possible is called **maximum likelihood**. Take the negative logarithm of
# both sides, and you get our loss:
#
# $$-\log P(y \mid x) = \sum_{t=1}^{T} -\log P(y_t \mid y_{<t}, x).$$
#
# So making the loss small is the same as making the likelihood large. Notice that each term of the
# sum uses the *true* prefix. To calculate it, you must feed the model the true tokens. So **teacher
# forcing is how we do maximum likelihood.**
#
# ## The teacher-forcing ratio ε
#
# We can also feed the true token at some steps, and the model's own token at other steps. For
# example, we can choose at random, and feed the true token 80% of the time. We then say that the
# **teacher-forcing ratio** is 0.8. Its symbol is $\varepsilon$ (epsilon).
#
# We call each random choice a toss of a **coin**. This coin can be unfair: it chooses the true
# token with probability ε.
#
# | ε | each step is fed | name |
# |---|---|---|
# | 1 | the true token | teacher forcing, or *forced* |
# | between 0 and 1 | the token that the coin chooses | a mixture (lesson 06) |
# | 0 | the model's own token | *self-fed*, or free running |
#
# The coin changes only the input. The loss always uses the probability of the true token.
#
# ## The eight cases
#
# Lessons 02 to 06 study eight situations, called *cases*.
#
# | case | situation | the question | example | lesson |
# |---|---|---|---|---|
# | A | ε = 1 | What is the total loss? | 1 | [02](02-cascade-and-gap.ipynb) |
# | B | ε = 0, one error | What follows the error? | 2 | [02](02-cascade-and-gap.ipynb) |
# | C | A compared with B | How do we measure the harm? | 3 | [02](02-cascade-and-gap.ipynb) |
# | D | 0 < ε < 1 | What is the average loss? | 4 | [03](03-expected-loss.ipynb) |
# | E | $T$ = 1 | Does ε matter? | 5 | [04](04-edge-cases.ipynb) |
# | F | $p$ approaches 0 | How large can the loss become? | 6 | [04](04-edge-cases.ipynb) |
# | G | a translation | What changes when the model also reads a source? | 7 | [05](05-translation.ipynb) |
# | H | ε falls during training | When does ε stop falling? | 8 | [06](06-schedules.ipynb) |
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "The model gives the true token p = 0.4. Every other token gets a lower probability. What is the loss of this step?",
        right=2,
        choices=[
            (
                "0, because the most likely token is the true token",
                "The loss does not depend on which token is the most likely. The loss is 0 only when p = 1.",
            ),
            ("−log 0.4", "The loss depends only on the probability of the true token."),
            (
                "It depends on how the remaining 0.6 is divided",
                "The other tokens do not appear in −log p.",
            ),
        ],
    ),
    MultipleChoice(
        "Why do we add the step losses instead of multiplying them?",
        right=3,
        choices=[
            (
                "Because the steps are independent",
                "The steps are not independent, because each p depends on all the earlier tokens. The chain rule does not need independent steps.",
            ),
            (
                "Because the probabilities add up to 1",
                "The probabilities of all the tokens at one step add up to 1. The probabilities from different steps do not have to add up to 1.",
            ),
            (
                "Because the probabilities multiply",
                "The probability of the sequence is a product. Taking −log turns that product into the sum of the step losses.",
            ),
        ],
    ),
    MultipleChoice(
        "What does ε = 0.8 mean?",
        right=1,
        choices=[
            (
                "Each step has an 80% chance of being fed the true previous token",
                "We toss a new coin for each step.",
            ),
            (
                "Each step has an 80% chance of being fed the model's own token",
                "The chance of the model's own token is 1 − ε, which is 20% here. In some software libraries, the setting gives the chance of the model's own token instead. So always check which definition a library uses.",
            ),
            (
                "The model is right 80% of the time",
                "ε is a setting that you choose. It controls what the model is fed. It does not measure how often the model is right.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A step's loss is $-\log p$, which rises steeply as $p$ approaches 0.
# - A sequence's loss is the sum of its step losses. Minimising that sum with true prefixes is
#   maximum likelihood.
# - ε is the probability that a step is fed the true previous token.
#
# ## Further reading
#
# - Goodfellow, Bengio and Courville (2016), *Deep Learning*. Section 5.5 explains maximum
#   likelihood, and section 10.2.1 derives teacher forcing from it.
#
# The [glossary](glossary.md) explains the course's terms.
