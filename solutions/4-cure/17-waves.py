# %% [markdown]
# # 17 · Waves
#
# **Can exposure bias harm a model that predicts numbers instead of tokens?**
#
# A weather model is trained to predict the next hour from true measurements. That is teacher
# forcing. To predict many hours, it must read its own predictions. You will train a small model of
# this kind, watch it fail, and try three cures. The lesson takes about <!--time 17-->100
# minutes<!---->.

# %%
import torch
from torch.nn.functional import mse_loss

import course_utils as course
from course_utils import explore, models, plots, slider, yours_or_ours

course.keep_your_work()
torch.set_num_threads(1)  # a network this small runs best on one core

# %% for_specs=true
from course_utils.assess import Advice, Exercise, Mistake, MultipleChoice, Wrong
from course_utils.assess.comparing import same
from course_utils.assess.observing import trainable_loss

# %% [markdown]
# ## A wave
#
# Imagine a narrow pool in the shape of a ring. A **frame** holds the height of the water at 48
# places around the ring, at one moment. A **simulator** computes each next frame from the
# Kuramoto–Sivashinsky equation, which you do not need to know.
#
# The wave is **chaotic**: any small difference grows, so every prediction eventually moves away
# from the true wave. A good prediction stays close for a while, and afterwards still looks like a
# real wave.

# %%
training_waves, held_out = models.wave_data()
print("(waves, frames, places):", tuple(training_waves.shape), "and", tuple(held_out.shape))
print(f"the greatest height: {training_waves.abs().max():.1f}")
plots.truth_and_run(held_out[0])

# %% [markdown]
# The ideas that you know from tokens have new names here.
#
# | with tokens | with waves |
# |---|---|
# | the previous token | the previous frame |
# | cross-entropy | the **mean squared error**: the mean of (predicted height − true height)², computed by `mse_loss` |
# | teacher forcing | predicting one frame ahead, from a true frame |
# | a self-fed run | a **rollout**: each prediction is the next input |
#
# The model takes a batch of B frames, with shape (B, 48), and predicts the next frames. It has no
# hidden state, so it knows only the frame that it is fed.
#
# We train on **clips**, which are sequences of 9 frames. The training loop comes from lesson 15.
# The first two cures will change only the loss function, `loss_of`.


# %%
def forced_loss(model, clips):  # (B, 9, 48)
    inputs, targets = clips[:, :-1].flatten(0, 1), clips[:, 1:].flatten(0, 1)  # the shift
    return mse_loss(model(inputs), targets)


def trained(loss_of, updates, seed=0):
    torch.manual_seed(seed)
    model = models.Forecaster(seed)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)  # fused only saves time
    # The learning rate falls to 0 during training.
    falling = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, updates)
    for _ in course.progress(range(updates)):
        loss = loss_of(model, models.draw_clips(training_waves))
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)  # shrinks a very large gradient
        optimiser.step()
        falling.step()
    return model


# %% [markdown]
# We measure how well the model predicts the next frame from a true frame. The **one-step error** is
# the square root of the mean squared error of these predictions. As a baseline, we simply use the
# current frame as the prediction.

# %%
# demo: about fifteen seconds
forced = trained(forced_loss, updates=1500)
with torch.no_grad():
    for name, model in {"no change": lambda frame: frame, "our model": forced}.items():
        error = forced_loss(model, held_out[:, :41]).sqrt()  # 40 predictions for each wave
        print(f"{name:10} held-out one-step error: {error:.4f}")

# %% [markdown]
# ## The rollout
#
# ### Exercise: let it run
#
# *Code · 21 minutes · 2 points.* Write `roll_out`. `first` holds B starting frames, with shape
# (B, places), and `model(frames)` predicts the next frames. Predict `count` frames, each from the
# frame before it. Return only the predictions, as one tensor of shape (B, count, places).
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
            "Keep the current frame in a variable, which starts as `first`. In a loop, replace that frame with the model's prediction, and append the prediction to a list.",
        ),
        (
            "My shape is wrong",
            "Your list should hold `count` tensors, each of shape (B, places). `torch.stack(frames, dim=1)` joins them into one tensor of shape (B, count, places).",
        ),
    ],
    mistakes=[
        Mistake(
            lambda m, first, n: torch.stack([m(first)] * n, 1),
            "Every frame is predicted from `first`. Feed the model its last prediction.",
        ),
        Mistake(
            lambda m, first, n: torch.cat([first[:, None], roll_out(m, first, n)], 1),
            "Your result includes `first`. Return only the predictions.",
        ),
        Mistake(
            lambda m, first, n: torch.cat([first[:, None], roll_out(m, first, n)], 1)[:, :-1],
            "The frames start with `first`, and the last prediction is missing. Return all `count` predictions, without `first`.",
        ),
        Mistake(
            lambda m, first, n: roll_out(lambda frame: frame + m(frame), first, n),
            "Your answer adds the prediction to the frame. The model returns the next frame itself, and not a change.",
        ),
        Mistake(
            lambda *given: roll_out(*given).transpose(0, 1),
            "The frames are stacked along the first axis. Stack them with `dim=1`.",
        ),
        Mistake(
            lambda *given: roll_out(*given).flatten(1),
            "`torch.cat` has joined the frames into one long row. Use `torch.stack`, which adds a new axis for the frames.",
        ),
        Mistake(
            lambda *given: roll_out(*given)[:, -1],
            "Your code returns only the last frame. Return all the predicted frames.",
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
    "The one-step error is under 1% of the wave's height. What will a rollout of 300 frames look like?",
    right=3,
    choices=[
        (
            "The true wave, with small errors until the end",
            "The wave is chaotic. Even the simulator would move away from the true wave if it started with a tiny error.",
        ),
        (
            "A different wave that still looks like a real one",
            "Such a wave would be the best possible result. But training never showed the model what to do with a frame that contains errors.",
        ),
        (
            "The true wave at first, and then impossible heights",
            "With most seeds, the heights become impossible. The model's errors produce frames that are unlike its training frames. On those frames, the model makes even larger errors.",
        ),
        (
            "The true wave at first, and then a flat line",
            "Some forecasts do become flat. In this forecast, the heights grow instead.",
        ),
    ],
)

# %%
# demo: the rollout
run = yours_or_ours("roll_out")
with torch.no_grad():
    own = run(forced, held_out[:, 0], 300)
in_bounds = (own.abs() <= 6).flatten(1).all(dim=1)
print(f"{in_bounds.sum()} of {len(own)} held-out runs stay between -6 and 6.")
plots.truth_and_run(held_out[0], own[0])

# %% [markdown]
# A rollout is **in bounds** if its height always stays between −6 and 6. True waves stay between
# about −3 and 3. A rollout that leaves the bounds is unlike any real wave, and we say that it
# *blows up*. (If most of your rollouts stayed in bounds, add `seed=1` after `updates=1500` above,
# and run the cells from there again.)
#
# Now we help the same model. At each step, with probability ε, we feed it the true frame. **What is
# the smallest ε that keeps the rollout in bounds? Would validation at that ε reveal the problem?**


# %%
# demo: the same model, which is fed each true frame with probability ε
def helped(epsilon, wave):
    truth = held_out[[wave]]
    return plots.truth_and_run(truth[0], models.run_wave(forced, truth, epsilon)[0])


explore(helped, epsilon=slider("ε", 0.0, 0, 0.2), wave=slider("wave", 0, 0, 31, step=1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The answer depends on the wave and on your model. At ε = 0.2, most rollouts stay in bounds, and ε
# = 0.1 is often enough. Errors need dozens of frames to grow, and each true frame removes all the
# earlier errors. Validation at ε = 0.2 would therefore hardly show that the model blows up.
#
# </details>
#
# Does the problem become smaller as training goes on? The next figure shows stored results for five
# models, trained with different seeds.

# %% forecast="wave-longer"
MultipleChoice(
    "During training, the one-step error falls to about a sixth of its first value. What happens to the fraction of rollouts that stay in bounds?",
    right=3,
    choices=[
        (
            "It rises steadily for every model",
            "Longer training did help the caption model. But the wave model's loss measures only predictions from true frames. It does not measure rollouts.",
        ),
        (
            "It stays at 0 for every model",
            "Your choice is nearly right. But one model has rollouts that stay in bounds early in training. Later in training, that model gets worse again.",
        ),
        (
            "It does not improve reliably",
            "Four of the five models end with no rollout in bounds. The fifth model had more rollouts in bounds early in training than at the end.",
        ),
    ],
)

# %%
plots.safety_over_training()

# %% [markdown]
# Training keeps reducing the one-step error. But four of the five models end with no rollout in
# bounds. If an input *already contains an error*, these models usually make that error larger.
# Teacher forcing never trains the model on inputs with errors. This is **compounding** (cause 4 of
# lesson 08): one error leads to more errors.
#
# ## Cure 1: noise on the inputs
#
# Add *noise*, which means small random numbers, to each input frame. But keep the targets *clean*
# (without noise). The model must then learn to remove errors. All the inputs are still known in
# advance, so training is as fast as teacher forcing.
#
# ### Exercise: add the noise
#
# *Code · 12 minutes · 2 points.* Write `noisy_loss`, which is `forced_loss` with noisy inputs. At
# each call, add a new random number to every entry of the inputs. `torch.randn_like(x)` draws
# random numbers of about size 1, in the shape of `x`. Multiply them by `noise`. Call the model
# once, and do not change `clips`.


# %% answer="noisy_loss"
def noisy_loss(model, clips, noise):
    ### BEGIN SOLUTION
    inputs, targets = clips[:, :-1].flatten(0, 1), clips[:, 1:].flatten(0, 1)
    # Only the inputs get noise. The clean targets teach the model to remove errors.
    return mse_loss(model(inputs + noise * torch.randn_like(inputs)), targets)
    ### END SOLUTION


# %% spec="noisy_loss" points=2
CLIPS_SPOILED = Advice(
    "Your code changes `clips` itself, so it also changes the targets. The inputs may use the same computer memory as `clips`, even after `flatten`. Using `+=` on the inputs can therefore change `clips`. Make a new tensor with `+`."
)
NO_NOISE = Advice(
    "The model is fed clean frames. Add the noise to the inputs before you call the model."
)
LOPSIDED_NOISE = Advice(
    "The noise does not have a mean of 0. `rand_like` draws numbers between 0 and 1. Use `randn_like`, which draws from the normal distribution."
)
NOISE_SIZE = Advice(
    "The noise is too strong or too weak. Multiply the random numbers by `noise`, and add them to the inputs."
)
SHARED_NOISE = Advice(
    "Several entries get the same random number. Every entry of the inputs needs its own random number."
)
SAME_NOISE = Advice("Each call adds the same noise. Do not set a seed inside the function.")
NOISY_TARGETS = Advice(
    "The inputs are right, but the loss is not the mean squared error against the clean next frames. Check that the targets have no noise. Check that you use `mse_loss`. Do not multiply its result by anything."
)
SAME_FRAME = Advice(
    "Each prediction is compared with the frame that was fed, so the model would only learn to remove noise. The targets are the next frames, `clips[:, 1:]`."
)
ROOT = Advice("Your answer is the square root of the loss. Return the mean squared error itself.")
SUM_OF_ERRORS = Advice("Your answer adds up the squared errors. Take their mean.")
LAST_FRAME_FED = Advice(
    "The model is fed the last frame of a clip, which has no next frame to predict. The inputs are `clips[:, :-1]`, and the targets are `clips[:, 1:]`."
)
NO_WAY_BACK = Advice(
    "The value is right, but it has no gradient. Look for code that stops the gradient, such as `.item()`, `.detach()`, `torch.no_grad()` or `torch.tensor(...)`."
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
            "Call the model once, with one frame in each row. Give it every frame except the last frame of each clip."
        )
    # The rows may come in any order. Clean frames lie far apart, so the nearest is the one meant.
    order = torch.cdist(fed[0].float(), clean.flatten(0, 1)).argmin(dim=1)
    if len(order.unique()) < len(order):
        raise Wrong(
            "Each row that the model is fed should be one true frame, with noise added to it. Some of your rows are not close to any true frame."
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
            "Copy the two lines of `forced_loss`. You need to change only the argument of `model(...)`.",
        ),
        (
            "How do I get the right amount of noise?",
            "`torch.randn_like` gives numbers of about size 1. Multiply them by `noise`.",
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
# Noise only imitates the model's errors. To train on its real errors, start a rollout from the
# first frame of a clip, and score every predicted frame.
#
# With tokens, we called this method training at ε = 0. There, `argmax` chose each token, and no
# gradient could pass through that choice. Here, each predicted frame is fed to the model unchanged.
# So the gradient *can* pass from a late frame back to the earlier predictions.
#
# ### Exercise: score the rollout
#
# *Code · 21 minutes · 3 points.* Write `rollout_loss`. `clips` has the shape (B, 1 + T, places),
# for any T. Feed the model each clip's first frame, and after that only its own predictions. Return
# the mean squared error between its T predictions and the true frames. The gradient must pass
# through the whole rollout. Write the loop again, without calling `roll_out`.


# %% answer="rollout_loss"
def rollout_loss(model, clips):
    ### BEGIN SOLUTION
    frame, frames = clips[:, 0], []
    for _ in range(clips.shape[1] - 1):
        frame = model(frame)  # no .detach(), so the gradient can pass back through this frame
        frames.append(frame)
    return mse_loss(torch.stack(frames, dim=1), clips[:, 1:])
    ### END SOLUTION


# %% spec="rollout_loss" points=3
PATH_CUT = Advice(
    "The value is right, but the gradient does not pass through the predicted frames that are fed to the model. Do not use `.detach()` or `torch.no_grad()` on these frames."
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


LAST_ALONE = Advice("Your code scores only the last frame. Score all the predicted frames.")
WRONG_START = Advice("The rollout starts from the wrong frame. It should start from `clips[:, 0]`.")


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
            "Use the same loop as in `roll_out`. Start from `clips[:, 0]`, and predict `clips.shape[1] - 1` frames.",
        ),
        (
            "What are the targets?",
            "The first prediction is for frame 1, so the targets are `clips[:, 1:]`.",
        ),
    ],
    mistakes=[
        Mistake(
            rollout_with(feed=lambda own, true: true),
            "Your answer feeds the true frames, which is teacher forcing. After the first frame, feed the model its own predictions.",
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
            rollout_with(error=torch.abs),
            "Your answer is the mean absolute error. Square each error.",
        ),
        Mistake(
            rollout_with(error=torch.clone),
            "The errors are not squared, so positive and negative errors can cancel each other.",
        ),
        Mistake(
            rollout_with(gather=lambda errors: errors.sum() / (len(errors) + 1)),
            "Your answer averages over all the frames of a clip. The first frame is not predicted, so divide by the number of predictions.",
        ),
        Mistake(
            lambda model, clips: mse_loss(roll_out(model, clips[:, 0], clips.shape[1]), clips),
            "Your answer predicts one frame too many, and compares the first prediction with frame 0. The targets are `clips[:, 1:]`.",
        ),
        Mistake(
            rollout_with(late=1),
            "Your code compares each prediction with a true frame that is one step too early. The targets start at frame 1.",
        ),
        Mistake(
            rollout_with(gather=torch.sum),
            "Your answer adds up the frames' errors. Take their mean, so that the loss does not grow with the clip's length.",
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
# A rollout computes its frames one after another, so an update takes three or four times as long.
# We give each cure about the same time: 1,500 updates with `noisy_loss`, or 350 updates with
# `rollout_loss`.

# %% forecast="wave-cures"
MultipleChoice(
    "With this training time, which loss keeps the rollouts in bounds?",
    right=1,
    choices=[
        (
            "Only the noisy loss works reliably",
            "We trained five models with each loss. With noise, all five kept every rollout in bounds. With the rollout loss, each model had at least one rollout that left the bounds.",
        ),
        (
            "Only the rollout loss works reliably",
            "The rollout loss trains on the model's real errors. But for three of our five models, every rollout left the bounds.",
        ),
        (
            "Both losses work reliably",
            "With one of the losses, every rollout left the bounds for three of our five models.",
        ),
        ("Neither loss works reliably", "One of the losses worked for all five of our models."),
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
        f"{name:8} one-step error {scores['forced_error']:.4f}, in bounds {scores['in_bounds']:.0%}"
    )
plots.truth_and_run(held_out[0], models.run_wave(cured, held_out[:1])[0])

# %% [markdown]
# With noise, the one-step error is a little *larger*, because the model also tries to remove noise
# from clean frames. If you chose a model by that error, you would reject this cure.
#
# The result of `rollout_loss` depends greatly on the seed. To see this, set `cure` to `"rollout"`,
# and then try `trained(through, updates=350, seed=1)`.
#
# ## Cure 3: ask the simulator
#
# A clip is short, and an error may need many frames before it becomes dangerous. So we let the
# model predict about 50 frames, and use its predictions as training inputs. By then, the rollout
# has moved away from the recorded true wave. What should the target be?
#
# - We can use the next frame of the recorded wave. This target is **stale**, which means out of
#   date: it belongs to a wave that the model is no longer following.
# - We can give the model's *own* frame to the simulator, and use the simulator's next frame. This
#   target is **relabelled**. This method is called DAgger (lesson 18).
#
# The next figure compares the three cures with teacher forcing. Teacher forcing gets about as much
# training time as the slowest cure. Each dot is one stored run. We chose the settings of the cures
# before we made these runs.
#
# The left panel shows how many rollouts stay in bounds. A wave that stops moving also stays in
# bounds, so the middle panel shows how much the wave still moves at the end. A model has no dot
# there if all its rollouts blow up.

# %%
plots.comparison("waves")

# %% [markdown]
# <details><summary>How to read it</summary>
#
# **Noise and relabelling both keep every rollout in bounds.** Noise is easier to use, because it
# needs no simulator.
#
# Stale targets keep the rollouts in bounds only because the wave almost stops. Training through the
# rollout is not clearly better than the baseline.
#
# We also found a fix that needs no training. A **filter** removes the small bumps from each
# predicted frame. A strong filter kept every rollout in bounds. However, we chose its strength by
# looking at these same runs, so it may do worse on new runs.
#
# </details>
#
# We also stored some models that were trained with scheduled sampling. The first slider below sets
# the lowest ε in their training. The second slider sets the amount of noise in training. The figure
# shows a rollout of the chosen model. It also counts the *good frames*, which are the frames before
# the error reaches 0.5. **Which settings keep all the rollouts in bounds? How much noise gives the
# most good frames?**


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
# Every noise setting above 0 keeps all the rollouts in bounds. At ε = 1, a noise of 0.01 gives the
# most good frames. More noise gives fewer good frames.
#
# Without noise, a lower ε also seems to help. But all these models were trained with the same seed.
# When we tried five other seeds, a lower ε was no better than longer training.
#
# </details>
#
# ### Written answer: which model should be used?
#
# *In words · 8 minutes · 2 points.* A team forecasts the flow of a river, hour by hour, for ten
# days. They train twenty models, and choose the model with the lowest held-out error one hour
# ahead. The models trained with noise all scored a little worse. In four or five sentences, say
# what is wrong with this way of choosing, and how you would choose.
#
# *Rubric.* One point for saying what the error one hour ahead cannot show, and why noise raises
# that error. For the second point, describe a test over the whole ten days, and say what you would
# measure.

# %% [markdown] written="river_forecast" points=2
# The error one hour ahead is measured on true inputs, so it cannot show whether errors grow over
# the 240 steps of a ten-day forecast. A model trained with noise loses a little accuracy on true
# inputs, because it also learns to remove errors. I would run every model self-fed for ten days,
# from many held-out starting points. I would measure how long each forecast stays close to the
# truth, and what fraction of the forecasts contain only flows that a real river can have. Results
# differ widely between seeds, so I would test the exact model that will be used.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "After 200 frames a forecast is far from the true wave, but still looks like a real wave. Does this show exposure bias?",
        right=2,
        choices=[
            (
                "Yes: the model's errors have compounded",
                "The errors have grown. But any small difference would also grow in the simulator.",
            ),
            (
                "No: small errors always grow in a chaotic wave",
                "Even the simulator would move away from the true wave after a tiny error. A difference from one reference is not always a fault.",
            ),
            (
                "No: the result shows a bug in the rollout code",
                "A rollout of a chaotic wave moves away from the true wave even when the code has no bug.",
            ),
        ],
    ),
    MultipleChoice(
        "Why must the targets stay clean when the inputs get noise?",
        right=1,
        choices=[
            (
                "So that the model learns to remove errors",
                "A clean target shows what the next frame would be if the input had no error.",
            ),
            (
                "Because the loss would have no gradient otherwise",
                "The loss would still have a gradient. The targets matter because they decide what the model learns.",
            ),
            (
                "So that the validation error falls",
                "The validation error rises a little. Only the rollouts improve.",
            ),
        ],
    ),
    MultipleChoice(
        "Why can a gradient pass through a rollout of frames, but not through a rollout of tokens?",
        right=3,
        choices=[
            (
                "The model that predicts frames has no hidden state",
                "Gradients pass through a hidden state very well.",
            ),
            (
                "The squared error is a smoother loss than cross-entropy",
                "Both losses are smooth. The difference is in what the model is fed at the next step.",
            ),
            (
                "A frame changes smoothly with the weights, but a token does not",
                "When the weights change a little, the chosen token either stays the same or suddenly becomes another token. Neither case gives a useful gradient. Lesson 19 shows how to train without a gradient through the chosen token.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Any model that is fed its own output can suffer from exposure bias, even without tokens.
# - The one-step error does not show whether errors grow. Test rollouts of the length that you will
#   really use.
# - Noisy inputs with clean targets teach a model to correct errors. Training on the model's own
#   frames also works, if the targets are relabelled.
#
# ## Further reading
#
# - Sanchez-Gonzalez et al. (2020, arXiv 2002.09405) train a larger model with noise.
# - Brandstetter, Worrall and Welling (2022, arXiv 2202.03376) train on short rollouts. They call
#   their method the **pushforward trick**.
# - Huang et al. (2025, arXiv 2506.08009) train a video model on its own rollouts.
#
# The [glossary](glossary.md) explains the course's terms.
