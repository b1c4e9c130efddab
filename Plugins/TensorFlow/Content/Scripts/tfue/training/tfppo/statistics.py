"""The arithmetic over a rollout that comes before an update."""

from typing import NamedTuple

import numpy as np

from tfue.rl.layout import Array
from tfue.training.rollouts import Rollout


class Moments(NamedTuple):
    """The mean and variance of every row so far."""

    mean: Array
    variance: Array
    rows: float

    @staticmethod
    def empty(*shape: int) -> "Moments":
        return Moments(np.zeros(shape), np.ones(shape), 0)

    @property
    def std(self) -> Array:
        return np.sqrt(self.variance + 1e-8)

    def including(self, values: Array) -> "Moments":
        rows = self.rows + len(values)
        share, shift = len(values) / rows, values.mean(axis=0, dtype=float) - self.mean
        variance = (1 - share) * (self.variance + share * shift**2) + share * values.var(axis=0, dtype=float)
        return Moments(self.mean + share * shift, variance, rows)


def discounted_sums(rollout: Rollout, gamma: float, start: Array) -> Array:
    """Each agent's discounted reward so far in its episode. Rewards are normalised by the spread of these."""
    sums = np.empty(rollout.rewards.shape)
    for step, (rewards, goes_on) in enumerate(zip(rollout.rewards, ~rollout.has_ended, strict=True)):
        sums[step] = start * gamma + rewards
        start = sums[step] * goes_on
    return sums


def advantages(rollout: Rollout, rewards: Array, values: Array, cut_values: Array, gamma: float, decay: float) -> Array:
    """Generalised advantage estimates. An ending by a time limit is worth its final observation's value."""
    goes_on = rollout.is_valid & ~rollout.has_ended
    next_values = np.where(goes_on, values[1:], 0)
    next_values[tuple(rollout.cuts.T)] = cut_values
    found = rewards + gamma * next_values - values[:-1]
    carried = gamma * decay * goes_on
    for step in reversed(range(len(found) - 1)):
        found[step] += carried[step] * found[step + 1]
    return found.astype(np.float32)
