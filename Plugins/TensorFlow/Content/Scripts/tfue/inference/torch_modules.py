"""Plain PyTorch modules. They run on the CPU here, wherever their weights are."""

import copy
import inspect
from types import MethodType
from typing import Any

import numpy as np
import torch

from tfue.errors import TfueError
from tfue.inference.attributes import Attributes
from tfue.inference.models import Graph
from tfue.inference.signature import Arrays, Inputs, Spec, map_leaves
from tfue.inference.torch_tracing import to_tensors, trace
from tfue.inference.torch_weights import Tensors, to_numpy, watch_modules


class TorchModule:
    """The module itself is never called or switched to eval(), as another thread may be training it."""

    def __init__(self, module: Any) -> None:
        self.original = module
        self.name = type(module).__name__
        self.output_names: list[str] = []

    def declared_inputs(self) -> None:
        return None

    def build(self, inputs: Inputs, arrays: Arrays) -> None:
        if isinstance(self.original, torch.jit.ScriptModule):
            raise TfueError("It is TorchScript. Pass the torch.nn.Module that it was made from.")
        if any(map(torch.nn.parameter.is_lazy, self._find_weights())):
            raise TfueError("It has lazy layers, which have no weights yet. Call it once first.")

    def types_to_try(self, dtype: Any) -> list[Any]:
        floats = (each.dtype for each in self.original.parameters() if each.is_floating_point())
        own = {torch.float64: np.float64, torch.float16: np.float16}.get(next(floats, None), np.float32)
        return [dtype, np.dtype(own)]

    def has_half_precision(self) -> bool:
        return any(each.dtype == torch.float16 for each in self.original.parameters())

    def watch_weights(self) -> Tensors:
        self._weights = self._find_weights()
        weights = Tensors(self._weights)
        self._runs_eval = self._has_own_eval() and self._eval_keeps(weights.values)
        return weights

    def watch_attributes(self) -> Attributes:
        return watch_modules(self.original.modules(), self._weights)

    def call(self, inputs: Inputs, arrays: Arrays, weights: Arrays) -> Any:
        tensors = to_tensors(weights)
        twin = self._twin(tensors)
        with torch.no_grad():
            outputs, again = (
                map_leaves(lambda each: to_numpy(each).copy(), _apply(twin, inputs.pack(to_tensors(arrays))))
                for _ in range(2)
            )
        if not _are_same(tensors, weights):
            raise TfueError("It changes its own weights on each call.")
        if map_leaves(np.ndarray.tobytes, outputs) != map_leaves(np.ndarray.tobytes, again):
            raise TfueError("It answers the same input differently each time. Is it random, or does it keep state?")
        return outputs

    def trace(self, inputs: Inputs, specs: list[Spec], arrays: Arrays, names: list[str], weights: Tensors) -> Graph:
        def forward(given: list[Any], tensors: list[Any]) -> Any:
            return _apply(self._twin(tensors), inputs.pack(given))

        return trace(forward, dict(zip(inputs.names, specs, strict=True)), arrays, names, weights)

    def _find_weights(self) -> list[Any]:
        """Parameters, buffers and the tensors that are plain attributes."""
        tables = (table for each in self.original.modules() for table in (each._parameters, each._buffers, vars(each)))
        found = {id(each): each for table in tables for each in table.values() if isinstance(each, torch.Tensor)}
        return list(found.values())

    def _has_own_eval(self) -> bool:
        kinds: set[Any] = set(map(type, self.original.modules()))
        return any(kind.train is not torch.nn.Module.train or kind.eval is not torch.nn.Module.eval for kind in kinds)

    def _eval_keeps(self, weights: Arrays) -> bool:
        """One that merges weights, as LoRA's does, is not run. The answer is the same without that."""
        tensors = to_tensors(weights)
        self._copy(tensors).eval()
        return _are_same(tensors, weights)

    def _twin(self, tensors: list[Any]) -> Any:
        """A copy in eval mode."""
        twin = self._copy(tensors)
        if self._runs_eval:
            twin.eval()
        else:
            for module in twin.modules():
                module.training = False
        return twin

    def _copy(self, tensors: list[Any]) -> Any:
        """Of the modules, with these weights. It shares every other object with the original."""
        kept = {
            id(value): value
            for module in self.original.modules()
            for value in list(vars(module).values())
            if not isinstance(value, torch.nn.Module | list | tuple | dict | MethodType)
        }
        kept.update(zip(map(id, self._weights), tensors, strict=True))
        with _CloningTensors():
            return copy.deepcopy(self.original, kept)


class _CloningTensors(torch.overrides.TorchFunctionMode):
    """For the tensors in a module's lists and dicts. Their own deepcopy fails in a trace."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].detach().clone() if function is torch.Tensor.__deepcopy__ else function(*args, **(kwargs or {}))


def _are_same(tensors: list[Any], arrays: Arrays) -> bool:
    return all(tensor.numpy().tobytes() == array.tobytes() for tensor, array in zip(tensors, arrays, strict=True))


def _apply(module: Any, given: Any) -> Any:
    """Several inputs are several arguments, unless `forward` takes them as one."""
    parameters = inspect.signature(module.forward).parameters
    is_variadic = any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters.values())
    if isinstance(given, dict) and given.keys() <= parameters.keys():
        return module(**given)
    if isinstance(given, list | tuple) and (is_variadic or len(parameters) >= len(given)):
        return module(*given)
    return module(given)
