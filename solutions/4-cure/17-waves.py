# %% [markdown]
# # 17 · Waves
#
# **Does a model need tokens to suffer from its own output?**
#
# A weather model predicts the next hour from this one, and then the hour after from its own
# prediction. It is trained on true frames, so it is teacher-forced. Here you will train a small
# forecaster, let it run alone, and try three cures. By the end you can say why a falling validation
# error does not make a forecast safe. The lesson takes about <!--time 17-->100 minutes<!---->.

# %%
import torch
from torch.nn.functional import mse_loss

import course_utils as course
from course_utils import explore, models, plots, slider, yours_or_ours

course.keep_your_work()
torch.set_num_threads(1)  # so small a network runs best on one core

# %% for_specs=true
from course_utils.assess import Advice, Exercise, Mistake, MultipleChoice, Wrong
from course_utils.assess.comparing import same
from course_utils.assess.observing import trainable_loss

# %% [markdown]
# ## A wave
#
# Our wave lives on a ring, and a **frame** is its height at 48 places. An equation, the
# Kuramoto–Sivashinsky equation, turns each frame into the next. You need not know it. What matters
# is that the wave is **chaotic**: any small difference grows, so no forecast can stay on the truth
# for ever. The most that we can ask is that it stays close for a while, and after that still looks
# like such a wave.

# %%
training_waves, held_out = models.wave_data()
print("(waves, frames, places):", tuple(training_waves.shape), "and", tuple(held_out.shape))
print(f"the greatest height: {training_waves.abs().max():.1f}")
plots.truth_and_run(held_out[0])

# %% [markdown]
# Everything that you know carries over, under other names.
#
# | with tokens | with waves |
# |---|---|
# | the previous token | the previous frame: 48 real numbers |
# | cross-entropy | the **mean squared error**, `mse_loss(predicted, true)` |
# | teacher forcing | predicting one frame ahead, from a true frame |
# | a free run | a **rollout**: each prediction is the next input |
#
# The forecaster is three *convolutions*: layers that compute each place from its near neighbours,
# with the same weights all round the ring. It takes frames of shape (B, 48), and returns the next
# ones. It has no hidden state, so all that it knows is the frame that it is fed.
#
# We train on **clips**, short stretches of 9 frames. The loop is that of lesson 15, with two
# safeguards: the learning rate falls to 0, and `clip_grad_norm_` shrinks any very large gradient,
# as our trainer does. (That has nothing to do with our clips, and `fused` only saves time.) The
# loss is an argument, because that is all that a cure will change.


# %%
def forced_loss(model, clips):  # (B, 9, 48)
    inputs, targets = clips[:, :-1].flatten(0, 1), clips[:, 1:].flatten(0, 1)  # the shift
    return mse_loss(model(inputs), targets)


def trained(loss_of, updates, seed=0):
    torch.manual_seed(seed)
    model = models.Forecaster(seed)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)
    falling = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, updates)
    for _ in course.progress(range(updates)):
        loss = loss_of(model, models.draw_clips(training_waves))
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        falling.step()
    return model


# %% [markdown]
# We report an **error** as the square root of the mean squared error, so that it is a height. To
# judge it, compare it with a forecast that says "no change".

# %%
# demo: about fifteen seconds
forced = trained(forced_loss, updates=1500)
with torch.no_grad():
    for name, model in {"no change": lambda frame: frame, "the forecaster": forced}.items():
        print(
            f"{name:15} held-out error, one frame ahead: {forced_loss(model, held_out).sqrt():.4f}"
        )

# %% [markdown]
# ## The rollout
#
# ### Exercise: let it run
#
# *Code · 21 minutes · 2 points.* Write `roll_out`. `first` holds B frames, in the shape (B, places),
# and `model(frames)` gives the next ones. Return the model's next `count` frames, each predicted
# from the one before, as one tensor of shape (B, count, places). `first` is not among them.
# `torch.stack(a_list, dim=1)` joins tensors along a new second axis.


# %% answer="roll_out"
def roll_out(model, first, count):
    ### BEGIN SOLUTION
    # There is no argmax and no end token. The prediction itself is the next input.
    frame, frames = first, []
    for _ in range(count):
        frame = model(frame)
        frames.append(frame)
    return torch.stack(frames, dim=1)
    ### END SOLUTION


# %% spec="roll_out" points=2
NOT_ONE_TENSOR = Advice(
    "Return one tensor, and not a list or a numpy array. `torch.stack(frames, dim=1)` makes it from your list."
)


def floats(rows):
    return torch.tensor(rows, dtype=torch.float32)


def drifting(frames):
    return 0.5 * frames.roll(1, dims=-1) + 1


def observe_rollout(function, first, count):
    frames = function(drifting, first, count)
    if not isinstance(frames, torch.Tensor):
        raise Wrong(NOT_ONE_TENSOR)
    return frames


def roll_out_another_way(model, first, count):
    frames = first[:, None]
    while frames.shape[1] <= count:
        frames = torch.cat([frames, model(frames[:, -1])[:, None]], dim=1)
    return frames[:, 1:]


Exercise(
    cases=[{"first": [[4, 0, 8]], "count": 2}, {"first": [[2, 6], [0, 4], [8, 8]], "count": 4}],
    draw=lambda d: {"first": d.table(d.logit, d.whole(1, 3), 4), "count": d.size},
    hidden=[{"first": [[1.5, -2, 0.5, 3, 7], [0, 1, -1, 2, 4]], "count": 3}],
    hints=[
        (
            "Where do I start?",
            "Keep the current frame in a variable, which starts as `first`. In a loop, replace it by the model's prediction, and add that to a list.",
        ),
        (
            "My shape is wrong",
            "A list of `count` tensors (B, places) becomes (B, count, places) with `torch.stack(frames, dim=1)`.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda m, first, n: torch.stack([m(first)] * n, 1),
            "Every frame is predicted from `first`. Feed the model its last prediction.",
        ),
        Mistake(
            lambda m, first, n: torch.cat([first[:, None], roll_out(m, first, n)], 1),
            "`first` is among the frames. Return only the predictions.",
        ),
        Mistake(
            lambda m, first, n: torch.cat([first[:, None], roll_out(m, first, n)], 1)[:, :-1],
            "The frames start with `first`, and the last prediction is missing. Return the `count` predictions alone.",
        ),
        Mistake(
            lambda m, first, n: roll_out(lambda frame: frame + m(frame), first, n),
            "This adds the prediction to the frame. The model returns the next frame itself, and not a change.",
        ),
        Mistake(
            lambda *given: roll_out(*given).transpose(0, 1),
            "The frames run along the first axis. Stack them with `dim=1`.",
        ),
        Mistake(
            lambda *given: roll_out(*given).flatten(1),
            "`torch.cat` has laid the frames end to end. `torch.stack` gives them an axis of their own.",
        ),
        Mistake(
            lambda *given: roll_out(*given)[:, -1], "This is the last frame alone. Keep them all."
        ),
        Mistake(lambda *given: list(roll_out(*given).unbind(1)), NOT_ONE_TENSOR),
        Mistake(lambda *given: roll_out(*given).numpy(), NOT_ONE_TENSOR),
    ],
    also_right=roll_out_another_way,
    convert=floats,
    observe=observe_rollout,
)

# %% forecast="wave-rollout"
MultipleChoice(
    "One frame ahead, the error is under 1% of the wave's height. What will 300 frames on its own look like?",
    right=3,
    choices=[
        (
            "The truth, with small errors",
            "Even the equation itself could not do that from a start that is slightly off. The wave is chaotic.",
        ),
        (
            "Another wave of the same kind",
            "That is the best that we could hope for. But nothing in training has told the model what to do with a frame that is not quite a wave.",
        ),
        (
            "The truth at first, and then heights that no wave has",
            "That is what most seeds give. Its errors take it to frames unlike any that it has seen, where its errors are larger.",
        ),
        (
            "The truth at first, and then a flat line",
            "A blurred forecast can fade like that. This one does the opposite.",
        ),
    ],
)

# %%
# demo: the free run
run = yours_or_ours("roll_out")
with torch.no_grad():
    own = run(forced, held_out[:, 0], 300)
in_bounds = (own.abs() <= 6).flatten(1).all(dim=1)
print(f"{in_bounds.sum()} of {len(own)} held-out runs stay in bounds.")
plots.truth_and_run(held_out[0], own[0])

# %% [markdown]
# We call a run **in bounds** if its height never passes 6, about twice that of any true wave. That
# is this lesson's measure of a whole output. Chaos can excuse a forecast that parts from the truth,
# but not one that leaves the bounds. (If yours stayed in, you have one of the lucky runs. Try
# `seed=1` in `trained`.)
#
# Now give the same weights some help. With probability ε, a frame is predicted from the true frame
# before it. **How little truth is enough to hide the fault? What would a validation at that ε tell
# you?**


# %%
# demo: the same weights, with a coin for each frame
def helped(epsilon, wave):
    truth = held_out[[wave]]
    return plots.truth_and_run(truth[0], models.run_wave(forced, truth, epsilon)[0])


explore(helped, epsilon=slider("ε", 0.0, 0, 0.2), wave=slider("wave", 0, 0, 31, step=1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# It depends on the wave and on your model, but one true frame in five keeps most runs in bounds,
# and often one in ten does. The model has no memory, so a true frame wipes out all its errors, and
# they need dozens of frames to grow. A validation at ε = 0.2, or one that stops after ten frames,
# would hide nearly all of the fault.
#
# </details>
#
# Perhaps it only needs more training? These stored runs follow five seeds.

# %% forecast="wave-longer"
MultipleChoice(
    "As training goes on, the error one frame ahead falls to about a sixth. What does the share of runs in bounds do?",
    right=3,
    choices=[
        (
            "It rises steadily, on every seed",
            "More training did that for captions. But this loss looks only at true frames.",
        ),
        (
            "It stays at 0 on every seed",
            "Nearly. One seed is safe for a while, and then gets worse again.",
        ),
        (
            "It does not follow the error at all",
            "Four seeds end with no run in bounds. The fifth was safer early on than at the end.",
        ),
    ],
)

# %%
plots.safety_over_training()

# %% [markdown]
# More training makes the errors on true frames smaller. But the model enlarges an error that is
# *already in its input*, and teacher forcing never shows it such an input. This is compounding, or
# cause 4.
#
# ## Cure 1: noise on the inputs
#
# Spoil each true frame a little before the model sees it, and still ask for the clean next frame.
# Now the model is paid for taking errors out. The inputs are still known in advance, so this is as
# fast as teacher forcing.
#
# ### Exercise: add the noise
#
# *Code · 12 minutes · 2 points.* Write `noisy_loss`, which is `forced_loss` with that one change.
# Add to every number of every input its own random number, drawn afresh at each call from a bell
# curve with mean 0 and standard deviation `noise`. `torch.randn_like(x)` draws such numbers, with a
# standard deviation of 1, in the shape of `x`. Call the model once, and leave `clips` as it was.


# %% answer="noisy_loss"
def noisy_loss(model, clips, noise):
    ### BEGIN SOLUTION
    inputs, targets = clips[:, :-1].flatten(0, 1), clips[:, 1:].flatten(0, 1)
    # Only the inputs are spoiled. The clean targets are what teach the way back.
    return mse_loss(model(inputs + noise * torch.randn_like(inputs)), targets)
    ### END SOLUTION


# %% spec="noisy_loss" points=2
CLIPS_SPOILED = Advice(
    "This changes `clips` itself, and the targets are part of it. A slice may share its numbers with `clips`, even after `flatten`, so `+=` on the inputs can do this. Make a new tensor with `+`."
)
NO_NOISE = Advice("The model is fed clean frames. The noise goes on its inputs, before the call.")
LOPSIDED_NOISE = Advice(
    "The noise does not have a mean of 0. `rand_like` draws from 0 to 1, and `randn_like` from the bell curve."
)
NOISE_SIZE = Advice(
    "The noise has the wrong size. Multiply the draws by `noise`, and add them to the inputs."
)
SHARED_NOISE = Advice("Several numbers share one draw. Each number of each input needs its own.")
SAME_NOISE = Advice("Each call adds the same noise. Do not set a seed inside the function.")
NOISY_TARGETS = Advice(
    "The inputs are right, but the loss is not the mean squared error against the clean next frames. So look at your last step: noise on the targets, another kind of error and a further factor all change it."
)
SAME_FRAME = Advice(
    "Each prediction is compared with the frame that was fed, so the model would only learn to remove noise. The targets are the next frames, `clips[:, 1:]`."
)
ROOT = Advice("This is the root. The loss is the mean squared error itself.")
SUM_OF_ERRORS = Advice("This adds up the squared errors. Take their mean.")
LAST_FRAME_FED = Advice(
    "The model is fed the last frame of a clip, which has no next frame to predict. The inputs are `clips[:, :-1]`, and the targets are `clips[:, 1:]`."
)
NO_WAY_BACK = Advice(
    "The value is right, but it has no gradient. Look for a step that cuts it, such as `.item()`, `.detach()`, `torch.no_grad()` or `torch.tensor(...)`."
)


def observe_noise(function, clips_shape, noise):
    """Judge the noise by what the model is fed, so that any way of drawing it passes."""
    clean = 3 * torch.randn(clips_shape, generator=torch.Generator().manual_seed(1))
    clips, fed, gain = clean.clone(), [], torch.tensor(0.5, requires_grad=True)

    def model(frames):
        fed.append(frames.detach().clone())
        return gain * frames

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        loss, _ = function(model, clips, noise), function(model, clips, noise)
    if not clips.equal(clean):
        raise Wrong(CLIPS_SPOILED)
    if len(fed) != 2 or fed[0].shape != clean[:, :-1].flatten(0, 1).shape:
        raise Wrong(
            "Call the model once, on all the frames but each clip's last, with one frame in each row."
        )
    # The rows may come in any order. Clean frames lie far apart, so the nearest is the one meant.
    order = torch.cdist(fed[0].float(), clean.flatten(0, 1)).argmin(dim=1)
    if len(order.unique()) < len(order):
        raise Wrong(
            "Each row that the model is fed should be one true frame, with noise added to it. Some of yours are far from every frame."
        )
    if (order % clips_shape[1] == clips_shape[1] - 1).any():
        raise Wrong(LAST_FRAME_FED)
    inputs, targets = clean.flatten(0, 1)[order], clean.flatten(0, 1)[order + 1]
    draws = (fed[0] - inputs) / noise
    faults = [
        (not draws.any(), NO_NOISE),
        (min(draws.std(0).mean(), draws.std(1).mean()) < 0.01, SHARED_NOISE),
        (draws.min() >= 0, LOPSIDED_NOISE),
        (abs(draws.std() - 1) > 0.15 or abs(draws.mean()) > 0.2, NOISE_SIZE),
        (fed[0].equal(fed[1]), SAME_NOISE),
        (same(loss, mse_loss(gain * fed[0], inputs), 1e-5), SAME_FRAME),
        (same(loss, mse_loss(gain * fed[0], targets, reduction="sum"), 1e-2), SUM_OF_ERRORS),
        (same(loss, mse_loss(gain * fed[0], targets).sqrt(), 1e-5), ROOT),
        (not same(loss, mse_loss(gain * fed[0], targets), 1e-5), NOISY_TARGETS),
        (not getattr(loss, "requires_grad", False), NO_WAY_BACK),
    ]
    for is_found, advice in faults:
        if is_found:
            raise Wrong(advice)
    return "fresh noise on the inputs alone"


def loss_with(
    draw=torch.randn_like, scale=lambda noise: noise, on_targets=0, scored=slice(1, None)
):
    def loss(model, clips, noise):
        errors = scale(noise) * draw(clips)
        predicted = model((clips + errors)[:, :-1].reshape(-1, clips.shape[2]))
        return (predicted - (clips + on_targets * errors)[:, scored].flatten(0, 1)).square().mean()

    return loss


Exercise(
    cases=[
        {"clips_shape": (8, 9, 48), "noise": 0.5},
        {"clips_shape": (20, 4, 30), "noise": 0.02},
        {"clips_shape": (1, 60, 48), "noise": 0.1},  # with one clip, `flatten` makes no copy
    ],
    hidden=[{"clips_shape": (12, 6, 40), "noise": 0.3}],
    hints=[
        (
            "Where do I start?",
            "Copy the two lines of `forced_loss`. Only what goes into `model(...)` changes.",
        ),
        (
            "How do I get the right size?",
            "Multiplying random numbers by `noise` multiplies their standard deviation by it.",
        ),
    ],
    mistakes=[
        Mistake(loss_with(on_targets=1), NOISY_TARGETS),
        Mistake(loss_with(scored=slice(None, -1)), SAME_FRAME),
        Mistake(
            lambda model, clips, noise: clips[:, 1:].numel() * noisy_loss(model, clips, noise),
            SUM_OF_ERRORS,
        ),
        Mistake(lambda *given: noisy_loss(*given).sqrt(), ROOT),
        Mistake(loss_with(draw=torch.zeros_like), NO_NOISE),
        Mistake(loss_with(draw=torch.rand_like), LOPSIDED_NOISE),
        Mistake(loss_with(scale=lambda noise: 1), NOISE_SIZE),
        Mistake(loss_with(draw=lambda clips: torch.randn(48)[: clips.shape[2]]), SHARED_NOISE),
        Mistake(
            loss_with(draw=lambda clips: torch.randn(clips.shape, generator=torch.manual_seed(1))),
            SAME_NOISE,
        ),
        Mistake(
            lambda model, clips, noise: noisy_loss(model, clips.add_(noise), noise), CLIPS_SPOILED
        ),
        Mistake(lambda *given: noisy_loss(*given).item(), NO_WAY_BACK),
    ],
    also_right=loss_with(),
    observe=observe_noise,
)

# %% [markdown]
# ## Cure 2: train through the rollout
#
# Why imitate the model's errors with noise, when we can have the real ones? Give it only the first
# frame of a clip, let it roll out the rest, and score every frame.
#
# With tokens that was ε = 0, and no gradient could pass through the `argmax`. Here a prediction is
# a real number, so the gradient *can* pass. A late frame's error then also tells the early frames
# what they should have been. If you cut that path, with `.detach()` on each frame that is fed back,
# you have scheduled sampling again. Brandstetter et al. (2022) cut it too, and score only the last
# frame of a short rollout. They call that the **pushforward trick**.
#
# ### Exercise: score the rollout
#
# *Code · 21 minutes · 3 points.* Write `rollout_loss`. `clips` has the shape (B, 1 + T, places), for
# any T. Feed the model each clip's first frame, and after that only its own predictions. Return the
# mean squared error of its T predictions against the true frames, with the gradient passing through
# the whole rollout. Write the loop out here, so that this answer does not depend on your
# `roll_out`.


# %% answer="rollout_loss"
def rollout_loss(model, clips):
    ### BEGIN SOLUTION
    frame, frames = clips[:, 0], []
    for _ in range(clips.shape[1] - 1):
        frame = model(frame)  # no .detach(): later errors reach back through this frame
        frames.append(frame)
    return mse_loss(torch.stack(frames, dim=1), clips[:, 1:])
    ### END SOLUTION


# %% spec="rollout_loss" points=3
PATH_CUT = Advice(
    "The value is right, but the gradient does not pass through the frames that are fed back. Do not detach them, or predict them under `torch.no_grad()`."
)


FIRST_CLIP = Advice(
    "The model is fed `clips[0]`, which is all the true frames of one clip. The first frame of every clip is `clips[:, 0]`."
)


def observe_through(function, clips):
    def loss_by(way):
        def loss_of(gain):
            def model(frames):
                if frames.equal(clips[0]):
                    raise Wrong(FIRST_CLIP)
                return gain * frames.roll(1, dims=-1) + 0.5

            return way(model, clips.clone())

        return loss_of

    return trainable_loss(
        loss_by(function), loss_by(rollout_loss), torch.tensor(0.8), NO_WAY_BACK, PATH_CUT
    )


LAST_ALONE = Advice("This scores the last frame alone. Score them all.")
WRONG_START = Advice("The rollout starts from the wrong frame. It starts from `clips[:, 0]`.")


def rollout_with(
    feed=lambda own, true: own, late=0, gather=torch.mean, first=0, error=torch.square
):
    def loss(model, clips):
        fed, errors = clips[:, first], []
        for t in range(1, clips.shape[1]):
            own = model(fed)
            errors.append(error(own - clips[:, t - late]).mean())
            fed = feed(own, clips[:, t])
        return gather(torch.stack(errors))

    return loss


Exercise(
    cases=[
        {"clips": [[[1, 0], [0, 1], [2, 1]]]},
        {
            "clips": [
                [[1, 2, 0], [0, 1, 1], [2, 0, 1], [1, 1, 3]],
                [[0, 0, 2], [1, 3, 0], [0, 1, 0], [2, 2, 1]],
            ]
        },
    ],
    draw=lambda d: {"clips": d.table(d.logit, d.whole(1, 3), 2 + d.size, 4)},
    hidden=[{"clips": [[[0.5, -1, 2], [1, 0, 0.3], [-2, 1, 1], [0, 0.7, 2], [1.5, 1, -1]]]}],
    hints=[
        (
            "Where do I start?",
            "It is the loop of `roll_out`, from `clips[:, 0]`, for `clips.shape[1] - 1` frames.",
        ),
        (
            "What is it compared with?",
            "The first prediction belongs to frame 1, so the targets are `clips[:, 1:]`.",
        ),
    ],
    mistakes=[
        Mistake(
            rollout_with(feed=lambda own, true: true),
            "This feeds the true frames, which is teacher forcing. After the first frame, feed the model's own.",
        ),
        Mistake(rollout_with(feed=lambda own, true: own.detach()), PATH_CUT),
        Mistake(
            lambda model, clips: rollout_loss(lambda _: model(clips[:, 0]), clips),
            "Every frame is predicted from the first one. Feed the model its last prediction.",
        ),
        Mistake(
            lambda model, clips: rollout_loss(model, clips[:1]) + 0 * model(clips[0]).sum(),
            FIRST_CLIP,
        ),
        Mistake(rollout_with(first=1), WRONG_START),
        Mistake(rollout_with(first=-1), WRONG_START),
        Mistake(
            rollout_with(error=torch.abs), "This is the mean absolute error. Square each error."
        ),
        Mistake(
            rollout_with(error=torch.clone), "The errors are not squared, so they can cancel out."
        ),
        Mistake(
            rollout_with(gather=lambda errors: errors.sum() / (len(errors) + 1)),
            "This averages over all the frames of a clip. The first is given, so there is one prediction fewer.",
        ),
        Mistake(
            lambda model, clips: mse_loss(roll_out(model, clips[:, 0], clips.shape[1]), clips),
            "This predicts one frame too many, and compares the first prediction with frame 0. The targets are `clips[:, 1:]`.",
        ),
        Mistake(
            rollout_with(late=1),
            "Each prediction is compared with the frame before the one that it predicts. The targets start at frame 1.",
        ),
        Mistake(
            rollout_with(gather=torch.sum),
            "This adds up the frames' errors. Take their mean, so that the loss does not grow with the clip's length.",
        ),
        Mistake(rollout_with(gather=lambda errors: errors[-1]), LAST_ALONE),
        Mistake(rollout_with(gather=lambda errors: errors[-1] / len(errors)), LAST_ALONE),
        Mistake(lambda *given: rollout_loss(*given).sqrt(), ROOT),
        Mistake(lambda *given: rollout_loss(*given).item(), NO_WAY_BACK),
    ],
    also_right=rollout_with(),
    convert=floats,
    observe=observe_through,
)

# %% [markdown]
# ## Which one works?
#
# A rollout must take its steps in turn, so an update costs three or four times as much. To be fair we
# give each cure about the same time: 1,500 updates with noise, or 350 through the rollout.

# %% forecast="wave-cures"
MultipleChoice(
    "In that time, which keeps the free runs in bounds?",
    right=1,
    choices=[
        (
            "Noise, and seldom the rollout",
            "Noise kept every run in bounds on all five seeds, and your rollout loss did that on none.",
        ),
        (
            "The rollout, and seldom noise",
            "It trains on the model's real errors, and yet on three seeds of five every run blew up.",
        ),
        ("Both, reliably", "With one of them, every run blew up on three seeds of five."),
        ("Neither", "One of them works on every seed."),
    ],
)

# %%
# demo: about fifteen seconds. Then change `cure` to "rollout", and run it again
cure = "noise"
with_noise, through = yours_or_ours("noisy_loss"), yours_or_ours("rollout_loss")
if cure == "noise":
    cured = trained(lambda model, clips: with_noise(model, clips, 0.02), updates=1500)
else:
    cured = trained(through, updates=350)

for name, model in {"forced": forced, cure: cured}.items():
    scores = models.score_forecaster(model)
    print(
        f"{name:8} error one frame ahead {scores['forced_error']:.4f}, in bounds {scores['in_bounds']:.0%}"
    )
plots.truth_and_run(held_out[0], models.run_wave(cured, held_out[:1])[0])

# %% [markdown]
# Did the rollout work for you? On some seeds it does, so try `seed=1` and `seed=2` in `trained`.
#
# ## Cure 3: ask the simulator
#
# The dangerous errors may need more than 8 frames to grow. So let the model run for about 50
# frames, and train on those. By then chaos has carried it away from the recorded wave. What should
# the target be?
#
# - A **stale** target is the next frame of the recording. It was right for another input.
# - A **relabelled** target is what the equation makes of the model's *own* frame. This method is
#   called DAgger, and lesson 18 is about it.
#
# We compare the cures with **more forcing**, which spends the same time on ordinary training. The
# runs use five seeds on which no cure's setting was chosen. Each cure's **lead** is its score minus the
# rival's, seed by seed. We call a cure *better* or *worse* only if the 95% interval of its mean lead
# leaves out 0. Otherwise the result is *undecided*. In the figures, blue rows were trained on true
# inputs, orange rows on their own, and purple rows on noisy ones.

# %%
print(models.scoreboard("waves", "own frames, relabelled"))
plots.comparison("waves")

# %% [markdown]
# <details><summary>How to read it</summary>
#
# **Noise and relabelling both keep every run in bounds.** Both have a *worse* error one frame ahead
# than more forcing has, so validation would have thrown them away. Noise forecasts well for longer
# than relabelling does, and it needs no simulator.
#
# Stale targets stay in bounds too, but look at the *motion*, which is how much a late frame differs
# from the one before. The model cannot predict the recording
# from its own frame, so its wave almost stops. A measure can be satisfied in the wrong way.
#
# The short rollout is undecided against more forcing. The last two rivals in the table use a filter, which
# removes short ripples from each predicted frame. The stronger filter, the *wider cut*, is as safe as
# the cures and forecasts well for longer. But we needed two tries on these seeds to find it.
# `docs/cures.md` has every result.
#
# </details>
#
# Now choose the training yourself. These are stored models of one seed, each trained for about the
# same time. ε is the lowest that its training reached, by scheduled sampling, and the run that you
# see is always free. **Which settings keep all the held-out runs in bounds? Of those, which
# forecasts well for longest?**


# %%
# demo: stored models
def trained_with(epsilon, noise):
    model = models.stored_forecaster(epsilon, noise)
    own = models.run_wave(model, held_out[:1])[0]
    return plots.truth_and_run(held_out[0], own, models.score_forecaster(model))


explore(
    trained_with,
    epsilon=slider("ε in training", 1.0, step=0.5),
    noise=slider("noise in training", 0.0, 0, 0.04),
)

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# Any of these amounts of noise is safe, at every ε. At ε = 1 the least of them is the best, and more
# only shortens the good forecast.
#
# Without noise, a lower ε keeps most of this seed's runs in bounds, though not all. On the five
# seeds above, scheduled sampling did no better than more forcing. One seed can mislead you.
#
# </details>
#
# Larger forecasters meet the same trouble. Sanchez-Gonzalez et al. (2020) name noise on the
# training data as one of the two things that most decided how well their simulator did over long
# runs. Huang et al. (2025) train a video model on its own rollouts, with a loss on the whole video,
# and cut the gradient short to keep the cost down. So the second cure is in real use, though it
# lost our small trial.
#
# ### Written answer: which model goes out?
#
# *In words · 8 minutes · 2 points.* A team forecasts the flow of a river, hour by hour, for ten
# days. They train twenty models, and ship the one with the lowest held-out error one hour ahead.
# They rejected those trained with noise, which all scored a little worse. In four or five
# sentences, say what is wrong with that choice, and how you would choose.
#
# *Rubric.* One point for what the error one hour ahead cannot show, and why noise makes it worse.
# One point for a test that matches the use, with a measure that is fair to a chaotic system.

# %% [markdown] written="river_forecast" points=2
# The error one hour ahead is teacher-forced, so it never shows whether a model enlarges the errors
# in its own input, and ten days are 240 steps of that. A model trained with noise spends some of
# its accuracy on removing errors, so this test is bound to count against it. I would roll every
# model out for the full ten days from many held-out starts. I would measure how long it stays close
# to the truth and, since every forecast parts from it in the end, the share of runs whose flows
# stay within what a river can do. Seeds differ widely, so I would test the very model that is to be
# shipped.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "After 200 frames a forecast is far from the truth, but looks like a real wave. Is that exposure bias?",
        right=2,
        choices=[
            (
                "Yes: its errors have compounded",
                "They have grown, but so would any small difference under the true equation.",
            ),
            (
                "It is no evidence of it",
                "Chaos does that even to the true equation. As with captions, a mismatch with one reference need not be a fault.",
            ),
            (
                "No: it shows a bug in the rollout",
                "A sound rollout of a chaotic wave does just this.",
            ),
        ],
    ),
    MultipleChoice(
        "Why must the targets stay clean when the inputs get noise?",
        right=1,
        choices=[
            (
                "So that the best prediction takes the error out",
                "The target is where the wave would have gone without the error.",
            ),
            (
                "Otherwise the loss has no gradient",
                "It would have one. What matters is what the target asks for.",
            ),
            (
                "So that the validation error falls",
                "It rises a little. The gain is in the rollout.",
            ),
        ],
    ),
    MultipleChoice(
        "Why can a gradient pass through a rollout of frames, but not through one of tokens?",
        right=3,
        choices=[
            (
                "The forecaster has no hidden state",
                "Gradients pass through a hidden state very well.",
            ),
            (
                "The squared error is smoother than cross-entropy",
                "Both are smooth. The trouble is in what is fed back.",
            ),
            (
                "A small change of the weights moves a frame, but not a chosen token",
                "An `argmax` or a sample jumps or stays put. Lesson 19 finds a way round that.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Any model that is fed its own output can suffer from exposure bias. It needs no tokens.
# - The error one step ahead does not say whether errors grow. Roll the model out for as long as it
#   will be used.
# - Noise on the inputs, with clean targets, teaches the way back, and is as fast as teacher
#   forcing. A model's own frames work too, if their targets are made for them.
#
# ## Further reading
#
# - Sanchez-Gonzalez et al. (2020, arXiv 2002.09405), *Learning to Simulate Complex Physics with
#   Graph Networks*.
# - Lippe et al. (2023, arXiv 2308.05732), who trace unstable rollouts to the neglect of a
#   solution's weak, often short, waves.
# - Brandstetter, Worrall and Welling (2022, arXiv 2202.03376), for the pushforward trick.
# - Huang et al. (2025, arXiv 2506.08009), *Self Forcing*.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
