"""Notices that a script or one of its helper modules has been saved in mid-play, and has it loaded again."""

import contextlib
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from tfue.errors import TfueError
from tfue.runtime import loading
from tfue.runtime.opening import Opening
from tfue.runtime.scheduling import start_thread
from tfue.runtime.script_source import ScriptLoader

_POLL_INTERVAL = 0.2

Sources = dict[Path, bytes | None]  # None for a file that cannot be read


class Reloadable(Protocol):
    @property
    def has_failed_to_load(self) -> bool: ...
    def reload(self) -> None: ...
    def refuse_reload(self, error: BaseException) -> None: ...


@dataclass
class _Imported:
    module: str
    folders: list[Path]
    users: set[Reloadable] = field(default_factory=set)
    sources: Sources = field(default_factory=dict)
    last_seen: Sources = field(default_factory=dict)

    def read_sources(self) -> None:
        """A file that does not compile hides its imports, so those known before stay."""
        self.sources = _read({*self.sources, *self._find_files()})

    def _find_files(self) -> set[Path]:
        try:
            return loading.source_files(self.module, self.folders)
        except TfueError:  # There is no such script.
            return set()

    def is_edited(self, must_have_settled: bool) -> bool:
        """An editor may save in steps, so an edit has settled only once it has been seen twice."""
        files = set(self.sources)
        if any(user.has_failed_to_load for user in self.users.copy()):  # A file that it lacked may have been made.
            files |= self._find_files()
        before, self.last_seen = self.last_seen, _read(files)
        return self.last_seen != self.sources and (self.last_seen == before or not must_have_settled)


def _read(files: Iterable[Path]) -> Sources:
    sources: Sources = dict.fromkeys(files)
    for file in sources:
        with contextlib.suppress(OSError):
            sources[file] = file.read_bytes()
    return sources


class Reloader:
    """For one host. Any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reloading = threading.Lock()
        self._play = ""
        self._imported: dict[str, _Imported] = {}
        self._is_watching = False

    def follow(self, user: Reloadable, opening: Opening, folders: list[Path]) -> None:
        """Before the script is imported."""
        with self._lock:
            if opening.play != self._play:
                self._play, self._imported = opening.play, {}
            if not (imported := self._imported.get(opening.module)):
                imported = self._imported[opening.module] = _Imported(opening.module, folders)
                imported.read_sources()
            imported.users.add(user)
            if opening.watch and not self._is_watching:
                self._is_watching = True
                start_thread(self._watch, "file watcher", daemon=True)

    def forget(self, user: Reloadable) -> None:
        with self._lock:
            for imported in self._imported.values():
                imported.users.discard(user)

    def reload_edited(self, must_have_settled: bool = False) -> None:
        with self._reloading:
            with self._lock:
                scripts = list(self._imported.values())
            edited = [each for each in scripts if each.is_edited(must_have_settled)]
            # What an unedited script uses stays loaded, so that the two still share it.
            in_use = {file for each in scripts if each not in edited and each.users for file in each.sources}
            reloadable = [each for each in edited if self._compiles(each)]
            if reloadable:
                loading.unload_files({file for each in reloadable for file in each.sources} - in_use)
            for user in [user for each in reloadable for user in each.users.copy()]:
                user.reload()

    def _compiles(self, imported: _Imported) -> bool:
        imported.read_sources()
        try:
            for file in loading.source_files(imported.module, imported.folders):
                ScriptLoader(file.stem, str(file)).get_code(file.stem)
        except Exception as error:
            for user in imported.users.copy():
                user.refuse_reload(error)
            return not imported.users
        return True

    def _watch(self) -> None:
        while self._is_watching:
            time.sleep(_POLL_INTERVAL)
            self.reload_edited(must_have_settled=True)
            with self._lock:
                self._is_watching = any(each.users for each in self._imported.values())
                if not self._is_watching:
                    return
