"""onTick, and the values that come with it so that reading them waits for nothing."""

import math
import threading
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

Watch = int | tuple[int, str]
"""An actor's state, or an object's property."""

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
        self._watched: set[Watch] = set()
        self._pinned: set[Watch] = set()
        self._used: set[Watch] = set()
        self._has_changed = False
        self._changed: dict[Changed, set[int]] = {}
        self._ids = b""
        self._rows: dict[int, int] = {}
        self._last_lookup: tuple[Collection[int], NDArray[np.intp]] | None = None
        self._states = np.empty((0, 4, 3))
        self._values: dict[int, dict[str, Any]] = {}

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

    def pin(self, watches: Sequence[Watch]) -> None:
        with self._lock:
            self._pinned.update(watches)
            self._watch(watches)

    def _watch(self, watches: Sequence[Watch]) -> None:
        before = len(self._watched)
        self._watched.update(watches)
        self._has_changed |= len(self._watched) != before

    def _send_watches(self) -> None:
        with self._lock:
            self._has_changed = False
            actors = np.array(sorted(each for each in self._watched if isinstance(each, int)), np.uint64)
            properties = [each for each in self._watched if not isinstance(each, int)]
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
        seconds, values = orjson.loads(text)
        self._client.note_confirmed()
        with self._lock:
            if (key := ids.tobytes()) != self._ids:
                self._ids, self._rows = key, {id: row for row, id in enumerate(ids.tolist())}
                self._last_lookup = None
            self._states = states
            changed, self._changed = self._changed, {}
        self._values = {}
        for id, name, value in values:
            self._values.setdefault(id, {})[name] = value
        self._count += 1
        if self._count % _TICKS_BETWEEN_REVIEWS == 0:
            self._review()
        for what, objects in changed.items():
            self._drop(objects, what)
        return float(seconds)

    def _review(self) -> None:
        """Forgets what has gone unread, and what did not come because its object is gone."""
        with self._lock:
            gone: set[Watch] = {id for id, row in self._rows.items() if np.isnan(self._states[row, 0, 0])}
            if not self._has_changed:
                gone.update(each for each in self._pinned if isinstance(each, tuple) and each[0] not in self._values)
            self._pinned -= gone
            wanted = self._pinned | self._used
            self._has_changed |= wanted != self._watched
            self._watched, self._used = wanted, set()

    # Reading, inside onTick.

    def _note_use(self, watches: Sequence[Watch]) -> None:
        with self._lock:
            self._used.update(watches)
            self._watch(watches)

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
        if id not in self._used:
            self._note_use([id])
        row = self._rows.get(id)
        values = None if row is None else self._states[row, part].tolist()
        return None if values is None or math.isnan(values[0]) else values

    def values(self, ids: Sequence[int], name: str) -> list[Any] | None:
        """As JSON, or None unless the tick has brought them all."""
        name = name.lower()
        self._note_use([(id, name) for id in ids])
        try:
            return [self._values[id][name] for id in ids]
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
                rows = self._rows.get(*ids) if len(ids) == 1 else self._rows_of(ids)
                if rows is not None:
                    self._states[rows, slice(None) if what is None else what] = np.nan
        if not isinstance(what, int):
            for values in filter(None, map(self._values.get, ids)):
                if what is None:
                    values.clear()
                else:
                    values.pop(what, None)

    def _rows_of(self, ids: Collection[int]) -> NDArray[np.intp]:
        """Of those that have one. With the lock held. A group asks with the same list several times in every tick."""
        if not self._last_lookup or self._last_lookup[0] is not ids:
            self._last_lookup = ids, np.array([row for row in map(self._rows.get, ids) if row is not None], np.intp)
        return self._last_lookup[1]
