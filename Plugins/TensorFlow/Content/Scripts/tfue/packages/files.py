"""File operations that stay safe when a process dies, or when two run at once."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tfue.errors import TfueError
from tfue.file_locks import try_lock
from tfue.locations import user_folder
from tfue.packages.report import Report


def decode_saved(content: bytes) -> str:
    """UTF-8, or the UTF-16 that `>` writes in Windows PowerShell. Raises UnicodeDecodeError."""
    return content.decode(json.detect_encoding(content))


def encoded_like(original: bytes | None, text: str) -> bytes:
    """With the encoding and the byte-order mark that the user's file has."""
    if not original:
        return text.encode()
    before, encodings = decode_saved(original), ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
    forms = ((mark, name) for name in encodings for mark in ("", "\ufeff"))
    return next((mark + text).encode(name) for mark, name in forms if (mark + before).encode(name) == original)


@contextmanager
def sole_installer(report: Report, lock: str = "install.lock") -> Iterator[None]:
    """Waits until no other editor, game or command of this user is installing."""
    user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with (user_folder() / lock).open("ab") as file:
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
