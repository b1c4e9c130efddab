"""Plays a game, and keeps each agent's score until its episode ends."""

from collections.abc import Collection, Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tfue.rl import Batch, Game
from tfue.rl.layout import Array
from tfue.rl.link import AutoReset
from tfue.training import interruption
from tfue.training.curriculum import Value


class Episode(NamedTuple):
    group: str
    row: int
    total_reward: float
    length: int
    metrics: dict[str, float]


def mean_metrics(episodes: Collection[Episode]) -> dict[str, float]:
    """Each over the episodes that report it."""
    names = sorted({name for each in episodes for name in each.metrics})
    return {name: fmean(each.metrics[name] for each in episodes if name in each.metrics) for name in names}


class ScoredGame:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.batches: dict[str, Batch] = {}  # the latest; empty before the first reset
        self._returns = {name: np.zeros(len(group.agents)) for name, group in game.groups.items()}
        self._lengths = {name: np.zeros(len(group.agents), int) for name, group in game.groups.items()}
        self._properties: dict[str, Value] = {}
        self._episodes: list[Episode] = []

    def set(self, properties: Mapping[str, Value]) -> None:
        for name, value in properties.items():
            if self._properties.get(name) != value:
                self.game.set(name, value)
                self._properties[name] = value

    def reset(self, seed: int | list[int]) -> None:
        # A game that is not in lock-step, as under UE Reinforcement Learning, takes no seed.
        self.batches = self.game.reset(seed if self.game.ticks_per_step else None)
        for score in (*self._returns.values(), *self._lengths.values()):
            score[:] = 0

    def step(self, actions: dict[str, Array], autoreset: AutoReset = "same_step") -> None:
        interruption.check()
        before, self.batches = self.batches, self.game.step(actions, autoreset=autoreset)
        for name, batch in self.batches.items():
            returns, lengths = self._returns[name], self._lengths[name]
            returns += batch.rewards
            lengths += before[name].active
            for row, metrics in zip(batch.ended, batch.metrics, strict=True):
                self._episodes.append(Episode(name, int(row), float(returns[row]), int(lengths[row]), metrics))
                returns[row] = lengths[row] = 0

    def unfinished_episodes(self) -> list[Episode]:
        return [
            Episode(name, int(row), float(self._returns[name][row]), int(self._lengths[name][row]), {})
            for name, batch in self.batches.items()
            for row in np.flatnonzero(batch.active)
        ]

    def take_episodes(self) -> list[Episode]:
        """Those that have ended since the last call."""
        taken, self._episodes = self._episodes, []
        return taken
