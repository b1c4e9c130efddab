"""A connection that one thread reads and any thread writes."""

import contextlib
import os
import socket
import sys
import threading
import weakref
from collections.abc import Container

from tfue.protocol.frames import FrameReader, ProtocolError, encode
from tfue.protocol.handshake import HELLO_LIMIT

_MOST_HELD = 32 << 10


def find_session(name: str, sessions: Container[str]) -> tuple[str, str]:
    """From Hello's name: the session's, and the script's key, which is empty for a control connection."""
    session, _, script = name.partition("/")
    if bool(script) != (session in sessions):
        raise ProtocolError("The session has ended." if script else "The session is in use.")
    return session, script


def send_without_delay(connection: socket.socket) -> None:
    """Otherwise TCP holds an answer back until the event before it has been acknowledged, which takes 40 ms."""
    if connection.family in (socket.AF_INET, socket.AF_INET6):
        with contextlib.suppress(OSError):  # It has gone already.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


_ours: weakref.WeakSet["socket.socket | Link"] = weakref.WeakSet()


def close_in_forked_children(connection: "socket.socket | Link") -> None:
    """A child that wrote would garble the stream, and one that merely held it would hide this process's death."""
    _ours.add(connection)


def _close_inherited() -> None:
    for each in _ours:
        if isinstance(each, Link):
            each.close_inherited()
        else:
            each.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited)


class Link:
    def __init__(self, connection: socket.socket) -> None:
        send_without_delay(connection)
        self.socket = connection
        self.reader = FrameReader(connection.recv_into, HELLO_LIMIT)
        self._sending = threading.RLock()  # A finaliser that prints can run inside `send`.
        self._held = bytearray()
        self.is_inherited = False
        """True in a forked child, where nothing is sent."""
        close_in_forked_children(self)

    def send(
        self, kind: int, id: int = 0, name: bytes = b"", text: bytes = b"", data: bytes = b"", flags: int = 0
    ) -> bool:
        """Waits while the other end is behind. False if it has gone, which the reading thread deals with."""
        return self.write(encode(kind, id, name, text, data, flags))

    def hold(self, frames: bytes) -> None:
        """They leave with the next write, which the caller must see to. A write wakes a thread of the game's."""
        with self._sending:
            if len(self._held) + len(frames) < _MOST_HELD:
                self._held += frames
            else:
                self.write(frames)

    def write(self, frames: bytes = b"") -> bool:
        try:
            with self._sending:
                if self._held:
                    held, self._held = self._held, bytearray()
                    self.socket.sendall(held)
                if frames:
                    self.socket.sendall(frames)
        except OSError:
            return False
        return True

    def close_inherited(self) -> None:
        self.is_inherited = True
        self._sending = threading.RLock()  # A thread that the child lacks may have held it.
        self.socket.close()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)  # Frees a thread that is stuck in `send`.
        with self._sending:
            self.socket.close()
