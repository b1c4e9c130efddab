"""Imports a script once for all its components."""

import contextlib
from pathlib import Path

from tfue.runtime import console, debugging, loading
from tfue.runtime.hooks import find_factory
from tfue.runtime.opening import HostConnection, Opening
from tfue.runtime.reloading import Reloadable, Reloader


class SharedImport:
    def __init__(self, host: HostConnection, reloader: Reloader, user: Reloadable) -> None:
        """`user` is reloaded when the script's files are edited."""
        self.has_failed = False
        self._host = host
        self._reloader = reloader
        self._user = user
        self._folders: list[Path] = []
        self._loaded: loading.LoadedScript | None = None

    def load(self, opening: Opening) -> loading.LoadedScript:
        """As each component begins."""
        self._folders = self._host.begin_play(opening, self._folders)
        debugging.offer_debugger(opening.env, is_play=bool(opening.play))
        if self._host.is_console(opening):
            return loading.LoadedScript(console)
        if loaded := self._loaded:
            return loaded
        self._reloader.follow(self._user, opening, self._folders)
        return self.import_now(opening)

    def import_now(self, opening: Opening) -> loading.LoadedScript:
        try:
            loaded = loading.load(opening.module, self._folders, opening.tensorflow_mode)
            find_factory(loaded.module)
        except BaseException:
            self.has_failed = True
            raise
        self.has_failed = False
        is_shared = isinstance(loaded.thread_scope(), contextlib.nullcontext)  # A TensorFlow 1 graph is not.
        self._loaded = loaded if is_shared else None
        return loaded

    def forget(self) -> None:
        """Once the last component has finished."""
        self._loaded = None
        self._reloader.forget(self._user)
