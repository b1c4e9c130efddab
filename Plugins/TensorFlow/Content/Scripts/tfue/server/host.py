"""The remote placement. Each game gets a runtime process of its own, and its connections are passed on to that."""

import asyncio
import contextlib
import socket

from tfue.api.component import LogLevel
from tfue.errors import TfueError
from tfue.protocol.frames import Frame, Kind
from tfue.protocol.handshake import HELLO_LIMIT, Challenge
from tfue.protocol.link import find_session
from tfue.runtime.output import encode_log
from tfue.server.links import FrameLink, any_of
from tfue.server.listening import Lobby, fail_after_silence, say
from tfue.server.runtimes import Launcher, Runtime

MOST_GAMES = 64
_MOST_UNSENT_OUTPUT = 1 << 20


class Host:
    def __init__(self, launcher: Launcher, token: str) -> None:
        self._launcher = launcher
        self._token = token
        self._lobby = Lobby()
        self._games: dict[str, Runtime | None] = {}  # None while its runtime starts
        self._tasks: set[asyncio.Task[None]] = set()
        self._last_refusal = ""

    async def listen(self, listener: socket.socket) -> asyncio.Server:
        serve, tasks = self._serve, self._tasks

        class Accepted(FrameLink):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                self.reader.limit = HELLO_LIMIT
                tasks.add(task := asyncio.create_task(serve(self)))
                task.add_done_callback(tasks.discard)

        return await asyncio.get_running_loop().create_server(Accepted, sock=listener, backlog=128)

    async def _serve(self, link: FrameLink) -> None:
        peer = (link.transport.get_extra_info("peername") or "?")[0]
        self._lobby.enter(link, link.transport.abort)
        try:
            challenge = Challenge(self._token, await link.read_handshake())
            link.write(challenge.frame)
            welcome = challenge.check(await link.read_handshake())
            game, script = find_session(challenge.name, self._games)
            self._lobby.leave(link)
            if script:
                await self._serve_script(link, welcome, game, script)
            else:
                await self._serve_game(link, welcome, game, peer)
        except TfueError as error:
            link.send(Kind.REFUSAL, text=encode_log(str(error)))
            if (refusal := f"To {peer}: {error}") != self._last_refusal:  # A game tries again each second.
                self._last_refusal = refusal
                say(refusal)
        except EOFError:
            pass
        finally:
            self._lobby.leave(link)
            link.transport.close()

    async def _serve_game(self, link: FrameLink, welcome: bytes, game: str, peer: str) -> None:
        if len(self._games) >= MOST_GAMES:
            raise TfueError(f"The host already serves {MOST_GAMES} games, which is its limit.")
        fail_after_silence(link.transport)
        self._games[game] = None
        try:
            runtime = self._games[game] = await self._launcher.start()
            say(f"A game at {peer} has connected.")
            link.write(welcome)
            _pass_control(link, runtime)
            await any_of(link.closed, runtime.control.closed, runtime.ended)
            ending = await runtime.finish()
        finally:
            del self._games[game]
        if runtime.has_failed and not link.closed.done():
            raise TfueError(ending)
        say(f"The game at {peer} has left.")

    async def _serve_script(self, link: FrameLink, welcome: bytes, game: str, script: str) -> None:
        if not (runtime := self._games[game]):
            raise TfueError("The session has not begun.")
        inner = await runtime.connect(script)
        with contextlib.closing(inner.transport):
            link.pipe_to(inner)
            inner.pipe_to(link)
            link.write(welcome)
            await any_of(link.closed, inner.closed, runtime.ended)


def _pass_control(link: FrameLink, runtime: Runtime) -> None:
    """The runtime's side goes frame by frame, so that its native output can go in between."""

    def pass_frame(frame: Frame) -> None:
        kind, flags, id, name, text, data = frame
        link.send(kind, id, bytes(name), bytes(text), bytes(data), flags)

    def pass_output(line: str) -> None:
        if link.transport.get_write_buffer_size() < _MOST_UNSENT_OUTPUT:
            link.send(Kind.LOG, text=encode_log(line), flags=LogLevel.INFO)

    link.pipe_to(runtime.control)
    runtime.on_output = pass_output
    runtime.control.keep_pace_with(link)
    runtime.control.listen(pass_frame)
