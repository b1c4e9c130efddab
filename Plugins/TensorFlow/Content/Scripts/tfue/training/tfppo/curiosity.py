"""Curiosity by random network distillation (Burda and others, 2018).

One network learns to give what a fixed, random one gives. It is still wrong on what the agents have seldom seen, and
a step that leads there earns a bonus.
"""

import math
from typing import Any

import numpy as np
import tensorflow as tf

from tfue.policy.layout import Inputs, PolicyLayout
from tfue.rl.layout import Array
from tfue.training.config import Curiosity
from tfue.training.normalization import Moments
from tfue.training.rollouts import Rollout
from tfue.training.tfppo.adam import Adam
from tfue.training.tfppo.layers import Tensor, new_mlp, through
from tfue.training.tfppo.network import FlatWeights

_WIDTH, _OUTPUTS = 64, 32
_STEPS, _BATCH_SIZE = 16, 128  # of the predictor, for each rollout
_THUMBNAIL_SIDE = 12
_BONUS_LIMIT = 5.0  # in standard deviations


class Novelty:
    def __init__(self, layout: PolicyLayout, frames: int, given: Curiosity, random: np.random.Generator) -> None:
        nothing = layout.inputs({field.name: np.zeros((1, *field.shape), field.dtype) for field in layout.observations})
        self._frames, self._given, self._random = frames, given, random
        size = summary(nothing, 1).shape[1]
        self._moments, self._bonuses = Moments.empty(size), Moments.empty()
        target, predictor = (
            FlatWeights([new_mlp(random, [size, _WIDTH, _WIDTH], "relu", _OUTPUTS, 1)]) for _ in range(2)
        )
        self._target, self._optimiser = target.first, Adam.starting_at(predictor.first)

        def errors(target_weights: Tensor, parts: list[Tensor], rows: Tensor) -> Tensor:
            wanted = through(rows, target.stacks(target.split(target_weights))[0])
            return tf.reduce_mean(tf.square(through(rows, predictor.stacks(parts)[0]) - wanted), axis=1)

        def distil(target_weights: Tensor, optimiser: Adam, rows: Tensor, minibatches: Tensor) -> tuple[Tensor, Adam]:
            def step(before: Adam, chosen: Tensor) -> Adam:
                parts = predictor.split(before.weights)
                loss = tf.reduce_mean(errors(target_weights, parts, tf.gather(rows, chosen)))
                return before.stepped(loss, parts, given.learning_rate, math.inf)

            errors_before = errors(target_weights, predictor.split(optimiser.weights), rows)
            return errors_before, tf.foldl(step, minibatches, optimiser)

        self._distil = tf.function(distil, autograph=False, reduce_retracing=True)

    def added_to(self, rollout: Rollout, inputs: Inputs) -> tuple[Array, dict[str, float]]:
        """The rollout's rewards with their bonuses, and the predictor's loss. `inputs` are those of `decisions_of`."""
        steps, agents = rollout.is_valid.shape
        goes_on = rollout.is_valid & ~rollout.has_ended  # after an ending comes another episode's first observation
        if not goes_on.any():
            return rollout.rewards, {}
        reached = summary(inputs, self._frames)[agents : (steps + 1) * agents][goes_on.ravel()]
        self._moments = self._moments.including(reached)
        minibatches = self._random.integers(len(reached), size=(_STEPS, _BATCH_SIZE))
        errors, optimiser = self._distil(self._target, self._optimiser, self._moments.normalised(reached), minibatches)
        self._optimiser, errors = optimiser.as_arrays(), np.sqrt(errors.numpy())
        # Centred, or the bonus would pay an agent for putting off the end of its episode, and so its goal.
        bonuses = errors - errors.mean()
        self._bonuses = self._bonuses.including(bonuses)  # of the whole run, so that they fade once nothing is new
        scores = np.clip(bonuses / self._bonuses.spread, -_BONUS_LIMIT, _BONUS_LIMIT)
        rewards = rollout.rewards.copy()
        rewards[goes_on] += self._given.strength * scores
        return rewards, {"curiosity_loss": float(np.mean(errors**2))}

    def state(self) -> dict[str, Any]:
        parts: dict[str, Any] = {"optimiser": self._optimiser, "moments": self._moments, "bonuses": self._bonuses}
        return {"target": self._target} | {name: part._asdict() for name, part in parts.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self._target, self._optimiser = state["target"], Adam(**state["optimiser"])
        self._moments, self._bonuses = Moments(**state["moments"]), Moments(**state["bonuses"])


def summary(inputs: Inputs, frames: int) -> Array:
    """One row of each decision's newest frame: its vector, a thumbnail of each picture, and the sum of each list."""

    def newest(stack: Array) -> Array:
        return stack[..., stack.shape[-1] - stack.shape[-1] // frames :]

    def thumbnail(pictures: Array) -> Array:
        for axis in (1, 2):
            starts = np.arange(0, pictures.shape[axis], math.ceil(pictures.shape[axis] / _THUMBNAIL_SIDE))
            pictures = np.add.reduceat(pictures, starts, axis=axis, dtype=np.float32)
        return pictures.reshape(len(pictures), -1)

    parts = [newest(inputs.vector), *(thumbnail(newest(each)) for each in inputs.pictures)]
    return np.concatenate([*parts, *(each.sum(axis=1) for each in inputs.entities)], axis=1)
