"""Notices every change to PyTorch tensors, by comparing their bytes with a copy.

A tensor's own version misses writes through `.data`, which is how target networks are commonly updated. Comparing a
large matrix would take longer than multiplying by it, so ONNX Runtime reads those where they are.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tfue.inference.attributes import Attributes
from tfue.inference.signature import Arrays

_LEAST_SHARED_BYTES = 64 << 10


class Tensors:
    def __init__(self, tensors: Sequence[Any]) -> None:
        self.tensors = tensors
        self._copies = [_Copy(tensor) for tensor in tensors]
        self._never_shared: set[int] = set()
        self.values: Arrays = [copy.value for copy in self._copies]

    def may_have_changed(self) -> bool:
        for copy in self._copies:  # noqa: SIM110 - a generator would take as long as the comparisons
            if copy.has_moved() if copy.shared is not None else copy.is_outdated():
                return True
        return False

    def have_changed(self) -> bool:
        return any(copy.is_outdated() for copy in self._copies)

    def shared(self) -> dict[int, Any]:
        return {index: copy.shared for index, copy in enumerate(self._copies) if copy.shared is not None}

    def never_share(self, indices: set[int]) -> None:
        """For weights that a graph holds as constants."""
        self._never_shared |= indices
        for index in indices:
            self._copies[index].shared = None

    def update(self) -> set[int]:
        changed = {index for index, copy in enumerate(self._copies) if copy.is_outdated()}
        for index in changed:
            self._copies[index] = _Copy(self.tensors[index])
        self.never_share(changed & self._never_shared)
        self.values = [copy.value for copy in self._copies]
        return changed


def watch_modules(modules: Iterable[Any], weights: Iterable[Any]) -> Attributes:
    """With the hooks of all modules, and the contents of each tensor that is not among the `weights`."""
    followed = set(map(id, weights))

    def watch_tensor(value: Any) -> Callable[[], bool] | None:
        tensor = getattr(value, "_value", value)  # Keras wraps its tensors.
        is_constant = isinstance(tensor, torch.Tensor) and id(tensor) not in followed and tensor.layout == torch.strided
        return _Copy(tensor).is_outdated if is_constant else None

    hooks = torch.nn.modules.module._global_forward_hooks, torch.nn.modules.module._global_forward_pre_hooks
    return Attributes(modules, lambda value: isinstance(value, torch.nn.Module), hooks, watch_tensor)


class _Copy:
    __slots__ = ("_address", "_bytes", "_memory", "_on_device", "_tensor", "shared", "value")

    def __init__(self, tensor: Any) -> None:
        self._tensor, self._address = tensor, tensor.data_ptr()
        tensor = tensor.detach()
        self._memory: Any = None
        self.shared: NDArray[Any] | None = None
        if tensor.is_cpu and tensor.is_contiguous() and tensor.dtype != torch.bfloat16:
            # Through DLPack, as numpy() would forbid the tensor to be resized from now on.
            array = np.from_dlpack(tensor)
            if array.ndim == 2 and array.nbytes >= _LEAST_SHARED_BYTES:
                self.shared = array
            self._memory = array.reshape(-1).view(np.uint8).data
            self._bytes = bytes(self._memory)
            self.value: NDArray[Any] = np.frombuffer(self._bytes, array.dtype).reshape(tensor.shape)
        else:
            self._on_device = tensor.clone(memory_format=torch.contiguous_format)
            self.value = to_numpy(self._on_device)

    def has_moved(self) -> bool:
        return bool(self._tensor.data_ptr() != self._address)

    def is_outdated(self) -> bool:
        if self._tensor.data_ptr() != self._address:
            return True
        if self._memory is not None:
            return not self._bytes.startswith(self._memory)  # memcmp, with no copy
        return not torch.equal(_bytes_of(self._tensor.detach()), _bytes_of(self._on_device))


def _bytes_of(tensor: Any) -> Any:
    return tensor.contiguous().view(-1).view(torch.uint8)  # NaN then equals itself.


def to_numpy(tensor: Any) -> NDArray[Any]:
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"It returns a {type(tensor).__name__}, where only tensors, lists, tuples and dicts can be")
    tensor = tensor.detach().cpu()
    return np.asarray((tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy())
