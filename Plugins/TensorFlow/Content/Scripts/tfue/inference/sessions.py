"""Runs a conversion on ONNX Runtime with weights that change."""

import time
from functools import cached_property
from typing import Any

from tfue.inference.conversion import Conversion
from tfue.inference.devices import DeviceChooser, Run
from tfue.inference.models import Weights
from tfue.inference.signature import Arrays


class Sessions:
    """A session that holds the weights is the quickest, but opening one takes as long as hundreds of predictions.

    So new weights are at first fed as inputs to another session. Once that has run for as long as opening takes, one
    is opened for them. A model that trains between all its predictions never pays for that.
    """

    def __init__(self, conversion: Conversion, weights: Weights, devices: DeviceChooser) -> None:
        self.conversion = conversion
        self._devices = devices
        self._weights = weights
        self._seconds_fed = 0.0
        self.settled: Run | None = self._open()
        """The session that holds the current weights, if there is one."""

    def note_new_weights(self) -> None:
        self.settled, self._seconds_fed = None, 0.0

    def run(self, feed: dict[str, Any]) -> Arrays:
        if not self.settled and self._seconds_fed > self._seconds_to_open:
            self.settled = self._open()
        if self.settled:
            return list(self.settled(self.conversion.output_names, feed))
        run, start = self._run_fed, time.perf_counter()
        weights = {name: self._weights.values[index] for name, index in self.conversion.graph.weights.items()}
        results = run(self.conversion.output_names, feed | weights)
        self._seconds_fed += time.perf_counter() - start
        return list(results)

    def _open(self) -> Run:
        start = time.perf_counter()
        arrays = self._weights.shared()
        shared = {name: arrays[index] for name, index in self.conversion.graph.weights.items() if index in arrays}
        run = self._devices.open(self.conversion.contents(self._weights.values, shared))
        self._seconds_to_open = time.perf_counter() - start
        return (lambda names, feed: run(names, feed | shared)) if shared else run

    @cached_property
    def _run_fed(self) -> Run:
        return self._devices.open(self.conversion.graph.template.SerializeToString(), is_final=False)
