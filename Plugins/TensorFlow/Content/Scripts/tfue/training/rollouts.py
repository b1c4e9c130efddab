"""Plays a game with fixed policies and records what happens. Needs no TensorFlow, so it can run on any node."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tfue.rl import Batch, Game
from tfue.rl.layout import Array
from tfue.training.actor import Actor
from tfue.training.curriculum import Value
from tfue.training.episodes import Episode, ScoredGame
from tfue.training.layout import Observations
from tfue.training.roles import Cast, Role, rows_of


@dataclass(frozen=True, eq=False)
class Rollout:
    """Arrays are [steps, agents, ...]."""

    observations: dict[str, Array]  # with one step more: where the agents stand at the end
    masks: Array
    draws: Array
    rewards: Array
    is_valid: Array  # False while an agent that has ended waits for its arena
    has_ended: Array
    cuts: Array  # [n, 2]: the step and the agent of each ending by a time limit
    cut_observations: dict[str, Array]  # [n, ...]

    @staticmethod
    def joined(parts: Sequence["Rollout"]) -> "Rollout":
        """The agents of all, side by side."""
        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum([0, *(part.rewards.shape[1] for part in parts[:-1])])
        fields = parts[0].observations
        return Rollout(
            observations={name: np.concatenate([part.observations[name] for part in parts], 1) for name in fields},
            cuts=np.concatenate([part.cuts + np.array([0, at]) for part, at in zip(parts, offsets, strict=True)]),
            cut_observations={name: np.concatenate([part.cut_observations[name] for part in parts]) for name in fields},
            **{
                name: np.concatenate([getattr(part, name) for part in parts], 1)
                for name in ("masks", "draws", "rewards", "is_valid", "has_ended")
            },
        )


class Harvest(NamedTuple):
    rollouts: dict[str, list[Rollout]]  # by role
    episodes: list[Episode]


class Source(Protocol):
    """One game, or a cluster's."""

    cast: Cast

    def collect(self, models: Mapping[str, bytes], steps: int, properties: Mapping[str, Value], seed: int) -> Harvest:
        """Goes on from the last call. `models` are each role's `acting_model`."""


class Chooser(Protocol):
    def act(self, observations: Observations, masks: Array | None) -> tuple[Array, Array]:
        """As an Actor does."""


class Seat:
    """The rows of one group that one role drives."""

    def __init__(self, role: Role, group: str, game: Game, actor: Chooser) -> None:
        self.role, self.group, self.rows = role, group, rows_of(role, game, group)
        self._actor = actor

    def act(self, batch: Batch, actions: Array) -> Array:
        """Fills this seat's rows of the group's actions, and returns its draws."""
        observations = {name: values[self.rows] for name, values in batch.observations.items()}
        masks = None if batch.masks is None else batch.masks[self.rows]
        actions[self.rows], draws = self._actor.act(observations, masks)
        return draws


def seat_actors(game: Game, cast: Cast, actors: Mapping[str, Chooser]) -> list[Seat]:
    return [Seat(role, group, game, actors[role.name]) for role in cast.roles for group in role.groups]


def blank_actions(game: Game) -> dict[str, Array]:
    return {name: np.zeros((len(group.agents), group.action_size), np.float32) for name, group in game.groups.items()}


class Collector:
    def __init__(self, game: Game, sharing: str, stages: Iterable[Mapping[str, Value]] = ()) -> None:
        self.cast = Cast.of(game, sharing)
        self.play = ScoredGame(game)
        for properties in stages:
            self.play.set(properties)

    def collect(self, models: Mapping[str, bytes], steps: int, properties: Mapping[str, Value], seed: int) -> Harvest:
        play, random = self.play, np.random.default_rng(seed)
        play.set(properties)
        if not play.batches:
            play.reset(int(random.integers(2**30)))
        actors = {role.name: Actor(role.layout, models[role.name], random) for role in self.cast.roles}
        seats = seat_actors(play.game, self.cast, actors)
        actions = blank_actions(play.game)

        history, draws = [play.batches], []
        for _ in range(steps):
            draws.append([seat.act(play.batches[seat.group], actions[seat.group]) for seat in seats])
            play.step(actions)
            history.append(play.batches)

        rollouts: dict[str, list[Rollout]] = {role.name: [] for role in self.cast.roles}
        for seat, drawn in zip(seats, zip(*draws, strict=True), strict=True):
            rollouts[seat.role.name].append(_rollout(seat, [each[seat.group] for each in history], np.array(drawn)))
        return Harvest(rollouts, play.take_episodes())


def _rollout(seat: Seat, batches: list[Batch], draws: Array) -> Rollout:
    def column(name: str) -> Array:
        return np.array([getattr(batch, name) for batch in batches])[:, seat.rows]

    truncated = column("truncated")[1:]
    is_seated = np.zeros(len(batches[0].active), bool)
    is_seated[seat.rows] = True
    endings = [(batch, (batch.truncated & is_seated)[batch.ended]) for batch in batches[1:] if len(batch.ended)]
    fields = batches[0].observations
    return Rollout(
        observations={name: np.array([batch.observations[name][seat.rows] for batch in batches]) for name in fields},
        masks=column("masks")[:-1] if seat.role.layout.mask_size else np.empty((*truncated.shape, 0), bool),
        draws=draws,
        rewards=column("rewards")[1:],
        is_valid=column("active")[:-1],
        has_ended=column("terminated")[1:] | truncated,
        cuts=np.argwhere(truncated),
        cut_observations={
            name: np.concatenate([rows[:0], *(batch.final_observations[name][is_cut] for batch, is_cut in endings)])
            for name, rows in fields.items()
        },
    )
