"""Starts the child processes in which scripts run, in the served project's environment."""

import asyncio
import contextlib
import os
import re
import secrets
import signal
import subprocess
import sys
from collections import deque
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from tfue.errors import TfueError
from tfue.locations import plugin_package, project_around
from tfue.protocol.frames import ProtocolError, decode_text
from tfue.protocol.handshake import Greeting
from tfue.runtime.output import LONGEST_LINE
from tfue.server.links import FrameLink, any_of
from tfue.server.listening import say

_ADDRESS_PREFIX = "tfue-address\t"


@dataclass(frozen=True)
class Environment:
    python: str
    variables: dict[str, str]


class Runtime(asyncio.SubprocessProtocol):
    """One child. It serves one session, whose control connection is `control`."""

    control: FrameLink
    _process: asyncio.SubprocessTransport

    def __init__(self, environment: Environment) -> None:
        loop = asyncio.get_running_loop()
        self.environment = environment
        self.ended: asyncio.Future[str] = loop.create_future()
        """How it ended, with its last lines of output."""
        self.on_output: Callable[[str], None] = say
        """Gets each line that native code writes."""
        self._token = secrets.token_hex(32)
        self._address: asyncio.Future[str] = loop.create_future()
        self._links: set[FrameLink] = set()
        self._unfinished_line = b""
        self._last_lines: deque[str] = deque(maxlen=20)

    @property
    def is_usable(self) -> bool:
        return not (self._input().is_closing() or self.control.closed.done())

    @property
    def has_failed(self) -> bool:
        return bool(self._process.get_returncode())

    async def connect(self, script: str = "") -> FrameLink:
        """A script's own connection, welcomed and not yet listened to."""
        loop = asyncio.get_running_loop()
        await any_of(self._address, self.ended)
        with contextlib.suppress(OSError, EOFError, ProtocolError, asyncio.InvalidStateError):
            if (address := self._address.result()).startswith("@"):
                _, link = await loop.create_unix_connection(FrameLink, f"\0{address[1:]}")
            else:
                host, _, port = address.partition(":")
                _, link = await loop.create_connection(FrameLink, host, int(port))
            self._links.add(link)
            link.closed.add_done_callback(lambda _: self._links.discard(link))
            greeting = Greeting(self._token, f"served/{script}")
            link.write(greeting.hello)
            link.write(greeting.prove(await link.read_handshake()))
            greeting.check(await link.read_handshake())
            return link
        raise TfueError(await self.finish())

    def release(self) -> None:
        """Ends its scripts as EndPlay does, and after their grace period the process."""
        for link in self._links:
            link.stop_writing()
        self._input().close()  # The keeper waits for this.

    async def finish(self) -> str:
        self.release()
        return await asyncio.shield(self.ended)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast(asyncio.SubprocessTransport, transport)
        self._input().write(f"{self._token}\n".encode())

    def pipe_data_received(self, _: int, data: bytes) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
        self._unfinished_line = self._unfinished_line[:LONGEST_LINE]
        for line in (each.decode(errors="replace").rstrip() for each in lines):
            if line.startswith(_ADDRESS_PREFIX) and not self._address.done():
                self._address.set_result(line.removeprefix(_ADDRESS_PREFIX))
            elif line:
                self._last_lines.append(line[:300])
                self.on_output(line)

    def process_exited(self) -> None:
        # Its last output may be unread. The pipe's end is no sign, as a process that a script started may hold it.
        asyncio.get_running_loop().call_later(0.1, self._report_end)

    def _report_end(self) -> None:
        status = self._process.get_returncode() or 0
        how = (
            f"died of signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
        )
        self._process.close()
        for link in self._links:
            link.transport.abort()
        self.ended.set_result("\n".join([f"The server's Python process {how}.", *self._last_lines]))

    def _input(self) -> asyncio.WriteTransport:
        return cast(asyncio.WriteTransport, self._process.get_pipe_transport(0))


class Launcher:
    def __init__(self, folder: Path, python: str | None, grace: float) -> None:
        """`python` is used as it is. Without it the packages of the folder's project are installed."""
        self.folder = folder
        self.grace = grace
        self._python = python
        self._environment: Environment | None = None
        self._preparing = asyncio.Lock()
        self._running: set[Runtime] = set()

    @contextlib.asynccontextmanager
    async def in_service(self) -> AsyncIterator[None]:
        """Installs first, so that a fault shows at once. Afterwards waits for every runtime to end."""
        await self._prepare()
        try:
            yield
        finally:
            await asyncio.gather(*(runtime.finish() for runtime in self._running))

    async def start(self) -> Runtime:
        environment = await self._prepare()
        arguments = [plugin_package() / "runtime" / "start.py", round(self.grace * 1000), self.folder]
        try:
            _, runtime = await asyncio.get_running_loop().subprocess_exec(
                lambda: Runtime(environment),
                *map(str, [environment.python, "-I", "-Xutf8", *arguments]),
                stderr=subprocess.STDOUT,
                env=environment.variables | dict(os.environ),
                # Ctrl-C is for us, and the keeper ends the whole group.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise TfueError(f"Cannot start {environment.python}: {error.strerror}.") from None
        self._running.add(runtime)
        runtime.ended.add_done_callback(lambda _: self._running.discard(runtime))
        runtime.control = await runtime.connect()
        return runtime

    async def is_outdated(self, runtime: Runtime) -> bool:
        return runtime.environment != await self._prepare()

    async def _prepare(self) -> Environment:
        async with self._preparing:
            if not (self._python and self._environment):  # Otherwise a manifest may have changed.
                self._environment = await _bootstrap(project_around(self.folder), self._python)
            return self._environment


async def _bootstrap(project: Path, python: str | None) -> Environment:
    """Reads the lines that Core/Python/Bootstrap.cpp reads."""
    program = python or sys.executable
    arguments = [plugin_package() / "packages" / "bootstrap.py", "--project", project, *(["--as-is"] if python else [])]
    try:
        process = await asyncio.create_subprocess_exec(
            program,
            "-I",
            "-Xutf8",
            *map(str, arguments),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            limit=1 << 24,
        )
    except OSError as error:
        raise TfueError(f"Cannot start {program}: {error.strerror}.") from None
    assert process.stdout
    found, variables = "", {}
    failure = f"{program} is no working Python."
    async for line in process.stdout:
        key, _, escaped = decode_text(line).rstrip("\r\n").partition("\t")
        value = re.sub(r"\\(.)", lambda match: match[1].replace("n", "\n"), escaped)
        if key == "python":
            found = value
        elif key == "error":
            failure = value
        elif key == "env":
            name, _, content = value.partition("=")
            variables[name] = content
        elif key in ("log", "warning", "setback", "progress") or not value:
            say(value.rpartition("\t")[2] or key)
    if await process.wait() or not found:
        raise TfueError(failure)
    return Environment(found, variables)
