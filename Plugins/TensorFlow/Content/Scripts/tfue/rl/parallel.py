"""The agents of one arena as a pettingzoo.ParallelEnv."""

import copy
import functools
from collections.abc import Callable, Mapping
from typing import Any, Unpack

import numpy as np
from gymnasium import Space
from pettingzoo import ParallelEnv

from tfue.errors import TfueError
from tfue.rl.batch import Batch
from tfue.rl.conversion import flatten_actions, info_of, properties_in, shape_observations
from tfue.rl.game import Game
from tfue.rl.layout import Array
from tfue.rl.targets import Options, Target, connect, with_graphics_for

ByAgent = dict[str, Any]


def make_parallel(target: Target, *, render_mode: str | None = None, **options: Unpack[Options]) -> "GameParallelEnv":
    """The agents of the target's first arena. The options are `connect`'s."""
    return GameParallelEnv(
        functools.partial(connect, target, 1, **with_graphics_for(render_mode, options)), render_mode
    )


class GameParallelEnv(ParallelEnv):
    """An agent leaves `agents` with the step that ends it. `reset` takes options={"properties": {NAME: VALUE}}."""

    def __init__(self, open_game: Callable[[], Game], render_mode: str | None = None) -> None:
        self._open_game = open_game
        self.game = game = open_game()
        self.render_mode = render_mode
        self.metadata = game.render_metadata | {"name": "tfue"}
        self._places = {name: (group, row) for group in game.groups.values() for row, name in enumerate(group.agents)}
        self.possible_agents = list(self._places)
        self.agents: list[str] = []
        # Copies, so that each agent's spaces can be seeded apart.
        groups = {name: group for name, (group, _) in self._places.items()}
        self.observation_spaces = {name: copy.deepcopy(group.observation_space) for name, group in groups.items()}
        self.action_spaces = {name: copy.deepcopy(group.action_space) for name, group in groups.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new environment on the same target, as with Gymnasium's EzPickle."""
        return GameParallelEnv, (self._open_game, self.render_mode)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        for name, value in properties_in(options).items():
            self.game.set(name, value)
        batches = self.game.reset(seed)
        if not all(batch.active.all() for batch in batches.values()):
            raise TfueError("The agents of this game take turns, or join later. Use tfue.rl.connect.")
        self.agents = list(self.possible_agents)
        observations, *_, infos = self._results(batches)
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise TfueError("No agent is in play. Call reset.")
        if strangers := actions.keys() - self._places.keys():
            raise TfueError(f"No agent is named {strangers.pop()!r}. There are: {', '.join(self.possible_agents)}.")
        rows = {name: np.zeros((len(each.agents), each.action_size)) for name, each in self.game.groups.items()}
        for agent in self.agents:
            group, row = self._places[agent]
            if agent not in actions:
                raise TfueError(f"{group.who(row)}: it needs an action.")
            rows[group.name][row] = flatten_actions(group, actions[agent], row)
        results = _, _, terminated, truncated, _ = self._results(self.game.step(rows, "disabled"))
        self.agents = [agent for agent in self.agents if not (terminated[agent] or truncated[agent])]
        return results

    def render(self) -> Array:
        return self.game.render()

    def close(self) -> None:
        self.game.close()

    def _results(self, batches: dict[str, Batch]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        observations, rewards, terminated, truncated, infos = {}, {}, {}, {}, {}
        for agent in self.agents:
            group, row = self._places[agent]
            batch = batches[group.name]
            observations[agent] = shape_observations(group, batch.observations, row)
            rewards[agent] = float(batch.rewards[row])
            terminated[agent], truncated[agent] = bool(batch.terminated[row]), bool(batch.truncated[row])
            infos[agent] = info_of(group, batch, row)
        return observations, rewards, terminated, truncated, infos
