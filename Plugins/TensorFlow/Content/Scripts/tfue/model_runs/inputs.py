"""The input files of `tfue run`, as the player takes them. player/run/RunRequest.cpp is the other side."""

import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tfue.errors import UsageError
from tfue.input_files import read_rgba, reading
from tfue.packages.files import decode_saved
from tfue.protocol.tensors import ELEMENT_TYPES

_KIND_OF_SUFFIX = {".npy": "array", ".npz": "array", ".json": "array", ".wav": "sound"}


def split_input(argument: str) -> tuple[str, str]:
    """NAME=FILE as its two parts, of which either may hold an equals sign. FILE alone has the empty name."""
    places = [place for place, letter in enumerate(argument) if letter == "="]
    splits = [(argument[:place], argument[place + 1 :]) for place in places] + [("", argument)]
    return next((each for each in splits if Path(each[1]).is_file()), splits[0])


def kind_of(path: str) -> str:
    return _KIND_OF_SUFFIX.get(Path(path).suffix.lower(), "picture")


def describe_input(path: str, scratch: Path) -> dict[str, Any]:
    """Reads the file. Its bulk goes to `scratch`, or to files whose names start with that."""
    suffix = Path(path).suffix.lower()
    if kind_of(path) == "sound":
        return {"kind": "sound", "file": path}
    if kind_of(path) == "picture":
        rgba = read_rgba(path)
        rgba.tofile(scratch)
        return {"kind": "picture", "file": str(scratch), "height": rgba.shape[0], "width": rgba.shape[1]}
    with reading(path), Path(path).open("rb") as file:
        if suffix == ".npy":
            return _describe_array(_read_npy(file), scratch)
        if suffix == ".json":
            return _describe_json(json.loads(decode_saved(file.read())), scratch)
        try:
            with zipfile.ZipFile(file) as archive:
                arrays = [_read_npy(io.BytesIO(archive.read(name))) for name in archive.namelist()]
        except zipfile.BadZipFile as error:
            raise UsageError(f"Cannot read {path}: {error}") from None
        items = [_describe_array(each, Path(f"{scratch}-{index}")) for index, each in enumerate(arrays)]
        return {"items": items}


def _describe_json(value: Any, scratch: Path) -> dict[str, Any]:
    """Nested lists, an object as a map, or a list of objects as a sequence of maps."""
    maps = [value] if isinstance(value, dict) else value
    if not (isinstance(maps, list) and maps and all(isinstance(each, dict) for each in maps)):
        return _describe_array(_array_of(value), scratch)
    keys = list(maps[0])
    if any(each.keys() != maps[0].keys() for each in maps):
        raise ValueError("its objects have different keys.")
    rows = [[each[key] for key in keys] for each in maps]
    return _describe_array(_array_of(rows[0] if isinstance(value, dict) else rows), scratch) | {"keys": keys}


def _array_of(value: Any) -> NDArray[Any]:
    items = np.array(value, object)
    kinds = {type(each) for each in items.flat}
    if not (kinds <= {bool, int, float} or kinds == {str}):
        raise ValueError("it has to hold only numbers or only strings, in lists of equal lengths.")
    if int not in kinds or all(abs(each) <= 2**53 for each in items.flat if isinstance(each, int)):
        return np.array(value)
    for dtype in (np.int64, np.uint64, np.float64):  # Left to itself, numpy would round the large ones.
        with suppress(OverflowError, ValueError):
            if (array := items.astype(dtype)).tolist() == items.tolist():
                return array
    raise ValueError("no one type holds all of its numbers exactly.")


def _read_npy(file: BinaryIO) -> NDArray[Any]:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise ValueError("it holds Python objects. Save text with .astype(str), and numbers in their type.") from None


def _describe_array(array: NDArray[Any], scratch: Path) -> dict[str, Any]:
    if array.dtype.kind in "SU":
        texts = [each.decode() if isinstance(each, bytes) else each for each in array.ravel().tolist()]
        return {"shape": array.shape, "texts": texts}
    dtype = array.dtype.newbyteorder("=")
    if dtype not in ELEMENT_TYPES:
        raise ValueError(f"no input takes its type, {array.dtype}. For bfloat16, float8 or int4, save it as float32.")
    array.astype(dtype, copy=False).tofile(scratch)
    return {"shape": array.shape, "type": ELEMENT_TYPES.index(dtype), "file": str(scratch)}
