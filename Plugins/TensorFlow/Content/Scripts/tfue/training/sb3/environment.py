"""A game as Stable-Baselines3 sees it: with a PolicyLayout's inputs and outputs, so that it learns a Policy."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecNormalize

from tfue.policy.frame_stack import FrameStack
from tfue.policy.layout import Inputs, PolicyLayout, picture_scale
from tfue.rl.episodes import EpisodeTracker
from tfue.rl.layout import Array, Field
from tfue.rl.sb3 import GameVecEnv
from tfue.training.normalization import spread_of

VECTOR = "vector"
# Its convolutions give one value for each square of this side, and these squares lie this far apart.
_RECEPTIVE_FIELD, _TOTAL_STRIDE = 36, 8


def picture_key(index: int) -> str:
    """Sorts before VECTOR, which is the order in which a Policy joins its features."""
    return f"picture{index:03}"


def full_padding(picture: Field) -> tuple[int, int]:
    """The rows and columns to add so that Stable-Baselines3's convolutions reach every pixel."""
    rows, columns = (
        max(_RECEPTIVE_FIELD - side, (_RECEPTIVE_FIELD - side) % _TOTAL_STRIDE) for side in picture.shape[:2]
    )
    return rows, columns


class ConstantProofNormalize(VecNormalize):
    """Scales observations as a Policy does, so an input that never varied has no effect."""

    def _normalize_obs(self, obs: Array, obs_rms: Any) -> Array:
        return np.clip((obs - obs_rms.mean) / spread_of(obs_rms.mean, obs_rms.var), -self.clip_obs, self.clip_obs)


class LayoutVecEnv(GameVecEnv):
    action_space: spaces.Space[Any]

    def __init__(
        self,
        tracker: EpisodeTracker,
        layout: PolicyLayout,
        frames: int,
        paddings: list[tuple[int, int]],
        random: np.random.Generator,
    ) -> None:
        super().__init__(tracker.game)
        self._tracker, self._layout, self._paddings, self._random = tracker, layout, paddings, random
        self._stack = FrameStack.at_start(layout, frames, self.num_envs)
        self._actions: Array = np.empty(0)

        inputs: dict[str, spaces.Space[Any]] = {}
        for index, field in enumerate(layout.pictures):
            shape = (field.shape[2] * frames, *np.add(field.shape[:2], paddings[index]).tolist())
            low, high = (0, 255) if field.dtype == np.uint8 else (-np.inf, np.inf)
            inputs[picture_key(index)] = spaces.Box(low, high, shape, field.dtype.type)
        if layout.vector_size:
            inputs[VECTOR] = spaces.Box(-np.inf, np.inf, (layout.vector_size * frames,))
        self.observation_space = spaces.Dict(inputs) if layout.pictures else inputs[VECTOR]

        if layout.box_size:
            # PPO and A2C ask for finite bounds, and only clip to them.
            lows = np.where(layout.is_bounded, np.float32(-1), np.maximum(layout.low, -1e30))
            highs = np.where(layout.is_bounded, np.float32(1), np.minimum(layout.high, 1e30))
            self.action_space = spaces.Box(lows, highs)
        elif len(layout.choices) == 1:
            self.action_space = spaces.Discrete(layout.choices[0])
        else:
            self.action_space = spaces.MultiDiscrete(layout.choices)

    def reset(self) -> Any:
        self._tracker.reset(int(self._random.integers(2**30)))
        self._stack.reset(slice(None))
        return self.shaped(self._stack.push(self._layout.inputs(self._tracker.batches[self._group.name].observations)))

    def step_async(self, actions: Array) -> None:
        self._actions = actions.reshape(self.num_envs, -1)

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        self._tracker.step({self._group.name: self._for_game(self._actions)})
        batch = self._tracker.batches[self._group.name]
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": each} for each in batch.truncated.tolist()]
        if len(batch.ended):
            finals = self.shaped(self._stack.peek(self._layout.inputs(batch.final_observations), batch.ended))
            self._stack.reset(batch.ended)
        for index, row in enumerate(batch.ended):
            final = {key: each[index] for key, each in finals.items()} if self._layout.pictures else finals[index]
            infos[row]["terminal_observation"] = final
        observations = self.shaped(self._stack.push(self._layout.inputs(batch.observations)))
        return observations, batch.rewards, batch.terminated | batch.truncated, infos

    def shaped(self, inputs: Inputs) -> Any:
        """Stacked inputs as a batch of the observation space."""
        layout = self._layout
        if not layout.pictures:
            return inputs.vector
        shaped = {VECTOR: inputs.vector} if layout.vector_size else {}
        for index, (field, (rows, columns)) in enumerate(zip(layout.pictures, self._paddings, strict=True)):
            picture = np.pad(inputs.pictures[index].transpose(0, 3, 1, 2), [(0, 0), (0, 0), (0, rows), (0, columns)])
            # Stable-Baselines3 scales bytes itself.
            shaped[picture_key(index)] = picture if field.dtype == np.uint8 else picture * picture_scale(field)
        return shaped

    def _for_game(self, actions: Array) -> Array:
        layout, masks = self._layout, self._tracker.batches[self._group.name].masks
        if layout.box_size:
            centre, reach = layout.centre_and_reach
            return actions * reach + centre
        if masks is None:
            return actions
        # These learners know no masks. A random stand-in gives them nothing to gain from a forbidden choice.
        allowed = layout.allowed(masks)
        scores = self._random.random(allowed.shape) + 1 + (np.arange(allowed.shape[2]) == actions[..., None])
        return (scores * allowed).argmax(axis=2)
