"""Decides in which runtime, and in which play, a client's script runs."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator

from tfue.api.component import LogLevel
from tfue.protocol.frames import Frame, Kind, decode_text
from tfue.server.listening import say
from tfue.server.runtimes import Launcher, Runtime
from tfue.server.web.catalogue import fingerprint


class RuntimePool:
    """Clients share one runtime, so that a hundred of them load TensorFlow once."""

    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self._current: Runtime | None = None
        self._users: Counter[Runtime] = Counter()
        self._joining = asyncio.Lock()
        self._play = 0
        self._sources: object = None
        self._finishing: dict[asyncio.Task[None], str] = {}

    @contextlib.asynccontextmanager
    async def place(self) -> AsyncIterator[tuple[Runtime, int]]:
        """A new play, which loads scripts afresh, begins when none is running or a file has been edited."""
        async with self._joining:
            sources = await asyncio.to_thread(fingerprint, self.launcher.folder)
            runtime = await self._usable_runtime()
            if not self._users[runtime] or sources != self._sources:
                self._play, self._sources = self._play + 1, sources
            self._users[runtime] += 1
        try:
            yield runtime, self._play
        finally:
            self._users -= Counter([runtime])
            if runtime is not self._current and not self._users[runtime]:
                runtime.release()

    def note_ended(self, module: str, run: asyncio.Task[None]) -> None:
        self._finishing[run] = module
        run.add_done_callback(self._finishing.pop)

    def finishing_runs(self, module: str) -> list[asyncio.Task[None]]:
        return [run for run, name in self._finishing.items() if name == module]

    def retire(self, runtime: Runtime) -> None:
        """It gets no more scripts, and ends with its last. That is the only way to stop a thread that will not."""
        if runtime is self._current:
            self._current = None

    async def _usable_runtime(self) -> Runtime:
        if (idle := self._current) and not self._users[idle] and await self.launcher.is_outdated(idle):
            idle.release()
        if not self._current or not self._current.is_usable:
            self._current = await self.launcher.start()
            self._current.control.listen(_print_log)
        return self._current


def _print_log(frame: Frame) -> None:
    """What comes on the control connection belongs to no client."""
    if frame.kind == Kind.LOG:
        say(describe_log(frame))


def describe_log(frame: Frame) -> str:
    prefixes: dict[int, str] = {LogLevel.WARNING: "Warning: ", LogLevel.ERROR: "Error: "}
    return prefixes.get(frame.flags, "") + decode_text(frame.text)
