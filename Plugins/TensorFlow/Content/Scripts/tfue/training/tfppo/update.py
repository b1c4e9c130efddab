"""PPO's loss, and all the epochs and minibatches of one update as a single compiled call."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tensorflow as tf

from tfue.training.tfppo.network import Network, Tensor

MEASURES = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction", "loss")
_MASKED_LOGIT = -1e30  # not infinite, so that its probability times its logarithm is 0


@dataclass(frozen=True)
class Parameters:
    """Stable-Baselines3's names and defaults."""

    learning_rate: float = 3e-4
    n_steps: int = 2048
    batch_size: int = 64
    n_epochs: int = 10
    gamma: float = 0.99
    gae_lambda: float = 0.95
    clip_range: float = 0.2
    clip_range_vf: float | None = None
    normalize_advantage: bool = True
    ent_coef: float = 0.0
    vf_coef: float = 0.5
    max_grad_norm: float = 0.5
    target_kl: float | None = None
    policy_kwargs: dict[str, Any] = field(default_factory=dict)
    device: str = "auto"


class Decisions(NamedTuple):
    """What agents saw and did, one row each."""

    vector: Tensor
    pictures: tuple[Tensor, ...]
    allowed: Tensor
    draws: Tensor


class Targets(NamedTuple):
    log_probs: Tensor
    values: Tensor
    advantages: Tensor
    returns: Tensor


class Optimiser(NamedTuple):
    """The weights and Adam's state."""

    weights: Tensor
    momentum: Tensor
    variance: Tensor
    count: Tensor


def judge(network: Network, parts: list[Tensor], decisions: Decisions) -> tuple[Tensor, Tensor, Tensor]:
    """(log_probs, entropies, values)."""
    boxes, shape = network.layout.box_size, network.layout.exists.shape
    outputs, log_std, values = network.forward(parts, decisions.vector, decisions.pictures)
    log_probs = entropies = tf.zeros_like(values)
    if boxes:
        scores = (decisions.draws[:, :boxes] - outputs[:, :boxes]) * tf.exp(-log_std)
        log_scale = tf.reduce_sum(log_std) + boxes * math.log(2 * math.pi) / 2
        log_probs -= tf.reduce_sum(tf.square(scores), axis=1) / 2 + log_scale
        entropies += log_scale + boxes / 2
    if network.layout.choices:
        logs = tf.nn.log_softmax(
            tf.where(decisions.allowed, tf.reshape(outputs[:, boxes:], [-1, *shape]), _MASKED_LOGIT)
        )
        chosen = tf.one_hot(tf.cast(decisions.draws[:, boxes:], tf.int32), shape[1])
        log_probs += tf.reduce_sum(chosen * logs, axis=[1, 2])
        entropies -= tf.reduce_sum(tf.exp(logs) * tf.where(decisions.allowed, logs, 0.0), axis=[1, 2])
    return log_probs, entropies, values


def measures(
    network: Network, given: Parameters, parts: list[Tensor], decisions: Decisions, old: Targets, counts: Tensor
) -> list[Tensor]:
    """MEASURES over the rows where `counts` is 1. The others only pad a short minibatch."""
    rows = tf.reduce_sum(counts)

    def mean(values: Tensor) -> Tensor:
        return tf.reduce_sum(values * counts) / rows

    advantages = old.advantages
    if given.normalize_advantage:
        centred = advantages - mean(advantages)
        std = tf.sqrt(mean(tf.square(centred)) * rows / tf.maximum(rows - 1, 1))
        advantages = tf.where(rows > 1, centred / (std + 1e-8), advantages)

    log_probs, entropies, values = judge(network, parts, decisions)
    log_ratio = log_probs - old.log_probs
    ratio = tf.exp(log_ratio)
    clipped = tf.clip_by_value(ratio, 1 - given.clip_range, 1 + given.clip_range)
    if given.clip_range_vf is not None:
        values = old.values + tf.clip_by_value(values - old.values, -given.clip_range_vf, given.clip_range_vf)
    policy_loss = -mean(tf.minimum(advantages * ratio, advantages * clipped))
    value_loss = mean(tf.square(old.returns - values))
    entropy_loss = -mean(entropies)
    clip_fraction = mean(tf.cast(tf.abs(ratio - 1) > given.clip_range, tf.float32))
    loss = policy_loss + given.ent_coef * entropy_loss + given.vf_coef * value_loss
    return [policy_loss, value_loss, entropy_loss, mean(ratio - 1 - log_ratio), clip_fraction, loss]


def update(
    network: Network,
    given: Parameters,
    optimiser: Optimiser,
    decisions: Decisions,
    targets: Targets,
    minibatches: Tensor,
    count: Tensor,
) -> tuple[Optimiser, Tensor]:
    """Takes a step on each of the first `count` minibatches, which list rows, or -1. Also gives the mean MEASURES."""

    def step(index: Tensor, _: Tensor, before: Optimiser, totals: Tensor) -> tuple[Tensor, Tensor, Optimiser, Tensor]:
        rows = minibatches[index]
        batch = tf.nest.map_structure(lambda each: tf.gather(each, tf.maximum(rows, 0)), (decisions, targets))
        parts = network.split(before.weights)
        found = measures(network, given, parts, batch[0], batch[1], tf.cast(rows >= 0, tf.float32))
        gradients = tf.gradients(found[-1], parts, unconnected_gradients="zero")
        after = _adam(given, before, tf.concat([tf.reshape(each, [-1]) for each in gradients], axis=0))
        goes_on = tf.constant(True)
        if given.target_kl is not None:
            goes_on = found[MEASURES.index("approx_kl")] <= 1.5 * given.target_kl
            after = tf.nest.map_structure(lambda new, old: tf.where(goes_on, new, old), after, before)
        return index + 1, goes_on, after, totals + tf.stack(found)

    start = (0, True, optimiser, tf.zeros(len(MEASURES)))
    taken, _, optimiser, totals = tf.while_loop(lambda index, goes_on, *_: goes_on & (index < count), step, start)
    return optimiser, totals / tf.cast(taken, tf.float32)


def _adam(given: Parameters, before: Optimiser, gradient: Tensor) -> Optimiser:
    gradient *= tf.minimum(1.0, given.max_grad_norm / (tf.norm(gradient) + 1e-6))
    count = before.count + 1
    momentum = 0.9 * before.momentum + 0.1 * gradient
    variance = 0.999 * before.variance + 0.001 * tf.square(gradient)
    rate = given.learning_rate / (1 - 0.9**count)
    change = rate * momentum / (tf.sqrt(variance) * tf.math.rsqrt(1 - 0.999**count) + 1e-5)
    return Optimiser(before.weights - change, momentum, variance, count)
