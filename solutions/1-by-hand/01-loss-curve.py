# %% [markdown]
# # 01 · The loss curve
#
# **How wrong is a prediction?**
#
# You will turn a probability into a loss, score a whole sequence, and meet the one dial that this
# course is about. The lesson takes about <!--time 01-->30 minutes<!---->.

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
# At each step a decoder gives a probability to every token that it knows. We look up just one of
# them: $p$, **the probability that it gave to the true token.** The **loss** of the step is
#
# $$\ell = -\log p.$$
#
# The logarithm is always the natural one, `ln` on a calculator and `np.log` in Python, and the unit
# of loss is called the *nat*. A model's **weights** are the adjustable numbers inside it, and
# training changes them a little at a time to make the loss smaller. Each such change is an
# **update**.
#
# This loss has two standard names, and you will meet both: the **negative log-likelihood** of the
# true token, and the **cross-entropy**.

# %% forecast="curve-ends"
MultipleChoice(
    "A model's p falls by 0.09 twice: once from 0.99 to 0.90, and once from 0.10 to 0.01. Which fall adds more to the loss?",
    right=3,
    choices=[
        ("The first", "It spoils a nearly perfect score, but p keeps nine tenths of its value."),
        ("They add the same", "They would if the loss were a straight line, such as 1 − p."),
        (
            "The second, by far",
            "A logarithm counts factors, not differences. The first fall divides p by 1.1, and the second divides it by 10.",
        ),
    ],
)

# %% [markdown]
# Test your forecast on the curve. Then halve $p$ a few times, from 0.8 to 0.4 to 0.2 to 0.1.
# **What does each halving cost?**

# %%
explore(plots.loss_curve, p=slider("p", 0.8, low=0.01))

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
# *By hand · 4 minutes · 1 point.* A model gives *cat* 0.65, *dog* 0.22 and *bird* 0.13. The true
# token is *dog*. Set `one_step_loss` to the loss of this step.

# %% answer="one_step_loss"
### BEGIN SOLUTION
# Only the true token's probability counts.
one_step_loss = -np.log(0.22)
### END SOLUTION

# %% spec="one_step_loss" points=1
ONE_MINUS_P = Advice(
    "This treats the loss as 1 − p. It is −log p, which keeps growing as p nears 0.",
    see="The loss of one step",
)


def true_token_loss(p_true, p_favourite):
    return step_losses(p_true)


Exercise(
    given={"p_true": 0.22, "p_favourite": 0.65},
    hints=[
        (
            "Which of the three numbers?",
            "Only the probability of the true token matters, whichever token the model prefers.",
        ),
        (
            "Which logarithm?",
            "The natural one: `ln` on a calculator, `np.log` in Python. Put a minus sign in front.",
        ),
    ],
    mistakes=[
        *mistakes.log_slips(true_token_loss),
        Mistake(lambda p_true, p_favourite: step_losses(p_favourite), mistakes.FAVOURITE_TOKEN),
        Mistake(lambda p_true, p_favourite: 1 - p_true, ONE_MINUS_P),
        Mistake(lambda p_true, p_favourite: p_true, mistakes.NO_LOG),
        Mistake(
            lambda p_true, p_favourite: step_losses(1 - p_true),
            "This takes the log of 1 − p, the chance of every other token. The loss uses p itself.",
        ),
        Mistake(
            lambda p_true, p_favourite: step_losses(1 - p_true - p_favourite),
            "This scores *bird*. The loss uses the probability of the true token.",
        ),
        Mistake(
            lambda p_true, p_favourite: p_true * step_losses(p_true),
            "This weights the loss by p. The true token is known, so its loss is paid in full.",
        ),
        Mistake(
            lambda p, top: step_losses([p, top, 1 - p - top]).sum(),
            "This adds a loss for every token. A step is scored on the true token alone.",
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
    "This takes a logarithm again. To go back from a loss, undo its logarithm with `np.exp`."
)

Exercise(
    given={"loss": 1.4},
    hints=[
        ("Where do I start?", "Write down loss = −log p with the loss filled in, and solve for p."),
        (
            "How do I undo a log?",
            "`np.exp` undoes `np.log`. Move the minus sign to the other side first. The result must lie between 0 and 1.",
        ),
    ],
    mistakes=[
        Mistake(lambda loss: 10**-loss, mistakes.LOG_BASE_10),
        Mistake(lambda loss: 2**-loss, mistakes.LOG_BASE_2),
        Mistake(np.exp, mistakes.SIGN),
        Mistake(lambda loss: 1 - loss, ONE_MINUS_P),
        Mistake(
            lambda loss: 1 / loss,
            "This takes one over the loss. The loss is a logarithm, and `np.exp` undoes it.",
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
# If the two routes agree, why prefer the sum? Try a longer text.

# %% forecast="long-product"
MultipleChoice(
    "A model gives p = 0.5 to each of 2,000 tokens. What does the computer get when it multiplies them?",
    right=1,
    choices=[
        (
            "Exactly 0",
            "The true product has about 600 zeros after the point, and a float holds about 320. The sum of the losses has no such trouble.",
        ),
        (
            "A tiny positive number",
            "That is the true answer, but a float cannot hold a number so small.",
        ),
        ("An error", "It would be kinder. The product gives no sign that anything went wrong."),
    ],
)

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
            "What shape comes out?",
            "One number for each row. `np.log` works on a whole table at once and keeps its shape.",
        ),
        (
            "I get one number for the whole table",
            "`.sum()` adds up everything. `.sum(axis=1)` adds along each row, and `.sum(axis=0)` down each column.",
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
            "This adds down the columns, which mixes the sequences. A sequence is a row.",
        ),
        Mistake(
            lambda p: step_losses(p).sum(),
            "This gives one number for the whole table, and the question asks for one for each row.",
        ),
        Mistake(lambda p: p.prod(axis=1), mistakes.NO_LOG),
    ],
    also_right=batch_losses_another_way,
    tolerance=0.002,
)

# %% [markdown]
# ## Teacher forcing is maximum likelihood
#
# Papers write all this in three symbols. The target is $y = y_1, \dots, y_T$. Its prefix before
# step $t$ is $y_{<t}$. And $x$ is the **source**, whatever the model is given to work from, such as
# a sentence to translate. Our $p_t$ is then $P(y_t \mid y_{<t}, x)$, where the bar is read as
# "given", and the chain rule is
#
# $$P(y \mid x) = \prod_{t=1}^{T} P(y_t \mid y_{<t}, x).$$
#
# The sign $\prod$ multiplies over the steps, as $\sum$ adds. The probability that a model gives to
# the data is its **likelihood**, and to choose the weights that make it largest is **maximum
# likelihood**. The logarithm rises with its argument, so the same weights make this smallest:
#
# $$-\log P(y \mid x) = \sum_{t=1}^{T} -\log P(y_t \mid y_{<t}, x).$$
#
# Now read one term on the right. It asks for the probability of the true token *after the true
# prefix* $y_{<t}$, so to compute it you must feed the model the ground truth. That is teacher
# forcing. It is not a trick added to training: **teacher forcing with the cross-entropy loss is
# maximum likelihood.** And the model's own tokens appear nowhere in the formula.
#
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

# %% self_test=true
[
    MultipleChoice(
        "The model gives the true token p = 0.4, and that is more than it gives any other token. What is the loss of this step?",
        right=2,
        choices=[
            (
                "0, since its best guess is right",
                "That is how accuracy scores it. The loss is 0 only at p = 1.",
            ),
            ("−log 0.4", "The loss looks at the true token's probability and at nothing else."),
            (
                "It depends on how the other 0.6 is shared out",
                "The other tokens do not appear in −log p.",
            ),
        ],
    ),
    MultipleChoice(
        "Why do we add the step losses, and not multiply them?",
        right=3,
        choices=[
            (
                "Because the steps are independent",
                "They are not: each p depends on all the tokens before it. The chain rule holds anyway.",
            ),
            (
                "Because the probabilities add up to 1",
                "They do across the tokens of one step, but not across steps.",
            ),
            (
                "Because the probabilities multiply",
                "A log turns that product into a sum, which is exactly −log of the whole sequence's probability.",
            ),
        ],
    ),
    MultipleChoice(
        "What does ε = 0.8 mean?",
        right=1,
        choices=[
            (
                "Each step has an 80% chance of being fed the true previous token",
                "There is a fresh coin for each token.",
            ),
            (
                "Each step has an 80% chance of being fed the model's own token",
                "That is 1 − ε. Some libraries do count that way round, so always check.",
            ),
            (
                "The model is right 80% of the time",
                "ε is a setting that you choose. It says what the model is fed, not how well it does.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A step's loss is $-\log p$: flat where the model is sure and right, steep where it is surprised.
# - A sequence's probability is a product, so its loss is a sum. To minimise that sum, with true
#   prefixes, is maximum likelihood.
# - ε is the probability that a step is fed the true previous token.
#
# ## Further reading
#
# - Goodfellow, Bengio and Courville (2016), *Deep Learning*. Section 5.5 is on maximum likelihood,
#   and 10.2.1 derives teacher forcing from it.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
