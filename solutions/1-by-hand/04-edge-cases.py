# %% [markdown]
# # 04 · Edge cases
#
# **What happens with the shortest output, and with the smallest probability?**
#
# Extremes test whether you understand a formula, and they are where code breaks. You will work
# both, and write a loss that does not break. The lesson takes about <!--time 04-->30 minutes<!---->.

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
# *Case E of the matrix: T = 1.* A model answers a question with a single token, YES, and gives it
# $p = 0.6$. As before, we do not score the end token.

# %% forecast="one-token"
MultipleChoice(
    "True or false: the loss of this output depends on ε.",
    right=2,
    choices=[
        (
            "True",
            "ε chooses between two previous tokens. Here there is no previous token to choose.",
        ),
        (
            "False",
            "The only input is the start token, whatever the coin says. Exposure bias needs a history.",
        ),
    ],
)

# %% [markdown]
# **1. List what each run is fed,** because the inputs are all that ε can change.
#
# **2. Score each run** on the true token. Suppose that the model's own draw was NO.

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
# *By hand · 4 minutes · 1 point.* Another model gives the true word $p = 0.7$, but draws a wrong
# one. It gives the end token $p = 0.95$ after the true word, and $p = 0.4$ after the wrong one. Set
# `gap_with_end` to the loss gap over both steps.

# %% answer="gap_with_end"
### BEGIN SOLUTION
# Step 1 costs the same in both runs and cancels. Step 2: self-fed loss minus forced loss.
# By hand: 0.916 - 0.051 = 0.865
gap_with_end = -np.log(0.4) + np.log(0.95)
### END SOLUTION

# %% spec="gap_with_end" points=1
Exercise(
    given={"p_forced": [0.7, 0.95], "p_self_fed": [0.7, 0.4]},
    hints=[
        (
            "How many steps are there?",
            "Two: the word, then the end token. Write down each run's two probabilities.",
        ),
        (
            "Which step makes the gap?",
            "The first step is the same in both runs, so it cancels. Take the second step's self-fed loss minus its forced loss.",
        ),
    ],
    mistakes=[
        *mistakes.IN_A_GAP,
        Mistake(
            lambda forced, own: 0,
            "The gap is 0 only while the end token is left out. Here it is scored, and its step reads the word before it.",
        ),
        Mistake(lambda forced, own: -np.log(own[1]), mistakes.NO_BASELINE),
        Mistake(lambda forced, own: forced.prod() - own.prod(), mistakes.GAP_OF_PROBABILITIES),
        Mistake(
            lambda forced, own: -np.log(forced.prod()),
            "This is the forced loss alone. The gap is the self-fed loss minus this.",
        ),
        Mistake(
            lambda forced, own: np.log(forced.prod() / ((1 - own[0]) * own[1])),
            "Step 1 is scored on the true word in both runs, whichever word was drawn. So it costs the same in both.",
        ),
    ],
    also_right=0.916 - 0.051,
    tolerance=0.0011,
)

# %% [markdown]
# ## Example 6: a probability near zero
#
# *Case F: p → 0.* Deep in a cascade, a model is all but certain of the wrong token. It gives the
# true one $p = 10^{-4}$, which Python writes as `1e-4`. That is far up the left of the red curve.

# %% forecast="tiny-p"
MultipleChoice(
    "Roughly, what is the loss?",
    right=2,
    choices=[
        ("About 1", "That is the limit of 1 − p. The curve −log p passes 1 already at p = 0.37."),
        (
            "About 9",
            "Each factor of ten costs the same 2.3 nats, and there are four of them. The curve has no ceiling, but it climbs slowly.",
        ),
        (
            "Infinite",
            "Only p = 0 itself costs infinity. Any positive p, however small, has a finite loss.",
        ),
    ],
)

# %% [markdown]
# <details><summary>Made your forecast? Open the working</summary>
#
# **1. Pull out the exponent,** since $\log a^n = n \log a$. So $-\log 10^{-4} = 4 \log 10$.
#
# </details>

# %%
loss = 4 * np.log(10)
print(f"loss at p = 1e-4: {loss:.3f}")

# %% [markdown]
# **2. Go to the limit,** because a computer will: a small enough probability rounds to 0. An update
# nudges each weight downhill on the loss. The slope of the loss against a weight is called the
# **gradient**, and here it is a product of two slopes: how steep the red curve is, times how much
# the weight moves $p$. At $p = 0$ the first is infinite. The second is 0, because a $p$ that has
# rounded to 0 stays there after a small nudge. Their product is `nan`, "not a number", and it ruins
# every weight that it touches.

# %%
p = np.float64(0)
with np.errstate(all="ignore"):  # numpy would warn us, with good reason
    print("limit as p → 0:", -np.log(p))
    print("gradient, infinity times 0:", np.inf * 0)

# %% [markdown]
# **3. Keep $p$ away from 0.** There are two common ways, and both use a tiny number $\eta$
# (eta), the *floor*. **Clamping** raises $p$ to the floor if it is below: $-\log \max(p, \eta)$.
# The other way adds the floor to every $p$: $-\log(p + \eta)$.

# %%
floor = 1e-9
clamped = -np.log(max(p, floor))
print(f"clamped at 1e-9: {clamped:.2f}")
print(f"with 1e-9 added: {-np.log(p + floor):.2f}")

# %% [markdown]
# **Verify.** Going back from the rounded loss in part 1 should return the $p$ that we began with,
# and the clamped loss should be finite.

# %%
print(f"round trip: {np.exp(-round(loss, 3)):.4f}")

assert np.isclose(loss, -np.log(1e-4)) and np.isfinite(clamped)

# %% [markdown]
# Move the floor. **Left of it, how does the loss change when the model gets a little better?**


# %%
def clamp(exponent):
    return plots.clamped_curve(floor=10.0**exponent)


explore(clamp, exponent=slider("floor = 10 to the", -9, low=-13, high=-1, step=1))

# %% [markdown]
# ### Exercise: clamp a sequence
#
# *By hand · 4 minutes · 1 point.* Three steps have $p = 0.5$, $10^{-12}$ and $10^{-3}$. Each $p$ is
# clamped at a floor of $10^{-6}$. Set `clamped_total` to the total loss.

# %% answer="clamped_total"
### BEGIN SOLUTION
# Only the middle p is below the floor, and becomes 1e-6. Each factor of ten costs 2.3026.
# By hand: 0.693 + 6 × 2.3026 + 3 × 2.3026 = 21.416
clamped_total = -np.log([0.5, 1e-6, 1e-3]).sum()
### END SOLUTION

# %% spec="clamped_total" points=1
Exercise(
    given={"p": [0.5, 1e-12, 1e-3], "floor": 1e-6},
    hints=[
        (
            "What does the clamp change?",
            "Only a p that is below the floor. It is raised to the floor, and the others stay.",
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
            "This leaves out the floor. A value that would fall below it is replaced by it.",
        ),
        Mistake(lambda p, floor: mistakes.clamped_total(p, floor) / len(p), mistakes.MEAN_FOR_SUM),
        Mistake(
            lambda p, floor: -np.log(p[p > floor]).sum(),
            "This drops the step that is below the floor. It still counts, with the floor as its p.",
        ),
        Mistake(
            lambda p, floor: -np.log([p[0], floor, floor]).sum(),
            "Either the third step is clamped too, or the floor is the example's. Only a p that is below this exercise's floor is replaced.",
        ),
        Mistake(lambda p, floor: -np.log(np.maximum(p, floor).sum()), mistakes.LOG_OF_SUM),
        Mistake(
            lambda p, floor: -np.log([p[0], 10 * floor, 10 * p[2]]).sum(),
            "The small numbers are ten times too large. In Python 10⁻⁶ is `1e-6`, and `10e-6` is ten times that.",
        ),
    ],
    also_right=0.693 + 6 * 2.3026 + 3 * 2.3026,
    tolerance=0.005,
)

# %% [markdown]
# **Look closer.** A clamp makes the loss finite, but also flat, so the model learns nothing from
# its worst mistakes. Libraries do better. A model's raw output is one score $z_i$ for each token,
# called a **logit**. **Softmax** turns the scores into probabilities: take $e^{z}$ of each, and
# divide by their total, which is written $\sum_j e^{z_j}$. Now take $-\log$ of the true token's
# probability:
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
print("1e-9 as a float16:", np.float16(1e-9))

# %% [markdown]
# With the clamp the slope is 0: $p$ is below the floor before and after the nudge, so the loss does
# not move, and the model learns nothing. Log-softmax keeps a slope of −1. The last line is one more
# reason not to trust a floor. To save memory, large models keep their numbers in 16 bits, and in
# one common format the floor itself rounds to 0.
#
# ### Exercise: a loss that does not break
#
# *Code, harder · 6 minutes · 2 points.* Write `loss_from_logits`. It takes a numpy array with any
# number of logits, and the index of the true token. It returns the exact loss, with no clamp, even
# when the logits are as large as 1000 or as small as −1000, where `np.exp` gives infinity or 0.
# Subtracting the same number from every logit changes no probability. Which number makes every
# `np.exp` safe?


# %% answer="loss_from_logits"
def loss_from_logits(logits, true_index):
    ### BEGIN SOLUTION
    # Shifting all logits changes no probability, and after this shift exp is at most 1.
    shifted = logits - logits.max()
    # -log(exp(z) / sum) = log(sum) - z, so the tiny probability is never formed.
    return np.log(np.exp(shifted).sum()) - shifted[true_index]
    ### END SOLUTION


# %% spec="loss_from_logits" points=2
EXP_OVERFLOW = Advice(
    "This works for small logits, but here `exp` leaves the range of a float and the result is inf or NaN. The true loss is finite.",
    see="Example 6: a probability near zero",
)
FAR_APART_LOGITS = Advice(
    "Nearly: large logits work now, but not ones that are far apart. Either `exp` still gets a large number, or you form a probability that rounds to 0 before its log is taken.",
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
            "Write the right-hand side of the formula with `np.exp(logits).sum()`, and see which case the check stops at.",
        ),
        (
            "I get inf or NaN for large logits",
            "`np.exp(1000)` is too large for a float. Adding one number to every logit changes no probability, so subtract the largest logit from all of them first.",
        ),
        (
            "I still get inf",
            "Do not form the probability and then take its log: it can round to 0. Keep the two terms of the formula apart.",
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
            "The logits inside the sum are shifted, but the true token's is not. Shift all of them alike.",
        ),
        Mistake(
            lambda *given: min(loss_from_logits(*given), -np.log(1e-9)),
            "This clamps the probability, so the loss stops at a cap. From the logits you can have the exact value.",
        ),
        Mistake(
            lambda logits, _: loss_from_logits(logits, logits.argmax()), mistakes.FAVOURITE_TOKEN
        ),
        Mistake(lambda *given: np.exp(-loss_from_logits(*given)), mistakes.NO_LOG),
        Mistake(
            lambda logits, index: logits.max() - logits[index],
            "This leaves out the log of the sum of the exponentials, which is what makes the probabilities add up to 1.",
        ),
        Mistake(
            lambda logits, index: -logits[index],
            "A logit is not yet a log-probability. The other logits count too, through the softmax.",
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
        "A model answers each question with one token, and only that token is scored. It does badly at inference. Could exposure bias be the cause?",
        right=3,
        choices=[
            (
                "Yes, if it was trained at ε = 1",
                "At T = 1, training at ε = 1 and at ε = 0 are the very same computation.",
            ),
            (
                "No, unless it samples its answer",
                "A bad draw is an error, but no later step reads it back.",
            ),
            ("No, however it decodes", "It is never fed a token of its own."),
        ],
    ),
    MultipleChoice(
        "With p clamped at 1e-9, what does training do about a true token whose p is 1e-12?",
        right=1,
        choices=[
            (
                "Nothing",
                "The clamped loss is flat there. A small change of the weights does not move it, so the gradient is zero.",
            ),
            (
                "It pushes hard, since the loss is large",
                "Training follows the slope of the loss, not its height.",
            ),
            (
                "It breaks down with NaN",
                "That is what the clamp prevents. The trouble that it brings is quieter.",
            ),
        ],
    ),
    MultipleChoice(
        "Why do libraries compute the loss straight from the logits?",
        right=2,
        choices=[
            (
                "It gives a smaller loss than clamping does",
                "It can be larger than the clamped loss, as it was above. It is the exact value.",
            ),
            (
                "Nothing can round to 0 on the way",
                "The tiny probability is never formed. The loss stays finite and exact, and keeps its slope.",
            ),
            (
                "Logits are already probabilities",
                "Logits can be any numbers, negative ones too. Softmax makes probabilities of them.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Exposure bias needs a history: a step that is fed only the start token has no gap.
# - Each factor of ten in $p$ costs the same, and $p = 0$ costs infinity.
# - A clamp hides that infinity and the gradient with it. Compute the loss from the logits.
#
# ## Further reading
#
# - Goodfellow, Bengio and Courville (2016), *Deep Learning*, section 4.1, on overflow, underflow
#   and a softmax that survives both.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
