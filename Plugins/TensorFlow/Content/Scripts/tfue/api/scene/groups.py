"""Many actors at once, as arrays."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tfue.api.scene.errors import PropertyError
from tfue.api.scene.handles import current_client
from tfue.api.scene.objects import UObject
from tfue.api.scene.ticks import LOCATION, ROTATION, SCALE, TRANSFORM, VELOCITY
from tfue.api.scene.transforms import move, read_states, refuse_destroyed

if TYPE_CHECKING:
    from tfue.api.scene.client import SceneClient


class ActorGroup(Sequence[UObject]):
    """Actors in a fixed order. Each method is one request, with a row for each actor.

    Rotations are roll, pitch and yaw. One row of three numbers sets every actor alike.
    """

    def __init__(self, actors: Iterable[UObject]) -> None:
        self._actors = list(actors)
        if others := [each for each in self._actors if not isinstance(each, UObject) or each._kind != "actor"]:
            raise TypeError(f"An ActorGroup holds actors, and {others[0]!r:.80} is none.")
        self._ids = [each._id for each in self._actors]
        client = self._client()
        for actor in self._actors:
            actor._check_play(client)

    def __len__(self) -> int:
        return len(self._actors)

    def __getitem__(self, index: Any) -> Any:
        return ActorGroup(self._actors[index]) if isinstance(index, slice) else self._actors[index]

    def __repr__(self) -> str:
        return f"<ActorGroup of {len(self)}>"

    def _client(self) -> "SceneClient":
        return self._actors[0]._connection() if self._actors else current_client()

    def _read(self, part: int | slice) -> NDArray[np.float64]:
        return refuse_destroyed(self._actors, read_states(self._client(), self._ids, part))

    def watch(self, *properties: str) -> None:
        """Has their transforms and velocities, and these properties, arrive with each onTick."""
        for actor, name in itertools.product(self._actors, properties):
            actor._check_property(name)
        ticks = self._client().ticks
        ticks.pin(self._ids)
        for name in properties:
            ticks.pin(self._ids, name)

    def valid(self) -> "ActorGroup":
        """A group of those that have not been destroyed."""
        is_gone = np.isnan(read_states(self._client(), self._ids, SCALE)[:, 0])
        return ActorGroup(actor for actor, gone in zip(self._actors, is_gone, strict=True) if not gone)

    def get_locations(self) -> NDArray[np.float64]:
        return self._read(LOCATION)

    def get_rotations(self) -> NDArray[np.float64]:
        return self._read(ROTATION)

    def get_scales(self) -> NDArray[np.float64]:
        return self._read(SCALE)

    def get_velocities(self) -> NDArray[np.float64]:
        return self._read(VELOCITY)

    def get_transforms(self) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
        """The locations, the rotations and the scales, all of the same frame."""
        locations, rotations, scales = self._read(TRANSFORM).swapaxes(0, 1)
        return locations, rotations, scales

    def set_transforms(
        self, locations: ArrayLike | None = None, rotations: ArrayLike | None = None, scales: ArrayLike | None = None
    ) -> None:
        move(self._client(), self._ids, (locations, rotations, scales))

    def set_locations(self, locations: ArrayLike) -> None:
        self.set_transforms(locations=locations)

    def set_rotations(self, rotations: ArrayLike) -> None:
        self.set_transforms(rotations=rotations)

    def set_scales(self, scales: ArrayLike) -> None:
        self.set_transforms(scales=scales)

    def get_property(self, name: str) -> NDArray[Any]:
        """Numbers make an array of floats, booleans one of booleans, vectors a row each, and the rest objects."""
        client = self._client()
        values = client.ticks.values(self._ids, name) if client.ticks.is_inside else None
        if values is None:
            values = client.ask("get-each", name, refusal=PropertyError, arrays=[np.array(self._ids, np.uint64)])
        kinds = set(map(type, values))
        if kinds <= {bool, int, float}:
            return np.array(values, bool if kinds == {bool} else np.float64)
        values = client.decode(values)
        if all(hasattr(type(each), "__array__") for each in values):
            return np.array(values)
        return np.fromiter(values, object, len(values))

    def set_property(self, name: str, values: Any) -> None:
        """Takes a value for each actor, in a list or an array. Anything else is one value for them all."""
        client = self._client()
        is_array = hasattr(type(values), "shape") and len(values.shape) > 0
        if isinstance(values, str) or not (is_array or isinstance(values, Sequence)):
            values = [values] * len(self)
        if len(values) != len(self):
            raise ValueError(f"The group has {len(self)} actors, and there are {len(values)} values of {name}.")
        client.ticks.forget_values(self._ids, name)
        client.tell("set-each", name, values, arrays=[np.array(self._ids, np.uint64)])
