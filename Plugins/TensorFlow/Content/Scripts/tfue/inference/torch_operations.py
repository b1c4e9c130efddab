"""Spells the PyTorch operations that its exporter lacks or gets wrong with others, while a model is traced."""

from collections.abc import Callable
from typing import Any

import torch

from tfue.inference.torch_indices import with_checked_indices


class ExportableOperations(torch.overrides.TorchFunctionMode):
    """Under any such mode, the transformer layers also leave their fused path, which ONNX lacks."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function == torch.Tensor.data.__get__:  # The tracer would take it for a constant.
            return args[0].detach()
        args, kwargs = with_checked_indices(function, args, kwargs or {})
        return _REWRITES.get(getattr(function, "__name__", ""), function)(*args, **kwargs)


def _floor_divide(x: Any, y: Any) -> Any:
    return torch.div(x, y, rounding_mode="floor")  # The exporter's // rounds toward zero.


def _sort(input: Any, dim: int = -1, descending: bool = False, stable: bool = False) -> Any:
    return torch.sort(input, dim=dim, descending=descending)  # ONNX's is always stable.


def _take_along_dim(input: Any, indices: Any, dim: int | None = None) -> Any:
    if dim is None:
        return input.reshape(-1)[indices.reshape(-1)]
    values, wanted = input.transpose(dim, -1), indices.transpose(dim, -1)
    rows = torch.zeros_like(values[..., :1], dtype=indices.dtype) + torch.zeros_like(wanted[..., :1])
    return torch.gather(values + rows.to(values.dtype), -1, wanted + rows).transpose(dim, -1)  # It does not broadcast.


def _layer_norm(input: Any, normalized_shape: Any, *args: Any, **kwargs: Any) -> Any:
    """Keras takes the shape from its input, and the exporter needs a constant."""
    return torch.nn.functional.layer_norm(input, [int(size) for size in normalized_shape], *args, **kwargs)


def _rms_norm(input: Any, normalized_shape: Any, weight: Any = None, eps: float | None = None) -> Any:
    mean_square = input.square().mean(list(range(-len(normalized_shape), 0)), keepdim=True)
    result = input * torch.rsqrt(mean_square + (torch.finfo(input.dtype).eps if eps is None else eps))
    return result if weight is None else result * weight


def _expm1(input: Any) -> Any:
    series = input * (1 + input * (0.5 + input / 6))  # exp(x) - 1 alone loses a small x.
    return torch.where(input.abs() < torch.finfo(input.dtype).eps ** 0.25, series, input.exp() - 1)


def _log1p(input: Any) -> Any:
    input = input if input.is_floating_point() else input.float()
    series = input * (1 - input * (0.5 - input / 3))  # log(1 + x) alone loses a small x.
    return torch.where(input.abs() < torch.finfo(input.dtype).eps ** 0.25, series, (input + 1).log())


def _choosing_nan(name: str) -> Callable[..., Any]:
    """To PyTorch, NaN is both the largest and the smallest value. ONNX Runtime may pass over it."""
    reduce, largest = getattr(torch, name), torch.amax if name in ("amax", "amin") else torch.max

    def rewritten(input: Any, *args: Any, **kwargs: Any) -> Any:
        result = reduce(input, *args, **kwargs)
        is_of_two = "other" in kwargs or any(isinstance(each, torch.Tensor) for each in args)
        if is_of_two or not input.is_floating_point():
            return result
        is_nan = input.isnan().float()
        if name.startswith("arg"):
            is_flat = (args[0] if args else kwargs.get("dim")) is None
            found, place = is_nan.flatten().max(0) if is_flat else is_nan.max(*args, **kwargs)
            return torch.where(found > 0, place, result)
        found = largest(is_nan, *args, **kwargs)
        if isinstance(result, torch.Tensor):
            return result.masked_fill(found > 0, torch.nan)
        has_nan = found.values > 0
        return type(result)((result[0].masked_fill(has_nan, torch.nan), torch.where(has_nan, found[1], result[1])))

    return rewritten


_REWRITES: dict[str, Callable[..., Any]] = {
    "__floordiv__": _floor_divide,
    **{name: _choosing_nan(name) for name in ("max", "min", "amax", "amin", "argmax", "argmin")},
    "argsort": lambda *args, **kwargs: _sort(*args, **kwargs).indices,
    "contiguous": lambda tensor, **_: tensor.contiguous(),  # The exporter knows no layout but the default.
    "expm1": _expm1,
    "floor_divide": _floor_divide,
    "layer_norm": _layer_norm,
    "log1p": _log1p,
    "log_sigmoid": lambda input: input.clamp(max=0) - _log1p((-input.abs()).exp()),
    "rms_norm": _rms_norm,
    "sort": _sort,
    "take_along_dim": _take_along_dim,
    "vdot": lambda x, y: (x * y).sum(),  # in spectral normalisation
}
