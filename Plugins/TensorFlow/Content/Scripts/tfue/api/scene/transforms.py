"""Reads and writes the transforms of any number of actors in one request."""

import math
from collections.abc import Iterable, Sequence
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


def _out_of_range(part: int) -> ValueError:
    return ValueError(f"A {_PART_NAMES[part]} cannot be NaN, infinite or over {_LARGEST:g}.")


def move(client: "SceneClient", ids: Sequence[int], parts: Sequence[ArrayLike | None]) -> None:
    """`parts` are the locations, the rotations and the scales."""
    rows = np.full((len(ids), 3, 3), np.nan)
    changed = [part for part, values in enumerate(parts) if values is not None]
    for part in changed:
        values = np.asarray(parts[part], np.float64)
        if values.shape not in ((3,), (len(ids), 3)) and (ids or values.size):
            raise ValueError(
                f"The {_PART_NAMES[part]}s of {len(ids)} actors have the shape ({len(ids)}, 3), not {values.shape}."
            )
        if not np.abs(values).max(initial=0) < _LARGEST:
            raise _out_of_range(part)
        rows[:, part] = values.reshape(-1, 3)
    client.ticks.forget_states(ids, changed)
    client.tell("move", arrays=[np.array(ids, np.uint64), rows])


# One actor's are spared numpy, which would cost several times the rest.


def read_one(actor: Handle, part: int) -> list[float]:
    client = actor._client()
    if client.ticks.is_inside and (values := client.ticks.state(actor._id, part)):
        return values
    return refuse_destroyed([actor], read_states(client, [actor._id], part))[0].tolist()


def move_one(actor: Handle, *parts: Iterable[float] | None) -> None:
    client, triples = actor._client(), [None if each is None else tuple(each) for each in parts]
    for part, triple in enumerate(triples):
        if triple and not math.hypot(*triple) < _LARGEST:
            raise _out_of_range(part)
    client.ticks.forget_states([actor._id], [part for part, triple in enumerate(triples) if triple])
    client.tell("place", actor._reference(client), *triples)
