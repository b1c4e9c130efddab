"""One agent as a gymnasium.Env."""

import functools
import os
import weakref
from collections.abc import Callable
from typing import Any, Unpack

import gymnasium

from tfue.errors import TfueError
from tfue.rl.conversion import flatten_actions, info_of, properties_in, shape_observations
from tfue.rl.game import Game
from tfue.rl.layout import Array
from tfue.rl.registration import spec_of
from tfue.rl.targets import Options, Target, connect, is_address, with_graphics_for

# Each one's address and token, which its spec does not hold.
_on_running_games: "weakref.WeakKeyDictionary[GameEnv, tuple[str, str | None]]" = weakref.WeakKeyDictionary()


def make(
    target: Target, *, render_mode: str | None = None, takes_over: bool = False, **options: Unpack[Options]
) -> "GameEnv":
    """The agent of the target's first arena. The options are `connect`'s.

    A running game serves one trainer. With `takes_over`, which its spec has, an environment of this process that holds
    the game is closed first. That one connects again at its next `reset`.
    """
    for holder, (address, token) in list(_on_running_games.items()):
        if takes_over and address == target:
            holder.close()
            options.setdefault("token", token)
    env = GameEnv(functools.partial(connect, target, 1, **with_graphics_for(render_mode, options)), render_mode)
    keywords = {"render_mode": render_mode, **options}
    if is_address(target):
        _on_running_games[env] = os.fspath(target), options.get("token")
        keywords["takes_over"] = True
    if env.game.takes_seeds:  # A UERL game takes one trainer in its whole run, so there can be no copy.
        env.spec = spec_of(target, keywords)
    return env


class GameEnv(gymnasium.Env[Any, Any]):
    """`game` has the exposed properties and the timing. `reset` takes options={"properties": {NAME: VALUE}}."""

    def __init__(self, open_game: Callable[[], Game], render_mode: str | None = None) -> None:
        self._open_game = open_game
        self._connect()
        self.render_mode = render_mode
        self.metadata = self.game.render_metadata
        self.observation_space = self._group.observation_space
        self.action_space = self._group.action_space

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new environment on the same target, as with Gymnasium's EzPickle."""
        return GameEnv, (self._open_game, self.render_mode), {"spec": self.spec}

    def _connect(self) -> None:
        self.game = game = self._open_game()
        self._group = group = game.only_group()
        self._is_over = self._is_closed = False

        # A step has only microseconds to spend, so it works on the link's own arrays, through views made once.
        self._link = game.links[0]
        self._batch = batch = self._link.batches[0]
        self._action = self._link.actions[0][0]
        # A memoryview checks for itself that it is given one number, or float32 values of its own shape.
        shape = group.action_space.shape
        self._slot: Any = self._action.data if shape is not None and len(shape) < 2 else None
        self._slot_key = slice(None) if shape else 0
        self._reward = batch.rewards.data
        self._observe: Callable[[], Any] = lambda: shape_observations(group, batch.copy().observations, 0)
        if isinstance(group.observation_space, gymnasium.spaces.Box):
            self._observe = batch.observations[group.observations[0].name][0, ...].copy

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if self._is_closed:
            self._connect()
        for name, value in properties_in(options).items():
            self.game.set(name, value)
        self.game.reset(seed)
        self.game.configure("disabled")
        self._is_over = False
        return self._observe(), info_of(self._group, self._batch, 0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._is_over:
            raise TfueError(f"{self._group.who()}: its episode has ended. Call reset.")
        try:
            self._slot[self._slot_key] = action
        except (TypeError, ValueError, OverflowError):
            self._action[:] = flatten_actions(self._group, action, 0)
        link, batch = self._link, self._batch
        link.send_step()
        link.receive()
        if not batch.metrics and batch.masks is None:
            return self._observe(), self._reward[0], False, False, {}
        self._is_over = bool(batch.metrics)
        return (
            self._observe(),
            self._reward[0],
            bool(batch.terminated[0]),
            bool(batch.truncated[0]),
            info_of(self._group, batch, 0),
        )

    def action_masks(self) -> Array | None:
        """True for each allowed choice, as sb3-contrib's MaskablePPO asks."""
        return None if self._batch.masks is None else self._batch.masks[0].copy()

    def render(self) -> Any:
        return self.game.render()

    def close(self) -> None:
        """A later `reset` connects again, as Stable-Baselines3's checker expects."""
        self.game.close()
        self._is_closed = True
