"""Keras models on the PyTorch backend. They run on the CPU here, wherever their weights are."""

from typing import Any

import keras
import torch

from tfue.inference.attributes import Attributes
from tfue.inference.keras_models import KerasModel, using_weights
from tfue.inference.models import Graph
from tfue.inference.signature import Arrays, Inputs, Spec, map_leaves
from tfue.inference.torch_tracing import to_tensors, trace
from tfue.inference.torch_weights import Tensors, to_numpy, watch_modules


class KerasOnTorch(KerasModel):
    def build(self, inputs: Inputs, arrays: Arrays) -> None:
        self._refuse_state()
        if not self.original.built or not (inputs.specs or self.original.weights):
            self.original(inputs.pack(to_tensors(arrays)), training=False)

    def watch_weights(self) -> Tensors:
        self._weights = list(self.original.weights)
        tensors = [weight.value for weight in self._weights]
        known = set(map(id, tensors))
        self._tensors = tensors + [each for each in self.original.buffers() if id(each) not in known]
        return Tensors(self._tensors)

    def watch_attributes(self) -> Attributes:
        return watch_modules(self._layers(), self._tensors)

    def call(self, inputs: Inputs, arrays: Arrays, weights: Arrays) -> Any:
        with torch.no_grad():
            return map_leaves(to_numpy, self._forward(inputs.pack(to_tensors(arrays)), to_tensors(weights)))

    def trace(self, inputs: Inputs, specs: list[Spec], arrays: Arrays, names: list[str], weights: Tensors) -> Graph:
        def forward(given: list[Any], tensors: list[Any]) -> Any:
            return self._forward(inputs.pack(given), tensors)

        wrapped = [layer.module for layer in self._layers() if isinstance(layer, keras.layers.TorchModuleWrapper)]
        named = dict(zip(inputs.names, specs, strict=True))
        graph = trace(forward, named, arrays, names, weights, torch.nn.ModuleList(wrapped))
        unread = set(range(len(weights.values))) - set(graph.weights.values())  # A layer may have cached them.
        weights.never_share(unread)
        return Graph(graph.template, graph.weights, graph.constants | unread)

    def _forward(self, given: Any, tensors: list[Any]) -> Any:
        values = {id(weight): tensor for weight, tensor in zip(self._weights, tensors, strict=False)}
        with keras.device("cpu"), using_weights(self.original, values):
            return self.original(given, training=False)
