"""The agents of one arena as a pettingzoo.AECEnv, in which they act one at a time."""

import functools
from collections.abc import Callable
from typing import Any, Unpack

from pettingzoo import AECEnv

from tfue.errors import TfueError
from tfue.rl.arena_agents import ArenaAgents
from tfue.rl.batch import Batch
from tfue.rl.conversion import flatten_actions, info_of, shape_observations
from tfue.rl.game import Game
from tfue.rl.targets import Options, Target, connect, with_graphics_for


def make_aec(target: Target, *, render_mode: str | None = None, **options: Unpack[Options]) -> "GameAECEnv":
    """The agents of the target's first arena, turn by turn. The options are `connect`'s."""
    return GameAECEnv(functools.partial(connect, target, 1, **with_graphics_for(render_mode, options)), render_mode)


class GameAECEnv(ArenaAgents, AECEnv):
    """Selects each agent that is to decide. The game steps once all of those have acted.

    `observe` gives an agent's observation from its last turn, or from its ending.
    """

    def __init__(self, open_game: Callable[[], Game], render_mode: str | None = None) -> None:
        super().__init__(open_game, render_mode)
        self.metadata |= {"is_parallelizable": False}
        self._deciding: list[str] = []

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        batches = self._reset_game(seed, options)
        self.agents = []
        self.rewards: dict[str, float] = {}
        self._cumulative_rewards: dict[str, float] = {}
        self.terminations: dict[str, bool] = {}
        self.truncations: dict[str, bool] = {}
        self.infos: dict[str, dict[str, Any]] = {}
        for agent, (group, _) in self._places.items():
            if group.decides_on_demand:  # It is in the game from the start, though its turn comes later.
                self._admit(agent)
        self._take(batches)

    def observe(self, agent: str) -> Any:
        group, row = self._places[agent]
        return shape_observations(group, self._batches[group.name].observations, row)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise TfueError("No agent is in play. Call reset.")
        agent = self.agent_selection
        group, row = self._places[agent]
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise TfueError(f"{group.who(row)}: its episode has ended, so its only action is None.")
            self._dismiss(agent)
        else:
            self._actions[group.name][row] = flatten_actions(group, action, row)
            batches = self.game.step(self._actions, "disabled") if len(self._deciding) == 1 else None
            self._cumulative_rewards[agent] = 0
            self._deciding.remove(agent)
            if batches:
                return self._take(batches)
        self._clear_rewards()
        return self._select()

    def _take(self, batches: dict[str, Batch]) -> None:
        self._batches = batches
        is_over = bool(self.game.finished_arenas()[0])
        self._deciding = [agent for agent, (group, row) in self._places.items() if batches[group.name].active[row]]
        for agent in self._deciding:
            if agent not in self.agents:
                self._admit(agent)
        for agent in self.agents:
            group, row = self._places[agent]
            batch = batches[group.name]
            self.rewards[agent] = float(batch.rewards[row])
            self.truncations[agent] = bool(batch.truncated[row])
            self.terminations[agent] = bool(batch.terminated[row]) or (is_over and not self.truncations[agent])
            self.infos[agent] = info_of(group, batch, row)
        self._accumulate_rewards()
        self._select()

    def _admit(self, agent: str) -> None:
        self.agents.append(agent)
        self.rewards[agent] = self._cumulative_rewards[agent] = 0.0
        self.terminations[agent] = self.truncations[agent] = False

    def _dismiss(self, agent: str) -> None:
        self.agents.remove(agent)
        for by_agent in (self.rewards, self._cumulative_rewards, self.terminations, self.truncations, self.infos):
            del by_agent[agent]
        if agent in self._deciding:  # A newcomer has taken its row.
            self._admit(agent)
            self.infos[agent] = {}

    def _select(self) -> None:
        """Those that have ended come first, as PettingZoo has it."""
        ended = [agent for agent in self.agents if self.terminations[agent] or self.truncations[agent]]
        if ended or self._deciding:
            self.agent_selection = (ended or self._deciding)[0]
