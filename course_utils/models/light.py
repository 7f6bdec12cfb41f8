"""A traffic light, a noisy camera, and a model of two weights that reports the colour.

Green is +1 and red is -1. The first frame is fed 0, as its start token. It needs only numpy.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arithmetic.arguments import Floats

STAY = 0.95  # the probability that the light keeps its colour from one frame to the next
FRAMES = 40
BATCH, LEARNING_RATE = 32, 0.5


class LightClips(NamedTuple):
    """Each array has one row for each clip, and one column for each frame."""

    camera: Floats
    light: Floats
    noise: float


class LightWeights(NamedTuple):
    camera: float
    last: float  # how far the model trusts the last token


def light_clips(count: int = 2000, noise: float = 2.0, seed: int = 0) -> LightClips:
    """Clips for testing. No training run sees them, whatever its seed."""
    return _draw_clips(count, noise, np.random.default_rng([seed, 1]))


def train_light(
    epsilon: float,
    noise: float = 2.0,
    seed: int = 0,
    updates: int = 300,
    next_input: Callable[..., Any] | None = None,
) -> LightWeights:
    """Gradient descent on the mean of -log p. `next_input` is a student's rule for one clip."""
    if not 0 <= epsilon <= 1:
        raise ValueError(f"epsilon must be between 0 and 1, but is {epsilon}")
    choose = np.vectorize(next_input, otypes=[float]) if next_input else _next_inputs
    rng = np.random.default_rng([seed, 0])
    w_camera = w_last = 0.0
    for _ in range(updates):
        camera, light, _ = _draw_clips(BATCH, noise, rng)
        fed = _shifted(light)  # under teacher forcing, every input is known in advance
        if epsilon < 1:
            coins = rng.random(light.shape)
            for t in range(FRAMES - 1):  # but a token of the model's own has to be waited for
                own = _colour(w_camera * camera[:, t] + w_last * fed[:, t])
                fed[:, t + 1] = choose(light[:, t], own, coins[:, t], epsilon)
        p_green = _sigmoid(w_camera * camera + w_last * fed)
        error = p_green - (light > 0)  # the slope of -log p against the score
        w_camera -= LEARNING_RATE * float(np.mean(error * camera))
        w_last -= LEARNING_RATE * float(np.mean(error * fed))
    return LightWeights(w_camera, w_last)


def light_runs(weights: tuple[float, float], clips: LightClips) -> dict[str, Floats]:
    """What the model says in the forced run, and in the self-fed run."""
    w_camera, w_last = weights
    forced = _colour(w_camera * clips.camera + w_last * _shifted(clips.light))
    self_fed = np.zeros_like(forced)
    last = np.zeros(len(forced))
    for t in range(FRAMES):
        last = _colour(w_camera * clips.camera[:, t] + w_last * last)
        self_fed[:, t] = last
    return {"forced": forced, "self-fed": self_fed}


def keep_both_colours(weights: tuple[float, float], clips: LightClips) -> Floats:
    """Decode with no teacher, and carry the probability of green from frame to frame."""
    w_camera, w_last = weights
    evidence = w_camera * clips.camera
    p_green = _sigmoid(evidence)  # right for the first frame, and replaced for the others
    for t in range(1, FRAMES):
        after_green = _sigmoid(evidence[:, t] + w_last)
        after_red = _sigmoid(evidence[:, t] - w_last)
        p_green[:, t] = p_green[:, t - 1] * after_green + (1 - p_green[:, t - 1]) * after_red
    return _colour(p_green - 0.5)


def best_possible(clips: LightClips) -> Floats:
    """Bayes' rule with the true noise and STAY. From the frames so far, nothing does better."""
    said = np.zeros_like(clips.camera)
    p_green = np.full(len(said), 0.5)
    for t in range(FRAMES):
        prior = STAY * p_green + (1 - STAY) * (1 - p_green)
        log_odds = np.log(prior / (1 - prior)) + 2 * clips.camera[:, t] / clips.noise**2
        p_green = _sigmoid(log_odds)
        said[:, t] = _colour(log_odds)
    return said


def _draw_clips(count: int, noise: float, rng: np.random.Generator) -> LightClips:
    if not 0 < noise < np.inf:
        raise ValueError(f"noise must be a number above 0, but is {noise}")
    changes = np.where(rng.random((count, FRAMES)) < STAY, 1.0, -1.0)
    changes[:, 0] = _colour(rng.random(count) - 0.5)
    light = changes.cumprod(axis=1)
    return LightClips(light + noise * rng.standard_normal(light.shape), light, noise)


def _next_inputs(true_tokens: Floats, own_tokens: Floats, coins: Floats, epsilon: float) -> Floats:
    return np.where(coins < epsilon, true_tokens, own_tokens)


def _shifted(light: Floats) -> Floats:
    fed = np.zeros_like(light)
    fed[:, 1:] = light[:, :-1]
    return fed


def _colour(score: Floats) -> Floats:
    return np.where(score > 0, 1.0, -1.0)


def _sigmoid(score: Floats) -> Floats:
    return 0.5 * (1 + np.tanh(score / 2))  # this form cannot overflow
