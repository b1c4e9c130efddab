"""The memory in which a host and Python lend each other large tensors. Core/Link/TensorPool.h is the other side."""

import ctypes
import math
import mmap
import os
import sys
import threading
import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_HOSTS_SIZE = 256 << 20  # The rest is ours to lend.
POOL_SIZE = _HOSTS_SIZE + (128 << 20)
_OWN_SLOTS = range(256, 512)
_PAGE_SIZE = 4096


class _Loan(NamedTuple):
    """A part of the memory that the host has been lent."""

    start: int
    end: int
    slot: int


class TensorPool:
    """The host's shared memory. Its first bytes say which leases are out; clearing one gives that lease back."""

    def __init__(self, name: str) -> None:
        if sys.platform == "win32":
            self._memory = mmap.mmap(-1, POOL_SIZE, tagname=name)
        else:
            self._memory = mmap.mmap(int(name), POOL_SIZE)
        self._process = os.getpid()
        self._lending = threading.Lock()
        self._lent: list[_Loan] = []  # in the order of their addresses

    def lend(self, array: NDArray[Any]) -> tuple[int, int] | None:
        """Copies an array in for the host, from any thread. Gives its slot and offset, or None if there is no room."""
        if os.getpid() != self._process:
            return None
        memory, size = self._memory, array.nbytes
        with self._lending:
            lent = self._lent = [loan for loan in self._lent if memory[loan.slot]]
            # The lowest gap that fits: its pages are the likeliest to be mapped and in cache already.
            offset, index = _HOSTS_SIZE, 0
            while index < len(lent) and offset + size > lent[index].start:
                offset, index = lent[index].end, index + 1
            if len(lent) == len(_OWN_SLOTS) or offset + size > POOL_SIZE:
                return None
            taken = {loan.slot for loan in lent}
            slot = next(each for each in _OWN_SLOTS if each not in taken)
            lent.insert(index, _Loan(offset, offset + math.ceil(size / _PAGE_SIZE) * _PAGE_SIZE, slot))
            memory[slot] = 1
        np.ndarray(array.shape, array.dtype, memory, offset)[...] = array
        return slot, offset

    def borrow(self, slot: int, offset: int, dtype: np.dtype[Any], count: int) -> NDArray[Any]:
        """An array that holds the lease. Every view of it keeps it alive, so the memory lasts as long as they do."""
        root = np.frombuffer(self._memory, dtype, count, offset)
        lease = _Lease(root, _give_back)
        lease.memory, lease.slot = self._memory, slot
        with _forking:
            _leases[id(lease)] = lease
        return root


class _Lease(weakref.ref[NDArray[Any]]):
    __slots__ = ("memory", "slot")
    memory: mmap.mmap
    slot: int


_leases: dict[int, _Lease] = {}  # A weak reference must itself be kept, or its callback is never called.
_forking = threading.RLock()  # No lease begins between the copies for a child and its fork.


def _give_back(reference: weakref.ref[NDArray[Any]]) -> None:
    if (lease := _leases.pop(id(reference), None)) is not None:  # A forked child has no leases.
        lease.memory[lease.slot] = 0


if sys.platform != "win32":
    # A fork copies private memory, but not shared. So the parent copies what is lent, as the host may reuse it before
    # the child first runs, and the child puts those copies in private memory at the same addresses.
    _MAP_FIXED = 0x10  # on Linux and macOS; the mmap module cannot choose an address
    _map = ctypes.CDLL(None, use_errno=True).mmap
    _map.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_int64]
    _map.restype = ctypes.c_void_p
    _copies: list[tuple[NDArray[Any], bytes]] = []

    def _copy_lent_tensors() -> None:
        _forking.acquire()
        roots = (lease() for lease in _leases.copy().values())
        _copies.extend((root, root.tobytes()) for root in roots if root is not None)

    def _drop_copies() -> None:
        _copies.clear()
        _forking.release()

    def _leave_shared_memory() -> None:
        memories = {lease.memory for lease in _leases.copy().values()}
        _leases.clear()
        for memory in memories:
            address = np.frombuffer(memory, np.uint8).ctypes.data
            flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_FIXED
            if _map(address, POOL_SIZE, mmap.PROT_READ | mmap.PROT_WRITE, flags, -1, 0) != address:
                os.write(2, f"A forked child cannot copy its tensors: {os.strerror(ctypes.get_errno())}.\n".encode())
                os._exit(1)
        for root, values in _copies:
            ctypes.memmove(root.ctypes.data, values, len(values))
        _drop_copies()

    os.register_at_fork(before=_copy_lent_tensors, after_in_parent=_drop_copies, after_in_child=_leave_shared_memory)
