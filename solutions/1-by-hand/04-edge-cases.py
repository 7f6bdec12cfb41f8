# %% [markdown]
# # 04 · Edge cases
#
# **What happens with the shortest output, and with the smallest probability?**
#
# Code often fails in extreme cases, called *edge cases*. You will study two of them, and write a
# safe loss function. The lesson takes about <!--time 04-->30 minutes<!---->.

# %%
import numpy as np

import course_utils as course
from course_utils import explore, plots, slider

course.keep_your_work()

# %% for_specs=true
from course_utils.assess import Advice, Exercise, Mistake, MultipleChoice, Wrong, mistakes

# %% [markdown]
# ## Example 5: an output of one token
#
# *Case E: T = 1.* The true answer to a question is a single token, YES. A model gives YES the
# probability $p = 0.6$. As before, we leave out the loss of the end token.

# %% forecast="one-token"
MultipleChoice(
    "True or false: the loss of this output depends on ε.",
    right=2,
    choices=[
        (
            "True",
            "The coin chooses between the true previous token and the model's own previous token. Here there is no previous token.",
        ),
        (
            "False",
            "The only input is the start token, for every value of ε. Exposure bias can appear only when a step reads an earlier token of the output.",
        ),
    ],
)

# %% [markdown]
# We compare a forced run with a self-fed run, in which the model draws NO.
#
# The next cell lists the tokens that each run is fed, and calculates each run's loss.

# %%
target, own_output = ["YES"], ["NO"]
p_true_given = {("start",): 0.6}

fed_forced = ("start", *target[:-1])
fed_self = ("start", *own_output[:-1])
forced = -np.log(p_true_given[fed_forced])
self_fed = -np.log(p_true_given[fed_self])

print("fed at ε = 1:", *fed_forced)
print("fed at ε = 0:", *fed_self)
print(f"loss at ε = 1: {forced:.3f}")
print(f"loss at ε = 0: {self_fed:.3f}")

# %% [markdown]
# **Verify.** Both runs were fed the same token, so the loss gap must be 0.

# %%
print(f"loss gap: {self_fed - forced:g}")

assert fed_forced == fed_self and forced == self_fed

# %% [markdown]
# A real decoder also has a loss for the end token. A second step predicts the end token. This step
# is fed YES in the forced run, and NO in the self-fed run.
#
# ### Exercise: now score the end token
#
# *By hand · 4 minutes · 1 point.* In another model, the true word has $p = 0.7$, but the model
# draws a wrong word. The end token has $p = 0.95$ after the true word, and $p = 0.4$ after the
# wrong word. Set `gap_with_end` to the loss gap of both steps together.

# %% answer="gap_with_end"
### BEGIN SOLUTION
# Step 1 has the same loss in both runs, so the whole gap comes from step 2.
# By hand: 0.916 - 0.051 = 0.865
gap_with_end = -np.log(0.4) + np.log(0.95)
### END SOLUTION

# %% spec="gap_with_end" points=1
Exercise(
    given={"p_forced": [0.7, 0.95], "p_self_fed": [0.7, 0.4]},
    hints=[
        (
            "How many steps are there?",
            "There are two steps. The first predicts the word, and the second predicts the end token. Write down the two probabilities of each run.",
        ),
        (
            "Which step causes the gap?",
            "The first step has the same loss in both runs, so its gap is 0. For the second step, subtract the forced loss from the self-fed loss.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_GAP,
        Mistake(
            lambda forced, own: 0,
            "The gap is 0 only if we leave out the end token. Here the end token has a loss too. The step that predicts the end token is fed a different word in each run.",
        ),
        Mistake(lambda forced, own: -np.log(own[1]), mistakes.NO_BASELINE),
        Mistake(lambda forced, own: forced.prod() - own.prod(), mistakes.GAP_OF_PROBABILITIES),
        Mistake(
            lambda forced, own: -np.log(forced.prod()),
            "Your answer is the forced loss alone. The gap is the self-fed loss minus the forced loss.",
        ),
        Mistake(
            lambda forced, own: np.log(forced.prod() / ((1 - own[0]) * own[1])),
            "The loss of step 1 uses the probability of the true word, even if the model drew another word. So step 1 has the same loss in both runs.",
        ),
    ],
    also_right=0.916 - 0.051,
    tolerance=0.0011,
)

# %% [markdown]
# ## Example 6: a probability near zero
#
# *Case F: p approaches 0.* After several errors, a model is almost certain of a wrong token. It
# gives the true token $p = 10^{-4}$, which Python writes as `1e-4`.

# %% forecast="tiny-p"
MultipleChoice(
    "Roughly, what is the loss?",
    right=2,
    choices=[
        (
            "About 1",
            "The loss would be about 1 if its formula were 1 − p. But −log p already reaches 1 at p = 0.37.",
        ),
        (
            "About 9",
            "Each division of p by ten adds 2.3 to the loss. From 1 to 0.0001, there are four such divisions. The loss has no upper limit, but it grows slowly.",
        ),
        (
            "Infinite",
            "The loss is infinite only at p = 0. Even a very small positive p has a finite loss.",
        ),
    ],
)

# %% [markdown]
# <details><summary>Open the calculation after your forecast</summary>
#
# **1. Use the rule** $\log a^n = n \log a$. It gives $-\log 10^{-4} = 4 \log 10$.
#
# </details>

# %%
loss = 4 * np.log(10)
print(f"loss at p = 1e-4: {loss:.3f}")

# %% [markdown]
# **2. Try $p = 0$.** If a probability is very small, a computer rounds it to 0. The loss is then
# infinite. The update also goes wrong.
#
# Computers cannot calculate safely with infinity. For example, infinity times 0 gives `nan`, which
# means "not a number". If `nan` gets into the weights, the model becomes useless.

# %%
p = np.float64(0)
with np.errstate(all="ignore"):  # hide numpy's warnings about these results
    print("limit as p → 0:", -np.log(p))
    print("infinity times 0:", np.inf * 0)

# %% [markdown]
# **3. Keep $p$ away from 0.** Choose a tiny number, called the **floor**. **Clamping** replaces $p$
# with the floor whenever $p$ is smaller than the floor. Another common method adds the floor to
# every $p$.

# %%
floor = 1e-9
clamped = -np.log(max(p, floor))
print(f"clamped at 1e-9: {clamped:.2f}")
print(f"with 1e-9 added: {-np.log(p + floor):.2f}")

# %% [markdown]
# **Verify.** Turning the loss 9.210 back into a probability should give 0.0001. The clamped loss
# should be finite.

# %%
print(f"p, computed from the loss: {np.exp(-round(loss, 3)):.4f}")

assert np.isclose(loss, -np.log(1e-4)) and np.isfinite(clamped)

# %% [markdown]
# Use the slider to move the floor. **What shape does the clamped curve have where $p$ is below the
# floor?**


# %%
def clamp(exponent):
    return plots.clamped_curve(floor=10.0**exponent)


explore(clamp, exponent=slider("floor (power of 10)", -9, low=-13, high=-1, step=1))

# %% [markdown]
# ### Exercise: clamp a sequence
#
# *By hand · 4 minutes · 1 point.* Three steps have $p = 0.5$, $10^{-12}$ and $10^{-3}$. Each $p$ is
# clamped at a floor of $10^{-6}$. Set `clamped_total` to the total loss.

# %% answer="clamped_total"
### BEGIN SOLUTION
# Only the middle p is below the floor, so it becomes 1e-6. Dividing p by ten adds 2.3026.
# By hand: 0.693 + 6 × 2.3026 + 3 × 2.3026 = 21.416
clamped_total = -np.log([0.5, 1e-6, 1e-3]).sum()
### END SOLUTION

# %% spec="clamped_total" points=1
Exercise(
    given={"p": [0.5, 1e-12, 1e-3], "floor": 1e-6},
    hints=[
        (
            "What does clamping change?",
            "Clamping replaces a p that is below the floor with the floor. Every other p stays the same.",
        ),
        (
            "My calculator shows an error",
            "You do not need to type tiny numbers: −log 10⁻ⁿ is n × 2.3026.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_CLAMP,
        Mistake(
            lambda p, floor: mistakes.clamped_total(p, 0),
            "Your answer does not use the floor. Replace any p that is below the floor with the floor.",
        ),
        Mistake(lambda p, floor: mistakes.clamped_total(p, floor) / len(p), mistakes.MEAN_FOR_SUM),
        Mistake(
            lambda p, floor: -np.log(p[p > floor]).sum(),
            "Your answer leaves out the step whose p is below the floor. Include that step, and use the floor as its p.",
        ),
        Mistake(
            lambda p, floor: -np.log([p[0], floor, floor]).sum(),
            "You may have clamped the third step too, or you may have used the floor of example 6. Here the floor is 10⁻⁶. Replace only a p that is below 10⁻⁶.",
        ),
        Mistake(lambda p, floor: -np.log(np.maximum(p, floor).sum()), mistakes.LOG_OF_SUM),
        Mistake(
            lambda p, floor: -np.log([p[0], 10 * floor, 10 * p[2]]).sum(),
            "You may have typed `10e-6` for 10⁻⁶. In Python, 10⁻⁶ is written `1e-6`. The number `10e-6` is ten times larger.",
        ),
    ],
    also_right=0.693 + 6 * 2.3026 + 3 * 2.3026,
    tolerance=0.005,
)

# %% [markdown]
# Clamping has a hidden cost. To make an update, training asks a question about each weight: if this
# weight grows a little, how much does the loss change? The answers are called the **gradient**.
# Each weight is then moved in the direction that lowers the loss.
#
# Below the floor, the clamped curve is flat, so a small change of a weight never lowers the loss.
# The gradient is 0, and the model learns nothing from its worst predictions. Real training code
# therefore uses a better method.
#
# A model first calculates a score $z_j$ for each possible token $j$. This score is called a
# **logit**, and it can be any number. **Softmax** turns the logits into probabilities. First it
# takes the exponential of each logit, which is always positive. Then it divides each exponential by
# the sum of all of them. If the true token has the logit $z_\text{true}$, the loss is
#
# $$-\log \frac{e^{z_\text{true}}}{\sum_j e^{z_j}} = \log \sum_j e^{z_j} - z_\text{true}.$$
#
# The fraction on the left is $p$, which may round to 0. The formula on the right gives the same
# loss without calculating $p$. This method is called *log-softmax*.
#
# The next cell compares clamping with log-softmax. The true token has the logit 0, and the only
# other token has the logit 30. We imitate a small update, by adding 0.001 to the true token's
# logit. The printed *slope* is the change in the loss, divided by 0.001.


# %%
def with_clamp(z_true, z_other):
    return -np.log(max(np.exp(z_true) / (np.exp(z_true) + np.exp(z_other)), 1e-9))


def with_log_softmax(z_true, z_other):
    return np.log(np.exp(z_true) + np.exp(z_other)) - z_true


for way in (with_clamp, with_log_softmax):
    slope = (way(0.001, 30) - way(0, 30)) / 0.001
    print(f"{way.__name__}: loss {way(0, 30):.3f}, slope {slope:.1f}")

# %% [markdown]
# With clamping, the slope is 0, because $p$ is below the floor both before and after the change.
# The model therefore learns nothing. With log-softmax, the slope is −1, so the model can still
# learn.
#
# ### Exercise: a loss that does not break
#
# *Code, harder · 6 minutes · 2 points.* Write `loss_from_logits`. It takes a numpy array of logits,
# and the index of the true token. It returns the exact loss, without clamping.
#
# The logits may be as large as 1000, where `np.exp` gives infinity. They may be as small as −1000,
# where `np.exp` gives 0. Subtracting the same number from every logit does not change the
# probabilities. Which number should you subtract to make `np.exp` safe?


# %% answer="loss_from_logits"
def loss_from_logits(logits, true_index):
    ### BEGIN SOLUTION
    # Subtracting the largest logit changes no probability, and makes every exp at most 1.
    shifted = logits - logits.max()
    # -log(exp(z) / sum) = log(sum) - z, so we never calculate the tiny probability.
    return np.log(np.exp(shifted).sum()) - shifted[true_index]
    ### END SOLUTION


# %% spec="loss_from_logits" points=2
EXP_OVERFLOW = Advice(
    "Your code works for logits near 0. For these logits, the result of `exp` is too large or too small for a float, so you get inf (infinity) or NaN (not a number). The correct loss is finite.",
    see="Example 6: a probability near zero",
)
FAR_APART_LOGITS = Advice(
    "Your code now works for large logits, but it fails when the logits are far apart. Perhaps `exp` still gets a large number. Or perhaps you calculate a probability that rounds to 0 before you take its log.",
    see="Example 6: a probability near zero",
)


def naive_loss(logits, true_index):
    return -np.log(np.exp(logits[true_index]) / np.exp(logits).sum())


def less_the_largest(logits):
    return logits - logits.max()


def must_stay_finite(function, logits, true_index):
    loss = function(logits, true_index)
    # exp() leaves the range of a float near 709, upwards and downwards.
    if abs(logits).max() > 700 and isinstance(loss, float) and not np.isfinite(loss):
        raise Wrong(EXP_OVERFLOW if np.ptp(logits) < 700 else FAR_APART_LOGITS)
    return loss


def loss_from_logits_another_way(logits, true_index):
    total = -np.inf
    for logit in logits:
        total = np.logaddexp(total, logit - logits[true_index])
    return total


def draw_logits(d):
    """The last few lie far from 0, on either side."""
    centre = d.shuffled([-990, 990])[0] if d.size > 4 else 0
    logits = d.table(lambda: centre + d.logit(), d.size + 1)
    return {"logits": logits, "true_index": d.whole(0, d.size)}


Exercise(
    cases=[
        {"logits": [0.0, 1.0], "true_index": 0},
        {"logits": [2.0, -1.0, 0.5], "true_index": 2},
        {"logits": [1000.0, 1001.0], "true_index": 1},
        {"logits": [0.0, 1000.0, 5.0, 0.0], "true_index": 0},
        {"logits": [-1000.0, -998.0], "true_index": 0},
    ],
    draw=draw_logits,
    hidden=[
        {"logits": [0.3, -1.7, 2.2, 1.1], "true_index": 3},
        {"logits": [950.0, 20.0, 949.0], "true_index": 1},
        {"logits": [3.0, 1.0, 990.0, 2.0, 0.0], "true_index": 0},
    ],
    hints=[
        (
            "Where do I start?",
            "Write the right-hand side of the log-softmax formula in Python. Use `np.exp(logits).sum()` for the sum. Then run the check, and see which input fails.",
        ),
        (
            "I get inf or NaN for large logits",
            "`np.exp(1000)` is too large for a float. First subtract the largest logit from every logit. This subtraction does not change the probabilities.",
        ),
        (
            "I still get inf",
            "Do not calculate the probability and then take its log, because the probability can round to 0. Calculate the two terms on the right-hand side of the formula separately.",
        ),
    ],
    mistakes=[
        *mistakes.log_slips(loss_from_logits),
        Mistake(naive_loss, EXP_OVERFLOW),
        Mistake(
            lambda logits, index: naive_loss(less_the_largest(logits), index), FAR_APART_LOGITS
        ),
        Mistake(
            lambda z, index: np.logaddexp.reduce(less_the_largest(z)) - z[index],
            "You subtracted a number from the logits inside the sum, but not from the true token's logit. Subtract the same number in both places.",
        ),
        Mistake(
            lambda *given: min(loss_from_logits(*given), -np.log(1e-9)),
            "Your code clamps the probability, so the loss cannot rise above a fixed limit. Calculate the exact loss from the logits.",
        ),
        Mistake(
            lambda logits, _: loss_from_logits(logits, logits.argmax()), mistakes.FAVOURITE_TOKEN
        ),
        Mistake(lambda *given: np.exp(-loss_from_logits(*given)), mistakes.NO_LOG),
        Mistake(
            lambda logits, index: logits.max() - logits[index],
            "Your code leaves out one term of the formula. That term is the log of the sum of exp(z) over all the logits z. Softmax needs that sum to make the probabilities add up to 1.",
        ),
        Mistake(
            lambda logits, index: -logits[index],
            "A logit is not the log of a probability. Softmax uses the other logits too.",
        ),
    ],
    also_right=loss_from_logits_another_way,
    observe=must_stay_finite,
)

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A model answers each question with one token, and we leave out the end token. The model does badly at inference. Could exposure bias be the cause?",
        right=3,
        choices=[
            (
                "Yes, if it was trained at ε = 1",
                "With only one token, training at ε = 1 is exactly the same as training at ε = 0.",
            ),
            (
                "No, unless it samples its answer",
                "Sampling can draw a wrong token, but no later step reads that token.",
            ),
            (
                "No, with any decoding strategy",
                "The model is never fed one of its own tokens.",
            ),
        ],
    ),
    MultipleChoice(
        "We clamp p at a floor of 1e-9. A true token has p = 1e-12. What does training do about this token?",
        right=1,
        choices=[
            (
                "Nothing",
                "Below the floor, the clamped loss is constant. A small change in the weights does not change the loss, so the gradient is zero.",
            ),
            (
                "It makes a large update, because the loss is large",
                "The size of an update depends on the slope of the loss. A large loss can have a slope of 0.",
            ),
            (
                "It fails with NaN (not a number)",
                "Clamping prevents NaN. But clamping causes a different problem, which is harder to notice.",
            ),
        ],
    ),
    MultipleChoice(
        "Why do libraries calculate the loss directly from the logits?",
        right=2,
        choices=[
            (
                "It gives a smaller loss than clamping does",
                "The loss from the logits is exact, and it can be larger than the clamped loss. In the cell that compared the two methods, the exact loss was 30 and the clamped loss was 20.7.",
            ),
            (
                "It avoids a probability that rounds to 0",
                "The tiny probability is never calculated. The loss stays finite and exact, and its slope does not become 0.",
            ),
            (
                "Logits are already probabilities",
                "Logits can be any numbers, including negative numbers. Softmax turns them into probabilities.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A step that is fed only the start token has no loss gap.
# - Dividing $p$ by ten always adds the same loss. At $p = 0$, the loss is infinite.
# - Clamping keeps the loss finite, but makes the gradient 0 below the floor. Calculate the loss
#   from the logits instead.
#
# ## Further reading
#
# - Goodfellow, Bengio and Courville (2016), *Deep Learning*, section 4.1, explains how to calculate
#   softmax safely.
#
# The [glossary](glossary.md) explains the course's terms.
