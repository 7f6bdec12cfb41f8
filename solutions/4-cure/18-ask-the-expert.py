# %% [markdown]
# # 18 · Ask the expert
#
# **After a model's own mistake, who says what should come next?**
#
# Scheduled sampling fed a model its own tokens, and wrecked it. Yet today's language models are
# often finished by training on their own outputs. This lesson finds the difference. You will teach
# a car to steer, mend lesson 12's captioner, and have a large model teach a small one. The lesson takes about <!--time 18-->95 minutes<!---->; *A large model teaches a small one* is a good place for a break.

# %%
import copy

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

import course_utils as course
from course_utils import explore, models, plots, slider, yours_or_ours
from course_utils.models import PAD

course.keep_your_work()
torch.set_num_threads(1)  # so small a network runs best on one core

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
# ## Teacher forcing at the wheel
#
# A car is on a winding road. Its **state** is three numbers: how far it is from the middle, its
# angle to the road, and the bend ahead. At each step it chooses one of seven turns of the wheel. We
# have an **expert**, a rule that gives the right turn for any state.
#
# The obvious way to train a driver is to record the expert, and fit a network to predict each turn
# from its state. That is called **behaviour cloning**, and you have met it before.
#
# | driving | writing |
# |---|---|
# | a state | a prefix |
# | a turn | the next token |
# | the expert's drives | the training data |
# | behaviour cloning | teacher forcing |
# | the network at the wheel | a free run |
#
# The road is in **fog**. The expert knows the true state, but the network sees each number with a
# random error. Like a decoder, it is also fed its last turn, which in training is the expert's. We
# record the expert for five rounds, and train after each. Then the network steers greedily.

# %%
# demo: behaviour cloning
road, clone = models.FoggyRoad(fog=0.08, seed=0), models.FogLearner(seed=0)
states = torch.empty((0, 7))  # the true state, the state through the fog, and the last turn
for _ in range(5):
    states = torch.cat([states, road.drive(road.expert).flatten(0, 1)])
    clone.fit(states, road.expert(states))

print(f"The expert never strays further than {states[:, 0].abs().max():.2f}. The edge is at 1.")
plots.cars_on_the_road(road.drive(clone, cars=20, steps=100), "The clone")

# %% [markdown]
# The fog makes some wrong turns unavoidable, which is cause 2. But why does the clone never get
# back? The expert strays so little that the fog hides its corrections, so the clone cannot learn
# them. If that is the reason, errors should compound. We will test it below, by planting one.
#
# In the worst case, the errors over a **horizon** of $T$ steps grow as $T^2$ (Ross, Gordon and
# Bagnell, 2011). That is not a law. Foster et al. (2024) show that cloning with the log loss need
# not suffer from the horizon, if the learner can match the expert. In fog, our learner cannot.
#
# ## DAgger
#
# The cure of Ross and colleagues is **DAgger**, for *dataset aggregation*. Let the learner drive, and ask the expert
# what it *should* have done in each state that it reached.
#
# 1. In the first round the expert drives. In each later one, the newest learner does.
# 2. The expert labels every state of that drive, whoever drove.
# 3. Add them to all the earlier states and labels, and train on all of them.
#
# ### Exercise: write DAgger
#
# *Code · 27 minutes · 3 points.* Write `dagger`, which runs `rounds` rounds, each with one drive
# and one fit, and returns the last learner. A *driver* is a function from a state to a turn, and
# both `expert` and a learner are drivers.
#
# | call | gives |
# |---|---|
# | `drive(driver)` | the list of states that this driver passes through |
# | `expert(state)` | the right turn in one state |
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
    "The expert drives in every round, which is behaviour cloning. After the first, the learner that `fit` returned should drive."
)
OLD_LEARNER = Advice(
    "An old learner is driving. Each round's driver is the one that the last `fit` returned."
)
DATA_FORGOTTEN = Advice(
    "`fit` gets only the newest drive. Keep the states and turns of all the rounds, in lists that you make before the loop."
)
LISTS_OF_LISTS = Advice(
    "`fit` gets a list of drives, and it needs one flat list of states. Use `+=` or `extend`, and not `append`."
)
OWN_LABELS = Advice(
    "Some states do not have the expert's turn as their label. A learner that is trained on its own turns only learns its own errors."
)
ROUND_COUNT = Advice(
    "The number of drives or fits is not `rounds`. The expert's own drive is the first round."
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
                    "`drive` takes a driver: at first `expert`, and then what `fit` returned."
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
                else "Give `fit` each state of each drive, once."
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
            "Before the loop, make two empty lists, and a variable for the driver, which starts as `expert`.",
        ),
        (
            "What happens in a round?",
            "Drive. Add the new states to one list, and the expert's turn for each of them to the other. Then let the result of `fit` be the driver.",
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
    "DAgger gets as many labels and updates as the clone. How will it compare?",
    right=2,
    choices=[
        (
            "Better forced accuracy, and fewer cars lost",
            "Four fifths of its labels are for states that the expert never visits, and forced accuracy is measured on those that it does.",
        ),
        (
            "Worse forced accuracy, and fewer cars lost",
            "It spends its labels on getting back to the middle, which the forced measure never asks for.",
        ),
        (
            "Worse forced accuracy, and more cars lost",
            "Scheduled sampling did that. But here the labels fit the states.",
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
# Validation would choose the clone, and the clone loses every car. Now test the cause. The expert
# drives, and then hands over. In one run its last turn is right, and in the other we plant a wrong
# one. **Which driver gets over the planted error?**

# %%
# demo: plant one error
plots.planted_error(
    {
        name: (models.wrong_turns(driver), models.wrong_turns(driver, plants_an_error=True))
        for name, driver in drivers.items()
    }
)

# %% [markdown]
# One error makes the clone's next error far likelier, and without a planted error it soon makes its
# own. That is compounding, or cause 4. Part of the jump may be cause 3, because the clone can copy
# its last turn. DAgger is back at its usual rate within two steps.
#
# We chose a fog of 0.08 because it shows the effect clearly. Move the slider, which trains both
# drivers again. **In how much fog does DAgger help?**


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
# Here are five other seeds. Before we credit DAgger, we also try the cheap things. *More forcing*
# has ten times the data and ten times the updates.

# %%
plots.fog_range()

# %%
plots.comparison("fog")

# %% [markdown]
# <details><summary>How to read it</summary>
#
# More data does not keep one car on the road. Nor does another way of steering, or lesson 17's noise
# on the inputs. A clone that is not fed its last turn fails too, so copying is not the whole cause.
#
# The *shaky expert* takes half of its turns at random, but still gives the right labels. That works
# nearly as well as DAgger. Both supply **labels for the states that follow an error**. A simple
# linear clone works too, but only if it may train on the true states, with no fog.
#
# </details>
#
# ## Stale targets
#
# Both DAgger and scheduled sampling train on the model's own prefixes. They differ in the targets.
# Suppose that a scene's reference is "red star and blue circle", and the model has begun "blue
# circle and".
#
# | method | the next target | because |
# |---|---|---|
# | scheduled sampling | "blue" | it is the reference's fourth word, whatever came before |
# | DAgger | "red" | an expert looked at *this* prefix, and the red star is still to be named |
#
# As in lesson 17, the first kind of target is **stale**. So which did the harm
# in lesson 12, the prefixes or the targets? We can change each alone, because for captions an expert
# is a short rule: *name any object that has not been named*. We train a captioner by teacher
# forcing for 600 updates, and then for 400 more in each of four ways.

# %% forecast="stale-targets"
MultipleChoice(
    "On its own prefixes, with the reference's targets, under 10% of its captions end up right. What about its own prefixes with the expert's targets?",
    right=3,
    choices=[
        ("Still under 10%", "That would mean that the prefixes themselves did the harm."),
        ("About half", "The harm does not shrink. It goes."),
        ("About 90% or more, as with teacher forcing", "The prefixes were never the trouble."),
    ],
)

# %%
plots.comparison("expert")

# %% [markdown]
# <details><summary>How to read it</summary>
#
# *Teacher forcing* has true prefixes and the reference's targets. Own prefixes are a disaster with
# stale targets, and they are safe with the expert's. **Scheduled sampling's harm came from stale
# targets.** Whether the cure beats more forcing here is undecided (`docs/cures.md`).
#
# </details>
#
# ## A large model teaches a small one
#
# Most tasks have no rule for an expert. But a larger model can be one: it gives probabilities for
# the next token after any prefix at all. Training a small **student** to match a large **teacher**
# is called **distillation**. If the prefixes are the student's own, it is **on-policy**
# distillation, and is DAgger's idea again. (A *policy* is whatever chooses the actions, so
# "on-policy" means "on its own outputs".)
#
# The target is now a whole list of probabilities, the teacher's $p$. The **KL divergence** measures
# how far the student's $q$ is from it, and is 0 only if they are equal. It has two directions, each
# a sum over the vocabulary:
#
# $$\text{forward: } \sum_v p_v \,(\log p_v - \log q_v) \qquad\qquad \text{reverse: } \sum_v q_v \,(\log q_v - \log p_v)$$
#
# A student that could match the teacher exactly would not care which. A small one must compromise.
# Say that two tokens are good and the third is a blunder, and that the student can either *spread*
# its bets or *commit* to one.

# %% forecast="kl-direction"
MultipleChoice(
    "The teacher has 0.49, 0.49, 0.02. One student spreads, with a third each. One commits, with 0.96, 0.02, 0.02. Which does the reverse KL prefer?",
    right=2,
    choices=[
        (
            "The one that spreads",
            "That is the forward KL's choice. The reverse sum is weighted by what the student says.",
        ),
        (
            "The one that commits",
            "The reverse KL charges for what the student says and the teacher would not. Leaving out a good token costs far less.",
        ),
        (
            "Neither: the two directions are always equal",
            "They are both 0 for a perfect student, and otherwise they differ.",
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
# <details><summary>What it means</summary>
#
# The forward KL asks the student to cover all that the teacher might say, even at the price of
# blunders. If the teacher is sure of one token, it is the ordinary cross-entropy. The reverse KL
# asks it to say nothing that the teacher would not, even at the price of variety. In a molecule,
# one blunder spoils the whole output.
#
# </details>
#
# ### Exercise: a divergence by hand
#
# *By hand · 4 minutes · 1 point.* After some prefix, the teacher gives three tokens 0.7, 0.2 and
# 0.1. The student gives them 0.4, 0.2 and 0.4. Set `reverse_kl` to the reverse KL divergence.

# %% answer="reverse_kl"
### BEGIN SOLUTION
# Each term is weighted by the student's probability. The middle one is 0, since the two agree.
# By hand: 0.4 × (-0.560) + 0.4 × 1.386 = 0.331
reverse_kl = 0.4 * np.log(0.4 / 0.7) + 0.4 * np.log(0.4 / 0.1)
### END SOLUTION

# %% spec="reverse_kl" points=1
FORWARD_FOR_REVERSE = Advice(
    "This is the forward KL. In the reverse one, the student's probabilities are the weights, and its log comes first.",
    see="A large model teaches a small one",
)
KL_SIGN = Advice(
    "A KL divergence is never negative. The log that comes first belongs to the one whose probabilities are the weights.",
    see="A large model teaches a small one",
)

Exercise(
    given={"teacher": [0.7, 0.2, 0.1], "student": [0.4, 0.2, 0.4]},
    hints=[
        (
            "Where do I start?",
            "There is one term for each token. For the first, q is 0.4 and p is 0.7.",
        ),
        (
            "One of my terms is negative",
            "That is fine: it is so wherever the student is below the teacher. The sum is never negative.",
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
            "This is the mean of the three terms. A divergence is their sum.",
        ),
        Mistake(
            lambda p, q: np.log(q / p).sum(),
            "The terms have no weights. Multiply each by the student's probability.",
        ),
        Mistake(
            lambda p, q: q @ abs(np.log(q / p)),
            "This drops the sign of the first term. Keep it negative.",
        ),
        Mistake(
            lambda p, q: -q @ np.log(p),
            "This has only the teacher's logs. Each term needs the student's log too.",
        ),
    ],
    also_right=-0.224 + 0.555,
    tolerance=2 * THREE_DECIMALS,
)

# %% [markdown]
# ### Exercise: the loss of distillation
#
# *Code · 15 minutes · 3 points.* Both models have read the same padded `tokens`, of shape (B, T),
# and given logits of shape (B, T, V). Write `distillation_loss`. Find the reverse KL at each place,
# and return its mean over the places where `tokens` is not `PAD`. Keep it a tensor that we can
# train on. The logits may be large, so take logs with `.log_softmax(dim=-1)`; `.exp()` turns them
# back into probabilities.


# %% answer="distillation_loss"
def distillation_loss(student_logits, teacher_logits, tokens):
    ### BEGIN SOLUTION
    log_q, log_p = student_logits.log_softmax(dim=-1), teacher_logits.log_softmax(dim=-1)
    divergences = (log_q.exp() * (log_q - log_p)).sum(dim=-1)  # (B, T)
    # The tokens are no target. They only say which places are real.
    return divergences[tokens != PAD].mean()
    ### END SOLUTION


# %% spec="distillation_loss" points=3
SLOPE_LOST = Advice(
    "The value is right, but its gradient is not. Both the student's probabilities and their logs must keep theirs. Look for a step that cuts it, such as `.item()`, `.detach()`, `torch.no_grad()` or `torch.tensor(...)`."
)
LOG_AFTER_SOFTMAX = Advice(
    "With large logits a probability rounds to 0, and its log is no number. Use `log_softmax`."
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
            "Make `log_q` from the student's logits and `log_p` from the teacher's. The formula's terms are then one line, with the shape (B, T, V).",
        ),
        (
            "Sum or mean?",
            "Both. Sum over the vocabulary, `dim=-1`, to get one divergence for each place. Then pick the real places with `[tokens != PAD]`, and take their mean.",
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
            "This also takes the mean over the vocabulary. A divergence is the sum over it.",
        ),
        Mistake(
            lambda s, t, y: terms(s, t)[y != PAD].sum(),
            "This is the total over the places, and the question asks for their mean.",
        ),
        Mistake(
            lambda s, t, y: real_mean(terms(s, t, torch.clone), y),
            "This takes the logits for log-probabilities. They still need `log_softmax`.",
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
            "This divides by the number of rows. Divide by the number of real places.",
        ),
        Mistake(
            lambda s, t, y: real_mean(s.softmax(1) * (s.log_softmax(1) - t.log_softmax(1)), y),
            "The softmax runs over the steps here. It belongs on the vocabulary, which is `dim=-1`.",
        ),
        Mistake(
            lambda s, t, y: real_mean(t.softmax(-1) * (s.log_softmax(-1) - t.log_softmax(-1)), y),
            "The terms are weighted by the teacher's probabilities. In the reverse KL, the weights are the student's.",
        ),
        Mistake(
            lambda s, t, y: real_mean(-s.softmax(-1) * t.log_softmax(-1), y),
            "This has only the teacher's logs. Each term needs the student's log too.",
        ),
        Mistake(
            lambda s, t, y: real_mean(s.log_softmax(-1) - t.log_softmax(-1), y),
            "The terms have no weights. Multiply each by the student's probability.",
        ),
        Mistake(
            lambda s, t, y: real_mean(
                s.log_softmax(-1) * (s.log_softmax(-1) - t.log_softmax(-1)), y
            ),
            "The weights are log-probabilities here. Take their `.exp()` to get the student's probabilities.",
        ),
        Mistake(
            lambda s, t, y: real_mean(terms(s, t, lambda x: x.softmax(-1)), y),
            "This subtracts the probabilities. The formula subtracts their logs, so use `log_softmax`.",
        ),
        Mistake(
            lambda s, t, y: (
                (s.log_softmax(-1) - t.log_softmax(-1)).gather(2, y[..., None])[y != PAD].mean()
            ),
            "This looks only at the token that was written. The divergence at a place is a sum over the whole vocabulary.",
        ),
        Mistake(lambda s, t, y: real_mean(terms(s, t), y * (y != 2)), mistakes.END_MASKED),
        Mistake(lambda *given: distillation_loss(*given).detach(), SLOPE_LOST),
    ],
    also_right=lambda s, t, y: real_mean(terms(s, t), y),
    convert=torch.tensor,
    observe=observe_distillation,
)

# %% [markdown]
# Our teacher writes molecules, and has a width of 96. It takes about a minute to train, so its
# weights are stored. The student has a width of 32, and starts with 500 updates of teacher forcing.
# As in lesson 16, a sample is *novel* if it is valid, not in the training data, and no repeat.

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
# This is the loop of lesson 15, with gradients clipped as in lesson 17. **Where do the inputs come
# from now, and what has become of the targets?**

# %%
# demo: about fifteen seconds. Then set on_policy to False, and run it again
on_policy = True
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
    torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
    optimiser.step()
report("the student, after", student)

# %% [markdown]
# <details><summary>The two changes</summary>
#
# The inputs come from the student's own samples, and the target is the teacher's opinion of them.
# The references are not used at all.
#
# </details>
#
# For any task of yours,
# `models.Trainer(task, student, objective=models.Distil(teacher))` runs this loop.
#
# Two things have changed at once, the prefixes and the direction of the KL, so we change one at a time.
# A lower temperature alone raises the share of novel molecules. So every model below is *tuned*: it
# gets the temperature that does best on a separate set of samples.
#
# Random strings would be novel too, so we also measure **likeness**. It is the share of 3-grams
# that the valid samples have in common with real molecules.

# %% forecast="prefixes-or-kl"
MultipleChoice(
    "Start from the data's prefixes and the forward KL, with the temperature tuned. Which change gives clearly more novel molecules, in 200 updates?",
    right=3,
    choices=[
        (
            "The student's own prefixes, alone",
            "With the forward KL, we measured no clear gain from them.",
        ),
        (
            "The reverse KL, alone",
            "It is far ahead at a temperature of 1. But a lower temperature does about as much for the forward KL.",
        ),
        (
            "Only the two together",
            "Together they gain over ten points. Each one alone is undecided.",
        ),
    ],
)

# %%
print(models.scoreboard("distil"))
plots.comparison("distil")

# %% [markdown]
# <details><summary>How to read it</summary>
#
# *Teacher forcing* is the student as it starts. Sampling makes an on-policy update slower, so *more
# forcing* and *true, reverse, for longer* get more updates, and at least as much time.
#
# On-policy distillation is better than both, by a few points. But its molecules are less like real
# ones. At equal likeness, its lead over true prefixes is gone (`docs/cures.md`).
#
# </details>
#
# Agarwal et al. (2023) distil language models in this way. They too let the divergence vary, for
# students that are too small to match their teacher. Gu et al. (2023) argue for the reverse KL, so
# that a student does not overrate what its teacher thinks unlikely.
#
# ### Written answer: whose targets?
#
# *In words · 8 minutes · 2 points.* In lesson 12, a colleague's model wrote short programs, and
# chose its own variable names. They now say: "We tried training on the model's own outputs, with
# scheduled sampling, and it got worse. So on-policy distillation from our large model will fail
# too." In four or five sentences, reply.
#
# *Rubric.* One point for how the targets differ, with an example from programs. One point for the
# comparison that you would ask for before they adopt it.

# %% [markdown] written="whose_targets" points=2
# Both methods feed the model its own prefixes, but scheduled sampling keeps the reference's
# targets, which are stale: after the model writes `total = 0`, it is still told to write
# `return s`. The large model reads the prefix that was really written, and so asks for
# `return total`. So the failure of the first says nothing against the second. That does not make it
# worth its cost, since sampling makes each update slower. I would compare the share of programs
# that pass their tests, over several seeds and at equal time, against distillation on the data's
# prefixes and against more teacher forcing with a lower temperature.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "What does DAgger need that behaviour cloning does not?",
        right=2,
        choices=[
            ("More labels", "Ours had just as many. They were for other states."),
            (
                "An expert who can be asked about new states",
                "A recording is not enough, since the learner goes where the recording never went.",
            ),
            (
                "A gradient through the car",
                "The drive only collects states. Nothing is differentiated through it.",
            ),
        ],
    ),
    MultipleChoice(
        "On which task are the reference's targets never stale, as long as the output stays in line?",
        right=1,
        choices=[
            (
                "Reversing digits",
                "The right digit at a step does not depend on the prefix. So the reference is an expert, and scheduled sampling did little harm there.",
            ),
            (
                "Writing a molecule",
                "What may come next depends on the rings and brackets that this prefix opened.",
            ),
            ("Naming objects in any order", "What is left to name depends on the prefix."),
        ],
    ),
    MultipleChoice(
        "A student distilled with the reverse KL writes fewer blunders. What should you check?",
        right=3,
        choices=[
            ("That its KL is not negative", "It cannot be."),
            (
                "That its forced loss fell",
                "It may well rise. The forced loss is the forward direction, against the data.",
            ),
            (
                "That it has not lost its variety",
                "The reverse KL charges little for leaving out good outputs.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Teacher forcing is behaviour cloning. If errors compound, the learner needs labels for the states
#   that it reaches itself.
# - Own prefixes are safe if the targets are made for them. Scheduled sampling's are stale.
# - Give a cure and its controls the same time, and tune both in the same way.
#
# ## Further reading
#
# - Ross, Gordon and Bagnell (2011, arXiv 1011.0686), for DAgger.
# - Foster, Block and Misra (2024, arXiv 2407.15007), *Is Behavior Cloning All You Need?*
# - Agarwal et al. (2023, arXiv 2306.13649), *On-Policy Distillation of Language Models*.
# - Gu et al. (2023, arXiv 2306.08543), *MiniLLM*.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
