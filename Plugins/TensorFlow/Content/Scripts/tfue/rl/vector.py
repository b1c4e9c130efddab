"""Many arenas as a gymnasium.vector.VectorEnv."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy import ndarray  # by name, since a look-up in numpy's module is slow enough to show in a step

from tfue.errors import TfueError
from tfue.rl.batch import Batch
from tfue.rl.conversion import flatten_actions, properties_in, shape_mask, shape_observations
from tfue.rl.game import Game
from tfue.rl.layout import Array
from tfue.rl.link import AutoReset
from tfue.rl.registration import spec_of
from tfue.rl.targets import Options, Target, connect, with_graphics_for

_AUTORESETS: dict[AutoresetMode, AutoReset] = {
    AutoresetMode.NEXT_STEP: "next_step",
    AutoresetMode.SAME_STEP: "same_step",
    AutoresetMode.DISABLED: "disabled",
}


def make_vec(
    target: Target,
    num_envs: int | None = None,
    *,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    render_mode: str | None = None,
    **options: Unpack[Options],
) -> "GameVectorEnv":
    """`num_envs` arenas of one agent each, or all that the target has. The options are `connect`'s."""
    modes = [mode for mode, name in _AUTORESETS.items() if autoreset_mode in (mode, mode.value, name)]
    if not modes:
        raise TfueError(f"`autoreset_mode` is one of {list(_AUTORESETS.values())}, not {autoreset_mode!r}.")
    open_game = functools.partial(connect, target, num_envs, **with_graphics_for(render_mode, options))
    env = GameVectorEnv(open_game, modes[0], render_mode)
    own = {"num_envs": env.num_envs, "autoreset_mode": modes[0].value, "render_mode": render_mode}
    env.spec = spec_of(target, own | options)
    return env


class GameVectorEnv(VectorEnv[Any, Any, Any]):
    """`reset` takes the options "reset_mask" and "properties". In a list of actions, an ended arena's may be None."""

    def __init__(
        self, open_game: Callable[[], Game], autoreset_mode: AutoresetMode, render_mode: str | None = None
    ) -> None:
        self._open_game = open_game
        self.game = game = open_game()
        self.render_mode = render_mode
        self.metadata = game.render_metadata | {"autoreset_mode": autoreset_mode}
        self._group = group = game.only_group()
        self.num_envs = game.arenas
        self.single_observation_space = group.observation_space
        self.single_action_space = group.action_space
        self.observation_space = batch_space(group.observation_space, self.num_envs)
        self.action_space = batch_space(group.action_space, self.num_envs)
        self._autoreset = _AUTORESETS[autoreset_mode]
        self._action_shape = self.action_space.shape
        self._is_box = isinstance(group.observation_space, Box)
        self._active = np.ones(self.num_envs, bool)
        self._masks: Array | None = None
        # With one game, an array of actions goes straight to the link: a step has only microseconds to spend.
        self._link = game.links[0] if len(game.links) == 1 and self._action_shape else None
        if self._link:
            self._actions = self._link.actions[0].reshape(self._action_shape or -1)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new environment on the same target, as with Gymnasium's EzPickle."""
        return GameVectorEnv, (self._open_game, self.metadata["autoreset_mode"], self.render_mode), {"spec": self.spec}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed if isinstance(seed, int) else None)
        arenas = np.flatnonzero(options["reset_mask"]).tolist() if options and "reset_mask" in options else None
        for name, value in properties_in(options).items():
            self.game.set(name, value, arenas)
        batch = self.game.reset(seed, arenas)[self._group.name]
        self.game.configure(self._autoreset)
        self._active, self._masks = batch.active, batch.masks
        return shape_observations(self._group, batch.observations), self._infos(batch)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        group = self._group
        if self._autoreset == "disabled" and not self._active.all():
            raise TfueError(
                f"{group.who(int(self._active.argmin()))}: its episode has ended. Reset it by `reset_mask`."
            )
        link = self._link
        if link and type(actions) is ndarray and actions.shape == self._action_shape and actions.dtype.kind in "fi":
            self._actions[...] = actions
            link.send_step()
            link.receive()
            batch = link.batches[0]
        else:
            rows = self._rows_of(actions) if isinstance(actions, list | tuple) else flatten_actions(group, actions)
            batch = self.game.step({group.name: rows}, self._autoreset)[group.name]
        self._active, self._masks = batch.active, batch.masks
        return (
            batch.observations[group.observations[0].name].copy()
            if self._is_box
            else shape_observations(group, batch.copy().observations),
            batch.rewards.copy(),
            batch.terminated.copy(),
            batch.truncated.copy(),
            self._infos(batch) if batch.metrics or group.mask_size else {},
        )

    def action_masks(self) -> Array | None:
        """A row for each arena, with True for each allowed choice of each discrete action value."""
        return None if self._masks is None else self._masks.copy()

    def render(self) -> tuple[Any, ...]:
        return tuple(self.game.render(arena) for arena in range(self.num_envs))

    def close_extras(self, **_: Any) -> None:
        self.game.close()

    def _rows_of(self, actions: Sequence[Any]) -> Array:
        if len(actions) != self.num_envs:
            raise TfueError(f"{self._group.who()}: a step needs {self.num_envs} actions, not {len(actions)}.")
        rows = np.zeros((self.num_envs, self._group.action_size), np.float32)
        for row in np.flatnonzero(self._active).tolist():
            if actions[row] is None:
                raise TfueError(f"{self._group.who(row)}: it needs an action.")
            rows[row] = flatten_actions(self._group, actions[row], row)
        return rows

    def _infos(self, batch: Batch) -> dict[str, Any]:
        infos: dict[str, Any] = {}
        if batch.masks is not None and isinstance(self.single_action_space, Discrete):
            infos = {"action_mask": batch.masks.astype(np.int8), "_action_mask": np.ones(self.num_envs, bool)}
        elif batch.masks is not None:
            for row, allowed in enumerate(batch.masks):
                infos = self._add_info(infos, {"action_mask": shape_mask(self._group, allowed)}, row)
        for index, metrics in enumerate(batch.metrics):
            info: dict[str, Any] = {"metrics": metrics}
            if self._autoreset == "same_step":
                info = {
                    "final_obs": shape_observations(self._group, batch.final_observations, index),
                    "final_info": info,
                }
            infos = self._add_info(infos, info, batch.ended[index])
        return infos
