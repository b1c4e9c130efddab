"""Refuses a value whose JSON would not fit a frame, before any is written.

orjson holds the GIL to the end, has no limit of its own, and crashes when memory runs out.
"""

import math
from itertools import islice
from typing import Any

from tfue.protocol.frames import MAX_FRAME_SIZE, refuse_if_too_large

_SAMPLED_ITEMS = 32
_SMALL = frozenset({float, int, bool, type(None)})
_LEAST_ITEM = 2  # A digit and a comma.


def refuse_huge_json(value: Any) -> None:
    """Looking at every item would cost more than encoding it, so that is done only if a sample looks too large."""
    if type(value) is dict and len(value) < _SAMPLED_ITEMS and _SMALL.issuperset(map(type, value.values())):
        return
    if _least_size(value, _SAMPLED_ITEMS, {}) > MAX_FRAME_SIZE:
        refuse_if_too_large(_least_size(value, None, {}))


def _least_size(value: Any, sampled: int | None, known: dict[int, int]) -> int:
    if type(value) is str:
        return len(value)
    if not isinstance(value, (dict, list, tuple)):
        return _least_size_of_other(value)
    if (size := known.get(id(value))) is not None:
        return size
    known[id(value)] = 0  # It may hold itself.
    # Copied in one step, as another thread may be changing it.
    items = tuple(islice(value.values() if isinstance(value, dict) else value, sampled))
    size = _LEAST_ITEM * len(items)
    for item in items:
        if type(item) not in _SMALL:
            size += _least_size(item, sampled, known)
    known[id(value)] = size = size * len(value) // (len(items) or 1)
    return size


def _least_size_of_other(value: Any) -> int:
    try:
        return _LEAST_ITEM * int(math.prod(value.shape)) if hasattr(value, "__array__") else len(value)
    except Exception:  # It has no size, as a date or an endless data set has none. Encoding it decides.
        return 0
