"""Tells whether a script that has been ended is saving, so that it gets more time than one that ignores `shouldStop`.

docs/reference/python-api.md lists what counts as saving.
"""

import builtins
import contextlib
import functools
import io
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tfue.api.component import owner
from tfue.protocol.frames import Kind
from tfue.protocol.link import Link
from tfue.runtime.scheduling import start_thread
from tfue.runtime.script import Script
from tfue.runtime.signs_of_saving import files_being_written, holds_open_file

LONGEST_SAVE = 300  # seconds, as in Core/Python/PythonSettings.h

_POLL_INTERVAL = 0.05
_PAUSE_WITHIN_SAVE = 0.5
_PAUSE_BETWEEN_FILES = 3
_LATEST_LOG_WRITE = 2  # A line that was being written as the script ended reaches its log after that.
_MOST_REWRITES = 2  # A file that is written more often than this is being kept up to date, and not saved.

observers: list[Callable[[bool], object]] = []
"""Told whether any script is saving, when that changes."""


@dataclass
class _Ending:
    script: Script
    read_waiting_calls: Callable[[], None]
    since: float = field(default_factory=time.time)
    saves_until: float = 0
    is_saving: bool = False
    writes: Counter[object] = field(default_factory=Counter)
    logs: set[object] = field(default_factory=set)
    reporting: threading.Lock = field(default_factory=threading.Lock)

    def report(self) -> None:
        with self.reporting:
            is_saving = self.script.is_in_save_hook or time.monotonic() < self.saves_until
            if is_saving != self.is_saving:
                self.is_saving = is_saving
                self.script.link.send(Kind.SAVING, self.script.component.first_id, flags=self.is_saving)

    def note_open(self, file: Any, mode: str) -> None:
        if "a" in mode and file not in self.writes:
            with contextlib.suppress(OSError):
                if self.script.component.began <= os.stat(file).st_mtime <= self.since + _LATEST_LOG_WRITE:  # noqa: PTH116
                    self.logs.add(file)
        self.writes[file] += 1
        if file not in self.logs and ("a" in mode or self.writes[file] <= _MOST_REWRITES):
            self.saves_until = time.monotonic() + _PAUSE_BETWEEN_FILES


_lock = threading.RLock()
_endings: dict[Script, _Ending] = {}
_reported_saves: set[object] = set()  # one for each `reported` block that is open
_is_watching = _is_any_saving = False


@contextlib.contextmanager
def watching(script: Script, read_waiting_calls: Callable[[], None]) -> Iterator[None]:
    """End the script within this, so that its first write is seen. It is then watched until it has finished.

    `read_waiting_calls` lets a save show that waits behind another call.
    """
    global _is_watching
    with _lock:
        ending = _endings.get(script)
        if not (ending or script.finished.is_set()):
            ending = _endings[script] = _Ending(script, read_waiting_calls)
            if not _is_watching:
                _is_watching = True
                start_thread(functools.partial(_watch, _follow_opens()), "save watcher", daemon=True)
    yield
    if ending:
        ending.report()


def is_saving(script: Script) -> bool:
    ending = _endings.get(script)
    return bool(ending and ending.is_saving and time.time() < ending.since + LONGEST_SAVE)


def _watch(following: contextlib.ExitStack) -> None:
    global _is_watching
    while True:
        time.sleep(_POLL_INTERVAL)
        for ending in _endings.copy().values():
            _look_at(ending)
        with _lock:
            _tell_observers()
            if not _endings:
                _is_watching = False
                return following.close()


def _look_at(ending: _Ending) -> None:
    script = ending.script
    if script.finished.is_set():
        with _lock:
            del _endings[script]
        return
    if time.time() > ending.since + LONGEST_SAVE:
        return
    ending.read_waiting_calls()
    script.cancel_streams()  # One that was saving has been spared until now.
    now = time.monotonic()
    if _is_writing(ending):
        ending.saves_until = max(ending.saves_until, now + _PAUSE_WITHIN_SAVE)
    ending.report()


def _is_writing(ending: _Ending) -> bool:
    script, opened = ending.script, ending.writes
    if script.is_saving_aside or any(holds_open_file(frame, opened) for _, frame in script.frames()):
        return True
    # An object holds its files while idle too, so those count only while they grow.
    methods = getattr(script, "methods", None)  # It has none before its load, or after its end.
    attributes = getattr(methods.api, "__dict__", {}) if methods else {}
    return any(time.time() < each.st_mtime + _PAUSE_BETWEEN_FILES for each in files_being_written(attributes, opened))


@contextlib.contextmanager
def reported(control: Link) -> Iterator[None]:
    """Tells the host and the keeper that all that happens within it is a save."""
    token = object()
    with _lock:
        _reported_saves.add(token)
        _tell_observers()
    control.send(Kind.SAVING, flags=True)
    try:
        yield
    finally:
        control.send(Kind.SAVING, flags=False)
        with _lock:
            _reported_saves.discard(token)
            _tell_observers()


def _tell_observers() -> None:
    global _is_any_saving
    is_any_saving = bool(_reported_saves) or any(map(is_saving, _endings))
    if is_any_saving != _is_any_saving:
        _is_any_saving = is_any_saving
        for observe in observers:
            observe(_is_any_saving)


def _follow_opens() -> contextlib.ExitStack:
    """Only while a script is ending, so that no play pays for it."""
    usual = io.open

    @functools.wraps(usual)
    def followed(file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
        if isinstance(file, str | os.PathLike) and isinstance(mode, str) and set(mode) & set("wax+"):
            for ending in _endings.copy().values():
                if ending.script.component is owner.get():
                    ending.note_open(os.fspath(file), mode)
        return usual(file, mode, *arguments, **keywords)

    following = contextlib.ExitStack()
    for module in (builtins, io):
        if module.open is usual:
            module.open = followed  # type: ignore[attr-defined]
            following.callback(setattr, module, "open", usual)
    return following
