"""The files that an ONNX model keeps its weights in.

The engine's Python has no onnx package, so this reads the protobuf encoding itself. It skips over the weights.
"""

import mmap
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from tfue.errors import TfueError

# For each message of onnx.proto, the fields through which a tensor can be reached.
WAYS_TO_TENSORS = {
    "ModelProto": {7: "GraphProto", 20: "TrainingInfoProto", 25: "FunctionProto"},
    "TrainingInfoProto": {1: "GraphProto", 2: "GraphProto"},
    "FunctionProto": {7: "NodeProto", 11: "AttributeProto"},
    "GraphProto": {1: "NodeProto", 5: "TensorProto", 15: "SparseTensorProto"},
    "NodeProto": {5: "AttributeProto"},
    "AttributeProto": {
        5: "TensorProto",
        6: "GraphProto",
        10: "TensorProto",
        11: "GraphProto",
        22: "SparseTensorProto",
        23: "SparseTensorProto",
    },
    "SparseTensorProto": {1: "TensorProto", 2: "TensorProto"},
}
_EXTERNAL_DATA, _DATA_LOCATION, _EXTERNAL = 13, 14, 1
_KEY, _VALUE = 1, 2
_VARINT, _LENGTH_DELIMITED, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}


def external_files(model: Path) -> list[Path]:
    try:
        with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            locations = sorted(set(_locations(data, slice(0, len(data)), "ModelProto")))
    except (ValueError, IndexError, RecursionError):
        raise TfueError(f"{model} is damaged, or is no ONNX model. If Git LFS holds it, run `git lfs pull`.") from None
    for location in locations:
        if PureWindowsPath(location).anchor or ".." in PureWindowsPath(location).parts:
            raise TfueError(f"{model} keeps weights outside its folder, in {location}. ONNX Runtime refuses that.")
        if not (model.parent / location).is_file():
            raise TfueError(f"{model} keeps weights in {model.parent / location}, which does not exist.")
    return [model.parent / location for location in locations]


def _locations(data: mmap.mmap, span: slice, message: str) -> Iterator[str]:
    if message != "TensorProto":
        for number, value in _fields(data, span):
            if isinstance(value, slice) and number in WAYS_TO_TENSORS[message]:
                yield from _locations(data, value, WAYS_TO_TENSORS[message][number])
        return
    fields = [(number, value) for number, value in _fields(data, span) if number in (_EXTERNAL_DATA, _DATA_LOCATION)]
    if (_DATA_LOCATION, _EXTERNAL) not in fields:
        return
    for _, entry in fields:
        if isinstance(entry, slice):
            texts = {number: data[text] for number, text in _fields(data, entry) if isinstance(text, slice)}
            if texts.get(_KEY) == b"location":
                yield texts.get(_VALUE, b"").decode()


def _fields(data: mmap.mmap, span: slice) -> Iterator[tuple[int, int | slice]]:
    """Each field's number, with its value if that is an integer, and otherwise where its bytes are."""
    position = span.start
    while position < span.stop:
        tag, position = _varint(data, position)
        number, kind = tag >> 3, tag & 7
        if kind == _VARINT:
            value, position = _varint(data, position)
            yield number, value
            continue
        size, position = _varint(data, position) if kind == _LENGTH_DELIMITED else (_FIXED_SIZES.get(kind), position)
        if size is None or position + size > span.stop:
            raise ValueError
        yield number, slice(position, position + size)
        position += size


def _varint(data: mmap.mmap, position: int) -> tuple[int, int]:
    value = 0
    for place in range(10):
        value |= (data[position + place] & 0x7F) << 7 * place
        if data[position + place] < 0x80:
            return value, position + place + 1
    raise ValueError
