"""Starts a game with no window. The game calls back, so no port can clash, and it exits when the connection ends."""

import contextlib
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence

from tfue.errors import TfueError
from tfue.protocol.frames import FrameReader, ProtocolError
from tfue.protocol.handshake import HELLO_LIMIT, Greeting
from tfue.rl.link import GameLostError

_UNATTENDED = ["-unattended", "-nosplash", "-nosound", "-stdout", "-fullstdoutlogoutput"]
_SECONDS_TO_EXIT = 5
_QUOTED_LOG_BYTES = 2000


class LaunchedGame:
    def __init__(self, name: str, command: Sequence[str], arenas: int | None, graphics: bool) -> None:
        """Returns at once, so that several games can load side by side."""
        self._name = name
        self._token = secrets.token_hex(32)
        self._listener, address = _listen()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        self._connection: socket.socket | None = None
        flags = [
            f"-TfueConnect={address}",
            f"-TfueArenas={arenas or 0}",
            "-RenderOffScreen" if graphics else "-nullrhi",
        ]
        try:
            self._process = subprocess.Popen(
                [*command, *flags, *_UNATTENDED],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=subprocess.STDOUT,
                env=os.environ | {"TFUE_TOKEN": self._token},
                # Ctrl-C is for the trainer, which may still need the game.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            self._listener.close()
            self._log.close()
            raise TfueError(f"Cannot start {command[0]}: {error.strerror}.") from None

    def wait_for_connection(self, timeout: float | None) -> socket.socket:
        deadline = time.monotonic() + (timeout or float("inf"))
        self._listener.settimeout(0.05)
        while (connection := self._accept()) is None:
            if self._process.poll() is not None:
                raise GameLostError(f"The game {self._name} ended before it connected.{self.last_words()}")
            if time.monotonic() > deadline:
                raise GameLostError(
                    f"The game {self._name} did not connect within {timeout:g} s. It needs the TensorFlow plugin and a "
                    f"level with an agent. If it is only slow to load, raise `timeout`.{self._log_end()}"
                )
        self._listener.close()
        self._connection = connection
        return connection

    def close(self, is_lost: bool = False) -> None:
        """A game that is lost gets no time to exit by itself."""
        self._listener.close()
        if self._connection:
            self._connection.close()
        if self._connection and not is_lost:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_EXIT)
        if self._process.poll() is None:
            # A packaged game's executable is only a starter for the real one.
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True)
                self._process.kill()  # Or a taskkill that failed would leave us waiting for ever.
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._log.close()

    def _accept(self) -> socket.socket | None:
        """The game's connection, if it has come. Any other caller is dropped."""
        try:
            connection, _ = self._listener.accept()
        except TimeoutError:
            return None
        connection.settimeout(_SECONDS_TO_EXIT)
        with contextlib.suppress(OSError, EOFError, ProtocolError):
            greeting = Greeting(self._token)
            connection.sendall(greeting.hello)
            greeting.complete(connection.sendall, FrameReader(connection.recv_into, HELLO_LIMIT).read)
            return connection
        connection.close()
        return None

    def last_words(self) -> str:
        try:
            status = f" Its exit status is {self._process.wait(0.5)}."
        except subprocess.TimeoutExpired:
            status = ""
        return status + self._log_end()

    def _log_end(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _QUOTED_LOG_BYTES))
        text = self._log.read().decode(errors="replace").strip()
        return text and f" Its log ends:\n{text}"


def _listen() -> tuple[socket.socket, str]:
    if sys.platform == "linux":
        name = f"tfue-{secrets.token_hex(8)}"
        return socket.create_server(f"\0{name}", family=socket.AF_UNIX), f"@{name}"
    listener = socket.create_server(("127.0.0.1", 0))
    return listener, f"127.0.0.1:{listener.getsockname()[1]}"
