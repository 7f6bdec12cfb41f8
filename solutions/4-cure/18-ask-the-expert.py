# %% [markdown]
# # 18 · Ask the expert
#
# **After a model makes a mistake, who says what should come next?**
#
# In lesson 12, scheduled sampling fed a model its own tokens, and the model got much worse. Yet
# today's language models are often trained on their own outputs. You will find out when such
# training is safe, first with a car, then with captions and molecules. The lesson takes
# about <!--time 18-->95 minutes<!---->.

# %%
import copy

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

import course_utils as course
from course_utils import explore, models, plots, slider, yours_or_ours
from course_utils.models import PAD

course.keep_your_work()
torch.set_num_threads(1)  # a small network runs fastest on one core

# %% for_specs=true
from course_utils.assess import (
    THREE_DECIMALS,
    Advice,
    Exercise,
    Mistake,
    MultipleChoice,
    Wrong,
    mistakes,
)
from course_utils.assess.observing import trainable_loss

# %% [markdown]
# ## Teacher forcing for a car
#
# A car's **state** is three numbers: its distance from the middle of the road, its angle to the
# road, and how sharply the road bends. At each step, the driver chooses one of seven positions of
# the steering wheel. We call this choice a **turn**. An **expert** is a rule that gives the correct
# turn for any state.
#
# We record the expert's drives, and train a network to predict each turn from the car's state. This
# method is **behaviour cloning**, and we call the network the *clone*. Behaviour cloning is teacher
# forcing: a state is like a prefix, and a turn is like the next token.
#
# The road is in **fog**, which means that we add random noise to the state that the network sees.
# The expert sees the true state. The network is also fed the previous turn. After training, it
# drives by itself, and always takes its likeliest turn.

# %%
# demo: behaviour cloning. We record and train five times
road, clone = models.FoggyRoad(fog=0.08, seed=0), models.FogLearner(seed=0)
states = torch.empty((0, 7))  # the true state, the state seen in fog, and the previous turn
for _ in range(5):
    states = torch.cat([states, road.drive(road.expert).flatten(0, 1)])
    clone.fit(states, road.expert(states))

print(f"The expert stays within {states[:, 0].abs().max():.2f} of the middle. The edge is at 1.")
plots.cars_on_the_road(road.drive(clone, cars=20, steps=100), "The clone")

# %% [markdown]
# In fog, the clone sometimes makes a wrong turn. But why does every car leave the road? Here is a
# possible explanation. The expert always stays close to the middle. So the training data has no
# example of a car that is far from the middle and steers back. If this explanation is right, one
# error should lead to more errors. We will test that below.
#
# ## DAgger
#
# **DAgger** is short for *dataset aggregation*, which means that the data grows. We train a new
# network, called the *learner*, and let it drive by itself during training. The expert then gives
# the correct turn, or **label**, for each state that the learner reached. Each round has three
# parts:
#
# 1. Drive. The expert drives in the first round, and the newest learner drives in later rounds.
# 2. Ask the expert to label every state of that drive.
# 3. Train on the states and labels of all the rounds so far.
#
# ### Exercise: write DAgger
#
# *Code · 27 minutes · 3 points.* Write `dagger`. It runs `rounds` rounds, and returns the last
# learner. Each round calls `drive` once and `fit` once. A *driver* is a function that takes a state
# and returns a turn. Both `expert` and a learner are drivers.
#
# | call | returns |
# |---|---|
# | `drive(driver)` | the list of states that this driver passes through |
# | `expert(state)` | the correct turn for one state |
# | `fit(states, turns)` | a learner, trained on these two lists |


# %% answer="dagger"
def dagger(drive, expert, fit, rounds):
    ### BEGIN SOLUTION
    driver, states, turns = expert, [], []
    for _ in range(rounds):
        visited = drive(driver)
        states += visited
        # The learner chose the states, but the labels are always the expert's.
        turns += [expert(state) for state in visited]
        driver = fit(states, turns)
    return driver
    ### END SOLUTION


# %% spec="dagger" points=3
STILL_CLONING = Advice(
    "The expert drives in every round, which is behaviour cloning. After the first round, the learner that `fit` returned should drive."
)
OLD_LEARNER = Advice(
    "An old learner is driving. In each round, use the learner that the latest call of `fit` returned."
)
DATA_FORGOTTEN = Advice(
    "`fit` gets only the newest drive. Keep the states and turns of all the rounds, in lists that you make before the loop."
)
LISTS_OF_LISTS = Advice(
    "`fit` gets a list of lists, but it needs a single list of states. Use `+=` or `extend`, and not `append`."
)
OWN_LABELS = Advice(
    "Some states do not have the expert's turn as their label. A learner that is trained on its own turns only learns its own errors."
)
ROUND_COUNT = Advice(
    "Your code must call `drive` exactly `rounds` times, and `fit` exactly `rounds` times. The expert's own drive is the first round."
)
NOT_THE_LAST = Advice("Return the learner from the last call of `fit`.")


def observe_dagger(function, rounds):
    """A state is a number, and a driver's turn is a number that tells who chose it."""
    visited, drivers = [], []

    def expert(state):
        if isinstance(state, list):
            raise Wrong("`expert` takes one state at a time. Call it on each state of the drive.")
        return -state

    def drive(driver):
        if driver is not drivers[-1]:
            if not callable(driver):
                raise Wrong(
                    "`drive` takes a driver. Pass `expert` in the first round. In later rounds, pass the learner that `fit` returned."
                )
            raise Wrong(STILL_CLONING if driver is expert else OLD_LEARNER)
        visited.extend(range(len(visited) + 1, len(visited) + 4))
        return visited[-3:]

    def fit(states, turns):
        if any(isinstance(each, list) for each in [*states, *turns]):
            raise Wrong(LISTS_OF_LISTS)
        if sorted(states) != visited:
            raise Wrong(
                DATA_FORGOTTEN
                if set(states) < set(visited)
                else "Give `fit` the states of all the drives so far. Each state must appear exactly once."
            )
        if list(turns) != [-state for state in states]:
            raise Wrong(
                OWN_LABELS
                if len(turns) == len(states)
                else "`states` and `turns` should be equally long."
            )
        drivers.append(lambda state: 0)
        return drivers[-1]

    drivers.append(expert)
    last = function(drive, expert, fit, rounds)
    if (len(visited), len(drivers)) != (3 * rounds, 1 + rounds):
        raise Wrong(ROUND_COUNT)
    if last is not drivers[-1]:
        raise Wrong(NOT_THE_LAST)
    return "the last learner"


def dagger_with(drives=-1, labels=0, remembered=slice(None), flat=True, returns=-1):
    def loop(drive, expert, fit, rounds):
        drivers, data = [expert], []
        while len(data) < rounds:
            states = drive(drivers[min(drives, len(drivers) - 1)])
            data.append((states, list(map(drivers[labels], states))))
            sides = zip(*data[remembered], strict=True)
            drivers.append(fit(*(sum(side, []) if flat else list(side) for side in sides)))
        return drivers[returns]

    return loop


Exercise(
    cases=[{"rounds": 1}, {"rounds": 2}, {"rounds": 4}],
    hidden=[{"rounds": 5}],
    hints=[
        (
            "Where do I start?",
            "Before the loop, make two empty lists. Also make a variable for the driver, and set it to `expert`.",
        ),
        (
            "What happens in a round?",
            "Call `drive`, and add the new states to the first list. Add the expert's turn for each new state to the second list. Then call `fit`, and use its result as the next driver.",
        ),
    ],
    mistakes=[
        Mistake(dagger_with(drives=0), STILL_CLONING),
        Mistake(dagger_with(drives=1), OLD_LEARNER),
        Mistake(dagger_with(labels=-1), OWN_LABELS),
        Mistake(dagger_with(remembered=slice(-1, None)), DATA_FORGOTTEN),
        Mistake(dagger_with(flat=False), LISTS_OF_LISTS),
        Mistake(dagger_with(returns=-2), NOT_THE_LAST),
        Mistake(
            lambda drive, expert, fit, rounds: dagger(drive, expert, fit, rounds + 1), ROUND_COUNT
        ),
    ],
    also_right=dagger_with(),
    observe=observe_dagger,
)

# %% forecast="dagger-accuracy"
MultipleChoice(
    "We measure two things. Forced accuracy is how often a network chooses the correct turn while the expert drives. We also count the cars that leave the road when the network drives. With equal training, how will DAgger compare with the clone?",
    right=2,
    choices=[
        (
            "Better forced accuracy, and fewer cars leave the road",
            "Four fifths of DAgger's labels come from the learner's drives. Forced accuracy is measured only on the expert's drives.",
        ),
        (
            "Worse forced accuracy, and fewer cars leave the road",
            "Many of DAgger's labels teach the car to return to the middle of the road. Forced accuracy does not test that skill.",
        ),
        (
            "Worse forced accuracy, and more cars leave the road",
            "In lesson 12, scheduled sampling did make some models worse. But DAgger's labels are correct for the states that the learner reached.",
        ),
    ],
)

# %%
# demo: DAgger, with your loop
loop = yours_or_ours("dagger")
road, learner = models.FoggyRoad(fog=0.08, seed=0), models.FogLearner(seed=0)
student_driver = loop(
    lambda driver: list(road.drive(driver).flatten(0, 1)),
    road.expert,
    lambda states, turns: learner.fit(torch.stack(states), torch.stack(turns)),
    5,
)

drivers = {"the clone": clone, "DAgger": student_driver}
for name, driver in drivers.items():
    scores = models.score_in_fog(driver)
    print(
        f"{name:10} forced accuracy {scores['forced_accuracy']:.0%}, cars kept on the road {scores['on_road']:.0%}"
    )

# %% [markdown]
# The clone has the better forced accuracy, but all its cars leave the road. Does one error really
# lead to more errors? To find out, we let the expert drive for a while, and then a network takes
# over. We do this twice. The second time, we *plant* an error: just before the network takes over,
# we make one wrong turn on purpose. **Which driver recovers from the planted error?**

# %%
# demo: plant one error
plots.planted_error(
    {
        name: (models.wrong_turns(driver), models.wrong_turns(driver, plants_an_error=True))
        for name, driver in drivers.items()
    }
)

# %% [markdown]
# DAgger returns to its usual error rate within two steps. For the clone, one error makes the next
# error far more likely, which suggests **compounding**. But we would see the same result if the
# clone simply copied its previous turn. We test that below.
#
# We chose a fog of 0.08 because it shows the effect clearly. Move the slider to train both drivers
# again. **At which levels of fog does DAgger help?**


# %%
# demo: each move takes a few seconds
def test_drive(fog):
    trained = {
        "the clone": models.train_in_fog(fog),
        "DAgger": models.train_in_fog(fog, is_dagger=True),
    }
    drives = {
        name: models.FoggyRoad(fog, seed=1).drive(each, 20, 400) for name, each in trained.items()
    }
    return plots.cars_side_by_side(f"Fog of {fog:g}", drives)


explore(test_drive, fog=slider("fog", 0.08, 0, 0.16, step=0.02, on_release=True))

# %% [markdown]
# The next two figures show stored runs with five other seeds. The second figure compares DAgger
# with other methods. *Longer training* has ten times as much data and ten times as many updates.
# For the row *random turns*, we sometimes turn the wheel at random while the expert drives. The car
# then moves away from the middle, so the data shows how the expert steers back.

# %%
plots.fog_range()

# %%
plots.comparison("fog")

# %% [markdown]
# <details><summary>How to read the figure</summary>
#
# Longer training keeps no car on the road. Adding noise to the inputs does not help either. A clone
# that is not fed its previous turn also fails, so copying is not the whole cause.
#
# With random turns, the clone keeps most cars on the road, as DAgger does. Both methods supply
# **labels for the states that follow an error**.
#
# The page `docs/cures.md` has all the results.
#
# </details>
#
# ## Stale targets
#
# DAgger and scheduled sampling both train on the model's own prefixes, but their targets differ.
# Suppose that the reference caption is "red star and blue circle", and the model has written "blue
# circle and".
#
# | method | next target | reason |
# |---|---|---|
# | scheduled sampling | "blue" | It is the reference's fourth word. |
# | DAgger | "red" | The expert sees that the red star has not been named. |
#
# The target "blue" is **stale**: it was made for a different prefix. Did the harm in lesson 12 come
# from the model's own prefixes, or from stale targets?
#
# To find out, we use a simple expert for captions: *name any object that has not been named*. We
# train a model by teacher forcing, and then continue its training in different ways. We feed it
# either true prefixes or its own prefixes. We take the targets either from the reference or from
# the expert.

# %% forecast="stale-targets"
MultipleChoice(
    "After training on its own prefixes with the reference's targets, the model gets under 10% of its captions right. How many will be right if it trains on its own prefixes with the expert's targets?",
    right=3,
    choices=[
        ("Still under 10%", "That result would mean that the prefixes themselves did the harm."),
        (
            "About half",
            "Far more than half of the captions are right. The harm disappears completely.",
        ),
        (
            "About 90% or more",
            "The model does about as well as with teacher forcing. Its own prefixes did not cause the harm.",
        ),
    ],
)

# %%
plots.comparison("expert")

# %% [markdown]
# <details><summary>How to read the figure</summary>
#
# The model's own prefixes do great harm with the reference's targets, but are safe with the
# expert's targets. **Scheduled sampling's harm came from stale targets.** These runs do not show
# whether the expert's targets are better than longer training.
#
# </details>
#
# ## A large model teaches a small one
#
# For most tasks, no simple rule can be the expert. But a large model can give next-token
# probabilities after any prefix. Training a small **student** model to match a large **teacher**
# model is called **distillation**. If the student writes the prefixes itself, as in DAgger, the
# distillation is called **on-policy**.
#
# Let $p_v$ be the teacher's probability of a token $v$, and let $q_v$ be the student's probability.
# The **KL divergence** (Kullback–Leibler divergence) measures how much the two lists of
# probabilities differ. It is 0 only if they are equal. It has two versions, called *directions*.
# Each is a sum over the vocabulary:
#
# $$\text{forward: } \sum_v p_v \,(\log p_v - \log q_v) \qquad\qquad \text{reverse: } \sum_v q_v \,(\log q_v - \log p_v)$$
#
# The direction matters when the student is too small to match the teacher exactly. Suppose that two
# tokens are good and a third is bad. The student can *spread* its probability over all three, or
# *commit* to one good token.

# %% forecast="kl-direction"
MultipleChoice(
    "The teacher's probabilities are 0.49, 0.49 and 0.02. A student that spreads gives 1/3 to each token. A student that commits gives 0.96, 0.02 and 0.02. Which student has the lower reverse KL?",
    right=2,
    choices=[
        (
            "The student that spreads",
            "This student has the lower forward KL. In the reverse KL, each term is multiplied by the student's probability.",
        ),
        (
            "The student that commits",
            "The reverse KL grows a lot when the student gives a high probability to a bad token. The reverse KL also grows when the student gives a low probability to a good token. In this example, that second effect is smaller.",
        ),
        (
            "Neither, because the two values are equal",
            "The two students have different probabilities, and their divergences differ too. The next cell computes them.",
        ),
    ],
)

# %%
p = np.array([0.49, 0.49, 0.02])
for name, q in {
    "spreads": np.array([1, 1, 1]) / 3,
    "commits": np.array([0.96, 0.02, 0.02]),
}.items():
    print(f"{name}: forward {p @ np.log(p / q):.3f}, reverse {q @ np.log(q / p):.3f}")

# %% [markdown]
# <details><summary>What the numbers mean</summary>
#
# The forward KL is large when the student gives a low probability to a good token. So the forward
# KL prefers the student that spreads. That student writes varied outputs, but it sometimes writes
# the bad token.
#
# The reverse KL is large when the student gives a high probability to a bad token. So the reverse
# KL prefers the student that commits. That student writes fewer bad tokens, but its outputs are
# less varied.
#
# </details>
#
# ### Exercise: a divergence by hand
#
# *By hand · 4 minutes · 1 point.* The teacher's probabilities for three tokens are 0.7, 0.2 and
# 0.1. The student's probabilities are 0.4, 0.2 and 0.4. Set `reverse_kl` to the reverse KL
# divergence.

# %% answer="reverse_kl"
### BEGIN SOLUTION
# Each term is multiplied by the student's probability. The middle term is 0, since p = q there.
# By hand: 0.4 × (-0.560) + 0.4 × 1.386 = 0.331
reverse_kl = 0.4 * np.log(0.4 / 0.7) + 0.4 * np.log(0.4 / 0.1)
### END SOLUTION

# %% spec="reverse_kl" points=1
FORWARD_FOR_REVERSE = Advice(
    "Your answer is the forward KL. Each term of the reverse KL is q × (log q − log p), where q is the student's probability.",
    see="A large model teaches a small one",
)
KL_SIGN = Advice(
    "A KL divergence is never negative. Check the order of the subtraction. Each term of the reverse KL is q × (log q − log p).",
    see="A large model teaches a small one",
)

Exercise(
    given={"teacher": [0.7, 0.2, 0.1], "student": [0.4, 0.2, 0.4]},
    hints=[
        (
            "Where do I start?",
            "There is one term for each token. For the first token, q is 0.4 and p is 0.7.",
        ),
        (
            "One of my terms is negative",
            "A negative term is not a mistake. A term is negative whenever the student's probability is lower than the teacher's. The sum is never negative.",
        ),
    ],
    mistakes=[
        Mistake(lambda p, q: p @ np.log(p / q), FORWARD_FOR_REVERSE),
        Mistake(lambda p, q: q @ np.log(p / q), KL_SIGN),
        Mistake(lambda p, q: q @ np.log10(q / p), mistakes.LOG_BASE_10),
        Mistake(lambda p, q: q @ np.log2(q / p), mistakes.LOG_BASE_2),
        Mistake(lambda p, q: p @ np.log(q / p), KL_SIGN),
        Mistake(
            lambda p, q: np.mean(q * np.log(q / p)),
            "Your answer is the mean of the three terms. A divergence is their sum.",
        ),
        Mistake(
            lambda p, q: np.log(q / p).sum(),
            "The terms have no weights. Multiply each by the student's probability.",
        ),
        Mistake(
            lambda p, q: q @ abs(np.log(q / p)),
            "In your answer, the first term is positive. That term should be negative.",
        ),
        Mistake(
            lambda p, q: -q @ np.log(p),
            "Your answer has only the teacher's logs. Each term needs the student's log too.",
        ),
    ],
    also_right=-0.224 + 0.555,
    tolerance=2 * THREE_DECIMALS,
)

# %% [markdown]
# ### Exercise: the loss of distillation
#
# *Code · 15 minutes · 3 points.* Both models have read the same padded `tokens`, of shape (B, T).
# Their logits have the shape (B, T, V), for B rows, T positions and V possible tokens.
#
# Write `distillation_loss`. Compute the reverse KL at each position, and return its mean over the
# positions where `tokens` is not `PAD`. Return a tensor that keeps its gradient. The logits may be
# large, so get log-probabilities with `.log_softmax(dim=-1)`. Then `.exp()` gives the
# probabilities.


# %% answer="distillation_loss"
def distillation_loss(student_logits, teacher_logits, tokens):
    ### BEGIN SOLUTION
    log_q, log_p = student_logits.log_softmax(dim=-1), teacher_logits.log_softmax(dim=-1)
    divergences = (log_q.exp() * (log_q - log_p)).sum(dim=-1)  # (B, T)
    # The tokens are not targets here. They only show which positions are padding.
    return divergences[tokens != PAD].mean()
    ### END SOLUTION


# %% spec="distillation_loss" points=3
SLOPE_LOST = Advice(
    "The value is right, but its gradient is not. The gradient must pass through both the student's probabilities and their logs. Look for a call that stops the gradient, such as `.item()`, `.detach()`, `torch.no_grad()` or `torch.tensor(...)`."
)
LOG_AFTER_SOFTMAX = Advice(
    "When the logits are large, a probability can round to 0, and the log of 0 is not a finite number. Use `log_softmax`."
)


def observe_distillation(function, student_logits, teacher_logits, tokens):
    def loss_by(way):
        return lambda logits: way(logits, teacher_logits.float(), tokens.clone())

    loss = trainable_loss(loss_by(function), loss_by(distillation_loss), student_logits, SLOPE_LOST)
    if student_logits.max() > 100 and isinstance(loss, torch.Tensor) and not loss.isfinite().all():
        raise Wrong(LOG_AFTER_SOFTMAX)
    return loss


def terms(student, teacher, log=lambda logits: logits - logits.logsumexp(-1, keepdim=True)):
    return student.softmax(-1) * (log(student) - log(teacher))


def real_mean(table, tokens):
    return (table.sum(-1) * (tokens != PAD)).sum() / (tokens != PAD).sum()


def draw_both(d):
    tokens = d.targets()
    student, teacher = (d.table(d.logit, len(tokens), len(tokens[0]), 7) for _ in range(2))
    return {"student_logits": student, "teacher_logits": teacher, "tokens": tokens}


Exercise(
    cases=[
        {"student_logits": [[[0, 1, 0, 2]]], "teacher_logits": [[[0, 0, 3, 1]]], "tokens": [[2]]},
        {
            "student_logits": [[[0, 1, 2], [1, 0, 0]], [[2, 0, 1], [0, 3, 0]]],
            "teacher_logits": [[[1, 0, 3], [0, 0, 2]], [[0, 1, 1], [4, 0, 1]]],
            "tokens": [[1, 2], [2, PAD]],
        },
        {"student_logits": [[[0, 1, 120]]], "teacher_logits": [[[0, 2, 1]]], "tokens": [[2]]},
    ],
    draw=draw_both,
    hidden=[
        {
            "student_logits": [
                [[0.5, -1, 2, 0], [1, 1, 0, -2], [0, 2, 0, 1]],
                [[3, 0, 1, 1], [0, 0, -1, 2], [1, 2, 3, 0]],
            ],
            "teacher_logits": [
                [[2, 0, 0, 1], [0, -1, 3, 0], [1, 0, 2, 2]],
                [[0, 1, 2, 0], [2, 2, 0, 0], [-2, 0, 0, 3]],
            ],
            "tokens": [[3, 3, 2], [2, 0, 0]],
        },
        {"student_logits": [[[130, 0, 2]]], "teacher_logits": [[[1, 0, 3]]], "tokens": [[2]]},
    ],
    hints=[
        (
            "Where do I start?",
            "Make `log_q` from the student's logits and `log_p` from the teacher's. One more line then computes all the terms of the formula, as a tensor of shape (B, T, V).",
        ),
        (
            "Sum or mean?",
            "You need both. Sum over the vocabulary, `dim=-1`, to get one divergence for each position. Then remove the padding with `[tokens != PAD]`, and take the mean.",
        ),
    ],
    mistakes=[
        Mistake(lambda s, t, y: real_mean(terms(t, s), y), FORWARD_FOR_REVERSE),
        Mistake(lambda s, t, y: -real_mean(terms(s, t), y), KL_SIGN),
        Mistake(lambda s, t, y: terms(s, t).sum(-1).mean(), mistakes.PADDING_COUNTED),
        Mistake(
            lambda s, t, y: (terms(s, t).sum(-1) * (y != PAD)).mean(),
            mistakes.PADDING_IN_THE_DIVISOR,
        ),
        Mistake(
            lambda s, t, y: terms(s, t)[y != PAD].mean(),
            "Your answer also takes the mean over the vocabulary. A divergence is a sum over the vocabulary.",
        ),
        Mistake(
            lambda s, t, y: terms(s, t)[y != PAD].sum(),
            "Your answer is the sum over the positions, but the question asks for the mean.",
        ),
        Mistake(
            lambda s, t, y: real_mean(terms(s, t, torch.clone), y),
            "Your answer uses the logits as if they were log-probabilities. Apply `log_softmax` to them first.",
        ),
        Mistake(
            lambda s, t, y: real_mean(terms(s, t, lambda x: x.softmax(-1).log()), y),
            LOG_AFTER_SOFTMAX,
        ),
        Mistake(
            lambda s, t, y: (terms(s, t).sum(-1) * (y != PAD)).sum(1).div((y != PAD).sum(1)).mean(),
            mistakes.MEAN_OF_ROW_MEANS,
        ),
        Mistake(
            lambda s, t, y: terms(s, t)[y != PAD].sum() / len(y),
            "Your answer divides by the number of rows. Divide by the number of positions that are not padding.",
        ),
        Mistake(
            lambda s, t, y: real_mean(s.softmax(1) * (s.log_softmax(1) - t.log_softmax(1)), y),
            "Your answer applies the softmax over the positions. Apply it over the vocabulary, with `dim=-1`.",
        ),
        Mistake(
            lambda s, t, y: real_mean(t.softmax(-1) * (s.log_softmax(-1) - t.log_softmax(-1)), y),
            "Your answer multiplies each term by the teacher's probability. The reverse KL multiplies it by the student's probability.",
        ),
        Mistake(
            lambda s, t, y: real_mean(-s.softmax(-1) * t.log_softmax(-1), y),
            "Your answer has only the teacher's logs. Each term needs the student's log too.",
        ),
        Mistake(
            lambda s, t, y: real_mean(s.log_softmax(-1) - t.log_softmax(-1), y),
            "The terms have no weights. Multiply each by the student's probability.",
        ),
        Mistake(
            lambda s, t, y: real_mean(
                s.log_softmax(-1) * (s.log_softmax(-1) - t.log_softmax(-1)), y
            ),
            "Your answer multiplies each term by a log-probability. Use `.exp()` to get the student's probability, and multiply by that.",
        ),
        Mistake(
            lambda s, t, y: real_mean(terms(s, t, lambda x: x.softmax(-1)), y),
            "Your answer subtracts the probabilities. The formula subtracts their logs, so use `log_softmax`.",
        ),
        Mistake(
            lambda s, t, y: (
                (s.log_softmax(-1) - t.log_softmax(-1)).gather(2, y[..., None])[y != PAD].mean()
            ),
            "Your answer looks only at the token that was written. The divergence at a position is a sum over the whole vocabulary.",
        ),
        Mistake(lambda s, t, y: real_mean(terms(s, t), y * (y != 2)), mistakes.END_MASKED),
        Mistake(lambda *given: distillation_loss(*given).detach(), SLOPE_LOST),
    ],
    also_right=lambda s, t, y: real_mean(terms(s, t), y),
    convert=torch.tensor,
    observe=observe_distillation,
)

# %% [markdown]
# Our teacher is a stored model that writes molecules. The student is smaller, and starts with 500
# updates of teacher forcing. As in lesson 16, we count its valid samples and its novel samples.

# %%
# demo: about ten seconds
task, teacher = models.Molecules(), models.stored_model("teacher")
beginner = models.EncoderDecoder(task, width=32)
models.Trainer(task, beginner).train(500)


def report(name, model):
    scores = models.score_molecules(model, task)
    print(f"{name:22} valid {scores['valid']:.0%}, novel {scores['novel']:.0%}")


report("the teacher", teacher)
report("the student, before", beginner)

# %% [markdown]
# Compare the next loop with ordinary teacher forcing. **Where do the inputs and the targets come
# from now?**

# %%
# demo: about fifteen seconds
on_policy = True  # False uses true prefixes instead
loss_of = yours_or_ours("distillation_loss")
torch.manual_seed(0)
student = copy.deepcopy(beginner)
optimiser = torch.optim.Adam(student.parameters(), lr=0.005)

for update in course.progress(range(200)):
    batch = task.train.take(torch.randint(len(task.train), (64,)))
    tokens = batch.target
    if on_policy:
        own = models.generate(student, batch.source, task.max_length, choice="sample", seed=update)
        tokens = pad_sequence([torch.tensor(output) for output in own], batch_first=True)
    inputs = models.shift_right(tokens)
    with torch.no_grad():
        teacher_logits = teacher(batch.source, inputs)
    loss = loss_of(student(batch.source, inputs), teacher_logits, tokens)
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)  # limit the gradient's size
    optimiser.step()
report("the student, after", student)

# %% [markdown]
# <details><summary>The two changes</summary>
#
# The inputs are the student's own samples. The targets are the teacher's probabilities for each
# next token.
#
# </details>
#
# Our loop used both the student's own prefixes and the reverse KL. Which of the two helps? The next
# figure shows stored runs of all four combinations. We test each trained model at several
# temperatures, and keep the temperature that gives the largest number of novel molecules.
#
# Random strings can be novel too, so we also measure how similar the samples are to real molecules.
# We call this measure **likeness**. It compares the 3-grams (three tokens in a row) of the samples
# with those of real molecules.

# %% forecast="prefixes-or-kl"
MultipleChoice(
    "We start with distillation on true prefixes, with the forward KL. Which change clearly increases the number of novel molecules?",
    right=3,
    choices=[
        (
            "Using the student's own prefixes is enough",
            "With the forward KL, we measured no clear gain from the student's own prefixes.",
        ),
        (
            "Using the reverse KL is enough",
            "The reverse KL is much better at a temperature of 1. But when each model uses its best temperature, the forward KL does about equally well.",
        ),
        (
            "Both changes are needed together",
            "Together, the two changes raise the fraction of novel molecules by over ten percentage points. Neither change gives a clear gain alone.",
        ),
    ],
)

# %% [markdown]
# On-policy distillation is slow, because the student must write its samples. So the figure also has
# two rows with the word *longer*. They use true prefixes, and get at least as much time as
# on-policy distillation.

# %%
plots.comparison("distil")

# %% [markdown]
# <details><summary>How to read the results</summary>
#
# Start from the row *true prefixes, forward KL*. Each change adds little by itself. Both changes
# together give the largest number of novel molecules. But the two *longer* rows are only a few
# percentage points behind. Their molecules also have a higher likeness. So the better method
# depends on which measure matters to you.
#
# </details>
#
# ### Written answer: whose targets?
#
# *In words · 8 minutes · 2 points.* A colleague's model writes short programs, and chooses its own
# variable names. The colleague says: "Scheduled sampling made our model worse. On-policy
# distillation also trains on the model's own outputs, so it will fail too." Reply in four or five
# sentences.
#
# *Rubric.* One point for explaining how the targets differ, with an example from a program. One
# point for saying which comparison your colleague should run before choosing distillation.

# %% [markdown] written="whose_targets" points=2
# Both methods feed the model its own prefixes, but scheduled sampling keeps the reference's
# targets, which are stale. For example, after the model writes `total = 0`, the target is still the
# reference's `return s`. A teacher model reads the prefix that was really written and asks for
# `return total`, so the failure of scheduled sampling is no evidence against distillation. However,
# sampling makes each update slower, so I would compare on-policy distillation with two baselines:
# distillation on true prefixes, and longer teacher forcing with a lower temperature. I would give
# each method the same time and several seeds, and count the programs that pass their tests.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "DAgger needs one thing that behaviour cloning does not need. What is it?",
        right=2,
        choices=[
            (
                "More labels",
                "Our DAgger had the same number of labels as the clone. Its labels were for different states.",
            ),
            (
                "An expert who can be asked about new states",
                "A recording is not enough, because the learner reaches states that are not in the recording.",
            ),
            (
                "A gradient that passes through the car's movement",
                "The drive only collects states. No gradient passes through the car's movement.",
            ),
        ],
    ),
    MultipleChoice(
        "Suppose that the model writes wrong tokens, but never skips or adds a token. On which task are the reference's targets never stale?",
        right=1,
        choices=[
            (
                "Reversing digits",
                "The right digit at a step does not depend on the prefix. So the reference gives the same targets as an expert would give. In lesson 12, scheduled sampling did little harm on this task.",
            ),
            (
                "Writing a molecule",
                "The right next token depends on which rings and brackets are still open in the model's own prefix.",
            ),
            (
                "Naming objects in any order",
                "The prefix decides which objects still need to be named.",
            ),
        ],
    ),
    MultipleChoice(
        "After distillation with the reverse KL, a student writes fewer bad tokens. What should you check?",
        right=3,
        choices=[
            ("That its KL is not negative", "A KL divergence can never be negative."),
            (
                "That its forced loss fell",
                "The forced loss may rise. The forced loss behaves like a forward KL in which the data is the teacher. But we trained the student with the reverse KL.",
            ),
            (
                "That its outputs are still varied",
                "The reverse KL grows less when the student leaves out a good output than when it writes a bad token. So the student may have stopped writing some good outputs.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - If errors compound, the learner needs labels for the states that it reaches by itself.
# - Training on the model's own prefixes is safe if the targets are made for those prefixes.
# - Give a cure and its baselines the same training time. Choose their settings with the same care.
#
# ## Further reading
#
# - Ross, Gordon and Bagnell (2011, arXiv 1011.0686) introduce DAgger.
# - Foster, Block and Misra (2024, arXiv 2407.15007) show when behaviour cloning avoids the
#   quadratic bound of lesson 11.
# - Agarwal et al. (2023, arXiv 2306.13649), *On-Policy Distillation of Language Models*.
# - Gu et al. (2023, arXiv 2306.08543) argue for using the reverse KL to distil language models.
#
# The [glossary](glossary.md) explains the course's terms.
