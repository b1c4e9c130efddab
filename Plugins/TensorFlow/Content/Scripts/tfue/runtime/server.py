"""Accepts a host's connections: first its control connection, then one for each script."""

import contextlib
import secrets
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from tfue.api.component import set_fallback
from tfue.protocol.frames import MAX_FRAME_SIZE, Frame, FrameReader, Kind, ProtocolError
from tfue.protocol.handshake import HELLO_LIMIT, Challenge
from tfue.protocol.link import Link, close_in_forked_children, find_session
from tfue.protocol.pool import TensorPool
from tfue.runtime import debugging, play_settings, saves
from tfue.runtime.component import SessionComponent
from tfue.runtime.opening import HostConnection
from tfue.runtime.process import finish_process
from tfue.runtime.scheduling import hide_from_debugger
from tfue.runtime.session import Session

HELLO_TIMEOUT = 10
MOST_UNADMITTED = 64  # Each has a thread. Further connections wait in the listener's backlog.


class Server:
    def __init__(
        self,
        listener: socket.socket,
        token: str,
        served_folder: Path | None = None,
        after_session: Callable[[], None] = lambda: None,
    ) -> None:
        """With `served_folder`, scripts come from there alone, and there is no console."""
        self._listener = listener
        close_in_forked_children(listener)
        self._token = token
        self._served_folder = served_folder
        self._after_session = after_session
        self._sessions: dict[str, Session] = {}
        self._unadmitted = threading.Semaphore(MOST_UNADMITTED)

    @classmethod
    def start_local(
        cls, token: str, served_folder: Path | None = None, after_session: Callable[[], None] = lambda: None
    ) -> Self:
        """Listens for a host on this machine, in the background."""
        if sys.platform == "linux":  # Quicker than TCP, and leaves no file behind.
            listener = socket.create_server(
                f"\0tfue-{secrets.token_hex(8)}", family=socket.AF_UNIX, backlog=socket.SOMAXCONN
            )
        else:
            listener = socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN)
        server = cls(listener, token, served_folder, after_session)
        threading.Thread(target=server.serve_forever, name="tfue listener", daemon=True).start()
        return server

    @property
    def address(self) -> str:
        name = self._listener.getsockname()
        return f"@{name[1:].decode()}" if isinstance(name, bytes) else f"{name[0]}:{name[1]}"

    def serve_forever(self) -> None:
        hide_from_debugger()
        while self._listener.fileno() >= 0:
            try:
                connection, _ = self._listener.accept()
            except OSError:  # Out of descriptors, or the client has gone already.
                time.sleep(0.1)
                continue
            self._unadmitted.acquire()
            # Not a daemon, as threads inherit that, and EndPlay waits only for a script's threads that are not.
            threading.Thread(target=self._serve, args=[Link(connection)], name="tfue worker", daemon=False).start()

    def _serve(self, link: Link) -> None:
        try:
            challenge, welcome = self._admit(link)
            session, script = find_session(challenge.name, self._sessions)
        except ProtocolError as error:
            link.send(Kind.REFUSAL, text=str(error).encode())
        except (EOFError, OSError):
            pass
        else:
            if script:
                self._sessions[session].run_channel(script, link, welcome)
            else:
                self._run_session(session, link, challenge.data, welcome)
        finally:
            link.close()

    def _admit(self, link: Link) -> tuple[Challenge, bytes]:
        try:
            challenge = Challenge(self._token, _read_in_time(link.socket))
            link.write(challenge.frame)
            welcome = challenge.check(_read_in_time(link.socket))
        finally:
            self._unadmitted.release()
        link.socket.settimeout(None)
        link.reader.limit = MAX_FRAME_SIZE
        return challenge, welcome

    def _run_session(self, name: str, control: Link, memory: str, welcome: bytes) -> None:
        pool = TensorPool(memory) if memory else None
        component = SessionComponent(control)
        session = self._sessions[name] = Session(HostConnection(name, control, component, pool, self._served_folder))
        set_fallback(component)
        hide_from_debugger()
        debugging.pause_observers.append(lambda is_paused: control.send(Kind.PAUSED, flags=is_paused))
        try:
            control.write(welcome)
            session.run()
            with saves.reported(control) if play_settings.has_exit_handlers() else contextlib.nullcontext():
                finish_process()
        finally:
            del self._sessions[name]
            self._after_session()


def _read_in_time(connection: socket.socket) -> Frame:
    deadline = time.monotonic() + HELLO_TIMEOUT

    def read_into(buffer: memoryview) -> int:
        # Past the deadline it still takes what has come, as a native import may have held the GIL until now.
        connection.settimeout(max(deadline - time.monotonic(), 0))
        return connection.recv_into(buffer)

    return FrameReader(read_into, HELLO_LIMIT).read()
