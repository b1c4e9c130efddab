"""Reads and writes the transforms of any number of actors in one request."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tfue.api.scene.errors import DestroyedError
from tfue.api.scene.handles import Handle

if TYPE_CHECKING:
    from tfue.api.scene.client import SceneClient

_PART_NAMES = ("location", "rotation", "scale")
_LARGEST = 1e15  # Far beyond any world, and far below where the engine's arithmetic overflows.


def read_states(client: "SceneClient", ids: Sequence[int], part: int | slice) -> NDArray[np.float64]:
    """A destroyed actor's row is NaN."""
    if client.ticks.is_inside and (states := client.ticks.states(ids, part)) is not None:
        return states
    return client.ask("read", arrays=[np.array(ids, np.uint64)])[:, part]


def refuse_destroyed(actors: Sequence[Handle], states: NDArray[np.float64]) -> NDArray[np.float64]:
    if np.isnan(states).any():
        actor = actors[int(np.argwhere(np.isnan(states))[0, 0])]
        actor._is_destroyed = True
        raise DestroyedError(f"{actor._name} has been destroyed.")
    return states


def move(client: "SceneClient", ids: Sequence[int], parts: Sequence[ArrayLike | None], name: str = "") -> None:
    """`parts` are the locations, the rotations and the scales. `name` is for the failure of a single actor."""
    rows = np.full((len(ids), 3, 3), np.nan)
    changed = [part for part, values in enumerate(parts) if values is not None]
    for part in changed:
        values = np.asarray(parts[part], np.float64)
        if values.shape not in ((3,), (len(ids), 3)) and (ids or values.size):
            raise ValueError(
                f"The {_PART_NAMES[part]}s of {len(ids)} actors have the shape ({len(ids)}, 3), not {values.shape}."
            )
        if not np.abs(values).max(initial=0) < _LARGEST:
            raise ValueError(f"A {_PART_NAMES[part]} cannot be NaN, infinite or over {_LARGEST:g}.")
        rows[:, part] = values.reshape(-1, 3)
    client.ticks.forget_states(ids, changed)
    client.tell("move", name, arrays=[np.array(ids, np.uint64), rows])
