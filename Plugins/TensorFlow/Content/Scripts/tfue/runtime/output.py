"""Sends `print` to the game's log, a line at a time."""

import contextlib
import io
import sys
import threading
from typing import Any, cast

from tfue.api.component import LogLevel, current_component

LONGEST_LINE = 64 << 10


class _Unfinished(threading.local):
    line = b""


class _LogSink(io.RawIOBase):
    def __init__(self, level: LogLevel, file: int) -> None:
        self._level = level
        self._file = file
        self._unfinished = _Unfinished()  # For each thread, so that their lines do not mix.
        self.name = "<log>"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._file

    def write(self, data: Any) -> int:
        *lines, self._unfinished.line = (self._unfinished.line + bytes(data)).split(b"\n")
        for line in lines:
            self._log(line)
        if len(self._unfinished.line) > LONGEST_LINE:
            self.flush()
        return len(data)

    def flush(self) -> None:
        line, self._unfinished.line = self._unfinished.line, b""
        self._log(line)

    def close(self) -> None:
        """A script that closes its output must not silence the others."""

    def _log(self, line: bytes) -> None:
        # A progress bar redraws itself with these; a log keeps what would be left on the screen.
        if shown := line.rstrip().rpartition(b"\r")[2].replace(b"\b", b""):
            current_component().log(self._level, shown.decode(errors="replace"))


class _LogStream(io.TextIOWrapper):
    def __init__(self, level: LogLevel, file: int) -> None:
        super().__init__(_LogSink(level, file), "utf-8", "backslashreplace", "\n", write_through=True)

    def detach(self) -> Any:
        """Scripts do this to change the encoding. The stream must go on working for later plays."""
        return self.buffer


_STREAMS = _LogStream(LogLevel.INFO, 1), _LogStream(LogLevel.WARNING, 2)


def send_print_to_log() -> None:
    """Also takes back the streams from a script that has replaced them."""
    flush_output()
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__ = _STREAMS  # type: ignore[misc]


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):  # A script's own may be anything, or closed.
            stream.flush()


def drop_unfinished_lines() -> None:
    """In a forked child, as the parent will finish them."""
    for stream in _STREAMS:
        cast(_LogSink, stream.buffer)._unfinished = _Unfinished()


def encode_log(text: str) -> bytes:
    if len(text) > LONGEST_LINE:
        text = f"{text[:LONGEST_LINE]}... ({len(text) - LONGEST_LINE} more characters)"
    return text.encode(errors="backslashreplace")
