"""Tensors as a frame's data, inline or in shared memory. Core/Link/TensorCodec.h is the other side."""

import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.protocol.arrays import to_array
from tfue.protocol.frames import HEADER, Bytes, ProtocolError, refuse_if_too_large
from tfue.protocol.pool import TensorPool

MAX_RANK = 8

_TYPE_NAMES = "float32 uint8 int32 int64 float64 int16 uint16 bool int8 uint32 uint64 float16"
ELEMENT_TYPES = [np.dtype(name) for name in _TYPE_NAMES.split()]
_HEADER = struct.Struct("<BBHI8I")  # type, rank, slot in the pool, offset in the pool, shape
_NOT_LENT = 0xFFFF
_SMALLEST_LENT = 32 << 10  # Below this the socket is as quick.
_NUMBER_OF_TYPE = {dtype: number for number, dtype in enumerate(ELEMENT_TYPES)}


def decode_tensors(data: Bytes, pool: TensorPool | None = None) -> list[NDArray[Any]]:
    """Writable arrays that do not depend on `data`."""
    arrays = []
    position = 0
    try:
        while position < len(data):
            header = _HEADER.unpack_from(data, position)
            type_number, rank, slot, offset = header[:4]
            position += _HEADER.size
            dtype, shape = ELEMENT_TYPES[type_number], header[4 : 4 + rank]
            if slot == _NOT_LENT:
                flat = np.frombuffer(data, dtype, math.prod(shape), position).copy()
                position += flat.nbytes
            elif pool:
                flat = pool.borrow(slot, offset, dtype, math.prod(shape))
            else:
                raise ValueError("it is in shared memory, and none is shared")
            arrays.append(flat.reshape(shape))
    except (struct.error, IndexError, OverflowError, ValueError) as error:
        raise ProtocolError(f"A tensor is damaged: {error}.") from None
    return arrays


def decode_stacked_tensors(table: NDArray[np.uint8]) -> NDArray[Any] | None:
    """Each row is the data of a frame with one tensor. None unless they are alike, and none is in shared memory."""
    headers = table[:, : _HEADER.size].copy().view(np.uint64)
    number, rank, slot, _, *shape = _HEADER.unpack(headers[0])
    if slot != _NOT_LENT or (headers != headers[0]).any():
        return None
    elements = table[:, _HEADER.size :].copy().reshape(-1)
    return elements.view(ELEMENT_TYPES[number]).reshape(len(table), *shape[:rank])


def encode_tensor(array: NDArray[Any]) -> bytes:
    return encode_tensors([to_array(array)])


def encode_tensors(arrays: Sequence[NDArray[Any]], pool: TensorPool | None = None, text_size: int = 0) -> bytes:
    """For arrays from `to_array`. Large ones go into `pool` if it has room, so the frame must then be sent."""
    refuse_if_too_large(HEADER.size + text_size + sum([_HEADER.size + array.nbytes for array in arrays]))
    for array in arrays:
        if array.ndim > MAX_RANK or max(array.shape, default=0) >= 2**31:
            raise ProtocolError(
                f"A tensor can have at most {MAX_RANK} dimensions, each under 2**31, and this is {list(array.shape)}."
            )
    parts: list[Any] = []
    for array in arrays:
        lease = pool.lend(array) if pool and array.nbytes >= _SMALLEST_LENT else None
        shape = (*array.shape, *[0] * (MAX_RANK - array.ndim))
        slot, offset = lease or (_NOT_LENT, 0)
        parts.append(_HEADER.pack(_NUMBER_OF_TYPE[array.dtype], array.ndim, slot, offset, *shape))
        if not lease:
            parts.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
    return b"".join(parts)
