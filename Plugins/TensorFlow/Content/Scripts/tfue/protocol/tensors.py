"""Tensors as a frame's data, inline or in shared memory. Core/Link/TensorCodec.h is the other side."""

import math
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfue.protocol.frames import ProtocolError, refuse_if_too_large
from tfue.protocol.pool import TensorPool as TensorPool

MAX_RANK = 8

ELEMENT_TYPES = [
    np.dtype(name) for name in ("float32", "uint8", "int32", "int64", "float64", "int16", "uint16", "bool")
]
_HEADER = struct.Struct("<BBHI8I")  # type, rank, slot in the pool, offset in the pool, shape
_NOT_LENT = 0xFFFF


def decode_tensors(data: memoryview, pool: TensorPool | None = None) -> list[NDArray[Any]]:
    """Writable arrays that do not depend on `data`."""
    arrays = []
    position = 0
    try:
        while position < len(data):
            header = _HEADER.unpack_from(data, position)
            position += _HEADER.size
            dtype, shape = ELEMENT_TYPES[header[0]], header[4 : 4 + header[1]]
            if header[2] == _NOT_LENT:
                flat = np.frombuffer(data, dtype, math.prod(shape), position).copy()
                position += flat.nbytes
            elif pool:
                flat = pool.borrow(header[2], header[3], dtype, math.prod(shape))
            else:
                raise ValueError("it is in shared memory, and none is shared")
            arrays.append(flat.reshape(shape))
    except (struct.error, IndexError, OverflowError, ValueError) as error:
        raise ProtocolError(f"A tensor is damaged: {error}.") from None
    return arrays


def encode_tensor(array: NDArray[Any]) -> bytes:
    """Types that the protocol lacks are widened: to float32 for small floats, else to int64."""
    if array.dtype.kind not in "buif" and array.dtype.name != "bfloat16":
        raise ProtocolError(f"A tensor holds numbers, not {array.dtype}.")
    if array.ndim > MAX_RANK:
        raise ProtocolError(f"A tensor can have at most {MAX_RANK} dimensions, and this one has {array.ndim}.")
    dtype = array.dtype.newbyteorder("=") if array.dtype.kind != "V" else array.dtype
    if dtype not in ELEMENT_TYPES:
        dtype = np.dtype(np.int64 if dtype.kind in "ui" else np.float32)
    refuse_if_too_large(array.size * dtype.itemsize)
    shape = (*array.shape, *[0] * (MAX_RANK - array.ndim))
    return (
        _HEADER.pack(ELEMENT_TYPES.index(dtype), array.ndim, _NOT_LENT, 0, *shape)
        + array.astype(dtype, copy=False).tobytes()
    )
