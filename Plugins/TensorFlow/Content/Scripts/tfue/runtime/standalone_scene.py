"""The scene of a script that `load_script` has loaded. player/scene/SceneMode.h is the other side."""

import contextlib
import itertools
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Mapping

import orjson

from tfue.api.scene.client import DESTROYED, FAILED, Reply
from tfue.api.scene.errors import DestroyedError, PlayEndedError, PropertyError, SceneError
from tfue.api.scene.handles import NO_SCENE
from tfue.locations import player_program
from tfue.protocol.frames import Frame, FrameReader, Kind, decode_text, encode
from tfue.protocol.values import to_json
from tfue.runtime.scene_file import SceneSource, read_scene


class _Immediate:
    """Nothing waits for a frame here, so a write that fails can raise."""

    has_ended = False

    def request(self, text: bytes, data: bytes) -> Reply:
        raise NotImplementedError

    def post(self, text: bytes, data: bytes, origin: bytes) -> None:
        flags, failure, _ = self.request(text, data)
        if flags:
            refusal = PropertyError if text.startswith(b'["set') else SceneError
            raise (DestroyedError if flags == DESTROYED else refusal)(decode_text(failure))


class OnlyProperties(_Immediate):
    """Stands for a component that is in no scene."""

    greeting = b""

    def __init__(self, properties: Mapping[str, object]) -> None:
        self._properties = orjson.loads(to_json(properties))

    def request(self, text: bytes, data: bytes) -> Reply:
        verb, *operands = orjson.loads(text)
        if verb not in ("get", "set", "attribute") or "$object" not in operands[0]:
            raise SceneError(NO_SCENE)
        name = operands[1]
        if verb == "set":  # A new one too, so that a test can add the variables of its Blueprint.
            self._properties[name] = operands[2]
        if name not in self._properties:
            failure = f"The component has no property named {name}. Give it to load_script's `properties`."
            return FAILED, failure.encode(), b""
        return 0, orjson.dumps([self._properties[name]] if verb == "attribute" else self._properties[name]), b""


class PlayerScene(_Immediate):
    """The player's own scene, in a child process that ends with this object."""

    def __init__(self, source: SceneSource, properties: Mapping[str, object]) -> None:
        opening = orjson.dumps(
            {"scene": orjson.Fragment(read_scene(source)), "variables": orjson.Fragment(to_json(properties))}
        )
        self.calls: deque[Frame] = deque()
        """The events and ticks that the script has yet to get."""
        self._call_ids = itertools.count(1)
        self._lock = threading.Lock()
        self._process = subprocess.Popen([player_program(), "scene"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._stop = weakref.finalize(self, _stop, self._process)
        self._reader = FrameReader(self._process.stdout.raw.readinto)  # type: ignore[union-attr]
        _, self.greeting, _ = self._exchange(Kind.OPEN, opening)

    def request(self, text: bytes, data: bytes) -> Reply:
        return self._exchange(Kind.SCENE_REQUEST, text, data)

    def step(self, seconds: float) -> None:
        self._exchange(Kind.TICK, repr(float(seconds)).encode())

    def close(self) -> None:
        self.has_ended = True
        self._stop()

    def _exchange(self, kind: Kind, text: bytes, data: bytes = b"") -> Reply:
        assert self._process.stdin
        with self._lock, contextlib.suppress(EOFError, OSError):
            if not self.has_ended:
                self._process.stdin.write(encode(kind, text=text, data=data))
                self._process.stdin.flush()
                return self._read_reply()
        raise PlayEndedError("The play has ended, as its actor was destroyed or load_script was called again.")

    def _read_reply(self) -> Reply:
        while True:
            kind, flags, _, _, text, data = self._reader.read()
            if kind == Kind.SCENE_REPLY:
                return flags, bytes(text), bytes(data)
            if kind == Kind.LOG:
                print(decode_text(text))
            elif kind == Kind.END:
                self.has_ended = True
            else:
                self.calls.append(Frame(kind, id=next(self._call_ids), text=bytes(text), data=bytes(data)))


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.kill()  # It holds nothing to save, and a forked child may be keeping its input open.
    with contextlib.suppress(OSError), process:  # Leaving it closes the pipes, and waits.
        pass
