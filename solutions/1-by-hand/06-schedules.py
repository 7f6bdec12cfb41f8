# %% [markdown]
# # 06 · Schedules
#
# **How do you take the teacher away without wrecking the lesson?**
#
# You will read a schedule for ε, solve it for the moment that it levels off, and design your own.
# The lesson takes about <!--time 06-->35 minutes<!---->.

# %%
import numpy as np

import course_utils as course
from course_utils import explore, plots, slider

course.keep_your_work()

# %% for_specs=true
import math

from course_utils.assess import Exercise, Mistake, MultipleChoice, mistakes

# %% [markdown]
# ## Example 8: a straight line with a floor
#
# *Case H of the matrix.* At ε = 1 the model never meets its own mistakes. At ε = 0 an untrained
# model meets almost nothing else. **Scheduled sampling** starts at ε = 1 and lowers it as training
# goes on. To train on an easy form of a task first, and on harder forms later, is called a
# **curriculum**.
#
# An **epoch** is one pass through the training data, and we count epochs $k$ from 0. This schedule
# falls at a *rate* of 0.01 an epoch, and never goes below a *floor* of 0.5:
#
# $$\varepsilon(k) = \max(0.5,\; 1 - 0.01\,k).$$

# %% forecast="floor-epoch"
MultipleChoice(
    "At which epoch does ε first reach its floor?",
    right=2,
    choices=[
        ("25", "By then it has fallen by only a quarter."),
        ("50", "It has 0.5 to fall, at 0.01 an epoch."),
        ("100", "That is where the bare line would reach 0. The floor stops it sooner."),
    ],
)

# %% [markdown]
# <details><summary>Made your forecast? Open the working</summary>
#
# **1. Solve the line for the floor,** because the `max` changes sides where the two are equal:
# $1 - 0.01\,k = 0.5$.
#
# **2. Read off any epoch,** say 30, by working out both sides and taking the larger.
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
# Suppose that you train for 100 epochs. **Find two quite different schedules under which the
# teacher supplies about three quarters of all the tokens.** Which of them leaves the model better
# prepared for ε = 0?

# %%
epochs = np.arange(100)


def one_schedule(rate, floor):
    epsilon = linear(epochs, rate, floor)
    title = (
        f"The teacher supplies {epsilon.mean():.0%} of the tokens, and {epsilon[-1]:.0%} at the end"
    )
    return plots.schedule_curves(title, epochs, {"linear": epsilon})


explore(one_schedule, rate=slider("rate", 0.02, 0, 0.05, 0.001), floor=slider("floor", 0.3))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# One is a slow fall with a low floor (rate 0.005, floor 0). Another is a quick fall to a high floor
# (rate 0.05, floor 0.75). The slow one ends nearer to the conditions of inference, and feeds the
# model its own tokens late in training, when its mistakes look like those that it will really make.
# Whether that gives a better model is a matter for experiment, and lesson 12 runs one.
#
# </details>
#
# ### Exercise: another line
#
# *By hand · 4 minutes · 1 point.* A schedule is $\varepsilon(k) = \max(0.2,\; 1 - 0.025\,k)$. Set
# `floor_epoch` to the first epoch at which it is on its floor.

# %% answer="floor_epoch"
### BEGIN SOLUTION
# It has 0.8 to fall, at 0.025 an epoch.
floor_epoch = 0.8 / 0.025
### END SOLUTION

# %% spec="floor_epoch" points=1
Exercise(
    given={"rate": 0.025, "floor": 0.2},
    hints=[
        ("Where do I start?", "Set the line equal to the floor, and solve for k."),
        (
            "How far does it fall?",
            "From 1 down to the floor. Divide that distance by the fall of one epoch, then put your k back into the line to check it.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_FLOOR_EPOCH,
        Mistake(
            lambda rate, floor: (1 + floor) / rate,
            "A sign has slipped. Set 1 − rate × k equal to the floor, and solve for k.",
        ),
        Mistake(
            lambda rate, floor: (1 - floor) * rate,
            "This multiplies by the rate. To find how many epochs the fall takes, divide by it.",
        ),
    ],
    also_right=32,
)

# %% [markdown]
# ### Exercise: wait before you start
#
# *Code · 6 minutes · 2 points.* Write `warm_epsilon`, which returns ε for one epoch `k`. It is 1 up
# to and including epoch `warm_up`. After that it falls by `rate` each epoch, but never below
# `floor`.


# %% answer="warm_epsilon"
def warm_epsilon(k, warm_up, rate, floor):
    ### BEGIN SOLUTION
    # The decay's own clock starts when the warm-up ends, and is never negative.
    epochs_of_decay = max(0, k - warm_up)
    return max(floor, 1 - rate * epochs_of_decay)
    ### END SOLUTION


# %% spec="warm_epsilon" points=2
def warm_epsilon_another_way(k, warm_up, rate, floor):
    return np.clip(1 - rate * (k - warm_up), floor, 1)


Exercise(
    cases=[{"k": k, "warm_up": 2, "rate": 0.1, "floor": 0.4} for k in (0, 2, 3, 6, 20)]
    + [{"k": 9, "warm_up": 5, "rate": 0.05, "floor": 0.1}],
    draw=lambda d: {
        "k": d.whole(0, 5 * d.size),
        "warm_up": d.whole(0, 6),
        "rate": d.number(0.02, 0.15),
        "floor": d.number(0, 0.5),
    },
    hidden=[
        {"k": 17, "warm_up": 10, "rate": 0.03, "floor": 0.25},
        {"k": 4, "warm_up": 10, "rate": 0.03, "floor": 0.25},
        {"k": 80, "warm_up": 10, "rate": 0.03, "floor": 0.25},
    ],
    hints=[
        (
            "Where do I start?",
            "Work out how many epochs of decay there have been by epoch k. Then use the schedule of example 8 on that number.",
        ),
        (
            "My ε is above 1 at the start",
            "`k - warm_up` is negative during the warm-up. `max(0, ...)` keeps it from going below zero.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda k, w, rate, floor: min(floor, 1 - rate * max(0, k - w)),
            mistakes.FLOOR_AS_CEILING,
        ),
        Mistake(
            lambda k, w, r, floor: min(floor, 1 - r * (k - w)) if k > w else 1,
            mistakes.FLOOR_AS_CEILING,
        ),
        Mistake(lambda *given: 1 - warm_epsilon(*given), mistakes.EPSILON_SWAPPED),
        Mistake(lambda k, *rest: warm_epsilon(k + 1, *rest), mistakes.EPOCH_OFF_BY_ONE),
        Mistake(lambda k, *rest: warm_epsilon(k - 1, *rest), mistakes.EPOCH_OFF_BY_ONE),
        Mistake(
            lambda k, w, rate, floor: 1 - rate * max(0, k - w),
            "This follows the line all the way down. Once it reaches the floor, ε should stay there.",
        ),
        Mistake(
            lambda k, w, rate, floor: max(floor, 1 - rate * (k - w)),
            "During the warm-up this gives an ε above 1, which is no probability. It should stay at 1.",
        ),
        Mistake(
            lambda k, w, r, floor: max(floor, 1 - r * k) if k > w else 1,
            "After the warm-up this jumps down, as if it had been falling since epoch 0. Count the decay from the end of the warm-up.",
        ),
        Mistake(
            lambda k, w, rate, floor: max(floor, (1 - rate) ** max(0, k - w)),
            "This multiplies ε by a factor each epoch. Here it falls by the same amount, `rate`, each time.",
        ),
        Mistake(
            lambda k, w, rate, floor: max(floor, 1 - rate) if k > w else 1,
            "This falls only once. It should fall by `rate` for each epoch since the warm-up.",
        ),
    ],
    also_right=warm_epsilon_another_way,
)

# %% [markdown]
# ## Three shapes
#
# Bengio and colleagues, who proposed scheduled sampling in 2015 (arXiv 1506.03099), offered three
# shapes of decay. (The *sampling* in the name is the coin. The model's own token may be sampled, or
# chosen greedily.) In our letters:
#
# | shape | $\varepsilon(k)$ | you choose |
# |---|---|---|
# | linear | $\max(\text{floor},\; 1 - \text{rate} \cdot k)$ | the rate and the floor |
# | exponential | $b^{\,k}$ | a base $b$ just below 1 |
# | inverse sigmoid | $d \,/\, (d + e^{k/d})$ | a delay $d$ of at least 1 |
#
# The clock $k$ need not count epochs. In unit 2 it counts updates of the weights.

# %% forecast="teacher-at-the-end"
MultipleChoice(
    "All three are set to pass ε = 0.5 near epoch 40, and the line's floor is 0. Which has the most teacher left at epoch 100?",
    right=2,
    choices=[
        ("Linear", "It lost one half in 40 epochs, so it loses the other half in 40 more."),
        (
            "Exponential",
            "It only halves again every 40 epochs. It is the quickest to start falling and the slowest to finish.",
        ),
        (
            "Inverse sigmoid",
            "It lingers near 1 at first, so it must be falling steeply by the time that it passes one half.",
        ),
    ],
)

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
    return plots.schedule_curves(f"ε at the end: {last}", epochs, shapes)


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
# *Code · 5 minutes · 2 points.* Nobody has a feeling for a base of 0.983. It is easier to say where
# you want to be. Write `base_for`, which returns the base at which exponential decay reaches
# `epsilon` at epoch `k`.


# %% answer="base_for"
def base_for(epsilon, k):
    ### BEGIN SOLUTION
    # base ** k = epsilon, so the base is the k-th root of epsilon.
    return np.power(epsilon, 1 / k)
    ### END SOLUTION


# %% spec="base_for" points=2
def base_for_another_way(epsilon, k):
    return math.exp(math.log(epsilon) / k)


Exercise(
    cases=[{"epsilon": 0.36, "k": 2}, {"epsilon": 0.1, "k": 5}, {"epsilon": 0.5, "k": 12}],
    draw=lambda d: {"epsilon": d.probability(), "k": d.size**2},
    hidden=[{"epsilon": 0.2, "k": 7}, {"epsilon": 0.05, "k": 30}],
    hints=[
        (
            "Where do I start?",
            "On paper: base to the power k must equal epsilon. Solve for the base.",
        ),
        (
            "How do I take a k-th root?",
            "`x ** (1 / k)`. Mind the brackets: `x ** 1 / k` is x divided by k.",
        ),
    ],
    mistakes=[
        Mistake(lambda epsilon, k: (1 - epsilon) ** (1 / k), mistakes.EPSILON_SWAPPED),
        Mistake(lambda epsilon, k: epsilon ** (1 / (k + 1)), mistakes.EPOCH_OFF_BY_ONE),
        Mistake(lambda epsilon, k: epsilon**1 / k, mistakes.POWER_BRACKETS),
        Mistake(
            lambda epsilon, k: epsilon**k,
            "This raises ε to the power k. You know the result of that power and want its base, so take a root.",
        ),
        Mistake(
            lambda epsilon, k: 1 - (1 - epsilon) / k,
            "This shares the fall equally among the epochs, as a line does. Exponential decay multiplies by the base each time.",
        ),
        Mistake(
            lambda epsilon, k: np.log(epsilon) / k,
            "This is the logarithm of the base. One step is missing: take its exponential.",
        ),
    ],
    also_right=base_for_another_way,
)

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Why start a schedule near ε = 1?",
        right=1,
        choices=[
            (
                "A beginner's own tokens are mostly noise",
                "It first learns the task on good prefixes, and meets its own mistakes once they look like real ones.",
            ),
            (
                "The loss is not defined at small ε",
                "It is defined for any ε: each step is scored on the true token, whatever it was fed.",
            ),
            (
                "The model will be used at ε = 1 once it is trained",
                "It is used at ε = 0. There is no teacher then.",
            ),
        ],
    ),
    MultipleChoice(
        "A library has a setting `sampling_probability`, the chance of feeding the model's own token. You want ε = 0.9. What do you set?",
        right=2,
        choices=[
            ("0.9", "That would feed the model's own token nine times out of ten."),
            ("0.1", "It counts the other side of the coin, 1 − ε."),
            ("1 / 0.9", "That is more than 1, so it cannot be a chance."),
        ],
    ),
    MultipleChoice(
        "Training ended with ε resting on a floor of 0.5. What is ε at inference?",
        right=3,
        choices=[
            ("0.5", "The floor belongs to training. Who would supply the true tokens afterwards?"),
            ("1", "That would need the true output, which is what we want the model for."),
            ("0", "Inference is always self-fed, whatever the schedule was."),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A schedule is a curriculum: it starts near ε = 1 and lowers it as the model improves.
# - A floor is a `max`. A line reaches it at epoch (1 − floor) / rate.
# - Whatever the schedule, inference runs at ε = 0.
#
# ## Further reading
#
# - Bengio et al. (2015, arXiv 1506.03099), *Scheduled Sampling for Sequence Prediction with
#   Recurrent Neural Networks*, section 2.4.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
