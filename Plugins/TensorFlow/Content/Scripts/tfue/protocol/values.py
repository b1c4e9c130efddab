"""Turns what a script returns into the text that Blueprint gets."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from tfue.errors import TfueError
from tfue.protocol.frames import refuse_if_too_large
from tfue.protocol.sizes import refuse_huge_json

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS


class EncodingError(TfueError):
    """A value has no JSON form."""


def to_json(value: object) -> bytes:
    """Takes numpy values and tensors at any depth. NaN and infinity become null."""
    try:
        refuse_huge_json(value)
        return orjson.dumps(value, _simpler, _OPTIONS)
    except (orjson.JSONEncodeError, RecursionError):
        pass
    # Rare, and slow: numpy keys, or the other byte order. This pass also finds where the fault is.
    try:
        return orjson.dumps(_plain(value, "the value"), option=_OPTIONS)
    except orjson.JSONEncodeError as error:
        raise EncodingError(f"the value cannot be encoded as JSON: {error}") from None
    except RecursionError:
        raise EncodingError("the value cannot be encoded as JSON: it holds itself, or is nested too deeply") from None


def to_text(value: object) -> bytes:
    """A string as it is; a dict, list or array as JSON; anything else as `str()`."""
    if isinstance(value, Mapping | list | tuple) or is_array(value):
        return to_json(value)
    refuse_if_too_large(len(text := str(value)))
    return text.encode(errors="replace")


def to_array(value: Any) -> NDArray[Any]:
    """Python's own floats become float32, which is what Blueprint works in."""
    if hasattr(value, "detach"):  # PyTorch gives up no tensor that has a gradient or is on a GPU.
        value = value.detach().cpu()
    array = np.asarray(value)
    return array.astype(np.float32) if array.dtype == np.float64 and not _is_tensor(value) else array


def is_array(value: object) -> bool:
    return _is_tensor(value) and not np.isscalar(value)


def _is_tensor(value: object) -> bool:
    return hasattr(value, "__array__")


def _simpler(value: Any) -> object:
    if _is_tensor(value):
        array = to_array(value)
        if array.dtype.isnative and array.ndim and not (array is value and array.flags.c_contiguous):
            return np.ascontiguousarray(array)  # orjson writes float32 briefly only from an array.
        return array[()] if array.dtype == np.float32 and not array.ndim else array.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Collection) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError


def _plain(value: object, where: str) -> object:
    if isinstance(value, dict):
        keys = (key.item() if isinstance(key, np.generic) else key for key in value)
        return {key: _plain(item, f"{where}[{key!r}]") for key, item in zip(keys, value.values(), strict=True)}
    if isinstance(value, list):
        return [_plain(item, f"{where}[{index}]") for index, item in enumerate(value)]
    try:
        return orjson.Fragment(orjson.dumps(value, option=_OPTIONS))
    except orjson.JSONEncodeError as error:
        cause = error
    try:
        simpler = _simpler(value) if not isinstance(value, str) else value
    except Exception:
        simpler = value
    if simpler is value:
        raise EncodingError(f"{where} cannot be encoded as JSON: {cause}")
    return _plain(simpler, where)
