"""Fits python-socketio to our needs: quick JSON, a size limit that keeps the link up, and bounded output."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

import engineio.packet
import engineio.payload
import orjson
from socketio import packet

REQUEST = "request"
"""The one event that the library sees. Its arguments are a Request and the client's own."""

_MOST_UNSENT = 1 << 20
_PACKET_OVERHEAD = 256

# A client that polls posts all that it has queued at once, and the library would drop it for more than 16 packets.
engineio.payload.Payload.max_decode_packets = 1 << 16


@dataclass
class Request:
    event: str
    ack: int | None
    size: int
    fault: str = ""


class _Json:
    @staticmethod
    def loads(text: str) -> Any:
        try:
            return orjson.loads(text)
        except orjson.JSONDecodeError:
            return json.loads(text)  # Python's clients write NaN, and JavaScript's half a surrogate pair.

    @staticmethod
    def dumps(value: object, **_: object) -> str:
        return orjson.dumps(value).decode()


class Packet(packet.Packet):
    """Hides an event's id from the library, which would acknowledge only once a handler has returned."""

    json = _Json
    limit = 0
    max_binary_attachment_count = 1 << 32  # The size limit bounds them. The library's own, 10, would go unanswered.
    packet_type: int
    id: int | None
    data: Any

    def decode(self, encoded_packet: str) -> int:
        if encoded_packet[:1] not in (str(packet.EVENT), str(packet.BINARY_EVENT)):
            return super().decode(encoded_packet)
        start = encoded_packet.find("[")
        attachments = super().decode(encoded_packet[:start])
        request, arguments = Request("", self.id, len(encoded_packet)), []
        if request.size <= self.limit:
            try:
                event, *arguments = self.json.loads(encoded_packet[start:])
                request.event = str(event)[:100]
            except (ValueError, TypeError, RecursionError) as error:
                request.fault = f"The message is not valid JSON: {error}."
        if attachments and attachments > encoded_packet.count("_placeholder"):  # They would swallow later requests.
            request.fault = f"The message announces {attachments} attachments, but has no place for so many."
            attachments = 0
        self.packet_type = packet.BINARY_EVENT if attachments else packet.EVENT
        self.id, self.data = None, [REQUEST, request, *arguments]
        return attachments

    def add_attachment(self, attachment: bytes | str) -> bool:
        """True after the last."""
        request = self.data[1]
        request.size += len(attachment)
        if isinstance(attachment, str):
            request.fault = "Text came where the message's attachment was due."
        try:
            return super().add_attachment(attachment if request.size <= self.limit else b"")
        except RecursionError:
            request.fault, self.data = "The message is nested too deeply.", self.data[:2]
            return True


class Outbox:
    """What goes to one client. While too much of it is unsent, nothing that would add to it is read."""

    def __init__(self, queue: asyncio.Queue[Any]) -> None:
        """`queue` is the Engine.IO socket's, which has no bound of its own."""
        self.sources: set[asyncio.Transport] = set()
        self.catching_up: asyncio.Task[None] | None = None
        self._queue: asyncio.Queue[Any] | None = queue
        self._unsent = 0

    def emit(self, event: str, value: object, has_bytes: bool = False) -> None:
        self._put(Packet(packet.EVENT, [event, value], binary=has_bytes))

    def acknowledge(self, ack: int | None, value: object) -> None:
        """Always with one argument, as MachineLearningRemote ignores an acknowledgement that has none."""
        if ack is not None:
            self._put(Packet(packet.ACK, [value], id=ack))

    def close(self) -> None:
        self._queue = None
        if self.catching_up:
            self.catching_up.cancel()

    def _put(self, message: Packet) -> None:
        if self._queue is None:
            return
        encoded = message.encode()
        if self._queue.empty():
            self._unsent = 0
        for part in encoded if isinstance(encoded, list) else [encoded]:
            self._queue.put_nowait(engineio.packet.Packet(engineio.packet.MESSAGE, part))
            self._unsent += len(part) + _PACKET_OVERHEAD
        if self._unsent > _MOST_UNSENT:
            for source in self.sources:
                source.pause_reading()
            self.catching_up = self.catching_up or asyncio.create_task(self._catch_up(self._queue))

    async def _catch_up(self, queue: asyncio.Queue[Any]) -> None:
        await queue.join()
        self.catching_up = None
        for source in self.sources:
            source.resume_reading()
