"""Traces PyTorch code to ONNX, unless the trace would hold an input's or a weight's value as a constant."""

import io
import linecache
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from tfue.errors import TfueError
from tfue.inference.models import OPSET, Graph
from tfue.inference.signature import Arrays, Spec, flatten
from tfue.inference.torch_operations import ExportableOperations
from tfue.inference.torch_weights import Tensors

Forward = Callable[[list[Any], list[Any]], Any]  # from the inputs and the weights

_TAKE_VALUES_OUT = frozenset(
    {"__bool__", "__int__", "__float__", "__index__", "__array__", "__contains__", "item", "tolist", "numpy"}
    | {"equal", "allclose", "is_nonzero"}
)
_TAKE_ONLY_THE_SHAPE = frozenset(
    {"zeros_like", "ones_like", "full_like", "empty_like", "new_zeros", "new_ones", "new_full", "new_empty"}
    | {"size", "numel", "nelement", "__len__"}  # which give tensors in a trace
)
_TAKE_ONLY_THE_FIRST = frozenset({"to", "type_as", "view_as", "expand_as", "reshape_as"})


def to_tensors(arrays: Arrays) -> list[Any]:
    """Copies, since a model may write to its inputs."""
    return [torch.from_numpy(np.array(array, order="C")) for array in arrays]


def trace(
    forward: Forward,
    specs: dict[str, Spec],
    arrays: Arrays,
    names: list[str],
    watched: Tensors,
    holder: Any | None = None,
) -> Graph:
    """`holder` is a module whose own parameters `forward` may read. The graph holds those as constants."""
    weights = watched.values
    operands: set[int] = set()

    class Flat(torch.nn.Module):
        def forward(self, *given: Any) -> tuple[Any, ...]:
            torch._C._jit_set_onnx_log_enabled(False)  # The exporter turns it on, and prints the graph if it fails.
            # Values are tracked in the trace itself, as libraries such as transformers take other branches there.
            with ExportableOperations(), _ValueTracker(list(given)) as tracker:
                outputs = forward(list(given[: len(arrays)]), list(given[len(arrays) :]))
            operands.update(tracker.operands)
            return tuple(flatten(outputs))

    flat, file = Flat().eval(), io.BytesIO()
    if holder is not None:
        flat.holder = holder
    flat.train = lambda *_: flat  # The exporter would switch the mode of a model that another thread is training.
    tensors = to_tensors([*arrays, *weights])
    weight_names = [f"weight:{index}" for index in range(len(weights))]
    open_axes = {
        name: {axis: f"{name}_{axis}" if axis else "batch" for axis, size in enumerate(spec.shape) if size is None}
        for name, spec in specs.items()
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about what may not generalise, which is checked afterwards
        torch.onnx.export(
            flat,
            tuple(tensors),
            file,
            input_names=[*specs, *weight_names],
            output_names=names,
            dynamic_axes=open_axes,
            opset_version=OPSET,
            dynamo=False,  # The other exporter takes seconds for a small model, and writes opset 18 or later.
        )
    constants = {index for index, tensor in enumerate(watched.tensors) if id(tensor) in operands}
    watched.never_share(constants)
    template = onnx.load_from_string(file.getvalue())
    used = {entry.name for entry in template.graph.input}
    fed = {name: index for index, name in enumerate(weight_names) if name in used}
    for position, ((name, spec), array) in enumerate(zip(specs.items(), arrays, strict=True)):
        if name not in used:  # The exporter drops an input that the model ignores, but callers still give it.
            kind = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
            template.graph.input.insert(position, onnx.helper.make_tensor_value_info(name, kind, spec.shape))
    return Graph(template, fed, constants)


class _ValueTracker(torch.overrides.TorchFunctionMode):
    """Follows which tensors depend on the `sources`' values, and refuses to let Python read one.

    A trace records only the branch that one example took, so no number of examples could show that it is right.
    """

    def __init__(self, sources: list[Any]) -> None:
        super().__init__()
        self._dependent = {id(tensor): tensor for tensor in sources}  # Kept, so that no other takes its id.
        self.operands: set[int] = set()
        """The ids of all that operations were given. A closure may reach the model's own tensors, past their copies."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        result = function(*args, **kwargs)
        operands = set(map(id, flatten(args[:1] if name in _TAKE_ONLY_THE_FIRST else (args, kwargs))))
        if name == "__get__" and not isinstance(result, torch.Tensor):
            return result  # such as the shape, or the dtype
        self.operands |= operands
        if name in _TAKE_ONLY_THE_SHAPE or self._dependent.keys().isdisjoint(operands):
            return result
        if name in _TAKE_VALUES_OUT:
            _refuse_unless_a_check(name)
        written = args[0] if name == "__setitem__" else result
        for tensor in flatten(written):
            if isinstance(tensor, torch.Tensor):
                self._dependent[id(tensor)] = tensor
                if tensor._base is not None:
                    self._dependent[id(tensor._base)] = tensor._base
        return result


def _refuse_unless_a_check(name: str) -> None:
    """PyTorch's own modules read values only to validate them, and an `assert` changes no answer."""
    caller = sys._getframe(2)
    if caller.f_globals.get("__name__") in ("torch._tensor", "torch.overrides", "torch.utils._device"):
        while caller.f_back and caller.f_globals.get("__name__", "").startswith("torch."):
            caller = caller.f_back
    file, line = caller.f_code.co_filename, caller.f_lineno
    is_assert = linecache.getline(file, line).lstrip().startswith("assert ")
    if not (is_assert or caller.f_globals.get("__name__", "").startswith("torch.")):
        raise TfueError(
            f"{Path(file).name}, line {line}, takes a tensor's value into Python with {name}, and a trace would keep "
            "that value for ever. Use tensor operations, such as torch.where."
        )
