"""What PettingZoo's two interfaces have in common: the agents of one arena, by name."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space

from tfue.rl.batch import Batch
from tfue.rl.conversion import properties_in
from tfue.rl.game import Game
from tfue.rl.layout import Array


class ArenaAgents:
    """`reset` takes options={"properties": {NAME: VALUE}}."""

    def __init__(self, open_game: Callable[[], Game], render_mode: str | None = None) -> None:
        self._open_game = open_game
        self.game = game = open_game()
        game.await_decisions()
        self.render_mode = render_mode
        self.metadata = game.render_metadata | {"name": "tfue"}
        self._places = {name: (group, row) for group in game.groups.values() for row, name in enumerate(group.agents)}
        self._actions = {name: np.zeros((len(each.agents), each.action_size)) for name, each in game.groups.items()}
        self.possible_agents = list(self._places)
        self.agents: list[str] = []
        # Copies, so that each agent's spaces can be seeded apart.
        groups = {name: group for name, (group, _) in self._places.items()}
        self.observation_spaces = {name: copy.deepcopy(group.observation_space) for name, group in groups.items()}
        self.action_spaces = {name: copy.deepcopy(group.action_space) for name, group in groups.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new environment on the same target, as with Gymnasium's EzPickle."""
        return type(self), (self._open_game, self.render_mode)

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def render(self) -> Array:
        return self.game.render()

    def close(self) -> None:
        self.game.close()

    def _reset_game(self, seed: int | None, options: dict[str, Any] | None) -> dict[str, Batch]:
        for name, value in properties_in(options).items():
            self.game.set(name, value)
        return self.game.reset(seed)
