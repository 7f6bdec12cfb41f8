# %% [markdown]
# # 06 · Schedules
#
# **How do you take the teacher away without wrecking the lesson?**
#
# You will read a schedule for ε, solve it for the moment that it levels off, and design your own.
# About 30 minutes.

# %%
import numpy as np

import course_utils as course
from course_utils.labs.explore import explore, slider
from course_utils.plots.schedules import schedule_curves

course.keep_your_work()

# %% [markdown]
# ## Example 8: a straight line with a floor
#
# *Case H of the matrix.* At ε = 1 the model never meets its own mistakes. At ε = 0 a beginner meets
# nothing else. **Scheduled sampling** starts at the first and moves towards the second.
#
# An **epoch** is one pass through the training data, and we count epochs $k$ from 0. This schedule
# falls at a *rate* of 0.01 an epoch, and never goes below a *floor* of 0.5:
#
# $$\varepsilon(k) = \max(0.5,\; 1 - 0.01\,k).$$

# %%
course.forecast("floor-epoch")

# %% [markdown]
# <details><summary>Made your forecast? Open the steps</summary>
#
# **Step 1. Solve the line for the floor,** because the `max` changes sides where the two are equal:
# $1 - 0.01\,k = 0.5$.
#
# **Step 2. Read off any epoch,** say 30, by working out both sides and taking the larger.
#
# </details>


# %%
def linear(k, rate=0.01, floor=0.5):
    return np.maximum(floor, 1 - rate * k)


meeting = round((1 - 0.5) / 0.01)
print(f"first epoch at the floor: {meeting}")
print(f"ε at epoch 30: {linear(30):.2f}")

# %% [markdown]
# **Verify.** At your epoch, ε must be on the floor, and one epoch earlier it must not. Ten epochs
# later the bare line has gone on down, and ε must have stayed.

# %%
later = meeting + 10
print(f"ε at epoch {meeting}: {linear(meeting):.1f}")
print(f"the bare line at epoch {later}: {1 - 0.01 * later:.1f}")
print(f"ε at epoch {later}: {linear(later):.1f}")

assert linear(meeting - 1) > linear(meeting) == linear(later)

# %% [markdown]
# Suppose that you train for 100 epochs. **Find two quite different schedules under which the teacher
# supplies about three quarters of all the tokens.** Which of them leaves the model better prepared
# for ε = 0?

# %%
epochs = np.arange(100)


def one_schedule(rate, floor):
    epsilon = linear(epochs, rate, floor)
    title = (
        f"The teacher supplies {epsilon.mean():.0%} of the tokens, and {epsilon[-1]:.0%} at the end"
    )
    return schedule_curves(title, epochs, {"linear": epsilon})


explore(one_schedule, rate=slider("rate", 0.02, 0, 0.05, 0.001), floor=slider("floor", 0.3))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# One is a slow fall with a low floor (rate 0.005, floor 0). Another is a quick fall to a high floor
# (rate 0.05, floor 0.75). The slow one ends nearer to the conditions of use, and spends the model's
# own tokens late, when its mistakes look like those that it will really make. Whether that gives a
# better model is a matter for experiment, and lesson 12 runs one.
#
# </details>
#
# ### Exercise: another line
#
# *By hand · 2 minutes · 1 point.* A schedule is $\varepsilon(k) = \max(0.2,\; 1 - 0.025\,k)$. Set
# `floor_epoch` to the first epoch at which it is on its floor.

# %% answer="floor_epoch"
### BEGIN SOLUTION
# It has 0.8 to fall, at 0.025 an epoch.
floor_epoch = 0.8 / 0.025
### END SOLUTION

# %% check="floor_epoch" points=1
course.check("floor_epoch")
### BEGIN HIDDEN TESTS
course.mark("floor_epoch", equals=32)
### END HIDDEN TESTS

# %% [markdown]
# ### Exercise: wait before you start
#
# *Code · 6 minutes · 2 points.* Write `warm_epsilon`, which returns ε for one epoch `k`. It is 1 up to
# and including epoch `warm_up`. After that it falls by `rate` each epoch, but never below `floor`.


# %% answer="warm_epsilon"
def warm_epsilon(k, warm_up, rate, floor):
    ### BEGIN SOLUTION
    # The decay's own clock starts when the warm-up ends, and is never negative.
    epochs_of_decay = max(0, k - warm_up)
    return max(floor, 1 - rate * epochs_of_decay)
    ### END SOLUTION


# %% check="warm_epsilon" points=2
course.check("warm_epsilon")
### BEGIN HIDDEN TESTS
course.mark("warm_epsilon", k=17, warm_up=10, rate=0.03, floor=0.25)
course.mark("warm_epsilon", k=4, warm_up=10, rate=0.03, floor=0.25)
course.mark("warm_epsilon", k=80, warm_up=10, rate=0.03, floor=0.25)
### END HIDDEN TESTS

# %% [markdown]
# ## Three shapes
#
# Bengio and colleagues, who proposed scheduled sampling in 2015 (arXiv 1506.03099), offered three
# shapes of decay. In our letters:
#
# | shape | $\varepsilon(k)$ | you choose |
# |---|---|---|
# | linear | $\max(\text{floor},\; 1 - \text{rate} \cdot k)$ | the rate and the floor |
# | exponential | $b^{\,k}$ | a base $b$ just below 1 |
# | inverse sigmoid | $d \,/\, (d + e^{k/d})$ | a delay $d$ of at least 1 |
#
# The clock $k$ need not count epochs. In unit 2 it counts updates of the weights.

# %%
course.forecast("teacher-at-the-end")

# %% [markdown]
# Check your forecast. Then move the sliders: **which shapes can reach ε = 0 exactly, and which does
# not start at exactly 1?**


# %%
def three_shapes(rate, base, delay):
    shapes = {
        "linear": linear(epochs, rate, floor=0),
        "exponential": base**epochs,
        "inverse sigmoid": delay / (delay + np.exp(epochs / delay)),
    }
    last = ", ".join(f"{name} {epsilon[-1]:.2f}" for name, epsilon in shapes.items())
    return schedule_curves(f"ε at the end: {last}", epochs, shapes)


explore(
    three_shapes,
    rate=slider("linear: rate", 0.012, 0, 0.05, 0.001),
    base=slider("exponential: base", 0.983, 0.9, 1, 0.001),
    delay=slider("inverse sigmoid: delay", 15, 1, 30, 1),
)

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Only the line reaches 0; the other two come ever closer. The inverse sigmoid starts at
# $d/(d+1)$, so with a small delay the teacher is partly gone from the first epoch.
#
# </details>
#
# ### Exercise: aim an exponential
#
# *Code · 4 minutes · 2 points.* Nobody has a feeling for a base of 0.983. It is easier to say where
# you want to be. Write `base_for`, which returns the base at which exponential decay reaches
# `epsilon` at epoch `k`.


# %% answer="base_for"
def base_for(epsilon, k):
    ### BEGIN SOLUTION
    # base ** k = epsilon, so the base is the k-th root of epsilon.
    return np.power(epsilon, 1 / k)
    ### END SOLUTION


# %% check="base_for" points=2
course.check("base_for")
### BEGIN HIDDEN TESTS
course.mark("base_for", epsilon=0.2, k=7)
course.mark("base_for", epsilon=0.05, k=30)
### END HIDDEN TESTS

# %% [markdown]
# ## Self-test

# %%
course.self_test("06-schedules")

# %% [markdown]
# ## Three lines to remember
#
# - A schedule starts near ε = 1 and lowers it as the model improves.
# - A floor is a `max`. A line reaches it at epoch (1 − floor) / rate.
# - Whatever the schedule, the model is used at ε = 0.
#
# Next: [07 · Test yourself](07-self-test.ipynb).
