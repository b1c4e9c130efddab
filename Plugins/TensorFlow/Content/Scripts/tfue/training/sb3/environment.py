"""A game as Stable-Baselines3 sees it: with the inputs and outputs of a Layout, so that its result is a Policy."""

from typing import Any

import numpy as np
from gymnasium import spaces

from tfue.rl.layout import Array
from tfue.rl.sb3 import GameVecEnv
from tfue.training.episodes import ScoredGame
from tfue.training.layout import Layout, Observations, picture_scale

VECTOR = "vector"


def picture_key(index: int) -> str:
    """Sorts before VECTOR, which is the order in which a Policy joins its features."""
    return f"picture{index:03}"


class LayoutVecEnv(GameVecEnv):
    action_space: spaces.Space[Any]

    def __init__(self, play: ScoredGame, layout: Layout, random: np.random.Generator) -> None:
        super().__init__(play.game)
        self._play, self._layout, self._random = play, layout, random
        self._actions: Array = np.empty(0)

        inputs: dict[str, spaces.Space[Any]] = {}
        for index, field in enumerate(layout.pictures):
            shape = (field.shape[2], *field.shape[:2])
            low, high = (0, 255) if field.dtype == np.uint8 else (-np.inf, np.inf)
            inputs[picture_key(index)] = spaces.Box(low, high, shape, field.dtype.type)
        if layout.vector_size:
            inputs[VECTOR] = spaces.Box(-np.inf, np.inf, (layout.vector_size,))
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
        self._play.reset(int(self._random.integers(2**30)))
        return self.inputs(self._play.batches[self._group.name].observations)

    def step_async(self, actions: Array) -> None:
        self._actions = actions.reshape(self.num_envs, -1)

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        self._play.step({self._group.name: self._for_game(self._actions)})
        batch = self._play.batches[self._group.name]
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": each} for each in batch.truncated.tolist()]
        finals = self.inputs(batch.final_observations) if len(batch.ended) else {}
        for index, row in enumerate(batch.ended):
            final = {key: each[index] for key, each in finals.items()} if self._layout.pictures else finals[index]
            infos[row]["terminal_observation"] = final
        return self.inputs(batch.observations), batch.rewards, batch.terminated | batch.truncated, infos

    def inputs(self, observations: Observations) -> Any:
        layout = self._layout
        if not layout.pictures:
            return layout.vector(observations)
        inputs = {VECTOR: layout.vector(observations)} if layout.vector_size else {}
        for index, field in enumerate(layout.pictures):
            picture = observations[field.name].transpose(0, 3, 1, 2)
            # Stable-Baselines3 scales bytes itself.
            inputs[picture_key(index)] = picture if field.dtype == np.uint8 else picture * picture_scale(field)
        return inputs

    def _for_game(self, actions: Array) -> Array:
        layout, masks = self._layout, self._play.batches[self._group.name].masks
        if layout.box_size:
            centre, reach = layout.centre_and_reach
            return actions * reach + centre
        if masks is None:
            return actions
        # These learners know no masks. A random stand-in gives them nothing to gain from a forbidden choice.
        allowed = layout.allowed(masks)
        scores = self._random.random(allowed.shape) + 1 + (np.arange(allowed.shape[2]) == actions[..., None])
        return (scores * allowed).argmax(axis=2)
