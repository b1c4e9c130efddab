"""The arithmetic over a rollout's rewards that comes before an update."""

import numpy as np

from tfue.rl.layout import Array
from tfue.training.normalization import Moments
from tfue.training.rollouts import Rollout

REWARD_LIMIT = 10.0


class RewardScaler:
    """Divides rewards by the deviation of the discounted return, as Stable-Baselines3's VecNormalize does."""

    def __init__(self, gamma: float) -> None:
        self.moments = Moments.empty()
        self._gamma = gamma
        self._returns = np.zeros(0)  # each agent's so far in its episode

    def scaled(self, rollout: Rollout, rewards: Array) -> Array:
        if len(self._returns) != rewards.shape[1]:
            self._returns = np.zeros(rewards.shape[1])
        returns, kept = np.empty(rewards.shape), np.where(rollout.is_valid, self._gamma, 1)
        for step, goes_on in enumerate(~rollout.has_ended):
            returns[step] = self._returns * kept[step] + rewards[step]
            self._returns = returns[step] * goes_on
        self.moments = self.moments.including(returns[rollout.is_valid])
        return np.clip(rewards / np.sqrt(self.moments.variance + 1e-8), -REWARD_LIMIT, REWARD_LIMIT)


def advantages(
    rollout: Rollout, rewards: Array, values: Array, final_values: Array, gamma: float, decay: float
) -> Array:
    """Generalised advantage estimates, [steps, agents]. `values` has a step more.

    An ending by a time limit is worth the value of its final observation, which `final_values` holds for each.
    """
    goes_on = rollout.is_valid & ~rollout.has_ended
    next_values = np.where(goes_on, values[1:], 0)
    next_values[tuple(rollout.truncations.T)] = final_values
    discounts = gamma**rollout.durations
    found = (rewards + discounts * next_values - values[:-1]) * rollout.is_valid
    carried = discounts * decay * goes_on
    for step in reversed(range(len(found) - 1)):
        found[step] += carried[step] * found[step + 1]
    return found.astype(np.float32)
