"""Many arenas as a Stable-Baselines3 VecEnv, with no process or thread for each."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from tfue.errors import TfueError
from tfue.rl.batch import Batch
from tfue.rl.conversion import properties_in, shape_observations
from tfue.rl.game import Game
from tfue.rl.layout import Array

Indices = int | Iterable[int] | None


class GameVecEnv(VecEnv):
    """Several action fields become one Box or MultiDiscrete. `get_attr` and `set_attr` reach exposed properties.

    An ending's info has `episode`, as Stable-Baselines3's Monitor gives it.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.render_mode = "rgb_array"
        self._group = group = game.only_group()
        self._masks: Array | None = None
        self._returns, self._lengths = np.zeros(game.arenas), np.zeros(game.arenas, int)
        self._started = time.monotonic()
        if group.flat_action_space is None:
            game.close()
            raise TfueError(
                f"{group.who()}: Stable-Baselines3 cannot mix continuous and discrete actions, as "
                f"{group.action_space} does. Train with tf-ppo."
            )
        super().__init__(game.arenas, group.observation_space, group.flat_action_space)

    def reset(self) -> Any:
        for arena, options in enumerate(self._options):
            for name, value in properties_in(options).items():
                self.game.set(name, value, [arena])
        batch = self.game.reset(self._seeds)[self._group.name]
        self._returns[:] = self._lengths[:] = 0
        self._reset_seeds()
        self._reset_options()
        return self._observations(batch)

    def step_async(self, actions: Array) -> None:
        rows = np.asarray(actions)
        self.game.step_async({self._group.name: rows.reshape(len(rows), -1) if rows.ndim else rows})

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        batch = self.game.step_wait()[self._group.name]
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": each} for each in batch.truncated.tolist()]
        self._returns += batch.rewards
        self._lengths += 1
        for index, (row, metrics) in enumerate(zip(batch.ended.tolist(), batch.metrics, strict=True)):
            infos[row]["terminal_observation"] = shape_observations(self._group, batch.final_observations, index)
            infos[row]["metrics"] = metrics
            seconds = time.monotonic() - self._started
            infos[row]["episode"] = {"r": float(self._returns[row]), "l": int(self._lengths[row]), "t": seconds}
            self._returns[row] = self._lengths[row] = 0
            if "success" in metrics:
                infos[row]["is_success"] = metrics["success"] > 0
        return self._observations(batch), batch.rewards, batch.terminated | batch.truncated, infos

    def action_masks(self) -> Array | None:
        return self._masks

    def get_images(self) -> Sequence[Array]:
        return [self.game.render(arena) for arena in range(self.num_envs)]

    def close(self) -> None:
        self.game.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        if attr_name in self.game.properties:
            return list(self.game.get(attr_name)[list(self._get_indices(indices))])
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        self.game.set(attr_name, value, self._get_indices(indices))

    def env_method(self, method_name: str, *_: Any, indices: Indices = None, **__: Any) -> list[Any]:
        """Only `action_masks`, which sb3-contrib's MaskablePPO calls: there is no environment object for an arena."""
        if method_name != "action_masks" or self._masks is None:
            raise AttributeError(f"The arenas of this game have no method {method_name!r}.")
        return [self._masks[arena] for arena in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _observations(self, batch: Batch) -> Any:
        self._masks = batch.masks
        return shape_observations(self._group, batch.observations)
