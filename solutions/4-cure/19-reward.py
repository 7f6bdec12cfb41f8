# %% [markdown]
# # 19 · Reward the whole sequence
#
# **If you can only judge a finished output, can you still train on it?**
#
# Lesson 18 needed an expert who knew the next token. Often all that we have is a judge: the program
# passes its tests, or the molecule is valid. Here you will train on such a verdict, and see what the
# model makes of it. By the end you can read the reinforcement learning that language models are
# finished with. Keep a calculator at hand. The lesson takes about <!--time 19-->90 minutes<!---->.

# %%
import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

import course_utils as course
from course_utils import explore, models, plots, slider, yours_or_ours
from course_utils.models import PAD, shift_right

course.keep_your_work()
torch.set_num_threads(1)  # so small a network runs best on one core

# %% for_specs=true
from course_utils.assess import THREE_DECIMALS, Advice, Exercise, Mistake, MultipleChoice, mistakes
from course_utils.assess.observing import trainable_loss

# %% [markdown]
# ## REINFORCE on two tokens
#
# A **reward** is a number for a whole output, and we want its average to be high. We cannot
# backpropagate from it, since it depends on sampled tokens, and no gradient passes through those.
#
# But we know how to make any given output likelier: that is what teacher forcing does to a
# reference. So **sample some outputs, make the good ones likelier, and the bad ones less likely.**
# This is **REINFORCE** (Williams, 1992), the simplest kind of *reinforcement learning*. For $N$
# samples, its loss is
#
# $$\frac{1}{N} \sum_{i=1}^{N} (r_i - b) \times \big(-\log P(\hat y_i)\big).$$
#
# Here $-\log P(\hat y_i)$ is the ordinary loss of sample $i$, added up over its tokens, and $r_i$
# is its reward. The **baseline** $b$ is the mean reward of the samples. The difference $r_i - b$ is
# the sample's **advantage**.
#
# Take the model that scheduled sampling left us in lesson 12. Its first token is a fair coin, and
# it repeats that token with probability 0.75. The reward is 1 for 00 and 11, and 0 for the others.
# We draw four samples, whose mean reward is 0.75.
#
# | sample | $P$ | $-\log P$ | reward | advantage | their product |
# |---|---|---|---|---|---|
# | 00 | 0.5 × 0.75 | 0.981 | 1 | 0.25 | 0.245 |
# | 11 | 0.5 × 0.75 | 0.981 | 1 | 0.25 | 0.245 |
# | 01 | 0.5 × 0.25 | 2.079 | 0 | −0.75 | −1.560 |
# | 00 | 0.5 × 0.75 | 0.981 | 1 | 0.25 | 0.245 |
#
# The loss is the mean of the last column. Its value means little, and may be negative. What matters
# is its gradient. **Verify** both: which way will an update move the probability of a repeat?

# %%
repeat = torch.tensor(0.75, requires_grad=True)
p = 0.5 * torch.stack([repeat, repeat, 1 - repeat, repeat])
rewards = torch.tensor([1.0, 1.0, 0.0, 1.0])

loss = ((rewards - rewards.mean()) * -p.log()).mean()
loss.backward()
print(f"loss {loss.item():.3f}, and its gradient {repeat.grad:.3f}")

# %% [markdown]
# The gradient is negative, and an update moves against it, so repeats become likelier. Nobody told
# the model which token was wrong, or what it should have said. And no target is stale, because each
# sample is its own target.
#
# ### Exercise: a batch by hand
#
# *By hand · 4 minutes · 2 points.* Another model starts with 0 with probability 0.6, and with 1
# otherwise. It repeats its first token with probability 0.8. It writes the three samples 00, 10 and
# 11, and the reward is as above. Set `reinforce_by_hand` to the loss, with the mean reward as the
# baseline.

# %% answer="reinforce_by_hand"
### BEGIN SOLUTION
# P is 0.6 × 0.8, 0.4 × 0.2 and 0.4 × 0.8. The rewards are 1, 0 and 1, so the baseline is 2/3.
# By hand: (0.734 / 3 - 2.526 × 2 / 3 + 1.139 / 3) / 3 = -0.353
reinforce_by_hand = np.mean((np.array([1, 0, 1]) - 2 / 3) * -np.log([0.48, 0.08, 0.32]))
### END SOLUTION

# %% spec="reinforce_by_hand" points=2
NO_BASELINE = Advice(
    "This weights each sample by its reward. Subtract the mean reward first, to get its advantage.",
    see="REINFORCE on two tokens",
)
PUNISHES_THE_GOOD = Advice(
    "The sign is wrong, so the good samples would become less likely. The advantage multiplies −log P.",
    see="REINFORCE on two tokens",
)
SUM_OF_SAMPLES = Advice(
    "This is the sum over the samples. Divide by their number.", see="REINFORCE on two tokens"
)
NO_LOGS = Advice(
    "This weights the probabilities themselves. The advantage multiplies −log P.",
    see="REINFORCE on two tokens",
)
MEAN_OF_TOKENS = Advice(
    "This divides by the number of tokens. A sample's −log P is the sum over its tokens, and only the samples are averaged.",
    see="REINFORCE on two tokens",
)

Exercise(
    given={"p": [0.48, 0.08, 0.32], "r": [1, 0, 1]},
    hints=[
        (
            "Where do I start?",
            "Make a table like the one above. A sample's P is that of its first token, times that of repeating it or not.",
        ),
        (
            "What is the baseline?",
            "Two of the three samples earn 1. So the advantages are 1/3 for those, and −2/3 for the other.",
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
            "The second sample's P is wrong. Look at which token it starts with, and at that token's probability.",
        ),
        Mistake(
            lambda p, r: np.mean((r - 0.5) * -np.log(p)),
            "The baseline is not 0.5. It is the mean reward of these three samples.",
        ),
        Mistake(
            lambda p, r: np.mean((r - 0.75) * -np.log(p)),
            "The baseline of 0.75 belonged to the four samples above. Take the mean reward of these three.",
        ),
        Mistake(
            lambda p, r: np.mean((r - r.mean()) * -np.log([0.8, 0.2, 0.8])),
            "This leaves out the first token, or gives it the same probability in every sample. Here the first token has 0.6 or 0.4.",
        ),
    ],
    also_right=(0.245 - 1.684 + 0.380) / 3,
    tolerance=2 * THREE_DECIMALS,
)

# %% [markdown]
# ## Why a baseline?
#
# Suppose that the judge were generous, and gave 11 points for a repeat and 10 for anything else.

# %% forecast="generous-judge"
MultipleChoice(
    "With no baseline, every sample now has a high reward, and so is made likelier. What happens to the gradient?",
    right=3,
    choices=[
        (
            "On average it points the wrong way",
            "Probabilities add up to 1, so they cannot all rise. The samples that are pushed harder win.",
        ),
        ("Nothing changes", "Its average does not. But look at one batch at a time."),
        (
            "It is right on average, but far noisier",
            "Each batch pushes hard towards whatever it happened to draw, and the difference of 1 point is lost in that.",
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
# A baseline leaves the direction as it is, and takes out much of the noise. It also means that a
# batch in which every sample earns the same teaches nothing. So REINFORCE needs a model that is
# sometimes right already, and we start from one that was trained by teacher forcing.
#
# ## In code
#
# ### Exercise: the loss of REINFORCE
#
# *Code · 12 minutes · 3 points.* `samples` holds the model's own outputs, padded, in the shape (B,
# T). `logits`, of shape (B, T, V), comes from a forced pass over them, and `rewards` has the shape
# (B,). Write `reinforce_loss`, by the formula above. Padding is no part of a sample. Keep the
# result a tensor that we can train on.
#
# You need each token's loss by itself.
# `cross_entropy(logits.transpose(1, 2), samples, reduction="none")` gives them as a table (B, T),
# and it takes `ignore_index=` too, which puts 0 in those places.


# %% answer="reinforce_loss"
def reinforce_loss(logits, samples, rewards):
    ### BEGIN SOLUTION
    losses = cross_entropy(logits.transpose(1, 2), samples, reduction="none", ignore_index=PAD)
    # One advantage weights the whole sample, so every token of it shares the praise or blame.
    return ((rewards - rewards.mean()) * losses.sum(dim=1)).mean()
    ### END SOLUTION


# %% spec="reinforce_loss" points=3
UNTRAINABLE = Advice(
    "The value is right, but its gradient is lost, so it cannot train a model. Look for a step that cuts it, such as `.item()`, `.detach()`, `torch.no_grad()` or `torch.tensor(...)`."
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
            "Get the table of token losses, with 0 on the padding. Add up each row: that is each sample's −log P.",
        ),
        (
            "And then?",
            "You have one number for each sample, and so has `rewards - rewards.mean()`. Multiply them, and take the mean.",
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
            "This is always 0, since the advantages add up to 0. Multiply each sample's loss by its own advantage before you take any mean. Both should have the shape (B,), or they broadcast to a table.",
        ),
        Mistake(
            lambda x, y, r: ((r - r.mean()) * totals(x, y)).sum() / (y != PAD).sum(), MEAN_OF_TOKENS
        ),
        Mistake(
            lambda x, y, r: (r - r.mean()).div(r.std()) @ totals(x, y) / len(r),
            "This also divides the advantages by their spread. Some methods do, but here an advantage is only the reward minus the mean.",
        ),
        Mistake(
            lambda x, y, r: (r - 0.5) @ totals(x, y) / len(r),
            "The baseline is not 0.5. It is the mean of `rewards`.",
        ),
        Mistake(
            lambda x, y, r: reinforce_loss(x.softmax(-1), y, r),
            "This applies softmax before `cross_entropy`, which applies it again. Pass the raw logits.",
        ),
        Mistake(
            lambda x, y, r: (
                (r - r.mean()) @ (-x.gather(2, y[..., None])[..., 0] * (y != PAD)).sum(1) / len(r)
            ),
            "This takes the logits for log-probabilities. They still need `log_softmax`.",
        ),
        Mistake(
            lambda x, y, r: (r - r.mean()) @ (-(-costs(x, y)).exp() * (y != PAD)).sum(1) / len(r),
            NO_LOGS,
        ),
        Mistake(
            lambda x, y, r: reinforce_loss(x, x.argmax(-1), r),
            "This scores the model's favourite tokens. Score the tokens in `samples`, which earned the rewards.",
        ),
        Mistake(lambda *given: reinforce_loss(*given).item(), UNTRAINABLE),
    ],
    also_right=lambda x, y, r: (r - r.sum() / len(r)) @ totals(x, y) / len(r),
    convert=torch.tensor,
    observe=observe_reinforce,
)

# %% [markdown]
# Now for molecules. We start from lesson 12's writer, with stored weights. The reward is 1 if rdkit
# finds a sample valid, and 0 if not. This is the loop of lesson 15 once more. The model's samples
# stand where the targets stood, and there is a place for one more change, which we leave empty for
# now.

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
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    return model


plots.molecule_samples(models.score_molecules(models.stored_model("writer"), task))

# %% [markdown]
# That is the writer before any reward. As before, a sample is *novel* if it is valid, not in the
# training data, and no repeat. Novel molecules are what a chemist would want, and they are our
# measure.

# %% forecast="reward-alone"
MultipleChoice(
    "What will 150 updates of REINFORCE do?",
    right=3,
    choices=[
        (
            "Little: one bit for each molecule is too weak a signal",
            "It is enough. Validity moves fast.",
        ),
        (
            "Nearly all valid, and nearly all novel",
            "The reward says nothing about being novel. What is the easiest way to be valid?",
        ),
        (
            "Nearly all valid, and hardly any novel",
            "A few short, safe molecules earn the full reward every time.",
        ),
    ],
)

# %%
# demo: under ten seconds
plots.molecule_samples(models.score_molecules(rewarded(), task))

# %% [markdown]
# <details><summary>What happened</summary>
#
# The model did just what we paid it for. A short chain has few rings or brackets to close, so it
# can hardly be invalid, and the reward does not care that it is the same chain each time. To raise
# a reward in a way that defeats its purpose is called **reward hacking**. The reward itself gives
# no warning: it has never looked better.
#
# </details>
#
# ## The anchor
#
# The forced loss cares about the very thing that was lost: it is high unless the model could have
# written *every* molecule of the data. So add it back, with a weight that we call the **anchor**.
#
# $$\text{loss} = \text{REINFORCE's loss on the samples} + \text{anchor} \times \text{the forced loss on the data}$$
#
# REINFORCE's loss adds up over a sample, but the forced loss is a mean for one token. So the anchor,
# divided by the length of an output, is in the units of the reward. A molecule has about 25 tokens, so an anchor of 3 treats each real
# molecule like a sample with an advantage of 3 / 25.
#
# ### Exercise: add the anchor
#
# *Code · 12 minutes · 2 points.* Write `anchored_loss`. `reward_loss` is REINFORCE's loss, already
# worked out. `source` and `target` are a padded batch of real data, and `model(source, inputs)`
# gives logits (B, T, V). The forced loss is the usual one, the mean over the real tokens. You may
# use `shift_right`.


# %% answer="anchored_loss"
def anchored_loss(reward_loss, model, source, target, anchor):
    ### BEGIN SOLUTION
    # This is a second pass of the model, and it is fed the data's prefixes, not its own.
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
            "The forced loss needs logits, and those need a pass of the model. What is it fed under teacher forcing?",
        ),
        (
            "`cross_entropy` complains about sizes",
            "Pass `logits.transpose(1, 2)` and `target`, with `ignore_index=PAD`. With no `reduction=`, it takes the mean.",
        ),
    ],
    mistakes=[
        Mistake(
            anchored_with(fed=torch.clone),
            "The model is fed `target` itself, so each step sees its own answer. Shift it first.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: reward - anchor * forced),
            "This subtracts the forced loss, which would push the model away from the data. Both are losses: add them.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: anchor * reward + forced),
            "The anchor multiplies the wrong term. It is the weight of the forced loss.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: (1 - anchor) * reward + anchor * forced),
            "The anchor is no probability, and may be above 1. The reward's loss keeps a weight of 1.",
        ),
        Mistake(
            anchored_with(lambda reward, forced, anchor: anchor * (reward + forced)),
            "The anchor multiplies both terms. It is the weight of the forced loss alone.",
        ),
        Mistake(
            anchored_with(fed=lambda target: shift_right(target.flip(1))),
            "The decoder is fed the shifted source. Feed it the shifted target.",
        ),
        Mistake(
            anchored_with(gather=lambda each, real: each[shift_right(real.long()) != PAD].mean()),
            "The padding is found from the inputs, which run one step behind. Leave out the places where `target` is `PAD`.",
        ),
        Mistake(anchored_with(scored=shift_right), AGAINST_INPUTS),
        Mistake(anchored_with(scored=lambda y: shift_right(y) * (y != PAD)), AGAINST_INPUTS),
        Mistake(
            anchored_with(fed=torch.clone, scored=shift_right),
            "The shift is on the wrong side. Feed the shifted target, and score against `target` itself.",
        ),
        Mistake(
            lambda loss, model, *rest: anchored_loss(loss, lambda *x: model(*x).softmax(-1), *rest),
            "This applies softmax before `cross_entropy`, which applies it again. Pass the raw logits.",
        ),
        Mistake(
            anchored_with(gather=lambda each, real: each[real].sum()),
            "This adds up the forced loss of all the tokens. Take its mean over the real tokens.",
        ),
        Mistake(
            anchored_with(gather=lambda each, real: (each * real).mean()),
            mistakes.PADDING_IN_THE_DIVISOR,
        ),
        Mistake(anchored_with(gather=lambda each, real: each.mean()), mistakes.PADDING_COUNTED),
        Mistake(
            anchored_with(gather=lambda each, real: each[real].sum() / len(each)),
            "This adds the forced loss up along each row. Take its mean over the real tokens.",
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
# The slider shows stored runs of the same training, on ten fresh seeds. **Which anchors give the
# most novel molecules? What is lost on either side? Watch the mean length too.**

# %%
explore(plots.anchored_samples, anchor=slider("anchor", 0, among=[0, 0.1, 0.3, 1, 3, 10]))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# An anchor of 3 does best, and 1 and 10 are not far behind. Below 1, nearly every sample is valid, but they are
# short and alike, and the result differs widely between seeds. From 1 on, the lengths go back
# towards the data's, and validity falls back towards that of teacher forcing.
#
# </details>
#
# We chose an anchor of 3 beforehand, so we compare that one with the controls. For any task of
# yours, `models.Trainer(task, model, objective=models.Reinforce(anchor=3))` runs this loop, with
# the task's `is_right` as the reward.

# %%
print(models.scoreboard("reward", "anchor 3, tuned"))
plots.comparison("reward")

# %% [markdown]
# Each model has its temperature tuned, as in lesson 18. With the anchor, the reward gives more novel
# molecules than more forcing, though they are less like real ones. But if the judge is still available when the model is used, we can do better. *Redrawn* means that an
# invalid molecule is drawn again, once. That needs no special training, and it beats the reward.
#
# Now look at the random strings of C, N and O. They are all valid and novel, and only their likeness
# gives them away. **Our measure can be hacked too**, so always keep a second one.
#
# ## The family
#
# Well-known methods differ from your loop mainly in the baseline, and in what holds the model near
# its start.
#
# | method | the reward | the baseline, or the anchor |
# |---|---|---|
# | **MIXER** (Ranzato et al., 2015) | the test's own measure, such as BLEU | it starts from a model trained by cross-entropy, and mixes that loss with REINFORCE's |
# | **self-critical training** (Rennie et al., 2017) | a score for captions | the baseline is the reward of the model's own output as it would be decoded in use, such as its greedy one |
# | **RLHF**, reinforcement learning from human feedback (Ouyang et al., 2022) | a second model, learned from people's rankings of outputs | two anchors: a KL penalty for moving from the starting model, and the loss of its first training mixed back in |
# | **GRPO** (Shao et al., 2024) | a score for each answer to a question in mathematics | the advantage is the reward minus the mean of several samples for the same question, divided by their standard deviation. A KL penalty keeps the model near a reference model |
#
# Our molecules all have the same source, so our baseline is like GRPO's, without the division. The last two methods
# use a more careful update than REINFORCE's, from a method called PPO. In all four the model learns
# from its own samples, and teacher forcing comes first.
#
# **Professor forcing** (Lamb et al., 2016) needs neither an expert nor a reward. It trains a second
# network to tell the model's forced runs from its free runs, and trains the model so that the two
# behave alike. We have not run it.
#
# ### Written answer: read the curve
#
# *In words · 8 minutes · 2 points.* A team trains a model by REINFORCE to write summaries. The
# reward is 1 if a checker finds no statement that contradicts the article. It climbs from 0.6 to
# 0.99, and they are delighted. In four or five sentences, say what you suspect, how you would find
# out, and what you would change.
#
# *Rubric.* One point for a concrete way to hack this reward, and a measurement that would show it.
# One point for a remedy, and a cheap control that it must beat.

# %% [markdown] written="read_the_curve" points=2
# A summary that says almost nothing contradicts nothing, so I suspect that the model now writes
# something very short and vague, perhaps the same sentence for every article. I would read some
# samples, and compare their lengths, their variety and how many of the article's main points they
# hold with those from before the training. If so, I would add the forced loss on real summaries as
# an anchor, and make the reward count what is covered too. Then I would judge it on held-out
# articles by a measure other than the reward, over several seeds, against the starting model with
# more forcing and a lower temperature.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "Every sample in a batch is invalid. With the mean as the baseline, what does REINFORCE do?",
        right=2,
        choices=[
            (
                "It makes them all less likely",
                "That needs a negative advantage, and none is below the mean.",
            ),
            (
                "Nothing",
                "Every advantage is 0. That is why it needs a model that is sometimes right.",
            ),
            ("It moves towards the reference", "It never sees a reference. Only the anchor does."),
        ],
    ),
    MultipleChoice(
        "Why does REINFORCE need no gradient of the reward?",
        right=1,
        choices=[
            (
                "The reward is only a weight on each sample's loss",
                "The gradient is that of −log P, as in teacher forcing.",
            ),
            ("The baseline cancels it", "The baseline only takes out noise."),
            ("rdkit supplies one", "It says valid or not, and nothing more."),
        ],
    ),
    MultipleChoice(
        "What does a very large anchor give?",
        right=3,
        choices=[
            ("Outputs that are all valid", "That is what an anchor of 0 gives."),
            ("A copy of the training data", "No more than teacher forcing does."),
            ("Much the same as more teacher forcing", "The reward's term hardly counts beside it."),
        ],
    ),
]

# %% [markdown]
# ## Drills
#
# New numbers for as long as you like, on unit 4. Nothing here is marked.

# %%
course.Drills(unit=4)

# %% [markdown]
# ## Three lines to remember
#
# - REINFORCE is teacher forcing on the model's own samples, each weighted by its advantage.
# - A model gets what you pay it for. Judge it by a measure that is not its reward, and read its
#   outputs.
# - Start from teacher forcing, and keep some of it as an anchor.
#
# ## Further reading
#
# - Williams (1992), *Simple Statistical Gradient-Following Algorithms for Connectionist
#   Reinforcement Learning*.
# - Ranzato et al. (2015, arXiv 1511.06732), and Rennie et al. (2017), *Self-Critical Sequence
#   Training for Image Captioning*.
# - Ouyang et al. (2022, arXiv 2203.02155), and Shao et al. (2024, arXiv 2402.03300), for language
#   models.
# - Lamb et al. (2016, arXiv 1610.09038), *Professor Forcing*.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
