"""Plays a game: sets its properties, and keeps each agent's score until its episode ends."""

from collections.abc import Collection, Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tfue.rl import interruption
from tfue.rl.batch import Batch
from tfue.rl.game import Game
from tfue.rl.layout import Array
from tfue.rl.link import AutoReset
from tfue.rl.properties import Distribution, PropertySetting
from tfue.rl.relaunching import CRASHED

SUCCESS = "success"


class Episode(NamedTuple):
    group: str
    row: int
    total_reward: float
    length: int
    metrics: dict[str, float]


def mean_metrics(episodes: Collection[Episode]) -> dict[str, float]:
    """Each over the episodes that report it, except success, which many environments report only for a win."""
    names = sorted({name for each in episodes for name in each.metrics})
    return {
        name: fmean(each.metrics.get(name, 0) for each in episodes if name in each.metrics or name == SUCCESS)
        for name in names
    }


class EpisodeTracker:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.batches: dict[str, Batch] = {}  # the latest; empty while a reset is due
        self._returns = {name: np.zeros(len(group.agents)) for name, group in game.groups.items()}
        self._lengths = {name: np.zeros(len(group.agents), int) for name, group in game.groups.items()}
        self._properties: dict[str, PropertySetting] = {}
        self._distributions: dict[str, Distribution] = {}
        self._random = np.random.default_rng()
        self._episodes: list[Episode] = []

    def set(self, properties: Mapping[str, PropertySetting]) -> None:
        """A fixed value applies at once. A distribution gives each arena a value just before each of its resets."""
        for name, setting in properties.items():
            if self._properties.get(name) == setting:
                continue
            if isinstance(setting, Distribution):
                self._distributions[name] = setting
            else:
                self._distributions.pop(name, None)
                self.game.set(name, setting)
            self._properties[name] = setting

    def reset(self, seed: int | list[int]) -> None:
        """Starts a new episode in every arena, and drops the scores of those under way."""
        self._random = np.random.default_rng(seed)
        self._randomise(np.arange(self.game.arenas))
        self.batches = self.game.reset(seed if self.game.takes_seeds else None)
        for score in (*self._returns.values(), *self._lengths.values()):
            score[:] = 0

    def step(self, actions: dict[str, Array], autoreset: AutoReset = "same_step") -> None:
        interruption.check()
        before = self.batches
        if self._distributions and autoreset == "same_step":
            self.batches = self._with_new_episodes(self.game.step(actions, "disabled"))
        else:
            self.batches = self.game.step(actions, autoreset)
        for name, batch in self.batches.items():
            returns, lengths = self._returns[name], self._lengths[name]
            returns += batch.rewards
            lengths += before[name].active
            if not batch.metrics:
                continue
            for row, metrics in zip(batch.ended.tolist(), batch.metrics, strict=True):
                if CRASHED not in metrics:
                    self._episodes.append(Episode(name, row, float(returns[row]), int(lengths[row]), metrics))
                returns[row] = lengths[row] = 0

    def unfinished_episodes(self) -> list[Episode]:
        return [
            Episode(name, int(row), float(self._returns[name][row]), int(self._lengths[name][row]), {})
            for name, batch in self.batches.items()
            for row in np.flatnonzero(batch.active | (self._lengths[name] > 0))
        ]

    def take_episodes(self) -> list[Episode]:
        """Those that have ended since the last call."""
        taken, self._episodes = self._episodes, []
        return taken

    def _with_new_episodes(self, batches: dict[str, Batch]) -> dict[str, Batch]:
        """Resets the arenas that are over, as the game would have, but with their new properties set first."""
        is_over = self.game.finished_arenas()
        if is_over.any():
            self._randomise(np.flatnonzero(is_over))
            for name, fresh in self.game.reset(arenas=np.flatnonzero(is_over).tolist()).items():
                batch = batches[name]
                batch.observations, batch.masks, batch.active = fresh.observations, fresh.masks, fresh.active
        return batches

    def _randomise(self, arenas: Array) -> None:
        for name, distribution in self._distributions.items():
            holders = self.game.arenas_of_property(name)
            values = distribution.sample(self._random, self.game.arenas)[holders[np.isin(holders, arenas)]]
            self.game.set(name, values[:, None], arenas.tolist())
