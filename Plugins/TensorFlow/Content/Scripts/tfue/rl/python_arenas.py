"""A Gymnasium or PettingZoo environment as one arena of a game."""

import importlib
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium

from tfue.errors import TfueError
from tfue.rl.layout import role_of


class AgentStep(NamedTuple):
    """What a reset or a step brought for one agent. Unless it has ended, the next step wants its action."""

    agent: str
    observation: Any  # None if it gave none
    info: dict[str, Any]
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False


class PythonArena(ABC):
    def __init__(self, env: Any) -> None:
        self.env = env

    @abstractmethod
    def groups(self) -> dict[str, list[str]]:
        """The agents that share a policy, by its name."""

    def spaces(self, agent: str) -> tuple[Any, Any]:
        """An agent's observation space and action space."""
        return self.env.observation_space(agent), self.env.action_space(agent)

    @abstractmethod
    def reset(self, seed: int | None) -> list[AgentStep]: ...

    @abstractmethod
    def step(self, actions: dict[str, Any]) -> list[AgentStep]: ...


class GymnasiumArena(PythonArena):
    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self._masks = env.get_wrapper_attr("action_masks") if env.has_wrapper_attr("action_masks") else None

    def groups(self) -> dict[str, list[str]]:
        return {"agent": ["agent"]}

    def spaces(self, agent: str) -> tuple[Any, Any]:
        return self.env.observation_space, self.env.action_space

    def reset(self, seed: int | None) -> list[AgentStep]:
        observation, info = self.env.reset(seed=seed)
        return [AgentStep("agent", observation, self._with_masks(info))]

    def step(self, actions: dict[str, Any]) -> list[AgentStep]:
        observation, reward, terminated, truncated, info = self.env.step(actions["agent"])
        return [AgentStep("agent", observation, self._with_masks(info), reward, terminated, truncated)]

    def _with_masks(self, info: dict[str, Any]) -> dict[str, Any]:
        return info | {"action_mask": self._masks()} if self._masks else info


class ParallelArena(PythonArena):
    def groups(self) -> dict[str, list[str]]:
        """Agents whose names differ only by a closing number are one group, if their spaces are alike."""
        by_role: dict[str, list[str]] = {}
        for agent in self.env.possible_agents:
            by_role.setdefault(role_of(str(agent)), []).append(agent)
        groups: dict[str, list[str]] = {}
        for role, agents in by_role.items():
            are_alike = all(self.spaces(agent) == self.spaces(agents[0]) for agent in agents)
            groups |= {role: agents} if are_alike else {str(agent): [agent] for agent in agents}
        return groups

    def reset(self, seed: int | None) -> list[AgentStep]:
        observations, infos = self.env.reset(seed=seed)
        return [AgentStep(agent, observations.get(agent), infos.get(agent, {})) for agent in self.env.agents]

    def step(self, actions: dict[str, Any]) -> list[AgentStep]:
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        steps, present = [], set(self.env.agents)
        for agent in dict.fromkeys([*actions, *self.env.agents]):
            is_truncated = truncated.get(agent, False)
            is_terminated = terminated.get(agent, False) or not (agent in present or is_truncated)
            seen, info = observations.get(agent), infos.get(agent, {})
            steps.append(AgentStep(agent, seen, info, rewards.get(agent, 0.0), is_terminated, is_truncated))
        return steps


class TurnBasedArena(PythonArena):
    def groups(self) -> dict[str, list[str]]:
        """Each side is a group, so that it can be scored against another policy."""
        return {str(agent): [agent] for agent in self.env.possible_agents}

    def reset(self, seed: int | None) -> list[AgentStep]:
        self.env.reset(seed=seed)
        return self._up_to_next_turn()

    def step(self, actions: dict[str, Any]) -> list[AgentStep]:
        self.env.step(actions[self.env.agent_selection])
        return self._up_to_next_turn()

    def _up_to_next_turn(self) -> list[AgentStep]:
        steps = []
        while self.env.agents:
            observation, reward, terminated, truncated, info = self.env.last()
            steps.append(AgentStep(self.env.agent_selection, observation, info, reward, terminated, truncated))
            if not (terminated or truncated):
                break
            self.env.step(None)  # how PettingZoo takes an ended agent out
        return steps


def make_arena(target: str, can_render: bool) -> PythonArena:
    """`target` is gym:ID, gym:MODULE:ID or pettingzoo:MODULE. A module may lie in the current folder."""
    kind, _, name = target.partition(":")
    options: dict[str, Any] = {"render_mode": "rgb_array"} if can_render else {}
    if (kind != "gym" or ":" in name) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        if kind == "gym":
            return GymnasiumArena(gymnasium.make(name, **options))
        module = importlib.import_module(name)
        if hasattr(module, "parallel_env"):
            return ParallelArena(module.parallel_env(**options))
        if hasattr(module, "env"):
            return TurnBasedArena(module.env(**options))
    except (gymnasium.error.Error, ImportError, ValueError, TypeError) as error:
        is_pygame = isinstance(error, ModuleNotFoundError) and error.name == "pygame"  # PettingZoo's games import it.
        advice = ". Run: pip install pygame-ce" if is_pygame else ""
        raise TfueError(f"Cannot make {target}: {error}{advice}") from error
    raise TfueError(f"Cannot make {target}: the module has neither `parallel_env` nor `env`.")
