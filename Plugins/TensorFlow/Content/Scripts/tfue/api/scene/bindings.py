"""The callbacks that a script has bound to the engine's events."""

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import orjson

from tfue.api.scene.errors import PlayEndedError
from tfue.api.scene.handles import Handle

if TYPE_CHECKING:
    from tfue.api.scene.client import SceneClient

Callback = Callable[..., object]


class Bindings:
    def __init__(self, client: "SceneClient") -> None:
        self.were_used = False
        self._client = client
        self._numbers = itertools.count(1)
        self._bound: dict[int, tuple[int, str, Callback]] = {}

    def bind(self, source: Handle, event: str, callback: Callback) -> None:
        if not callable(callback):
            raise TypeError(f"bind_event takes a function to call, and not {callback!r:.80}.")
        self.were_used = True
        number = next(self._numbers)
        self._bound[number] = source._id, event.lower(), callback
        try:
            self._client.ask_until_proven((source._class_key(), event), "bind", source, event, number)
        except BaseException:
            self._bound.pop(number, None)
            raise

    def unbind(self, source: Handle, event: str, callback: Callback | None) -> None:
        for number, (id, name, bound) in self._bound.copy().items():
            if (id, name) == (source._id, event.lower()) and callback in (None, bound):
                self._bound.pop(number, None)
                self._client.tell("unbind", number)

    def clear(self) -> None:
        self._bound.clear()

    def run(self, text: bytes) -> Any:
        """Runs the callback of a SceneEvent frame, and gives what it returns."""
        number, arguments = orjson.loads(text)
        if number is None:  # Their objects are gone.
            for each in arguments:
                self._bound.pop(each, None)
        elif (bound := self._bound.get(number)) and not self._client.transport.has_ended:
            try:
                return bound[2](*self._client.decode(arguments))
            except PlayEndedError:
                if not self._client.transport.has_ended:
                    raise
        return None
