"""Bounds the size of a value's JSON before any is written.

orjson holds the GIL to the end, has no limit of its own, and crashes when memory runs out.
"""

import datetime
import math
import uuid
from itertools import chain
from operator import length_hint
from typing import Any

import numpy as np
import orjson

from tfue.protocol.forms import BINARY, Attachment, EncodingError, fields_of
from tfue.protocol.frames import refuse_if_too_large

PIECE = 1 << 18  # The most items and characters that orjson gets at once. It reserves up to 256 bytes for each.
MAX_DEPTH = 254  # orjson's own
TOO_DEEP = "the value cannot be encoded as JSON: it holds itself, or is nested too deeply"

_NUMBER_TYPES = ("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "f2", "f4", "f8")
NUMBER_DTYPES = frozenset(map(np.dtype, _NUMBER_TYPES))
SCALARS = frozenset(
    {float, int, bool, type(None), datetime.datetime, datetime.date, datetime.time, uuid.UUID, orjson.Fragment}
    | {dtype.type for dtype in NUMBER_DTYPES}
)
_SCALARS_AND_STR = SCALARS | {str}
_SEQUENCES = frozenset({list, tuple})
_LONG = 12  # From this length, passes in C over a list are quicker than one in Python.
_LEAST_ITEM = 2  # A digit and a comma.
_LEAST_FLOAT = 4


def is_one_piece(value: Any) -> bool:
    """Whether `value` is small, and holds only what orjson writes correctly by itself. The work is bounded too."""
    room = PIECE
    pending = [value]
    for item in pending:
        kind = type(item)
        if kind is str:
            room -= len(item)
        elif kind in SCALARS:
            continue
        elif kind is dict:
            if (room := room - len(item)) < 0:
                return False
            pending += item
            pending += item.values()
        elif kind in _SEQUENCES:
            if (room := room - len(item)) < 0:
                return False
            if len(item) < _LONG:
                pending += item
            else:
                room -= _open_long_list(item, pending, room)
        elif kind is np.ndarray:
            if not (item.dtype in NUMBER_DTYPES and item.flags.c_contiguous and (count := item.size * item.ndim)):
                return False
            room -= count
        elif "__dataclass_fields__" in kind.__dict__ and not isinstance(item, Attachment):
            pending.append(fields_of(item) if hasattr(kind, "__slots__") else vars(item))
        else:
            return False
    return room >= 0


def _open_long_list(items: Any, pending: list[Any], room: int) -> int:
    """Adds to `pending` what is still to be looked at, and returns the room that the rest takes."""
    kinds = set(map(type, items))
    if kinds <= SCALARS:
        return 0
    if kinds <= _SCALARS_AND_STR:
        return sum(map(length_hint, items))
    if kinds != {dict} and not kinds <= _SEQUENCES:
        pending += items
        return 0
    if (count := sum(map(len, items))) > room:
        return count
    if kinds != {dict}:
        pending.append(list(chain.from_iterable(items)))
        return 0
    keys = list(set().union(*items))
    pending += keys, list(chain.from_iterable(map(dict.values, items)))
    return count * max((len(key) for key in keys if type(key) is str), default=0)


def refuse_huge_json(value: Any) -> None:
    """Refuses what is sure to be over the limit, in time that does not grow with arrays or with repeated parts."""
    refuse_if_too_large(_least_size(value, {}, 0))


def _least_size(value: Any, known: dict[int, tuple[int, Any]], depth: int) -> int:
    """`known` keeps each container beside its size, so that no other takes its id."""
    if isinstance(value, str):
        return len(value)
    if id(value) in known:
        return known[id(value)][0]
    if isinstance(value, BINARY):
        return 0
    if isinstance(value, dict):
        parts: Any = (list(value), list(value.values()))  # Each in one step, as another thread may be changing it.
    elif isinstance(value, (list, tuple)):
        parts = (value,)
    elif not hasattr(value, "__array__") and (fields := fields_of(value)) is not None:
        parts = (fields.values(),)
    else:
        return _least_size_of_other(value)
    if depth > MAX_DEPTH:
        raise EncodingError(TOO_DEEP)
    size = 0
    for items in parts:
        size += _LEAST_ITEM * len(items)
        refuse_if_too_large(size)
        if not SCALARS.issuperset(map(type, items)):
            for item in items:
                if type(item) not in SCALARS:
                    size += _least_size(item, known, depth + 1)
                    refuse_if_too_large(size)
    known[id(value)] = size, value
    return size


def _least_size_of_other(value: Any) -> int:
    try:
        if not hasattr(value, "__array__"):
            return _LEAST_ITEM * len(value)
        shape = tuple(value.shape)
        count = int(math.prod(shape[: shape.index(0)] if 0 in shape else shape))  # An empty row is written too.
        if count < PIECE or 0 in shape or "float" not in str(getattr(value, "dtype", "")):
            return _LEAST_ITEM * count
        return _LEAST_FLOAT * count
    except Exception:  # It has no size, as an endless data set has none. Encoding it decides.
        return 0
