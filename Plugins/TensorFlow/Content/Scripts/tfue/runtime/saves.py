"""Tells whether a script that has been ended is saving, so that it gets more time than one that ignores `shouldStop`.

It is while it is in onSaveModel, onStopTraining or `tfue.saving`; while one of its threads is in a function whose name
says so, or holds a file open to write; and while it keeps opening files to write. A log does not count.
"""

import builtins
import contextlib
import functools
import io
import os
import re
import stat
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from tfue import atomic_files
from tfue.api.component import owner
from tfue.protocol.frames import Kind
from tfue.runtime.scheduling import start_thread
from tfue.runtime.script import Script

LONGEST_SAVE = 300  # seconds, as in Core/Python/PythonSettings.h

_LOOK_INTERVAL = 0.05
_PAUSE_WITHIN_SAVE = 0.5
_PAUSE_BETWEEN_FILES = 3
_MOST_REWRITES = 2  # A file that is written more often than this is being kept up to date, and not saved.
_SAVES = re.compile(r"(^|_)(save|dump|export)(z|s?_|[A-Z]|$)|[a-z]Save([A-Z]|$)")
_FILE_TYPES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom, io.FileIO)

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

    def report(self) -> None:
        if self.is_saving != (self.script.is_in_save_hook or time.monotonic() < self.saves_until):
            self.is_saving = not self.is_saving
            if not self.script.is_replaced:
                self.script.link.send(Kind.SAVING, self.script.component.first_id, flags=self.is_saving)

    def note_open(self, file: Any, mode: str) -> None:
        if "a" in mode and file not in self.writes:
            with contextlib.suppress(OSError):
                if self.script.component.began <= os.stat(file).st_mtime <= self.since:  # noqa: PTH116
                    self.logs.add(file)
        self.writes[file] += 1
        if file not in self.logs and ("a" in mode or self.writes[file] <= _MOST_REWRITES):
            self.saves_until = time.monotonic() + _PAUSE_BETWEEN_FILES


_lock = threading.RLock()
_endings: dict[Script, _Ending] = {}
_is_watching = _is_any_saving = False


def watch(script: Script, read_waiting_calls: Callable[[], None]) -> None:
    """From its end until it has finished. `read_waiting_calls` lets a save show that waits behind another call."""
    global _is_watching
    with _lock:
        if script in _endings or script.finished.is_set():
            return
        ending = _Ending(script, read_waiting_calls)
        ending.report()
        _endings[script] = ending
        if not _is_watching:
            _is_watching = True
            start_thread(functools.partial(_watch, _follow_opens()), "save watcher", daemon=True)


def is_saving(script: Script) -> bool:
    ending = _endings.get(script)
    return bool(ending and ending.is_saving and time.time() < ending.since + LONGEST_SAVE)


def _watch(following: contextlib.ExitStack) -> None:
    global _is_watching, _is_any_saving
    while True:
        time.sleep(_LOOK_INTERVAL)
        for ending in _endings.copy().values():
            _look_at(ending)
        with _lock:
            if _is_any_saving != any(map(is_saving, _endings)):
                _is_any_saving = not _is_any_saving
                for observe in observers:
                    observe(_is_any_saving)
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
    now = time.monotonic()
    if atomic_files.is_saving() or any(_is_writing(frame) for _, frame in script.frames()):
        ending.saves_until = max(ending.saves_until, now + _PAUSE_WITHIN_SAVE)
    ending.report()


def _is_writing(frame: FrameType | None) -> bool:
    while frame:
        is_function = frame.f_code.co_name != "<module>"
        if _SAVES.search(frame.f_code.co_name) or (is_function and any(map(_is_open, [*frame.f_locals.values()]))):
            return True
        frame = frame.f_back
    return False


def _is_open(value: Any) -> bool:
    """Whether it is a file on the disk that is being written anew."""
    if type(value) not in _FILE_TYPES:
        return False
    with contextlib.suppress(AttributeError, OSError, ValueError):
        is_own = value.fileno() > 2 and stat.S_ISREG(os.fstat(value.fileno()).st_mode)
        return is_own and value.writable() and "a" not in value.mode
    return False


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
