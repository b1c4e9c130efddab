"""A tree of JSON values and arrays in a zip file, which appears whole or not at all. Nothing is pickled."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from tfue.errors import TfueError

FORMAT = 1
INDEX = "tfue.json"
_ARRAY = "$array"


def require_replaceable(file: Path) -> None:
    """Call it before long work, so that a mistake in an output's name costs nothing."""
    if not file.parent.is_dir():
        raise TfueError(f"There is no folder {file.parent} to write {file.name} in.")
    if file.exists() and not file.is_file():  # renaming would destroy a device or a pipe
        raise TfueError(f"Cannot write {file}: it is not a plain file.")


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """What is written becomes `file`, or what that links to, only once all of it is on the disk."""
    require_replaceable(file)
    target = Path(os.path.realpath(file))
    partial = target.with_name(f"{target.name}.partial")
    try:
        with partial.open("w+b") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise TfueError(f"Cannot write {file}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_tree(stream: IO[bytes], tree: dict[str, Any]) -> None:
    """Adds to the zip that is in `stream`, or starts one."""
    with zipfile.ZipFile(stream, "a") as archive:

        def store(array: Any) -> dict[str, str]:
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
            return {_ARRAY: name}

        archive.writestr(INDEX, json.dumps({"format": FORMAT, **tree}, default=store, indent=1))


@contextmanager
def opened(file: Path) -> Iterator[zipfile.ZipFile]:
    """Whatever goes wrong in reading is reported as damage."""
    try:
        stream = file.open("rb")
    except OSError as error:
        raise TfueError(f"Cannot read {file}: {error.strerror}.") from None
    damage = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, LookupError, TypeError, ValueError)
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            if broken := archive.testzip():
                raise zipfile.BadZipFile(f"{broken} fails its checksum")
            yield archive
    except damage as error:
        raise TfueError(f"{file} is damaged, or is not a checkpoint ({error}). Use an earlier one.") from None


def read_tree(archive: zipfile.ZipFile) -> dict[str, Any]:
    def load(entry: dict[str, Any]) -> Any:
        if _ARRAY not in entry:
            return entry
        with archive.open(entry[_ARRAY]) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    tree = json.loads(archive.read(INDEX), object_hook=load)
    if (version := tree.pop("format")) > FORMAT:
        raise TfueError(f"{archive.filename} has format {version}, and this tfue reads up to {FORMAT}. Upgrade tfue.")
    return tree
