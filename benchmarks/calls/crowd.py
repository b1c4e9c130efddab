"""One accelerated MLP for all components, written with no thought of crowds."""

from typing import Any

import keras
import numpy as np

import tfue
from TFPluginAPI import TFPluginAPI

layers = [keras.layers.Dense(64, "relu"), keras.layers.Dense(64, "relu"), keras.layers.Dense(4)]
predict = tfue.accelerate(keras.Sequential([keras.Input([32]), *layers]))


class Crowd(TFPluginAPI):
    def onTensorInput(self, rows: Any) -> Any:
        return predict(rows[np.newaxis])[0] if rows.ndim == 1 else predict(rows)


def getApi() -> Crowd:
    return Crowd.getInstance()
