"""A connection that one thread reads and any thread writes."""

import contextlib
import socket
import threading

from tfue.protocol.frames import FrameReader, encode

HELLO_LIMIT = 4096


class Link:
    def __init__(self, connection: socket.socket) -> None:
        if connection.family in (socket.AF_INET, socket.AF_INET6):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connection
        self.reader = FrameReader(connection.recv_into, HELLO_LIMIT)
        self._sending = threading.RLock()  # A finaliser that prints can run inside `send`.

    def send(
        self, kind: int, id: int = 0, name: bytes = b"", text: bytes = b"", data: bytes = b"", flags: int = 0
    ) -> bool:
        """Waits while the other end is behind. False if it has gone, which the reading thread deals with."""
        frame = encode(kind, id, name, text, data, flags)
        try:
            with self._sending:
                self.socket.sendall(frame)
        except OSError:
            return False
        return True

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)  # Frees a thread that is stuck in `send`.
        with self._sending:
            self.socket.close()
