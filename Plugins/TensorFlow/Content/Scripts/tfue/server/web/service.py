"""The Socket.IO server: keeps the clients, and sees to it that every request is acknowledged."""

import asyncio
import logging
from typing import Any

import orjson
import socketio

from tfue.errors import TfueError
from tfue.runtime.output import LONGEST_LINE
from tfue.server.listening import say
from tfue.server.web.client import Client
from tfue.server.web.pool import RuntimePool
from tfue.server.web.wire import REQUEST, Outbox, Packet, Request

MOST_CLIENTS = 512
CUT_OFF = 512 << 20
"""A longer message is not even read: its WebSocket closes with 1009, "message too big"."""


class _OneLine(logging.Handler):
    """The libraries would print a traceback for each malformed packet."""

    def emit(self, record: logging.LogRecord) -> None:
        say(f"{record.getMessage()}: {record.exc_info[1]!r}"[:300] if record.exc_info else record.getMessage())


def _library_logger() -> logging.Logger:
    logger = logging.Logger("tfue serve", logging.ERROR)
    logger.addHandler(_OneLine())
    return logger


class Service:
    def __init__(self, pool: RuntimePool, message_limit: int) -> None:
        self.socket_io = socketio.AsyncServer(
            async_mode="aiohttp",
            async_handlers=False,  # A client's requests are taken in order, and no faster than it reads.
            serializer=type("LimitedPacket", (Packet,), {"limit": message_limit}),
            max_http_buffer_size=CUT_OFF,
            cors_allowed_origins=[],  # The guard has seen to that.
            http_compression=False,
            logger=_library_logger(),
            engineio_logger=_library_logger(),
        )
        self.socket_io.on("connect", self._on_connect)
        self.socket_io.on("disconnect", self._on_disconnect)
        self.socket_io.on(REQUEST, self._on_request)
        self._pool = pool
        self._limit = message_limit
        self._clients: dict[str, Client] = {}

    def end_scripts(self) -> None:
        while self._clients:
            self._on_disconnect(next(iter(self._clients)))

    def _on_connect(self, sid: str, *_: object) -> None:
        if len(self._clients) >= MOST_CLIENTS:
            raise socketio.exceptions.ConnectionRefusedError(f"The server has {MOST_CLIENTS} clients, its limit.")
        connection = self.socket_io.eio.sockets[self.socket_io.manager.eio_sid_from_sid(sid, "/")]
        self._clients[sid] = Client(self._pool, Outbox(connection.queue), lambda text: self._broadcast(sid, text))

    def _on_disconnect(self, sid: str, *_: object) -> None:
        if client := self._clients.pop(sid, None):
            client.outbox.close()
            client.end_script()

    async def _on_request(self, sid: str, request: Request, value: Any = None, *_: object) -> None:
        if not (client := self._clients.get(sid)):
            return
        outbox = client.outbox
        try:
            if request.size > self._limit:
                raise TfueError(
                    f"A message of {request.size} bytes is over the limit of {self._limit >> 20} MiB. "
                    "Send numbers as a binary attachment, or raise --max-message."
                )
            if request.fault:
                raise TfueError(request.fault)
            await client.serve(request.event, value, lambda reply: outbox.acknowledge(request.ack, reply))
        except (TfueError, orjson.JSONEncodeError, RecursionError) as error:  # The last two are an echo's.
            outbox.emit("log", f"Error: {error}")
            outbox.acknowledge(request.ack, {"error": str(error)})
        if outbox.catching_up:
            await asyncio.wait([outbox.catching_up])

    def _broadcast(self, sender: str, text: str) -> None:
        for client in self._clients.values():
            if not client.outbox.catching_up:
                client.outbox.emit("chatMessage", f"{sender[:4]}:{text[:LONGEST_LINE]}")
