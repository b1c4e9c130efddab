"""Connects actors to the rows of a game that they drive."""

from dataclasses import dataclass, replace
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

    def act_on(self, batch: Batch, actions: Array, flags: Array) -> None:
        """Fills only those of its rows that are flagged, and moves only their states on."""
        own = actions.copy()
        self.act(replace(batch, active=flags), own)
        actions[flags] = own[flags]

    def reset(self, agents: Array) -> None:
        """Takes a flag for each of the group's agents: whether its episode is over."""
        self.actor.reset(agents[self.rows])


def rows_of(flags: Array) -> slice | Array:
    """A Controller's rows, from a flag for each of the group's agents."""
    return slice(None) if flags.all() else np.flatnonzero(flags)


def controller_of(
    group: str, flags: Array, file: PolicyFile, signature: Signature, random: np.random.Generator | None
) -> Controller[Actor]:
    """For the agents of a group that are flagged."""
    return Controller(group, rows_of(flags), Actor(file, signature, int(flags.sum()), random))


def controllers_for(
    game: Game, group: str, file: PolicyFile, random: np.random.Generator | None, flags: Array | None = None
) -> list[Controller[Actor]]:
    """Gives each agent of a group, or each that is flagged, its policy from the file. Raises if none fits one."""
    layout, period = PolicyLayout.of(game.groups[group]), Period(game.ticks_per_step, game.delta)
    agents = np.array(game.groups[group].agents)
    flags = np.ones(len(agents), bool) if flags is None else flags
    chosen = {name: file.signature_for(group, name, layout, period) for name in dict.fromkeys(agents[flags].tolist())}
    signatures = {each.prefix: each for each in chosen.values()}
    controllers = []
    for prefix, signature in signatures.items():
        driven = [name for name, own in chosen.items() if own.prefix == prefix]
        controllers.append(controller_of(group, flags & np.isin(agents, driven), file, signature, random))
    return controllers


def blank_actions(game: Game) -> dict[str, Array]:
    return {name: np.zeros((len(group.agents), group.action_size), np.float32) for name, group in game.groups.items()}
