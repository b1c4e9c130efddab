"""onTick, and the values that come with it so that reading them waits for nothing."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from tfue.api.scene.errors import PlayEndedError

if TYPE_CHECKING:
    from tfue.api.scene.client import SceneClient

LOCATION, ROTATION, SCALE, VELOCITY = range(4)
"""The rows of an actor's state."""
TRANSFORM = slice(LOCATION, SCALE + 1)

Watches = defaultdict[str | None, set[int]]
"""Objects, by the property that is wanted of them. Those under None are actors, whose state is wanted."""

Changed = int | str | None
"""A row of the state, a property, or anything of the object's."""

_TICKS_BETWEEN_REVIEWS = 256


class Ticks:
    """What onTick reads is watched from then on, until it has gone unread for a few hundred ticks."""

    def __init__(self, client: "SceneClient") -> None:
        self._client = client
        self._lock = threading.Lock()
        self.reset(current_call=lambda: 0)

    def reset(self, current_call: Callable[[], int]) -> None:
        self.is_on = False
        self._current_call = current_call
        self.seconds = 0.0
        self._call = -1
        self._count = 0
        self._watched: Watches = defaultdict(set)
        self._pinned: Watches = defaultdict(set)
        self._used: Watches = defaultdict(set)
        self._has_changed = False
        self._changed: dict[Changed, set[int]] = {}
        self._ids = b""
        self._rows: dict[int, int] = {}
        self._last_lookup: tuple[Collection[int], NDArray[np.intp]] | None = None
        self._states = np.empty((0, 4, 3))
        self._values: dict[str, dict[int, Any]] = {}

    @property
    def is_inside(self) -> bool:
        """Whether the caller is onTick."""
        return self._call == self._current_call()

    def start(self) -> None:
        if not self._client.has_host:
            return
        self.is_on = True
        if owner := self._client.component._owner:
            self.pin([owner._id])
        self._send_watches()

    def pin(self, ids: Sequence[int], name: str | None = None) -> None:
        """Watches this property of the objects, or else their state, for as long as they live."""
        name = name and name.lower()
        with self._lock:
            self._pinned[name].update(ids)
            self._watch(ids, name)

    def _watch(self, ids: Sequence[int], name: str | None) -> None:
        if not self._watched[name].issuperset(ids):
            self._watched[name].update(ids)
            self._has_changed = True

    def _send_watches(self) -> None:
        with self._lock:
            self._has_changed = False
            actors = np.array(sorted(self._watched[None]), np.uint64)
            properties = {name: sorted(ids) for name, ids in self._watched.items() if name is not None}
        self._client.tell_unless_ended("watch", properties, arrays=[actors])

    def run(self, hook: Callable[[float], Any], call: int, text: bytes, tensors: Sequence[NDArray[Any]]) -> Any:
        """Runs the hook for a Tick frame, and gives what it returns."""
        if not self.is_on or self._client.transport.has_ended:
            return None
        self.seconds = self._take_in(text, *tensors)
        self._call = call
        try:
            return hook(self.seconds)
        except PlayEndedError:  # Most plays end in the middle of a tick.
            if not self._client.transport.has_ended:
                raise
        finally:
            if self._has_changed:
                self._send_watches()

    def _take_in(self, text: bytes, ids: NDArray[np.uint64], states: NDArray[np.float64]) -> float:
        seconds, properties = orjson.loads(text)
        self._client.note_confirmed()
        with self._lock:
            if (key := ids.tobytes()) != self._ids:
                self._ids, self._rows = key, {id: row for row, id in enumerate(ids.tolist())}
                self._last_lookup = None
            self._states = states
            changed, self._changed = self._changed, {}
        self._values = {name: dict(zip(objects, values, strict=True)) for name, objects, values in properties}
        self._count += 1
        if self._count % _TICKS_BETWEEN_REVIEWS == 0:
            self._review({name: objects for name, objects, _ in properties})
        for what, objects in changed.items():
            self._drop(objects, what)
        return float(seconds)

    def _review(self, arrived: dict[str, list[int]]) -> None:
        """Forgets what has gone unread, and what did not come because its object is gone."""
        with self._lock:
            for name, ids in self._pinned.items():
                if name is None:
                    ids -= {id for id, row in self._rows.items() if np.isnan(self._states[row, 0, 0])}
                elif not self._has_changed:
                    ids.intersection_update(arrived.get(name, ()))
            for name, ids in self._watched.items():
                wanted = self._pinned[name] | self._used[name]
                self._has_changed |= wanted != ids
                self._watched[name] = wanted
            self._used.clear()

    # Reading, inside onTick.

    def _note_use(self, ids: Sequence[int], name: str | None = None) -> None:
        with self._lock:
            if not self._used[name].issuperset(ids):
                self._used[name].update(ids)
                self._watch(ids, name)

    def states(self, ids: Sequence[int], part: int | slice) -> NDArray[np.float64] | None:
        """A copy, or None unless the tick has brought it for them all."""
        self._note_use(ids)
        with self._lock:
            rows = self._rows_of(ids)
        if len(rows) != len(ids):
            return None
        found = self._states[rows, part]
        return None if np.isnan(found).any() else found

    def state(self, id: int, part: int) -> list[float] | None:
        if id not in self._used.get(None, ()):
            self._note_use([id])
        row = self._rows.get(id)
        values = None if row is None else self._states[row, part].tolist()
        return None if values is None or math.isnan(values[0]) else values

    def values(self, ids: Sequence[int], name: str) -> list[Any] | None:
        """As JSON, or None unless the tick has brought them all."""
        name = name.lower()
        self._note_use(ids, name)
        values = self._values.get(name, {})
        try:
            return [values[id] for id in ids]
        except KeyError:
            return None

    # After a write, only the game knows the value: it may have refused it, or changed it.

    def forget_states(self, ids: Sequence[int], parts: Iterable[int]) -> None:
        for part in parts:
            self._forget(ids, part)

    def forget_values(self, ids: Sequence[int], name: str) -> None:
        self._forget(ids, name.lower())

    def forget_object(self, id: int) -> None:
        self._forget([id], None)

    def _forget(self, ids: Collection[int], what: Changed) -> None:
        if not self.is_on:
            return
        self._drop(ids, what)
        if not self.is_inside:  # The next tick may have left the game already.
            with self._lock:
                self._changed.setdefault(what, set()).update(ids)

    def _drop(self, ids: Collection[int], what: Changed) -> None:
        if not isinstance(what, str):
            with self._lock:
                rows = self._rows.get(next(iter(ids))) if len(ids) == 1 else self._rows_of(ids)
                if rows is not None:
                    self._states[rows, slice(None) if what is None else what] = np.nan
        if not isinstance(what, int):
            properties = self._values.values() if what is None else [self._values.get(what, {})]
            for values in properties:
                for id in ids:
                    values.pop(id, None)

    def _rows_of(self, ids: Collection[int]) -> NDArray[np.intp]:
        """Of those that have one. With the lock held. A group asks with the same list several times in every tick."""
        if not self._last_lookup or self._last_lookup[0] is not ids:
            self._last_lookup = ids, np.array([row for row in map(self._rows.get, ids) if row is not None], np.intp)
        return self._last_lookup[1]
