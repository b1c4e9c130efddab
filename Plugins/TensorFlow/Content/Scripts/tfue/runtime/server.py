"""Accepts a host's connections: first its control connection, then one for each script."""

import hmac
import secrets
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from tfue.api.component import set_fallback
from tfue.protocol.frames import MAX_FRAME_SIZE, Kind, ProtocolError, decode_text
from tfue.protocol.link import Link
from tfue.protocol.tensors import TensorPool
from tfue.runtime.component import SessionComponent
from tfue.runtime.process import finish_process
from tfue.runtime.script import Venue
from tfue.runtime.session import Session

HELLO_TIMEOUT = 60


class Server:
    def __init__(
        self,
        listener: socket.socket,
        token: str,
        served_folder: Path | None = None,
        after_session: Callable[[], None] = lambda: None,
    ) -> None:
        """With `served_folder` the clients are not trusted with paths, shared memory or the console."""
        self._listener = listener
        self._token = token.encode()
        self._served_folder = served_folder
        self._after_session = after_session
        self._sessions: dict[str, Session] = {}

    @classmethod
    def start_local(cls, token: str, after_session: Callable[[], None] = lambda: None) -> Self:
        """Listens for a host on this machine, in the background."""
        if sys.platform == "linux":  # Quicker than TCP, and leaves no file behind.
            listener = socket.create_server(
                f"\0tfue-{secrets.token_hex(8)}", family=socket.AF_UNIX, backlog=socket.SOMAXCONN
            )
        else:
            listener = socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN)
        server = cls(listener, token, after_session=after_session)
        threading.Thread(target=server.serve_forever, name="tfue listener", daemon=True).start()
        return server

    @property
    def address(self) -> str:
        name = self._listener.getsockname()
        return f"@{name[1:].decode()}" if isinstance(name, bytes) else f"{name[0]}:{name[1]}"

    def serve_forever(self) -> None:
        while self._listener.fileno() >= 0:
            try:
                connection, _ = self._listener.accept()
            except OSError:  # Out of descriptors, or the client has gone already.
                time.sleep(0.1)
                continue
            # Not a daemon, as threads inherit that, and EndPlay waits only for a script's threads that are not.
            threading.Thread(target=self._serve, args=[Link(connection)], name="tfue worker", daemon=False).start()

    def _serve(self, link: Link) -> None:
        try:
            session, script, memory = self._admit(link)
        except ProtocolError as error:
            link.send(Kind.REFUSAL, text=str(error).encode())
        except (EOFError, OSError):
            pass
        else:
            if script:
                self._sessions[session].run_script(script, link)
            else:
                self._run_session(session, link, memory)
        finally:
            link.close()

    def _admit(self, link: Link) -> tuple[str, str, str]:
        link.socket.settimeout(HELLO_TIMEOUT)
        kind, _, _, name, token, memory = link.reader.read()
        if kind != Kind.HELLO or not hmac.compare_digest(token, self._token):
            raise ProtocolError("The token is wrong. Give the host's own, in the settings or in TFUE_TOKEN.")
        session, _, script = decode_text(name).partition("/")
        if bool(script) != (session in self._sessions):
            raise ProtocolError("The session has ended." if script else "The session is in use.")
        link.socket.settimeout(None)
        link.reader.limit = MAX_FRAME_SIZE
        return session, script, decode_text(memory)

    def _run_session(self, name: str, control: Link, memory: str) -> None:
        is_local = self._served_folder is None
        pool = TensorPool(memory) if memory and is_local else None
        session = self._sessions[name] = Session(Venue(name, control, pool, self._served_folder))
        if is_local:
            set_fallback(SessionComponent(control))
        try:
            control.send(Kind.WELCOME)
            session.run()
            if is_local:
                finish_process()
        finally:
            del self._sessions[name]
            self._after_session()
