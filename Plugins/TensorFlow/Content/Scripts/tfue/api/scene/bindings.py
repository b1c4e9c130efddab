"""The callbacks that a script has bound to the engine's events."""

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from tfue.api.scene.errors import PlayEndedError
from tfue.api.scene.handles import Handle

if TYPE_CHECKING:
    from tfue.api.scene.client import SceneClient

Callback = Callable[..., object]
Source = tuple[int, str]
"""An object, and its event in lower case."""


class _Binding(NamedTuple):
    source: Source
    callback: Callback


class Bindings:
    def __init__(self, client: "SceneClient") -> None:
        self.were_used = False
        self.tags: dict[int, list[str]] = {}
        """While a callback runs: those of the actors among its arguments, as they were at the event."""
        self._client = client
        self._numbers = itertools.count(1)
        self._bound: dict[int, _Binding] = {}
        self._numbers_of: dict[Source, list[int]] = {}

    def bind(self, source: Handle, event: str, callback: Callback) -> None:
        if not callable(callback):
            raise TypeError(f"bind_event takes a function to call, and not {callback!r:.80}.")
        key = source._id, event.lower()
        if any(self._bound[each].callback == callback for each in self._numbers_of.get(key, ())):
            return  # As in a Blueprint, binding it again changes nothing.
        self.were_used = True
        number = next(self._numbers)
        self._bound[number] = _Binding(key, callback)
        self._numbers_of.setdefault(key, []).append(number)
        try:
            self._client.ask_until_proven((source._class_key(), event), "bind", source, event, number)
        except BaseException:
            self._drop(number)
            raise

    def unbind(self, source: Handle, event: str, callback: Callback | None) -> None:
        for number in [*self._numbers_of.get((source._id, event.lower()), ())]:
            if callback in (None, self._bound[number].callback):
                self._drop(number)
                self._client.tell("unbind", number)

    def clear(self) -> None:
        self._bound.clear()
        self._numbers_of.clear()

    def _drop(self, number: int) -> None:
        if bound := self._bound.pop(number, None):
            self._numbers_of[bound.source].remove(number)
            if not self._numbers_of[bound.source]:
                del self._numbers_of[bound.source]

    def run(self, text: bytes) -> Any:
        """Runs the callback of a SceneEvent frame, and gives what it returns."""
        number, arguments, tags = orjson.loads(text)
        if number is None:  # Their objects are gone.
            for each in arguments:
                self._drop(each)
        elif (bound := self._bound.get(number)) and not self._client.transport.has_ended:
            self.tags = dict(tags)
            try:
                return bound.callback(*self._client.decode(arguments))
            except PlayEndedError:
                if not self._client.transport.has_ended:
                    raise
            finally:
                self.tags = {}
        return None
