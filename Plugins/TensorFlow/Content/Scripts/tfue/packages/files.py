"""File operations that stay safe when a process dies, or when two run at once."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tfue.errors import TfueError
from tfue.locations import user_folder
from tfue.packages.report import Report


def decode_saved(content: bytes) -> str:
    """UTF-8, or the UTF-16 that `>` writes in Windows PowerShell. Raises UnicodeDecodeError."""
    return content.decode(json.detect_encoding(content))


def replace_file(file: Path, content: bytes) -> None:
    """Readers see the old content or the new, never a part."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}-{threading.get_ident()}")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def try_lock(descriptor: int) -> bool:
    """Takes an exclusive lock, which the system releases when the file closes or its process dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


@contextmanager
def sole_installer(report: Report) -> Iterator[None]:
    """Waits until no other editor, game or command of this user is installing."""
    user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with (user_folder() / "install.lock").open("ab") as file:
        if not try_lock(file.fileno()):
            report.progress(None, "Waiting for another install to finish")
            while not try_lock(file.fileno()):
                time.sleep(0.1)
        yield


@contextmanager
def explaining(work: str, kind: type[TfueError] = TfueError) -> Iterator[None]:
    """Turns a full disk, a locked file and the like into a message."""
    try:
        yield
    except OSError as error:
        place = f" ({error.filename2 or error.filename})" if error.filename else ""
        raise kind(f"{work}: {error.strerror or error}{place}.") from None
