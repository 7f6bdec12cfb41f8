# %% [markdown]
# # 19 · Reward the whole sequence
#
# **If you can only judge a finished output, can you still train on it?**
#
# Lesson 18 needed an expert who knew the next token. Often we have only a *judge*, which checks a
# whole output. For example, a judge can say whether a molecule is valid. You will train a model
# with such a judge, and see what can go wrong. You need a calculator. The lesson takes
# about <!--time 19-->85 minutes<!---->.

# %%
import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

import course_utils as course
from course_utils import explore, models, plots, slider, yours_or_ours
from course_utils.models import PAD, shift_right

course.keep_your_work()
torch.set_num_threads(1)  # a small network runs fastest on one core

# %% for_specs=true
from course_utils.assess import THREE_DECIMALS, Advice, Exercise, Mistake, MultipleChoice, mistakes
from course_utils.assess.observing import trainable_loss

# %% [markdown]
# ## REINFORCE on two tokens
#
# A **reward** is a score for a whole output. We want the average reward to be high. We cannot
# simply use the reward in place of the loss, because it has no useful gradient. A tiny change of
# the weights does not change the sampled tokens, so it does not change the reward.
#
# But we already know how to make an output more likely: we train on that output, as if it were the
# true target. So we **sample some outputs, make the good ones more likely, and make the bad ones
# less likely.** Training with rewards is called *reinforcement learning*, and this simplest method
# is **REINFORCE**. For $N$ samples, its loss is
#
# $$\frac{1}{N} \sum_{i=1}^{N} (r_i - b) \times \big(-\log P(\hat y_i)\big).$$
#
# Here $\hat y_i$ is sample $i$, and $r_i$ is its reward. The term $-\log P(\hat y_i)$ is the
# sample's ordinary loss, summed over its tokens. The number $b$ is the mean reward of the samples.
# We compare each reward with $b$, so $b$ is called the **baseline**. The difference $r_i - b$ is
# the sample's **advantage**.
#
# For example, a model writes two tokens. The first is 0 or 1, with equal probability. The second
# repeats the first with probability 0.75. The reward is 1 for the outputs 00 and 11, and 0 for the
# other outputs. These four samples have a mean reward of 0.75:
#
# | sample | $P$ | $-\log P$ | reward | advantage | advantage × $(-\log P)$ |
# |---|---|---|---|---|---|
# | 00 | 0.5 × 0.75 | 0.981 | 1 | 0.25 | 0.245 |
# | 11 | 0.5 × 0.75 | 0.981 | 1 | 0.25 | 0.245 |
# | 01 | 0.5 × 0.25 | 2.079 | 0 | −0.75 | −1.560 |
# | 00 | 0.5 × 0.75 | 0.981 | 1 | 0.25 | 0.245 |
#
# The loss is the mean of the last column. This loss can be negative. That is not a problem, because
# an update uses only the gradient. **Will an update raise or lower the probability 0.75 of
# repeating the first token?**

# %%
repeat = torch.tensor(0.75, requires_grad=True)  # like a weight, it gets a gradient
p = 0.5 * torch.stack([repeat, repeat, 1 - repeat, repeat])
rewards = torch.tensor([1.0, 1.0, 0.0, 1.0])

loss = ((rewards - rewards.mean()) * -p.log()).mean()
loss.backward()
print(f"loss {loss.item():.3f}, and its gradient {repeat.grad:.3f}")

# %% [markdown]
# The gradient is negative. An update moves in the opposite direction, so repeats become more
# likely. Nobody had to tell the model which token was wrong.
#
# ### Exercise: a batch by hand
#
# *By hand · 4 minutes · 2 points.* Another model's first token is 0 with probability 0.6, and 1
# with probability 0.4. The model repeats its first token with probability 0.8. It writes the three
# samples 00, 10 and 11, and the reward is the same as above. Set `reinforce_by_hand` to the loss,
# with the mean reward as the baseline.

# %% answer="reinforce_by_hand"
### BEGIN SOLUTION
# P is 0.6 × 0.8, 0.4 × 0.2 and 0.4 × 0.8. The rewards are 1, 0 and 1, so the baseline is 2/3.
# By hand: (0.734 / 3 - 2.526 × 2 / 3 + 1.139 / 3) / 3 = -0.353
reinforce_by_hand = np.mean((np.array([1, 0, 1]) - 2 / 3) * -np.log([0.48, 0.08, 0.32]))
### END SOLUTION

# %% spec="reinforce_by_hand" points=2
NO_BASELINE = Advice(
    "Your answer multiplies each sample's loss by its reward. First subtract the mean reward, to get the sample's advantage.",
    see="REINFORCE on two tokens",
)
PUNISHES_THE_GOOD = Advice(
    "The sign is wrong, so the good samples would become less likely. Multiply the advantage by −log P.",
    see="REINFORCE on two tokens",
)
SUM_OF_SAMPLES = Advice(
    "Your answer is the sum over the samples. Divide it by the number of samples.",
    see="REINFORCE on two tokens",
)
NO_LOGS = Advice(
    "Your answer uses the probabilities without taking their logs. Multiply the advantage by −log P.",
    see="REINFORCE on two tokens",
)
MEAN_OF_TOKENS = Advice(
    "Your answer divides by the number of tokens. A sample's −log P is the sum over its tokens. Take the mean only over the samples.",
    see="REINFORCE on two tokens",
)

Exercise(
    given={"p": [0.48, 0.08, 0.32], "r": [1, 0, 1]},
    hints=[
        (
            "Where do I start?",
            "Make a table like the one above. To get a sample's P, multiply the probability of its first token by the probability of its second token.",
        ),
        (
            "What is the baseline?",
            "Two of the three samples get a reward of 1, so the baseline is 2/3. Those two samples have an advantage of 1/3. The remaining sample has an advantage of −2/3.",
        ),
    ],
    mistakes=[
        Mistake(lambda p, r: np.mean(r * -np.log(p)), NO_BASELINE),
        Mistake(lambda p, r: np.mean((r - r.mean()) * np.log(p)), PUNISHES_THE_GOOD),
        Mistake(lambda p, r: (r - r.mean()) @ -np.log(p), SUM_OF_SAMPLES),
        Mistake(lambda p, r: (r - r.mean()) @ -np.log(p) / 6, MEAN_OF_TOKENS),
        Mistake(lambda p, r: np.mean((r - r.mean()) * -np.log10(p)), mistakes.LOG_BASE_10),
        Mistake(lambda p, r: np.mean((r - r.mean()) * -p), NO_LOGS),
        Mistake(
            lambda p, r: np.mean((r - r.mean()) * -np.log([0.48, 0.12, 0.32])),
            "The second sample's P is wrong. Check which token that sample starts with. Then check the probability of that token.",
        ),
        Mistake(
            lambda p, r: np.mean((r - 0.5) * -np.log(p)),
            "The baseline is not 0.5. It is the mean reward of these three samples.",
        ),
        Mistake(
            lambda p, r: np.mean((r - 0.75) * -np.log(p)),
            "The baseline of 0.75 belonged to the four samples above. Take the mean reward of these three samples.",
        ),
        Mistake(
            lambda p, r: np.mean((r - r.mean()) * -np.log([0.8, 0.2, 0.8])),
            "Your answer leaves out the first token, or gives it the same probability in every sample. Here the first token's probability is 0.6 or 0.4.",
        ),
    ],
    also_right=(0.245 - 1.684 + 0.380) / 3,
    tolerance=2 * THREE_DECIMALS,
)

# %% [markdown]
# ## Why a baseline?
#
# Suppose that we add 10 to every reward. The outputs 00 and 11 now get a reward of 11, and the
# others get 10.

# %% forecast="generous-judge"
MultipleChoice(
    "If we use no baseline, the update tries to make every sample more likely, because every reward is high. What happens to the gradient?",
    right=3,
    choices=[
        (
            "On average it has the wrong direction",
            "Probabilities add up to 1, so they cannot all rise. On average, the outputs with the higher reward still become more likely.",
        ),
        (
            "It is the same as with a baseline",
            "The average gradient is almost the same. But the gradient of a single batch can be very different.",
        ),
        (
            "It is right on average, but varies far more",
            "Each update tries to make all of its samples much more likely, whether they are good or bad. The samples are random, so these large changes are random too. The random changes hide the small difference between a reward of 10 and a reward of 11.",
        ),
    ],
)

# %%
chance = np.random.default_rng(0)
repeats = chance.random((10_000, 64)) < 0.75  # 10,000 batches of 64 samples
slopes = np.where(repeats, -1 / 0.75, 1 / 0.25)  # the gradient of each sample's −log P
rewards = 10 + repeats

for name, baseline in {"no baseline": 0, "the mean": rewards.mean(axis=1, keepdims=True)}.items():
    gradients = ((rewards - baseline) * slopes).mean(axis=1)
    print(
        f"{name:11}  mean gradient {gradients.mean():z.2f}, wrong sign in {(gradients > 0).mean():z.0%} of the batches"
    )

# %% [markdown]
# On average, the gradient is almost the same in both cases. But with the baseline, it varies much
# less from batch to batch.
#
# If all the samples get the same reward, every advantage is 0, and the model learns nothing. So
# REINFORCE needs a model that is already sometimes right. We get such a model by teacher forcing.
#
# ## In code
#
# ### Exercise: the loss of REINFORCE
#
# *Code · 12 minutes · 3 points.* Write `reinforce_loss` with the formula above. `samples` holds the
# model's own padded outputs, and has the shape (B, T). `logits`, of shape (B, T, V), holds the
# model's prediction for each token of `samples`. You do not need to shift anything. `rewards` has
# the shape (B,). Return a tensor that keeps its gradient.
#
# `cross_entropy(logits.transpose(1, 2), samples, reduction="none")` gives each token's loss, in a
# table of shape (B, T). Padding must not count. Add the argument `ignore_index=PAD` to give the
# padding a loss of 0.


# %% answer="reinforce_loss"
def reinforce_loss(logits, samples, rewards):
    ### BEGIN SOLUTION
    losses = cross_entropy(logits.transpose(1, 2), samples, reduction="none", ignore_index=PAD)
    # The losses of all the tokens in a sample are multiplied by the same advantage.
    return ((rewards - rewards.mean()) * losses.sum(dim=1)).mean()
    ### END SOLUTION


# %% spec="reinforce_loss" points=3
UNTRAINABLE = Advice(
    "The value is right, but its gradient is lost, so it cannot train a model. Look for a call that stops the gradient, such as `.item()`, `.detach()`, `torch.no_grad()` or `torch.tensor(...)`."
)


def observe_reinforce(function, logits, samples, rewards):
    return trainable_loss(
        lambda x: function(x, samples.clone(), rewards.float().clone()),
        lambda x: reinforce_loss(x, samples, rewards.float()),
        logits,
        UNTRAINABLE,
    )


def costs(logits, tokens):
    return -logits.log_softmax(-1).gather(2, tokens[..., None])[..., 0]


def totals(logits, tokens):
    return (costs(logits, tokens) * (tokens != PAD)).sum(1)


def draw_samples(d):
    samples = [*d.targets()]
    samples.append([2, *[PAD] * (len(samples[0]) - 1)])
    logits = d.table(d.logit, len(samples), len(samples[0]), 7)
    return {"logits": logits, "samples": samples, "rewards": d.table(d.probability, len(samples))}


Exercise(
    cases=[
        {
            "logits": [
                [[0, 0, 1, 2], [0, 1, 2, 0], [0, 0, 2, 1]],
                [[1, 0, 0, 1], [0, 0, 1, 3], [1, 0, 1, 0]],
            ],
            "samples": [[3, 3, 2], [3, 3, 2]],
            "rewards": [1.0, 0.0],
        },
        {
            "logits": [
                [[0, 0, 1, 2], [0, 1, 2, 0]],
                [[1, 0, 0, 1], [0, 0, 1, 3]],
                [[0, 2, 0, 1], [1, 0, 2, 0]],
            ],
            "samples": [[3, 2], [2, PAD], [3, 3]],
            "rewards": [1.0, 0.0, 1.0],
        },
    ],
    draw=draw_samples,
    hidden=[
        {
            "logits": [
                [[0.5, 0, 1, 2], [0, -1, 2, 0], [1, 0, 2, 1]],
                [[1, 0, -2, 1], [0, 2, 1, 3], [0, 1, 1, 0]],
            ],
            "samples": [[3, 3, 2], [2, 0, 0]],
            "rewards": [0.2, 0.9],
        }
    ],
    hints=[
        (
            "Where do I start?",
            "Get the table of token losses, with 0 on the padding. The sum of each row is one sample's −log P.",
        ),
        (
            "What do I do with these sums?",
            "You now have one loss for each sample. `rewards - rewards.mean()` gives one advantage for each sample. Multiply the losses by the advantages, and take the mean.",
        ),
    ],
    mistakes=[
        Mistake(lambda x, y, r: (r * totals(x, y)).mean(), NO_BASELINE),
        Mistake(lambda *given: -reinforce_loss(*given), PUNISHES_THE_GOOD),
        Mistake(lambda x, y, r: (r - r.mean()) @ totals(x, y), SUM_OF_SAMPLES),
        Mistake(lambda x, y, r: reinforce_loss(x, y, r) / y.shape[1], MEAN_OF_TOKENS),
        Mistake(
            lambda x, y, r: ((r - r.mean()) * totals(x, y) / (y != PAD).sum(1)).mean(),
            MEAN_OF_TOKENS,
        ),
        Mistake(
            lambda x, y, r: ((r - r.mean()) * costs(x, y).sum(1)).mean(), mistakes.PADDING_COUNTED
        ),
        Mistake(
            lambda x, y, r: (r - r.mean()).mean() * totals(x, y).mean(),
            "Your result is always 0, because the advantages add up to 0. Multiply each sample's loss by its own advantage before you take any mean. The losses and the advantages must both have the shape (B,). If one of them has the shape (B, 1), their product has the shape (B, B), and every loss is multiplied by every advantage.",
        ),
        Mistake(
            lambda x, y, r: ((r - r.mean()) * totals(x, y)).sum() / (y != PAD).sum(), MEAN_OF_TOKENS
        ),
        Mistake(
            lambda x, y, r: (r - r.mean()).div(r.std()) @ totals(x, y) / len(r),
            "Your answer also divides the advantages by their standard deviation. Some methods use that division, but here an advantage is only the reward minus the mean reward.",
        ),
        Mistake(
            lambda x, y, r: (r - 0.5) @ totals(x, y) / len(r),
            "The baseline is not 0.5. It is the mean of `rewards`.",
        ),
        Mistake(
            lambda x, y, r: reinforce_loss(x.softmax(-1), y, r),
            "Your answer applies softmax before `cross_entropy`, which applies it again. Pass the raw logits.",
        ),
        Mistake(
            lambda x, y, r: (
                (r - r.mean()) @ (-x.gather(2, y[..., None])[..., 0] * (y != PAD)).sum(1) / len(r)
            ),
            "Your answer uses the logits as if they were log-probabilities. Apply `log_softmax` to them first.",
        ),
        Mistake(
            lambda x, y, r: (r - r.mean()) @ (-(-costs(x, y)).exp() * (y != PAD)).sum(1) / len(r),
            NO_LOGS,
        ),
        Mistake(
            lambda x, y, r: reinforce_loss(x, x.argmax(-1), r),
            "Your answer computes the loss of the model's likeliest tokens. Use the tokens in `samples`, because the rewards were given for those tokens.",
        ),
        Mistake(lambda *given: reinforce_loss(*given).item(), UNTRAINABLE),
    ],
    also_right=lambda x, y, r: (r - r.sum() / len(r)) @ totals(x, y) / len(r),
    convert=torch.tensor,
    observe=observe_reinforce,
)

# %% [markdown]
# We start from a stored model that writes molecules. The reward is 1 if the chemistry library rdkit
# finds a sample valid, and 0 otherwise. The loop below trains on the model's own samples. Ignore the
# argument named `also` for now.

# %%
# demo: the loop
task = models.Molecules()
loss_of = yours_or_ours("reinforce_loss")


def rewarded(also=None):
    torch.manual_seed(0)
    model = models.stored_model("writer")
    optimiser = torch.optim.Adam(model.parameters(), lr=0.002)
    for update in course.progress(range(150)):
        batch = task.train.take(torch.randint(len(task.train), (64,)))
        own = models.generate(model, batch.source, task.max_length, choice="sample", seed=update)
        rewards = torch.tensor([float(task.is_right([], output, [])) for output in own])
        samples = pad_sequence([torch.tensor(output) for output in own], batch_first=True)
        loss = loss_of(model(batch.source, shift_right(samples)), samples, rewards)
        if also:
            loss = also(loss, model, batch.source, batch.target)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)  # limit the gradient's size
        optimiser.step()
    return model


plots.molecule_samples(models.score_molecules(models.stored_model("writer"), task))

# %% [markdown]
# The figure shows the model before any reward. A chemist wants novel molecules (lesson 16), so we
# count those too.

# %% forecast="reward-alone"
MultipleChoice(
    "What will 150 updates of REINFORCE do?",
    right=3,
    choices=[
        (
            "Very little will change",
            "A reward of 0 or 1 gives the model enough information to learn. The fraction of valid samples rises quickly.",
        ),
        (
            "Nearly all samples will be valid and novel",
            "The reward does not depend on whether a sample is novel. What is the easiest way to write a valid molecule?",
        ),
        (
            "Nearly all will be valid, but few will be novel",
            "The model can get the full reward every time by repeating a few short, simple molecules.",
        ),
    ],
)

# %%
# demo: under ten seconds
plots.molecule_samples(models.score_molecules(rewarded(), task))

# %% [markdown]
# <details><summary>What happened</summary>
#
# The model learned to repeat a few short chains of atoms, such as CCCCCCCC. These chains have no
# rings or brackets to close, so they are easy to get right. The reward is almost perfect, but the
# outputs are useless. Getting a high reward without doing the intended task is called **reward
# hacking**.
#
# </details>
#
# ## The anchor
#
# The samples have lost their variety. We can prevent this with the forced loss. A model that writes
# only a few molecules gives a low probability to most real molecules. Its forced loss on real
# molecules is therefore high. So we add the forced loss, multiplied by a number that we call the
# **anchor**. A larger anchor keeps the model closer to the data.
#
# $$\text{loss} = \text{REINFORCE's loss on the samples} + \text{anchor} \times \text{the forced loss on the data}$$
#
# ### Exercise: add the anchor
#
# *Code · 12 minutes · 2 points.* Write `anchored_loss`. The argument `reward_loss` is REINFORCE's
# loss, already computed. `source` and `target` are a padded batch of real data, and
# `model(source, inputs)` returns logits of shape (B, T, V). The forced loss is the mean over the
# tokens that are not padding. You may use `shift_right`.


# %% answer="anchored_loss"
def anchored_loss(reward_loss, model, source, target, anchor):
    ### BEGIN SOLUTION
    # We run the model a second time. This time it is fed the true prefixes from the data.
    logits = model(source, shift_right(target))
    return reward_loss + anchor * cross_entropy(logits.transpose(1, 2), target, ignore_index=PAD)
    ### END SOLUTION


# %% spec="anchored_loss" points=2
def observe_anchor(function, reward_loss, target, anchor):
    def loss_by(way):
        def loss_of(table):
            def model(source, inputs):
                return table[inputs] + table[source].mean(1, keepdim=True)

            # table[0, 0] is 0. It gives the reward's loss a gradient to lose.
            return way(reward_loss + table[0, 0], model, target.flip(1), target.clone(), anchor)

        return loss_of

    return trainable_loss(
        loss_by(function), loss_by(anchored_loss), torch.arange(49).sin().view(7, 7), UNTRAINABLE
    )


AGAINST_INPUTS = Advice(
    "The logits are scored against the shifted inputs. Score them against `target` itself."
)


def anchored_with(
    join=lambda reward, forced, anchor: reward + anchor * forced,
    fed=shift_right,
    scored=torch.clone,
    gather=lambda each, real: each[real].mean(),
):
    def loss(reward_loss, model, source, target, anchor):
        each = costs(model(source, fed(target)), scored(target))
        return join(reward_loss, gather(each, scored(target) != PAD), anchor)

    return loss


Exercise(
    cases=[
        {"reward_loss": -0.4, "target": [[3, 4, 2]], "anchor": 3},
        {"reward_loss": 0.7, "target": [[5, 2, PAD], [4, 6, 2]], "anchor": 0.5},
    ],
    draw=lambda d: {"reward_loss": d.logit(), "target": d.targets(), "anchor": d.number(0.1, 4)},
    hidden=[{"reward_loss": -1.3, "target": [[6, 6, 3, 2], [5, 2, 0, 0]], "anchor": 2.5}],
    hints=[
        (
            "Where do I start?",
            "The forced loss needs logits, so you must call the model. Which inputs does the model get in teacher forcing?",
        ),
        (
            "`cross_entropy` raises an error about sizes",
            "Pass `logits.transpose(1, 2)` and `target`, with `ignore_index=PAD`. If you leave out `reduction=`, `cross_entropy` takes the mean.",
        ),
    ],
    mistakes=[
        Mistake(
            anchored_with(fed=torch.clone),
            "The model is fed `target` itself, so each step sees the token that it should predict. Shift `target` before you feed it to the model.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: reward - anchor * forced),
            "Your answer subtracts the forced loss, which would push the model away from the data. Add the two losses.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: anchor * reward + forced),
            "The anchor multiplies the wrong term. It should multiply the forced loss.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: (1 - anchor) * reward + anchor * forced),
            "The anchor is not a probability, and it may be above 1. Do not multiply `reward_loss` by 1 − anchor.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: anchor * (reward + forced)),
            "The anchor multiplies both terms. It should multiply only the forced loss.",
        ),
        Mistake(
            anchored_with(fed=lambda target: shift_right(target.flip(1))),
            "The decoder is fed the shifted source. Feed it the shifted target.",
        ),
        Mistake(
            anchored_with(gather=lambda each, real: each[shift_right(real.long()) != PAD].mean()),
            "Your answer looks for the padding in the inputs, which are shifted by one step. Leave out the positions where `target` is `PAD`.",
        ),
        Mistake(anchored_with(scored=shift_right), AGAINST_INPUTS),
        Mistake(anchored_with(scored=lambda y: shift_right(y) * (y != PAD)), AGAINST_INPUTS),
        Mistake(
            anchored_with(fed=torch.clone, scored=shift_right),
            "The wrong tensor is shifted. Feed the shifted target to the model, and compute the loss against `target` itself.",
        ),
        Mistake(
            lambda loss, model, *rest: anchored_loss(loss, lambda *x: model(*x).softmax(-1), *rest),
            "Your answer applies softmax before `cross_entropy`, which applies it again. Pass the raw logits.",
        ),
        Mistake(
            anchored_with(gather=lambda each, real: each[real].sum()),
            "Your answer adds up the forced loss of all the tokens. Take the mean over the tokens that are not padding.",
        ),
        Mistake(
            anchored_with(gather=lambda each, real: (each * real).mean()),
            mistakes.PADDING_IN_THE_DIVISOR,
        ),
        Mistake(anchored_with(gather=lambda each, real: each.mean()), mistakes.PADDING_COUNTED),
        Mistake(
            anchored_with(gather=lambda each, real: each[real].sum() / len(each)),
            "Your code adds up the losses of the tokens in each row. Take the mean over the tokens that are not padding.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: reward + anchor * forced.item()),
            UNTRAINABLE,
        ),
    ],
    also_right=anchored_with(),
    convert=torch.tensor,
    observe=observe_anchor,
)

# %%
# demo: about fifteen seconds
with_anchor = yours_or_ours("anchored_loss")
model = rewarded(also=lambda *given: with_anchor(*given, 3.0))
plots.molecule_samples(models.score_molecules(model, task))

# %% [markdown]
# The slider shows stored runs with ten other seeds. **Which anchors give the most novel molecules?
# What goes wrong if the anchor is too small or too large?**

# %%
explore(plots.anchored_samples, anchor=slider("anchor", 0, among=[0, 0.1, 0.3, 1, 3, 10]))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# An anchor of 3 does best, and anchors of 1 and 10 are close. With an anchor below 1, nearly every
# sample is valid, but the samples are shorter and less varied. With larger anchors, the lengths are
# closer to those of real molecules, but fewer samples are valid.
#
# </details>
#
# We chose the anchor of 3 before we saw these runs. The next figure compares it with longer
# training. As in lesson 18, we test each model at its best temperature, so the numbers can be
# higher than before. In the row marked *second try*, we replace each invalid molecule with one new
# sample. *Likeness* again measures how similar the valid samples are to real molecules.

# %%
plots.comparison("reward")

# %% [markdown]
# REINFORCE with an anchor gives more novel molecules than longer training, but its molecules have a
# lower likeness. Longer training with a second try gives even more novel molecules. However, the
# second try needs the judge whenever you use the model.
#
# The last row is not a model. It shows the scores of random strings of the atoms C, N and O. These
# strings are valid and novel, but they have a low likeness. **A useless method can get a high count
# of novel molecules**, so always use a second measure.
#
# ## Related methods
#
# Two well-known methods train language models with rewards. Both start with teacher forcing, and
# both use a more careful update than REINFORCE.
#
# - In **RLHF** (reinforcement learning from human feedback), people rank outputs. A second model
#   learns from their rankings, and gives the reward.
# - In **GRPO**, the baseline is the mean reward of several answers to the same question. Each
#   advantage is divided by the spread (standard deviation) of those rewards.
#
# Both methods also keep the model close to an earlier copy of itself. To do so, they add the KL
# divergence between the two models to the loss. This extra term has the same purpose as our anchor.
#
# <details><summary>Going deeper: two earlier methods</summary>
#
# **MIXER** (Ranzato et al., 2015) uses a score such as BLEU as the reward. It mixes REINFORCE's
# loss with the forced loss, as we did.
#
# **Self-critical training** (Rennie et al., 2017) uses a different baseline. The model also writes
# an output in its usual way, for example by greedy decoding. The reward of that output is the
# baseline.
#
# </details>
#
# ### Written answer: read the curve
#
# *In words · 8 minutes · 2 points.* A team uses REINFORCE to train a model that summarises
# articles. The reward is 1 if no statement in the summary contradicts the article. The mean reward
# rises from 0.6 to 0.99. In four or five sentences, say what you suspect, how you would check it,
# and what you would change.
#
# *Rubric.* One point for describing a way to hack this reward, and a measurement that would reveal
# it. For the second point, suggest a fix, and say which simpler method you would also try.

# %% [markdown] written="read_the_curve" points=2
# A summary that says almost nothing cannot contradict the article, so I suspect that the model now
# writes short and vague summaries. I would read summaries from before and after the training, and
# compare their length, their variety and how many main points they include. If I am right, I would
# add the forced loss on real summaries, with an anchor, and also reward summaries that include the
# main points. I would then compare the new model with the starting model after longer teacher
# forcing, at a lower temperature. The comparison would use held-out articles, several seeds, and a
# measure other than the reward.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Every sample in a batch is invalid. With the mean as the baseline, what does REINFORCE do?",
        right=2,
        choices=[
            (
                "It makes every sample less likely",
                "A sample becomes less likely only if its advantage is negative. Here no reward is below the mean.",
            ),
            (
                "Nothing",
                "Every advantage is 0. That is why REINFORCE needs a model that is sometimes right.",
            ),
            (
                "It makes the reference more likely",
                "The targets of REINFORCE are the model's own samples. Only the forced loss uses the reference as its target.",
            ),
        ],
    ),
    MultipleChoice(
        "Why does REINFORCE need no gradient of the reward?",
        right=1,
        choices=[
            (
                "The reward only multiplies a sample's loss",
                "We need only the gradient of −log P, as in teacher forcing.",
            ),
            (
                "The baseline cancels that gradient",
                "The baseline only reduces the random variation between batches.",
            ),
            ("rdkit supplies that gradient", "rdkit only says whether a molecule is valid."),
        ],
    ),
    MultipleChoice(
        "What do you get if you train with a very large anchor?",
        right=3,
        choices=[
            (
                "Outputs that are all valid",
                "Nearly all the outputs were valid with an anchor of 0. With larger anchors, fewer outputs are valid.",
            ),
            (
                "A copy of the training data",
                "With a large anchor, the model copies the data only as much as it does with ordinary teacher forcing.",
            ),
            (
                "The result of longer teacher forcing",
                "The anchor times the forced loss is then much larger than REINFORCE's loss. So the reward has almost no effect.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Drills
#
# These practice questions on unit 4 have new numbers each time. They are not graded.

# %%
course.Drills(unit=4)

# %% [markdown]
# ## Three lines to remember
#
# - REINFORCE uses the model's own samples as targets. It multiplies each sample's loss by its
#   advantage.
# - A model can hack its reward. Use a second measure, and read the outputs.
# - Start with teacher forcing, and keep the forced loss during REINFORCE.
#
# ## Further reading
#
# - Williams (1992) introduces REINFORCE.
# - Ranzato et al. (2015, arXiv 1511.06732) describe MIXER.
# - Rennie et al. (2017), *Self-Critical Sequence Training for Image Captioning*.
# - Ouyang et al. (2022, arXiv 2203.02155) describe RLHF. Shao et al. (2024, arXiv 2402.03300)
#   describe GRPO.
# - Lamb et al. (2016, arXiv 1610.09038), *Professor Forcing*, train a model so that its forced and
#   self-fed runs behave alike.
#
# The [glossary](glossary.md) explains the course's terms.
