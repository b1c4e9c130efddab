"""Values for a game's exposed properties: fixed, or drawn anew for each episode."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tfue.rl.layout import Array

Value = bool | float

_DEVIATIONS_KEPT = 3


@dataclass(frozen=True)
class Distribution:
    """Its parameters are the two ends of `uniform`, the mean and deviation of `normal`, or the options of `choice`."""

    kind: Literal["uniform", "normal", "choice"]
    parameters: tuple[Value, ...]

    def sample(self, random: np.random.Generator, count: int) -> Array:
        if self.kind == "choice":
            return random.choice(np.array(self.parameters, float), count)
        # Bounded, so that whether the game takes every value can be tried before training.
        lowest, highest = self.extremes
        return np.clip(getattr(random, self.kind)(*self.parameters, size=count), lowest, highest)

    @property
    def extremes(self) -> tuple[Value, ...]:
        if self.kind != "normal":
            return self.parameters
        mean, deviation = self.parameters
        return mean - _DEVIATIONS_KEPT * deviation, mean + _DEVIATIONS_KEPT * deviation

    @property
    def typical(self) -> Value:
        """The middle of the range, or the first option."""
        return sum(self.parameters) / 2 if self.kind == "uniform" else self.parameters[0]


PropertySetting = Value | Distribution


def typical(setting: PropertySetting) -> Value:
    return setting.typical if isinstance(setting, Distribution) else setting
