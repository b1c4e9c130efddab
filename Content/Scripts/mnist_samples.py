"""Streams MNIST digits to Blueprint as events, for a level that shows them. It needs no TensorFlow.

tfue play Content/Scripts/mnist_samples.py --call sendOne 3
"""

import time

import numpy as np

import digits
from TFPluginAPI import TFPluginAPI

COUNT = 10
SECONDS_APART = 0.1


class MnistSamples(TFPluginAPI):
    def onSetup(self) -> None:
        self.data, _ = digits.load_mnist()

    def onBeginTraining(self) -> None:
        for index in range(COUNT):
            if self.shouldStop:
                return
            self._send(index)
            time.sleep(SECONDS_APART)

    def sendOne(self, label: str) -> int:
        index = int(np.random.default_rng().choice(np.flatnonzero(self.data.labels == int(label))))
        self._send(index)
        return index

    def _send(self, index: int) -> None:
        sample = {**digits.to_image_struct(self.data.pictures[index]), "label": self.data.labels[index]}
        self.callEvent("Sample", sample, useJson=True)


def getApi() -> MnistSamples:
    return MnistSamples.getInstance()
