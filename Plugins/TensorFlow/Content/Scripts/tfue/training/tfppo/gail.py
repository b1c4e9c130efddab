"""Generative adversarial imitation (Ho and Ermon, 2016).

A discriminator learns to tell recorded decisions from the agents' own, and a decision earns its log-odds of being a
recorded one. A true ending leads to an absorbing state that is judged like any other (Kostrikov and others, 2019).
Without that, the bonus would pay for staying alive, or for dying, whatever the demonstrations do.
"""

import math
from typing import Any

import numpy as np
import tensorflow as tf

from tfue.rl.layout import Array
from tfue.training.config import Gail
from tfue.training.normalization import Moments
from tfue.training.rollouts import Rollout
from tfue.training.tfppo.adam import Adam
from tfue.training.tfppo.curiosity import summary
from tfue.training.tfppo.layers import Tensor, new_mlp, through
from tfue.training.tfppo.network import ActorCritic, FlatWeights
from tfue.training.tfppo.update import Decisions

_WIDTH = 64
_STEPS, _BATCH_SIZE = 16, 128  # for each rollout, of each kind
_GRADIENT_PENALTY = 0.1
_LOGIT_LIMIT = 5.0
_LONGEST_HORIZON = 100  # steps in the absorbing state
_ENDINGS_KEPT = 0.8  # of the count of endings, from one rollout to the next


class Discriminator:
    def __init__(
        self,
        network: ActorCritic,
        recorded: Decisions,
        terminations: int,
        given: Gail,
        gamma: float,
        random: np.random.Generator,
    ) -> None:
        """`terminations` counts the true endings among the `recorded` decisions."""
        self._network, self._given, self._random = network, given, random
        self._recorded = self._features(recorded)
        self._moments = Moments.empty(self._recorded.shape[1]).including(self._recorded)
        self._recorded_endings = terminations / len(self._recorded)
        self._endings = np.zeros(2)  # the agents' recent true endings, and decisions
        self._horizon = gamma / max(1 - gamma, 1 / _LONGEST_HORIZON)
        layers = FlatWeights([new_mlp(random, [self._recorded.shape[1], _WIDTH, _WIDTH], "tanh", 1, 0.1)])
        self._optimiser = Adam.starting_at(layers.first)

        def logits(parts: list[Tensor], rows: Tensor) -> Tensor:
            return through(rows, layers.stacks(parts)[0])[:, 0]

        def learn(optimiser: Adam, pairs: Tensor, rows: Tensor) -> tuple[Tensor, Adam]:
            def step(before: Adam, pair: Tensor) -> Adam:
                parts, both = layers.split(before.weights), tf.concat([pair[0], pair[1]], axis=0)
                of_recorded, of_own = tf.split(judged := logits(parts, both), 2)
                slopes = tf.reduce_sum(tf.square(tf.gradients(judged, both)[0]), axis=1)
                errors = tf.nn.softplus(-of_recorded) + tf.nn.softplus(of_own)
                loss = tf.reduce_mean(errors) + _GRADIENT_PENALTY * tf.reduce_mean(slopes)
                return before.stepped(loss, parts, given.learning_rate, math.inf)

            optimiser = tf.foldl(step, pairs, optimiser)
            return logits(layers.split(optimiser.weights), rows), optimiser

        self._learn = tf.function(learn, autograph=False, reduce_retracing=True)

    def bonuses(self, rollout: Rollout, decisions: Decisions) -> tuple[Array, dict[str, float]]:
        """Learns from a rollout, and gives each step's bonus. `decisions` are those of `decisions_of`."""
        own = self._features(decisions)[np.flatnonzero(rollout.is_valid)]
        self._moments = self._moments.including(own)
        samples = [each[self._random.integers(len(each), size=(_STEPS, _BATCH_SIZE))] for each in (self._recorded, own)]
        pairs, rows = map(self._moments.normalised, (np.stack(samples, axis=1), own))
        logits, optimiser = self._learn(self._optimiser, pairs, rows)
        self._optimiser = optimiser.as_arrays()
        bonuses = np.zeros(rollout.is_valid.shape, np.float32)
        bonuses[rollout.is_valid] = np.clip(logits, -_LOGIT_LIMIT, _LOGIT_LIMIT)

        is_terminal = rollout.has_ended & rollout.is_valid
        is_terminal[tuple(rollout.truncations.T)] = False
        self._endings = _ENDINGS_KEPT * self._endings + (is_terminal.sum(), len(own))
        # The absorbing state has no features, so its best logit is that of how often each kind of player enters it.
        least = 1 / self._endings[1]
        absorbed = math.log((self._recorded_endings + least) / (self._endings[0] / self._endings[1] + least))
        bonuses[is_terminal] += self._horizon * np.clip(absorbed, -_LOGIT_LIMIT, _LOGIT_LIMIT)
        return self._given.strength * bonuses, {"gail_policy_estimate": float(np.mean(tf.sigmoid(logits)))}

    def state(self) -> dict[str, Any]:
        return {"optimiser": self._optimiser._asdict(), "moments": self._moments._asdict()}

    def restore(self, state: dict[str, Any]) -> None:
        """It starts afresh if `use_actions` has changed."""
        if state["moments"]["mean"].shape == self._moments.mean.shape:
            self._optimiser, self._moments = Adam(**state["optimiser"]), Moments(**state["moments"])

    def _features(self, decisions: Decisions) -> Array:
        layout, parts = self._network.layout, [summary(decisions.seen.inputs, self._network.frames)]
        if self._given.use_actions:
            boxes, branches = np.split(decisions.actions, [layout.box_size], axis=1)
            parts.append(np.where(layout.is_bounded, np.clip(boxes, -1, 1), boxes))
            parts.append((branches[..., None] == np.arange(layout.exists.shape[1]))[:, layout.exists])
        return np.concatenate(parts, axis=1, dtype=np.float32)
