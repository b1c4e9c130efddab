"""Running means and variances, and the rule by which every learner scales its inputs."""

from typing import Any, NamedTuple

import numpy as np

from tfue.policy.layout import Inputs, PolicyLayout
from tfue.policy.network import OBSERVATION_LIMIT
from tfue.rl.layout import Array

_ROUNDING = 1e-6  # a few steps of a float32


def spread_of(mean: Array, variance: Array) -> Array:
    """What to divide an input by. It is infinite for one that has varied by no more than rounding.

    The network has learned nothing about such an input, so any effect that it had later on would be at random.
    """
    std = np.sqrt(variance)
    return np.where(std > _ROUNDING * np.maximum(abs(mean), 1), std, np.inf)


class Moments(NamedTuple):
    """The mean and variance of every row so far."""

    mean: Array
    variance: Array
    rows: float

    @staticmethod
    def empty(*shape: int) -> "Moments":
        return Moments(np.zeros(shape), np.ones(shape), 0)

    @property
    def spread(self) -> Array:
        return spread_of(self.mean, self.variance)

    def including(self, values: Array) -> "Moments":
        if not len(values):
            return self
        rows = self.rows + len(values)
        share, shift = len(values) / rows, values.mean(axis=0, dtype=float) - self.mean
        variance = (1 - share) * (self.variance + share * shift**2) + share * values.var(axis=0, dtype=float)
        return Moments(self.mean + share * shift, variance, rows)

    def normalised(self, values: Array) -> Array:
        scores = (values - self.mean.astype(np.float32)) / self.spread.astype(np.float32)
        return np.clip(scores, -OBSERVATION_LIMIT, OBSERVATION_LIMIT, out=scores)


class InputMoments(NamedTuple):
    """Of the stacked vector, and of the entities of each list. Pictures are scaled by their bounds instead."""

    vector: Moments
    entities: list[Moments]

    @staticmethod
    def empty(layout: PolicyLayout, frames: int) -> "InputMoments":
        entities = [Moments.empty(field.shape[1] - 1) for field in layout.entity_lists]
        return InputMoments(Moments.empty(layout.vector_size * frames), entities)

    @staticmethod
    def from_json(tree: dict[str, Any]) -> "InputMoments":
        vector = Moments(*(tree[name] for name in Moments._fields))
        return InputMoments(vector, [Moments(**each) for each in tree.get("entities", [])])

    def as_json(self) -> dict[str, Any]:
        return self.vector._asdict() | {"entities": [each._asdict() for each in self.entities]}

    def including(self, inputs: Inputs, rows: Array) -> "InputMoments":
        lists = (each[rows] for each in inputs.entities)
        entities = [
            own.including(each[each[..., 0] > 0][:, 1:]) for own, each in zip(self.entities, lists, strict=True)
        ]
        return InputMoments(self.vector.including(inputs.vector[rows]), entities)

    def normalised(self, inputs: Inputs) -> Inputs:
        entities = tuple(
            np.concatenate([each[..., :1], own.normalised(each[..., 1:])], axis=-1)
            for own, each in zip(self.entities, inputs.entities, strict=True)
        )
        return Inputs(self.vector.normalised(inputs.vector), inputs.pictures, entities)
