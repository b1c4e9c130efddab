"""The files that a command writes: checked before the work, and replaced whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tfue.atomic_files import saving
from tfue.errors import TfueError


def require_replaceable(file: Path) -> None:
    """Call it before long work, so that a mistake in an output's name costs nothing."""
    if not file.parent.is_dir():
        raise TfueError(f"There is no folder {file.parent} to write {file.name} in.")
    if file.exists() and not file.is_file():
        raise TfueError(f"Cannot write {file}: it is not a plain file.")


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """A stream whose content becomes `file` through `tfue.saving`. A failure is a TfueError that names the file."""
    require_replaceable(file)
    try:
        with saving(file) as partial, partial.open("w+b") as stream:
            yield stream
    except OSError as error:
        raise TfueError(f"Cannot write {file}: {error.strerror}.") from None
