"""A connection that carries frames, for an event loop."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any, cast

from tfue.protocol.frames import Frame, FrameReader, ProtocolError, encode
from tfue.protocol.link import send_without_delay


async def any_of(*futures: asyncio.Future[Any]) -> None:
    await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)


class FrameLink(asyncio.Protocol):
    """Hands each frame to `on_frame`, whose parts last only for that call. Reads nothing before `listen`."""

    transport: asyncio.Transport

    def __init__(self) -> None:
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.reader = FrameReader(self._read_unread)
        self._on_frame: Callable[[Frame], None] | None = None
        self._handshake: asyncio.Future[Frame] = asyncio.get_running_loop().create_future()
        self._is_handshake_read = False
        self._unread = memoryview(b"")
        self._is_half_closed = False
        self._source: FrameLink | None = None
        self._sink: FrameLink | None = None

    async def read_handshake(self) -> Frame:
        """The next frame, before `listen`. Raises EOFError or ProtocolError if there is none."""
        if self._is_handshake_read:
            self._handshake = asyncio.get_running_loop().create_future()
            self.transport.resume_reading()
            self._deliver()
        self._is_handshake_read = True
        await any_of(self._handshake, self.closed)
        if not self._handshake.done():
            raise EOFError
        return self._handshake.result()

    def listen(self, on_frame: Callable[[Frame], None]) -> None:
        """Call it after the handshake."""
        self._on_frame = on_frame
        self.transport.resume_reading()
        self._deliver()

    def pipe_to(self, sink: "FrameLink") -> None:
        """From now the bytes go there unread. Call it before the other end can have sent more than its handshake."""
        self._sink = sink
        self.keep_pace_with(sink)
        self.transport.resume_reading()

    def keep_pace_with(self, sink: "FrameLink") -> None:
        """Leaves this link unread while that one is behind."""
        sink._source = self

    def send(
        self, kind: int, id: int = 0, name: bytes = b"", text: bytes = b"", data: bytes = b"", flags: int = 0
    ) -> None:
        self.write(encode(kind, id, name, text, data, flags))

    def write(self, data: bytes) -> None:
        if not (self._is_half_closed or self.transport.is_closing()):
            self.transport.write(data)

    def stop_writing(self) -> None:
        """The other end reads to the stream's end, and can still answer."""
        self._is_half_closed = True
        with contextlib.suppress(OSError):
            self.transport.write_eof()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        # asyncio leaves this out where a socket was made without naming its protocol, as `create_server` does.
        send_without_delay(transport.get_extra_info("socket"))

    def connection_lost(self, error: Exception | None) -> None:
        self.closed.set_result(None)
        self.resume_writing()

    def pause_writing(self) -> None:
        if self._source:
            self._source.transport.pause_reading()

    def resume_writing(self) -> None:
        if self._source:
            self._source.transport.resume_reading()

    def data_received(self, data: bytes) -> None:
        if self._sink:
            self._sink.write(data)
        else:
            self._unread = memoryview(data)
            self._deliver()

    def _deliver(self) -> None:
        try:
            while self._on_frame:
                self._on_frame(self.reader.read())
            self._handshake.set_result(self.reader.read())
        except BlockingIOError:
            return
        except ProtocolError as error:
            if self._on_frame:
                return self.transport.abort()
            self._handshake.set_exception(error)
        self.transport.pause_reading()

    def _read_unread(self, buffer: memoryview) -> int:
        if not (count := min(len(buffer), len(self._unread))):
            raise BlockingIOError
        buffer[:count], self._unread = self._unread[:count], self._unread[count:]
        return count
