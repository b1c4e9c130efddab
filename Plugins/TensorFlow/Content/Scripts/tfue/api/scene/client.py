"""One component's requests to the scene. Core/Scene/SceneSession.h is the other side."""

import functools
import linecache
import sys
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from types import CodeType
from typing import Any, Protocol

import numpy as np
import orjson
from numpy.typing import NDArray

from tfue.api.scene.bindings import Bindings
from tfue.api.scene.errors import DestroyedError, SceneError
from tfue.api.scene.geometry import FRotator, FTransform, FVector
from tfue.api.scene.groups import ActorGroup
from tfue.api.scene.handles import Handle, Play
from tfue.api.scene.objects import UObject
from tfue.api.scene.structs import FHitResult, Struct, from_fields
from tfue.api.scene.ticks import Ticks
from tfue.protocol.tensors import decode_tensors, encode_tensors
from tfue.protocol.values import to_json

Reply = tuple[int, bytes, bytes]  # flags, text and data
FAILED, DESTROYED = 1, 2  # A reply's flags.

_MOST_UNCONFIRMED_BYTES = 16 << 20
_COST_OF_A_WRITE = 4096  # bytes, so that the limit is also one of 4,096 writes
_OUR_FOLDER = str(Path(__file__).parents[1])


class Transport(Protocol):
    has_ended: bool

    def request(self, text: bytes, data: bytes) -> Reply:
        """Waits for the game's reply."""

    def post(self, text: bytes, data: bytes, origin: bytes) -> None:
        """Does not wait. The game reports a failure, with `origin`."""


class SceneClient:
    """Safe to use from any thread."""

    def __init__(self, transport: Transport, play: Play, greeting: str | bytes = "") -> None:
        """A host that has no scene gives no greeting."""
        self.transport = transport
        self.play = play
        self.ticks = Ticks(self)
        self.bindings = Bindings(self)
        self.has_host = bool(greeting)
        self._unconfirmed = 0
        component, world = self.decode(orjson.loads(greeting)) if greeting else (None, None)
        self.component: UObject = component or UObject("The component", "component", class_name="TensorFlowComponent")
        self.world: UObject | None = world
        """None if the script may reach only its component."""
        self.component._origin, self.component._is_own = self, True

    def ask(self, *request: object, refusal: type[SceneError] = SceneError, arrays: Sequence[NDArray[Any]] = ()) -> Any:
        """Waits for the game thread. Gives the reply's array if it has one, and else its JSON, not yet decoded."""
        flags, text, data = self.transport.request(self._encode(request), encode_tensors(arrays) if arrays else b"")
        self.note_confirmed()
        if flags:
            raise (DestroyedError if flags == DESTROYED else refusal)(text.decode(errors="replace"))
        return decode_tensors(data)[0] if data else orjson.loads(text)

    def tell(self, *request: object, arrays: Sequence[NDArray[Any]] = ()) -> None:
        """Waits only when the script is far ahead of the game."""
        text, data = self._encode(request), encode_tensors(arrays) if arrays else b""
        self.transport.post(text, data, _calling_line())
        self._unconfirmed += _COST_OF_A_WRITE + len(text) + len(data)
        if self._unconfirmed > _MOST_UNCONFIRMED_BYTES:
            self.ask("sync")

    def ask_until_proven(self, form: Hashable, *request: object) -> Any:
        """So that a mistake raises where it is made, and a request that is right and gives nothing costs nothing."""
        if form in self.play.proven:
            return self.tell(*request)
        if not (result := self.ask(*request)):
            self.play.proven.add(form)
        return result

    def note_confirmed(self) -> None:
        self._unconfirmed = 0

    def begin_script(self, current_call: Callable[[], int]) -> None:
        """Also after a reload, which ends what the old code watched and listened to."""
        if self.ticks.is_on or self.bindings.were_used:
            self.tell_unless_ended("reset")
        self.ticks.reset(current_call)
        self.bindings.clear()

    def tell_unless_ended(self, *request: object, arrays: Sequence[NDArray[Any]] = ()) -> None:
        """For our own requests, whose loss is no fault of the script's."""
        try:
            self.tell(*request, arrays=arrays)
        except SceneError:
            return

    # Values.

    def _encode(self, request: tuple[object, ...]) -> bytes:
        try:
            return orjson.dumps(request, self._json_of, orjson.OPT_NON_STR_KEYS)
        except orjson.JSONEncodeError as error:
            if isinstance(error.__cause__, Exception):
                raise error.__cause__ from None
            raise SceneError(f"The value cannot be sent to the game: {error}.") from None

    def _json_of(self, value: Any) -> object:
        if isinstance(value, Handle):
            return value._reference(self)
        if isinstance(value, FVector | FRotator | FTransform | FHitResult):
            return value.to_dict()
        is_object_array = isinstance(value, np.ndarray) and value.dtype == object
        if is_object_array or isinstance(value, tuple | set | frozenset | ActorGroup):
            return list(value)
        return orjson.Fragment(to_json(value))

    def decode(self, value: Any, keeps_dicts: bool = False) -> Any:
        """With `keeps_dicts`, a vector and its like stay structs."""
        if type(value) is list:
            return [self.decode(each, keeps_dicts) for each in value]
        if type(value) is not dict:
            return value
        if "$object" in value:
            return self._handle_of(value)
        fields = {key: self.decode(each, keeps_dicts) for key, each in value.items()}
        return Struct(fields) if keeps_dicts else from_fields(fields)

    def _handle_of(self, fields: dict[str, Any]) -> Handle:
        with self.play.lock:
            if (handle := self.play.handles.get(id := fields["$object"])) is None:
                handle = UObject(fields["name"], fields["kind"], id, fields["classId"], fields["className"])
                handle._owner = self.decode(fields.get("owner"))
                self.play.handles[id] = handle
            if not handle._is_own:
                handle._origin = self
            return handle

    def class_of(self, handle: Handle) -> Any:
        fields = {"$object": handle._class_id, "name": handle._class_name, "kind": "class"}
        return self._handle_of(fields | {"classId": 0, "className": "Class"})


def _calling_line() -> bytes:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith(_OUR_FOLDER):
        frame = frame.f_back
    return _describe_line(frame.f_code, frame.f_lineno)


@functools.lru_cache(1024)
def _describe_line(code: CodeType, number: int) -> bytes:
    linecache.checkcache(code.co_filename)
    source = linecache.getline(code.co_filename, number).strip()[:500]
    return f'  File "{code.co_filename}", line {number}, in {code.co_name}\n    {source}'.encode(errors="replace")
