"""PPO's loss, and all the epochs and minibatches of one update as a single compiled call."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tensorflow as tf

from tfue.training.normalization import InputMoments
from tfue.training.parameters import PPO_SIZES
from tfue.training.tfppo.adam import Adam
from tfue.training.tfppo.layers import Tensor
from tfue.training.tfppo.network import ActorCritic, Seen

MEASURES = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction", "loss")
_MASKED_LOGIT = -1e30  # not infinite, so that its probability times its logarithm is 0


@dataclass(frozen=True)
class Hyperparameters:
    """Stable-Baselines3's names and defaults."""

    learning_rate: float = 3e-4
    n_steps: int = PPO_SIZES["n_steps"]
    batch_size: int = PPO_SIZES["batch_size"]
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

    seen: Seen
    allowed: Tensor  # [rows, branches, widest]
    actions: Tensor  # as they were sampled

    def at(self, rows: Any) -> "Decisions":
        """Every array indexed by `rows`."""
        return tf.nest.map_structure(lambda each: each[rows], self)

    def normalised(self, moments: InputMoments | None) -> "Decisions":
        if not moments:
            return self
        return self._replace(seen=self.seen._replace(inputs=moments.normalised(self.seen.inputs)))


class Targets(NamedTuple):
    """For each decision: what the policy made of it before the update, and what came of it."""

    log_probs: Tensor
    values: Tensor
    advantages: Tensor
    returns: Tensor


def evaluate_actions(
    network: ActorCritic, parts: list[Tensor], decisions: Decisions, length: int = 1
) -> tuple[Tensor, Tensor, Tensor]:
    """For each decision: the log-probability of its action, the entropy of the policy, and the critic's value."""
    boxes, shape = network.layout.box_size, network.layout.exists.shape
    outputs, log_std, values, _ = network.forward(parts, decisions.seen, length)
    log_probs = entropies = tf.zeros_like(values)
    if boxes:
        scores = (decisions.actions[:, :boxes] - outputs[:, :boxes]) * tf.exp(-log_std)
        log_scale = tf.reduce_sum(log_std) + boxes * math.log(2 * math.pi) / 2
        log_probs -= tf.reduce_sum(tf.square(scores), axis=1) / 2 + log_scale
        entropies += log_scale + boxes / 2
    if network.layout.choices:
        logs = tf.nn.log_softmax(
            tf.where(decisions.allowed, tf.reshape(outputs[:, boxes:], [-1, *shape]), _MASKED_LOGIT)
        )
        chosen = tf.one_hot(tf.cast(decisions.actions[:, boxes:], tf.int32), shape[1])
        log_probs += tf.reduce_sum(chosen * logs, axis=[1, 2])
        entropies -= tf.reduce_sum(tf.exp(logs) * tf.where(decisions.allowed, logs, 0.0), axis=[1, 2])
    return log_probs, entropies, values


def measures(
    network: ActorCritic,
    given: Hyperparameters,
    parts: list[Tensor],
    decisions: Decisions,
    old: Targets,
    counts: Tensor,
    length: int = 1,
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

    log_probs, entropies, values = evaluate_actions(network, parts, decisions, length)
    log_ratio = (log_probs - old.log_probs) * counts  # a row that only pads must not overflow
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
    network: ActorCritic,
    given: Hyperparameters,
    optimiser: Adam,
    decisions: Decisions,
    targets: Targets,
    minibatches: Tensor,
    count: Tensor,
    learning_rate: Tensor,
) -> tuple[Adam, Tensor]:
    """Takes a step on each of the first `count` minibatches, and also gives the mean MEASURES.

    A minibatch is [steps, sequences] and lists rows of the decisions, or -1 for none.
    """

    def step(index: Tensor, _: Tensor, before: Adam, totals: Tensor) -> tuple[Tensor, Tensor, Adam, Tensor]:
        rows = tf.reshape(minibatches[index], [-1])
        batch, old = tf.nest.map_structure(lambda each: tf.gather(each, tf.maximum(rows, 0)), (decisions, targets))
        parts = network.weights.split(before.weights)
        found = measures(network, given, parts, batch, old, tf.cast(rows >= 0, tf.float32), minibatches.shape[1])
        after = before.stepped(found[MEASURES.index("loss")], parts, learning_rate, given.max_grad_norm)
        goes_on = tf.constant(True)
        if given.target_kl is not None:
            goes_on = found[MEASURES.index("approx_kl")] <= 1.5 * given.target_kl
            after = tf.nest.map_structure(lambda new, old: tf.where(goes_on, new, old), after, before)
        return index + 1, goes_on, after, totals + tf.stack(found)

    start = (0, True, optimiser, tf.zeros(len(MEASURES)))
    taken, _, optimiser, totals = tf.while_loop(lambda index, goes_on, *_: goes_on & (index < count), step, start)
    return optimiser, totals / tf.cast(taken, tf.float32)
