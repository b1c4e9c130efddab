"""Keras callbacks that connect `fit`, `evaluate` and `predict` to the component."""

import sys
import time
from typing import TYPE_CHECKING, Any

import keras
import numpy as np

if TYPE_CHECKING:
    from tfue.api.base import TFPluginAPI

Logs = dict[str, Any] | None


class StopCallback(keras.callbacks.Callback):
    """Ends `fit` with its validation, `evaluate` or `predict`, after the batch in which `shouldStop` was set."""

    def __init__(self, api: "TFPluginAPI") -> None:
        super().__init__()
        self._api = api

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self._api.shouldStop:
            self.model.stop_training = True

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if self._api.shouldStop:
            self.model.stop_training = True

    def on_test_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self._api.shouldStop and self._can_stop("stop_evaluating"):
            self._void_metrics()
            self._stop("stop_evaluating")

    def on_predict_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self._api.shouldStop and self._can_stop("stop_predicting"):
            self._stop("stop_predicting")

    def _can_stop(self, flag: str) -> bool:
        """In TensorFlow 1's graph mode, Keras would fill in the batches that it skipped with wrong numbers."""
        return hasattr(self.model, flag) or sys.modules["tensorflow"].executing_eagerly()

    def _stop(self, flag: str) -> None:
        if not hasattr(self.model, flag):
            raise StopIteration  # Keras 2 has no such flags. It takes this for the end of the data.
        setattr(self.model, flag, True)

    def _void_metrics(self) -> None:
        """A lucky score on a few batches must not make ModelCheckpoint replace the best model. NaN never does."""
        for metric in self.model.metrics:
            for variable in metric.variables:
                if "float" in str(variable.dtype):
                    variable.assign(np.full(variable.shape, np.nan))


class ProgressCallback(keras.callbacks.Callback):
    """Fires OnTrainingProgress after each epoch, and between epochs at most once an `interval` of seconds."""

    def __init__(self, api: "TFPluginAPI", interval: float = 0.25) -> None:
        super().__init__()
        self._api = api
        self._interval = interval
        self._epoch = 0
        self._next_report = 0.0

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._epoch = epoch

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if time.monotonic() >= self._next_report:
            steps = self.params.get("steps")
            self._report((batch + 1) / steps if steps else 0, logs)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if not self._api.shouldStop:
            self._report(1, logs)

    def _report(self, part_of_epoch: float, logs: Logs) -> None:
        self._next_report = time.monotonic() + self._interval
        progress = (self._epoch + part_of_epoch) / self.params["epochs"]
        self._api.reportProgress(progress, **{"epoch": self._epoch + 1, **(logs or {})})
