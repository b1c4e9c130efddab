"""What shows, on a thread's stack or on an object, that a script is writing a file."""

import contextlib
import io
import os
import re
import stat
from collections.abc import Container, Iterator, Mapping
from types import FrameType
from typing import Any

_SAVES = re.compile(r"(^|_)(save|dump|export)(z|s?_|[A-Z]|$)|[a-z]Save([A-Z]|$)")
_LOGS = re.compile(r"(^|[^a-z])(log|logs|logfile|history|metrics|stats|csv|tsv|jsonl)($|[^a-z])", re.IGNORECASE)
_FILE_TYPES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom, io.FileIO)


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def is_in_save_function(frame: FrameType) -> bool:
    return any(_SAVES.search(each.f_code.co_name) for each in _callers(frame))


def holds_open_file(frame: FrameType, opened_lately: Container[object]) -> bool:
    functions = (each for each in _callers(frame) if each.f_code.co_name != "<module>")
    return any(any(files_being_written(each.f_locals, opened_lately)) for each in functions)


def files_being_written(variables: Mapping[str, Any], opened_lately: Container[object]) -> Iterator[os.stat_result]:
    """Those on the disk that are being written anew. A log is none, unless its path is in `opened_lately`."""
    for variable, file in list(variables.items()):
        if type(file) not in _FILE_TYPES:
            continue
        with contextlib.suppress(AttributeError, OSError, ValueError):
            is_standard_stream = file.fileno() < 3
            if is_standard_stream or not file.writable() or "a" in file.mode:
                continue
            is_log = _LOGS.search(f"{variable} {os.path.basename(str(file.name))}")  # noqa: PTH119
            if is_log and file.name not in opened_lately:
                continue
            if stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
                yield status
