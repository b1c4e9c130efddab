"""What a reset or a step gives for one group of agents, and how it lies in a message."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfue.rl.layout import Array, Group

NO_ROWS = np.zeros(0, np.intp)


@dataclass(slots=True, eq=False)
class Batch:
    """Each array has a row for each agent of the group, except the last three, which cover the endings."""

    observations: dict[str, Array]  # by field
    masks: Array | None  # True where a choice is allowed
    rewards: Array
    terminated: Array  # set once, by the step of the ending, as is `truncated`; never both
    truncated: Array
    active: Array  # the next step wants this agent's action
    ended: Array  # the rows that this step ended
    final_observations: dict[str, Array]  # a row for each of `ended`; empty if there is none
    metrics: list[dict[str, float]]  # the game's own measures of each ended episode

    def copy(self) -> "Batch":
        """A batch that outlives the next reply. The endings are made anew for each reply, so they need no copy."""
        return Batch(
            {name: rows.copy() for name, rows in self.observations.items()},
            None if self.masks is None else self.masks.copy(),
            self.rewards.copy(),
            self.terminated.copy(),
            self.truncated.copy(),
            self.active.copy(),
            self.ended,
            self.final_observations,
            self.metrics,
        )

    def clear_endings(self) -> None:
        self.ended, self.final_observations, self.metrics = NO_ROWS, {}, []


def fold(earlier: Batch, later: Batch) -> None:
    """Makes `later` the result of both steps, between which no agent has decided."""
    had_ended = earlier.terminated | earlier.truncated
    later.rewards[:] = earlier.rewards + later.rewards * ~had_ended
    if not earlier.metrics:
        return
    later.terminated[had_ended], later.truncated[had_ended] = (
        earlier.terminated[had_ended],
        earlier.truncated[had_ended],
    )
    later.ended, firsts = np.unique(np.r_[earlier.ended, later.ended], return_index=True)
    metrics = earlier.metrics + later.metrics
    later.metrics = [metrics[index] for index in firsts]
    later.final_observations = {
        name: np.concatenate([rows, later.final_observations.get(name, rows[:0])])[firsts]
        for name, rows in earlier.final_observations.items()
    }


def join(parts: Sequence[Batch]) -> Batch:
    """The rows of several batches of one group, copied into one."""
    first = parts[0]
    starts = np.cumsum([0, *(len(part.rewards) for part in parts[:-1])])
    finals = [part.final_observations for part in parts if part.final_observations]
    return Batch(
        {name: np.concatenate([part.observations[name] for part in parts]) for name in first.observations},
        None if first.masks is None else np.concatenate([part.masks for part in parts]),
        np.concatenate([part.rewards for part in parts]),
        np.concatenate([part.terminated for part in parts]),
        np.concatenate([part.truncated for part in parts]),
        np.concatenate([part.active for part in parts]),
        np.concatenate([part.ended + start for part, start in zip(parts, starts, strict=True)]),
        {name: np.concatenate([final[name] for final in finals]) for name in (first.observations if finals else ())},
        [metrics for part in parts for metrics in part.metrics],
    )


class ArrayCursor:
    """Views a message's arrays in turn. Each starts on a multiple of eight bytes.

    Without a buffer it only measures, and gives empty arrays.
    """

    def __init__(self, buffer: memoryview | None) -> None:
        self._buffer = buffer
        self.offset = 0

    def take(self, shape: tuple[int, ...], dtype: Any) -> Array:
        start = self.offset
        self.offset += (math.prod(shape) * np.dtype(dtype).itemsize + 7) // 8 * 8
        return np.empty(0) if self._buffer is None else np.ndarray(shape, dtype, self._buffer, start)

    def take_observations(self, group: Group, rows: int) -> dict[str, Array]:
        return {field.name: self.take((rows, *field.shape), field.dtype) for field in group.observations}

    def take_batch(self, group: Group) -> Batch:
        rows = len(group.agents)
        observations = self.take_observations(group, rows)
        masks = self.take((rows, group.mask_size), bool) if group.mask_size else None
        rewards = self.take((rows,), np.float32)
        terminated, truncated, active = (self.take((rows,), bool) for _ in range(3))
        return Batch(observations, masks, rewards, terminated, truncated, active, NO_ROWS, {}, [])


def state_size(groups: Sequence[Group]) -> int:
    cursor = ArrayCursor(None)
    for group in groups:
        cursor.take_batch(group)
    return cursor.offset
