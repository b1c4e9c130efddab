"""Running means and variances, and the rule by which every learner scales its inputs."""

from typing import Any, NamedTuple

import numpy as np

from tfue.policy.layout import Inputs, PolicyLayout, picture_scale
from tfue.policy.network import OBSERVATION_LIMIT
from tfue.rl.layout import Array

_ROUNDING = 1e-6  # a few steps of a float32
_PEAKS_LEFT_ALONE = (0.5, 2.0)  # as shares of a picture's declared bound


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


class PicturePeak(NamedTuple):
    """The largest magnitude that a picture has shown, which may be far from what its declared bound suggests."""

    scale: float  # the network's, from that bound
    peak: float = 0

    @property
    def gain(self) -> float:
        """What brings the picture near the range that the network was made for."""
        reach = self.peak * self.scale
        return float(np.clip(reach, *_PEAKS_LEFT_ALONE)) / reach if reach else 1.0

    def including(self, pictures: Array) -> "PicturePeak":
        return self._replace(peak=max(self.peak, float(pictures.max()), -float(pictures.min())))

    def normalised(self, pictures: Array) -> Array:
        return pictures if self.gain == 1 else np.multiply(pictures, self.gain, dtype=np.float32)


class InputMoments(NamedTuple):
    """Of the stacked vector, of the entities of each list, and of each picture."""

    vector: Moments
    entities: list[Moments]
    pictures: list[PicturePeak]  # none in a checkpoint of format 1, whose pictures stay as they are

    @staticmethod
    def empty(layout: PolicyLayout, frames: int) -> "InputMoments":
        entities = [Moments.empty(field.shape[1] - 1) for field in layout.entity_lists]
        pictures = [PicturePeak(picture_scale(field)) for field in layout.pictures]
        return InputMoments(Moments.empty(layout.vector_size * frames), entities, pictures)

    @staticmethod
    def from_json(tree: dict[str, Any]) -> "InputMoments":
        vector = Moments(*(tree[name] for name in Moments._fields))
        entities = [Moments(**each) for each in tree.get("entities", [])]
        return InputMoments(vector, entities, [PicturePeak(**each) for each in tree.get("pictures", [])])

    def as_json(self) -> dict[str, Any]:
        return self.vector._asdict() | {
            "entities": [each._asdict() for each in self.entities],
            "pictures": [each._asdict() for each in self.pictures],
        }

    def including(self, inputs: Inputs, rows: Array) -> "InputMoments":
        lists = (each[rows] for each in inputs.entities)
        entities = [
            own.including(each[each[..., 0] > 0][:, 1:]) for own, each in zip(self.entities, lists, strict=True)
        ]
        pictures = [own.including(each) for own, each in zip(self.pictures, inputs.pictures, strict=False)]
        return InputMoments(self.vector.including(inputs.vector[rows]), entities, pictures)

    def normalised(self, inputs: Inputs) -> Inputs:
        entities = tuple(
            np.concatenate([each[..., :1], own.normalised(each[..., 1:])], axis=-1)
            for own, each in zip(self.entities, inputs.entities, strict=True)
        )
        pictures = tuple(own.normalised(each) for own, each in zip(self.pictures, inputs.pictures, strict=False))
        return Inputs(self.vector.normalised(inputs.vector), pictures or inputs.pictures, entities)
