"""Makes a traced graph fail on each index that PyTorch refuses. The model itself is then asked, and raises.

ONNX counts any negative index from the end, and PyTorch does that only in some operations. Its exporter also joins the
indices of `x[rows, columns]` into one, so that a column past the end would be read from the next row.
"""

from collections.abc import Callable
from typing import Any

import torch

_TOO_LARGE = torch.iinfo(torch.int32).max
# The place and the names of the index, in the operations that take no negative one.
_NEVER_NEGATIVE = dict.fromkeys(
    ("gather", "index_select", "scatter", "scatter_add", "scatter_reduce", "index_add", "index_copy"), (2, "index")
)


def with_checked_indices(function: Callable[..., Any], args: Any, kwargs: Any) -> tuple[Any, Any]:
    """The arguments to trace `function` with."""
    name = getattr(function, "__name__", "")
    if function in (torch.embedding, torch.embedding_bag):
        return _replace(args, kwargs, 1, "indices", _not_negative)
    if name in ("embedding", "embedding_bag"):
        return _replace(args, kwargs, 0, "input", _not_negative)
    if place := _NEVER_NEGATIVE.get(name.removesuffix("_")):
        return _replace(args, kwargs, *place, _not_negative)
    if name == "take_along_dim":
        dim = args[2] if len(args) > 2 else kwargs.get("dim")
        if dim is None or not _WRAPS_NEGATIVE:
            return _replace(args, kwargs, 1, "indices", _not_negative)
        if _WRAPS_ANY:
            size = (args[0] if args else kwargs["input"]).shape[dim]
            return _replace(args, kwargs, 1, "indices", lambda index: index % size)
    if name == "one_hot":
        classes = args[1] if len(args) > 1 else kwargs.get("num_classes", -1)
        size = _TOO_LARGE if isinstance(classes, int) and classes < 0 else classes
        return _replace(args, kwargs, 0, "input", lambda index: _within(index, size))
    if name in ("index_fill", "index_fill_"):
        size = args[0].shape[args[1] if len(args) > 1 else kwargs["dim"]]
        return _replace(args, kwargs, 2, "index", lambda index: _from_either_end(index, size))
    if name in ("nll_loss", "cross_entropy"):
        ignored = kwargs.get("ignore_index", -100)
        return _replace(
            args, kwargs, 1, "target", lambda index: _failing_where((index < 0) & (index != ignored), index)
        )
    if name == "__getitem__" and isinstance(args[1], tuple):
        return (args[0], _checked_subscript(args[0], args[1])), kwargs
    return args, kwargs


def _replace(args: Any, kwargs: Any, place: int, name: str, check: Callable[[Any], Any]) -> tuple[Any, Any]:
    if len(args) > place and _is_index(args[place]):
        return (*args[:place], check(args[place]), *args[place + 1 :]), kwargs
    if _is_index(kwargs.get(name)):
        return args, kwargs | {name: check(kwargs[name])}
    return args, kwargs


def _is_index(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype in (torch.int32, torch.int64)


def _not_negative(index: Any) -> Any:
    return index.masked_fill(index < 0, _TOO_LARGE)


def _within(index: Any, size: Any) -> Any:
    return _failing_where((index < 0) | (index >= size), index)


def _from_either_end(index: Any, size: Any) -> Any:
    return _within(torch.where(index < 0, index + size, index), size)


def _failing_where(is_wrong: Any, index: Any) -> Any:
    """ONNX has no assertion, but looking up item 1 of a single zero fails."""
    return index + torch.embedding(torch.zeros(1, 1, dtype=index.dtype), is_wrong.long()).squeeze(-1)


def _checked_subscript(tensor: Any, subscript: tuple[Any, ...]) -> tuple[Any, ...]:
    parts = [torch.tensor(part) if _is_list_of_numbers(part) else part for part in subscript]
    if sum(isinstance(part, torch.Tensor) and part.ndim > 0 for part in parts) < 2:
        return subscript
    axis = 0
    for place, part in enumerate(parts):
        if _is_index(part) and part.ndim:
            parts[place] = _from_either_end(part, tensor.shape[axis])
        axis += tensor.ndim - sum(map(_axes_taken, parts)) if part is Ellipsis else _axes_taken(part)
    return tuple(parts)


def _is_list_of_numbers(part: Any) -> bool:
    return isinstance(part, list) and bool(part) and all(type(item) is int for item in part)


def _axes_taken(part: Any) -> int:
    if isinstance(part, torch.Tensor) and not _is_index(part):
        return part.ndim  # a mask
    return 0 if part is None or part is Ellipsis or isinstance(part, bool) else 1


def _take_along_dim_takes(index: int) -> bool:
    """Of one element. Older releases of PyTorch take only 0, and newer ones wrap any index around."""
    try:
        torch.take_along_dim(torch.zeros(1, device="cpu"), torch.tensor([index], device="cpu"), 0)
    except (RuntimeError, IndexError):
        return False
    return True


_WRAPS_NEGATIVE, _WRAPS_ANY = map(_take_along_dim_takes, (-1, 1))
