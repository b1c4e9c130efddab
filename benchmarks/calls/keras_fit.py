"""Imports TensorFlow and trains, which is when Python holds the GIL longest."""

import keras
import numpy as np

from TFPluginAPI import TFPluginAPI


class KerasFit(TFPluginAPI):
    def onBeginTraining(self) -> None:
        model = keras.Sequential([keras.Input((784,)), keras.layers.Dense(256, "relu"), keras.layers.Dense(10)])
        model.compile("adam", "mse")
        model.fit(np.ones((8192, 784)), np.ones((8192, 10)), epochs=5, verbose=0, callbacks=self.kerasCallbacks())


def getApi() -> KerasFit:
    return KerasFit.getInstance()
