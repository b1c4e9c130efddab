"""Writes JSON through orjson, a bounded piece at a time, so that memory grows only with the text."""

import io
import math
from collections import UserString
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from enum import Enum
from itertools import islice
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from tfue.protocol.arrays import as_numpy, is_ragged, is_sparse, with_standard_type
from tfue.protocol.forms import BINARY, EncodingError, fields_of
from tfue.protocol.frames import refuse_if_too_large
from tfue.protocol.sizes import MAX_DEPTH, NUMBER_DTYPES, PIECE, SCALARS, TOO_DEEP, is_one_piece, refuse_huge_json

Attach = Callable[[Any], object]

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
_ITEMS_AT_ONCE = 4096
_NUMBERS = frozenset({float, int, bool, type(None)})


def encode_at_once(value: Any) -> bytes | None:
    """The JSON of a small value of the usual types. None for any other."""
    try:
        if type(value) is dict and len(value) < 8:  # The commonest result of all, spared a third of a microsecond.
            for key, item in value.items():
                if type(item) not in _NUMBERS or type(key) is not str or len(key) > PIECE:
                    break
            else:
                return orjson.dumps(value)
        return orjson.dumps(value, None, _OPTIONS) if is_one_piece(value) else None
    except (orjson.JSONEncodeError, RuntimeError):  # The second: another thread changed the dict.
        return None


def encode_in_pieces(value: object, attach: Attach | None) -> bytes:
    refuse_huge_json(value)
    writer = _Writer(attach)
    try:
        writer.write_value(value)
    except RecursionError:
        raise EncodingError(TOO_DEEP) from None
    except (EncodingError, orjson.JSONEncodeError) as error:
        where = "".join(f"[{key!r:.80}]" for key in writer.path)
        raise EncodingError(f"the value{where} cannot be encoded as JSON: {error}") from None
    return writer.text.getvalue()


class _Writer:
    """Each item of a container is followed by a comma, and the closing bracket takes the place of the last."""

    def __init__(self, attach: Attach | None) -> None:
        self.text = io.BytesIO()
        self.path: list[object] = []  # The keys that lead to the item in hand. A failure leaves it as it was.
        self._attach = attach

    def write_value(self, value: Any) -> None:
        if len(self.path) > MAX_DEPTH:
            raise RecursionError
        if type(value) in SCALARS:
            self._write(orjson.dumps(value, None, _OPTIONS))
        elif isinstance(value, BINARY):
            self._write_placeholder(value)
        elif isinstance(value, Enum):
            self.write_value(value.value)
        elif isinstance(value, str):
            self._write_string(value)
        elif isinstance(value, (list, tuple)):
            self._write_list(value)
        elif type(value) is dict:
            self._write_dict(value.copy())  # In one step, as another thread may be changing it.
        elif hasattr(type(value), "__json__"):  # A vector, which is an array too, or an engine object.
            self.write_value(value.__json__())
        elif hasattr(type(value), "__array__") or is_sparse(value):
            self._write_array(as_numpy(value), _has_text(value))
        elif is_ragged(value):
            self._write_list(value.numpy() if not _has_text(value) else _decoded(value.to_list()))
        else:
            self._write_other(value)

    def _write_placeholder(self, value: object) -> None:
        if not self._attach:
            raise EncodingError(f"{type(value).__name__} cannot be sent here. Decode it, or encode it as base64")
        placeholder = self._attach(value)
        if text := encode_at_once(placeholder):
            self._write(text)
        else:
            self.write_value(placeholder)

    def _write_other(self, value: Any) -> None:
        if isinstance(value, Mapping):
            self._write_dict(dict(value.items()))
        elif (fields := fields_of(value)) is not None:
            self._write_dict(fields)
        elif isinstance(value, UserString):
            self._write_string(value.data)
        elif isinstance(value, int | float):
            self.write_value(int(value) if isinstance(value, int) else float(value))
        elif isinstance(value, Collection):
            self._write_list(value)
        elif isinstance(value, Iterator):
            raise EncodingError(f"a {type(value).__name__} may have no end. Make a list of it")
        else:
            raise EncodingError(f"JSON has no form for a {type(value).__name__}")

    def _write(self, text: bytes | memoryview) -> None:
        refuse_if_too_large(self.text.tell() + len(text))
        self.text.write(text)

    def _write_without_brackets(self, text: bytes) -> None:
        self._write(memoryview(text)[1:-1])
        self.text.write(b",")

    def _open(self, bracket: bytes) -> int:
        self.text.write(bracket)
        return self.text.tell()

    def _close(self, bracket: bytes, start: int) -> None:
        self.text.seek(max(start, self.text.tell() - 1))
        self._write(bracket)

    def _write_item(self, key: object, item: object) -> None:
        self.path.append(key)
        if text := encode_at_once(item):
            self._write(text)
        else:
            self.write_value(item)
        self.path.pop()
        self.text.write(b",")

    def _write_string(self, value: str) -> None:
        self.text.write(b'"')
        for start in range(0, len(value), PIECE):
            self._write(memoryview(orjson.dumps(value[start : start + PIECE]))[1:-1])
        self.text.write(b'"')

    def _write_list(self, items: Iterable[Any]) -> None:
        start = self._open(b"[")
        self._write_items(items, 0)
        self._close(b"]", start)

    def _write_items(self, items: Iterable[Any], first: int) -> None:
        remaining = iter(items)
        while piece := list(islice(remaining, _ITEMS_AT_ONCE)):
            if text := encode_at_once(piece):
                self._write_without_brackets(text)
            else:
                for index, item in enumerate(piece, first):
                    self._write_item(index, item)
            first += len(piece)

    def _write_dict(self, entries: dict[Any, Any]) -> None:
        start = self._open(b"{")
        remaining = iter(entries.items())
        while piece := dict(islice(remaining, _ITEMS_AT_ONCE)):
            if text := encode_at_once(piece):
                self._write_without_brackets(text)
                continue
            for key, item in piece.items():
                self._write_key(key)
                self._write_item(key, item)
        self._close(b"}", start)

    def _write_key(self, key: Any) -> None:
        if isinstance(key, str):
            self._write_string(str.__str__(key))
        else:
            try:
                text = orjson.dumps({key.item() if isinstance(key, np.generic) else key: 0}, None, _OPTIONS)
            except orjson.JSONEncodeError:
                raise EncodingError(f"its key {key!r:.80} has no JSON form") from None
            self._write(text.removeprefix(b"{").removesuffix(b":0}"))
        self.text.write(b":")

    def _write_array(self, array: NDArray[Any], has_text: bool) -> None:
        if not array.ndim:
            self._write_element(_as_json_types(array.reshape(1), has_text)[0])
            return
        start = self._open(b"[")
        row_size = math.prod(size or 1 for size in array.shape[1:]) * max(array.ndim, array.itemsize // 8)
        if row_size > PIECE and array.ndim > 1:
            for index, row in enumerate(array):
                self.path.append(index)
                self._write_array(row, has_text)
                self.path.pop()
                self.text.write(b",")
        else:
            step = PIECE // row_size or 1
            for first in range(0, len(array), step):
                rows = _as_json_types(array[first : first + step], has_text)
                if isinstance(rows, list):
                    self._write_items(rows, first)
                else:
                    self._write_without_brackets(orjson.dumps(rows, None, _OPTIONS))
        self._close(b"]", start)

    def _write_element(self, element: Any) -> None:
        if isinstance(element, np.generic):  # orjson knows only one of the two names that C has for some integers.
            self._write(orjson.dumps(np.array([element]), None, _OPTIONS)[1:-1])
        else:
            self.write_value(element)


def _has_text(array: Any) -> bool:
    """Whether its bytes stand for text, as those of a TensorFlow string tensor and of numpy's type S do."""
    dtype = getattr(array, "dtype", None)
    return dtype.kind == "S" if isinstance(dtype, np.dtype) else getattr(dtype, "name", None) == "string"


def _as_json_types(rows: Any, has_text: bool) -> Any:
    """An array that orjson writes correctly, or else nested lists. It writes float32 briefly only from an array."""
    rows = with_standard_type(rows)
    kind, is_masked = rows.dtype.kind, type(rows) is not np.ndarray
    if kind == "m":
        raise EncodingError("JSON has no form for a timedelta64. Divide it by its unit")
    if kind == "M":
        return np.ma.array(_iso_times(np.asarray(rows)), mask=np.ma.filled(np.isnat(rows), True)).tolist()
    if rows.dtype in NUMBER_DTYPES and (kind == "f" or not is_masked):
        return np.ascontiguousarray(rows.filled(np.nan) if is_masked else rows)
    if kind == "c":
        raise EncodingError("JSON has no form for complex numbers")
    return _decoded(rows.tolist()) if has_text else rows.tolist()


def _iso_times(times: NDArray[Any]) -> NDArray[Any]:
    """As orjson writes them, except that it drops nanoseconds, and takes NaT for a day in 1677."""
    microseconds = np.where(times == times.astype("M8[us]"), np.datetime_as_string(times, "us"), times.astype(str))
    return np.where(times == times.astype("M8[s]"), np.datetime_as_string(times, "s"), microseconds)


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    try:
        return value.decode() if isinstance(value, bytes) else value
    except UnicodeDecodeError:
        raise EncodingError("it holds a string that is not UTF-8. Return binary data as bytes") from None
