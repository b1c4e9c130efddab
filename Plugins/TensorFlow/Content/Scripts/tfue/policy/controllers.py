"""Connects actors to the rows of a game that they drive."""

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from tfue.policy.actor import Actor
from tfue.policy.file import PolicyFile
from tfue.policy.fit import Period
from tfue.policy.layout import Observations, PolicyLayout
from tfue.policy.metadata import Signature
from tfue.rl import Batch, Game
from tfue.rl.layout import Array


class ActsLikeActor(Protocol):
    def act(self, observations: Observations, masks: Array | None, active: Array | None = None) -> Array: ...

    def reset(self, agents: Array) -> None: ...


A = TypeVar("A", bound=ActsLikeActor, covariant=True)


@dataclass(frozen=True)
class Controller(Generic[A]):
    """An actor, and its rows of one group."""

    group: str
    rows: slice | Array
    actor: A

    def act(self, batch: Batch, actions: Array) -> None:
        """Fills its rows of the group's actions."""
        if isinstance(self.rows, slice):
            actions[:] = self.actor.act(batch.observations, batch.masks, batch.active)
        else:
            observations = {name: values[self.rows] for name, values in batch.observations.items()}
            masks = None if batch.masks is None else batch.masks[self.rows]
            actions[self.rows] = self.actor.act(observations, masks, batch.active[self.rows])

    def reset(self, agents: Array) -> None:
        """Takes a flag for each of the group's agents: whether its episode is over."""
        self.actor.reset(agents[self.rows])


def controller_of(
    game: Game, group: str, names: set[str], file: PolicyFile, signature: Signature, random: np.random.Generator | None
) -> Controller[Actor]:
    """For the agents of a group that have one of these names."""
    agents = game.groups[group].agents
    rows = np.flatnonzero([agent in names for agent in agents])
    return Controller(
        group, slice(None) if len(rows) == len(agents) else rows, Actor(file, signature, len(rows), random)
    )


def controllers_for(
    game: Game, group: str, file: PolicyFile, random: np.random.Generator | None
) -> list[Controller[Actor]]:
    """Gives each agent of a group its policy from the file. Raises if one has none that fits."""
    layout, period = PolicyLayout.of(game.groups[group]), Period(game.ticks_per_step, game.delta)
    chosen = {
        name: file.signature_for(group, name, layout, period) for name in dict.fromkeys(game.groups[group].agents)
    }
    return [
        controller_of(game, group, {name for name in chosen if chosen[name].prefix == prefix}, file, signature, random)
        for prefix, signature in {each.prefix: each for each in chosen.values()}.items()
    ]


def blank_actions(game: Game) -> dict[str, Array]:
    return {name: np.zeros((len(group.agents), group.action_size), np.float32) for name, group in game.groups.items()}
