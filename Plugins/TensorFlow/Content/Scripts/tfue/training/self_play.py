"""The trainer's side of self-play: the pool of past opponents, the Elo ratings, and the learner's defaults."""

import dataclasses
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfue.checkpoints.checkpoint import policy_from_tree, policy_tree
from tfue.evaluation.sides import expected_score
from tfue.evaluation.suite import Suite
from tfue.policy.network import Policy
from tfue.rl.properties import PropertySetting, Value
from tfue.training.collector import RolloutSource, rollout_models
from tfue.training.config import Config, SelfPlay
from tfue.training.matchmaking import Match, Opposition
from tfue.training.parameters import BOARD_GAMMA, PPO_SIZES
from tfue.training.rollouts import Experience

_K = 4  # the most that one match moves a rating. Ratings then wander by about 20


# Stable-Baselines3's defaults have no entropy bonus, and rivals then settle on one line of play and learn no other.
_DECISIONS_IN_A_ROLLOUT = 4096
_DEFAULTS = {"ent_coef": 0.01, "batch_size": 512, "n_epochs": 4, "learning_rate": 1e-3}
_BOARD_DEFAULTS = {"ent_coef": 0.08, "learning_rate": 3e-3, "gamma": BOARD_GAMMA, "gae_lambda": 0.8}
_BOARD_NETWORK = {"board_filters": 48, "activation_fn": "relu"}


def with_defaults(config: Config, source: RolloutSource, saved: Mapping[str, Policy]) -> Config:
    """Fills in the learner's settings that a config for self-play leaves out. `saved` policies keep their network."""
    defaults: dict[str, Any] = _DEFAULTS | {"n_steps": max(_DECISIONS_IN_A_ROLLOUT // source.arenas, 32)}
    if config.memory:
        defaults |= {name: max(defaults[name], config.memory.sequence_length) for name in PPO_SIZES}
    network = config.parameters.get("policy_kwargs", {})
    if source.mapping.is_on_board:
        defaults |= _BOARD_DEFAULTS
        if all(each.board for each in saved.values()):
            network = _BOARD_NETWORK | network
    return dataclasses.replace(config, parameters=defaults | config.parameters | {"policy_kwargs": network})


@dataclass(frozen=True, eq=False)
class Snapshot:
    steps: int
    policies: dict[str, Policy]
    ratings: dict[str, float]  # as they stood then, and stay


class OpponentPool:
    """A RolloutSource whose rollouts are played against snapshots. Keep `steps` up to date."""

    def __init__(self, source: RolloutSource, given: SelfPlay, steps: int, state: dict[str, Any] | None) -> None:
        """`state` is what a checkpoint holds of an earlier pool."""
        self.mapping, self.arenas, self.steps = source.mapping, source.arenas, steps
        self.ratings: dict[str, float] = dict(state["ratings"]) if state else {}  # by side, once it has been rated
        self._source, self._given = source, given
        self._snapshots = deque[Snapshot](maxlen=given.window)
        for each in state["snapshots"] if state else ():
            policies = {
                spec.name: policy_from_tree(each["policies"][spec.name], spec.layout) for spec in self.mapping.specs
            }
            self._snapshots.append(Snapshot(each["steps"], policies, each["ratings"]))
        # A match may outlast its opponent's place in the pool.
        self._past_ratings = {each.steps: each.ratings for each in self._snapshots}
        self._opposition: Opposition | None = None
        self._swapped_at = steps

    @property
    def is_snapshot_due(self) -> bool:
        every = self._given.save_steps
        return not self._snapshots or self.steps // every > self._snapshots[-1].steps // every

    def add(self, policies: dict[str, Policy]) -> None:
        self._snapshots.append(Snapshot(self.steps, policies, dict(self.ratings)))
        self._past_ratings[self.steps] = self._snapshots[-1].ratings

    def collect(
        self,
        models: Mapping[str, bytes],
        steps: int,
        properties: Mapping[str, PropertySetting],
        seed: int,
        opposition: Opposition | None = None,
    ) -> Experience:
        experience = self._source.collect(models, steps, properties, seed, opposition or self._next_opposition(seed))
        for match in experience.matches:
            self._rate(match)
        return experience

    def evaluate(self, model: bytes, properties: Mapping[str, Value], suite: Suite) -> dict[str, float]:
        return self._source.evaluate(model, properties, suite)

    def state(self) -> dict[str, Any]:
        snapshots = [
            vars(each) | {"policies": {name: policy_tree(policy) for name, policy in each.policies.items()}}
            for each in self._snapshots
        ]
        return {"ratings": self.ratings, "snapshots": snapshots}

    def _next_opposition(self, seed: int) -> Opposition:
        given = self._given
        if not self._opposition or self.steps - self._swapped_at >= given.swap_steps:
            chosen = self._snapshots[np.random.default_rng([seed, 1]).integers(len(self._snapshots))]
            models = rollout_models(self.mapping, chosen.policies)
            self._opposition = Opposition(
                chosen.steps, models, given.play_against_latest_model_ratio, given.opponent_noise, None
            )
            self._swapped_at = self.steps
        return self._opposition._replace(turn=self.steps // given.team_change if given.team_change else None)

    def _rate(self, match: Match) -> None:
        first = self._given.initial_elo
        theirs = self.ratings if match.snapshot is None else self._past_ratings[match.snapshot]
        own, other = self.ratings.get(match.side, first), theirs.get(match.opponent, first)
        change = _K * (match.score - expected_score(own - other))
        self.ratings[match.side] = own + change
        if match.snapshot is None:
            self.ratings[match.opponent] = other - change
