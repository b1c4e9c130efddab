"""The agents of one arena as a pettingzoo.ParallelEnv."""

import functools
from collections.abc import Mapping
from typing import Any, Unpack

from pettingzoo import ParallelEnv

from tfue.errors import TfueError
from tfue.rl.arena_agents import ArenaAgents
from tfue.rl.batch import Batch
from tfue.rl.conversion import flatten_actions, info_of, shape_observations
from tfue.rl.targets import Options, Target, connect, with_graphics_for

ByAgent = dict[str, Any]


def make_parallel(target: Target, *, render_mode: str | None = None, **options: Unpack[Options]) -> "GameParallelEnv":
    """The agents of the target's first arena. The options are `connect`'s."""
    return GameParallelEnv(
        functools.partial(connect, target, 1, **with_graphics_for(render_mode, options)), render_mode
    )


class GameParallelEnv(ArenaAgents, ParallelEnv):
    """An agent enters `agents` when it first decides, and leaves with the step that ends it.

    One that is out of play stays, and goes on getting rewards. Its info has "in_play": False, and it needs no action.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        if any(group.decides_on_demand for group in self.game.groups.values()):
            raise TfueError("The agents of this game take turns, or decide on demand. Use tfue.rl.make_aec.")
        self.agents = []
        observations, *_, infos = self._take(self._reset_game(seed, options))
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise TfueError("No agent is in play. Call reset.")
        if strangers := actions.keys() - self._places.keys():
            raise TfueError(f"No agent is named {strangers.pop()!r}. There are: {', '.join(self.possible_agents)}.")
        for agent in self._deciding:
            group, row = self._places[agent]
            if agent not in actions:
                raise TfueError(f"{group.who(row)}: it needs an action.")
            self._actions[group.name][row] = flatten_actions(group, actions[agent], row)
        return self._take(self.game.step(self._actions, "disabled"))

    def _take(self, batches: dict[str, Batch]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        self._deciding = [agent for agent, (group, row) in self._places.items() if batches[group.name].active[row]]
        observations, rewards, terminated, truncated, infos = {}, {}, {}, {}, {}
        for agent in dict.fromkeys(self.agents + self._deciding):
            group, row = self._places[agent]
            batch = batches[group.name]
            observations[agent] = shape_observations(group, batch.observations, row)
            rewards[agent] = float(batch.rewards[row])
            terminated[agent], truncated[agent] = bool(batch.terminated[row]), bool(batch.truncated[row])
            infos[agent] = info_of(group, batch, row)
            if not (batch.active[row] or terminated[agent] or truncated[agent]):
                infos[agent]["in_play"] = False
        going_on = [agent for agent in observations if not (terminated[agent] or truncated[agent])]
        self.agents = list(dict.fromkeys(going_on + self._deciding))
        return observations, rewards, terminated, truncated, infos
