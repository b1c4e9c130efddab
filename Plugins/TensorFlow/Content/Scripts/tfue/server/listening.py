"""What both servers do about their port, the connections that come to it, and their terminal."""

import asyncio
import contextlib
import ipaddress
import os
import signal
import socket
import sys
import time
from collections.abc import Callable

from tfue.errors import TfueError
from tfue.protocol.link import send_without_delay

LONGEST_SILENCE = 15  # seconds, as in Core/Python/Interpreter.cpp
HANDSHAKE_SECONDS = 20
MOST_UNADMITTED = 256


def open_port(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
        send_without_delay(listener)  # Its connections inherit that.
        return listener
    except OSError as error:
        number = error.errno or 0
        cause = os.strerror(number) if number > 0 and sys.platform != "win32" else error.strerror
        raise TfueError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def fail_after_silence(transport: asyncio.BaseTransport) -> None:
    """Has the system end a connection whose other end neither answers probes nor takes what is sent to it."""
    options = {
        "TCP_KEEPALIVE" if sys.platform == "darwin" else "TCP_KEEPIDLE": 1,
        "TCP_KEEPINTVL": 1,
        "TCP_KEEPCNT": LONGEST_SILENCE,
        "TCP_USER_TIMEOUT": LONGEST_SILENCE * 1000,
    }
    connection = transport.get_extra_info("socket")
    with contextlib.suppress(OSError):  # It has gone already.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name in options.keys() & vars(socket).keys():
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), options[name])


class Lobby:
    """Connections that have yet to show that they may come in. Each has a short while, and the oldest makes room."""

    def __init__(self) -> None:
        self._waiting: dict[object, tuple[Callable[[], None], asyncio.TimerHandle]] = {}

    def enter(self, connection: object, drop: Callable[[], None]) -> None:
        if len(self._waiting) >= MOST_UNADMITTED:
            self._expel(next(iter(self._waiting)))
        timer = asyncio.get_running_loop().call_later(HANDSHAKE_SECONDS, self._expel, connection)
        self._waiting[connection] = drop, timer

    def leave(self, connection: object) -> None:
        if entry := self._waiting.pop(connection, None):
            _, timer = entry
            timer.cancel()

    def _expel(self, connection: object) -> None:
        drop, _ = self._waiting[connection]
        self.leave(connection)
        drop()


async def until_told_to_stop() -> None:
    """Returns at Ctrl-C or SIGTERM. A second one ends the process at once."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    await stop.wait()


def say(text: str) -> None:
    """A terminal would obey control characters in what a client or a script wrote."""
    shown = "".join(letter if letter.isprintable() or letter in "\n\t" else "?" for letter in text)
    with contextlib.suppress(OSError):  # Serving goes on when no one reads.
        print(time.strftime("%H:%M:%S"), shown, flush=True)
