"""Sends `print` to the game's log, a line at a time."""

import io
import sys
import threading
from typing import Any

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


def send_print_to_log() -> None:
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(_LogSink(level, file), "utf-8", "backslashreplace", "\n", write_through=True)
        for level, file in ((LogLevel.INFO, 1), (LogLevel.WARNING, 2))
    )


def encode_log(text: str) -> bytes:
    if len(text) > LONGEST_LINE:
        text = f"{text[:LONGEST_LINE]}... ({len(text) - LONGEST_LINE} more characters)"
    return text.encode(errors="backslashreplace")
