"""A tree of JSON values and arrays in a zip file. Nothing is pickled."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from tfue.errors import TfueError

FORMAT = 2
INDEX = "tfue.json"
_ARRAY = "$array"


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
