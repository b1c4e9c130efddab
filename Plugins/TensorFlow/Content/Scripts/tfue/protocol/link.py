"""A connection that one thread reads and any thread writes."""

import contextlib
import hmac
import socket
import threading
from collections.abc import Container

from tfue.protocol.frames import Frame, FrameReader, Kind, ProtocolError, decode_text, encode

HELLO_LIMIT = 4096


def check_hello(hello: Frame, token: str, sessions: Container[str]) -> tuple[str, str]:
    """The session's name, and the script's key, which is empty for a control connection. Raises the refusal."""
    kind, _, _, name, offered, _ = hello
    if kind != Kind.HELLO or not hmac.compare_digest(offered, token.encode()):
        raise ProtocolError("The token is wrong. Give the host's own, in the settings or in TFUE_TOKEN.")
    session, _, script = decode_text(name).partition("/")
    if bool(script) != (session in sessions):
        raise ProtocolError("The session has ended." if script else "The session is in use.")
    return session, script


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
