"""Stacks an agent's latest frames for a learner, exactly as the policy's graph does while it acts."""

import math

import numpy as np

from tfue.policy.layout import Inputs, PolicyLayout
from tfue.rl.layout import Array


class FrameStack:
    """Joins frames along their last axis, the oldest first. An episode's first frame stands in for those before it.

    Entity lists are not stacked, since their rows have no lasting order.
    """

    def __init__(self, layout: PolicyLayout, frames: int, state: Array) -> None:
        """`state` has a row for each agent, as the graph gives it. Zeros start an episode."""
        self._frames = frames
        if frames == 1:
            return
        shapes = layout.history_shapes(frames)
        has_started, *parts, _ = np.split(state, np.cumsum([1, *map(math.prod, shapes)]), axis=1)
        self._is_first = has_started[:, 0] == 0
        self._history = [part.reshape(len(state), *shape) for part, shape in zip(parts, shapes, strict=True)]

    @classmethod
    def at_start(cls, layout: PolicyLayout, frames: int, agents: int) -> "FrameStack":
        return cls(layout, frames, np.zeros((agents, layout.history_size(frames)), np.float32))

    def peek(self, inputs: Inputs, agents: Array | slice) -> Inputs:
        """The stacks that these agents would have with `inputs` as their next frames."""
        if self._frames == 1:
            return inputs
        is_first, stacks = self._is_first[agents], []
        for history, frame in zip(self._history, (inputs.vector, *inputs.pictures), strict=True):
            stack = np.concatenate([history[agents].astype(frame.dtype, copy=False), frame], axis=-1)
            stack[is_first] = np.tile(frame[is_first], self._frames)
            stacks.append(stack)
        return Inputs(stacks[0], tuple(stacks[1:]), inputs.entities)

    def push(self, inputs: Inputs) -> Inputs:
        """Takes every agent's next frame, and gives their stacks."""
        stacked = self.peek(inputs, slice(None))
        if self._frames > 1:
            self._history = [
                each[..., each.shape[-1] // self._frames :] for each in (stacked.vector, *stacked.pictures)
            ]
            self._is_first[:] = False
        return stacked

    def reset(self, agents: Array | slice) -> None:
        """These agents' next frames start new episodes."""
        if self._frames > 1:
            self._is_first[agents] = True
