# %% [markdown]
# # 06 · Schedules
#
# **How can we reduce teacher forcing gradually during training?**
#
# A **schedule** is a rule that sets ε at each moment of training. You will calculate with
# schedules, and design your own. The lesson takes about <!--time 06-->35 minutes<!---->.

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
# *Case H.* At ε = 1, a model never practises after its own errors. At ε = 0, an untrained model
# reads mostly wrong tokens, and learns little from them. **Scheduled sampling** therefore starts at
# ε = 1, and lowers ε during training. The task is easiest at ε = 1, and then becomes harder. A
# training plan that goes from easy to hard is called a **curriculum**.
#
# In one **epoch**, training uses every example once. We number the epochs $k$ = 0, 1, 2 and so on.
# In this schedule, ε falls at a *rate* of 0.01 per epoch. It never goes below 0.5, which is its
# *floor*:
#
# $$\varepsilon(k) = \max(0.5,\; 1 - 0.01\,k).$$

# %% forecast="floor-epoch"
MultipleChoice(
    "At which epoch does ε first reach its floor?",
    right=2,
    choices=[
        ("25", "At epoch 25, ε has fallen by only 0.25."),
        ("50", "ε must fall by 0.5, and it falls by 0.01 per epoch."),
        (
            "100",
            "Without a floor, the line would reach 0 at epoch 100. It reaches the floor earlier.",
        ),
    ],
)

# %% [markdown]
# <details><summary>Open the calculation after your forecast</summary>
#
# **1. Find where the line meets the floor,** by solving $1 - 0.01\,k = 0.5$.
#
# **2. Find ε at another epoch,** such as 30. Calculate $1 - 0.01 \times 30$, and compare it with
# the floor. The larger number is ε.
#
# </details>


# %%
def linear(k, rate=0.01, floor=0.5):
    return np.maximum(floor, 1 - rate * k)


meeting = round((1 - 0.5) / 0.01)
print(f"first epoch at the floor: {meeting}")
print(f"ε at epoch 30: {linear(30):.2f}")

# %% [markdown]
# **Verify.** At epochs 50 and 60, ε must equal the floor. The output also shows the *bare line*,
# which is $1 - 0.01\,k$ without a floor.

# %%
later = meeting + 10
print(f"ε at epoch {meeting}: {linear(meeting):.1f}")
print(f"the bare line at epoch {later}: {1 - 0.01 * later:.1f}")
print(f"ε at epoch {later}: {linear(later):.1f}")

assert linear(meeting - 1) > linear(meeting) == linear(later)

# %% [markdown]
# Suppose that you train for 100 epochs. **Find two very different schedules in which about 75% of
# all inputs are true tokens.** Which schedule ends nearer to ε = 0?

# %%
epochs = np.arange(100)


def one_schedule(rate, floor):
    epsilon = linear(epochs, rate, floor)
    title = f"True tokens: {epsilon.mean():.0%} of all inputs, {epsilon[-1]:.0%} in the last epoch"
    return plots.schedule_curves(title, epochs, {"linear": epsilon})


explore(one_schedule, rate=slider("rate", 0.02, 0, 0.05, 0.001), floor=slider("floor", 0.3))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# One schedule falls slowly (rate 0.005, floor 0). Another falls quickly to a high floor (rate 0.05,
# floor 0.75). The slow schedule ends nearer to ε = 0, so its last epochs are more like inference.
# But only an experiment can show which schedule gives the better model. Lesson 12 shows how to run
# such an experiment.
#
# </details>
#
# ### Exercise: another line
#
# *By hand · 4 minutes · 1 point.* A schedule is $\varepsilon(k) = \max(0.2,\; 1 - 0.025\,k)$. Set
# `floor_epoch` to the first epoch at which ε equals its floor.

# %% answer="floor_epoch"
### BEGIN SOLUTION
# ε must fall by 0.8, and it falls by 0.025 per epoch.
floor_epoch = 0.8 / 0.025
### END SOLUTION

# %% spec="floor_epoch" points=1
Exercise(
    given={"rate": 0.025, "floor": 0.2},
    hints=[
        ("Where do I start?", "Set 1 − 0.025 k equal to the floor, and solve for k."),
        (
            "How far does ε fall?",
            "ε falls from 1 to the floor. Divide that distance by the rate. To check your answer, put your k into the formula of the schedule.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_FLOOR_EPOCH,
        Mistake(
            lambda rate, floor: (1 + floor) / rate,
            "A plus or minus sign is wrong. Set 1 − rate × k equal to the floor, and solve for k.",
        ),
        Mistake(
            lambda rate, floor: (1 - floor) * rate,
            "Your answer multiplies by the rate. To find how many epochs ε needs to reach the floor, divide by the rate.",
        ),
    ],
    also_right=32,
)

# %% [markdown]
# ### Exercise: wait before you start
#
# *Code · 6 minutes · 2 points.* A *warm-up* is a first period of training in which ε stays at 1.
# Write `warm_epsilon`, which returns ε for one epoch `k`. If `k <= warm_up`, return 1. After that, ε
# falls by `rate` each epoch, but never below `floor`.


# %% answer="warm_epsilon"
def warm_epsilon(k, warm_up, rate, floor):
    ### BEGIN SOLUTION
    # Count the epochs since the warm-up ended. During the warm-up, this count is 0.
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
            "Count the epochs from the end of the warm-up to epoch k. Then use that count in place of k in a formula like the one in example 8.",
        ),
        (
            "My ε is above 1 at the start",
            "`k - warm_up` is negative during the warm-up. `max(0, ...)` replaces a negative number with 0.",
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
            "Your ε keeps falling below the floor. When ε reaches the floor, it should stay there.",
        ),
        Mistake(
            lambda k, w, rate, floor: max(floor, 1 - rate * (k - w)),
            "During the warm-up, your ε is above 1, which is impossible for a probability. ε should stay at 1.",
        ),
        Mistake(
            lambda k, w, r, floor: max(floor, 1 - r * k) if k > w else 1,
            "After the warm-up, your ε drops suddenly, as if it had been falling since epoch 0. Count the epochs from the end of the warm-up.",
        ),
        Mistake(
            lambda k, w, rate, floor: max(floor, (1 - rate) ** max(0, k - w)),
            "Your code multiplies ε by a factor in each epoch. Here ε should fall by the same amount, `rate`, in each epoch.",
        ),
        Mistake(
            lambda k, w, rate, floor: max(floor, 1 - rate) if k > w else 1,
            "Your ε falls only once. It should fall by `rate` in every epoch after the warm-up.",
        ),
    ],
    also_right=warm_epsilon_another_way,
)

# %% [markdown]
# ## Three shapes
#
# The fall of ε is also called its *decay*. Bengio and colleagues proposed scheduled sampling in
# 2015, with three shapes of decay:
#
# | shape | $\varepsilon(k)$ | you choose |
# |---|---|---|
# | linear | $\max(\text{floor},\; 1 - \text{rate} \cdot k)$ | the rate and the floor |
# | exponential | $b^{\,k}$ | a base $b$ just below 1 |
# | S-shaped, which the paper calls *inverse sigmoid* | $d \,/\, (d + e^{k/d})$ | a delay $d \ge 1$. With a larger $d$, ε begins to fall later |
#
# In unit 2, $k$ counts updates instead of epochs.

# %% forecast="teacher-at-the-end"
MultipleChoice(
    "We set all three schedules to reach ε = 0.5 near epoch 40. The linear schedule has a floor of 0. Which schedule has the highest ε after 100 epochs?",
    right=2,
    choices=[
        (
            "Linear",
            "The linear schedule falls by 0.5 in 40 epochs, so it reaches 0 after 40 more epochs.",
        ),
        (
            "Exponential",
            "The exponential schedule halves ε every 40 epochs. At the start, it falls faster than the other two schedules. But at the end, it has the highest ε.",
        ),
        (
            "Inverse sigmoid",
            "The inverse sigmoid stays near 1 at first. It must then fall steeply to reach 0.5 near epoch 40, and it soon comes close to 0.",
        ),
    ],
)

# %% [markdown]
# Check your forecast. Then move the sliders. **Which shapes can reach exactly ε = 0? Which shape
# does not start at exactly 1?**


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
# Only the linear schedule reaches 0. The other two come very close to 0, so the figure may show
# 0.00, but they never reach it. The inverse sigmoid starts at $d/(d+1)$, which is clearly below 1
# when the delay is small.
#
# </details>
#
# ### Exercise: choose the base
#
# *Code · 5 minutes · 2 points.* You want an exponential schedule to reach the value `epsilon` at
# epoch `k`. Write `base_for`, which returns the base that this schedule needs.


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
            "Start on paper. The base to the power k must equal epsilon. Solve this equation for the base.",
        ),
        (
            "How do I take a k-th root?",
            "Write `x ** (1 / k)`. You need the brackets, because `x ** 1 / k` is x divided by k.",
        ),
    ],
    mistakes=[
        Mistake(lambda epsilon, k: (1 - epsilon) ** (1 / k), mistakes.EPSILON_SWAPPED),
        Mistake(lambda epsilon, k: epsilon ** (1 / (k + 1)), mistakes.EPOCH_OFF_BY_ONE),
        Mistake(lambda epsilon, k: epsilon**1 / k, mistakes.POWER_BRACKETS),
        Mistake(
            lambda epsilon, k: epsilon**k,
            "Your code raises ε to the power k. But the base to the power k must equal ε, so take the k-th root of ε.",
        ),
        Mistake(
            lambda epsilon, k: 1 - (1 - epsilon) / k,
            "Your code makes ε fall by the same amount in each epoch, like a linear schedule. Exponential decay multiplies ε by the base in each epoch.",
        ),
        Mistake(
            lambda epsilon, k: np.log(epsilon) / k,
            "Your result is the logarithm of the base. Take its exponential to get the base.",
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
                "An untrained model writes mostly wrong tokens",
                "The model first learns the task from true prefixes. The model reads its own errors only later in training. By then, these errors are similar to the errors that it will make at inference.",
            ),
            (
                "The loss is not defined at small ε",
                "The loss is defined for any ε. Each step's loss uses the probability of the true token. It does not matter which token the step was fed.",
            ),
            (
                "The model will be used at ε = 1 after training",
                "A trained model is used at ε = 0, because nobody knows the true tokens at inference.",
            ),
        ],
    ),
    MultipleChoice(
        "In one library, the setting `sampling_probability` is the probability of feeding the model's own token. You want ε = 0.9. Which value do you give this setting?",
        right=2,
        choices=[
            (
                "0.9",
                "With the value 0.9, the library would feed the model's own token nine times out of ten.",
            ),
            (
                "0.1",
                "The setting is the probability of feeding the model's own token, so it equals 1 − ε.",
            ),
            ("1 / 0.9", "That number is more than 1, so it cannot be a probability."),
        ],
    ),
    MultipleChoice(
        "Training ended with ε at its floor of 0.5. What is ε at inference?",
        right=3,
        choices=[
            (
                "0.5",
                "The floor applies only during training. Who would supply the true tokens at inference?",
            ),
            (
                "1",
                "ε = 1 needs the true output. If we had the true output, we would not need the model.",
            ),
            ("0", "Inference is always self-fed. The schedule applies only during training."),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A schedule is a curriculum: ε starts near 1, and falls during training.
# - A linear schedule reaches its floor at epoch (1 − floor) / rate.
# - Inference always uses ε = 0, whatever the schedule was.
#
# ## Further reading
#
# - Bengio et al. (2015, arXiv 1506.03099), *Scheduled Sampling for Sequence Prediction with
#   Recurrent Neural Networks*, section 2.4.
#
# The [glossary](glossary.md) explains the course's terms.
