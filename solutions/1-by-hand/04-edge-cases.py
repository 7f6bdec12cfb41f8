# %% [markdown]
# # 04 · Edge cases
#
# **What happens with the shortest output, and with the smallest probability?**
#
# Extremes test whether you understand a formula, and they are where code breaks. You will work
# both, and write a loss that does not break. About 45 minutes.

# %%
import numpy as np

import course_utils as course
from course_utils.labs.explore import explore, slider
from course_utils.plots.losses import clamped_curve

course.keep_your_work()

# %% [markdown]
# ## Example 5: an output of one token
#
# *Case E of the matrix: T = 1.* A model answers a question with a single token, YES, and gives it
# $p = 0.6$. As before, we do not score the end token.

# %%
course.forecast("one-token")

# %% [markdown]
# **Step 1. List what each run is fed,** because the inputs are all that ε can change.
#
# **Step 2. Score each run** on the true token. Suppose that the model's own draw was NO.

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
# **Verify** with the loss gap. Does it fit what the two runs were fed?

# %%
print(f"loss gap: {self_fed - forced:g}")

assert (fed_forced == fed_self) == (forced == self_fed)

# %% [markdown]
# Real decoders are also scored on stopping. That adds a second step, which is fed the word.
#
# ### Exercise: now score the end token
#
# *By hand · 3 minutes · 1 point.* Another model gives the true word $p = 0.7$, but draws a wrong one.
# It gives the end token $p = 0.95$ after the true word, and $p = 0.4$ after the wrong one. Set
# `gap_with_end` to the loss gap over both steps.

# %% answer="gap_with_end"
### BEGIN SOLUTION
# Step 1 costs the same in both runs and cancels. Step 2: self-fed loss minus forced loss.
gap_with_end = 0.916 - 0.051
### END SOLUTION

# %% check="gap_with_end" points=1
course.check("gap_with_end")
### BEGIN HIDDEN TESTS
course.mark("gap_with_end", equals=0.864997)
### END HIDDEN TESTS

# %% [markdown]
# ## Example 6: a probability near zero
#
# *Case F: p → 0.* Deep in a cascade, a model is all but certain of the wrong token. It gives the
# true one $p = 10^{-4}$, which Python writes as `1e-4`. That is far up the left of the red curve.

# %%
course.forecast("tiny-p")

# %% [markdown]
# <details><summary>Made your forecast? Open the first step</summary>
#
# **Step 1. Pull out the exponent,** since $\log a^n = n \log a$. So $-\log 10^{-4} = 4 \log 10$.
#
# </details>

# %%
loss = 4 * np.log(10)
print(f"loss at p = 1e-4: {loss:.3f}")

# %% [markdown]
# **Step 2. Go to the limit,** because a computer will: a small enough probability rounds to 0.
# Training nudges each weight downhill on the loss, and the slope that it follows is called the
# **gradient**. That slope is a product: how steep the red curve is, times how much the weight moves
# $p$. At $p = 0$ the first is infinite and the second is 0. Their product is `nan`, "not a number",
# and it ruins every weight that it touches.

# %%
p = np.float64(0)
with np.errstate(all="ignore"):  # numpy would warn us, with good reason
    print("limit as p → 0:", -np.log(p))
    print("gradient, infinity times 0:", np.inf * 0)

# %% [markdown]
# **Step 3. Keep $p$ away from 0.** There are two common ways, and both use a tiny number $\eta$
# (eta), the *floor*. **Clamping** raises $p$ to the floor if it is below: $-\log \max(p, \eta)$.
# The other way adds the floor to every $p$: $-\log(p + \eta)$.

# %%
floor = 1e-9
clamped = -np.log(max(p, floor))
print(f"clamped at 1e-9: {clamped:.2f}")
print(f"with 1e-9 added: {-np.log(p + floor):.2f}")

# %% [markdown]
# **Verify.** Going back from the rounded loss of step 1 should return the $p$ that we began with,
# and the clamped loss should be finite.

# %%
print(f"round trip: {np.exp(-round(loss, 3)):.4f}")

assert np.isclose(loss, -np.log(1e-4)) and np.isfinite(clamped)

# %% [markdown]
# Move the floor. **Left of it, how does the loss change when the model gets a little better?**


# %%
def clamp(exponent):
    return clamped_curve(floor=10.0**exponent)


explore(clamp, exponent=slider("floor = 10 to the", -9, low=-13, high=-1, step=1))

# %% [markdown]
# ### Exercise: clamp a sequence
#
# *By hand · 3 minutes · 1 point.* Three steps have $p = 0.5$, $10^{-12}$ and $10^{-3}$. Each $p$ is
# clamped at a floor of $10^{-6}$. Set `clamped_total` to the total loss.

# %% answer="clamped_total"
### BEGIN SOLUTION
# Only the middle p is below the floor, and becomes 1e-6. Each factor of ten costs 2.3026.
clamped_total = 0.693 + 6 * 2.3026 + 3 * 2.3026
### END SOLUTION

# %% check="clamped_total" points=1
course.check("clamped_total")
### BEGIN HIDDEN TESTS
course.mark("clamped_total", equals=21.416413)
### END HIDDEN TESTS

# %% [markdown]
# **Look closer.** A clamp makes the loss finite, but also flat, so the model learns nothing from its
# worst mistakes. Libraries do better. A model's raw output is one score $z_i$ for each token, called
# a **logit**. **Softmax** turns the scores into probabilities: take $e^{z}$ of each, and divide by
# their total, which is written $\sum_j e^{z_j}$. Now take $-\log$ of the true token's probability:
#
# $$-\log \frac{e^{z_\text{true}}}{\sum_j e^{z_j}} = \log \sum_j e^{z_j} - z_\text{true}.$$
#
# Taking the log and the softmax in one go is called *log-softmax*, and it never forms the tiny $p$.
# Here are both ways for
# two tokens, with the true one far behind. We measure each slope by nudging the true token's logit.


# %%
def with_clamp(z_true, z_other):
    return -np.log(max(np.exp(z_true) / (np.exp(z_true) + np.exp(z_other)), 1e-9))


def with_log_softmax(z_true, z_other):
    return np.log(np.exp(z_true) + np.exp(z_other)) - z_true


for way in (with_clamp, with_log_softmax):
    slope = (way(0.001, 30) - way(0, 30)) / 0.001
    print(f"{way.__name__}: loss {way(0, 30):.3f}, slope {slope:.1f}")
print("1e-9 in the short floats that large models use:", np.float16(1e-9))

# %% [markdown]
# The last line is one more reason not to trust a floor: it can itself round to 0.
#
# ### Exercise: a loss that does not break
#
# *Code, harder · 15 minutes · 2 points.* Write `loss_from_logits`. It takes a numpy array with any
# number of logits, and the index of the true token. It returns the exact loss, with no clamp, even
# when the logits are as large as 1000, where `np.exp` gives infinity. Subtracting the same number from
# every logit changes no probability. Which number makes every `np.exp` safe?


# %% answer="loss_from_logits"
def loss_from_logits(logits, true_index):
    ### BEGIN SOLUTION
    # Shifting all logits changes no probability, and after this shift exp is at most 1.
    shifted = logits - logits.max()
    # -log(exp(z) / sum) = log(sum) - z, so the tiny probability is never formed.
    return np.log(np.exp(shifted).sum()) - shifted[true_index]
    ### END SOLUTION


# %% check="loss_from_logits" points=2
course.check("loss_from_logits")
### BEGIN HIDDEN TESTS
course.mark("loss_from_logits", logits=[0.3, -1.7, 2.2, 1.1], true_index=3)
course.mark("loss_from_logits", logits=[950.0, 20.0, 949.0], true_index=1)
course.mark("loss_from_logits", logits=[3.0, 1.0, 990.0, 2.0, 0.0], true_index=0)
### END HIDDEN TESTS

# %% [markdown]
# ## Self-test

# %%
course.self_test("04-edge-cases")

# %% [markdown]
# ## Three lines to remember
#
# - Exposure bias needs a history: a step that is fed only the start token has no gap.
# - Each factor of ten in $p$ costs the same, and $p = 0$ costs infinity.
# - A clamp hides that infinity and the gradient with it. Compute the loss from the logits.
#
# Next: [05 · Translation](05-translation.ipynb), where the decoder gets something to read.
