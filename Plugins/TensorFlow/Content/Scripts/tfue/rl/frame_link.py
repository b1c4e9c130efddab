"""The link to a game that has this plugin. docs/internals/rl-protocol.md is the specification."""

import socket
import struct
from time import perf_counter
from typing import get_args

import numpy as np
import orjson

from tfue.errors import TfueError
from tfue.protocol.frames import HEADER, Frame, FrameReader, Kind, ProtocolError, decode_text, encode
from tfue.rl.batch import NO_ROWS, ArrayCursor, fold, state_size
from tfue.rl.layout import Array, GameLayout
from tfue.rl.link import UNANSWERED, AutoReset, GameLink

_STEP_TIMING = struct.Struct("<dQ")  # delta, ticks
_KIND, _FLAGS = 4, 5  # their places in a header
_WAIT = 4  # a step's flag
_AN_ARENA_WAITS = 2  # a state's flag
_PLAIN_STATE = encode(Kind.STATE)[: _FLAGS + 1]


class FrameLink(GameLink):
    """A step allocates nothing here: requests and replies have a fixed size, and numpy views them in place."""

    def __init__(self, name: str, connection: socket.socket, timeout: float | None) -> None:
        super().__init__(name, timeout)
        self._usual_start = _PLAIN_STATE  # of a reply that leaves nothing more to do
        self._sent_at = 0.0
        self._is_resetting = False
        self.use(connection)

    def use(self, connection: socket.socket) -> None:
        self._socket = self._adopt(connection)
        self._obstacle = ""
        self._read_ahead = b""
        self._reader = FrameReader(self._read_into)

    def ask_layout(self, arenas: int | None) -> GameLayout:
        return GameLayout.from_json(decode_text(self.ask(encode(Kind.LAYOUT, arenas or 0)).text))

    def start(self, arenas: int | None) -> None:
        self.layout = layout = self.ask_layout(arenas)
        sizes = [len(group.agents) * group.action_size for group in layout.groups]
        self._step = bytearray(encode(Kind.STEP, data=bytes(_STEP_TIMING.size + 4 * sum(sizes))))
        values = np.frombuffer(self._step, np.float32, offset=HEADER.size + _STEP_TIMING.size)
        parts = np.split(values, np.cumsum(sizes[:-1], dtype=int))
        self.actions = [part.reshape(len(group.agents), -1) for part, group in zip(parts, layout.groups, strict=True)]
        self._state_size = HEADER.size + state_size(layout.groups)
        self._state = bytearray(self._state_size)
        cursor = ArrayCursor(memoryview(self._state)[HEADER.size :])
        self.batches = [cursor.take_batch(group) for group in layout.groups]

    def configure(self, autoreset: AutoReset, ticks: int, delta: float) -> None:
        self._step[_FLAGS] = get_args(AutoReset).index(autoreset)
        _STEP_TIMING.pack_into(self._step, HEADER.size, delta, ticks)

    def send_reset(self, seeds: Array) -> None:
        self._is_resetting = True
        self.expect_changes()
        self.send(encode(Kind.RESET, data=seeds.astype(np.int64).tobytes()))

    def send(self, request: bytes | None = None) -> None:
        if self._obstacle:
            self._refuse()
        self._obstacle = UNANSWERED
        self._sent_at = perf_counter()
        try:
            self._socket.sendall(request or self._step)
        except OSError as error:
            self._lose(error)

    send_step = send  # without a call in between

    def receive(self) -> None:
        try:
            count = self._socket.recv_into(self._state)
            if count != self._state_size or not self._state.startswith(self._usual_start):
                self._receive_unusual(count)
        except (OSError, EOFError) as error:
            self._lose(error)
        self._obstacle = ""
        self.seconds_waited += perf_counter() - self._sent_at

    def ask(self, request: bytes) -> Frame:
        self.send(request)
        return self.read_frame()

    def read_frame(self) -> Frame:
        try:
            frame = self._reader.read()
        except (OSError, EOFError, ProtocolError) as error:
            self._lose(error)
        self._obstacle = ""
        if frame.kind == Kind.ERROR:
            raise TfueError(decode_text(frame.text))
        return frame

    def access_property(self, name: str, values: Array | None) -> Array:
        data = b"" if values is None else values.astype(np.float64).tobytes()
        reply = self.ask(encode(Kind.PROPERTY, name=name.encode(), data=data))
        return np.frombuffer(reply.data, np.float64).reshape(-1, self.layout.properties[name].size).copy()

    def render(self, arena: int) -> Array:
        _, _, width, _, _, pixels = self.ask(encode(Kind.RENDER, arena))
        return np.frombuffer(pixels, np.uint8).reshape(-1, width, 3).copy()

    @property
    def engine_seconds(self) -> float:
        return HEADER.unpack_from(self._state)[4] / 1e9

    def expect_changes(self) -> None:
        """The next reply takes the slow path, which clears the endings."""
        self._usual_start = b"no reply starts like this"

    def _receive_unusual(self, count: int) -> None:
        is_reset, self._is_resetting = self._is_resetting, False
        self._receive_rest(count)
        if not (self.awaits_decisions and len(self.waiting_arenas)):
            return
        # An arena that ends in the wait is reset at once only if the caller is not to hear of that ending first.
        autoreset = "same_step" if is_reset or self._step[_FLAGS] == 0 else "disabled"
        wait = bytearray(self._step)
        wait[_FLAGS] = _WAIT | get_args(AutoReset).index(autoreset)
        while len(self.waiting_arenas):
            earlier = [batch.copy() for batch in self.batches]
            self._socket.sendall(wait)
            self._receive_rest(0)
            for before, batch in zip(earlier, self.batches, strict=True):
                fold(before, batch)
        self.expect_changes()

    def _receive_rest(self, count: int) -> None:
        state = memoryview(self._state)
        while count <= _KIND or (state[_KIND] == Kind.STATE and count < len(state)):
            if not (more := self._socket.recv_into(state[count:])):
                raise EOFError("it closed the connection")
            count += more
        if state[_KIND] != Kind.STATE:
            self._read_ahead = bytes(state[:count])
            self.read_frame()  # raises the game's error
            raise EOFError("it sent a reply of the wrong kind")
        self._update_endings()

    def _read_into(self, buffer: memoryview) -> int:
        if not self._read_ahead:
            return self._socket.recv_into(buffer)
        count = min(len(buffer), len(self._read_ahead))
        buffer[:count], self._read_ahead = self._read_ahead[:count], self._read_ahead[count:]
        return count

    def _update_endings(self) -> None:
        self._usual_start, self.waiting_arenas = _PLAIN_STATE, NO_ROWS
        for batch in self.batches:
            batch.clear_endings()
        if not self._state[_FLAGS]:
            return
        self.expect_changes()
        *_, text, data = self.read_frame()
        cursor = ArrayCursor(memoryview(bytearray(data)))
        for group, batch, metrics in zip(self.layout.groups, self.batches, orjson.loads(text), strict=True):
            if metrics:
                batch.ended = (batch.terminated | batch.truncated).nonzero()[0]
                batch.final_observations = cursor.take_observations(group, len(metrics))
                batch.metrics = [{name: float(value) for name, value in each.items()} for each in metrics]
        if self._state[_FLAGS] & _AN_ARENA_WAITS:
            self.waiting_arenas = np.flatnonzero(cursor.take((self.layout.arenas,), bool))
